"""The playground: a text box and a row for each tokenizer, which cuts what is typed in the reader's browser."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from lmexplore.support.atomic import Location
from lmexplore.support.display import as_file
from lmexplore.support.errors import Error, quote
from lmexplore.support.inner import inner
from lmexplore.tokenization.browser import CannotRun
from lmexplore.tokenization.browser.program import program_of, vocabulary_of
from lmexplore.tokenization.tokenizer import Tokenizer, with_specials_read
from lmexplore.views.common.live import LIVE_SCRIPT
from lmexplore.views.common.painter import paint_text, tokens_of
from lmexplore.views.common.palette import UNKNOWN_FILL, tell_apart
from lmexplore.views.common.render import ROOT_CLASSES, render
from lmexplore.views.common.sample_texts import EXAMPLES
from lmexplore.views.playground.one_file import joined, packed, page_path, whole_page
from lmexplore.views.publishing.files import File, write
from lmexplore.views.tokenization.tokens import MOST_CHARS, TokenView

_KINDS = {"bpe": "BPE", "wordpiece": "WordPiece", "unigram": "Unigram"}
_STILL_CHARS = 200  # of the text, painted for a viewer that runs no script
# With the examples and the saved text, this is what the page checks when it opens.
_AWKWARD = " I'LL say it's  12345678\r\n\n\tVie\u0323\u0302t İ ﬁ ① Σς\xa0\x85\u200b <0x41> ▁Ġ## 한국어 \U0001e900  "


class _Row(NamedTuple):
    tokenizer: Tokenizer
    n_tokens: int
    painted: Markup  # the start of the saved text
    reason: str | None  # why the browser cannot run it
    resizes: bool
    data: dict[str, Any]  # for page/row.js


@as_file.register
def save_playground(view: TokenView, path: Location) -> Path:
    return write(page_path(path), playground_page(view))


def playground_page(view: TokenView, show_ids: bool = False) -> File:
    """The page, and a warning if there are tokenizers that it cannot run."""
    rows = _rows(view)
    body = render("playground/playground_page.html", playground=_drawn(view, rows, show_ids))
    return whole_page("Tokenizer playground", body, playground_script()), _warning(rows)


def _warning(rows: list[_Row]) -> str | None:
    reasons = [f"The page cannot run {quote(row.tokenizer.name)}: {row.reason}." for row in rows if row.reason]
    outcome = "Its row shows" if len(reasons) == 1 else "Their rows show"
    return " ".join([*reasons, f"{outcome} only the saved text, whatever the reader types."]) if reasons else None


def playground_script() -> str:
    return f"{LIVE_SCRIPT}\n{joined('playground/page/playground.js')}"


def playground(view: TokenView, show_ids: bool = False) -> Markup:
    """The box and the rows, for a page that `whole_page` makes with `playground_script`."""
    return _drawn(view, _rows(view), show_ids)


def _rows(view: TokenView) -> list[_Row]:
    tell_apart(view.tokenizers)
    return [_row(each, view) for each in view.tokenizers]


def _drawn(view: TokenView, rows: list[_Row], show_ids: bool) -> Markup:
    saved = {"text": view.text, "readSpecials": view.read_specials, "showIds": show_ids, "mostChars": MOST_CHARS}
    return render(
        "playground/playground.html",
        classes=ROOT_CLASSES,
        view=view,
        rows=rows,
        show_ids=show_ids,
        kinds=_KINDS,
        examples=EXAMPLES,
        special=next((each.specials[0] for each in view.tokenizers if each.specials), None),
        still_chars=_STILL_CHARS,
        data=packed(saved | {"unknownFill": UNKNOWN_FILL, "tokenizers": [row.data for row in rows]}),
    )


def _row(tokenizer: Tokenizer, view: TokenView) -> _Row:
    backend = inner(tokenizer)
    ids, spans = inner(with_specials_read(tokenizer, view.read_specials)).spans(view.text)
    painted = Markup("".join(paint_text(view.text, tokens_of(tokenizer, ids), spans, _STILL_CHARS)))
    data: dict[str, Any] = {"name": tokenizer.name, "saved": {"ids": ids, "spans": spans}}
    try:
        program = program_of(backend)
    except CannotRun as reason:
        return _Row(
            tokenizer, len(ids), painted, str(reason), False, data | {"vocabulary": vocabulary_of(backend, ids)}
        )
    checks = [{"text": view.text, "readSpecials": view.read_specials, "ids": ids}, *_checks(tokenizer)]
    data |= {"program": program, "vocabulary": vocabulary_of(backend), "checks": checks}
    return _Row(tokenizer, len(ids), painted, None, bool(program["model"].get("sizes")), data)


def _checks(tokenizer: Tokenizer) -> Iterator[dict[str, Any]]:
    specials: Sequence[str] = tokenizer.specials[:4]
    spelled = " ".join(f"a{each}b {each} " for each in specials)
    for text, read_specials in (*((each, False) for each in (*EXAMPLES.values(), _AWKWARD, spelled)), (spelled, True)):
        with suppress(Error):  # a tokenizer with no unknown token cannot encode every text
            yield {
                "text": text,
                "readSpecials": read_specials,
                "ids": tokenizer.encode(text, read_specials=read_specials),
            }
