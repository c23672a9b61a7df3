"""Finds the ways in which two tokenizers were made differently."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import eq

from lmexplore.analysis.comparison.score import Score
from lmexplore.support.inner import inner
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.tokenization.training.settings import Settings

_NO_SETTINGS = ("byte", "char")
# The settings that are compared, by the word for them in a table.
_SETTINGS = {
    "digits": ("digits", "digits_from"),
    "superwords": ("superwords",),
    "balance": ("balance_groups",),
    "trainer": ("trainer",),
}
_EDITS = {"extend": "extension", "prune": "pruning"}


@dataclass(frozen=True)
class Likeness:
    reference: str  # the name of the tokenizer that the others are set against
    differences: dict[str, list[str]]  # by name


def likeness(scores: Iterable[Score]) -> Likeness | None:
    """Set each against the first that is ranked and has settings, which byte and char have not.

    It is None if those differ in nothing but their algorithm, since there is then no caution to give.
    """
    scores = list(scores)
    compared = [each.tokenizer for each in scores if each.lossless and each.kind not in _NO_SETTINGS]
    if not any(differences(compared[0], each) for each in compared[1:]):
        return None
    found = {}
    for each in scores:
        ways = [] if each.kind in _NO_SETTINGS else differences(compared[0], each.tokenizer)
        found[each.name] = ["algorithm"] * (each.kind != compared[0].kind) + ways
    return Likeness(compared[0].name, found)


def differences(first: Tokenizer, second: Tokenizer) -> list[str]:
    """Those other than the algorithm."""
    if first is second:
        return []
    ours, theirs = inner(first).metadata.settings, inner(second).metadata.settings
    edits = inner(first).metadata.edit, inner(second).metadata.edit
    pattern = ["pattern"] * (_pattern(first) != _pattern(second))
    for edit, base in zip(edits, (second, first), strict=True):
        if edit and (edit.base, edit.base_size) == (base.name, base.vocab_size):
            return [*pattern, _EDITS.get(edit.action, "editing")]  # its size and its text follow from that
    same = {
        "size": (ours.get("vocab_size") or first.vocab_size) == (theirs.get("vocab_size") or second.vocab_size),
        "training text": _same_training_text(first, second),
    }
    if any(edits):  # an edited tokenizer does not record how its base was trained
        same["base"] = len({edit and (edit.base, edit.base_size) for edit in edits}) == 1
        same |= {
            word: len({bool(edit and edit.action == action) for edit in edits}) == 1 for action, word in _EDITS.items()
        }
    else:
        same |= {word: all(ours.get(key) == theirs.get(key) for key in keys) for word, keys in _SETTINGS.items()}
    return [*pattern, *(word for word in same if not same[word])]


def _pattern(tokenizer: Tokenizer) -> str:
    """The one that was asked for. `digits` and `superwords` change it further, and are told by their own names."""
    settings = inner(tokenizer).metadata.settings
    if settings.keys() & {"digits", "superwords"} and "like" not in settings:
        return str(settings.get("pattern", Settings.pattern) or "none")
    return str(settings.get("pattern") or tokenizer.pattern)


def _same_training_text(first: Tokenizer, second: Tokenizer) -> bool:
    """A pretrained tokenizer's text is not recorded. It is taken to be the same if the two learned the same things."""
    ours, theirs = inner(first).metadata.training, inner(second).metadata.training
    if ours and theirs:
        return ours.sha256 == theirs.sha256
    if first.kind == second.kind == "bpe":  # one may be the other, resized
        if (ours or theirs) and not (first.merges and second.merges):  # no merges are the start of any list
            return False
        return all(map(eq, first.merges, second.merges))
    return first.vocab == second.vocab
