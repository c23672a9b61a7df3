"""What a command reads: files, standard input or --text, either exactly as they are or as a corpus."""

import argparse
import glob
import io
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import lmexplore as lm
from lmexplore.cli.common import tokenizers
from lmexplore.cli.common.flags import EVERY, READING, add_flags, flag, given
from lmexplore.cli.common.messages import COPY_PREFIX, say
from lmexplore.support import units
from lmexplore.support.atomic import as_path
from lmexplore.support.errors import quote
from lmexplore.support.inner import inner

_SKIP_HINTS = {
    "empty record": "A record counts as empty if the fields that are read hold no text; --fields chooses them.",
    "binary file": "Some formats, such as .xz and .xlsx, are read in a folder only if --files asks for them.",
}


@dataclass(frozen=True)
class Input:
    name: str  # as the user gave it
    text: str | None = None  # if it was given with --text

    @property
    def is_stdin(self) -> bool:
        return self.name == "-"

    @property
    def label(self) -> str:
        return "stdin" if self.is_stdin else self.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.text is not None:
            yield io.BytesIO(self.text.encode(errors="surrogateescape"))
        elif self.is_stdin:
            yield sys.stdin.buffer
        else:
            with as_path(self.name).open("rb") as file:
                yield file

    def read(self, encoding: str = "utf-8", hint: str = " For the text itself, use --text.") -> str:
        """The text exactly, with its line ends and any byte-order mark. `hint` follows the error for a missing file."""
        try:
            with self.open() as file:
                return file.read().decode("utf-8" if self.text is not None else encoding)
        except OSError as error:
            raise lm.Error(
                f"Cannot read {quote(self.label)}: {error.strerror}. Give a file, or - for stdin.{hint}"
            ) from None
        except LookupError:
            raise unknown_encoding(encoding) from None
        except UnicodeError as error:
            where = f" at byte {error.start:,}" if isinstance(error, UnicodeDecodeError) else ""
            raise lm.Error(
                f"{self.label} is not {encoding} text{where}. If it is compressed, unpack it. Otherwise name its "
                "encoding, such as --encoding cp1252 or utf-16; --encoding latin-1 takes any bytes."
            ) from None


class _Turn(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, option: str | None = None) -> None:
        role, _, template = value.partition("=")
        turns = getattr(namespace, "chat", None)
        namespace.chat = (turns if isinstance(turns, dict) else {}) | {role: template.replace("\\n", "\n")}


def unknown_encoding(encoding: str) -> ValueError:
    return lm.Error(f"--encoding {quote(encoding)} is unknown. Try utf-8, cp1252 or utf-16.")


def add_texts(parser: Any) -> None:
    """For a command that takes text exactly as it is."""
    parser.add_argument("inputs", nargs="*", metavar="FILE", help="text files; - or none for stdin")
    add_text(parser)
    parser.add_argument("--encoding", default="utf-8", help="of the files (default: utf-8)")


def add_text(parser: Any) -> None:
    parser.add_argument("--text", action="append", help="the text itself, in place of a file. Repeatable")


def add_corpus(parser: Any, about: str = "") -> None:
    """For a command that takes a corpus."""
    sources = "files, folders or patterns, a name such as python-docs, a URL or hf://datasets/...; - or none for stdin"
    parser.add_argument("inputs", nargs="*", metavar="CORPUS", help=about + sources)
    group = add_flags(parser, READING, "reading the corpus")
    no_header = {"dest": "header", "action": "store_false", "default": argparse.SUPPRESS}
    group.add_argument("--no-header", **no_header, help="the table has none, so its fields are 1, 2 and so on")
    about = "make a conversation from columns, as in --turn 'user={question}' --turn 'assistant={answer}'"
    group.add_argument("--turn", dest="chat", action=_Turn, default=argparse.SUPPRESS, metavar="ROLE=TEXT", help=about)
    group.add_argument("--stdin-format", metavar="SUFFIX", help="what stdin holds, such as jsonl or csv (default: txt)")


def inputs_of(arguments: argparse.Namespace) -> list[Input]:
    texts = [Input("text", text) for text in getattr(arguments, "text", None) or ()]
    if not arguments.inputs and not texts:
        _refuse_file_taken_as_value(arguments)
    if not arguments.inputs and not texts and (sys.stdin is None or sys.stdin.isatty()):
        raise lm.Error("There is nothing to read. Name a file, pipe something in, or give - and then type.")
    return [*map(Input, arguments.inputs), *texts] or [Input("-")]


def _refuse_file_taken_as_value(arguments: argparse.Namespace) -> None:
    """A flag with several values takes the files after it too, and the command would then wait for stdin."""
    for keyword, values in given(arguments, EVERY).items():
        if isinstance(values, list) and len(values) > 1 and os.path.lexists(values[-1]):
            raise lm.Error(
                f"{flag(keyword)} took {quote(values[-1])} as one of its values, so there is nothing to read. Put the "
                f"files before {flag(keyword)}, or - for stdin."
            )


def refuse_overwriting(arguments: argparse.Namespace, output: Path, corpus: "lm.Corpus | None" = None) -> None:
    """Before the corpus is loaded, this knows the files that were named. After that, it knows those in folders too."""
    sources: list[Any] = [] if corpus is None else [*inner(corpus).origin.sources]
    sources += [each for group in sources if hasattr(group, "corpus") for each in group.corpus.origin.sources]
    files = [*arguments.inputs, *(file.path for each in sources if (file := getattr(each, "file", None)))]
    files += tokenizers.files(arguments)
    if output.is_file() and any(map(output.samefile, filter(os.path.exists, files))):
        raise lm.Error(f"-o {output} is also an input, which would be overwritten. Give -o another name.")
    for folder in filter(os.path.isdir, arguments.inputs if sources else ()):
        if output.resolve().is_relative_to(Path(folder).resolve()):
            say(f"{output} lies in {folder}, so the next command that reads that folder will find it among the text.")


def say_skipped(corpus: "lm.Corpus") -> None:
    """What may well have been meant as text. This scans the corpus, if nothing has yet."""
    skipped = {what: n for what, n in corpus.skipped.items() if not what.startswith(("blank", "hidden", "title"))}
    if skipped:
        listed = units.listed([units.count(n, what) for what, n in skipped.items()])
        hints = [hint for what, hint in _SKIP_HINTS.items() if what in skipped]
        say(" ".join([f"Skipped in {corpus.name}: {listed}.", *hints]))


def source_of(each: Input, arguments: argparse.Namespace) -> str | Path:
    """What to give `load_corpus`. A name alone is the corpus, as in Python. Among others, as from *, it is the file."""
    from lmexplore.corpus.loading.catalogue import CATALOGUE

    if arguments.inputs == [each.name] and each.name in CATALOGUE:
        if os.path.lexists(each.name):
            warnings.warn(f"{each.name} is the corpus of that name. For your own, give ./{each.name}.", stacklevel=1)
        return each.name
    path = None if each.is_stdin or each.text is not None else as_path(each.name)
    if path is not None and os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        return path
    if path is not None and (os.path.isdir(path) or not os.path.exists(path)):  # noqa: PTH110, PTH112
        return each.name
    # A corpus is read more than once, which a pipe does not allow.
    folder = arguments.cleanup.enter_context(tempfile.TemporaryDirectory(prefix=COPY_PREFIX))
    copy = Path(folder, "text" if each.text is not None else "stdin" + _suffix_of_stdin(arguments))
    with each.open() as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return copy


def load_corpus(arguments: argparse.Namespace, output: Path | None = None) -> "lm.Corpus":
    """All the inputs as one corpus. `output` is the file that the command is going to write."""
    source: Any = _groups(arguments.inputs)
    if not source:
        sources = [source_of(each, arguments) for each in inputs_of(arguments)]
        source = sources[0] if len(sources) == 1 else [*map(as_path, sources)]
    corpus = lm.load_corpus(source, **given(arguments, READING))
    if output:
        refuse_overwriting(arguments, output, corpus)
    say_skipped(corpus)
    return corpus


def _groups(inputs: list[str]) -> dict[str, str]:
    """The source of each group, if the inputs are written as hi=hindi.txt. A path or a pattern that exists is not."""
    named = [each for each in inputs if re.match(r"[\w.-]+=.", each) and not (os.path.lexists(each) or glob.glob(each))]  # noqa: PTH207
    if named and len(named) < len(inputs):
        other = next(each for each in inputs if each not in named)
        raise lm.Error(f"{quote(named[0])} names a group, and {quote(other)} does not. Write each as NAME=CORPUS.")
    groups = {name: source for name, _, source in (each.partition("=") for each in named)}
    if len(groups) < len(named):
        raise lm.Error("Two inputs name the same group. Give it once, with a folder or a pattern for its files.")
    return groups


def _suffix_of_stdin(arguments: argparse.Namespace) -> str:
    if suffix := arguments.stdin_format:
        if not suffix.replace(".", "").isalnum():
            raise lm.Error(f"--stdin-format {quote(suffix)} is not a file's suffix. Give one such as jsonl or csv.")
        return f".{suffix.lstrip('.')}"
    if given(arguments, READING).keys() & {
        "fields",
        "template",
        "chat",
        "group",
        "separator",
        "delimiter",
        "header",
        "quotes",
    }:
        raise lm.Error("A pipe has no name to tell its format. Add --stdin-format, such as --stdin-format jsonl.")
    return ""
