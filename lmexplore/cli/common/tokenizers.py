"""-t, which names a tokenizer to load or a kind to train. Flags for that one alone may follow in the same quotes."""

import argparse
import os
import re
import shlex
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, NoReturn

import lmexplore as lm
from lmexplore.cli.common.flags import EDITING, LOADING, READ_SPECIALS, TRAINING, add_flags, flag, given
from lmexplore.cli.common.messages import say
from lmexplore.cli.common.training import MIXING, Training, to_edit, to_train
from lmexplore.support.errors import quote

TO_LOAD = "gpt2, cl100k, o200k, a model's name, a Hub id or a tokenizer's file"
TO_TRAIN = "KIND or KIND:SIZE to train, such as bpe:8192"
SETTINGS = TRAINING | EDITING | LOADING


class _OwnFlags(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def add_loaded(parser: Any, several: bool = False, required: bool = True) -> None:
    """For a command that trains nothing."""
    about = TO_LOAD + (". Repeatable" if several else "")
    parser.add_argument("-t", "--tokenizer", action="append", required=required, help=about)
    add_flags(parser, LOADING, "loading the tokenizer")


def loaded(arguments: argparse.Namespace) -> "list[lm.Tokenizer]":
    for each in arguments.tokenizer:
        source, own = _split(each)
        if _kind_and_size(source) or own.keys() & EDITING:
            raise lm.Error(
                f"-t {shlex.quote(each)} has to be trained, and `{arguments.command}` trains nothing. First run "
                f"`lmexplore train CORPUS -t {shlex.quote(each)} -o tokenizer.json`, and then use -t tokenizer.json."
            )
    tokenizers = [each for each in planned(arguments, arguments.tokenizer) if not isinstance(each, Training)]
    require_own_names(arguments.tokenizer, tokenizers)
    say_notes(tokenizers)
    return tokenizers


def require_own_names(named: Sequence[str], tokenizers: "Sequence[lm.Tokenizer]") -> None:
    """If two have one name, the advice is the second one's -t with a name that is free."""
    names = [each.name for each in tokenizers]
    for place, name in enumerate(names):
        if name in names[:place]:
            stem = re.sub(r"\W+", "-", Path(_split(named[place])[0]).stem).strip("-")[:40] or "other"
            free = next(each for each in chain([stem], (f"{stem}-{n}" for n in count(2))) if each not in names)
            renamed = re.sub(r" --name[ =][\w.+-]+(?= |$)", "", named[place]) + f" --name {free}"
            raise lm.Error(f"Two tokenizers are called {name!r}. Give one another name: -t {shlex.quote(renamed)}.")


def only_one(arguments: argparse.Namespace) -> argparse.Namespace:
    if len(arguments.tokenizer or ()) > 1:
        raise lm.Error(f"`{arguments.command}` takes one tokenizer, and -t was given more than once. Give it once.")
    return arguments


def files(arguments: argparse.Namespace) -> list[Path]:
    """The files that -t and --like would read, if they name files or folders."""
    parts = [_split(each) for each in arguments.tokenizer or ()]
    likes = [flags.get("like") for flags in (vars(arguments), *(own for _, own in parts))]
    paths = [Path(each) for each in (*(source for source, _ in parts), *likes) if each]
    return [*paths, *(path / "tokenizer.json" for path in paths)]


def say_notes(tokenizers: "Sequence[lm.Tokenizer]") -> None:
    for tokenizer in tokenizers:
        if tokenizer.note:
            say(f"{tokenizer.name}: {tokenizer.note}")


def planned(arguments: argparse.Namespace, named: Sequence[str]) -> "list[Training | lm.Tokenizer]":
    """Load those that can be loaded, and check the settings of the others.

    A flag outside the quotes is for every tokenizer that is trained. If none is, it is for every one that is loaded.
    """
    parts, shared = [_split(each) for each in named], given(arguments, SETTINGS)
    learns = [bool(_kind_and_size(source) or (own | shared).keys() & EDITING) for source, own in parts]
    trains_any, loads_any = any(learns), not all(learns)
    for_loading = {key: shared.pop(key) for key in [*shared] if loads_any and (key not in TRAINING or not trains_any)}
    plans: list[Training | lm.Tokenizer] = []
    for (source, own), it_learns in zip(parts, learns, strict=True):
        try:
            if kind_and_size := _kind_and_size(source):
                plans.append(to_train(kind_and_size | shared | given(arguments, READ_SPECIALS) | own))
            elif it_learns:
                # Beside kinds to train, the settings outside the quotes are theirs.
                is_alone = not any(_kind_and_size(each) for each, _ in parts)
                plans.append(_edited(source, own, {key: shared[key] for key in shared if is_alone or key in MIXING}))
            else:
                plans.append(_load(source, for_loading | own))
        except lm.Error as error:
            if len(named) == 1 or not re.search(r"\b(pattern|specials)=|does not apply", str(error)):
                raise
            how = f"A flag for one tokenizer alone goes inside its quotes, as in -t {shlex.quote(source + ' --FLAG')}."
            raise lm.Error(f"{error} {how}") from None
    return plans


def _split(named: str) -> tuple[str, dict[str, Any]]:
    """What -t names, and the keywords of the flags that follow."""
    source, dashes, flags = named.partition(" --")
    if not dashes or os.path.lexists(named):
        return named, {}
    parser = add_flags(_OwnFlags(add_help=False, allow_abbrev=False), SETTINGS)
    try:
        return source.strip(), vars(parser.parse_args(shlex.split("--" + flags)))
    except ValueError as error:
        raise lm.Error(
            f"In -t {quote(named)}: {error}. A tokenizer's own flags are those of `lmexplore train`."
        ) from None


def _kind_and_size(source: str) -> dict[str, Any] | None:
    """None if it names something to load."""
    from lmexplore.tokenization.spec.metadata import KINDS

    kind, colon, size = source.partition(":")
    if kind.lower() in KINDS and size and not size.isdecimal():
        raise lm.Error(f"In -t {quote(source)}, {quote(size)} is not a size. Write it in digits, as in -t {kind}:8000.")
    if kind.lower() in KINDS or (colon and size.isdecimal()):
        return {"kind": kind, "vocab_size": int(size) if size else None}
    return None


def _edited(source: str, own: dict[str, Any], shared: dict[str, Any]) -> Training:
    """Flags that stand with --extend or --prune are for that. Loading flags alone in the quotes are for loading."""
    loading = {} if own.keys() & EDITING else {key: value for key, value in own.items() if key in LOADING}
    keywords = shared | {key: value for key, value in own.items() if key not in loading}
    if "eos" in keywords:
        loading["eos"] = keywords.pop("eos")
    return to_edit(_load(source, loading), keywords)


def _load(source: str, keywords: dict[str, Any]) -> "lm.Tokenizer":
    if others := [key for key in keywords if key not in LOADING]:
        raise lm.Error(f"{flag(others[0])} is for a tokenizer that is trained, and {source} is loaded. Leave it out.")
    if "specials" in keywords:
        keywords = keywords | {"specials": dict(map(_special_and_id, keywords["specials"]))}
    return lm.load_tokenizer(source, **keywords)


def _special_and_id(text: str) -> tuple[str, int]:
    spelling, _, number = text.rpartition("=")
    if not spelling or not number.isdecimal():
        raise lm.Error(f"--specials {quote(text)} has no id. For a rank file, write it like '<|endoftext|>=100257'.")
    return spelling, int(number)
