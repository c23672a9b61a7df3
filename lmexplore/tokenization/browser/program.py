"""A tokenizer as plain data for the browser's engine, if all its parts are known to give the reference's ids there."""

from collections.abc import Iterable

import numpy as np

from lmexplore.support.errors import Error, quote
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.browser import CannotRun
from lmexplore.tokenization.browser.steps import Plain, normalizer_steps, pre_tokenizer_steps
from lmexplore.tokenization.editing.resize import MergeOrder
from lmexplore.tokenization.spec.added_tokens import AddedToken


def program_of(tokenizer: Backend) -> Plain:
    """What encoder/encoder.js runs. It raises CannotRun for a tokenizer that is not on the allow-list."""
    spec = tokenizer.spec
    return {
        "added": [_added_token(tokenizer, token) for token in spec.added_tokens if token.content],
        "normalizers": [each for step in spec.normalizers for each in normalizer_steps(step)],
        "preTokenizers": [each for step in spec.pre_tokenizers for each in pre_tokenizer_steps(step)],
        "model": _model(tokenizer),
    }


def vocabulary_of(tokenizer: Backend, only: Iterable[int] | None = None) -> Plain:
    """What encoder/vocabulary.js needs to tell each token's bytes, or those of `only` these ids."""
    vocabulary, spellings = tokenizer.vocabulary, tokenizer.vocabulary.spellings
    return {
        "spellings": spellings if only is None else {number: spellings[number] for number in only},
        "added": [token.content for token in tokenizer.spec.added_tokens if token.content.strip(vocabulary.space_mark)],
        "prefix": vocabulary.prefix,
        "suffix": vocabulary.suffix,
        "spaceMark": vocabulary.space_mark,
        "byteLevel": vocabulary.byte_level,
        "byteFallback": tokenizer.spec.model.byte_fallback,
        "decodesByJoining": vocabulary.decodes_by_joining,
        "unkId": tokenizer.unk_id,
    }


def _added_token(tokenizer: Backend, token: AddedToken) -> Plain:
    spelling = tokenizer.normalize(token.content) if token.normalized else token.content
    if token.single_word:
        raise CannotRun(f"its token {quote(token.content)} is read only as a whole word")
    if not spelling:
        raise CannotRun(f"its normaliser leaves nothing of its token {quote(token.content)}")
    flags = {"special": token.special, "normalized": token.normalized, "lstrip": token.lstrip, "rstrip": token.rstrip}
    return {"id": tokenizer.id_of(token.content), "spelling": spelling, **flags}


def _model(tokenizer: Backend) -> Plain:
    """The entries are the vocabulary's spellings, but for those `outside` the model. So each is sent once."""
    model, spellings = tokenizer.spec.model, tokenizer.vocabulary.spellings
    entries = tokenizer.engine_entries() if model.type == "Unigram" else model.entries()
    ids = entries.ids
    if any(spellings[number] != spelling for spelling, number in ids.items()):
        raise CannotRun("two of its tokens have the same id")
    common = {
        "type": model.type,
        "outside": [number for number, each in enumerate(spellings) if each is not None and ids.get(each) != number],
        "unkId": ids.get(model.unk_token) if model.unk_token is not None else model.unk_id,
    }
    match model.type:
        case "WordLevel":
            return common
        case "WordPiece":
            return common | {"prefix": model.prefix, "maxWordChars": model.max_word_chars}
        case "Unigram":
            return common | {"scores": [score for _, score in entries.scores], "byteFallback": model.byte_fallback}
        case "BPE" if model.unk_token is not None and model.unk_token not in ids:
            raise CannotRun(f"its unknown token {quote(model.unk_token)} is not in its vocabulary")
        case "BPE":
            skip = len(model.prefix.encode())
            made = [ids[left + right.encode()[skip:].decode()] for left, right in entries.merges]
            pairs = [(ids[left], ids[right]) for left, right in entries.merges]
            return common | {
                "prefix": model.prefix,
                "suffix": model.suffix,
                "byteFallback": model.byte_fallback,
                "fuseUnk": model.fuse_unk,
                "ignoreMerges": model.ignore_merges,
                "lefts": [left for left, _ in pairs],
                "rights": [right for _, right in pairs],
                "made": _differences(made),
                "sizes": _sizes(tokenizer, pairs, made),
            }
    raise CannotRun(f"its model is of the type {model.type}")


def _sizes(tokenizer: Backend, pairs: list[tuple[int, int]], made: list[int]) -> Plain | None:
    """What `resize` keeps at each size, or None if it has no smaller one. It drops the `idle` merges at once."""
    try:
        order = MergeOrder(tokenizer)
    except Error:
        return None
    if order.min_size == order.max_size:
        return None
    idle = [rank for rank, pair in enumerate(pairs) if order.parts.get(made[rank]) != pair]
    appears_at = _differences(order.appears_at.tolist())
    return {"least": order.min_size, "base": order.base_size, "appearsAt": appears_at, "idle": _differences(idle)}


def _differences(numbers: list[int]) -> list[int]:
    """Numbers that mostly count up compress to nearly nothing in this form."""
    differences: list[int] = np.diff(np.array(numbers, int), prepend=0).tolist()
    return differences
