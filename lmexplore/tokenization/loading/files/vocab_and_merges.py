"""GPT-2's format: a vocab.json of ids, with a merges.txt beside it. Either file may be the one that is named."""

import re
from dataclasses import replace
from pathlib import Path

from lmexplore.support.errors import Error, quote
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.loading.files.source import Source, read_json, read_text
from lmexplore.tokenization.loading.objects import character_table
from lmexplore.tokenization.spec.added_tokens import special_token
from lmexplore.tokenization.spec.config import BRACKETED
from lmexplore.tokenization.spec.model import bpe_model
from lmexplore.tokenization.spec.patterns import QWEN, splitters_for
from lmexplore.tokenization.spec.regex_dialect import checked_pattern
from lmexplore.tokenization.spec.set_aside import SetAside, template_processor
from lmexplore.tokenization.spec.spec import Spec, byte_level_spec
from lmexplore.tokenization.spec.steps import byte_level, simple_step
from lmexplore.tokenization.spec.vocabulary import checked_size

PAIRS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}  # how the names of the two files end
# Two ASCII characters that GPT-2's pattern never leaves in one word: a letter or digit after a sign other than ',
# a sign after a letter or digit, or a line end (Ċ) after a sign.
_NOT_FROM_GPT2 = re.compile(r"[!-&(-/:-@\[-`{-~][A-Za-z0-9Ċ]|[A-Za-z0-9][!-/:-@\[-`{-~]")


def recognizes(source: Source) -> bool:
    if source.head.startswith(b"#version") or source.path.name.endswith(tuple(PAIRS.values())):
        return True
    return bool(source.document) and all(type(value) is int for value in source.document.values())


def load(source: Source, report: Report) -> Backend:
    if _is_character_table(source.document or {}):
        source.given.refuse(str(source.path))
        return character_table.load(source.document or {}, report)
    source.given.refuse(str(source.path), but="pattern")
    vocab_path, merges_path = _both_files(source)
    ids = source.document or read_json(vocab_path, "Get the file again.")
    if not all(type(number) is int and number >= 0 for number in ids.values()) or len({*ids.values()}) < len(ids):
        raise Error(f"{vocab_path} does not give each token an id of its own, from 0 up. Get the file again.")
    checked_size(ids)
    merges = _read_merges(merges_path, ids)
    made = {left + right for left, right in merges}
    # A trainer may have left out the bytes that its text lacks, but not the space. CLIP marks the ends of words.
    if "Ġ" not in ids or "e</w>" in ids:
        raise Error(
            f"{vocab_path} is not a byte-level BPE like GPT-2's, and it does not say how it divides text into words. "
            "Load its model with transformers, and pass that object to lm.load_tokenizer."
        )
    specials = [special_token(each, ids[each]) for each in ids if BRACKETED.fullmatch(each) and each not in made]
    is_qwen = source.config.model_class.startswith("qwen")
    pattern = checked_pattern(source.given.pattern) or (QWEN if is_qwen else _gpt2_if_it_fits(made, vocab_path))
    spec = byte_level_spec(bpe_model(ids, merges), sorted(specials, key=lambda token: token.id), splitters_for(pattern))
    if is_qwen:
        spec = replace(spec, normalizer=simple_step("NFC"))
    if pattern == "gpt2" and source.config.values.get("add_prefix_space") is True:
        spec = replace(spec, pre_tokenizer=byte_level(use_regex=True).changed(add_prefix_space=True))
    report("building")
    return source.backend(_as_roberta(spec) if {"<s>", "</s>", "<mask>"} <= ids.keys() else spec)


def halves_in(folder: Path) -> list[Path]:
    """Every file that `load` may take for the other of the two."""
    return sorted(path for ending in (*PAIRS, *PAIRS.values()) for path in folder.glob(f"*{ending}"))


def _is_character_table(ids: dict[str, int]) -> bool:
    """A byte-level vocabulary spells the space as 'Ġ', and needs its merges."""
    return bool(ids) and "Ġ" not in ids and all(len(key) == 1 or BRACKETED.fullmatch(key) for key in ids)


def _both_files(source: Source) -> tuple[Path, Path]:
    name, is_vocab = source.path.name, bool(source.document)
    others = PAIRS if is_vocab else {merges: vocab for vocab, merges in PAIRS.items()}
    ending = next((each for each in others if name.endswith(each)), None)
    other = source.path.with_name(name.removesuffix(ending) + others[ending] if ending else next(iter(others.values())))
    if other.is_file():
        return (source.path, other) if is_vocab else (other, source.path)
    if is_vocab:
        raise Error(
            f"{source.path} is a table of ids, not a tokenizer.json, and there is no {other.name} beside it. Put that "
            "file there."
        )
    raise Error(f"{source.path} is a list of merges, and there is no {other.name} beside it. Put that file there.")


def _read_merges(path: Path, ids: dict[str, int]) -> list[list[str]]:
    merges = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line or (number == 1 and line.startswith("#version")):
            continue
        pair = line.split(" ")
        if len(pair) != 2 or not (pair[0] in ids and pair[1] in ids and pair[0] + pair[1] in ids):
            raise Error(
                f"Line {number:,} of {path}, {quote(line)}, is not two tokens of the vocabulary that make a third. "
                "Take both files from the same tokenizer."
            )
        merges.append(pair)
    return merges


def _gpt2_if_it_fits(merged: set[str], path: Path) -> str:
    if odd := min(filter(_NOT_FROM_GPT2.search, merged), default=None):
        raise Error(
            f"{path} does not say how text is divided into words, and GPT-2's pattern would never give its token "
            f"{quote(odd)}. Give the maker's regular expression as pattern=, or a name such as pattern='gpt4'."
        )
    return "gpt2"


def _as_roberta(spec: Spec) -> Spec:
    """RoBERTa and BART wrap each text, and their mask stands for a word with its space."""
    added = [token.changed(lstrip=True) if token.content == "<mask>" else token for token in spec.added_tokens]
    processor = template_processor(["<s>", "A", "</s>"], ["</s>", "B", "</s>"], second_type=0)
    return spec.with_added_tokens(added).with_set_aside(SetAside(post_processor=processor))
