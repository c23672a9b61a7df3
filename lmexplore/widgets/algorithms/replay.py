"""A section of the Tokenizers tab: a replay of BPE's merges, with a player. MergePlayer shows it too."""

from dataclasses import replace
from typing import NamedTuple, Self

from lmexplore.analysis.algorithms.replay import MOST_STEPS, Replay
from lmexplore.support.errors import choice, whole_number
from lmexplore.views.algorithms.replay import TIES, finding, start_view, step_view
from lmexplore.widgets.core import (
    Call,
    CallTask,
    Form,
    Item,
    Lines,
    Plan,
    Section,
    State,
    Tasks,
    Values,
    Variable,
    evaluate,
)
from lmexplore.widgets.core.steps import SPLITS, split_named


class Example(NamedTuple):
    label: str
    words: dict[str, int] | None  # None for the train split
    ties: str  # the rule for ties that gives the published answer


EXAMPLES = {
    "train": Example("The train split", None, "tokenizers"),
    "course": Example("Hugging Face course", {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}, "first"),
    "minbpe": Example("minbpe", {"aaabdaaabac": 1}, "first"),
    "cs336": Example("Stanford CS336", {"low": 5, "lower": 2, "widest": 3, "newest": 6}, "greatest"),
}
REPLAY = Variable("replay")


class WatchBpe(Section, name="replay", tab="tokenizers", title="Watch BPE learn", aside="one merge at a time"):
    text: str = "train"
    ties: str = "tokenizers"
    steps: int = 200
    step: int = 1  # how many merges have been made

    def tasks(self, plan: Plan) -> Tasks:
        words = EXAMPLES[self.text].words
        call = Call("replay_merges", words or split_named("train"), steps=self.steps, ties=self.ties)
        inputs = {} if words else {SPLITS: plan.splits}
        return {"replay": CallTask(call, call, inputs, "Replaying merges", self.name)}

    def values(self, state: State) -> Values:
        replay = self.result(state, "replay")
        step = evaluate(self._current_step(replay), {REPLAY: replay}) if replay else None
        return {
            "texts": {key: example.label for key, example in EXAMPLES.items()},
            "rules": {key: rule.removeprefix("the ") for key, rule in TIES.items()},
            "step": step,
            "view": replay and step and (step_view(step) if self.step else start_view(replay)),
            "number_shown": step and min(self.step, step.number),
            "total": replay is not None and finding(replay),
        }

    def code(self, state: State) -> Lines:
        replay = self.result(state, "replay")
        if replay is None:
            return {}
        lines = {"replay": state.runner.call(self.own_tasks(state)["replay"])}
        if len(replay) and self.step:
            lines["step"] = self._current_step(replay)
        return lines

    def on_set(self, state: State, form: Form) -> Self:
        text, ties = choice("Text", form.text("text"), EXAMPLES), choice("Ties", form.text("ties"), TIES)
        steps = whole_number("Merges", form.whole_number("steps", "Merges"), 1, MOST_STEPS)
        if text != self.text:
            return replace(self, text=text, ties=EXAMPLES[text].ties, steps=steps, step=1)
        return replace(self, ties=ties, steps=steps)

    def on_step(self, state: State, form: Form) -> Self:
        replay = self.result(state, "replay")
        most = self.steps if replay is None else len(replay)
        return replace(self, step=whole_number("Merge", form.whole_number("step", "Merge"), 0, most))

    def _current_step(self, replay: Replay) -> Item:
        """Before any merge it is the first, which knows what the words were like."""
        return Item(REPLAY, max(min(self.step, len(replay)) - 1, 0))
