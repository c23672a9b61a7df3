"""Backend: what a Tokenizer wraps. It holds the Spec, our metadata, and the `tokenizers` engine that runs the Spec."""

import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import tokenizers

from lmexplore.corpus.streaming.blocks import Crosses, Cut
from lmexplore.support.errors import Error
from lmexplore.tokenization.spec.added_tokens import spelling_finder
from lmexplore.tokenization.spec.merges import Parts, parts_of
from lmexplore.tokenization.spec.metadata import Metadata
from lmexplore.tokenization.spec.model import Entries
from lmexplore.tokenization.spec.parsing import parse_our_file
from lmexplore.tokenization.spec.safe_cuts import safe_cut, writes_first_space
from lmexplore.tokenization.spec.spec import Spec
from lmexplore.tokenization.spec.superwords import Superwords
from lmexplore.tokenization.spec.vocabulary import Vocabulary


def build_engine(spec: Spec, reads_specials: bool = False) -> Any:
    engine = tokenizers.Tokenizer.from_str(spec.to_text())
    engine.encode_special_tokens = not reads_specials  # True makes a special token's spelling plain text
    return engine


class Backend:
    """Two are equal when they would save the same file, apart from what is in `spec.set_aside`."""

    def __init__(self, spec: Spec, metadata: Metadata, vocab_size: int | None = None) -> None:
        """With `vocab_size` known from an earlier time, the vocabulary is not listed until it is needed."""
        self.spec, self.metadata = spec, metadata
        self.reads_specials = False  # see `reading_specials`
        self.engine = build_engine(spec)
        self.vocabulary = Vocabulary(spec, self.engine.get_vocab)
        self.safe_cut, self.writes_first_space = safe_cut(spec), writes_first_space(spec)
        self.name, self.kind = metadata.name, metadata.kind
        self.vocab_size = vocab_size or len(self.vocabulary.spellings)
        self.eos_id, self.bos_id, self.pad_id = map(self.id_of, (metadata.eos, metadata.bos, metadata.pad))
        self.unk_id = self.id_of(spec.model.unk_token) if spec.model.unk_id is None else spec.model.unk_id
        special = {self.id_of(token.content) for token in spec.added_tokens if token.special}
        self.special_ids = frozenset(number for number in special - {self.unk_id} if number is not None)

    @cached_property
    def reading_specials(self) -> "Backend":
        """The same tokenizer, except that it reads a special token's spelling in a text as that token.

        It is for one piece of work, and is never handed to the user: what it saves is the tokenizer that it came from.
        """
        if self.reads_specials or not any(token.special for token in self.spec.added_tokens):
            return self
        twin = self._copy()
        twin.reads_specials, twin.engine = True, build_engine(self.spec, reads_specials=True)
        twin.safe_cut = safe_cut(self.spec, reads_specials=True)
        twin.writes_first_space = writes_first_space(self.spec, reads_specials=True)
        return twin

    @property
    def corpus_cut(self) -> Cut:
        """Like `safe_cut`, for a caller that says which texts follow a cut, as the engines and `spans` can be told."""
        return Cut.SPACE if self.writes_first_space else self.safe_cut

    @cached_property
    def crosses(self) -> tuple[Crosses, ...]:
        """What `safe_blocks` needs to find the safe cuts of a superword tokenizer. It is empty for any other."""
        return (Superwords(self.vocabulary.pieces, self.normalize).crosses,) if self.safe_cut == Cut.UNCROSSED else ()

    def with_metadata(self, metadata: Metadata) -> "Backend":
        """Quicker than a new Backend, since the engine is shared. The kind and the roles must be the same."""
        twin = self._copy()
        twin.metadata, twin.name = metadata, metadata.name
        return twin

    def _copy(self) -> "Backend":
        """One to change. It shares the vocabulary, and forgets the cached values that stand for the whole."""
        twin = object.__new__(Backend)
        vars(twin).update(vars(self))
        for name in ("digest", "packed", "reading_specials"):
            vars(twin).pop(name, None)
        return twin

    def count_specials(self, text: str) -> Counter[str]:
        """How often the text spells each special token. The unknown token is not counted."""
        return Counter(self._special_finder.findall(text))

    @cached_property
    def _special_finder(self) -> re.Pattern[str]:
        return spelling_finder(self.vocabulary.pieces[number].decode() for number in self.special_ids)

    @property
    def json(self) -> str:
        """The text of the file that `save` writes."""
        return self.spec.to_saved_text(self.metadata)

    @cached_property
    def digest(self) -> str:
        """Stands for this tokenizer in the keys of the result cache."""
        text = self.spec.to_text(self.metadata) + " reading specials" * self.reads_specials
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def packed(self) -> bytes:
        """What a pickle holds."""
        return zlib.compress(self.json.encode(), 1)

    @cached_property
    def parts(self) -> Parts:
        """The two ids that each merged token is made of. Empty unless this is a BPE."""
        return parts_of(self.spec.model) if self.kind == "bpe" else {}

    @cached_property
    def lookup(self) -> dict[bytes, int]:
        """Ids by their bytes."""
        return self.vocabulary.lookup()

    @property
    def normalizes(self) -> bool:
        return self.spec.normalizer is not None

    def normalize(self, text: str) -> str:
        normalizer = self.engine.normalizer
        return str(normalizer.normalize_str(text)) if normalizer else text

    def engine_entries(self) -> Entries:
        """The model's entries as the engine holds them. A Unigram score may differ from the file's in its last bit."""
        return Entries.from_file_text(self.engine.to_str())

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.encodings([text])[0].ids
        return ids

    def id_of(self, spelling: str | None) -> int | None:
        number: int | None = None if spelling is None else self.engine.token_to_id(spelling)
        return number

    def require_eos(self, why: str) -> int:
        if self.eos_id is None:
            raise Error(
                f"{self.name} has no end-of-sequence token, which {why} needs. "
                "Name one with lm.load_tokenizer(..., eos='<eos>'), or train with specials=('<eos>',)."
            )
        return self.eos_id

    def encodings(self, texts: list[str], offsets: bool = False) -> Any:
        """The engine's Encoding of each text. Only its batch calls release the GIL, which the explorer needs."""
        encode = self.engine.encode_batch if offsets else self.engine.encode_batch_fast
        try:
            return encode(texts, add_special_tokens=False)
        except Exception as error:  # the engine raises nothing narrower
            raise Error(
                f"{self.name} cannot encode this text ({error}). Give its model an unknown token, or use another."
            ) from None

    def context_ids(self) -> list[int]:
        """The ids of any word. Decoders treat a text's start specially, so these go before ids from its middle."""
        try:
            return self.encode("a")
        except Error:
            return [0]

    def decode(self, ids: Sequence[int]) -> str:
        if self.vocabulary.decodes_by_joining:
            return self.join(ids).decode(errors="replace")
        if self.vocabulary.joins_and_strips:  # where ids end inside a character, the engine loses the bytes before it
            return self.join(ids).decode(errors="replace").removeprefix(" ")
        return str(self.engine.decode(ids, skip_special_tokens=False))

    def join(self, ids: Iterable[int]) -> bytes:
        """The pieces of these ids end to end."""
        return b"".join(map(self.vocabulary.pieces.__getitem__, ids))

    def spans(self, text: str, continues: bool = False) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of a text, and the characters that each token touches. A text `continues` after a `corpus_cut`."""
        if continues and self.writes_first_space:
            skipped, (ids, spans) = len(self.encode("a")), self.spans(f"a{text}")
            return ids[skipped:], [(start - 1, stop - 1) for start, stop in spans[skipped:]]
        encoding = self.encodings([text], offsets=True)[0]
        ids, data = encoding.ids, text.encode()
        if not ids or not self.vocabulary.decodes_by_joining or self.join(ids) != data:
            return ids, encoding.offsets
        # The engine gives fallback bytes in a row the offsets of the whole row. The pieces' lengths are exact.
        starts_a_char = np.frombuffer(data, np.uint8) & 0xC0 != 0x80  # in UTF-8, the other bytes are 10xxxxxx
        char_of = np.cumsum(starts_a_char) - 1  # (bytes,)
        ends = np.cumsum([len(self.vocabulary.pieces[number]) for number in ids])
        starts = np.concatenate([[0], ends[:-1]])
        return ids, list(zip(char_of[starts].tolist(), (char_of[ends - 1] + 1).tolist(), strict=True))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Backend):
            return NotImplemented
        # The first two tests mostly save working out the digests.
        return self is other or (self.spec == other.spec and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash((self.name, self.spec.model))

    def __reduce__(self) -> tuple[Any, ...]:
        # The engine's own pickle forgets encode_special_tokens.
        return _unpack_reading if self.reads_specials else unpack, (self.packed,)


@lru_cache(8)  # a worker is sent the same tokenizers with each shard
def unpack(file: bytes) -> Backend:
    return Backend(*parse_our_file(json.loads(zlib.decompress(file)), "A pickled tokenizer"))


def _unpack_reading(file: bytes) -> Backend:
    return unpack(file).reading_specials
