"""Tally: the counts from which every metric is computed.

Tallies can be added up, so the result is the same however the text was divided among chunks and workers.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lmexplore.support.ragged import Numbers
from lmexplore.tokenization import fingerprint
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.round_trip.failures import Failure
from lmexplore.tokenization.spelled_specials import Spellings


@dataclass(frozen=True, eq=False, kw_only=True)
class Tally:
    """What one tokenizer made of one text.

    Only the ids that occur are listed, because a row of the whole vocabulary for each group would be huge.
    """

    vocab_size: int
    ids: Numbers  # (distinct ids,) the ids that occur, ascending
    uses: Numbers  # (distinct ids,) how often each occurs
    block_bytes: Numbers  # (blocks,) the size of each block
    block_tokens: Numbers  # (blocks,) the number of tokens that start in each block
    block_documents: Numbers  # (blocks,) the document that each block is from
    n_chars: int
    n_words: int
    sample: fingerprint.Hashes  # hashes of some of the sentences, by which training text is recognised

    @property
    def counts(self) -> Numbers:
        """(vocab_size,) how often each id of the vocabulary occurs."""
        counts = np.zeros(self.vocab_size, np.int64)
        counts[self.ids] = self.uses
        return counts


def count_ids(tokens: np.ndarray, vocab_size: int, weights: Numbers | None = None) -> tuple[Numbers, Numbers]:
    """Return the ids that occur, ascending, and how often each occurs. A token counts as often as its weight says."""
    if 32 * len(tokens) < vocab_size:  # sorting a few tokens is quicker than filling a row of the whole vocabulary
        ids, positions = np.unique(tokens, return_inverse=True)
        uses = np.bincount(positions, weights)
    else:
        counts = np.bincount(tokens, weights)
        ids = np.flatnonzero(counts > 0)
        uses = counts[ids]
    return ids.astype(np.int64), uses.astype(np.int64)


def add_tallies(tallies: Sequence[Tally]) -> Tally:
    """Add up one tokenizer's tallies. Each document's blocks must be given in order; the documents need not be."""
    if len(tallies) == 1:
        return tallies[0]
    all_ids, all_uses = np.concatenate([each.ids for each in tallies]), np.concatenate([each.uses for each in tallies])
    ids, uses = count_ids(all_ids, tallies[0].vocab_size, all_uses)
    documents = np.concatenate([each.block_documents for each in tallies])
    text_order = np.argsort(documents, kind="stable")
    return Tally(
        vocab_size=tallies[0].vocab_size,
        ids=ids,
        uses=uses,
        block_bytes=np.concatenate([each.block_bytes for each in tallies])[text_order],
        block_tokens=np.concatenate([each.block_tokens for each in tallies])[text_order],
        block_documents=documents[text_order],
        n_chars=sum(each.n_chars for each in tallies),
        n_words=sum(each.n_words for each in tallies),
        sample=fingerprint.smallest(*(each.sample for each in tallies)),
    )


@dataclass(frozen=True)
class GroupResult:
    """What the pass finds for one tokenizer on one group of documents."""

    tally: Tally
    failures: list[Failure]  # the first places where the round trip fails
    complete: bool  # False if there are more failures than these
    spellings: Spellings  # of special tokens


class RunningTotal:
    """Builds a GroupResult from tallies and failures that arrive in the order of the text."""

    def __init__(self, tokenizer: Backend, max_failures: int) -> None:
        self._tokenizer, self._max_failures = tokenizer, max_failures
        self._spellings = Spellings()
        self._tallies: list[Tally] = []
        self._failures: list[Failure] = []
        self.complete = True  # False once a failure has been left out, after which there is no need to look for more

    def add_tally(self, tally: Tally) -> None:
        tallies = self._tallies
        tallies.append(tally)
        # Adding each new tally to the total would copy the total every time. Adding only tallies of similar size
        # keeps the copying close to linear.
        while len(tallies) > 1 and 2 * len(tallies[-1].block_bytes) > len(tallies[-2].block_bytes):
            tallies[-2:] = [add_tallies(tallies[-2:])]

    def add_failures(self, failures: Iterable[Failure]) -> None:
        """Finding a failure is slow, so this takes only as many as there is room for, and one to see if more exist."""
        if not self.complete:
            return
        self._failures += islice(failures, self._max_failures + 1 - len(self._failures))
        if len(self._failures) > self._max_failures:
            self._failures.pop()
            self.complete = False

    def add_spellings(self, spellings: Spellings) -> None:
        self._spellings = self._spellings.followed_by(spellings, self._tokenizer)

    def add_result(self, result: GroupResult) -> None:
        """Add what a worker found in the next shard."""
        self.add_tally(result.tally)
        self.add_failures(result.failures)
        self.add_spellings(result.spellings)
        self.complete = self.complete and result.complete

    def result(self) -> GroupResult:
        return GroupResult(add_tallies(self._tallies), self._failures, self.complete, self._spellings)
