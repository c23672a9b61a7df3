"""The two kinds of BPE that need our own merge loop: one that balances groups, and one with superwords."""

from collections.abc import Sequence
from dataclasses import replace

from lmexplore.corpus.selection import Selection
from lmexplore.support.progress import Report
from lmexplore.tokenization.merging.growing_bpe import GrowingBpe
from lmexplore.tokenization.merging.word_counts import WordSplitter
from lmexplore.tokenization.spec.added_tokens import UNK
from lmexplore.tokenization.spec.model import Model
from lmexplore.tokenization.training.pipeline import pipeline
from lmexplore.tokenization.training.settings import Settings


def before_superwords(settings: Settings, least_size: int) -> Settings:
    """The settings of the first stage, which learns only within words."""
    size = settings.vocab_size or 0
    first_size = max(size - round(settings.superwords * size), min(least_size, size))
    return replace(settings, superwords=0, vocab_size=first_size)


def carry_on(model: Model, settings: Settings, groups: Sequence[Selection], report: Report) -> Model:
    """Add merges to a byte-level BPE until it has the size of the settings, with the words of their pattern."""
    spec = pipeline(settings, model).with_added_tokens([])
    splitter = WordSplitter(spec, settings.specials if settings.read_specials else ())
    longest = settings.max_token_length
    bpe = GrowingBpe(spec, reserved=(*settings.specials, UNK))
    bpe.learn(
        [splitter.count(group, report) for group in groups],
        (settings.vocab_size or 0) - len(settings.specials) - model.n_entries,
        report,
        may_join=lambda left, right: longest is None or len(left + right) <= longest,
        min_frequency=settings.min_frequency,
    )
    return bpe.spec.model
