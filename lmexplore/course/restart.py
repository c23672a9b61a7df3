"""Imitates what a restart of Python changes: the hash of a text, and which object in memory holds it."""

import builtins
import contextlib
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

_HASH = hash


class Reread(str):
    """The same text, read again after a restart. No dict or cache that was filled before will find it."""

    def __hash__(self) -> int:
        return _HASH((str.__hash__(self), "restarted"))


@contextlib.contextmanager
def restarted(function: Callable[..., object]) -> Iterator[None]:
    """Make `hash` and `id` give other numbers for text, wherever the function or its helpers call them.

    A copy has another id too, but one so near the first that it may well lead to the same answer.
    """
    with _salted(function, "hash", _holds_text), _salted(function, "id", lambda value: isinstance(value, str)):
        yield


@contextlib.contextmanager
def _salted(function: Callable[..., object], name: str, changes: Callable[[object], bool]) -> Iterator[None]:
    """Replace the built-in of this name, also under any other name that the function knows it by."""
    built_in, thread = getattr(builtins, name), threading.get_ident()

    def salted(value: object) -> int:
        # Other threads, and the classes that hash their fields, have dicts that must go on working.
        is_ours = threading.get_ident() == thread and sys._getframe(1).f_code.co_name != "__hash__"
        return _HASH((value, "restarted")) if is_ours and changes(value) else int(built_in(value))

    names: dict[str, Any] = getattr(inspect.unwrap(function), "__globals__", {})
    aliases = [alias for alias, value in names.items() if value is built_in]
    names.update(dict.fromkeys(aliases, salted))
    try:
        with mock.patch.object(builtins, name, salted):
            yield
    finally:
        names.update(dict.fromkeys(aliases, built_in))


def _holds_text(value: object) -> bool:
    """A number has the same hash in every process."""
    return any(map(_holds_text, value)) if isinstance(value, tuple | frozenset) else isinstance(value, str | bytes)
