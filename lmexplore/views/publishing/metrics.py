"""What a published table or figure calls each metric, and how it writes the numbers."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from lmexplore.support import units
from lmexplore.views.common.savings import signed


@dataclass(frozen=True)
class Metric:
    heading: str
    format: Callable[[float], str] = "{:.2f}".format
    best: Callable[[Iterable[float]], float] | None = None  # min or max, where there is no doubt which is better
    percent: bool = False
    most: float = math.inf  # no axis is labelled beyond it


_WHOLE = "{:,.0f}".format
_share = partial(Metric, format=units.percent, percent=True, most=1)

METRICS = {
    "vocab_size": Metric("Vocabulary", _WHOLE),
    "tokens": Metric("Tokens", _WHOLE, min),
    "bytes_per_token": Metric("Bytes per token", best=max),
    "chars_per_token": Metric("Characters per token", best=max),
    "tokens_per_word": Metric("Tokens per word", best=min),
    "unknown_rate": _share("Unknown tokens"),
    "vocab_used": _share("Vocabulary used"),
    "entropy": Metric("Entropy in bits"),
    "renyi_efficiency": Metric("Rényi efficiency", "{:.3f}".format, most=1),
    "split_char_rate": _share("Characters split"),
    "number_consistency": Metric("Number consistency", most=1),
    "unreachable": Metric("Unreachable tokens", _WHOLE),
    "saving": Metric("Tokens saved", signed, percent=True, most=1),
    "ratio": Metric("Token ratio"),
    "rare": _share("Rare entries"),
}
