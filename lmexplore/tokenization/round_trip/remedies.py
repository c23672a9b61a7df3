"""Advice on what would fix each cause of round-trip failures, for one tokenizer."""

from collections.abc import Iterable
from typing import Any

from lmexplore.support import units
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.round_trip.causes import (
    ACCENTS,
    CASE,
    CHANGED,
    DROPPED,
    NORMALISED,
    SPECIAL,
    UNKNOWN,
    WHITESPACE,
)

# The failures that each normaliser can cause. NFKC turns a no-break space into a space, and strip_accents applies NFD.
_CAUSES_OF = {
    "lowercase": (CASE,),
    "strip_accents": (ACCENTS, NORMALISED, WHITESPACE),
    **dict.fromkeys(("nfc", "nfd", "nfkc", "nfkd"), (NORMALISED, WHITESPACE)),
}
_CLASSIC = ("limit_alphabet", "initial_alphabet", "continuing_subword_prefix", "end_of_word_suffix")
_ROOM_FOR_BYTES = 600  # entries; byte-level WordPiece holds each byte twice
# For a failure that no change of our settings would fix.
EXPLANATIONS = {
    UNKNOWN: "It has no token for this text, and no bytes to fall back on",
    DROPPED: "It removes these characters, or has no token for them",
    CASE: "Its normaliser changes case",
    ACCENTS: "Its normaliser strips accents",
    NORMALISED: "Its normaliser rewrites these characters",
    WHITESPACE: "It does not record whitespace exactly",
    SPECIAL: "Its model reads this spelling as the special token",
    CHANGED: "Its normaliser or decoder rewrites this text",
}


def remedies(tokenizer: Backend, causes: Iterable[str]) -> dict[str, str]:
    return {cause: _remedy(tokenizer, cause) for cause in causes}


def _remedy(tokenizer: Backend, cause: str) -> str:
    changes = settings_to_change(tokenizer, cause)
    if not changes:
        return f"{EXPLANATIONS[cause]}. Instead, train with kind='bpe', or load 'gpt2'."
    return f"Train with {units.listed([f'{key}={value!r}' for key, value in changes.items()])}."


def settings_to_change(tokenizer: Backend, cause: str) -> dict[str, Any]:
    """New values for keywords of train_tokenizer. If no one setting explains the cause, every lossy one is undone."""
    if not tokenizer.metadata.can_be_trained_again:
        return {}
    settings, kind = tokenizer.metadata.settings, tokenizer.kind
    changes: dict[str, Any] = {}
    unexplained = cause in (DROPPED, SPECIAL, CHANGED)
    drops_spaces = kind == "word" or bool(tokenizer.vocabulary.prefix or tokenizer.vocabulary.suffix)
    if unexplained or cause == UNKNOWN or (cause == WHITESPACE and drops_spaces):
        if kind in ("word", "char"):
            changes["kind"] = "bpe"
        if settings.get("byte_level") is False:
            changes |= {"byte_level": True, **{key: None for key in _CLASSIC if settings.get(key)}}
        size = settings.get("vocab_size")
        if changes and size and size < _ROOM_FOR_BYTES:
            changes["vocab_size"] = 1024
    if settings.get("like") and (cause != UNKNOWN or not changes):
        changes["like"] = None
    normalize = settings.get("normalize", [])
    kept = [name for name in normalize if not unexplained and cause not in _CAUSES_OF[name]]
    if kept != list(normalize):
        changes["normalize"] = kept or None
    return changes
