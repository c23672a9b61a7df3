"""What is read from the training text before any trainer runs: its characters or words."""

from collections import Counter

import regex

from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.blocks import Cut, blocks
from lmexplore.corpus.streaming.chunks import chunks
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import build_engine
from lmexplore.tokenization.pre_tokenizing import matches
from lmexplore.tokenization.spec.added_tokens import special_token, spelling_finder
from lmexplore.tokenization.spec.model import bpe_model
from lmexplore.tokenization.spec.safe_cuts import safe_cut_around
from lmexplore.tokenization.training.pipeline import drops_spaces, pipeline, spelled_in_bytes
from lmexplore.tokenization.training.settings import Settings

_WORD = regex.compile(r"\P{White_Space}+")  # whitespace as the engine knows it; str.split counts four more characters
_LONGEST_MATCH = 256


def count_text(corpus: Selection, settings: Settings, report: Report) -> Counter[str]:
    """Words for a word tokenizer, and characters for the others. It is empty where bytes are the alphabet."""
    counts, done = Counter[str](), 0
    if spelled_in_bytes(settings):
        return counts
    normalizer = build_engine(pipeline(settings, bpe_model({}))).normalizer
    safe = max(Cut.SPACE if normalizer or settings.kind == "word" else Cut.ANYWHERE, specials_cut(settings))
    for chunk in chunks(corpus.pieces(), safe):
        report("reading", done, corpus.n_chars)
        done += int(chunk.lengths.sum())
        for text in (part for whole in chunk.joined(safe).texts for part in between_specials(settings, whole)):
            text = normalizer.normalize_str(text) if normalizer else text
            counts.update(_WORD.findall(text) if settings.kind == "word" else text)
    if drops_spaces(settings):
        return Counter({token: n for token, n in counts.items() if _WORD.match(token)})
    return counts


def between_specials(settings: Settings, text: str) -> list[str]:
    """The texts to learn from. With `read_specials`, a special token's spelling is left out, and divides its text."""
    return spelling_finder(settings.specials).split(text) if settings.read_specials else [text]


def specials_cut(settings: Settings) -> Cut:
    """The lowest grade of cut after which `between_specials` still finds every spelling."""
    return safe_cut_around([special_token(each, 0) for each in settings.specials if settings.read_specials])


def pattern_matches(corpus: Selection, settings: Settings, report: Report) -> bool:
    """Whether a user's regular expression matches anywhere. The search ends at the first match."""
    normalizer = build_engine(pipeline(settings, bpe_model({}))).normalizer
    done, before = 0, ""
    for block in blocks(corpus.pieces()):
        report("trying the pattern", done, corpus.n_chars)
        text = before + block.text  # a match may reach across a cut
        if matches(str(settings.pattern), normalizer.normalize_str(text) if normalizer else text):
            return True
        done, before = done + len(block.text), "" if block.cut == Cut.END else block.text[-_LONGEST_MATCH:]
    return False
