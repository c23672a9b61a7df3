"""How long a user waits: for painted tokens and first results in a real JupyterLab, and for the import."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.row import Row

CHARS, TOKENIZERS, STARTS = 2000, 6, 5
TYPED = [*"naive fox,", *["Backspace"] * 10]
PLACES = {"start": 0, "middle": CHARS // 2, "end": CHARS}
SLIDES = ["PageDown"] * 5 + ["ArrowRight"] * 5 + ["PageUp"] * 5 + ["ArrowLeft"] * 5  # a tenth of its range, or a stop
_QUIET_SECONDS = 0.3  # on each side of a key, so that the checks take no time from what is measured

_SIX = """\
import lmexplore as lm
splits = lm.load_corpus("shakespeare").split()
trained = [lm.train_tokenizer(splits.train, kind, 4096, progress=False) for kind in ("bpe", "wordpiece", "unigram")]
loaded = [lm.load_tokenizer(name, progress=False) for name in ("gpt2", "cl100k")]
app = lm.explore(splits, [*trained, *loaded, lm.train_tokenizer(splits.train, "byte")]).wait()
app"""
_ECHO = """\
import ipywidgets
box, echo = ipywidgets.Text(), ipywidgets.Label().add_class("echo")
ipywidgets.dlink((box, "value"), (echo, "value"))
ipywidgets.VBox([box, echo])"""
_DEFAULT = "import lmexplore as lm\napp = lm.explore()\napp"
_IMPORT = "import time; start = time.perf_counter(); import lmexplore; print(time.perf_counter() - start)"
_WATCH = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_ROWS = """rows => rows.map((row) => ({
  name: row.querySelector(".lmx-name").lastElementChild.textContent,
  text: row.querySelector(".lmx-text").textContent,
  ids: [...row.querySelectorAll(".lmx-token")].map((token) => +token.dataset.id),
  onScreen: row.getBoundingClientRect().top >= 0 && row.getBoundingClientRect().bottom <= innerHeight - 30,
}))"""


def rows() -> Iterator[Row]:
    yield from painted_tokens()
    yield importing()
    yield first_results()


def painted_tokens() -> list[Row]:
    """From the key's event to the presentation of the last frame in which anything in view in a row changed."""
    with _notebook(_SIX) as notebook:
        notebook.run_all()
        notebook.page.evaluate(_WATCH, ".lmx-row")
        notebook.control("Text to tokenize").fill("A")
        least = _type(notebook, 0)  # what JupyterLab and Chromium take with next to nothing to draw
        # One paragraph: it fills each row with tokens, and an edit can move every line after it.
        notebook.control("Text to tokenize").fill(" ".join(notebook.python("splits.val[0][:3000]").split())[:CHARS])
        notebook.settle()
        typed = {place: _type(notebook, at) for place, at in PLACES.items()}
        slid = _slide(notebook)
        _require_no_errors(notebook)
    keys = [each for times in typed.values() for each in times]
    places = ", ".join(f"{place} {_ms(times)}" for place, times in typed.items())
    jumps, steps = (
        _ms([each for key, each in zip(SLIDES, slid, strict=True) if key.startswith(kind)])
        for kind in ("Page", "Arrow")
    )
    places += f". With a text of one word, {_ms(least)}. A bare ipywidgets box that echoes it, {_ms(_echoes())}"
    job = f"to painted tokens, {CHARS:,} characters, six tokenizers"
    moves = f"A seventh row is cut again: {steps} for one stop, {jumps} for a tenth of the range."
    return [
        Row(f"Keystroke {job}", "", statistics.median(keys), None, 0.06, f"{_spread(keys)} At the {places}."),
        Row(f"Slider {job}", "", statistics.median(slid), None, 0.06, f"{_spread(slid)} {moves}"),
    ]


def importing() -> Row:
    times = [float(subprocess.check_output([sys.executable, "-c", _IMPORT])) for _ in range(STARTS)]
    return Row("`import lmexplore`", "", statistics.median(times), None, 0.3, f"Median of {STARTS} new interpreters.")


def first_results() -> Row:
    """From the key that runs the cell, imports included, to the frame that shows a trained tokenizer's score."""
    with _notebook(_DEFAULT) as notebook:
        notebook.page.evaluate(_WATCH, ".lmx-scores")
        firsts, lasts = zip(*(_cold_start(notebook) for _ in range(STARTS)), strict=True)
    note = f"Median of {STARTS}, each in a new kernel with an empty cache. All five: {statistics.median(lasts):.1f} s."
    return Row("`lm.explore()` to first results", "", statistics.median(firsts), None, 3, note)


def _type(notebook: Any, at: int) -> list[float]:
    box, times = notebook.control("Text to tokenize"), []
    box.evaluate("(box, at) => (box.focus(), box.setSelectionRange(at, at))", at)
    for key in TYPED:
        notebook.app.locator(".lmx-text:visible").evaluate_all(
            "(rows, share) => rows.forEach((row) => (row.scrollTop = share * (row.scrollHeight - row.clientHeight)))",
            at / CHARS,
        )
        seconds, changed = _press(notebook, key)
        if changed != TOKENIZERS:
            raise AssertionError(f"The edit was in view in {changed} rows, and not in all {TOKENIZERS}.")
        _check(notebook, "tokens", "app.tokenizers")
        times.append(seconds)
    return times


def _echoes() -> list[float]:
    """The floor of any widget that asks the kernel: the same keys, copied by Python from a box to a label."""
    with _notebook(_ECHO) as notebook:
        notebook.command("notebook:run-all-cells")
        notebook.page.locator(".widget-text input").fill("A")
        notebook.page.evaluate(_WATCH, ".echo")
        return [_press(notebook, key, settles=False)[0] for key in TYPED]


def _slide(notebook: Any) -> list[float]:
    notebook.app.locator("[data-section=sizes] > summary").press("Enter")
    slider, times = notebook.control("Vocabulary size"), []
    slider.press("PageDown")  # off the end, so that every later key moves it
    notebook.settle()
    for key in SLIDES:
        times.append(_press(notebook, key)[0])
        _check(notebook, "sizes", f"[trained[0].resize({notebook.control('Size').input_value()})]")
    return times


def _press(notebook: Any, key: str, settles: bool = True) -> tuple[float, int]:
    time.sleep(_QUIET_SECONDS)
    notebook.page.keyboard.press(key)
    time.sleep(_QUIET_SECONDS)
    if settles:
        notebook.settle()
    notebook.page.wait_for_function("watch.presented()")
    seconds, changed = notebook.page.evaluate("watch.last()")
    if not seconds > 0:
        raise AssertionError(f"{key} changed nothing in view.")
    return seconds, changed


def _check(notebook: Any, part: str, tokenizers: str) -> None:
    text = notebook.control("Text to tokenize").input_value()
    expected = notebook.python(f"{{each.name: each.encode({text!r}) for each in {tokenizers}}}")
    drawn = notebook.app.locator(f"[data-part={part}] .lmx-row").evaluate_all(_ROWS)
    if {row["name"]: row["ids"] for row in drawn} != expected or any(row["text"] != text for row in drawn):
        raise AssertionError("The painted tokens are not the tokenizers'.")
    if not all(row["onScreen"] for row in drawn):
        raise AssertionError("A row was off the screen, where it costs nothing to paint.")


def _cold_start(notebook: Any) -> tuple[float, float]:
    """Seconds to the first score, and to the last."""
    page = notebook.page
    notebook.command("notebook:clear-all-cell-outputs")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        notebook.python(f"__import__('os').environ.update(LMEXPLORE_CACHE={cache!r})")
        page.locator(".jp-Notebook .cm-content").first.click()
        time.sleep(1)
        notebook.errors.clear()  # JupyterLab's debugger logs one at a restart
        page.keyboard.press("Control+Enter")
        time.sleep(3)
        notebook.settle()
        page.wait_for_function("watch.presented()")
        table = notebook.app.locator(".lmx-scores").inner_text()
        counts = notebook.python("[sum(len(each.encode(text)) for text in app.splits.val) for each in app.tokenizers]")
    _require_no_errors(notebook)
    if len(counts) != 5 or not all(f"{count:,}" in table for count in counts):
        raise AssertionError("The table does not show the five tokenizers' counts.")
    return page.evaluate("watch.first()"), page.evaluate("watch.last()")[0]


def _require_no_errors(notebook: Any) -> None:
    if errors := notebook.errors + notebook.python("app.errors"):
        raise AssertionError(f"The explorer had errors: {errors}")


def _ms(times: list[float]) -> str:
    return f"{statistics.median(times) * 1000:.0f} ms"


def _spread(times: list[float]) -> str:
    return f"Median of {len(times)}; nine in ten within {statistics.quantiles(times, n=10)[-1] * 1000:.0f} ms."


@contextmanager
def _notebook(cell: str) -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    lab = import_module("tests.browser.lab")
    cells: list[object] = [
        {"id": "only", "cell_type": "code", "source": cell, "metadata": {}, "outputs": [], "execution_count": None}
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    document = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": cells}
    with tempfile.TemporaryDirectory() as folder, lab.jupyterlab(Path(folder)) as url_of, sync_playwright() as driver:
        Path(folder, "bench.ipynb").write_text(json.dumps(document))
        browser = driver.chromium.launch(executable_path=lab.find_chromium(), args=lab.FLAGS)
        page = browser.new_page(viewport={"width": 1300, "height": 3000})  # so that every row is on it, and painted
        yield lab.Notebook(page, url_of("bench.ipynb"))
