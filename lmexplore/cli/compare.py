"""`lmexplore compare`: split a corpus, train or load tokenizers, and print their scores."""

import argparse
import re
from pathlib import Path
from typing import Any

import lmexplore as lm
from lmexplore.cli.common import inputs, tokenizers
from lmexplore.cli.common.flags import READ_SPECIALS, SPLITTING, add_command, add_flags, flag, given
from lmexplore.cli.common.messages import in_flags
from lmexplore.cli.common.output import print_json, print_text
from lmexplore.cli.common.training import Training
from lmexplore.cli.common.workers import add_workers, executor_of
from lmexplore.support.atomic import as_path
from lmexplore.support.errors import warn

DEFAULT_TOKENIZERS = ("bpe:4096", "wordpiece:4096", "unigram:4096")


def add_to(commands: Any) -> None:
    about = "train or load tokenizers, and compare them on held-out text"
    parser = add_command(commands, "compare", about, run, "[CORPUS ...] [-t TOKENIZER]... [-o REPORT]")
    about = f"{tokenizers.TO_TRAIN}; or {tokenizers.TO_LOAD}. Repeatable (default: {', '.join(DEFAULT_TOKENIZERS)})"
    parser.add_argument("-t", "--tokenizer", action="append", help=about)
    about = "also write a report (.html, .json, .csv), a table (.md, .tex) or a figure (.svg, .pdf, .png). Repeatable"
    parser.add_argument("-o", "--output", action="append", default=[], help=about)
    about = "what a table or a figure shows, such as tokens_per_word or saving. Repeatable"
    parser.add_argument("--metric", action="append", help=about)
    parser.add_argument("--per-group", action="store_true", help="show that metric on each group of the text")
    parser.add_argument("--no-intervals", action="store_true", help="leave the 95%% intervals out of a table or figure")
    parser.add_argument("--save", metavar="FOLDER", help="write each tokenizer that is trained there, as NAME.json")
    parser.add_argument("--all", action="store_true", help="score all the text; for tokenizers that are loaded")
    add_flags(parser, READ_SPECIALS)
    add_workers(parser)
    add_flags(parser, tokenizers.SETTINGS, "settings; for one tokenizer alone, write -t 'bpe:4096 --pattern gpt2'")
    inputs.add_corpus(parser)
    add_flags(parser, SPLITTING, "holding text out")


def run(arguments: argparse.Namespace) -> int:
    from lmexplore.analysis.comparison.estimates import Request, checked_request, require_groups
    from lmexplore.views.comparison.export import json_summary, report_path

    # Whatever can be refused is refused before the first training.
    keywords: dict[str, Any] = {
        "metric": arguments.metric,
        "by": "group" if arguments.per_group else None,
        "intervals": not arguments.no_intervals,
    }
    request = checked_request(**keywords)
    if request != Request() and not arguments.output:
        raise lm.Error("--metric, --per-group and --no-intervals are for a file. Name one, as in -o table.md.")
    outputs, executor = [report_path(each, request) for each in arguments.output], executor_of(arguments)
    for output in outputs:
        inputs.refuse_overwriting(arguments, output)
    folder = None if arguments.save is None else as_path(arguments.save)
    named = arguments.tokenizer or (["bpe"] if "kind" in arguments else DEFAULT_TOKENIZERS)
    plans = tokenizers.planned(arguments, named)
    _check_flags(arguments, trains=any(isinstance(each, Training) for each in plans))
    train, scored = _texts(arguments, outputs)
    if request.by_group:
        require_groups(scored)

    chosen, written = [], list[Path]()
    for plan in plans:
        chosen.append(plan.run_beside_others(train) if isinstance(plan, Training) else plan)
        if folder and isinstance(plan, Training):
            written.append(chosen[-1].save(_file_for(chosen[-1], folder, written)))
    tokenizers.require_own_names(named, chosen)
    comparison = lm.compare(chosen, scored, executor=executor, **given(arguments, READ_SPECIALS))
    notes = [f"{each.name}: {each.note}" for each in chosen if each.note]
    if arguments.json:
        tokenizers.say_notes(chosen)
        print_json(json_summary(comparison))
    else:
        print_text(in_flags("\n".join([repr(comparison), *notes])))
    written += [comparison.save(output, **keywords) for output in outputs]
    if written and not arguments.json:
        print_text("".join(f"\nWrote {path}" for path in written))
    return 0


def _check_flags(arguments: argparse.Namespace, trains: bool) -> None:
    if arguments.all and trains:
        raise lm.Error(
            "--all would score a tokenizer on the text that it was trained on, which flatters it. Leave out --all, or "
            "give only tokenizers to load, such as -t gpt2."
        )
    if arguments.all and (splitting := given(arguments, SPLITTING)):
        raise lm.Error(f"--all holds nothing out, so {flag(min(splitting))} does not apply. Give one of the two.")
    if arguments.save and not trains:
        raise lm.Error("--save writes the tokenizers that are trained, and none is. Leave it out, or add -t bpe:4096.")


def _texts(arguments: argparse.Namespace, outputs: list[Path]) -> "tuple[lm.Corpus, lm.Corpus]":
    """The text to train on, and the text to score."""
    corpus = inputs.load_corpus(arguments)
    for output in outputs:
        inputs.refuse_overwriting(arguments, output, corpus)
    if arguments.all:
        return corpus, corpus
    splits = corpus.split(**given(arguments, SPLITTING))
    held_out = splits.val or splits.test
    if held_out is None:
        raise lm.Error(
            "Nothing is held out to compare on. Use --val 0.1 with --by document or --by position. If no tokenizer "
            "is trained, --all scores all the text."
        )
    if splits.by == "position" and "by" not in arguments and len(held_out) < len(corpus) and not corpus.groups:
        warn(
            f"Only the end of the text is scored, which lies in {len(held_out)} of its {len(corpus)} documents. "
            "If each file holds another language or kind of text, add --group-by-file."
        )
    return splits.train, held_out


def _file_for(tokenizer: "lm.Tokenizer", folder: Path, taken: list[Path]) -> Path:
    path = folder / (re.sub(r"[^\w.+-]", "_", tokenizer.name) + ".json")
    if path in taken:
        raise lm.Error(
            f"Two tokenizers would be saved as {path}. Give one another --name, inside the quotes of its -t."
        )
    return path
