"""Changes the explorer's corpus. If the new one cannot be read, the old one stays, and the Corpus tab says why."""

import os
import tempfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from lmexplore.corpus.formats.records import NoField
from lmexplore.corpus.loading.catalogue import CATALOGUE
from lmexplore.corpus.loading.named import needs_network
from lmexplore.support.atomic import write_file
from lmexplore.support.errors import Error
from lmexplore.widgets.core import State
from lmexplore.widgets.core.choices import Load, Split
from lmexplore.widgets.core.jobs import Failure
from lmexplore.widgets.corpus.preview import Preview
from lmexplore.widgets.wording import CORPUS_OPTIONS, keywords_in

TAB = "corpus"
PASTED = "pasted text"
_PASTED_FILE = f"{PASTED}.txt"
_MOST_SHOWN = 200_000  # characters of pasted text that go back to the page
_OF_ONE_SOURCE = CORPUS_OPTIONS.keys() - {"documents", "max_documents", "skip_broken"}


def load_or_offer(state: State, source: Load, keywords: dict[str, Any]) -> None:
    """A named corpus that needs a download is offered first, with its size, credit and terms."""
    name = source.source
    if isinstance(name, str) and name in CATALOGUE and needs_network(name, keywords.get("max_documents")):
        state.unread.pop(TAB, None)
        state.choose(offer=Load(name, tuple(keywords.items())), asking_size=False)
    else:
        load(state, source, keywords)


def load(state: State, source: Load, keywords: dict[str, Any]) -> None:
    """Read the source with these keywords in place of its own. The settings of the Splits tab stay."""
    old = state.choices
    keywords = {key: value for key, value in keywords.items() if key != "skip_broken" or "chat" in keywords}
    is_same = isinstance(old.source, Load) and old.source.source == source.source
    if not is_same and isinstance(old.source, Load):
        keywords = _without_spent(state, keywords, dict(old.source.options))
    if isinstance(source.source, list) or label_of(source) == PASTED:  # It is text already.
        keywords.pop("encoding", None)
    if isinstance(source.source, list) and keywords.keys() - {"name"}:  # a list of documents takes no options
        source = as_upload(_PASTED_FILE, "".join(source.source).encode(errors="replace"))
    if label_of(source) == PASTED:
        keywords = keywords | {"name": PASTED}
    source = replace(source, options=tuple(keywords.items()))

    state.unread.pop(TAB, None)
    state.alerts.pop("sample", None)
    state.choose(offer=None)
    state.attempt(
        TAB,
        lambda plan: plan.corpus,
        old.recipes,
        done=partial(_mend_splits, state),
        failed=partial(_explain, state, source),
        source=source,
        split=old.split if isinstance(old.split, Split) else Split(),
        full=old.full and is_same,
        mixture=old.mixture if is_same else None,
        folder=None,
        loader=None,
    )
    if not is_same and state.choices.section(Preview.name):
        state.choose(sections=(*state.choices.sections_without(Preview.name), Preview()))


def _without_spent(state: State, keywords: dict[str, Any], used: dict[str, Any]) -> dict[str, Any]:
    """Clear the options that were set to read the last source, since they could garble the next."""
    typed = dict(state.choices.typed_options)
    spent = {key for key in _OF_ONE_SOURCE & typed.keys() & used.keys() if keywords.get(key) == used[key]}
    if failed := state.unread.get(TAB):  # They may have been set again for this one, on its advice.
        spent -= keywords_in(str(failed[1].cause))
    state.choose(typed_options=tuple(each for each in typed.items() if each[0] not in spent))
    return {key: value for key, value in keywords.items() if key not in spent}


def target(state: State) -> Load | None:
    """What Apply and the picker read again: a source that wants another option, or else the one on screen."""
    source = state.unread[TAB][0] if TAB in state.unread else state.choices.source
    return source if isinstance(source, Load) else None


def require_target(state: State) -> Load:
    if (source := target(state)) is None:
        raise Error("This corpus came from Python. Give its options to lm.load_corpus, or type a path here.")
    return source


def chosen_elsewhere(source: Load) -> dict[str, Any]:
    """The keywords that have a control outside Options: the picker's, and the size of a download."""
    entry = CATALOGUE.get(source.source) if isinstance(source.source, str) else None
    keys = ("fields", "chat", "max_documents" if entry and entry.repo else "group_by_file")
    return {key: value for key, value in source.options if key in keys}


def pasted_text(state: State) -> str:
    """The text that the corpus was pasted as, so that it can be corrected after a restart too."""
    source = state.choices.source
    if not isinstance(source, Load) or label_of(source) != PASTED:
        return ""
    try:
        text = "".join(source.source) if isinstance(source.source, list) else Path(source.source).read_text("utf-8")
    except (OSError, UnicodeError):
        return ""
    return text if len(text) <= _MOST_SHOWN else ""


def label_of(source: Load) -> str:
    """What the screen calls a source. An upload's temporary folder means nothing to the user."""
    if isinstance(source.source, list):
        return PASTED
    name = Path(source.source).name if source.uploaded else source.source
    return PASTED if source.uploaded and name == _PASTED_FILE else name


def is_question(failure: Failure) -> bool:
    """Whether all that is wanted is a choice of columns."""
    return isinstance(failure.cause, NoField) and bool(failure.cause.columns)


def as_upload(name: str, data: bytes) -> Load:
    path = Path(tempfile.mkdtemp(dir=_upload_folder().name), Path(name).name)
    write_file(path, data)
    return Load(str(path), uploaded=True)


@cache
def _upload_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="lmexplore-")  # removed when the kernel ends


def _explain(state: State, source: Load, failure: Failure) -> None:
    """A source that may load with another option is remembered for Apply. A mistyped path is not."""
    if source.uploaded:
        folder = f"{Path(str(source.source)).parent}{os.sep}"
        failure = replace(failure, message=failure.message.replace(folder, ""))
    if is_question(failure):
        state.unread[TAB] = source, failure
    elif keywords_in(str(failure.cause)) & CORPUS_OPTIONS.keys():
        state.unread[TAB] = source, failure
        state.errors.append(failure.message)
    else:
        state.show_error(TAB, failure)


def _mend_splits(state: State) -> None:
    """Go back to the default splits, and say so, if the corpus cannot be split as the last one was."""
    split, failure = state.choices.split, state.runner.failure(state.plan.splits)
    if failure and failure.is_error and state.corpus and isinstance(split, Split) and split != Split(seed=split.seed):
        notice = f"The splits' settings do not suit {state.corpus.name}, so they are back at their defaults."
        state.notices[TAB] = state.notices["splits"] = notice
        state.choose(split=Split(seed=split.seed))
