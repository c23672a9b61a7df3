"""BPE's training loop over word counts: merge the commonest pair, and correct the counts of its neighbours.

A word is a str with one character for each token, whose code point is the token's id. That is compact, and `split` and
`join` do the merging. Ties go to the pair with the smallest ids, as in `tokenizers`.
"""

import heapq
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import add

from lmexplore.support.progress import Report

MOST_IDS = sys.maxunicode + 1
_WORDS_PER_REPORT, _MERGES_PER_REPORT = 8192, 16


class PairCounts:
    """How often each pair of neighbours occurs in one group's words."""

    def __init__(self, words: Mapping[str, int], report: Report) -> None:
        self._words, self._word_counts = list(words), list(words.values())
        self.n_tokens = sum(len(word) * count for word, count in words.items())
        self._counts = defaultdict[str, int](int)
        self._words_with = defaultdict[str, list[int]](list)  # It may also list words that have lost the pair.
        for index, (word, count) in enumerate(words.items()):
            if not index % _WORDS_PER_REPORT:
                report("counting pairs", index, len(words))
            for pair in map(add, word, word[1:]):
                self._counts[pair] += count
                self._words_with[pair].append(index)
        self._queue = [(-count, pair) for pair, count in self._counts.items()]
        heapq.heapify(self._queue)

    def pop_commonest(self, least: int) -> str | None:
        """The commonest pair that has not been given yet, or None if there is none that occurs `least` times."""
        while self._queue and -self._queue[0][0] >= least:
            queued, pair = heapq.heappop(self._queue)
            if (count := self._counts[pair]) == -queued:
                return pair
            if count > 0:  # A queued pair's count can only fall, so its place is corrected when it comes up.
                heapq.heappush(self._queue, (-count, pair))
        return None

    def merge(self, pair: str, token: str) -> None:
        left, right, counts, new_pairs = pair[0], pair[1], self._counts, set()

        def replace(old: str, new: str, index: int, count: int) -> None:
            counts[old] -= count
            counts[new] += count
            self._words_with[new].append(index)
            new_pairs.add(new)

        for index in self._words_with.pop(pair, ()):
            between, count = self._words[index].split(pair), self._word_counts[index]
            self._words[index], last = token.join(between), len(between) - 1
            self.n_tokens -= last * count
            for at in range(last):  # From left to right: the pair before is merged by now, and the next is not.
                if before := between[at][-1:] or (token if at else ""):
                    replace(before + left, before + token, index, count)
                if after := between[at + 1][:1] or (left if at + 1 < last else ""):
                    replace(right + after, token + after, index, count)
        counts[pair] = 0
        for each in new_pairs:
            heapq.heappush(self._queue, (-counts[each], each))


def learn_merges(
    groups: Sequence[Mapping[str, int]],
    n_merges: int,
    make_token: Callable[[int, int], int | None],
    report: Report,
    min_frequency: int = 1,
) -> None:
    """Call `make_token` with each pair of ids to merge. It gives the new token's id, or None to leave the pair alone.

    Each merge is chosen by the group that has the most tokens at that moment. With one group, this is plain BPE.
    """
    all_counts = [PairCounts(words, report) for words in groups]
    choosing, done = list(all_counts), 0
    while choosing and done < n_merges:
        longest = max(choosing, key=lambda group: group.n_tokens)
        if (pair := longest.pop_commonest(min_frequency)) is None:
            choosing.remove(longest)
        elif (number := make_token(*map(ord, pair))) is not None:
            if not done % _MERGES_PER_REPORT:
                report("merging", done, n_merges)
            for group in all_counts:
                group.merge(pair, chr(number))
            choosing, done = list(all_counts), done + 1  # The merge may have given a spent group new pairs.
