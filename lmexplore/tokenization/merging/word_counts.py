"""Counts the words that a tokenizer's model is given for a corpus, spelled as its entries are."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.corpus.streaming.chunks import chunks
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import build_engine
from lmexplore.tokenization.spec.added_tokens import special_token, spelling_finder
from lmexplore.tokenization.spec.model import bpe_model
from lmexplore.tokenization.spec.safe_cuts import safe_cut_around, safe_cut_for_words
from lmexplore.tokenization.spec.spec import Spec

_TEXTS_PER_REPORT = 4096


class WordSplitter:
    """A spec's normaliser and pre-tokenizer. Its added tokens and the spellings in `hidden` are left out of a text."""

    def __init__(self, spec: Spec, hidden: Sequence[str] = ()) -> None:
        engine = build_engine(spec.with_model(bpe_model({})).with_added_tokens([]))
        self._normalizer, self._pre_tokenizer = engine.normalizer, engine.pre_tokenizer
        skipped = [*hidden, *(token.content for token in spec.added_tokens if not token.special)]
        self._skipped = spelling_finder(skipped) if skipped else None
        self.safe_cut = max(safe_cut_for_words(spec), safe_cut_around([special_token(each, 0) for each in hidden]))

    def words(self, text: str) -> list[str]:
        words = []
        for part in filter(None, self._skipped.split(text) if self._skipped else [text]):
            part = self._normalizer.normalize_str(part) if self._normalizer else part
            words += [word for word, _ in self._pre_tokenizer.pre_tokenize_str(part)] if self._pre_tokenizer else [part]
        return words

    def count(self, corpus: Selection, report: Report) -> Counter[str]:
        """The pattern is slow, so the text is first divided at every safe cut, and each distinct part is split once."""
        parts, counts = self._count_parts(corpus, report), Counter[str]()
        for done, (part, count) in enumerate(parts.items()):
            if len(part) > 100 or not done % _TEXTS_PER_REPORT:
                report("finding words", done, len(parts))
            for word in self.words(part):
                counts[word] += count
        return counts

    def _count_parts(self, corpus: Selection, report: Report) -> Counter[str]:
        # For superwords, a cut at a space in every block loses one pair in a thousand, and saves joining the blocks.
        safe = Cut.SPACE if self.safe_cut == Cut.UNCROSSED else self.safe_cut
        parts, done = Counter[str](), 0
        for chunk in chunks(corpus.pieces(), safe):
            report("reading", done, corpus.n_chars)
            done += int(chunk.lengths.sum())
            joined = chunk.joined(safe)
            if self.safe_cut > Cut.SPACE:
                parts.update(joined.texts)
                continue
            distinct, indices, _ = joined.words
            parts.update(dict(zip(distinct, np.bincount(indices, minlength=len(distinct)).tolist(), strict=True)))
            parts.update(joined.texts[index] for index in joined.of_several)
        return parts
