"""From a file or a folder to a tokenizer. A file's format is told from what it holds, whatever its name is.

To add a format, write a module in this folder with the two functions of `Format`, and list it in FORMATS.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from lmexplore.support import units
from lmexplore.support.errors import Error
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.loading.converted import Conversion
from lmexplore.tokenization.loading.files import (
    rank_file,
    sentencepiece_model,
    tekken,
    tokenizer_json,
    vocab_and_merges,
    vocab_txt,
)
from lmexplore.tokenization.loading.files.beside import config_files, read_config
from lmexplore.tokenization.loading.files.other_files import WHAT_LOADS, refuse_other_file
from lmexplore.tokenization.loading.files.source import Given, Source
from lmexplore.tokenization.pretrained import FILE
from lmexplore.tokenization.spec.parsing import is_ours


class Format(Protocol):
    def recognizes(self, source: Source) -> bool: ...

    def load(self, source: Source, report: Report) -> Backend: ...


# The first that recognizes a file loads it. tokenizer_json takes any JSON, so it follows the other JSON formats.
FORMATS: list[Format] = [sentencepiece_model, tekken, vocab_and_merges, tokenizer_json, rank_file, vocab_txt]
# The names under which models keep their tokenizers. Of several in one folder, the first is the one to trust.
USUAL_FILES = (
    *(FILE, "tekken.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "spm.model"),
    *("tiktoken.model", "qwen.tiktoken", "vocab.json", "vocab.txt"),
)
_OTHER_FILES = ("*.model", "tokenizer.model.*", "*.tiktoken", "tekken*.json", "*-vocab.*", "encoder.json")


def load_path(path: Path, given: Given, report: Report) -> Backend:
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        return load_file(_file_in(path), path.absolute().name, given, report)
    tells_nothing = path.name in (FILE, "tokenizer.model", "vocab.json", "merges.txt", "vocab.txt")
    stem = path.name if path.stem == "tokenizer.model" else path.stem  # Mistral's differ only in their ends, like .v1
    return load_file(path, path.absolute().parent.name if tells_nothing else stem, given, report)


def load_file(path: Path, name: str, given: Given, report: Report) -> Backend:
    files = [path, *config_files(path.parent), *vocab_and_merges.halves_in(path.parent)]
    conversion = Conversion(files, (name, given))
    if tokenizer := conversion.recall():
        read_config(path.parent, needed=False)  # for its warnings
        return tokenizer
    return conversion.keep(_convert(Source(path, name, given), report))


def _convert(source: Source, report: Report) -> Backend:
    path = source.path
    refuse_other_file(source)
    reader = next((each for each in FORMATS if each.recognizes(source)), None)
    if reader is None:
        raise Error(
            f"{path} is not a tokenizer's file. Give {WHAT_LOADS}. To make a tokenizer from a text, "
            "use lm.train_tokenizer."
        )
    # Our own files name their eos, bos and pad, and so can do without a config.
    config = read_config(path.parent, needed=not is_ours(source.document))
    if path.name != FILE:  # the ids of a list's tokens depend on the model's class: T5 numbers them backwards
        config = replace(config, extra_specials=())
    source.config, source.adds_tokens = config, path.name in (*USUAL_FILES, "merges.txt")
    return reader.load(source, report)


def _file_in(folder: Path) -> Path:
    for name in USUAL_FILES:
        if os.path.isfile(path := folder / name):  # noqa: PTH113
            return path
    found = sorted({path for pattern in _OTHER_FILES for path in folder.glob(pattern) if path.is_file()})
    if len(found) > 1:
        names = units.listed([path.name for path in found[:5]])
        raise Error(f"{folder} holds several tokenizers, such as {names}. Give the path of one.")
    if not found:
        raise Error(f"There is no tokenizer in the folder {folder}. Give {WHAT_LOADS}, or the folder that holds it.")
    return found[0]
