"""A tokenizer that is yet to learn from the corpus: a kind to train, or a loaded one to prune or extend."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import lmexplore as lm
from lmexplore.cli.common.flags import flag

MIXING = {"mix": "shares", "mix_bytes": "n_bytes", "mix_seed": "seed"}  # each flag's keyword in `Corpus.mix`
_EXTENDING = ("words", "specials", "pattern")
_LONGEST_TAG = 24


@dataclass(frozen=True)
class Training:
    """Make one with `to_train` or `to_edit`, which check what can be checked before the corpus is read."""

    keywords: dict[str, Any]
    base: "lm.Tokenizer | None" = None

    def run_beside_others(self, corpus: "lm.Corpus") -> "lm.Tokenizer":
        """A tokenizer's own name tells its settings, but not the mixture that it learnt from."""
        tokenizer = self.run(corpus)
        if "mix" not in self.keywords or "name" in self.keywords:
            return tokenizer
        return lm.load_tokenizer(tokenizer, name=f"{tokenizer.name}-{_mixture_tag(self.keywords)}", progress=False)

    def run(self, corpus: "lm.Corpus") -> "lm.Tokenizer":
        keywords = {key: value for key, value in self.keywords.items() if key not in MIXING}
        if "mix" in self.keywords:
            with _flags_for(MIXING):
                corpus = corpus.mix(**{MIXING[key]: self.keywords[key] for key in MIXING if key in self.keywords})
        if self.base is None:
            return lm.train_tokenizer(corpus, **keywords)
        tokenizer, name = self.base, keywords.get("name")
        if "prune" in keywords:  # first, or it would drop tokens that have just been learnt
            with _flags_for({"prune": "vocab_size"}):
                tokenizer = tokenizer.prune(corpus, keywords["prune"], name=None if "extend" in keywords else name)
        if "extend" in keywords:
            with _flags_for({"extend": "add"}):
                options = {key: keywords[key] for key in _EXTENDING if key in keywords}
                tokenizer = tokenizer.extend(corpus, keywords["extend"], name=name, **options)
        return tokenizer


def to_train(keywords: dict[str, Any]) -> Training:
    from lmexplore.tokenization.training.settings import checked_settings

    if "eos" in keywords:
        raise lm.Error(
            "--eos is for a tokenizer that is loaded. In one that is trained, eos is the first of --specials."
        )
    if editing := keywords.keys() & {"extend", "prune", "words"}:
        raise lm.Error(
            f"{flag(min(editing))} changes a tokenizer that exists, and {keywords['kind']} is a kind to train. Give "
            "it to a name or a file, as in -t 'gpt2 --extend 2000'."
        )
    _check_mixing(keywords)
    keywords = {"seed" if key == "sample_seed" else key: value for key, value in keywords.items()}
    checked_settings(**{key: value for key, value in keywords.items() if key not in ("name", "like", *MIXING)})
    return Training(keywords)


def to_edit(base: "lm.Tokenizer", keywords: dict[str, Any]) -> Training:
    for key in keywords.keys() - {"extend", "prune", "name", *MIXING}:
        if key not in _EXTENDING:
            raise lm.Error(f"{flag(key)} is for a new tokenizer, and {base.name} is extended or pruned. Leave it out.")
        if "extend" not in keywords:
            raise lm.Error(f"{flag(key)} is for --extend. Add --extend N, where N may be 0, or leave it out.")
    _check_mixing(keywords)
    return Training(keywords, base)


def _check_mixing(keywords: dict[str, Any]) -> None:
    if "mix" not in keywords and (others := keywords.keys() & MIXING):
        raise lm.Error(f"{flag(min(others))} is for a mixture. Add --mix, such as --mix equal, or leave it out.")
    if "mix" in keywords and keywords.get("balance_groups"):
        raise lm.Error(
            "--balance-groups needs the same text in each group, and --mix keeps different parts of them. Give a "
            "tokenizer one of the two, as in -t 'bpe:4096 --mix equal' or -t 'bpe:4096 --balance-groups'."
        )


def _mixture_tag(keywords: dict[str, Any]) -> str:
    """For a name, as in mix-equal, mix-0.3 or mix-en2-hi1. A long list of weights is replaced by a hash of it."""
    shares = keywords["mix"]
    if isinstance(shares, dict):
        shares = "-".join(f"{group}{weight:g}" for group, weight in shares.items())
        shares = shares if len(shares) <= _LONGEST_TAG else f"{zlib.crc32(shares.encode(errors='replace')):08x}"
    others = [f"{key.removeprefix('mix_')}{keywords[key]}" for key in ("mix_bytes", "mix_seed") if key in keywords]
    return "-".join(["mix", f"{shares:g}" if isinstance(shares, float) else str(shares), *others])


@contextmanager
def _flags_for(keywords: dict[str, str]) -> Iterator[None]:
    """Has errors name the flag, where that is not called as its keyword is."""
    try:
        yield
    except lm.Error as error:
        message = str(error)
        for name, keyword in keywords.items():
            message = re.sub(rf"(?<![^\s(]){keyword}=", f"{name}=", message)
        raise lm.Error(message) from None
