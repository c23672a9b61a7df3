"""Says how sure a ranking of probes is: what the best saves over each of the others, with its 95% interval."""

from collections.abc import Sequence

from markupsafe import Markup

from lmexplore.analysis.comparison.bootstrap import TOO_SHORT, conclusion
from lmexplore.probe.noise import ProbeDifference, difference
from lmexplore.probe.probe import Probe
from lmexplore.probe.ranking import trial_labels
from lmexplore.support import units
from lmexplore.support.display import as_html, as_text
from lmexplore.views.common.render import standalone, with_bold
from lmexplore.views.common.savings import signed, span


@as_text.register
def difference_text(gap: ProbeDifference) -> str:
    return f"<Difference: {_in_words(gap)}>"


@as_html.register
def difference_html(gap: ProbeDifference) -> str:
    return standalone(Markup('<p class="lmx-lead">{}.</p>').format(with_bold(_in_words(gap), signed(gap.saving))))


def _in_words(gap: ProbeDifference) -> str:
    sure = f"95% interval {span(gap)}, {conclusion(gap)}" if span(gap) else "too little text for an interval"
    return f"{gap.first} saves {signed(gap.saving)} of {gap.second}'s bits; {sure}"


def certainty(probes: Sequence[Probe]) -> str:
    """The intervals behind the verdict, and what they allow for. It is empty if there is nothing to say."""
    names = trial_labels(probes)
    means = [f"{trial.n_seeds} seeds for {name}" for trial, name in names.items() if trial.n_seeds > 1]
    sentences = [f"The verdict takes the mean of {units.listed(means)}."] if means else []
    if len(names) > 1:
        best, *others = names
        gaps = [difference(best, each, names) for each in others]
        savings = units.listed([f"{span(gap)} of {gap.second}'s bits" for gap in gaps])
        seed = " and for the seed" if any(trial.seed_error for trial in names) else ""
        sentences.append(
            f"With 95% confidence, allowing for the choice of held-out text{seed}, {names[best]} saves {savings}."
            if span(gaps[0])
            else f"The held-out text is too short to rule out chance: {TOO_SHORT}."
        )
    return " ".join(sentences)
