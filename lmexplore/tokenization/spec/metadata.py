"""What lmexplore records about a tokenizer. It is saved under `model.lmexplore`, where `tokenizers` ignores it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from lmexplore.support.errors import Error, quote, valid_text

KEY = "lmexplore"
FORMAT = 1
KINDS = ("bpe", "wordpiece", "unigram", "word", "char", "byte")  # that can be trained


@dataclass(frozen=True)
class Training:
    """The text a tokenizer learned from."""

    corpus: str  # its name
    n_bytes: int
    sha256: str
    sample: str  # hashes of some of its sentences; see fingerprint.py


@dataclass(frozen=True)
class Edit:
    """How `extend` or `prune` made a tokenizer from another, its base."""

    action: str  # "extend" or "prune"
    base: str  # its name
    base_size: int
    # The tokens that the corpus took before and after, by group. All of it is under "". Empty after a resize.
    tokens: Mapping[str, Sequence[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Metadata:
    name: str
    kind: str
    pattern: str
    eos: str | None = None  # each role is the spelling of its token
    bos: str | None = None
    pad: str | None = None
    note: str | None = None  # such as why the vocabulary is smaller than was asked for
    settings: dict[str, Any] = field(default_factory=dict)
    training: Training | None = None

    @property
    def edit(self) -> Edit | None:
        """It is kept among the settings, since release 0.1.0 refuses any other new key."""
        return Edit(**self.settings["edit"]) if "edit" in self.settings else None

    @property
    def can_be_trained_again(self) -> bool:
        """Whether the settings are keywords of `train_tokenizer`."""
        return self.training is not None and self.edit is None

    def with_edit(self, edit: Edit, vocab_size: int) -> "Metadata":
        return replace(self, settings={"vocab_size": vocab_size, "edit": asdict(edit)})

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def roles_by_position(specials: Sequence[str]) -> tuple[str | None, str | None, str | None]:
    """The first three of a user's `specials=` are eos, bos and pad."""
    eos, bos, pad, *_ = *specials, None, None, None
    return eos, bos, pad


def checked_name(name: object) -> str:
    if not valid_text("name", name).strip():
        raise Error(f"name={quote(name)} is blank, and tables and charts go by name. Give one such as 'mine'.")
    return str(name)


def read_metadata(saved: Any, label: str) -> Metadata:
    """The opposite of `Metadata.to_json`, with checks. `label` names the file in errors."""
    try:
        values = dict(saved)
        if (version := values.pop("format")) != FORMAT:
            raise Error(
                f"{label} was saved in lmexplore's format {version!r}, and this release reads format {FORMAT}. "
                "Upgrade lmexplore."
            )
        training = values.pop("training")
        metadata = Metadata(**values, training=training and Training(**training))
        if not all(isinstance(each, str) for each in (metadata.name, metadata.kind, metadata.pattern)):
            raise TypeError("name, kind and pattern must be text")
        if not all(isinstance(each, str | None) for each in (metadata.eos, metadata.bos, metadata.pad)):
            raise TypeError("eos, bos and pad must be text or null")
        if edit := metadata.edit:
            counts = [edit.base_size, *(each for before, after in edit.tokens.values() for each in (before, after))]
            if not all(type(each) is int for each in counts):
                raise TypeError("sizes and counts must be whole numbers")
    except Error:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Error(
            f"The model.{KEY} entry of {label} is damaged ({error}). Delete it to load the tokenizer without it."
        ) from None
    return metadata
