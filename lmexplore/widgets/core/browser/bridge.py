"""What the browser holds of a widget: the script, the style, and the HTML of each part of the page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from lmexplore.support import units
from lmexplore.support.errors import Error
from lmexplore.views.common.live import LIVE_SCRIPT, LIVE_STYLE
from lmexplore.views.common.render import every_style
from lmexplore.widgets.core.browser.edits import edits_between

MOST_SENT = 10_000_000  # Jupyter silently drops the connection when a message reaches 10 MiB

_HERE = Path(__file__).parent
_SCRIPTS = "morph", "edits", "kernel", "controls", "text_box", "widget"  # joined in this order
_SHEETS = _HERE / "widget.css", *sorted(_HERE.parents[1].glob("*/*.css"))

SCRIPT = "\n".join([LIVE_SCRIPT, *((_HERE / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)])
STYLE = "\n".join([every_style(), LIVE_STYLE, *(path.read_text("utf-8") for path in _SHEETS)])


class Bridge:
    """The widget's state in the browser. Only what changed is sent, and a reloaded page gets all of it.

    A part's HTML is its `html_` value with its `edits_` value applied. Updates are numbered, and each says in `span`
    which numbers it covers, so that a page which missed one can ask for it again.
    """

    def __init__(self) -> None:
        self.shown: dict[str, str] = {}  # each part's current HTML
        self.values: dict[str, Any] = {"span": [0, 0]}
        self.send: Callable[[list[str]], None] = lambda keys: None
        self._changed_in: dict[str, int] = {}  # for each key, the update in which it last changed
        self._updates = 0

    def set(self, key: str, value: object) -> None:
        if key not in self.values or value != self.values[key]:
            self.values[key], self._changed_in[key] = value, self._updates + 1

    def show(self, part: str, html: str) -> None:
        if html == self.shown.get(part):
            return
        self.shown[part] = html = str(html)
        edits = edits_between(self.values.get(f"html_{part}", ""), html)
        self.set(f"edits_{part}", edits or [])
        if edits is None:
            self.set(f"html_{part}", html)

    def flush(self, seen: int | None = None) -> None:
        """Send what has changed since the last update, or since the update up to which a page has `seen` them all."""
        since = self._updates if seen is None else min(seen, self._updates)
        if keys := [key for key, update in self._changed_in.items() if update > since]:
            self._updates += 1
            self.values["span"] = [since, self._updates]
            self.send([*keys, "span"])


def refuse_too_large(what: str, n_bytes: int) -> NoReturn:
    """The script sends only the size of anything over MOST_SENT, so that the user can be told."""
    raise Error(
        f"{what} is {units.size(n_bytes)}, and at most {units.size(MOST_SENT)} can be sent from the browser. "
        "Give the file's path instead."
    )
