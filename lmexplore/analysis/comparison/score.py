"""Compute one tokenizer's metrics from its tallies. docs/metrics.md defines each metric.

To add a metric, give Score a field for it and compute it in `_metrics`. If it needs a count that a Tally lacks, add
that in tally/tally.py and tally/counting.py.
"""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lmexplore.analysis.comparison.bootstrap import Resampled, resample
from lmexplore.analysis.comparison.number_cuts import number_consistency
from lmexplore.analysis.comparison.strata import Stratum, strata_of
from lmexplore.analysis.comparison.unreachable import unreachable_ids
from lmexplore.analysis.tally.groups import Grouping
from lmexplore.analysis.tally.tally import GroupResult, Tally, add_tallies
from lmexplore.corpus.corpus import Corpus
from lmexplore.corpus.streaming.blocks import blocks
from lmexplore.support.inner import inner
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization import fingerprint
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.round_trip.check import RoundTrip, combine_round_trips, summary
from lmexplore.tokenization.tokenizer import Tokenizer

RENYI_ORDER = 2.5
# These metrics depend on the tokenizer alone. They are properties of a Score, worked out when they are first read.
OF_THE_TOKENIZER = ("number_consistency", "unreachable")
_measured: WeakKeyDictionary[Backend, dict[object, Any]] = WeakKeyDictionary()
# Matches a token that ends inside a UTF-8 character which it began. Each split character has exactly one such token.
_ENDS_INSIDE_CHAR = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")


@dataclass(frozen=True)
class Evidence:
    """What a Score wraps: the counts that its metrics come from."""

    tally: Tally
    resampled: Resampled
    share_seen: float | None  # the fraction of this text that the tokenizer was trained on; None if that is unknown
    spellings: Counter[str]  # how often the text spells each special token
    read_specials: bool | None  # as it was given to `compare`
    groups: dict[str, "Score"] = field(default_factory=dict)


@dataclass(frozen=True)
class Score:
    """One tokenizer's metrics on one text. Get one from a Comparison, as in `lm.compare(tokenizer, corpus)[0]`.

    No special tokens are added to the text. A ratio that has nothing to divide by is NaN.

    Attributes:
        name: The tokenizer's name.
        kind: Its algorithm, such as 'bpe'.
        pattern: How it divides text before its model sees it, such as 'o200k'.
        trained_on: The name of its training corpus, or None if lmexplore did not train it.
        vocab_size: The number of entries in its vocabulary, special tokens included.
        tokens: The number of tokens that it needs for the text.
        bytes_per_token: The text's UTF-8 bytes, divided by `tokens`.
        chars_per_token: The text's characters (code points), divided by `tokens`.
        tokens_per_word: `tokens`, divided by the number of words between whitespace.
        unknown_rate: The fraction of the tokens that are the unknown token.
        vocab_used: The fraction of the vocabulary that occurs in the text.
        entropy: The entropy of the token frequencies, in bits per token.
        renyi_efficiency: How evenly the tokens that occur are used. It is 1 if they are all equally common.
        split_char_rate: The fraction of the characters whose bytes lie in more than one token.
        lossless: Whether decoding the tokens gives the text back exactly.
        round_trip: The first places where it does not, with their causes and remedies.
        tokenizer: The tokenizer itself.
    """

    name: str
    kind: str
    pattern: str
    trained_on: str | None
    vocab_size: int
    tokens: int
    bytes_per_token: float
    chars_per_token: float
    tokens_per_word: float
    unknown_rate: float
    vocab_used: float
    entropy: float
    renyi_efficiency: float
    split_char_rate: float
    lossless: bool
    # A field with repr=False is also left out of Comparison.to_dicts, and so out of saved reports.
    round_trip: RoundTrip = field(repr=False, hash=False)
    tokenizer: Tokenizer = field(repr=False)
    _inner: Evidence = field(repr=False, compare=False)

    @property
    def number_consistency(self) -> float:
        """How consistently it cuts numbers, from 0 to 1, whatever the text."""
        return float(_once(number_consistency, self.tokenizer))

    @property
    def unreachable(self) -> int:
        """How many of its tokens no text is encoded to, special tokens aside."""
        return len(_once(unreachable_ids, self.tokenizer))


def _once(measure: Callable[[Backend], Any], tokenizer: Tokenizer) -> Any:
    """A tokenizer has a Score for each text and group, and they share what is known of it."""
    known = _measured.setdefault(inner(tokenizer), {})
    if measure not in known:
        known[measure] = measure(inner(tokenizer))
    return known[measure]


def score_tokenizer(
    tokenizer: Tokenizer,
    read_specials: bool | None,
    results: Sequence[GroupResult],
    corpus: Corpus,
    grouping: Grouping,
    report: Report,
) -> Score:
    """Score the whole corpus and each of its groups. `results` has one item for each group, or one for no groups."""
    tallies = [result.tally for result in results]
    round_trips = [summary(inner(tokenizer), inner(corpus), result.failures, result.complete) for result in results]
    spellings = [result.spellings.counts for result in results]
    metrics = partial(_metrics, tokenizer, read_specials)
    whole = add_tallies(tallies)
    strata = strata_of(whole.block_bytes, grouping.group_of[whole.block_documents])
    overall = metrics(whole, combine_round_trips(round_trips), sum(spellings, Counter()), strata)

    evidence = inner(overall)
    for group, (name, members) in enumerate(grouping.members.items()):
        if tallies[group].n_chars:
            evidence.groups[name] = metrics(*_renumber(tallies[group], round_trips[group], members), spellings[group])
    if _is_training_text(tokenizer, corpus, report):
        return replace(overall, _inner=replace(evidence, share_seen=1.0))
    return overall


def _metrics(
    tokenizer: Tokenizer,
    read_specials: bool | None,
    tally: Tally,
    round_trip: RoundTrip,
    spellings: Counter[str],
    strata: tuple[Stratum, ...] = (),
) -> Score:
    tokens = int(tally.uses.sum())
    probabilities = tally.uses / tokens  # (distinct ids,)
    return Score(
        name=tokenizer.name,
        kind=tokenizer.kind,
        pattern=tokenizer.pattern,
        trained_on=tokenizer.trained_on,
        vocab_size=tokenizer.vocab_size,
        tokens=tokens,
        bytes_per_token=_ratio(int(tally.block_bytes.sum()), tokens),
        chars_per_token=_ratio(tally.n_chars, tokens),
        tokens_per_word=_ratio(tokens, tally.n_words),
        unknown_rate=int(tally.uses[tally.ids == tokenizer.unk_id].sum()) / max(tokens, 1),
        vocab_used=len(tally.ids) / tokenizer.vocab_size,
        entropy=_entropy(probabilities),
        renyi_efficiency=_renyi_efficiency(probabilities),
        split_char_rate=_split_char_rate(tokenizer, tally),
        lossless=round_trip.ok,
        round_trip=round_trip,
        tokenizer=tokenizer,
        _inner=Evidence(tally, resample(tally, strata), _share_seen(tokenizer, tally), spellings, read_specials),
    )


def _ratio(numerator: int, denominator: int) -> float:
    return numerator / denominator if denominator else math.nan


def _entropy(probabilities: np.ndarray) -> float:
    if len(probabilities) == 0:
        return math.nan
    return abs(math.fsum(probabilities * np.log2(probabilities)))  # a minus sign would give -0.0 for a single id


def _renyi_efficiency(probabilities: np.ndarray) -> float:
    if len(probabilities) < 2:
        return math.nan
    renyi_entropy = math.log2(math.fsum(probabilities**RENYI_ORDER)) / (1 - RENYI_ORDER)
    return min(renyi_entropy / math.log2(len(probabilities)), 1.0)  # rounding can take it just over 1


def _split_char_rate(tokenizer: Tokenizer, tally: Tally) -> float:
    pieces = inner(tokenizer).vocabulary.pieces
    splits = np.array([_ENDS_INSIDE_CHAR.search(pieces[number]) is not None for number in tally.ids.tolist()], bool)
    # The rate could exceed 1, because a normaliser can turn one character into several.
    return min(int(tally.uses[splits].sum()) / tally.n_chars, 1.0)


def _share_seen(tokenizer: Tokenizer, tally: Tally) -> float | None:
    """Estimate the fraction of the text's sentences that the tokenizer was trained on."""
    training = inner(tokenizer).metadata.training
    if training is None or tokenizer.kind == "byte":  # a byte tokenizer learns nothing from its text
        return None
    return fingerprint.share_seen(training.sample, tally.sample)


def _renumber(tally: Tally, round_trip: RoundTrip, members: Numbers) -> tuple[Tally, RoundTrip]:
    """Number the documents within their group, whose positions in the corpus are `members`."""
    failures = [replace(each, document=int(np.searchsorted(members, each.document))) for each in round_trip.failures]
    block_documents = np.searchsorted(members, tally.block_documents)
    return replace(tally, block_documents=block_documents), replace(round_trip, failures=failures)


def _is_training_text(tokenizer: Tokenizer, corpus: Corpus, report: Report) -> bool:
    """Compare the hash of the whole text. This recognises a list of names, whose lines are too short to be sampled."""
    training = inner(tokenizer).metadata.training
    if training is None or tokenizer.kind == "byte" or training.n_bytes != corpus.n_bytes:
        return False
    digest = hashlib.sha256()
    for number, block in enumerate(blocks(inner(corpus).pieces())):
        if number % 4096 == 0:
            report("recognising the text")
        digest.update(f"{block.text}\n".encode())
    return digest.hexdigest() == training.sha256
