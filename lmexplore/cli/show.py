"""`lmexplore show`: a text cut into tokens, in colour in a terminal, as a list when piped, or as a playground."""

import argparse
from typing import Any

import lmexplore as lm
from lmexplore.cli.common import inputs, tokenizers
from lmexplore.cli.common.flags import READ_SPECIALS, add_command, add_flags
from lmexplore.cli.common.output import add_colour, print_json, print_text, wants_colour
from lmexplore.support import units


def add_to(commands: Any) -> None:
    parser = add_command(commands, "show", "show how a text is cut into tokens", run, "-t TOKENIZER [FILE ...]")
    tokenizers.add_loaded(parser, several=True)
    inputs.add_texts(parser)
    parser.add_argument("-o", "--output", metavar="PAGE.html", help="write a playground that opens with the text")
    add_colour(parser)
    add_flags(parser, READ_SPECIALS)


def run(arguments: argparse.Namespace) -> int:
    if arguments.output is not None:
        return _save(arguments)
    from lmexplore.tokenization.tokenizer import with_specials_read
    from lmexplore.views.tokenization.terminal import coloured_rows, token_dicts
    from lmexplore.views.tokenization.tokens import tokens_text

    every, read_specials = inputs.inputs_of(arguments), getattr(arguments, "read_specials", None)
    chosen = [with_specials_read(tokenizer, read_specials) for tokenizer in tokenizers.loaded(arguments)]
    views = [(each.label, lm.show_tokens(each.read(arguments.encoding), chosen)) for each in every]
    if arguments.json:
        rows = [
            {"name": label, "tokenizer": each.name, "tokens": token_dicts(each, each.encode(view.text))}
            for label, view in views
            for each in chosen
        ]
        print_json(rows)
        return 0
    draw = coloured_rows if wants_colour(arguments) else tokens_text
    print_text("\n\n".join((f"{label}:\n" if len(views) > 1 else "") + draw(view) for label, view in views))
    return 0


def _save(arguments: argparse.Namespace) -> int:
    from lmexplore.views.playground.one_file import page_path

    target, (first, *others) = page_path(arguments.output), inputs.inputs_of(arguments)
    inputs.refuse_overwriting(arguments, target)
    if others:
        raise lm.Error(f"A playground opens with one text, and {len(others) + 1} were given. Give one file or --text.")
    read_specials = bool(getattr(arguments, "read_specials", False))
    view = lm.show_tokens(first.read(arguments.encoding), tokenizers.loaded(arguments), read_specials=read_specials)
    view.save(target)
    if arguments.json:
        print_json({"output": str(target), "bytes": target.stat().st_size})
    else:
        print_text(f"Wrote {target} ({units.size(target.stat().st_size)}). Open it in a browser.")
    return 0
