"""The library's keywords as flags. A flag has its keyword's name, with hyphens, so a message can name either."""

import argparse
from collections.abc import Callable
from typing import Any

Flags = dict[str, dict[str, Any]]  # for each keyword, the options of `add_argument`

_SWITCH = {"action": argparse.BooleanOptionalAction}
_SEVERAL = {"nargs": "+", "action": "extend"}
_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False, "none": False}


def _number_or(words: dict[str, object]) -> Callable[[str], object]:
    def parse(text: str) -> object:
        try:
            return words[text.lower()] if text.lower() in words else int(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number or {' or '.join(words)}") from None

    return parse


def _with_escapes(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t")


def _pattern(text: str) -> str | None:
    return None if text.lower() == "none" else text


def _shares(text: str) -> str | float | dict[str, float]:
    try:
        if "=" not in text:
            return text if text == "equal" else float(text)
        return {name.strip(): float(weight) for name, _, weight in (each.rpartition("=") for each in text.split(","))}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not equal, an exponent, or weights like hi=2,code=1") from None


READING: Flags = {
    "documents": {"metavar": "UNIT", "help": "how plain text divides: file, paragraph or line"},
    "split_at": {"metavar": "MARKER", "type": _with_escapes, "help": r"what stands between documents; \n is a newline"},
    "encoding": {"help": "of files with no byte-order mark (default: utf-8)"},
    "keep_line_ends": {**_SWITCH, "help": "leave CRLF and CR as they are"},
    "fields": {**_SEVERAL, "metavar": "FIELD", "help": "the fields of a record that hold the text"},
    "separator": {"help": "what joins the fields (default: a newline)"},
    "template": {"help": "instead of fields, such as 'Q: {question} A: {answer}'"},
    "chat": {"action": "store_true", "help": "read each record as a conversation"},
    "skip_broken": {"action": "store_true", "help": "leave out the conversations that are broken, and count them"},
    "group": {"metavar": "FIELD", "help": "the field that names each record's domain or language"},
    "group_by_file": {"action": "store_true", "help": "make each file a group, as for en.txt and hi.txt"},
    "delimiter": {"metavar": "CHAR", "help": "between a table's cells, such as ';' or tab"},
    "header": {"metavar": "LINE", "type": _number_or({**_YES_OR_NO}), "help": "of a table, from 1; or yes, or no"},
    "quotes": {**_SWITCH, "help": "whether quotation marks enclose a table's cells"},
    "max_documents": {"metavar": "N", "type": int, "help": "stop reading after so many"},
    "files": {**_SEVERAL, "metavar": "PATTERN", "help": "of a folder, an archive or a Hub dataset"},
    "subset": {"help": "of a Hub dataset, or the sheet of an Excel file"},
    "revision": {"help": "of a Hub dataset"},
}
SPLITTING: Flags = {
    "val": {"metavar": "FRACTION", "type": float, "help": "to hold out (default: 0.1, or the published split)"},
    "test": {"metavar": "FRACTION", "type": float, "help": "to hold out for a final test (default: 0)"},
    "by": {"help": "auto, position, document, group or published"},
    "seed": {"metavar": "N", "type": int, "help": "chooses the documents that are held out"},
    "keep_duplicates_together": {**_SWITCH, "help": "send all copies of a document to one split"},
}
LOADING: Flags = {
    "name": {"help": "what tables call the tokenizer"},
    "eos": {"metavar": "TOKEN", "help": "the end-of-sequence token of a tokenizer that is loaded"},
    "pattern": {"type": _pattern, "help": "o200k, gpt4, gpt2, a regular expression or none"},
    "specials": {
        "nargs": "*",
        "metavar": "TOKEN",
        "help": "to train with: eos, bos, pad and others. For a rank file, each is TOKEN=ID",
    },
}
TRAINING: Flags = {
    "kind": {"help": "bpe, wordpiece, unigram, word, char or byte"},
    "vocab_size": {"metavar": "N", "type": int, "help": "entries, with the special tokens (default: 4096)"},
    **{keyword: LOADING[keyword] for keyword in ("name", "pattern", "specials")},
    "normalize": {**_SEVERAL, "metavar": "STEP", "help": "nfc, nfd, nfkc, nfkd, lowercase or strip_accents"},
    "like": {"metavar": "TOKENIZER", "help": "use this tokenizer's pattern and normaliser"},
    "byte_level": {**_SWITCH, "help": "encode any text through its bytes (default), or use the classic form"},
    "min_frequency": {"metavar": "N", "type": int, "help": "how often a token must occur"},
    "max_token_length": {"metavar": "N", "type": int, "help": "of the longest token"},
    "sample": {"metavar": "BYTES", "type": _number_or({"all": "all"}), "help": "how much text to learn from, or all"},
    "sample_seed": {"metavar": "N", "type": int, "help": "chooses that sample"},  # seed=, whose flag is the split's
    "mix": {"metavar": "SHARES", "type": _shares, "help": "of the groups: equal, an exponent, or as in hi=2,code=1"},
    "mix_bytes": {"metavar": "N", "type": int, "help": "of that mixture (default: the most that repeats no text)"},
    "mix_seed": {"metavar": "N", "type": int, "help": "chooses its text"},
    "digits": {"metavar": "N", "type": int, "help": "the most digits in one token"},
    "digits_from": {"metavar": "SIDE", "help": "left (default), or right, which cuts 1234567 as 1 234 567"},
    "superwords": {"metavar": "SHARE", "type": float, "help": "bpe: the share of the vocabulary that may span spaces"},
    "balance_groups": {**_SWITCH, "help": "bpe: give each merge to the translation that needs the most tokens"},
    "trainer": {"help": "unigram: tokenizers (default) or sentencepiece"},
    "shrinking_factor": {"metavar": "SHARE", "type": float, "help": "unigram: the share of pieces kept in a round"},
    "n_sub_iterations": {"metavar": "N", "type": int, "help": "unigram: the estimates in a round"},
    "limit_alphabet": {"metavar": "N", "type": int, "help": "classic form: the most characters to keep"},
    "initial_alphabet": {"metavar": "CHARS", "help": "classic form: characters to keep in any case"},
    "continuing_subword_prefix": {"metavar": "MARK", "help": "classic form: such as '##'"},
    "end_of_word_suffix": {"metavar": "MARK", "help": "classic form: such as '</w>'"},
}
EDITING: Flags = {
    "extend": {"metavar": "N", "type": int, "help": "learn so many more tokens, and keep every old id"},
    "words": {**_SEVERAL, "metavar": "WORD", "help": "with --extend: make each of these one token"},
    "prune": {"metavar": "SIZE", "type": int, "help": "drop the rarest tokens, until so many entries are left"},
}
READ_SPECIALS: Flags = {
    "read_specials": {**_SWITCH, "help": "read a spelling such as <|endoftext|> as that token, or as plain text"}
}
SAVING: Flags = {
    "format": {"help": "lmexplore (default), nanogpt or llm.c"},
    "strict": {**_SWITCH, "help": "refuse text that would not decode to itself"},
}
CHATS: Flags = {
    "chat_template": {"metavar": "TEMPLATE", "help": "chatml, or a Jinja file (default: the tokenizer's own)"},
    "loss": {"help": "what is learnt: assistant (default), last or all"},
}
OPENING: Flags = {"dtype": {"help": "of bare ids, such as uint32 (default: from the vocabulary's size)"}}

EVERY: Flags = READING | SPLITTING | LOADING | TRAINING | EDITING | READ_SPECIALS | SAVING | CHATS | OPENING


def flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def add_command(commands: Any, name: str, about: str, run: Callable[[argparse.Namespace], int], example: str) -> Any:
    """A command's parser, with the --json that each has."""
    parser = commands.add_parser(
        name,
        help=about,
        description=about,
        usage=f"lmexplore {name} {example} [options]",
        allow_abbrev=False,
    )
    parser.add_argument("--json", action="store_true", help="print JSON, for another program")
    parser.set_defaults(run=run)
    return parser


def add_flags(parser: Any, flags: Flags, title: str | None = None) -> Any:
    """A flag that is not given leaves no attribute, so the library's own default holds."""
    group = parser if title is None else parser.add_argument_group(title)
    for keyword, options in flags.items():
        group.add_argument(flag(keyword), default=argparse.SUPPRESS, **options)
    return group


def given(arguments: argparse.Namespace, flags: Flags) -> dict[str, Any]:
    """The keywords for those of the flags that were given."""
    return {keyword: getattr(arguments, keyword) for keyword in flags if keyword in arguments}
