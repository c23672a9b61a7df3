"""Where a text may be cut, so that encoding the two sides apart gives the same ids as encoding it whole.

Only what is known to be safe is allowed. Any other tokenizer gets `Cut.END`, and encodes each document whole.
"""

import re
from collections.abc import Sequence

from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.tokenization.spec.added_tokens import AddedToken
from lmexplore.tokenization.spec.patterns import ends_words_as_gpt, joins_words, name_of_step
from lmexplore.tokenization.spec.spec import Spec
from lmexplore.tokenization.spec.steps import (
    DROP_LAST_SPACE,
    PART_FROM_MARKS,
    REJOIN_MARKS,
    SQUEEZE_SPACES,
    Step,
    byte_level,
    replace_literal,
    simple_step,
    split_on,
)

# What these do to a word does not depend on the text around it.
_LOCAL_NORMALIZERS = {"NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "BertNormalizer", "Precompiled"}
_LOCAL_STEPS = (SQUEEZE_SPACES, DROP_LAST_SPACE, PART_FROM_MARKS, REJOIN_MARKS)

# The two ways in which a SentencePiece BPE writes ▁ for each space and before the text: normalisers, or Metaspace.
_MARKING = simple_step("Prepend").changed(prepend="▁"), replace_literal(" ", "▁")
_METASPACE = simple_step("Metaspace").changed(replacement="▁", split=False)
_MARKED_PIPELINES = [
    *((_MARKING, splitters) for splitters in ((), (split_on("[ ▁]*[^ ▁]+"),))),
    *(((), (_METASPACE.changed(prepend_scheme=scheme),)) for scheme in ("first", "always", "never")),
]
_MARK_INSIDE_ENTRY = re.compile(r'▁(?:(?<=[^▁" ]▁)|(?<=\\"▁))')  # in the model's JSON, where " mostly starts an entry


def safe_cut(spec: Spec, reads_specials: bool = False) -> Cut:
    """The lowest grade of cut that leaves the ids as they are."""
    if _reads_each_character_alone(spec):
        return safe_cut_around(read_in_text(spec, reads_specials))
    if not spec.normalizers and merges_within_marked_words(spec) and not read_in_text(spec, reads_specials):
        return Cut.SPACE
    return safe_cut_for_words(spec, reads_specials)


def writes_first_space(spec: Spec, reads_specials: bool = False) -> bool:
    """Whether a Cut.SPACE would be safe, but that it writes a space before any text, even one that starts with one."""
    return bool(spec.normalizers) and merges_within_marked_words(spec) and not read_in_text(spec, reads_specials)


def merges_within_marked_words(spec: Spec) -> bool:
    """Whether it is a BPE that marks spaces as SentencePiece does, and has no entry that runs on into the next word."""
    model = spec.model
    return (
        (spec.normalizers, spec.pre_tokenizers) in _MARKED_PIPELINES
        and model.type == "BPE"
        and not (model.ignore_merges or model.prefix or model.suffix or _MARK_INSIDE_ENTRY.search(model.text))
        and model.has_entry("▁")
    )


def safe_cut_around(tokens: Sequence[AddedToken]) -> Cut:
    """The lowest grade of cut that never divides one of these tokens, or the whitespace that it swallows."""
    if any(map(_touches_whitespace, tokens)):
        return Cut.END
    return Cut.SPACE if tokens else Cut.ANYWHERE


def safe_cut_for_words(spec: Spec, reads_specials: bool = False) -> Cut:
    """The lowest grade of cut that leaves the pre-tokenizer's words as they are, or for superwords their tokens."""
    splitters = spec.pre_tokenizers
    added = read_in_text(spec, reads_specials)
    if (
        not all(map(_is_local, spec.normalizers))
        or any(map(_touches_whitespace, added))
        or any(step.prepend_scheme == "first" for step in splitters[1:])
    ):
        return Cut.END
    # Later steps work inside the words of the first, so the first decides.
    first = next((step for step in splitters if name_of_step(step) != "digits"), None)
    if first is None:
        return Cut.END
    sees_raw_text = first is splitters[0] and not (spec.normalizers or added or first.add_prefix_space)
    if ends_words_as_gpt(first):
        return Cut.WORD if sees_raw_text else Cut.SPACE
    if joins_words(first):
        return Cut.UNCROSSED if _only_merges_bytes(spec) else Cut.END
    return Cut.SPACE if name_of_step(first) in ("spaces", "words") else Cut.END


def _only_merges_bytes(spec: Spec) -> bool:
    """Then the two sides of a cut are merged as they would be alone, unless a token lies across it."""
    model = spec.model
    is_plain_bpe = model.type == "BPE" and not (model.ignore_merges or model.prefix or model.suffix)
    return is_plain_bpe and spec.pre_tokenizers[1:] == (byte_level(),)


def _is_local(normalizer: Step) -> bool:
    return normalizer.type in _LOCAL_NORMALIZERS or normalizer in _LOCAL_STEPS


def read_in_text(spec: Spec, reads_specials: bool) -> list[AddedToken]:
    return [token for token in spec.added_tokens if reads_specials or not token.special]


def _touches_whitespace(token: AddedToken) -> bool:
    return token.lstrip or token.rstrip or token.content.split() != [token.content]


def _reads_each_character_alone(spec: Spec) -> bool:
    model = spec.model
    return (
        model.type == "BPE"
        and not (model.n_merges or model.fuse_unk or model.ignore_merges or model.prefix or model.suffix)
        and spec.normalizer is None
        and all(token.special for token in spec.added_tokens)
        and spec.pre_tokenizers in ((), (byte_level(),))
    )
