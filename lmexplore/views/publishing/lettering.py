"""Makes a figure's text come out as it was written: never read as a formula, and in a font that has its characters."""

from functools import cache
from typing import TYPE_CHECKING

import regex

from lmexplore.views.publishing.table import one_line, some_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FONT = "DejaVu Sans"  # which comes with matplotlib
_UNSHAPED = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\P{L}]")


def letter(figure: "Figure") -> "Figure":
    """Call it once all the text is there. Each text falls back on installed fonts for what its own font lacks."""
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        text.set(parse_math=False, usetex=False)
        if fallbacks := {font for char in text.get_text() if (font := _font_for(char))} - {_FONT}:
            text.set_fontfamily([*text.get_fontfamily(), *sorted(fallbacks)])
    return figure


def label(name: str, most: int = 40) -> str:
    """A name for an axis. A very long one loses its middle, since names tend to differ at their ends."""
    name = one_line(name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def needs(figure: "Figure") -> str | None:
    """What it takes to draw the figure's text correctly, if that cannot be done here."""
    import matplotlib
    from matplotlib.text import Text

    chars = [*dict.fromkeys("".join(text.get_text() for text in figure.findobj(Text)))]
    way_out = "Or save as .svg, whose text is drawn by the program that opens it."
    if missing := [char for char in chars if not _font_for(char)]:
        return (
            f"No font that matplotlib knows has {some_of(missing)}, so the figure has boxes there. Install one, such "
            f"as Noto Sans for that script, delete the fontlist file in {matplotlib.get_cachedir()}, and start Python "
            f"again. {way_out}"
        )
    if matplotlib.__version_info__ < (3, 11) and (shaped := [char for char in chars if not _UNSHAPED.match(char)]):
        return (
            f"matplotlib before 3.11 cannot join or reorder letters, which {some_of(shaped)} may need. Upgrade it. "
            f"{way_out}"
        )
    return None


@cache
def _font_for(char: str) -> str | None:
    from matplotlib.font_manager import get_font

    if char.isascii() or not char.isprintable():
        return _FONT
    for name, path in _fonts():
        try:
            if get_font(path).get_char_index(ord(char)):
                return name
        except (OSError, RuntimeError):  # it has been removed, or it holds only bitmaps
            continue
    return None


@cache
def _fonts() -> list[tuple[str, str]]:
    """The name and the file of each upright font of normal weight, the likeliest first."""
    from matplotlib.font_manager import fontManager

    plain = {
        font.name: font.fname
        for font in fontManager.ttflist
        if (font.style, font.stretch) == ("normal", "normal") and font.weight in (400, "normal", "regular")
    }
    # Last Resort has a box for every character.
    names = sorted(plain.keys() - {name for name in plain if "Last" in name and "Resort" in name})
    return [(name, plain[name]) for name in sorted(names, key=lambda name: (name != _FONT, "Sans" not in name))]
