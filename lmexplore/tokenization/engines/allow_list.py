"""Which tokenizers and which characters gigatoken is trusted with. On others it may give other ids without a warning.

A family of tokenizers is listed here only with a test that holds it to the reference.
"""

import re
import unicodedata
from dataclasses import replace
from functools import cache
from string import digits

from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.spec.added_tokens import AddedToken, special_token
from lmexplore.tokenization.spec.patterns import PATTERNS, QWEN, TEKKEN
from lmexplore.tokenization.spec.safe_cuts import merges_within_marked_words, read_in_text
from lmexplore.tokenization.spec.spec import Spec
from lmexplore.tokenization.spec.steps import Step, byte_level, combine, simple_step, split_on
from lmexplore.tokenization.spec.vocabulary import BYTE_PIECES, BYTE_SYMBOLS

_GPT2 = [byte_level(True)]
_SPLITS = [[split_on(regex), byte_level()] for regex in (PATTERNS["gpt4"], PATTERNS["o200k"], QWEN, TEKKEN)]
_EACH_DIGIT = simple_step("Digits").changed(individual_digits=True)
# Characters in daily use that are newer than Unicode 3.2, or have changed since. These ranges were full by Unicode 9.
_SETTLED = re.compile(
    "[\u00a0-\u0293\u048a-\u052f\u10d0-\u10ff\u1d00-\u1dbf"  # Latin, Cyrillic, Georgian, phonetic letters
    "\u0620-\u06ff\u0750-\u077f\u07c0-\u07fa\u2d30-\u2d67\u2d6f"  # Arabic, N'Ko, Tifinagh
    "\u0900-\u097f\u09ce\u0d66-\u0d7f\u1c50-\u1c7f"  # Devanagari, Bengali, Malayalam, Ol Chiki
    "\u1000-\u109f\u1780-\u17dd\u200b]"  # Myanmar, Khmer, and the zero-width space between their words
)


def spec_for_gigatoken(tokenizer: Backend) -> Spec | None:
    """A spec with which gigatoken gives this tokenizer's ids, or None if we know of none."""
    spec = tokenizer.spec
    # gigatoken reads every added token that it is given, so it is given only those that are to be read.
    read = read_in_text(spec, tokenizer.reads_specials)
    if spec.model.type != "BPE" or spec.model.prefix or spec.model.suffix:
        return None
    if spec.model.byte_fallback:
        return None if read else _as_sentencepiece(tokenizer)
    return _as_byte_level(tokenizer, read)


def _as_sentencepiece(tokenizer: Backend) -> Spec | None:
    spec = tokenizer.spec
    if not merges_within_marked_words(spec) or None in map(tokenizer.id_of, BYTE_PIECES):
        return None
    # With normalisers, they write the marks, and the pre-tokenizer cuts only where no merge reaches anyway.
    return replace(spec, added_tokens=(), pre_tokenizer=None if spec.normalizers else spec.pre_tokenizers[0])


def _as_byte_level(tokenizer: Backend, read: list[AddedToken]) -> Spec | None:
    spec, steps = tokenizer.spec, [*map(_simplest_form, tokenizer.spec.pre_tokenizers)]
    if not (
        steps in (_GPT2, [_EACH_DIGIT, *_GPT2], *_SPLITS)
        and spec.normalizers in ((), (simple_step("NFC"),))
        and _are_found_as_spelled(read, spec)
        and _has_only_bytes(tokenizer)
    ):
        return None
    added = [token.content for token in read]
    if splits_digits(spec):  # gigatoken has no such step, but it cuts the text around added tokens in just that way
        steps, added = _GPT2, [*dict.fromkeys([*added, *digits])]
    ids = [number for number in map(tokenizer.id_of, added) if number is not None]
    if len(ids) < len(added):
        return None
    # It needs an entry for each byte. Those that are made up here get ids that show up as too large.
    missing = [symbol for symbol in BYTE_SYMBOLS if tokenizer.id_of(symbol) is None]
    made_up = {symbol: number for number, symbol in enumerate(missing, tokenizer.vocab_size)}
    return replace(
        spec,
        model=spec.model.with_entries_added(made_up) if made_up else spec.model,
        added_tokens=tuple(map(special_token, added, ids)),
        pre_tokenizer=combine(steps, "pretokenizers"),
    )


def splits_digits(spec: Spec) -> bool:
    return _EACH_DIGIT in spec.pre_tokenizers


def _simplest_form(step: Step) -> Step:
    """Without the options that change no id, where the pattern matches every character as ours do."""
    if step.type == "ByteLevel" and not step.add_prefix_space:
        return byte_level(step.use_regex)
    return step.keeping_all_text() if step.invert else step


def _are_found_as_spelled(tokens: list[AddedToken], spec: Spec) -> bool:
    """Whether the reference looks for all of them at once, in the text as given, and takes nothing beside them."""
    if any(token.lstrip or token.rstrip or token.single_word for token in tokens):
        return False
    normalized = [token.normalized for token in tokens]
    return not any(normalized) or (all(normalized) and not spec.normalizers)


def _has_only_bytes(tokenizer: Backend) -> bool:
    """Whether every entry is spelled in bytes. gigatoken takes an entry ' a' for 'Ġa', and the reference does not."""
    spec, symbols = tokenizer.spec, set(BYTE_SYMBOLS)
    unlike = {token.content for token in spec.added_tokens if not symbols.issuperset(token.content)}
    others = "".join([each for each in tokenizer.vocabulary.spellings if each and each not in unlike])
    return symbols.issuperset(others) and not any(map(spec.model.has_entry, unlike))


@cache
def trusted(char: str) -> bool:
    """Whether both engines put this character in the same class, though they know different versions of Unicode."""
    if _SETTLED.match(char):
        return True
    now = unicodedata.category(char)
    if now[0] in "SP":  # the named patterns treat symbols, punctuation and unassigned code points alike
        return unicodedata.ucd_3_2_0.category(char)[0] in "SPC"
    # U+0295 became a letter of no case in Unicode 17.
    return now != "Cn" and now == unicodedata.ucd_3_2_0.category(char) and char != "\u0295"
