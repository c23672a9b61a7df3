"""Draws a vocabulary curve, and the size on it that the explorer's slider has chosen."""

from collections.abc import Iterable

from markupsafe import Markup

from lmexplore.analysis.comparison import verdict
from lmexplore.analysis.comparison.score import Score
from lmexplore.analysis.vocabulary.curve import Curve, added_after, added_part, table_indexes
from lmexplore.support import units
from lmexplore.support.display import as_html, as_text
from lmexplore.support.inner import inner
from lmexplore.views.common.line_chart import Line, Point, line_chart
from lmexplore.views.common.painter import paint_text, tokens_of
from lmexplore.views.common.palette import colour_of, tell_apart
from lmexplore.views.common.render import render, standalone
from lmexplore.views.tokenization.typed_text import LIVE_CHARS, live_row

_FLOAT32_BYTES = 4


def finding(curve: Curve, size: int) -> Markup:
    """Says how many tokens this size needs, and what doubling it would do (or halving it, at the top of the curve)."""
    least, most = int(curve.sizes[0]), int(curve.sizes[-1])
    tokens = int(curve.tokens[size - least])
    sentence = Markup("At <b>{:,}</b> entries, {} takes <b>{}</b>.").format(
        size, curve.corpus.name, units.count(tokens, "token")
    )
    other = min(2 * size, most) if size < most else max(size // 2, least)
    if other == size:
        return sentence
    change = int(curve.tokens[other - least]) / tokens - 1
    if not change:
        return sentence + f" At {other:,} it takes the same."
    return sentence + f" At {other:,} it takes {units.percent(abs(change))} {'fewer' if change < 0 else 'more'}."


def warnings(curve: Curve) -> list[str]:
    score = inner(curve).score
    lossy = f"{curve.tokenizer.name} loses some of this text, so its figures cannot be ranked against others."
    return verdict.warnings([score]) if score.lossless else [lossy, *verdict.warnings([score])]


@as_text.register
def curve_text(curve: Curve) -> str:
    curve = added_part(curve)
    head = f"{curve.tokenizer.name} at {units.count(len(curve.sizes), 'size')}, on {curve.corpus.name}"
    head += "" if added_after(curve) is None else ". Only added entries count as rare"
    rows = [
        f"{curve.sizes[at]:9,} {curve.tokens[at]:14,} {curve.bytes_per_token[at]:12.2f} {curve.rare[at]:7.1%}"
        for at in table_indexes(curve)
    ]
    return "\n".join([head, f"{'size':>9} {'tokens':>14} {'bytes/token':>12} {'rare':>7}", *rows, *warnings(curve)])


@as_html.register
def curve_html(curve: Curve) -> str:
    curve = added_part(curve)
    line = Line(curve.sizes, curve.bytes_per_token, colour_of(curve.tokenizer))
    body = render(
        "vocabulary/curve.html",
        curve=curve,
        finding=finding(curve, curve.tokenizer.vocab_size),
        warnings=warnings(curve),
        chart=line_chart("Bytes per token against vocabulary size", [line]),
        table_indexes=table_indexes(curve),
        new_only=added_after(curve) is not None,
    )
    return standalone(body, "common/chart.css")


def at_size(
    train: Curve, held_out: Curve, size: int, width: int, scores: Iterable[Score], new_only: bool = False
) -> Markup:
    """Both curves with this size marked, and what the size costs a model whose embeddings have this `width`.

    They may be the same curve, if the text is not split. The other tokenizers in `scores` are drawn as points,
    unless they lose text. `new_only` says that `rare` counts only the entries of an extension.
    """
    others = [each for each in scores if each.tokenizer != train.tokenizer]
    tell_apart([*(each.tokenizer for each in others), train.tokenizer])
    colour = colour_of(train.tokenizer)
    lines = [
        Line(train.sizes, train.bytes_per_token, colour, "train", dashed=True),
        Line(held_out.sizes, held_out.bytes_per_token, colour, "held out"),
    ]
    if train is held_out:
        lines = [Line(train.sizes, train.bytes_per_token, colour)]
    points = [
        Point(each.vocab_size, each.bytes_per_token, colour_of(each.tokenizer), each.name)
        for each in others
        if each.lossless
    ]
    return render(
        "vocabulary/curve_at_size.html",
        train=train,
        held_out=held_out,
        at=size - int(train.sizes[0]),
        parameters=size * width,
        n_bytes=size * width * _FLOAT32_BYTES,
        width=width,
        new_only=new_only,
        chart=line_chart("Bytes per token against vocabulary size", lines, points, marker=size),
        lossy=[each.name for each in others if not each.lossless],
    )


def text_at_size(curve: Curve, text: str, size: int) -> Markup:
    """The text painted with the tokens that it has at this size."""
    merge_order, tokenizer = inner(curve).merge_order, curve.tokenizer
    ids, spans = merge_order.cut(text, size)
    tokens = tokens_of(tokenizer, ids, shown_id=merge_order.ids_at(size).item)
    row = live_row(paint_text(text, tokens, spans, LIVE_CHARS, placed=False))
    return render(
        "vocabulary/curve_text.html", name=merge_order.name_at(size), tokenizer=tokenizer, count=len(ids), painted=row
    )
