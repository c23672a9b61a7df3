"""The model of a tokenizer.json: the algorithm that cuts one word into tokens, with its options and its entries.

As Python objects, a large vocabulary and its merges take many times the memory of their JSON. So a Model holds them
as text, and parses that for the few callers that need them.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from lmexplore.tokenization.spec.json_object import Json, to_text

Merges = Sequence[Sequence[str]]  # pairs of spellings, in the order in which they apply
Scores = Sequence[tuple[str, float]]  # each entry's spelling and log probability, in the order of the ids


@dataclass(frozen=True)
class Entries:
    """A model's entries, parsed. Only a BPE has merges, and only a Unigram has scores."""

    ids: dict[str, int]
    merges: Merges = ()
    scores: Scores = ()

    @classmethod
    def from_json(cls, model: Json) -> "Entries":
        vocab = model["vocab"]
        if isinstance(vocab, dict):
            return cls(vocab, model.get("merges", ()))
        return cls(numbered(spelling for spelling, _ in vocab), scores=vocab)

    @classmethod
    def from_file_text(cls, text: str | bytes) -> "Entries":
        """The entries of the model in a whole tokenizer.json."""
        return cls.from_json(json.loads(text)["model"])


@dataclass(frozen=True)
class Model:
    """Make one with `from_json` or with a function below, so that the other fields agree with `text`."""

    type: str  # "BPE", "WordPiece", "Unigram" or "WordLevel"
    n_entries: int
    n_merges: int
    prefix: str  # marks a token that continues a word, such as "##"
    suffix: str  # marks a token that ends a word, such as "</w>"
    unk_token: str | None
    unk_id: int | None  # Unigram names its unknown token by id, and the others by spelling
    byte_fallback: bool  # a character with no entry becomes byte entries such as <0x41>
    fuse_unk: bool  # unknown tokens in a row become one
    ignore_merges: bool  # a word that is an entry is taken whole
    max_word_chars: int | None  # WordPiece reads a longer word as unknown
    text: str = field(repr=False)  # the whole model as JSON

    @classmethod
    def from_json(cls, model: Json) -> "Model":
        return cls(
            type=model["type"],
            n_entries=len(model["vocab"]),
            n_merges=len(model.get("merges", ())),
            prefix=model.get("continuing_subword_prefix") or "",
            suffix=model.get("end_of_word_suffix") or "",
            unk_token=model.get("unk_token"),
            unk_id=model.get("unk_id"),
            byte_fallback=bool(model.get("byte_fallback")),
            fuse_unk=bool(model.get("fuse_unk")),
            ignore_merges=bool(model.get("ignore_merges")),
            max_word_chars=model.get("max_input_chars_per_word"),
            text=to_text(model),
        )

    def to_json(self) -> Json:
        model: Json = json.loads(self.text)
        return model

    def entries(self) -> Entries:
        """Parsed again on each call, which takes some tenths of a second for the largest vocabularies."""
        return Entries.from_json(self.to_json())

    def has_entry(self, spelling: str) -> bool:
        return to_text(spelling) in self.text and spelling in self.entries().ids  # the first test mostly saves parsing

    def with_entries_added(self, ids: Mapping[str, int], merges: Merges = ()) -> "Model":
        """The new merges rank after those that it has."""
        model = self.to_json()
        model["vocab"].update(ids)
        if merges:
            model["merges"] += merges
        return Model.from_json(model)

    def without_entries(self, spellings: Iterable[str]) -> "Model":
        model = self.to_json()
        for spelling in spellings:
            del model["vocab"][spelling]
        return Model.from_json(model)

    def renumbered(self, new_ids: Mapping[int, int], merges: Merges) -> "Model":
        """A BPE with these merges, and with only the entries whose old ids are keys of `new_ids`."""
        model = self.to_json()
        model["vocab"] = {spelling: new_ids[old] for spelling, old in model["vocab"].items() if old in new_ids}
        model["merges"] = merges
        return Model.from_json(model)


def numbered(spellings: Iterable[str]) -> dict[str, int]:
    return {spelling: number for number, spelling in enumerate(spellings)}


def bpe_model(ids: Mapping[str, int], merges: Merges = (), **options: object) -> Model:
    """`options` are those of `tokenizers.models.BPE`. They are saved in the order given, even where they are None."""
    return Model.from_json({"type": "BPE", **options, "vocab": ids, "merges": merges})


def word_model(ids: Mapping[str, int], unk_token: str) -> Model:
    return Model.from_json({"type": "WordLevel", "unk_token": unk_token, "vocab": ids})


def wordpiece_model(ids: Mapping[str, int], unk_token: str, prefix: str | None, max_word_chars: int) -> Model:
    options = {"unk_token": unk_token, "continuing_subword_prefix": prefix, "max_input_chars_per_word": max_word_chars}
    return Model.from_json({"type": "WordPiece", **options, "vocab": ids})


def unigram_model(scores: Scores, **options: object) -> Model:
    """`options` are those of `tokenizers.models.Unigram`."""
    return Model.from_json({"type": "Unigram", **options, "vocab": scores})
