"""`lmexplore train`: train a tokenizer on a corpus, or extend or prune one, and save it."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import lmexplore as lm
from lmexplore.cli.common import inputs, tokenizers
from lmexplore.cli.common.flags import EDITING, READ_SPECIALS, SPLITTING, TRAINING, add_command, add_flags, given
from lmexplore.cli.common.output import print_json, print_text
from lmexplore.cli.common.training import Training
from lmexplore.support.atomic import as_path
from lmexplore.support.errors import quote
from lmexplore.support.inner import inner


def add_to(commands: Any) -> None:
    about = "train a tokenizer, or extend or prune one, and save it"
    parser = add_command(commands, "train", about, run, "[CORPUS ...] -t KIND:SIZE -o FILE")
    about = f"{tokenizers.TO_TRAIN} (default: bpe:4096); or, to extend or prune, {tokenizers.TO_LOAD}"
    parser.add_argument("-t", "--tokenizer", action="append", help=about)
    parser.add_argument("-o", "--output", required=True, help="the tokenizer.json to write, or its folder")
    add_flags(parser, TRAINING | READ_SPECIALS, "training")
    add_flags(parser, EDITING, "changing a tokenizer that exists; --mix, --name, --pattern and --specials apply too")
    inputs.add_corpus(parser)
    add_flags(parser, SPLITTING, "holding text out; with none of these, it learns from all, or from a published train")


def run(arguments: argparse.Namespace) -> int:
    from lmexplore.corpus.splitting.methods import has_published_splits

    output = as_path(arguments.output)
    inputs.refuse_overwriting(arguments, output)
    if output.is_file() and output.suffix.lower() != ".json":  # as when -o was given no name, and took an input's
        raise lm.Error(f"-o {output} would overwrite a file that is not JSON. Give a name such as tokenizer.json.")
    (named,) = tokenizers.only_one(arguments).tokenizer or ["bpe"]
    (training,) = tokenizers.planned(arguments, [named])
    if not isinstance(training, Training):
        raise lm.Error(
            f"-t {quote(named)} is trained already. Add --extend N or --prune SIZE, or give a kind, such as "
            "-t bpe:4096, with --like if you wish."
        )
    if training.base and given(arguments, READ_SPECIALS):
        raise lm.Error("--read-specials is for a new tokenizer, and this one is extended or pruned. Leave it out.")
    written = output / "tokenizer.json" if output.is_dir() else output
    corpus, splitting = inputs.load_corpus(arguments, written), given(arguments, SPLITTING)
    if splitting or has_published_splits(inner(corpus)):
        corpus = corpus.split(**splitting).train
    tokenizer = training.run(corpus)
    path = tokenizer.save(arguments.output)
    tokenizers.say_notes([tokenizer])
    _print(_with_whole_record(training, tokenizer, corpus), path, arguments.json)
    return 0


def _with_whole_record(training: Training, tokenizer: "lm.Tokenizer", corpus: "lm.Corpus") -> "lm.Tokenizer":
    """A tokenizer records only its last step. For one that was pruned and extended, this copy records both."""
    from lmexplore.support.progress import reporting
    from lmexplore.tokenization.editing.record import count_tokens

    backend, base = inner(tokenizer), training.base
    if base is None or backend.metadata.edit is None or not {"prune", "extend"} <= training.keywords.keys():
        return tokenizer
    with reporting(None, "Counting") as report:
        tokens = count_tokens([inner(base), backend], corpus, report)
    edit = replace(backend.metadata.edit, base=base.name, tokens=tokens)
    return lm.Tokenizer(backend.with_metadata(backend.metadata.with_edit(edit, tokenizer.vocab_size)))


def _print(tokenizer: "lm.Tokenizer", path: Path, as_json: bool) -> None:
    from lmexplore.views.tokenization.changes import savings_text

    if as_json:
        keys = ("name", "kind", "vocab_size", "pattern", "trained_on", "note")
        facts = {key: getattr(tokenizer, key) for key in keys}
        if edit := inner(tokenizer).metadata.edit:
            groups = {name: {"before": before, "after": after} for name, (before, after) in edit.tokens.items()}
            facts |= {"tokens": groups.pop("", None), "groups": groups}
        print_json(facts | {"path": str(path)})
    else:
        size = f"{tokenizer.vocab_size:,} entries, trained on {tokenizer.trained_on}"
        savings = f"\n{table}\n\n" if (table := savings_text(tokenizer)) else ""
        print_text(f"{tokenizer.name}: {size}\n{savings}Wrote {path}")
