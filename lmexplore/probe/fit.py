"""`fit_probe`: trains a small model on a budget of text, and scores it on every held-out token."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lmexplore.batching import devices
from lmexplore.batching.dataset import TokenDataset
from lmexplore.probe.byte_index import ByteIndex
from lmexplore.probe.held_out import HeldOut, held_out_split, measure_held_out
from lmexplore.probe.model import Checkpoint, Floats, Model, Uniform, bits_by_block
from lmexplore.probe.ngram import NGram
from lmexplore.probe.pieces import pieces_of
from lmexplore.probe.probe import Fitted, Point, Probe
from lmexplore.support import units
from lmexplore.support.errors import Error, choice, quote, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, Report, Update, reporting, silent

if TYPE_CHECKING:
    import torch

MODELS = ("transformer", "ngram", "uniform")
BUDGET = 2_000_000  # bytes of training text, by default
MOST_PASSES = 4  # over a small train split, by default. With more, the transformer only learns it by heart.
LEAST_BUDGET = 1000
MOST_NGRAM_BUDGET = 50_000_000  # The n-gram's tables must fit in memory.
MOST_SEED = 2**63 - 1
CURVE_BYTES = 16_000  # Each point of the curve is scored on this much of the held-out text.
_HALVINGS = 5  # The n-gram's curve shows models fitted on half of the budget, a quarter, and so on, this many times.

# It gets the index of the train split, the budget, a checkpoint and a report, and returns the fitted model.
_Trainer = Callable[[ByteIndex, int, Checkpoint, Report], Model]


@dataclass(frozen=True)
class FitUpdate(Update):
    """What the `progress=` function of `fit_probe` gets: an ordinary update, with the learning curve so far.

    Attributes:
        curve: The points so far. They are measured on a sample of the held-out text, and are not yet scaled.
        budget: The bytes of text that the model will read. It is 0 while a default budget is not yet settled.
        held_out: A description of the held-out text, or None until that has been read.
    """

    curve: tuple[Point, ...]
    budget: int
    held_out: HeldOut | None


@dataclass
class _SoFar:
    """What is known at this moment of a fit that is under way."""

    budget: int
    held_out: HeldOut | None = None
    curve: list[Point] = field(default_factory=list)

    def added_to(self, progress: Progress) -> Progress:
        """If `progress` is a function, wrap it so that its updates carry all of this."""
        if not callable(progress):
            return progress
        return lambda update: progress(
            FitUpdate(**vars(update), curve=tuple(self.curve), budget=self.budget, held_out=self.held_out)
        )


def fit_probe(
    data: TokenDataset,
    model: str = "transformer",
    seed: int = 0,
    device: "str | torch.device" = "auto",
    *,
    budget: int | None = None,
    progress: Progress = None,
) -> Probe:
    """Train a small language model on the train split, and measure its bits per byte on held-out text.

    Bits per byte can be compared between tokenizers, and lower is better. The model is very small, so the result does
    not predict how a large one would do.

    Args:
        data: A TokenDataset. The model is scored on its val split, or on test if there is no val.
        model: 'transformer', 'ngram' or 'uniform'. The n-gram is the quicker of the first two. 'uniform' learns
            nothing and is there to check the measure: with a vocabulary of the 256 bytes, it scores exactly 8.
        seed: Decides the transformer's first weights and its batches. The other models have no randomness.
        device: Where the transformer runs. 'auto' takes a GPU if there is one. The other models run on the CPU.
        budget: How many bytes of text to train on, so that it is the same for every tokenizer. The default is 2 MB.
            The n-gram reads the train split at most once, and by default the transformer reads it at most four times.
        progress: True or False to show or hide a progress bar, or a function that is given each update.

    Returns:
        A Probe, which has `bits_per_byte` and the other figures, and can `generate` text.

    Example:
        >>> splits = lm.Splits(["the cat sat on the mat. " * 20], ["the cat sat on the cat."])
        >>> data = lm.TokenDataset(splits, lm.train_tokenizer(splits.train, "byte", specials=()))
        >>> [round(lm.fit_probe(data, model).bits_per_byte, 1) for model in ("uniform", "ngram")]
        [8.0, 0.9]
    """
    model, seed = choice("model", model, MODELS), whole_number("seed", seed, 0, MOST_SEED)
    budget = None if budget is None else checked_budget(budget)
    split = _check_data(data)
    trainer = _choose_trainer(model, data, seed, device)

    started = time.perf_counter()
    so_far = _SoFar(budget or 0)
    with reporting(so_far.added_to(progress), f"Fitting the {model} on {data.tokenizer.name}") as report:
        streams = inner(data).streams
        train_index = ByteIndex(streams["train"], data.tokenizer, report)
        held_out_index = ByteIndex(streams[split], data.tokenizer, report)
        so_far.budget = budget = _settle_budget(budget, model, train_index.n_bytes)
        so_far.held_out = held_out = measure_held_out(data, held_out_index, report)
        is_lossy = bool(held_out.why_lossy)
        sample_ids, sample_bytes = held_out_index.take(CURVE_BYTES)

        def checkpoint(unfinished: Model, bytes_read: int) -> None:
            bits = bits_by_block(unfinished, sample_ids, [], silent)
            so_far.curve.append(_point(bytes_read, bits, len(sample_ids), sample_bytes, is_lossy))

        fitted = trainer(train_index, budget, checkpoint, report)
        pieces = pieces_of(data, split, held_out_index)
        piece_bits = bits_by_block(fitted, data.ids(split), pieces.cuts, report)
        final = _point(budget, piece_bits, len(data.ids(split)), held_out.n_bytes, is_lossy)
    return Probe(
        model=model,
        bits_per_byte=final.bits_per_byte,
        loss_per_token=final.loss_per_token,
        tokens=len(data.ids(split)),
        budget=budget,
        parameters=fitted.n_parameters,
        seconds=time.perf_counter() - started,
        curve=_scale_curve(so_far.curve, final),
        seed=seed,
        _inner=Fitted(fitted, data, held_out, pieces, piece_bits),
    )


def checked_budget(budget: object) -> int:
    """A whole number of bytes. A float such as 2e6 is accepted too."""
    number = int(budget) if isinstance(budget, float) and budget.is_integer() else budget
    try:
        return whole_number("budget", number, LEAST_BUDGET)
    except Error as error:
        raise Error(f"{error} It counts bytes of training text.") from None


def _check_data(data: object) -> str:
    """Refuse a dataset that cannot be trained and scored on. Returns the name of its held-out split."""
    if not isinstance(data, TokenDataset):
        raise Error(f"data is {quote(data)}, not a TokenDataset. Make one with lm.TokenDataset(splits, tokenizer).")
    split = held_out_split(data)
    for name, least in (("train", 2), (split, 1)):
        n_tokens = len(data.ids(name))
        if n_tokens < least:
            raise Error(f"The {name} split has {units.count(n_tokens, 'token')}, too few for a probe. Use more text.")
    return split


def _settle_budget(budget: int | None, model: str, train_bytes: int) -> int:
    """The bytes that the model will really read, given the user's `budget=`."""
    if model == "uniform":
        return 0
    if model == "transformer":
        return budget or min(BUDGET, MOST_PASSES * train_bytes)
    n_bytes = min(budget or BUDGET, train_bytes)  # Counting a text twice would teach the n-gram nothing.
    if n_bytes > MOST_NGRAM_BUDGET:
        raise Error(
            f"budget={budget} is more text than the n-gram's tables can hold. Use {MOST_NGRAM_BUDGET:,} or less, or "
            "model='transformer'."
        )
    return n_bytes


def _choose_trainer(model: str, data: TokenDataset, seed: int, device: "str | torch.device") -> _Trainer:
    """This is called before the clock starts, since it may import torch, which takes seconds."""
    if model == "transformer":
        return _transformer_trainer(data, seed, device)
    if str(device) not in ("auto", "cpu"):
        devices.resolve(device)  # The other models do not use the device, but a wrong one is still refused.
    vocab_size = data.tokenizer.vocab_size
    if model == "ngram":
        return partial(_train_ngram, vocab_size)
    return lambda *_: Uniform(vocab_size)


def _transformer_trainer(data: TokenDataset, seed: int, device: "str | torch.device") -> _Trainer:
    from lmexplore.probe.training import train_transformer

    resolved = devices.resolve(device)

    def trainer(text: ByteIndex, budget: int, checkpoint: Checkpoint, report: Report) -> Model:
        sample_ids, _ = text.take(min(budget, BUDGET))  # This is enough to tell which ids are rare.
        counts = np.bincount(sample_ids, minlength=data.tokenizer.vocab_size)
        bytes_per_token = text.n_bytes / len(data.ids("train"))
        return train_transformer(data, counts, bytes_per_token, budget, seed, resolved, checkpoint, report)

    return trainer


def _train_ngram(vocab_size: int, text: ByteIndex, budget: int, checkpoint: Checkpoint, report: Report) -> NGram:
    """Count larger and larger samples of the text, to get a curve. The last sample is the whole budget."""
    fractions = [budget // 2**n for n in range(_HALVINGS, 0, -1)]
    sizes = [size for size in fractions if size >= LEAST_BUDGET] + [budget]

    def report_overall(bytes_before: int, size: int, phase: str, done: int = 0, total: int | None = None) -> None:
        report(phase, bytes_before + size * done // (total or 1), sum(sizes))

    for number, size in enumerate(sizes):
        ids, _ = text.take(size)
        ngram = NGram(ids, vocab_size, report=partial(report_overall, sum(sizes[:number]), size))
        checkpoint(ngram, size)
    return ngram


def _point(bytes_read: int, block_bits: Floats, n_tokens: int, n_bytes: float, is_lossy: bool) -> Point:
    """A model's figures, from the bits that it needed for `n_tokens`, which stand for `n_bytes` of held-out text."""
    bits = math.fsum(block_bits)
    return Point(bytes_read, None if is_lossy else bits / n_bytes, bits * math.log(2) / n_tokens)


def _scale_curve(curve: list[Point], final: Point) -> tuple[Point, ...]:
    """Scale the curve so that it ends at the final score.

    The curve was measured on a sample, which is a little easier or harder than the whole held-out text. Without the
    scaling there would be a jump at its end, which would look like overfitting.
    """
    scaled = []
    for point in curve[:-1]:
        ratio = point.loss_per_token / (curve[-1].loss_per_token or 1)
        bits_per_byte = None if final.bits_per_byte is None else final.bits_per_byte * ratio
        scaled.append(Point(point.bytes_read, bits_per_byte, final.loss_per_token * ratio))
    return (*scaled, final)
