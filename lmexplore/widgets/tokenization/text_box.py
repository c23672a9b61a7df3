"""A text that is drawn as tokens while it is typed. The Compare tab and TokenBox both show it."""

from dataclasses import replace

from markupsafe import Markup

from lmexplore.analysis.comparison.verdict import in_rank_order
from lmexplore.corpus.formats.chats.conversation import has_speakers
from lmexplore.support.errors import Error, checked_index, choice, quote
from lmexplore.support.inner import inner
from lmexplore.tokenization.tokenizer import Tokenizer, with_specials_read
from lmexplore.views.common.sample_texts import EXAMPLES
from lmexplore.views.tokenization.tokens import drawable, token_rows
from lmexplore.views.tokenization.typed_text import STILL_CHARS, live_rows, window_start
from lmexplore.widgets.core import Actions, Form, State, draw, draw_tab
from lmexplore.widgets.core.state import FIRST_TEXT
from lmexplore.widgets.tokenization import typed_chat

OWNER = "compare"


def render(state: State, title: str = "") -> Markup:
    """What surrounds the box and its rows. Those and the switches are parts of their own, as every key draws them."""
    return draw_tab(OWNER, "tokenization/text_box.html", state, title=title, examples=EXAMPLES)


def still(state: State) -> Markup:
    if state.choices.as_chat:
        return typed_chat.chat_rows(state.text, _ranked(state), replace(state.choices, show_ids=False))
    return token_rows(state.text, _drawn_tokenizers(state), STILL_CHARS)


def set_text(state: State, text: object, caret: int = 0) -> None:
    text, choices = drawable(text), state.choices
    token = choices.token if text == state.text else None
    state.text, start = text, window_start(len(text), caret, choices.drawn_from)
    state.alerts.pop(OWNER, None)
    if (token, start) != (choices.token, choices.drawn_from):
        state.choose(token=token, drawn_from=start)


def selected(state: State) -> tuple[str, int, int] | None:
    """The token that was clicked: its tokenizer's name, its position and its id."""
    if state.choices.token is None:
        return None
    name, position = state.choices.token
    ids = next((each.encode(state.text) for each in _drawn_tokenizers(state) if each.name == name), [])
    return (name, position, ids[position]) if 0 <= position < len(ids) else None


def select(state: State, token: object) -> None:
    """Takes what `selected` gives. The id may be left out."""
    if token is None:
        return state.choose(token=None)
    if not (isinstance(token, tuple | list) and len(token) in (2, 3)):
        raise Error(f"selected={quote(token)} is not a token. Give (name, position), or None.")
    name, position, *number = token
    tokenizers = {each.name: each for each in _drawn_tokenizers(state)}
    ids = tokenizers[choice("name", name, tokenizers)].encode(state.text)
    position = checked_index("token", position, len(ids))
    if number not in ([], [ids[position]]):
        raise Error(f"Token {position} of {name} has the id {ids[position]}, not {quote(number[0])}. Leave the id out.")
    state.choose(token=(name, position), as_chat=False)


def _box(state: State) -> Markup:
    return draw("tokenization/text_area.html", text=state.text, refused=OWNER in state.alerts and not state.text)


def _switches(state: State) -> Markup:
    """Special tokens and conversations get a switch only once there are some about."""
    choices, tokenizers, splits = state.choices, state.tokenizers, state.splits
    specials = choices.read_specials or any(inner(each).count_specials(state.text) for each in tokenizers)
    chat = choices.as_chat or any(each.chat_template for each in tokenizers) or (splits and inner(splits.train).n_chats)
    return draw("tokenization/switches.html", state=state, specials=specials, chat=chat or has_speakers(state.text))


def _rows(state: State) -> Markup:
    choices = state.choices
    if choices.as_chat:
        return typed_chat.chat_rows(state.text, _ranked(state), choices)
    return live_rows(state.text, _drawn_tokenizers(state), choices.drawn_from, choices.show_ids, selected(state))


def _drawn_tokenizers(state: State) -> list[Tokenizer]:
    return [with_specials_read(each, state.choices.read_specials) for each in _ranked(state)]


def _ranked(state: State) -> list[Tokenizer]:
    """The tokenizers that are scored, best first, and then any others that are ready."""
    comparison = state.comparison
    ranked = [score.tokenizer for score in in_rank_order(comparison)] if comparison else []
    return [*ranked, *(each for each in state.tokenizers if each not in ranked)]


def _type(state: State, form: Form) -> None:
    try:
        set_text(state, form.values["text"], form.values.get("caret", 0))
    except Error:
        set_text(state, "")  # the tokens of the old text must not stay on screen
        raise


def _switch(state: State, form: Form) -> None:
    choices, read_specials, as_chat = state.choices, bool(form.values.get("specials")), bool(form.values.get("chat"))
    if as_chat > choices.as_chat and state.text in ("", FIRST_TEXT, *EXAMPLES.values()):  # Typed text is never lost.
        set_text(state, typed_chat.EXAMPLE)
    token = choices.token if read_specials == choices.read_specials and not as_chat else None
    state.choose(show_ids=bool(form.values["ids"]), read_specials=read_specials, as_chat=as_chat, token=token)


PARTS = {"box": _box, "switches": _switches, "tokens": _rows}
ACTIONS: Actions = {
    "type": _type,
    "switch": _switch,
    "select": lambda state, form: state.choose(token=(form.values["name"], form.whole_number("position", "It"))),
}
