"""The library's messages advise Python. This rewrites them for the command line, by kind and not one by one.

A keyword becomes its flag, a call becomes the command that does the same, and a sentence that is still Python after
that is left out. Whatever a message quotes is the user's own text, and stays as it is.
"""

import ast
import re
import shlex
import sys

from lmexplore.cli.common.flags import EVERY, flag

COPY_PREFIX = "lmexplore-input-"  # of the temporary folder that holds a copy of what can be read only once
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_QUOTED = rf"(?<![\w>])(?:{_STRING})(?!\w)"  # An apostrophe opens nothing.
_ITEMS = rf"(?:{_STRING}|[^'\"()\[\]{{}}])*"
_VALUE = rf"{_STRING}|[\[({{]{_ITEMS}[\])}}]|True|False|None|nan|inf|-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?"
_KEYWORDS = "|".join([*EVERY, "tokenizer"])

# Calls and phrases, with what to say in their place. The first that matches at a position is taken.
_PHRASES = {
    rf"lm\.load_tokenizer\([\w.]+, (?P<keywords>{_ITEMS})\)": None,  # its keywords, as flags
    r"lm\.(?:train_tokenizer|compare|show_tokens)": None,
    r"seed=(?=\d+ chooses a sample)": "--sample-seed ",
    r"eos=True": "--add-eos",
    r"Load a dict such as \{'en': english, 'hi': hindi\}": "Name them, as in en=english.txt hi=hindi.txt",
    r"\{'en': english, 'hi': hindi\}": "en=english.txt hi=hindi.txt",
    r"corpus\.mix\b": "--mix",
    r"use split\(by='group'\)": "use --by group",
    r"\bor pass token=": "or set HF_TOKEN",
    r", or the text itself in a list": ", or - for stdin",
    r"(?<=a regular expression, or )None": "none",
    r"(?<=its number, or )False for none": "--no-header if there is none",
    r"name= when training or loading": "--name inside the quotes of its -t",
    r"(?<=start )Python": "lmexplore",
    r"(?<=The settings are )[\w, ]+": "the flags of `lmexplore train`",
    r"; (?:splits|tokenizer|comparison)[.\[][^;]*?(?=\.(?:\s|$))": "",
    r", or load it with the datasets library and pass the result": "",
    r"or measure the whole with lm\.compare": "or count the whole with `lmexplore count`",
    r"(?<=, as )encode\(\) returns": "`lmexplore encode` prints",
    r"\bsave\(\)": "`lmexplore train`",
    r"(?<=smaller )vocab_size": "--vocab-size",
    r"(?<= of )initial_alphabet": "--initial-alphabet",
    r"(?<=at least one )str": "name",
    rf"\S*{COPY_PREFIX}\w+[/\\]": "",
}
_COMMANDS = {"lm.train_tokenizer": "train", "lm.compare": "compare", "lm.show_tokens": "show"}
_REWRITTEN = re.compile(
    "|".join(
        [
            *(f"(?P<phrase{number}>{pattern})" for number, pattern in enumerate(_PHRASES)),
            rf"(?<![^\s(])(?P<keyword>{_KEYWORDS})=(?:(?P<value>{_VALUE})|\.\.\.|(?![\w/\\]))",
            _QUOTED,
        ]
    )
)
_TURNS = re.compile(rf"\bchat=\{{((?:{_QUOTED}|[:, ])+)\}}")
_PYTHON = re.compile(r"\b(?:lm|pandas|pd|np)\.\w|\b(?:corpus|splits|data|batch|tokenizer|comparison)\.\w+\(|\w\(\)")


def say(message: str) -> None:
    """Print an error or a warning, on one line."""
    first, *advice = _sentences(in_flags(" ".join(message.splitlines())))
    print("lmexplore:", first, *(each for each in advice if not has_python(each)), file=sys.stderr)


def in_flags(text: str) -> str:
    return _REWRITTEN.sub(_rewrite, _TURNS.sub(_turn_flags, text))


def _turn_flags(match: re.Match[str]) -> str:
    turns = re.findall(rf"""['"](\w+)['"]: ({_QUOTED})""", match[1])
    return " ".join(f"--turn {shlex.quote(f'{role}={text[1:-1]}')}" for role, text in turns)


def has_python(text: str) -> bool:
    return bool(_PYTHON.search(re.sub(_QUOTED, "", text)))


def _sentences(text: str) -> list[str]:
    ends = [match.end() for match in re.finditer(rf"{_QUOTED}|[.?] (?=[A-Z])", text) if match[0].endswith(" ")]
    return [text[start:stop].strip() for start, stop in zip([0, *ends], [*ends, None], strict=True)]


def _rewrite(match: re.Match[str]) -> str:
    if match["keyword"]:
        return _as_flag(match["keyword"], match["value"])
    if match["keywords"]:
        return in_flags(match["keywords"])
    if match[0] in _COMMANDS:
        return f"`lmexplore {_COMMANDS[match[0]]}`"
    for number, replacement in enumerate(_PHRASES.values()):
        if match[f"phrase{number}"] is not None and replacement is not None:
            return replacement
    return match[0]


def _as_flag(keyword: str, written: str | None) -> str:
    name = flag(keyword)
    if written is None:
        return name
    try:
        value = ast.literal_eval(written)
    except (SyntaxError, ValueError):  # A long value was shortened.
        return f"{name} {written}"
    if value is None:
        return f"{name} none" if keyword == "pattern" else f"no {name}"
    if value is False:
        return "--no-" + name.removeprefix("--")
    if value is True:
        return f"{name} yes" if keyword == "header" else name
    if isinstance(value, dict) and keyword == "mix":
        value = ",".join(f"{key}={weight:g}" for key, weight in value.items())
    elif isinstance(value, dict):
        value = [f"{key}={number}" for key, number in value.items()]
    words = [_for_shell(str(each)) for each in (value if isinstance(value, list | tuple | set) else [value])]
    # After a space, argparse would take a value such as --- for a flag.
    return f"{name}={words[0]}" if isinstance(value, str) and value.startswith("-") else " ".join([name, *words])


def _for_shell(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + word.encode("unicode_escape").decode().replace("'", "\\'") + "'"
