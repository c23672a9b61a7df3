"""Puts the tabs and their sections together."""

from dataclasses import replace

from markupsafe import Markup

from lmexplore.support.errors import choice
from lmexplore.widgets.batching import batches_tab
from lmexplore.widgets.comparison import compare_tab
from lmexplore.widgets.core import Actions, State
from lmexplore.widgets.core.choices import Choices
from lmexplore.widgets.core.widget.screen import Layout
from lmexplore.widgets.corpus import corpus_tab, sample, splits_tab
from lmexplore.widgets.explorer import frame
from lmexplore.widgets.explorer.sections import SECTIONS
from lmexplore.widgets.explorer.state_file import StateFile
from lmexplore.widgets.probe import model_tab, probe_tasks
from lmexplore.widgets.tokenization import editing, mixture, text_box, tokenizers_tab
from lmexplore.widgets.vocabulary import vocabulary_tab

# Each tab is a module with `render(state)` and `ACTIONS`.
_TABS = {
    "corpus": corpus_tab,
    "splits": splits_tab,
    "tokenizers": tokenizers_tab,
    "compare": compare_tab,
    "vocabulary": vocabulary_tab,
    "batches": batches_tab,
    "model": model_tab,
}


def layout(tabs: tuple[str, ...], file: StateFile | None) -> Layout:
    sections = {name: section for name, section in SECTIONS.items() if section.tab in tabs}
    parts = {"about": frame.about, "sample": sample.render, "status": frame.status, "code": frame.code_boxes}
    parts |= {"state_file": file.banner if file else lambda state: Markup()}
    parts |= {name: _TABS[name].render for name in tabs} | (text_box.PARTS if "compare" in tabs else {})
    actions: dict[str, Actions] = {name: _TABS[name].ACTIONS for name in tabs}
    actions["frame"] = {"tab": lambda state, form: open_tab(state, form.text("name"))}
    if "tokenizers" in tabs:
        actions |= {mixture.OWNER: mixture.ACTIONS, editing.OWNER: editing.ACTIONS}
    if file:
        actions["state_file"] = {"replace": lambda state, form: file.start_afresh(state)}
    return Layout(
        frame=frame.render(tabs, sections.values()),
        parts=parts,
        still=compare_tab.still if "compare" in tabs else batches_tab.still,
        actions=actions,
        sections=sections,
        common_actions=frame.ACTIONS | sample.ACTIONS,
        parts_with_progress=lambda state: ["status", "model"] if probe_tasks.is_open(state.choices) else ["status"],
    )


def on_tab(choices: Choices, tab: object) -> Choices:
    """The choices with that tab in front. Its sections that have no fold open with it."""
    tab = choice("tab", tab, choices.tabs)
    unfolded = [each() for name, each in SECTIONS.items() if each.tab == tab and not each.folded]
    return replace(
        choices, tab=tab, sections=(*choices.sections, *(s for s in unfolded if not choices.section(s.name)))
    )


def open_tab(state: State, tab: object) -> None:
    choices = on_tab(state.choices, tab)
    state.choose(tab=choices.tab, sections=choices.sections)
