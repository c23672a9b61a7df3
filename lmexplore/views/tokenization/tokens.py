"""`show_tokens`: a text with its tokens painted on it, in a row for each tokenizer."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from lmexplore.support.atomic import Location
from lmexplore.support.display import Displayed, as_file, as_html, as_text, show
from lmexplore.support.errors import choice, short_text
from lmexplore.support.inner import inner
from lmexplore.tokenization.arguments import as_tokenizers
from lmexplore.tokenization.tokenizer import Tokenizer, with_specials_read
from lmexplore.views.common.characters import readable
from lmexplore.views.common.painter import paint_text, tokens_of
from lmexplore.views.common.render import render, standalone

MOST_CHARS = 20_000


@dataclass(frozen=True, repr=False)
class TokenView(Displayed):
    """A text and its tokens, which a notebook draws in colour and `print` lists. Get one from `show_tokens`.

    Attributes:
        text: the text that is drawn.
        tokenizers: the tokenizers, one for each row.
        read_specials: whether a special token's spelling is read as that token.
    """

    text: str
    tokenizers: tuple[Tokenizer, ...]
    read_specials: bool = False

    def save(self, path: Location) -> Path:
        """Write a playground: one web page in which anyone can type into these tokenizers, with no Python or network.

        The page holds their whole vocabularies. One that a browser cannot run is drawn on this text only, and a
        warning says why.

        Args:
            path: the file to write, ending in .html.

        Returns:
            The path of the file.

        Example:
            >>> chars = lm.train_tokenizer(["the cat sat"], "char")
            >>> lm.show_tokens("the cat", chars).save("playground.html").name
            'playground.html'
        """
        return show(as_file, self, path)


def show_tokens(text: str, tokenizers: object, *, read_specials: bool = False) -> TokenView:
    """Show how one tokenizer, or each of several, cuts a text into tokens.

    In a notebook, the tokens are coloured in turn, and pointing at one gives its id and bytes. A character that takes
    several tokens is drawn once, with their number above it.

    Args:
        text: the text to draw, of at most 20,000 characters.
        tokenizers: a tokenizer, or a list of them. Each gets a row.
        read_specials: True reads a special token's spelling, such as '<eos>', as that token and not as plain text.

    Returns:
        A TokenView, which draws itself as a cell's last line. As text, each row is a name, a count and the tokens.

    Example:
        >>> chars = lm.train_tokenizer(["the cat sat"], "char", name="chars")
        >>> words = lm.train_tokenizer(["the cat sat"], "word", name="words")
        >>> lm.show_tokens("the cat", [chars, words])
        chars    7  't' 'h' 'e' ' ' 'c' 'a' 't'
        words    2  'the' 'cat'
    """
    read_specials = bool(choice("read_specials", read_specials, (True, False, None)))
    return TokenView(drawable(text), tuple(as_tokenizers(tokenizers)), read_specials)


def _encoders(view: TokenView) -> list[Tokenizer]:
    return [with_specials_read(each, view.read_specials) for each in view.tokenizers]


@as_text.register
def tokens_text(view: TokenView) -> str:
    rows = [(each.name, [*map(readable, each.pieces(view.text))]) for each in _encoders(view)]
    width = max(len(name) for name, _ in rows)
    return "\n".join(f"{name:{width}} {len(pieces):4,}  {' '.join(pieces)}" for name, pieces in rows)


@as_html.register
def tokens_html(view: TokenView) -> str:
    return standalone(token_rows(view.text, _encoders(view)))


def drawable(text: object) -> str:
    """The text, once it is known to be valid and short enough to draw."""
    return short_text(text, MOST_CHARS, "drawn", "Draw a part of it, or measure the whole with lm.compare.")


def token_rows(text: str, tokenizers: Iterable[Tokenizer], max_chars: int = MOST_CHARS) -> Markup:
    """A row for each tokenizer. It counts the tokens of the whole text, and paints the first `max_chars` characters."""
    rows = []
    for tokenizer in tokenizers:
        ids, spans = inner(tokenizer).spans(text)
        painted = paint_text(text, tokens_of(tokenizer, ids), spans, max_chars)
        rows.append((tokenizer, ids, Markup("".join(painted))))
    drawn = range(max_chars) if len(text) > max_chars else None
    return render("tokenization/tokens.html", rows=rows, drawn=drawn, live=False, show_ids=False, selected=None)
