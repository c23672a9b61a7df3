"""Unigram's scores from SentencePiece's trainer, which is given the counts of the very words that our pattern finds.

That trainer has rules of its own for spaces, tabs, line ends and control characters. So it never sees the real
characters: each is replaced by a stand-in that it has no rule for, and put back afterwards.
"""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from lmexplore.corpus.selection import Selection
from lmexplore.support.progress import Report
from lmexplore.tokenization.merging.word_counts import WordSplitter
from lmexplore.tokenization.spec.added_tokens import UNK
from lmexplore.tokenization.spec.model import bpe_model
from lmexplore.tokenization.training.child_process import train_in_child
from lmexplore.tokenization.training.pipeline import pipeline
from lmexplore.tokenization.training.settings import Settings

_FIRST_STAND_IN = 0x20000
_MOST_CANDIDATES = 1_000_000  # SentencePiece's own default
# These turn off everything but the learning. With more threads, the order of its sums would depend on the machine.
_OPTIONS = {
    "model_type": "unigram",
    "input_format": "tsv",
    "normalization_rule_name": "identity",
    "character_coverage": 1.0,
    "max_sentence_length": 1 << 20,
    "num_threads": 1,
    "minloglevel": 2,
    **dict.fromkeys(("bos_id", "eos_id"), -1),
    **dict.fromkeys(("add_dummy_prefix", "remove_extra_whitespaces", "hard_vocab_limit"), False),
    **dict.fromkeys(("split_by_whitespace", "split_by_unicode_script", "split_by_number"), False),
}


def train_with_sentencepiece(
    settings: Settings, corpus: Selection, size: int, longest: int, longest_word: int, report: Report
) -> dict[str, float]:
    """The scores of up to `size` pieces, each of up to `longest` characters."""
    splitter = WordSplitter(pipeline(settings, bpe_model({})), settings.specials if settings.read_specials else ())
    words = Counter[str]()
    for word, count in splitter.count(corpus, report).items():
        for at in range(0, len(word), longest_word):
            words[word[at : at + longest_word]] += count
    candidates = _candidates(words, longest, {*settings.specials, UNK}, report)
    stand_ins = {ord(char): code for code, char in enumerate(sorted(set("".join(words))), _FIRST_STAND_IN)}

    def as_lines(counts: Mapping[str, int]) -> list[str]:
        return [f"{text.translate(stand_ins)}\t{counts[text]}" for text in sorted(counts)]

    with TemporaryDirectory() as folder:
        seeds = Path(folder, "seeds.tsv")
        seeds.write_text("".join(f"{line}\n" for line in as_lines(candidates)), "utf-8", newline="\n")
        options = _OPTIONS | {
            "vocab_size": size + 1,  # It counts its own unknown token.
            "seed_sentencepieces_file": str(seeds),
            "max_sentencepiece_length": longest,
            "shrinking_factor": settings.shrinking_factor,
            "num_sub_iterations": settings.n_sub_iterations,
        }
        lines = as_lines(words)
        learned = train_in_child({"trainer": "sentencepiece", "options": options}, lines, sum(map(len, lines)), report)
    real = {code: char for char, code in stand_ins.items()}
    return {piece.translate(real): round(score, 6) for piece, score in learned.scores}


def _candidates(words: Mapping[str, int], longest: int, reserved: set[str], report: Report) -> dict[str, int]:
    """The pieces to start from: the parts of words that occur twice or more, each weighed by the characters it covers.

    Left to itself, the trainer would look for parts that two different words share, and so miss many common words.
    """
    weights: dict[str, int] = {}
    places = [(word, at) for word in words for at in range(len(word))]
    for length in range(2, longest + 1):
        report("finding candidates", length - 2, longest - 1)
        places = [(word, at) for word, at in places if at + length <= len(word)]
        counts = Counter[str]()
        for word, at in places:
            counts[word[at : at + length]] += words[word]
        weights |= {part: count * length for part, count in counts.items() if count > 1 and part not in reserved}
        places = [(word, at) for word, at in places if counts[word[at : at + length]] > 1]  # No other can recur.
    return {part: weights[part] for part in sorted(weights, key=lambda part: (-weights[part], part))[:_MOST_CANDIDATES]}
