"""A trainer for each kind of tokenizer.

The trainers of `tokenizers` give other ids in each process. Here every tie has a fixed order, so the same text and
settings always give the same model.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import regex

from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.blocks import Cut, safe_blocks
from lmexplore.support.errors import Error
from lmexplore.support.progress import Report
from lmexplore.tokenization.spec.added_tokens import UNK
from lmexplore.tokenization.spec.model import (
    Entries,
    Model,
    bpe_model,
    numbered,
    unigram_model,
    word_model,
    wordpiece_model,
)
from lmexplore.tokenization.spec.safe_cuts import safe_cut_for_words
from lmexplore.tokenization.spec.steps import split_on
from lmexplore.tokenization.spec.vocabulary import BYTE_PIECES, BYTE_SYMBOLS
from lmexplore.tokenization.training import spaced_words
from lmexplore.tokenization.training.child_process import train_in_child
from lmexplore.tokenization.training.own_bpe import before_superwords, carry_on
from lmexplore.tokenization.training.pipeline import WORDPIECE_SYMBOLS, pipeline, prefix_of, spelled_in_bytes
from lmexplore.tokenization.training.sentencepiece_unigram import train_with_sentencepiece
from lmexplore.tokenization.training.settings import Settings
from lmexplore.tokenization.training.text_counts import between_specials, specials_cut

# The trainers are very slow on long words, as in DNA. So for training alone, words are cut at these lengths.
_LONGEST_BPE_WORD, _LONGEST_UNIGRAM_WORD = 1024, 64
_DROPPED_SCORE_STEP = 0.0001


def _train_byte(settings: Settings, counts: Counter[str], corpus: Selection, report: Report) -> Model:
    _room_to_learn(settings, least=256, reserved=0, what="all 256 bytes")
    return bpe_model(numbered(BYTE_SYMBOLS))


def _train_char(settings: Settings, counts: Counter[str], corpus: Selection, report: Report) -> Model:
    return bpe_model(numbered([*sorted(_commonest_that_fit(settings, counts)), UNK]), unk_token=UNK)


def _train_word(settings: Settings, counts: Counter[str], corpus: Selection, report: Report) -> Model:
    longest, reserved = settings.max_token_length, (UNK, *settings.specials)
    words = {w: n for w, n in counts.items() if w not in reserved and (longest is None or len(w) <= longest)}
    return word_model(numbered([*_commonest_that_fit(settings, words), UNK]), UNK)


def _train_bpe(settings: Settings, counts: Counter[str], corpus: Selection, report: Report) -> Model:
    """Superwords are learnt in a second stage, which carries on from a BPE that has none."""
    first = before_superwords(settings, least_size=len(BYTE_SYMBOLS) + len(settings.specials))
    groups = list(corpus.groups().values()) if settings.balance_groups else [corpus]
    if settings.balance_groups:
        _room_to_learn(settings, least=256, reserved=0, what="all 256 bytes")
        model = carry_on(bpe_model(numbered(sorted(BYTE_SYMBOLS))), first, groups, report)
    else:
        model = _train_by_merging(first, counts, corpus, report)
    return carry_on(model, settings, groups, report) if settings.superwords else model


def _train_by_merging(settings: Settings, counts: Counter[str], corpus: Selection, report: Report) -> Model:
    """BPE and WordPiece both learn by merging pairs. They differ in how they cut a word afterwards."""
    prefix, suffix = prefix_of(settings), settings.end_of_word_suffix
    if settings.byte_level:
        alphabet, unk, what = sorted(BYTE_SYMBOLS), [], "all 256 bytes"
    else:
        ranked = dict.fromkeys([*settings.initial_alphabet, *_commonest_first(counts)])
        alphabet, unk = sorted(list(ranked)[: settings.limit_alphabet]), [UNK]
        what = f"{UNK} and {len(alphabet):,} characters (limit_alphabet= keeps fewer)"
    if prefix or suffix:
        what += ", with and without marks"
    forms = [(before, after) for before in sorted({"", prefix or ""}) for after in sorted({"", suffix or ""})]
    symbols = list(dict.fromkeys(before + char + after for before, after in forms for char in alphabet))
    marks = {"continuing_subword_prefix": prefix, "end_of_word_suffix": suffix}
    longest = settings.max_token_length
    options = {
        "vocab_size": _room_to_learn(settings, len(symbols), len(unk), what),
        "special_tokens": symbols,  # this numbers the symbols in a fixed order, and ties between pairs go by id
        "initial_alphabet": alphabet,
        "limit_alphabet": len(alphabet),
        "min_frequency": settings.min_frequency,
        "max_token_length": None if longest is None else longest + 1,  # the trainer's limit is exclusive
        "progress_format": "json",
        **marks,
    }
    learned = _run_trainer(settings, corpus, "BpeTrainer", options, _LONGEST_BPE_WORD, report)
    ids = numbered([*sorted(learned.ids, key=learned.ids.__getitem__), *unk])
    if settings.kind == "bpe":
        return bpe_model(ids, learned.merges, unk_token=UNK if unk else None, **marks)
    # The format must name an unknown token, even though the byte-level form has no such entry.
    return wordpiece_model(ids, UNK, prefix, WORDPIECE_SYMBOLS)


def _train_unigram(settings: Settings, counts: Counter[str], corpus: Selection, report: Report) -> Model:
    alphabet = {*counts, *settings.initial_alphabet}
    if settings.byte_level:
        reserved, what = [*BYTE_PIECES, UNK], f"all 256 bytes, {UNK}"
    else:
        reserved, what = [UNK], UNK
    what = f"this text's {len(alphabet):,} characters, {what}"
    size = _room_to_learn(settings, len(alphabet), len(reserved), what) or 0
    longest = settings.max_token_length or 16
    options = {
        "vocab_size": size,
        "initial_alphabet": sorted(alphabet),
        "shrinking_factor": settings.shrinking_factor,
        "n_sub_iterations": settings.n_sub_iterations,
        "max_piece_length": longest,
        "show_progress": False,
    }
    longest_word = max(_LONGEST_UNIGRAM_WORD, 2 * longest)
    if settings.trainer == "sentencepiece":
        scores = train_with_sentencepiece(settings, corpus, size, longest, longest_word, report)
        scores = dict.fromkeys(alphabet, min(scores.values())) | scores
    else:
        learned = dict(_run_trainer(settings, corpus, "UnigramTrainer", options, longest_word, report).scores)
        scores = _repeatable_scores(learned, alphabet)
    ranked = sorted(scores, key=lambda piece: (-scores[piece], piece))
    # When it is asked for little more than the alphabet, the trainer gives too many pieces.
    longer_pieces = [piece for piece in ranked if piece not in alphabet]
    surplus = set(longer_pieces[size - len(alphabet) :])
    lowest = min(scores.values())
    entries = [(piece, scores[piece]) for piece in ranked if piece not in surplus]
    entries += [(piece, lowest) for piece in reserved]
    return unigram_model(entries, unk_id=len(entries) - 1, byte_fallback=settings.byte_level)


def _repeatable_scores(learned: dict[str, float], alphabet: set[str]) -> dict[str, float]:
    """Unigram's scores without what differs from one process to the next.

    The trainer puts the characters that it pruned back with the scores `lowest + k * step`, with k in hash order.
    Those all get the lowest score here. The last digits vary too, so every score is rounded.
    """
    scores, lowest = dict(learned), min(learned.values())
    for char in alphabet:
        k = (scores.get(char, lowest) - lowest) / _DROPPED_SCORE_STEP
        if k < len(alphabet) and abs(k - round(k)) < 1e-6:
            scores[char] = lowest
    return {piece: round(score, 6) for piece, score in scores.items()}


def _room_to_learn(settings: Settings, least: int, reserved: int, what: str) -> int | None:
    """How many entries may be learned, if `reserved` more and the special tokens are added later. None for no limit.

    It is an error if there is no room for `least` entries. `what` describes those and the reserved ones.
    """
    reserved += len(settings.specials)
    if settings.vocab_size is None:
        return None
    if settings.vocab_size < least + reserved:
        raise Error(
            f"vocab_size={settings.vocab_size} is too small: {settings.kind} needs room for {what}, and for "
            f"{len(settings.specials)} special tokens. Use vocab_size={least + reserved} or more."
        )
    return settings.vocab_size - reserved


def _run_trainer(
    settings: Settings, corpus: Selection, trainer: str, options: dict[str, Any], longest_word: int, report: Report
) -> Entries:
    """Run the class of `tokenizers.trainers` that `trainer` names."""
    untrained = bpe_model({}) if trainer == "BpeTrainer" else unigram_model([("a", 0.0)])
    options = {key: value for key, value in options.items() if value is not None}
    # A splitter for long words takes a third of the trainer's time. With a named pattern we can cut them ourselves,
    # because they show as blocks that had to be joined.
    cut_here = trainer == "BpeTrainer" and safe_cut_for_words(pipeline(settings, untrained)) == Cut.WORD
    extra_splitters = [] if cut_here else [split_on(rf"[\s\S]{{1,{longest_word}}}")]

    def learn() -> Entries:
        spec = pipeline(settings, untrained, extra_splitters).with_added_tokens([])
        safe = safe_cut_for_words(spec) if settings.splitters or spec.normalizers else Cut.ANYWHERE
        texts = _training_texts(corpus, settings, safe, longest_word if cut_here else None)
        job = {"spec": spec.to_text(), "trainer": trainer, "options": options}
        if safe == Cut.WORD and spelled_in_bytes(settings) and corpus.n_chars >= spaced_words.LEAST_CHARS:
            job["spec"] = replace(spec, pre_tokenizer=spaced_words.AT_SPACES).to_text()
            return train_in_child(job, texts, corpus.n_chars, report, partial(spaced_words.spaced_words, spec))
        return train_in_child(job, texts, corpus.n_chars, report)

    learned = learn()
    reserved = [each for each in (*settings.specials, UNK) if len(each) > 1]
    if learned.ids.keys() & reserved:  # these must not be ordinary tokens, so learn again with them hidden
        extra_splitters.insert(0, split_on("|".join(map(regex.escape, reserved)), "Removed"))
        learned = learn()
    return learned


def _training_texts(corpus: Selection, settings: Settings, safe: Cut, longest_word: int | None) -> Iterator[str]:
    """The corpus as blocks. Joined blocks are cut again after each `longest_word` characters that have no gap."""
    for blocks in safe_blocks(corpus.pieces(), max(safe, specials_cut(settings))):
        for text in between_specials(settings, "".join(block.text for block in blocks)):
            cuts = []
            if longest_word and len(blocks) > 1:
                cuts = [match.end() for match in re.finditer(rf"\S{{{longest_word}}}|\s{{{longest_word}}}", text)]
            for start, stop in pairwise([0, *cuts, len(text)]):
                yield text[start:stop]


def _commonest_first(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda token: (-counts[token], token))


def _commonest_that_fit(settings: Settings, counts: Mapping[str, int]) -> list[str]:
    room = _room_to_learn(settings, least=1, reserved=1, what=f"one token, {UNK}")
    return [token for token in _commonest_first(counts) if counts[token] >= settings.min_frequency][:room]


# Each takes the settings, the counts of text_counts.py, the text and a Report.
TRAINERS: dict[str, Callable[[Settings, Counter[str], Selection, Report], Model]] = {
    "byte": _train_byte,
    "char": _train_char,
    "word": _train_word,
    "bpe": _train_bpe,
    "wordpiece": _train_by_merging,
    "unigram": _train_unigram,
}
