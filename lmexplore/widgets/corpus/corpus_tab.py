"""The Corpus tab: choose text by name, path, paste or upload. loading.py carries the choice out."""

from dataclasses import replace
from typing import Any

from markupsafe import Markup

from lmexplore.analysis.tally.groups import MOST_GROUPS
from lmexplore.corpus.formats.records import NoField
from lmexplore.corpus.loading.catalogue import CATALOGUE
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.widgets import wording
from lmexplore.widgets.core import Actions, Form, Given, State, draw_tab
from lmexplore.widgets.core.choices import Load
from lmexplore.widgets.corpus import columns, loading, options
from lmexplore.widgets.corpus.loading import TAB

HUB_DOCUMENTS = 20_000  # offered for a Hub corpus, which may be many gigabytes


def render(state: State) -> Markup:
    source, target = state.choices.source, loading.target(state)
    name_or_path = source.source if isinstance(source, Load) and isinstance(source.source, str) else None
    load, failure = state.unread.get(TAB, (None, None))
    asked = failure.cause if failure and loading.is_question(failure) else None
    may_lack_header = "header" in wording.keywords_in(str(asked))
    named_fields = load and {"fields", "template", "group"} & dict(load.options).keys()
    advises_fields = load and "chat" in dict(load.options) and "fields" in wording.keywords_in(str(asked))
    return draw_tab(
        TAB,
        "corpus/corpus_tab.html",
        state,
        catalogue=CATALOGUE,
        named=name_or_path if name_or_path in CATALOGUE else None,
        offer=state.choices.offer,
        hub_documents=HUB_DOCUMENTS,
        labels=wording.CORPUS_OPTIONS,
        words=wording.CHOICES,
        typed=dict(state.choices.typed_options),
        target=target and loading.label_of(target),
        pasted=loading.pasted_text(state),
        unread=failure,
        question=load and isinstance(asked, NoField) and columns.to_ask(load, asked),
        remark=failure and (may_lack_header or named_fields or advises_fields) and failure.message,
        may_lack_header=may_lack_header,
        columns=columns.in_use(state),
        by_file=_by_file(state),
    )


def _to_read_again(state: State) -> Load | None:
    """A corpus from Python can be read again if it came straight from `load_corpus`, and was not split by hand."""
    source = state.choices.source
    if not isinstance(source, Given):
        return source
    loaded_with = inner(source.value).loaded_with
    if loaded_with is None or isinstance(state.choices.split, Given):
        return None
    return Load(loaded_with[0], tuple(loaded_with[1].items()))


def _by_file(state: State) -> bool | None:
    """Whether each file is a group, or None if that is no choice here."""
    source, whole = _to_read_again(state), state.runner.value(state.plan.source)
    if whole is None or source is None or not isinstance(source.source, str):
        return None
    keywords, files = dict(source.options), inner(whole).origin.sources
    if "group_by_file" in keywords:
        return True
    is_own = source.source not in CATALOGUE and not source.source.startswith("hf://")
    is_flat = 1 < len(files) <= MOST_GROUPS and not any("/" in each.label or each.split for each in files)
    return False if is_own and is_flat and "group" not in keywords else None


def _group_by_file(state: State, form: Form) -> None:
    if source := _to_read_again(state):
        keywords = {key: value for key, value in source.options if key != "group_by_file"}
        loading.load(state, source, keywords | ({"group_by_file": True} if form.values["by_file"] else {}))


def _keywords(state: State, form: Form) -> dict[str, Any]:
    options.remember(state, form)
    return options.keywords(state)


def _open(state: State, form: Form) -> None:
    if not form.path("path"):
        raise Error("The path box is empty. Type a file, a folder, a URL or hf://datasets/owner/name.")
    loading.load_or_offer(state, Load(form.path("path")), _keywords(state, form))


def _apply(state: State, form: Form) -> None:
    """Read the source again with the options as they are now."""
    keywords, target = _keywords(state, form), loading.require_target(state)
    kept = loading.chosen_elsewhere(target)
    if "template" in keywords:
        kept = {key: value for key, value in kept.items() if key not in ("fields", "chat")}
    if "group" in keywords:
        kept.pop("group_by_file", None)
    loading.load_or_offer(state, target, kept | keywords)


def _download(state: State, form: Form) -> None:
    """Accept the offer. For a corpus on the Hub, a press first asks for the size of that number of documents."""
    shown = state.choices.offer
    if shown is None:
        return
    keywords = dict(shown.options)
    if "max_documents" in form.values:
        keywords["max_documents"] = (
            form.whole_number("max_documents", "Documents") if form.text("max_documents") else None
        )
    size_is_known = keywords == dict(shown.options) and state.runner.value(state.plan.download_size) is not None
    if CATALOGUE[str(shown.source)].repo and not size_is_known:
        state.choose(offer=replace(shown, options=tuple(keywords.items())), asking_size=True)
    else:
        loading.load(state, shown, keywords)


def _decline(state: State, form: Form) -> None:
    state.unread.pop(TAB, None)
    state.choose(offer=None)


def _upload(state: State, form: Form) -> None:
    loading.load(state, loading.as_upload(form.text("file"), bytes(form.buffers[0])), _keywords(state, form))


def _paste(state: State, form: Form) -> None:
    loading.load(state, Load([str(form.values["text"])]), _keywords(state, form))


ACTIONS: Actions = {
    "pick": lambda state, form: loading.load_or_offer(state, Load(form.text("name")), _keywords(state, form)),
    "open": _open,
    "options": options.remember,
    "clear": lambda state, form: state.choose(typed_options=()),
    "again": _apply,
    "fields": columns.use_as_text,
    "turns": columns.use_as_turns,
    "by_file": _group_by_file,
    "chat": columns.switch_chats,
    "no_header": lambda state, form: _apply(state, Form({"header": "none"})),
    "download": _download,
    "decline": _decline,
    "paste": _paste,
    "upload": _upload,
}
