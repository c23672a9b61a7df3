"""`lmexplore tokenize`: split a corpus, encode it, and write token files for a trainer."""

import argparse
from typing import Any

import lmexplore as lm
from lmexplore.cli.common import inputs, tokenizers
from lmexplore.cli.common.flags import CHATS, READ_SPECIALS, SAVING, SPLITTING, add_command, add_flags, given
from lmexplore.cli.common.output import print_json, print_text
from lmexplore.cli.common.training import Training
from lmexplore.cli.common.workers import add_workers, executor_of
from lmexplore.support.atomic import as_path


def add_to(commands: Any) -> None:
    about = "encode a corpus, and write token files for a trainer"
    parser = add_command(commands, "tokenize", about, run, "[CORPUS ...] -t TOKENIZER -o FOLDER")
    about = f"{tokenizers.TO_LOAD}; or {tokenizers.TO_TRAIN}"
    parser.add_argument("-t", "--tokenizer", action="append", required=True, help=about)
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="an earlier save there is replaced")
    add_flags(parser, SAVING | READ_SPECIALS)
    add_flags(parser, CHATS, "with --chat")
    add_workers(parser)
    inputs.add_corpus(parser)
    add_flags(parser, SPLITTING, "holding text out")
    add_flags(parser, tokenizers.SETTINGS, "the tokenizer's settings")


def run(arguments: argparse.Namespace) -> int:
    from lmexplore.batching.folders.saving import FORMATS, check_save
    from lmexplore.support.errors import choice
    from lmexplore.views.batching.terminal import dataset_dict, dataset_table

    folder, executor = as_path(arguments.output), executor_of(arguments)
    format = choice("format", getattr(arguments, "format", FORMATS[0]), FORMATS)
    (plan,) = tokenizers.planned(arguments, tokenizers.only_one(arguments).tokenizer)
    splits = inputs.load_corpus(arguments).split(**given(arguments, SPLITTING))
    tokenizer = plan.run(splits.train) if isinstance(plan, Training) else plan
    tokenizers.say_notes([tokenizer])
    check_save(folder, tokenizer, format)  # since the encoding may take hours
    strict = getattr(arguments, "strict", False)
    options = given(arguments, READ_SPECIALS | CHATS)
    data = lm.TokenDataset(splits, tokenizer, strict=strict, executor=executor, **options)
    data.save(folder, format)
    if format == "llm.c":  # It puts in other separators, so the numbers are taken from what was written.
        data = lm.TokenDataset.open(folder)
    if arguments.json:
        print_json(dataset_dict(data) | {"format": format, "path": str(folder)})
    else:
        print_text(f"{dataset_table(data)}\n\nWrote the folder {folder}")
    return 0
