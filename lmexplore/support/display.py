"""The one hook through which a value reaches its view, so that no value imports one.

A view registers itself for a type, as in `@as_html.register`. The views are imported when a value is first shown.
"""

from collections.abc import Callable
from functools import singledispatch
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Result = TypeVar("Result")


@singledispatch
def as_text(value: object) -> str:
    raise NotImplementedError(f"No view gives {type(value).__name__} as text")


@singledispatch
def as_html(value: object) -> str:
    raise NotImplementedError(f"No view gives {type(value).__name__} as HTML")


@singledispatch
def as_figure(value: object, *others: Any) -> "Figure":
    raise NotImplementedError(f"No view plots {type(value).__name__}")


@singledispatch
def as_file(value: object, path: Any, *others: Any) -> Path:
    raise NotImplementedError(f"No view saves {type(value).__name__}")


def show(form: Callable[..., Result], value: object, *arguments: object) -> Result:
    """The value in one of the four forms above."""
    import lmexplore.views.registry  # noqa: F401 - the only import that points from a value to the views

    return form(value, *arguments)


class Displayed:
    """A value that shows itself as a cell's last line. One whose text form is a single line writes its own repr."""

    def __repr__(self) -> str:
        return show(as_text, self)

    def _repr_html_(self) -> str:
        return show(as_html, self)
