"""What `extend` or `prune` changed in a tokenizer: its new tokens with their parts, and the saving by group."""

from typing import NamedTuple

from lmexplore.support import units
from lmexplore.support.inner import inner
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.common.text_table import aligned

_FIRST, _LATER = 6, 12  # The first new tokens save most, and the later ones look most like words.


class Saving(NamedTuple):
    group: str
    before: int
    after: int

    @property
    def change(self) -> str:
        if self.before == self.after or not self.before:
            return "the same" if self.before == self.after else "more"
        share = units.percent(abs(self.after - self.before) / self.before)
        return f"{share} {'fewer' if self.after < self.before else 'more'}"


class Changes(NamedTuple):
    origin: str  # such as "those of gpt2, and 2,000 new ones"
    base: str
    savings: list[Saving]  # by group, and then for all the text. It is empty after a resize.
    n_new: int
    new: dict[int, tuple[int, ...]]  # some of the new ids, each with its two parts if a merge makes it


def changes_of(tokenizer: Tokenizer) -> Changes | None:
    backend = inner(tokenizer)
    if (edit := backend.metadata.edit) is None:
        return None
    savings = [Saving(group or "All the text", *counts) for group, counts in edit.tokens.items()]
    if edit.action != "extend":
        return Changes(f"those of {edit.base}, less {edit.base_size - backend.vocab_size:,}", edit.base, savings, 0, {})
    ids = range(edit.base_size, backend.vocab_size)
    later = ids[_FIRST:]
    shown = [*ids[:_FIRST], *later[:: max(1, len(later) // _LATER)][:_LATER]]
    new: dict[int, tuple[int, ...]] = {number: backend.parts.get(number, ()) for number in shown}
    return Changes(f"those of {edit.base}, and {len(ids):,} new", edit.base, savings, len(ids), new)


def savings_text(tokenizer: Tokenizer) -> str:
    """For a terminal. It is empty if the tokenizer has no record of a saving."""
    if not (changes := changes_of(tokenizer)) or not changes.savings:
        return ""
    rows = [[each.group, f"{each.before:,}", f"{each.after:,}", each.change] for each in changes.savings]
    return aligned([["Tokens of the text that it was given", changes.base, tokenizer.name, ""], *rows], {1, 2, 3})
