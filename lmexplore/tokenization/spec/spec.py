"""Spec: a whole tokenizer.json as one typed, immutable value.

Text passes through the normaliser, is divided into words by the pre-tokenizer, and each word is cut into tokens by the
model. The decoder turns tokens back into text.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lmexplore.tokenization.spec.added_tokens import AddedToken
from lmexplore.tokenization.spec.json_object import Json, JsonObject, to_text
from lmexplore.tokenization.spec.metadata import KEY, Metadata
from lmexplore.tokenization.spec.model import Model
from lmexplore.tokenization.spec.patterns import splitters_for
from lmexplore.tokenization.spec.set_aside import INACTIVE_KEYS, SET_ASIDE_KEY, SetAside
from lmexplore.tokenization.spec.steps import Step, Steps, byte_level, combine, flatten

FILLERS = "fillers"  # in what was set aside; only a file that `save_pretrained` wrote has it
_STAGES = ("normalizer", "pre_tokenizer", "decoder")
# The keys of a new file, in the order in which `tokenizers` writes them.
_KEYS = ("truncation", "padding", "added_tokens", "normalizer", "pre_tokenizer", "post_processor", "decoder", "model")
_NEW_LAYOUT = JsonObject({"version": "1.0", **dict.fromkeys(_KEYS)})


@dataclass(frozen=True)
class Spec:
    model: Model
    added_tokens: tuple[AddedToken, ...]
    normalizer: Step | None
    pre_tokenizer: Step | None
    decoder: Step | None
    # Every key of the file in its order, those we do not know too. It has null for what the other fields hold.
    layout: JsonObject = _NEW_LAYOUT
    set_aside: SetAside = field(default=SetAside(), compare=False)

    @classmethod
    def from_json(cls, document: Json) -> "Spec":
        """From a parsed tokenizer.json that the engine accepts. What would change the counts is set aside."""
        model, inactive = document["model"], {key: document.get(key) for key in INACTIVE_KEYS}
        if model.get("dropout"):
            inactive["dropout"] = model["dropout"]
            model = model | {"dropout": None}
        normalizer, pre_tokenizer, decoder = (Step(document[key]) if document.get(key) else None for key in _STAGES)
        return cls(
            Model.from_json(model),
            tuple(map(AddedToken, document.get("added_tokens", ()))),
            normalizer,
            pre_tokenizer,
            decoder,
            JsonObject(document | dict.fromkeys((*INACTIVE_KEYS, *_STAGES, "added_tokens", "model"))),
            SetAside.from_json(inactive),
        )

    def to_text(self, metadata: Metadata | None = None) -> str:
        """The tokenizer.json that the engine runs. Nothing that was set aside is in it."""
        return self._text({}, {KEY: metadata.to_json()} if metadata else {})

    def to_saved_text(self, metadata: Metadata) -> str:
        """What `save` writes. It also holds what was set aside, where no other library looks."""
        set_aside = self.set_aside.to_json()
        return self._text({}, {KEY: metadata.to_json(), **({SET_ASIDE_KEY: set_aside} if set_aside else {})})

    def to_active_text(self, metadata: Metadata, fillers: Mapping[str, int]) -> str:
        """What `save_pretrained` writes. What was set aside is back in its place, and the model has more entries."""
        set_aside, model = self.set_aside.to_json(), self.model
        if fillers:
            model = model.with_entries_added(fillers)
        if self.set_aside.dropout:
            model = Model.from_json(model.to_json() | {"dropout": self.set_aside.dropout})
        ours = {KEY: metadata.to_json(), SET_ASIDE_KEY: {"roles": dict(self.set_aside.roles), FILLERS: [*fillers]}}
        return self.with_model(model)._text({key: set_aside.get(key) for key in INACTIVE_KEYS}, ours)

    def _text(self, at_top: Json, in_model: Json) -> str:
        document = self.layout.to_json() | at_top
        document["added_tokens"] = [token.to_json() for token in self.added_tokens]
        for key, step in zip(_STAGES, (self.normalizer, self.pre_tokenizer, self.decoder), strict=True):
            document[key] = None if step is None else step.to_json()
        # The model is JSON text already, and may be large, so it is spliced in and not parsed.
        members = {key: to_text(value) for key, value in document.items()}
        members["model"] = self.model.text
        if in_model:
            members["model"] = f"{self.model.text[:-1]}, {to_text(in_model)[1:]}"
        return "{" + ", ".join(f"{to_text(key)}: {text}" for key, text in members.items()) + "}"

    @cached_property
    def normalizers(self) -> Steps:
        return flatten(self.normalizer)

    @cached_property
    def pre_tokenizers(self) -> Steps:
        return flatten(self.pre_tokenizer)

    @cached_property
    def decoders(self) -> Steps:
        return flatten(self.decoder)

    def with_model(self, model: Model) -> "Spec":
        return replace(self, model=model)

    def with_added_tokens(self, tokens: Iterable[AddedToken]) -> "Spec":
        return replace(self, added_tokens=tuple(tokens))

    def with_splitters(self, splitters: Sequence[Step]) -> "Spec":
        """A byte-level tokenizer with another pattern."""
        return replace(self, pre_tokenizer=combine(then_spell_in_bytes(splitters), "pretokenizers"))

    def has_token(self, spelling: str) -> bool:
        return any(token.content == spelling for token in self.added_tokens) or self.model.has_entry(spelling)

    def with_tokens_added(self, tokens: Iterable[AddedToken]) -> "Spec":
        """With those of the tokens that are not added tokens yet. No token that it has changes its id.

        A new token gets the id that it asks for if that is free, and otherwise the one after the largest.
        """
        added = {token.content: token for token in self.added_tokens}
        if not (new := [token for token in tokens if token.content not in added]):
            return self
        entries, can_skip_ids = self.model.entries().ids, self.model.type != "Unigram"
        taken = {*entries.values(), *(token.id for token in self.added_tokens)}
        size = max(taken, default=-1) + 1
        for token in new:
            if token.content not in added:
                is_free = can_skip_ids and token.id >= 0 and token.id not in taken
                number = entries.get(token.content, token.id if is_free else size)
                added[token.content], size = token.with_id(number), max(size, number + 1)
                taken.add(number)
        spec = self.with_added_tokens(sorted(added.values(), key=lambda token: token.id))
        outside = [token.id for token in spec.added_tokens if token.content not in entries]
        if not can_skip_ids or outside == [*range(len(entries), size)]:
            return spec
        # The engine numbers the tokens that the model lacks by counting, so unused ids would move them.
        return spec.with_model(self.model.with_entries_added({token.content: token.id for token in spec.added_tokens}))

    def with_set_aside(self, set_aside: SetAside) -> "Spec":
        return replace(self, set_aside=set_aside)


def new_spec(
    model: Model,
    added_tokens: Iterable[AddedToken] = (),
    *,
    normalizers: Sequence[Step] = (),
    pre_tokenizers: Sequence[Step] = (),
    decoders: Sequence[Step] = (),
) -> Spec:
    stages = (
        combine(normalizers, "normalizers"),
        combine(pre_tokenizers, "pretokenizers"),
        combine(decoders, "decoders"),
    )
    return Spec(model, tuple(added_tokens), *stages)


def byte_level_spec(model: Model, added_tokens: Iterable[AddedToken], splitters: Sequence[Step]) -> Spec:
    """A tokenizer in GPT-2's style, whose model sees each word spelled in bytes."""
    return new_spec(model, added_tokens, pre_tokenizers=then_spell_in_bytes(splitters), decoders=[byte_level()])


def then_spell_in_bytes(splitters: Sequence[Step]) -> list[Step]:
    """The pre-tokenizer of a byte-level tokenizer. GPT-2's is written as one step, the form that other tools know."""
    if list(splitters) == splitters_for("gpt2"):
        return [byte_level(use_regex=True)]
    return [*splitters, byte_level()]
