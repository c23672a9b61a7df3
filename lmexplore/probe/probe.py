"""Probe: a small fitted model, with its scores."""

import math
import numbers
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lmexplore.batching.dataset import TokenDataset
from lmexplore.probe.held_out import HeldOut
from lmexplore.probe.model import Floats, Model, iter_bits, sample_ids
from lmexplore.probe.pieces import Pieces
from lmexplore.support import units
from lmexplore.support.display import Displayed
from lmexplore.support.errors import Error, quote, valid_text, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, Report, reporting, silent
from lmexplore.tokenization.tokenizer import Tokenizer

MOST_GENERATED = 1_000_000


class Point(NamedTuple):
    """One point of `probe.curve`: the scores at some time in training, estimated from a sample of the held-out text.

    Attributes:
        bytes_read: The bytes of training text that the model had read by then.
        bits_per_byte: Its bits per byte, or None if the tokenizer loses text.
        loss_per_token: Its mean loss, in nats.
    """

    bytes_read: int
    bits_per_byte: float | None
    loss_per_token: float


@dataclass(frozen=True, eq=False)
class Fitted:
    """What a Probe wraps: the model, and what it was trained and scored on."""

    model: Model
    data: TokenDataset
    held_out: HeldOut
    pieces: Pieces
    piece_bits: Floats  # (pieces,) the bits that it needed for each piece of the held-out text

    @property
    def block_bits(self) -> Floats:
        return np.bincount(self.pieces.block_of, self.piece_bits).astype(np.float64)

    @property
    def start_ids(self) -> list[int]:
        """The ids to put before a text. It is taken as a new document, and in training those followed an eos."""
        eos = inner(self.data).streams["train"].eos
        return [] if eos is None else [eos]

    def sample(
        self, prompt: str, tokens: int, seed: int, temperature: float, report: Report = silent
    ) -> tuple[list[int], list[int]]:
        """Continue a prompt. Returns the prompt's ids, and the ids that the model added."""
        tokenizer = self.data.tokenizer
        given = tokenizer.encode(valid_text("The prompt", prompt))
        tokens, seed = whole_number("tokens", tokens, 0, MOST_GENERATED), whole_number("seed", seed)
        temperature = checked_temperature(temperature)
        unused_ids = list(inner(tokenizer).vocabulary.unused_ids)
        return given, sample_ids(self.model, self.start_ids + given, tokens, seed, temperature, unused_ids, report)

    def decode_continuation(self, prompt: str, given: list[int], added: list[int]) -> str:
        """The prompt with the added ids as text. All the ids are decoded together, since a decoder may add a space."""
        decode = inner(self.data.tokenizer).decode
        return prompt + decode(given + added)[len(decode(given)) :]


@dataclass(frozen=True, eq=False, repr=False)
class Probe(Displayed):
    """A small language model, and its scores on every held-out token. Get one from `lm.fit_probe(data)`.

    The scores compare tokenizers at this small scale. They do not predict how a large model would do.

    Attributes:
        model: 'transformer', 'ngram' or 'uniform'.
        bits_per_byte: The bits that the model needs for a byte of held-out text. Lower is better. It is None if the
            tokenizer loses text, and `note` then says why.
        loss_per_token: The mean cross-entropy, in nats. It cannot be compared between tokenizers.
        tokens: The number of held-out tokens that were scored, including each eos.
        budget: The bytes of training text that the model read.
        parameters: The number of the transformer's weights, or of the n-grams that are stored.
        seconds: The time that fitting and scoring took.
        curve: The learning curve. Each point has `bytes_read`, `bits_per_byte` and `loss_per_token`.
        seed: The seed that `fit_probe` was given.
    """

    model: str
    bits_per_byte: float | None
    loss_per_token: float
    tokens: int
    budget: int
    parameters: int
    seconds: float
    curve: tuple[Point, ...]
    seed: int
    _inner: Fitted

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer of the dataset that the model was trained on."""
        return self._inner.data.tokenizer

    @property
    def note(self) -> str | None:
        """If `bits_per_byte` is None, a message that says why. Otherwise None."""
        return self._inner.held_out.why_lossy

    @property
    def bzip2(self) -> float | None:
        """A baseline: the bits per byte that bzip2 needs for the held-out text, without seeing the training text."""
        return self._inner.held_out.bzip2

    def generate(
        self, prompt: str = "", tokens: int = 100, seed: int = 0, temperature: float = 1.0, *, progress: Progress = None
    ) -> str:
        """Let the model continue a text.

        Args:
            prompt: The text to continue. It is taken as the start of a document.
            tokens: How many tokens to add.
            seed: Decides the random draws.
            temperature: 1 draws from the model's own probabilities. Less gives safer text, and 0 always takes the
                likeliest token.
            progress: True or False to show or hide a progress bar, or a function that is given each update.

        Returns:
            The prompt followed by the new text.

        Example:
            >>> splits = lm.Splits(["the cat sat on the mat. " * 20], ["the cat sat."])
            >>> probe = lm.fit_probe(lm.TokenDataset(splits, lm.train_tokenizer(splits.train, "byte")), "ngram")
            >>> probe.generate("the c", tokens=18, temperature=0)
            'the cat sat on the mat.'
        """
        with reporting(progress, "Generating") as report:
            given, added = self._inner.sample(prompt, tokens, seed, temperature, report)
            return self._inner.decode_continuation(prompt, given, added)

    def surprise(self, text: str, *, progress: Progress = None) -> Floats:
        """Measure how unexpected each token of a text is to the model.

        Args:
            text: Any text. It is taken as the start of a document.
            progress: True or False to show or hide a progress bar, or a function that is given each update.

        Returns:
            An array with a number of bits for each token of `tokenizer.encode(text)`: -log2 of its probability.

        Example:
            >>> splits = lm.Splits(["the cat sat on the mat. " * 20], ["the cat sat."])
            >>> probe = lm.fit_probe(lm.TokenDataset(splits, lm.train_tokenizer(splits.train, "byte")), "ngram")
            >>> text = "the cat sat on the hat."
            >>> text[probe.surprise(text).argmax() :]  # from the most surprising byte on
            'hat.'
        """
        start_ids = self._inner.start_ids
        ids = np.array(start_ids + self.tokenizer.encode(text), np.int64)
        with reporting(progress, "Scoring") as report:
            bits = iter_bits(self._inner.model, ids, report, self.tokenizer.name)
            return np.concatenate([np.empty(0), *bits])[len(start_ids) :]

    def __repr__(self) -> str:
        figure = "no bits per byte" if self.bits_per_byte is None else f"{self.bits_per_byte:.3f} bits per byte"
        note = f". {self.note}" if self.note else ""
        return (
            f"<Probe {self.model} on {self.tokenizer.name}: {figure}, {self.loss_per_token:.3f} nats per token, "
            f"{units.count(self.parameters, 'parameter')}{note}>"
        )


def checked_temperature(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise Error(
            f"temperature={quote(value)} is not a number of 0 or more. Use 1 for the model's own probabilities, less "
            "for safer text, and 0 for the likeliest token every time."
        )
    return float(value)
