"""A BPE at any smaller size. Training only appends merges, so dropping the last ones is the same as stopping early."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from lmexplore.support.errors import Error, quote, whole_number
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.spec.merges import Parts
from lmexplore.tokenization.spec.metadata import Edit, Metadata
from lmexplore.tokenization.spec.spec import Spec

_WHY_NOT = {
    "wordpiece": "WordPiece takes the longest match, so dropping one entry can move every later cut in a word",
    "unigram": "Unigram fits all its scores again at each size, so a smaller one is not part of a larger",
}


class MergeOrder:
    """The vocabulary size at which each entry of a BPE appears. It refuses a tokenizer that cannot be resized.

    The entries that no merge makes are there at every size. Unused ids count as the last to appear, or in an extended
    tokenizer as the last before its new tokens. So at each size from `base_size` up, its base's ids are kept.
    """

    def __init__(self, tokenizer: Backend) -> None:
        self.tokenizer, self.parts = tokenizer, tokenizer.parts
        edit = tokenizer.metadata.edit
        first_new = edit.base_size if edit and edit.action == "extend" else tokenizer.vocab_size
        old, new = ([made for made in self.parts if (made >= first_new) == is_new] for is_new in (False, True))
        self.max_size = tokenizer.vocab_size
        # For an extended tokenizer, the size at which it has none of its new merges.
        self.base_size = self.max_size - len(new) if first_new < self.max_size else None
        self._put_in_order([*old, *sorted(tokenizer.vocabulary.unused_ids), *new])
        if new and self._why_not_resizable():  # An extension can be undone even if its base, like Llama 3, cannot.
            self._put_in_order(new)
        self._last_text: tuple[str, list[int], list[tuple[int, int]]] | None = None
        if why := self._why_not_resizable():
            raise Error(
                f"The smaller sizes of {tokenizer.name} cannot be read from it: {why}. "
                "Train each size with lm.train_tokenizer, and give them to lm.compare."
            )

    def _put_in_order(self, added_ids: list[int]) -> None:
        self.added_ids = added_ids  # in the order in which they appear
        self.min_size = self.max_size - len(added_ids)
        self.appears_at = np.full(self.max_size, self.min_size)  # (vocab_size,)
        self.appears_at[added_ids] = np.arange(self.min_size + 1, self.max_size + 1)

    @property
    def _undoable(self) -> Parts:
        return {made: self.parts[made] for made in self.added_ids if made in self.parts}

    def checked(self, size: object) -> int:
        size, name = whole_number("vocab_size", size), self.tokenizer.name
        if size < self.min_size:
            raise Error(
                f"vocab_size={size} is too small: {name} has {self.min_size:,} entries that cannot be undone, "
                f"special tokens included. Use vocab_size={self.min_size} or more."
            )
        if size > self.max_size:
            raise Error(
                f"vocab_size={size} is more than the {self.max_size:,} entries of {name}, and merges can only be "
                f"undone. Use vocab_size={self.max_size} or less, or train a larger one."
            )
        return size

    def ids_at(self, size: int) -> Numbers:
        """The new id of each entry that is kept, by its old id. They keep their order, and leave no gaps."""
        return np.cumsum(self.appears_at <= size) - 1

    def resized(self, size: int) -> Backend:
        if size == self.max_size:
            return self.tokenizer
        kept = np.flatnonzero(self.appears_at <= size).tolist()
        return Backend(keeping_only(self.tokenizer, kept), self._metadata_at(size))

    def name_at(self, size: int) -> str:
        """The tokenizer's name with the new size in place of the old, or after it if the name has no size."""
        if size == self.max_size:
            return self.tokenizer.name
        edit = self.tokenizer.metadata.edit
        if edit and self.base_size and f"{self.tokenizer.name}-".startswith(f"{extended_name(edit, self.max_size)}-"):
            tags = self.tokenizer.name.removeprefix(extended_name(edit, self.max_size))
            return (extended_name(edit, size) if size >= self.base_size else f"{edit.base}-{size}") + tags
        name, old = self.tokenizer.name, self.tokenizer.metadata.settings.get("vocab_size", self.max_size)
        renamed, found = re.subn(rf"-{re.escape(str(old))}(?=-|$)", f"-{size}", name, count=1)
        return renamed if found else f"{name}-{size}"

    def cut(self, text: str, size: int) -> tuple[list[int], list[tuple[int, int]]]:
        """What `resized(size).spans(text)` gives, in the old ids, without building that tokenizer."""
        last = self._last_text  # kept because a slider cuts one text at many sizes
        if last is None or last[0] != text:
            _, symbol_spans = self.smallest.spans(text)
            last = self._last_text = text, self.tokenizer.encode(text), symbol_spans
        _, full_size_ids, symbol_spans = last
        ids = [each for number in full_size_ids for each in self._undo_merges(number, size)]
        # A token reaches from the start of its first symbol to the end of its last.
        edges = accumulate(map(self._symbol_counts.__getitem__, ids), initial=0)
        return ids, [(symbol_spans[first][0], symbol_spans[stop - 1][1]) for first, stop in pairwise(edges)]

    @cached_property
    def smallest(self) -> Backend:
        """The tokenizer at `min_size`. Its tokens are the symbols that the others are made of."""
        return self.resized(self.min_size)

    @cached_property
    def _symbol_counts(self) -> list[int]:
        """How many single symbols each token is made of."""
        counts = [1] * self.max_size
        for made, (left, right) in self._undoable.items():
            counts[made] = counts[left] + counts[right]
        return counts

    def _undo_merges(self, number: int, size: int) -> list[int]:
        """The tokens that one token falls into at this size."""
        ids, stack = [], [number]
        while stack:
            token = stack.pop()
            if self.appears_at[token] <= size:
                ids.append(token)
            else:
                stack += self.parts[token][::-1]
        return ids

    def _metadata_at(self, size: int) -> Metadata:
        metadata = self.tokenizer.metadata
        if self.base_size and size < self.base_size:  # no merge of the extension is left
            metadata = replace(metadata, settings={}, training=None)
        elif metadata.edit:
            metadata = metadata.with_edit(replace(metadata.edit, tokens={}), size)
        elif metadata.settings:  # a tokenizer that we did not train has none
            metadata = replace(metadata, settings={**metadata.settings, "vocab_size": size})
        return replace(metadata, name=self.name_at(size), note=None)

    def _why_not_resizable(self) -> str | None:
        tokenizer = self.tokenizer
        if tokenizer.kind != "bpe":
            return _WHY_NOT.get(tokenizer.kind, f"a {tokenizer.kind} tokenizer has no merges to undo")
        mark = tokenizer.vocabulary.prefix or tokenizer.vocabulary.suffix
        if mark and self._learned_its_own_mark():
            return f"its training text holds its mark {quote(mark)}, so some entries stand for two things"
        parts = self._undoable
        made, pairs = np.array([*parts], int), np.array([*parts.values()], int).reshape(-1, 2)
        too_early = made[self.appears_at[pairs].max(axis=1) >= self.appears_at[made]].tolist()
        if too_early:
            return f"its merge for {self._quoted(too_early[0])} comes before the merge that makes one of its parts"
        # An added or unknown token also arises without a merge, and its count cannot tell the two ways apart.
        also_added = parts.keys() & {*tokenizer.engine.get_added_tokens_decoder(), tokenizer.unk_id}
        if also_added:
            return f"{self._quoted(min(also_added))} is made by a merge, and is also an added token"
        return None

    def _learned_its_own_mark(self) -> bool:
        """Whether an entry stands for two things, such as '##a' for the end of 'ba' and for the text '##a'."""
        model = self.tokenizer.spec.model
        spellings = [each or "" for each in self.tokenizer.vocabulary.spellings]
        return model.n_merges > len(self.parts) or any(
            spellings[made].startswith(model.prefix) != spellings[left].startswith(model.prefix)
            or spellings[made].endswith(model.suffix) != spellings[right].endswith(model.suffix)
            for made, (left, right) in self.parts.items()
        )

    def _quoted(self, number: int) -> str:
        before, after = self.tokenizer.vocabulary.marks(number)
        return quote(before + self.tokenizer.vocabulary.pieces[number].decode(errors="backslashreplace") + after)


def keeping_only(tokenizer: Backend, kept: Sequence[int]) -> Spec:
    """The BPE with only these ids, numbered from 0 in this order. They include its added tokens and their own parts."""
    spec, new_ids = tokenizer.spec, {old: new for new, old in enumerate(kept)}
    spellings = [each or "" for each in tokenizer.vocabulary.spellings]
    merges = [(spellings[left], spellings[right]) for made, (left, right) in tokenizer.parts.items() if made in new_ids]
    added = [token.with_id(new_ids[tokenizer.engine.token_to_id(token.content)]) for token in spec.added_tokens]
    return spec.with_model(spec.model.renumbered(new_ids, merges)).with_added_tokens(added)


def extended_name(edit: Edit, size: int) -> str:
    return f"{edit.base}+{size - edit.base_size}"


def pattern_tag(pattern: object) -> str:
    """What follows an extension's name if it was given a pattern, so that it can be compared with one that was not."""
    if pattern is None:
        return ""
    return f"-{pattern}" if isinstance(pattern, str) and pattern.isalnum() else "-custom"


def resize(tokenizer: Backend, vocab_size: object) -> Backend:
    merge_order = MergeOrder(tokenizer)
    return merge_order.resized(merge_order.checked(vocab_size))
