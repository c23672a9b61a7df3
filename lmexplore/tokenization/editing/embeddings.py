"""`Tokenizer.map_embeddings`: a row for each new id, made of the rows of the old ids that spell its token."""

from typing import Any

import numpy as np
import torch

from lmexplore.support.errors import Error
from lmexplore.tokenization.backend import Backend

_SPARE_ROWS = 1024


def map_embeddings(new: Backend, old: Backend, weight: Any) -> Any:
    _check(new, old, weight)
    rows = torch.from_numpy(weight.copy()) if isinstance(weight, np.ndarray) else weight.detach()
    if not rows.is_floating_point():
        raise Error(f"weight holds {weight.dtype}, of which no mean can be taken. Give floating-point embeddings.")
    sources = [_old_ids(new, old, number) for number in range(new.vocab_size)]
    mapped = rows[[ids[0] if ids else 0 for ids in sources]]
    exact = torch.promote_types(rows.dtype, torch.float32)  # A mean in 16 bits would lose digits.
    for number, ids in enumerate(sources):
        if len(ids) > 1:
            mapped[number] = rows[ids].mean(0, dtype=exact)
    if unspelled := [number for number, ids in enumerate(sources) if not ids]:
        mapped[unspelled] = rows[: old.vocab_size].mean(0, dtype=exact).to(rows.dtype)
    return mapped.numpy() if isinstance(weight, np.ndarray) else mapped


def _old_ids(new: Backend, old: Backend, number: int) -> list[int]:
    """The old tokens that spell a new id's token. It is empty if the old tokenizer would drop that text."""
    if (spelling := new.vocabulary.spellings[number]) is None:
        return [number] if number in old.vocabulary.unused_ids else []
    if (same := old.id_of(spelling)) is not None:
        return [same]
    if any(token.content == spelling for token in new.spec.added_tokens):  # These are spelled as plain text.
        return old.encode(spelling)
    return [token.id for token in old.engine.model.tokenize(spelling)]


def _check(new: Backend, old: Backend, weight: Any) -> None:
    def marks(tokenizer: Backend) -> tuple[object, ...]:
        vocabulary = tokenizer.vocabulary
        return vocabulary.byte_level, vocabulary.space_mark, vocabulary.prefix, vocabulary.suffix

    if new.kind != "bpe" or old.kind != "bpe" or marks(new) != marks(old):
        raise Error(
            f"{new.name} and {old.name} are not two BPEs that spell their tokens alike, so their rows cannot be "
            "matched. Call this on an extended or pruned tokenizer, and give the one that it was made from."
        )
    if not isinstance(weight, torch.Tensor | np.ndarray) or not weight.ndim:
        raise Error(
            f"weight is of type {type(weight).__name__}, where a tensor or an array of rows is expected. "
            "Give model.get_input_embeddings().weight."
        )
    # A model may have spare rows, to round its size up. Many more than that belong to another tokenizer.
    if not 0 <= len(weight) - old.vocab_size <= max(_SPARE_ROWS, old.vocab_size // 20):
        raise Error(
            f"weight has the shape {tuple(weight.shape)}, and needs a row for each of the {old.vocab_size:,} ids of "
            f"{old.name}. Call new.map_embeddings(old, weight), where `old` is the model's own tokenizer and the ids "
            "lie along the first axis."
        )
