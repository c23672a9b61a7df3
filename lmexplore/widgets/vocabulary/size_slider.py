"""`lm.widgets.SizeSlider`."""

from collections.abc import Iterable

from markupsafe import Markup

from lmexplore.analysis.vocabulary.curve import Curve, added_part, vocab_curve
from lmexplore.corpus.corpus import Splits
from lmexplore.support.progress import Progress
from lmexplore.tokenization.arguments import as_tokenizer
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.common.render import standalone
from lmexplore.views.tokenization.tokens import token_rows
from lmexplore.views.tokenization.typed_text import STILL_CHARS
from lmexplore.widgets.core import Given, Plan, State, Tasks, Values, draw
from lmexplore.widgets.core.arguments import give
from lmexplore.widgets.core.choices import NOTHING
from lmexplore.widgets.core.state import FIRST_TEXT
from lmexplore.widgets.core.task import given_task
from lmexplore.widgets.core.widget.screen import Screen, lone_section
from lmexplore.widgets.core.widget.traits import Trait
from lmexplore.widgets.core.widget.widget import Widget
from lmexplore.widgets.tokenization import text_box
from lmexplore.widgets.vocabulary.sizes import Sizes


class _GivenCurves(Sizes):
    train: Given[Curve]
    held_out: Given[Curve]  # the same as `train`, for a single corpus

    def tasks(self, plan: Plan) -> Tasks:
        return {"train": given_task(self.train), "held_out": given_task(self.held_out)}

    def values(self, state: State) -> Values:
        return self.slider_values(state)


def _value(state: State) -> Tokenizer:
    section = _GivenCurves.of(state)
    tokenizer, size = section.train.value.tokenizer, section.size
    assert size
    return tokenizer if size == tokenizer.vocab_size else tokenizer.resize(size)


def _still(state: State) -> Markup:
    values = _GivenCurves.of(state).slider_values(state) | {
        "sample": token_rows(state.text, [_value(state)], STILL_CHARS)
    }
    body = draw("vocabulary/size_slider.html", **values)
    return Markup(standalone(body, "common/chart.css", "vocabulary/curve.css"))


class SizeSlider(Widget):
    """A slider over every smaller size of one BPE, with the tokens that a text needs at each. It trains nothing.

    Args:
        tokenizer: A BPE, trained or loaded. For one that was extended, the slider runs over the added tokens.
        corpus: A Corpus or a list of documents, which is counted once. Splits give a curve for train and one for val.
        text: A text that is drawn as tokens at the chosen size.
        progress: True or False to show or hide a progress bar, or a function to call with each update.

    Attributes:
        size: The vocabulary size. It starts at the tokenizer's own.
        value: The tokenizer at that size, which is `tokenizer.resize(size)`. It cannot be set.
        text: The text that is drawn.
        errors: Every error message that has been shown, oldest first.

    Example:
        >>> slider = lm.widgets.SizeSlider(lm.tokenizer_from_merges([("u", "g"), ("h", "ug")]), ["hug a pug"])
        >>> slider.size = 257
        >>> slider.value.pieces("hug")
        [b'h', b'ug']
    """

    _title = "a size slider"

    size = Trait(
        lambda state: _GivenCurves.of(state).size,
        lambda state, size: _GivenCurves.of(state).at_size(state, size).show(state),
    )
    value = Trait(_value, inputs=lambda state: _GivenCurves.of(state).size)
    text = Trait(lambda state: state.text, text_box.set_text)

    def __init__(
        self, tokenizer: object, corpus: Iterable[str] | Splits, *, text: str = FIRST_TEXT, progress: Progress = None
    ) -> None:
        bpe = as_tokenizer(tokenizer)
        texts = [corpus.train, corpus.val or corpus.test] if isinstance(corpus, Splits) else [corpus, None]
        train = Given(added_part(vocab_curve(bpe, texts[0], progress=progress)))  # type: ignore[arg-type]
        held_out = train if texts[1] is None else Given(added_part(vocab_curve(bpe, texts[1], progress=progress)))

        def start(state: State) -> None:
            text_box.set_text(state, text)
            give(state, sections=(_GivenCurves(train=train, held_out=held_out, size=bpe.vocab_size),))

        super().__init__(Screen(NOTHING, lone_section(_GivenCurves, _still)), start)
