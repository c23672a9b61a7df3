"""`Tokenizer.prune`: drop the rarest token that no other is built from, again and again.

To drop just the rarest tokens would cut the merges that lead to common ones, and leave those out of reach.
"""

import heapq
from collections import Counter
from dataclasses import replace

import numpy as np

from lmexplore.corpus.corpus import Corpus
from lmexplore.corpus.streaming.shards import one_shard
from lmexplore.support.errors import Error, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.editing.record import count_tokens, require_editable, training_of
from lmexplore.tokenization.editing.resize import keeping_only
from lmexplore.tokenization.engines.bulk import encode_shard
from lmexplore.tokenization.spec.merges import built_from
from lmexplore.tokenization.spec.metadata import Edit, checked_name
from lmexplore.tokenization.spec.vocabulary import BYTE_PIECES


def prune(base: Backend, corpus: Corpus, vocab_size: object, name: object, report: Report) -> Backend:
    require_editable(base, "pruned")
    size = whole_number("vocab_size", vocab_size)
    name = f"{base.name}-pruned-{size}" if name is None else checked_name(name)
    entries, fixed = set(range(base.vocab_size)) - base.vocabulary.unused_ids, _always_kept(base)
    if not len(fixed) <= size < len(entries):
        raise Error(
            f"vocab_size={size} is too {'small' if size < len(fixed) else 'large'}: {base.name} has {len(entries):,} "
            f"tokens, of which {len(fixed):,} must stay, its alphabet and special tokens among them. "
            + (f"Use from {len(fixed)} to {len(entries) - 1}." if fixed < entries else "There is nothing to prune.")
        )
    inner(corpus).origin.index(report)
    if not corpus.n_chars:
        raise Error(f"{corpus.name} holds no text to prune {base.name} to. Give it some.")
    counts = np.zeros(base.vocab_size, np.int64)
    for _, encoded in encode_shard([base], one_shard(inner(corpus)), report, "finding the tokens in use"):
        counts += np.bincount(encoded.ids, minlength=base.vocab_size)
    spec = keeping_only(base, sorted(_drop_rarest(base, counts.tolist(), entries, fixed, size)))
    metadata = replace(base.metadata, name=name, training=training_of(base, corpus, "prune", report), note=None)
    pruned = Backend(spec, metadata)
    edit = Edit("prune", base.name, base.vocab_size, count_tokens([base, pruned], corpus, report))
    return pruned.with_metadata(metadata.with_edit(edit, size))


def _always_kept(base: Backend) -> set[int]:
    """The alphabet, the added tokens and the tokens that have a role, with all that those are built from."""
    vocabulary, model, metadata = base.vocabulary, base.spec.model, base.metadata
    named = [*(token.content for token in base.spec.added_tokens), metadata.eos, metadata.bos, metadata.pad]
    named += [model.unk_token, *dict(base.spec.set_aside.roles).values(), *(BYTE_PIECES if model.byte_fallback else ())]
    fixed = {number for spelling in named if (number := base.id_of(spelling)) is not None}
    # A longer token that no merge makes is taken whole or never. It may go only if any text can be spelled without it.
    spells_all = vocabulary.byte_level or model.byte_fallback
    for number, spelling in enumerate(vocabulary.spellings):
        if spelling is not None and number not in base.parts and (len(spelling) == 1 or not spells_all):
            fixed.add(number)
    steps = [made for number in fixed for made in built_from(number, base.parts)]
    return fixed.union(*(base.parts[made] for made in steps))


def _drop_rarest(base: Backend, counts: list[int], entries: set[int], fixed: set[int], size: int) -> set[int]:
    """Of two tokens that are equally rare, the one with the larger id goes first."""
    kept, parts = set(entries), base.parts
    uses = Counter(part for pair in parts.values() for part in pair)  # in how many kept tokens each is a part
    leaves = [(counts[number], -number) for number in entries - fixed if not uses[number]]
    heapq.heapify(leaves)
    while len(kept) > size and leaves:
        count, negated = heapq.heappop(leaves)
        kept.remove(-negated)
        for part in parts.get(-negated, ()):
            counts[part] += count  # Where the token was, its parts now are.
            uses[part] -= 1
            if not uses[part] and part not in fixed:
                heapq.heappush(leaves, (counts[part], -part))
    return kept
