"""`lm.Error`, which every mistake of a user raises, and the checks of arguments that raise it."""

import difflib
import inspect
import numbers
import reprlib
import threading
import traceback
import warnings
from collections.abc import Collection
from typing import Any, TypeVar

Option = TypeVar("Option")


class Error(ValueError):
    """Something a user can get wrong. The message names the value, the cause and the way out."""

    __module__ = "lmexplore"

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""  # KeyError would put it in quotes


class OutOfRange(Error, IndexError):
    """A failed lookup by position."""


class NotFound(Error, KeyError):
    """A failed lookup by name."""


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def warn(message: str | None, category: type[Warning] = UserWarning) -> None:
    """Points at the user's line. A warning from another thread would land in some other cell of a notebook."""
    if message and threading.current_thread() is threading.main_thread():
        warnings.warn(message, category, stacklevel=level_of_caller())


def level_of_caller() -> int:
    """The `stacklevel` of the user's own line, however deep the function that asks."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return next((level for level, name in enumerate(modules) if not name.startswith(("lmexplore.", "functools"))), 1)


def quote(value: object) -> str:
    """A value as an error shows it, shortened so that a whole book never lands in a message."""
    return _brief.repr(value)


def suggest(word: object, options: Collection[object]) -> str:
    """' Did you mean ...?' for a near miss, or nothing."""
    close = difflib.get_close_matches(str(word).lower(), [str(option) for option in options], n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def plain(value: Any) -> Any:
    """An array, a tensor or a NumPy scalar as Python's own list or value, and anything else as it is."""
    return value.tolist() if hasattr(value, "tolist") else value


def truth(name: str, value: object) -> bool:
    """Whether the value is true, as `if` takes it. An array or a tensor of several values is neither."""
    try:
        return bool(value)
    except (ValueError, RuntimeError):
        raise Error(f"{name}={quote(value)} is neither true nor false. Give True or False.") from None


def choice(name: str, value: object, options: Collection[Option]) -> Option:
    """The value, checked to be one of the options. The type must match too, so 1 is not taken for True."""
    value = plain(value)
    for option in options:
        if isinstance(value, type(option)) and value == option:
            return option
    raise Error(f"{name}={quote(value)} is not one of {', '.join(map(repr, options))}.{suggest(value, options)}")


def whole_number(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    """The value, checked to be a whole number within the bounds."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise Error(f"{name}={quote(value)} is not a whole number. Give one of {least:,} or more.")
    if int(value) < least:
        raise Error(f"{name}={value} is too small. Use {least:,} or more.")
    if most is not None and int(value) > most:
        raise Error(f"{name}={value} is over the limit. Use {most:,} or less.")
    return int(value)


def checked_index(what: str, index: object, length: int) -> int:
    """The index, checked to point at one of `length` things. A negative one counts from the end."""
    if isinstance(index, bool) or not isinstance(index, numbers.Integral):
        raise OutOfRange(f"{quote(index)} is not the number of a {what}. Use a whole number from 0 to {length - 1:,}.")
    if not -length <= int(index) < length:
        raise OutOfRange(f"There is no {what} {index}. Use 0 to {length - 1:,}." if length else f"There is no {what}.")
    return int(index) % length


def short_text(text: object, most: int, purpose: str, way_out: str) -> str:
    """The text, checked to be valid and to have at most `most` characters."""
    text = valid_text("The text", text)
    if len(text) > most:
        raise Error(f"The text has {len(text):,} characters, and at most {most:,} are {purpose}. {way_out}")
    return text


def valid_text(where: str, text: object) -> str:
    """The text, checked to be a str that UTF-8 can encode. On any other, the engines raise a misleading TypeError."""
    if not isinstance(text, str):
        raise Error(f"{where} is {quote(text)}, of type {type(text).__name__}. Give a str.")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise Error(
                f"{where} holds a lone surrogate, U+{ord(text[error.start]):04X}, at character {error.start:,}. "
                "It is half of a character and has no bytes: remove it, or read the source again."
            ) from None
    return text
