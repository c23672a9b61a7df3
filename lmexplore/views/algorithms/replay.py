"""Draws BPE training: every step as a table, and one step in full."""

from itertools import accumulate

from markupsafe import Markup

from lmexplore.analysis.algorithms.replay import Replay, Step
from lmexplore.analysis.algorithms.simple_bpe import Pair, Word, merged
from lmexplore.support import units
from lmexplore.support.display import as_html, as_text
from lmexplore.views.common.characters import readable
from lmexplore.views.common.render import render, standalone
from lmexplore.views.common.text_table import aligned

ROWS = 40
TIES = {"first": "the pair met first", "greatest": "the greatest pair", "tokenizers": "the smallest ids"}

Highlighted = list[tuple[bytes, bool]]  # a word's pieces, each with whether the merge touches it


def finding(replay: Replay) -> str:
    if not replay:
        return f"There is no pair to merge in {replay.source}: every word is one byte."
    merges = units.count(len(replay), "merge")
    verb = "takes" if len(replay) == 1 else "take"
    return f"{merges} {verb} {replay.source} from {replay.n_bytes:,} tokens to {replay[-1].tokens:,}."


def is_tie(step: Step) -> bool:
    return any(count == step.count for _, count in step.runners_up[:1])


def _before_merge(word: Word, pair: Pair) -> Highlighted:
    """The merge touches the pieces on both sides of each boundary that it removes."""
    ends = list(accumulate(map(len, word)))
    removed = set(ends) - set(accumulate(map(len, merged(word, pair))))
    return [(piece, end in removed or end - len(piece) in removed) for piece, end in zip(word, ends, strict=True)]


def _after_merge(word: Word, pair: Pair) -> Highlighted:
    return [(piece, piece == b"".join(pair)) for piece in merged(word, pair)]


def start_view(replay: Replay) -> Markup:
    """The words before any merge. The replay must have a step."""
    return render("algorithms/replay_start.html", replay=replay, step=replay[0])


def step_view(step: Step) -> Markup:
    return render(
        "algorithms/replay_step.html",
        step=step,
        rule=TIES[step.ties] if is_tie(step) else None,
        sample=[(_before_merge(word, step.pair), _after_merge(word, step.pair)) for word in step.before],
        examples=[(_before_merge(word, step.pair), times) for word, times in step.examples],
    )


@as_html.register
def step_html(step: Step) -> str:
    return standalone(step_view(step), "algorithms/replay.css")


@as_html.register
def replay_html(replay: Replay) -> str:
    body = render("algorithms/replay.html", replay=replay, finding=finding(replay), rule=TIES[replay.ties], rows=ROWS)
    return standalone(body, "algorithms/replay.css")


@as_text.register
def replay_text(replay: Replay) -> str:
    lines = [f"{finding(replay)} Ties go to {TIES[replay.ties]}."]
    if replay:
        table = [["", "pair", "count", "runner-up"], *map(_text_row, replay[:ROWS])]
        lines.append(aligned(table, right=(0, 2)))
    if len(replay) > ROWS:
        lines.append(f"and {len(replay) - ROWS:,} more")
    return "\n".join(lines)


def _text_row(step: Step) -> list[str]:
    runner_up = ""
    if step.runners_up:
        pair, count = step.runners_up[0]
        runner_up = f"{_pair_text(pair)} {count:,}{' (a tie)' if is_tie(step) else ''}"
    return [str(step.number), _pair_text(step.pair), f"{step.count:,}", runner_up]


def _pair_text(pair: Pair) -> str:
    return " + ".join(map(readable, pair))
