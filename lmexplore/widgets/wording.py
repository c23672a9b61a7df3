"""Puts a message that was written for Python into the screen's words, so that `vocab_size=259` reads "Size 259"."""

import ast
import re
from typing import Any

# For each keyword that has a control, its label. The templates take their labels and choices from here too.
CORPUS_OPTIONS = {
    "documents": "A document is",
    "split_at": "Split at",
    "max_documents": "Most documents",
    "encoding": "Encoding",
    "files": "Files",
    "subset": "Subset",
    "revision": "Revision",
    "header": "Header",
    "delimiter": "Delimiter",
    "quotes": "Quotes",
    "fields": "Fields",
    "separator": "Joined by",
    "template": "Template",
    "group": "Group",
    "skip_broken": "Broken chats",
}
LABELS = CORPUS_OPTIONS | {
    "by": "Method",
    "val": "Val",
    "test": "Test",
    "seed": "Seed",
    "keep_duplicates_together": "Keep duplicates together",
    "kind": "Kind",
    "vocab_size": "Size",
    "size": "Size",
    "pattern": "Pattern",
    "normalize": "Normalise",
    "min_frequency": "Minimum frequency",
    "max_token_length": "Longest token",
    "byte_level": "Classic form",
    "digits": "Digits",
    "digits_from": "Digits from",
    "superwords": "Superwords",
    "balance_groups": "Balance groups",
    "trainer": "Trainer",
    "group_by_file": "Each file is a group",
    "add": "New tokens",
    "n_bytes": "In all",
    "layout": "Layout",
    "chat_template": "Chat template",
    "loss": "Loss",
    "batch_size": "Batch",
    "block_size": "Block",
    "device": "Device",
    "budget": "Budget",
    "temperature": "Temperature",
    "tokens": "Tokens",
    "width": "Width",
}
CHOICES: dict[str, dict[Any, str]] = {
    "documents": {"file": "a file or record", "paragraph": "a paragraph", "line": "a line"},
    "by": {"auto": "automatic", "position": "by position", "document": "by document", "group": "by group"},
    "kind": {"bpe": "BPE", "wordpiece": "WordPiece", "unigram": "Unigram"},
    "layout": {
        "random": "random windows",
        "stream": "stream",
        "padded": "padded documents",
        "packed": "packed documents",
    },
    "loss": {"assistant": "the assistant's turns", "last": "the last answer", "all": "every token"},
    "chat_template": {"chatml": "ChatML"},
    "skip_broken": {True: "skipped", False: "refused"},
    "header": {False: "none", True: "yes"},
    "quotes": {True: "enclose cells", False: "are plain text"},
    "digits_from": {"left": "the left", "right": "the right"},
    "trainer": {"tokenizers": "Hugging Face", "sentencepiece": "SentencePiece"},
    "normalize": {None: "no"},
    "pattern": {None: "none"},
}

_PHRASES = {
    "give chat=True": "choose Read as chats",
    ", or the text itself in a list": ", or press Paste",
    "False for none": "“none”",
}
_STRING = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_VALUE = rf"{_STRING}|\[(?:{_STRING}|[, ])*\]|-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?|True|False|None"
# Quoted text and calls such as lm.load_tokenizer(..., eos='<eos>') match first, and are left as they are.
_KEYWORD = re.compile(rf"(?<!\w){_STRING}|\w\([^()]*\)|(?<![^\s(])(?P<key>{'|'.join(LABELS)})=(?P<value>{_VALUE})?")


def in_screen_words(message: str) -> str:
    for python, screen in _PHRASES.items():
        message = message.replace(python, screen)
    return _KEYWORD.sub(_reworded, message)


def keywords_in(message: str) -> set[str]:
    """Those of the keywords above that the message names."""
    return {match["key"] for match in _KEYWORD.finditer(message) if match["key"]}


def setting(key: str, value: object) -> str:
    """A keyword and its value, as a control and what is chosen in it."""
    label = f"“{LABELS[key]}”" if key == "documents" else LABELS[key]
    if key in ("byte_level", "keep_duplicates_together", "balance_groups", "group_by_file"):
        return f"{label} {'on' if value == (key != 'byte_level') else 'off'}"
    if isinstance(value, list):
        value = ", ".join(value)
    if value is None or isinstance(value, str | bool):
        shown = CHOICES.get(key, {}).get(value, "" if value is None else str(value))
        escaped = shown.replace("\n", r"\n").replace("\t", r"\t")
        return f"{label} set to “{escaped}”" if shown else f"{label} left empty"
    if isinstance(value, int | float) and key in ("val", "test", "superwords"):
        return f"{label} {100 * value:g}%"
    if isinstance(value, int) and key in ("budget", "n_bytes"):
        return f"{label} {value / 1e6:g} MB"
    return f"{label} {value}"


def _reworded(match: re.Match[str]) -> str:
    key = match["key"]
    if not key:
        return match[0]
    if not match["value"]:
        return f"“{LABELS[key]}”" if key == "documents" else LABELS[key]
    try:
        return setting(key, ast.literal_eval(match["value"]))
    except (SyntaxError, ValueError):  # a long value is quoted with its middle left out, which may cut an escape
        return f"{LABELS[key]} {match['value']}"
