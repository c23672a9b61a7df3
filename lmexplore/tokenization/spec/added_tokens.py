"""Added tokens, which stand beside the model's own vocabulary. The special tokens are among them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from lmexplore.support.errors import Error, plain, quote, valid_text
from lmexplore.tokenization.spec.json_object import JsonObject, Key
from lmexplore.tokenization.spec.model import Model

UNK = "<unk>"


class AddedToken(JsonObject):
    __slots__ = ()

    id = Key[int]("id", default=0)
    content = Key[str]("content", default="")
    special = Key[bool]("special", default=False)
    lstrip = Key[bool]("lstrip", default=False)  # whether it swallows the whitespace before it
    rstrip = Key[bool]("rstrip", default=False)  # and the whitespace after it
    single_word = Key[bool]("single_word", default=False)  # whether it is found only between word boundaries
    normalized = Key[bool]("normalized", default=False)  # whether it is looked for after the normaliser has run

    def with_id(self, number: int) -> "AddedToken":
        return self.changed(id=number)


def special_token(spelling: str, number: int) -> AddedToken:
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return AddedToken({"id": number, "content": spelling, **flags, "special": True})


def specials_after(model: Model, spellings: Sequence[str]) -> list[AddedToken]:
    """Special tokens whose ids follow those of the model."""
    return [special_token(spelling, number) for number, spelling in enumerate(spellings, model.n_entries)]


def spelling_finder(spellings: Iterable[str]) -> re.Pattern[str]:
    """Finds these spellings as the engine does: the leftmost first, and of those the longest."""
    choices = []
    # Those that start alike are grouped, so that a thousand are not tried one by one at each '<'. In reverse order, a
    # spelling comes before each of its own starts.
    for start, alike in groupby(sorted(spellings, reverse=True), key=lambda each: each[:2]):
        choices.append(f"{re.escape(start)}(?:{'|'.join(re.escape(each[2:]) for each in alike)})")
    return re.compile("|".join(choices) or "(?!)")


def checked_specials(value: object) -> tuple[str, ...]:
    """A user's `specials=`, which is one spelling, several or none."""
    value = plain(value) or ()
    if isinstance(value, set | frozenset):
        raise Error("specials is a set, which has no order, and roles go by position: eos, bos, pad. Give a tuple.")
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    specials = tuple(valid_text("specials", each) for each in several)
    if "" in specials or UNK in specials or len(set(specials)) < len(specials):
        raise Error(
            f"specials={quote(specials)} must be different, non-empty spellings, in the order eos, bos, pad. "
            f"Leave out {UNK}: the kinds that need it add it."
        )
    return specials


def check_not_in_model(specials: Sequence[str], model: Model) -> None:
    for each in specials:
        if model.has_entry(each):
            raise Error(f"The special token {each!r} is also an ordinary token here. Spell it otherwise, like '<eos>'.")
