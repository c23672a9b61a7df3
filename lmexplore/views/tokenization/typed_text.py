"""Token rows for a text that is being typed, where a keystroke should cost only the words around it.

The text is cut into phrases of a dozen words or so, and each is encoded and painted alone. The phrases that an edit
left unchanged are used again. Tokens carry no fill or offset, since those would change in everything after an edit;
the explorer's script adds them.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from markupsafe import Markup

from lmexplore.corpus.streaming.blocks import Cut, best_cut
from lmexplore.support.inner import inner
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.common.painter import paint_text, skipped, tokens_of
from lmexplore.views.common.render import render

LIVE_CHARS = 3000  # Drawing more than this at each keystroke would make the page stall.
STILL_CHARS = 300  # JupyterLab parses a widget's hidden still twice after each pause, and takes no key meanwhile.
# These go around a row and between its tokens. Text is escaped, so both can be found without parsing the HTML.
AROUND, BETWEEN = "<!--tokens-->", "<!---->"
_ONE_CUT_IN = 16
_ROOM_TO_TYPE = 200  # at the end of a long text, the characters that can be added before the rows move on


class _Phrase(NamedTuple):
    ids: list[int]
    html: list[str]


# For each tokenizer, the phrases of the last text, by their text and the stretch of it that is drawn.
_last_phrases: WeakKeyDictionary[Tokenizer, dict[tuple[str, int, int], _Phrase]] = WeakKeyDictionary()


def window_start(n_chars: int, caret: int, start: int) -> int:
    """Where the drawn stretch of a text begins. It stays at `start` for as long as the caret is inside it."""
    if n_chars <= LIVE_CHARS:
        return 0
    if start <= caret <= start + LIVE_CHARS and start < n_chars - _ROOM_TO_TYPE:
        return start
    return max(0, min(caret - LIVE_CHARS // 2, n_chars - LIVE_CHARS + _ROOM_TO_TYPE))


def live_rows(
    text: str,
    tokenizers: Iterable[Tokenizer],
    start: int = 0,
    show_ids: bool = False,
    selected: tuple[str, int, int] | None = None,
) -> Markup:
    """A row for each tokenizer, like `token_rows`, in the form that the explorer's script edits in place.

    The text is drawn from the character `start`. `selected` is a tokenizer's name, a token's position and its id.
    """
    cuts, rows = list(_cuts(text)), []
    for tokenizer in tokenizers:
        safe_cut = inner(tokenizer).safe_cut
        phrases = _phrases(text, tokenizer, [at for at, grade in cuts if grade >= safe_cut], start)
        ids = [*chain.from_iterable(phrase.ids for phrase in phrases)]
        rows.append((tokenizer, ids, live_row(chain.from_iterable(phrase.html for phrase in phrases))))
    drawn = range(start, min(start + LIVE_CHARS, len(text))) if len(text) > LIVE_CHARS else None
    return render("tokenization/tokens.html", rows=rows, drawn=drawn, live=True, show_ids=show_ids, selected=selected)


def live_row(tokens: Iterable[str]) -> Markup:
    """The HTML of a row's tokens, joined so that they can be told apart again."""
    return Markup(f"{AROUND}{BETWEEN.join(tokens)}{AROUND}")


def _phrases(text: str, tokenizer: Tokenizer, cuts: list[int], first_drawn: int) -> list[_Phrase]:
    """The painted phrases between the cuts. Only those that the last text did not have are encoded."""

    def key(start: int, stop: int) -> tuple[str, int, int]:
        low, high = (min(max(edge, start), stop) - start for edge in (first_drawn, first_drawn + LIVE_CHARS))
        return text[start:stop], low, high

    keys = [key(start, stop) for start, stop in pairwise([0, *cuts, len(text)])]
    known = _last_phrases.get(tokenizer, {})
    phrases = {key: known.get(key) or _paint_phrase(*key, tokenizer) for key in dict.fromkeys(keys)}
    _last_phrases[tokenizer] = phrases
    return [phrases[key] for key in keys]


def _paint_phrase(text: str, low: int, high: int, tokenizer: Tokenizer) -> _Phrase:
    ids, spans = inner(tokenizer).spans(text)
    if low == high:
        return _Phrase(ids, [skipped(text, len(ids))] if low else [])
    return _Phrase(ids, paint_text(text, tokens_of(tokenizer, ids), spans, high, placed=False, first_char=low))


def _cuts(text: str) -> Iterator[tuple[int, Cut]]:
    """Some of the ends of words, with their grades.

    They are picked by a hash of the characters around them, so an edit moves only the cut that is nearest to it.
    """
    at, grade = best_cut(text, 1)
    while grade > Cut.ANYWHERE:
        if sum(map(ord, text[max(at - 2, 0) : at + 3])) % _ONE_CUT_IN == 0:
            yield at, grade
        at, grade = best_cut(text, at + 1)
