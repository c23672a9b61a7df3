"""Joins the state to the browser: an action comes in, and the parts of the page that it touches are drawn again."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from markupsafe import Markup

from lmexplore.views.common.render import ROOT_CLASSES
from lmexplore.widgets.core.browser.bridge import MOST_SENT, Bridge, refuse_too_large
from lmexplore.widgets.core.choices import Choices
from lmexplore.widgets.core.form import Actions, Form
from lmexplore.widgets.core.jobs import Failure, message_of
from lmexplore.widgets.core.section import Section
from lmexplore.widgets.core.state import State
from lmexplore.widgets.core.templates import draw

Draw = Callable[[State], Markup]

_SECONDS_BETWEEN_UPDATES = 0.1
_OBSERVERS = "observers"  # the part that says what went wrong in a user's observer


@dataclass(frozen=True)
class Layout:
    """What one widget shows. A part is an element of the page that is drawn and sent on its own."""

    frame: Markup  # the page with its parts empty
    parts: Mapping[str, Draw]
    still: Draw  # static HTML, for a notebook that is read with no kernel
    actions: Mapping[str, Actions] = field(default_factory=dict)  # by the tab that owns them
    sections: Mapping[str, type[Section]] = field(default_factory=dict)  # each is a part too
    common_actions: Actions = field(default_factory=dict)  # these may come from any owner
    parts_with_progress: Callable[[State], list[str]] = lambda state: []


def lone_frame(owner: str) -> Markup:
    """The frame of a small widget, which holds one tab's part or one section."""
    return Markup('<div data-owner="{0}" data-part="{0}"></div>').format(owner)


def lone_section(section: type[Section], still: Draw) -> Layout:
    return Layout(lone_frame(section.name), {}, still, sections={section.name: section})


def alert(message: str) -> Markup:
    return Markup('<p class="lmx-alert" role="alert">{}</p>').format(message)


class Screen:
    """`result_arrived` is called in a job's thread, with the lock held, after the result has been drawn."""

    def __init__(self, choices: Choices, layout: Layout) -> None:
        self.layout, self.bridge = layout, Bridge()
        self.state = State(choices, self._draw_result, self._draw_progress)
        self.lock = self.state.runner.lock
        self.result_arrived: Callable[[], None] = lambda: None
        sections = {name: partial(_draw_section, name) for name in layout.sections}
        self._parts: dict[str, Draw] = {_OBSERVERS: _draw_observers, **layout.parts, **sections}
        self._progress_drawn_at = 0.0
        root = {"classes": ROOT_CLASSES, "most_sent": MOST_SENT}
        self.bridge.show("frame", draw("core/widget/root.html", frame=layout.frame, **root))

    def receive(self, message: dict[str, Any], buffers: Sequence[memoryview]) -> None:
        """Answer a message from the browser. One with no action only asks for the updates that it missed."""
        with self.lock:
            self.bridge.set("answered", message["id"])
            if message.get("action"):
                self._draw(self._run(message["action"], Form(message["values"], buffers)))
            self.bridge.flush(message.get("seen"))

    def act(self, action: str, values: dict[str, Any], buffers: Sequence[memoryview] = ()) -> None:
        """Run 'owner.name', where the owner is a tab or a section. Actions only change choices, so they are quick."""
        with self.lock:
            self.draw(self._run(action, Form(values, buffers)))

    def draw(self, parts: Iterable[str] | None = None) -> None:
        """Draw these parts, or all of them, and send those that changed."""
        self._draw(self._parts if parts is None else parts)
        self.bridge.flush()

    def show_observer_error(self, error: Exception) -> None:
        with self.lock:
            message = f"A function that observes this widget failed. {type(error).__name__}: {error}"
            self.state.show_error(_OBSERVERS, Failure(message, error))
            self.draw([_OBSERVERS])

    def _run(self, action: str, form: Form) -> Iterable[str]:
        """Returns the parts that the action may have changed."""
        owner, _, name = action.partition(".")
        state, layout, before = self.state, self.layout, self.state.choices
        old_messages = [state.alerts.pop(owner, None), state.notices.pop(owner, None), state.alerts.pop(_OBSERVERS, 0)]
        try:
            if name == "too_large":
                refuse_too_large(form.text("name") or "The text", form.whole_number("size", "Its size"))
            elif name in layout.common_actions:
                layout.common_actions[name](state, form)
            elif owner in layout.sections:
                layout.sections[owner].act(name, state, form)
            else:
                layout.actions[owner][name](state, form)
        except Exception as error:
            state.show_error(owner, Failure(message_of(error), error))

        # Typing and dragging must feel instant, so they redraw only the parts that they can have changed.
        if action == "compare.type" and not any(old_messages) and owner not in state.alerts:
            return ["box", "switches", "tokens", *(each.name for each in state.choices.sections if each.follows_text)]
        if owner in layout.sections and replace(before, sections=state.choices.sections) == state.choices:
            return [owner, *layout.parts_with_progress(state), "code", _OBSERVERS]
        return self._parts

    def _draw(self, parts: Iterable[str]) -> None:
        state = self.state
        for part in filter(self._parts.__contains__, parts):
            try:
                html = self._parts[part](state)
            except Exception as error:  # one broken part must not leave the others stale
                message = message_of(error)
                html = alert(message)
                if message not in state.errors:
                    state.errors.append(message)
            self.bridge.show(part, html)
        self.bridge.set("tab", state.choices.tab)
        self.bridge.set("open_sections", sorted(each.name for each in state.choices.sections))
        self.bridge.set("working", bool(state.runner.jobs))

    def _draw_result(self) -> None:
        self.draw()
        self.result_arrived()

    def _draw_progress(self) -> None:
        if time.monotonic() - self._progress_drawn_at >= _SECONDS_BETWEEN_UPDATES:
            self._progress_drawn_at = time.monotonic()
            self.draw(self.layout.parts_with_progress(self.state))


def _draw_section(name: str, state: State) -> Markup:
    opened = state.choices.section(name)
    return opened.render(state) if opened else Markup()


def _draw_observers(state: State) -> Markup:
    failure = state.alerts.get(_OBSERVERS)
    return alert(failure.message) if failure else Markup()
