"""A replay of BPE's merges as a page of its own, with a player."""

from pathlib import Path

from lmexplore.analysis.algorithms.replay import Replay
from lmexplore.support.atomic import Location, write_file
from lmexplore.support.display import as_file
from lmexplore.support.errors import Error
from lmexplore.views.algorithms.replay import TIES, finding, start_view, step_view
from lmexplore.views.common.render import ROOT_CLASSES, render
from lmexplore.views.playground.one_file import joined, packed, page_path, whole_page

MOST_SAVED_STEPS = 2000  # the page holds each step drawn in full


@as_file.register
def save_replay(replay: Replay, path: Location) -> Path:
    target = page_path(path)
    if not replay:
        raise Error(f"{finding(replay)} Give replay_merges a text with longer words, and save that.")
    if len(replay) > MOST_SAVED_STEPS:
        raise Error(
            f"The replay has {len(replay):,} merges, and a page holds at most {MOST_SAVED_STEPS:,}. "
            f"Replay it with steps={MOST_SAVED_STEPS} or fewer."
        )
    steps = [start_view(replay), *map(step_view, replay)]
    values = {"finding": finding(replay), "rule": TIES[replay.ties], "first": steps[0], "data": packed(steps)}
    body = render("playground/player.html", classes=ROOT_CLASSES, replay=replay, **values)
    write_file(
        target, whole_page("Watch BPE learn", body, joined("playground/page/player.js"), "algorithms/replay.css")
    )
    return target
