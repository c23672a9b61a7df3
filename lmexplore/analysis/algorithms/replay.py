"""`replay_merges`: run the trainer of simple_bpe.py, and keep what each of its steps looked like."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from lmexplore.analysis.algorithms.simple_bpe import TIE_RULES, Pair, Trainer, Word, merged, spelled
from lmexplore.corpus.corpus import Corpus, as_corpus
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.blocks import Cut, safe_blocks
from lmexplore.support import units
from lmexplore.support.atomic import Location
from lmexplore.support.containers import Items
from lmexplore.support.display import Displayed, as_file, show
from lmexplore.support.errors import Error, choice, quote, valid_text, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, Report, reporting
from lmexplore.tokenization.pre_tokenizing import split_words
from lmexplore.tokenization.spec.patterns import PATTERNS
from lmexplore.tokenization.spec.regex_dialect import checked_pattern

MOST_STEPS = 50_000
MOST_WORD_BYTES = 5_000_000  # of distinct words, of which even a large corpus has few
_RUNNERS_UP, _EXAMPLES = 4, 5  # for each step
_EXAMPLE_REACH = 12  # the pieces that an example shows on each side of the pair
_SAMPLE_CHARS, _SAMPLE_WORDS = 220, 16  # how much of a text, or of a dict of words, each step shows


@dataclass(frozen=True, repr=False)
class Step(Displayed):
    """One merge of a Replay. Get one by indexing the result of `lm.replay_merges`.

    Attributes:
        number: which merge this is, counting from 1.
        pair: the two pieces that were joined, as bytes.
        count: how often the pair occurred.
        runners_up: the next commonest pairs, each with its count.
        tokens: the number of tokens in the whole text after this merge.
        before: the first words of the text before this merge, each a tuple of its pieces.
        after: the same words after it.
        ties: the rule that chose between equally common pairs.
        word_counts: the count of each word of `before` if word counts were given, and otherwise empty.
        examples: the commonest words that hold the pair, each with its count.
    """

    number: int
    pair: Pair
    count: int
    runners_up: tuple[tuple[Pair, int], ...]
    tokens: int
    before: tuple[Word, ...]
    after: tuple[Word, ...]
    ties: str
    word_counts: tuple[int, ...]
    examples: tuple[tuple[Word, int], ...]

    def __repr__(self) -> str:
        return f"<Merge {self.number:,}: {self.pair[0]!r} + {self.pair[1]!r}, {units.count(self.count, 'time')}>"


@dataclass(frozen=True, repr=False)
class Replay(Displayed, Items[Step]):
    """The training of a BPE, as a sequence with a Step for each merge. Get one from `lm.replay_merges`.

    There are fewer steps than were asked for if every word became one token.

    Attributes:
        ties: the rule that chose between equally common pairs.
        n_bytes: the size of the text, which is its number of tokens before the first merge.
        source: the name of the corpus, or how many distinct words were given.
    """

    ties: str
    n_bytes: int
    _items: tuple[Step, ...]
    source: str = field(compare=False)
    _noun = "step"

    @property
    def merges(self) -> list[Pair]:
        """The merged pairs in order, as `lm.tokenizer_from_merges` takes them."""
        return [step.pair for step in self._items]

    def save(self, path: Location) -> Path:
        """Write the replay as one web page with a player. It needs no Python and no network.

        Args:
            path: the file to write, ending in .html. The replay can have at most 2,000 merges.

        Returns:
            The path of the file.

        Example:
            >>> lm.replay_merges({"hug": 10, "pug": 5, "pun": 12}, steps=3).save("bpe.html").name
            'bpe.html'
        """
        return show(as_file, self, path)


def replay_merges(
    words: Mapping[str, int] | Mapping[bytes, int] | Iterable[str],
    steps: int = 20,
    ties: str = "first",
    *,
    pattern: str | None = "o200k",
    progress: Progress = None,
) -> Replay:
    """Train a byte-level BPE one merge at a time, and keep what each step looked like.

    Args:
        words: a {word: count} dict, or a Corpus or list of documents.
        steps: how many merges to make.
        ties: which of several equally common pairs wins. 'first' takes the one met first (minbpe, the Hugging Face
            course), 'greatest' the greatest bytes (CS336), and 'tokenizers' the smallest ids (`train_tokenizer`).
        pattern: how a corpus is divided into words: 'o200k', 'gpt4', 'gpt2', a regular expression, or None.
        progress: True or False to show or hide a progress bar, or a function to call with each update.

    Returns:
        A Replay, which is a sequence of steps.

    Example:
        >>> replay = lm.replay_merges({"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}, steps=3)
        >>> [(step.pair, step.count) for step in replay]
        [((b'u', b'g'), 20), ((b'u', b'n'), 16), ((b'h', b'ug'), 15)]
    """
    steps, ties = whole_number("steps", steps, 1, MOST_STEPS), choice("ties", ties, TIE_RULES)
    pattern = checked_pattern(pattern)
    with reporting(progress, "Replaying merges") as report:
        if isinstance(words, Mapping) and not any(isinstance(each, Corpus) for each in words.values()):
            if pattern not in ("o200k", None):
                raise Error(f"pattern={quote(pattern)} divides a corpus, and these are words already. Leave it out.")
            counts = _checked_counts(words)
            source, sample = units.count(len(counts), "distinct word"), list(counts)[:_SAMPLE_WORDS]
            sample_counts = tuple(counts[word] for word in sample)
        else:
            corpus = inner(as_corpus(words, "words", "the text"))
            counts, source = _count_words(corpus, pattern, report), corpus.name
            sample = _first_words(corpus, pattern) if counts else []
            sample_counts = ()
        if not counts:
            raise Error("There is no text to learn from. Give a corpus, or word counts such as {'hug': 10, 'pug': 5}.")
        trainer = Trainer(ties)
        for done, (word, count) in enumerate(counts.items()):
            if not done % 4096:
                report("counting pairs", done, len(counts))
            trainer.add(word, count)
        n_bytes = trainer.n_tokens
        shown = tuple(spelled(word[: 4 * _SAMPLE_CHARS]) for word in sample)  # a character has at most four bytes
        taken: list[Step] = []
        while len(taken) < steps and trainer.counts:
            report("merging", len(taken), steps)
            taken.append(_take_step(trainer, len(taken) + 1, shown, ties, sample_counts))
            shown = taken[-1].after
    return Replay(ties, n_bytes, tuple(taken), source)


def _take_step(trainer: Trainer, number: int, before: tuple[Word, ...], ties: str, counts: tuple[int, ...]) -> Step:
    """Merge the commonest pair. `before` is the words that are shown, and `counts` is how often each occurs."""
    (pair, count), *runners_up = [(each, trainer.counts[each]) for each in trainer.commonest(1 + _RUNNERS_UP)]
    examples = _examples(trainer, pair)
    trainer.merge(pair)
    after = tuple(merged(word, pair) if pair[0] in word else word for word in before)
    return Step(number, pair, count, tuple(runners_up), trainer.n_tokens, before, after, ties, counts, examples)


def _checked_counts(words: Mapping[Any, Any]) -> Counter[bytes]:
    counts = Counter[bytes]()
    for word, count in words.items():
        data = word if isinstance(word, bytes) else valid_text("A word", word).encode()
        counts[data] += whole_number(f"words[{quote(word)}]", count)
    del counts[b""]
    _check_size(sum(map(len, counts)))
    return +counts  # the plus drops the words whose count is 0


def _count_words(corpus: Selection, pattern: str | None, report: Report) -> Counter[bytes]:
    corpus.origin.index(report)
    counts, done, distinct_bytes = Counter[bytes](), 0, 0
    for blocks in safe_blocks(corpus.pieces(), Cut.WORD if pattern in PATTERNS else Cut.END):
        report("counting words", done, corpus.n_chars)
        text = "".join(block.text for block in blocks)
        found = Counter(map(str.encode, split_words(text, pattern)))
        done += len(text)
        distinct_bytes += sum(len(word) for word in found if word not in counts)
        _check_size(distinct_bytes)
        counts.update(found)
    return counts


def _first_words(corpus: Selection, pattern: str | None) -> list[bytes]:
    """The words that the corpus starts with, without a last one that may have been cut short."""
    text = next(piece.text for piece in corpus.pieces() if piece.text)
    words = [word.encode() for word in split_words(text[:_SAMPLE_CHARS], pattern)]
    return words[:-1] if len(text) > _SAMPLE_CHARS and len(words) > 1 else words


def _check_size(n_bytes: int) -> None:
    if n_bytes > MOST_WORD_BYTES:
        raise Error(
            f"The distinct words of this text come to over {units.size(MOST_WORD_BYTES)}, the limit of a trainer that "
            "is written to be read. Give it a part of the text, or use lm.train_tokenizer."
        )


def _examples(trainer: Trainer, pair: Pair) -> tuple[tuple[Word, int], ...]:
    """The commonest words that hold the pair, with their counts. A very long word is trimmed to around the pair."""
    examples = []
    for index in heapq.nsmallest(_EXAMPLES, trainer.words_with[pair], key=lambda index: (-trainer.times[index], index)):
        word = trainer.words[index]
        at = next(at for at, each in enumerate(pairwise(word)) if each == pair)
        examples.append((word[max(0, at - _EXAMPLE_REACH) : at + 2 + _EXAMPLE_REACH], trainer.times[index]))
    return tuple(examples)
