"""A saved playground with GPT-2 and three trained tokenizers: its size, and how long a reader waits in Chromium."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.row import Row
from benchmarks.timing import agree

CHARS, OPENINGS = 2000, 5
TYPED = [*"naive fox,", *["Backspace"] * 10]
PLACES = {"start": 0, "middle": CHARS // 2, "end": CHARS}
_QUIET_SECONDS = 0.3  # on each side of a key, so that the checks take no time from what is measured
_WATCH = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_IDS = """rows => rows.map((row) => [...row.querySelectorAll(".lmx-token")].map((token) => +token.dataset.id))"""


def rows() -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    import lmexplore as lm
    from tests.browser.lab import FLAGS, find_chromium

    splits = lm.load_corpus("shakespeare", progress=False).split()
    trained = [lm.train_tokenizer(splits.train, kind, 4096, progress=False) for kind in ("bpe", "wordpiece", "unigram")]
    tokenizers = [lm.load_tokenizer("gpt2", progress=False), *trained]
    # One paragraph: it fills each row with tokens, and an edit can move every line after it.
    text = " ".join(splits.val[0][: 2 * CHARS].split())[:CHARS]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = lm.show_tokens(text, tokenizers).save(Path(folder, "playground.html"))
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        openings = []
        for _ in range(OPENINGS):
            for context in browser.contexts:
                context.close()
            page = browser.new_page(offline=True, viewport={"width": 1300, "height": 1600})
            page.add_init_script(_WATCH)
            page.goto(path.as_uri())
            openings.append(_seconds(page))
        typed = {place: _type(page, at, tokenizers) for place, at in PLACES.items()}
        size = path.stat().st_size / 1e6
    keys = [each for times in typed.values() for each in times]
    places = ", ".join(f"{place} {statistics.median(times) * 1e3:.0f} ms" for place, times in typed.items())
    yield Row("A playground with GPT-2 and three tokenizers of 4,096", "", size, None, 1.5, "One file.", "MB")
    note = f"From the start of navigation to its checked rows on screen. Median of {OPENINGS}, each in a new profile."
    yield Row("Opening that playground", "", statistics.median(openings), None, 1, note)
    note = f"Median of {len(keys)}; the slowest took {max(keys) * 1e3:.0f} ms. At the {places}."
    yield Row(f"Keystroke to painted tokens there, {CHARS:,} characters", "", statistics.median(keys), None, 0.05, note)


def _type(page: Any, at: int, tokenizers: list[Any]) -> list[float]:
    box, times = page.get_by_label("Text to tokenize"), []
    box.evaluate("(box, at) => (box.focus(), box.setSelectionRange(at, at))", at)
    for key in TYPED:
        time.sleep(_QUIET_SECONDS)
        page.keyboard.press(key)
        times.append(_seconds(page))
        page.wait_for_selector(".lmx-text-line:empty", state="detached")
        expected = [each.encode(box.input_value()) for each in tokenizers]
        agree("the ids on the page and in Python", page.locator(".lmx-row").evaluate_all(_IDS) == expected)
    return times


def _seconds(page: Any) -> float:
    time.sleep(_QUIET_SECONDS)
    while (seconds := page.evaluate("window.waited")) is None:
        time.sleep(_QUIET_SECONDS)
    return float(seconds)
