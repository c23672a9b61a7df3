"""Rank the scores of a comparison, and put the result and the reasons for caution into sentences."""

from collections.abc import Iterable, Mapping, Sequence

from lmexplore.analysis.comparison.bootstrap import TOO_CLOSE, TOO_SHORT, Difference, blocks_drawn, interval
from lmexplore.analysis.comparison.score import Score
from lmexplore.support import units
from lmexplore.support.inner import inner
from lmexplore.tokenization.spelled_specials import spellings_note

SEEN_ENOUGH_TO_WARN = 0.25  # even properly held-out text shares some boilerplate with the training text
_HOLD_OUT = " Score on text that was held out; splits.overlap() finds leaks."
_LONGEST_MEAN_WORD = 16  # in characters, with the space. English has 6, Malayalam 11 and Japanese about 50.
_NAMED_GROUPS = 3  # a longer list of groups is cut short


def ranked(scores: Iterable[Score]) -> list[Score]:
    """Sort the lossless scores, fewest tokens first. The others get no rank, since dropping text saves tokens."""
    return sorted((score for score in scores if score.lossless), key=lambda score: score.tokens)


def in_rank_order(scores: Sequence[Score]) -> list[Score]:
    """Return the ranked scores, followed by those that lose text."""
    return [*ranked(scores), *(score for score in scores if not score.lossless)]


def difference(first: Score, second: Score) -> Difference:
    pair = inner(first).resampled, inner(second).resampled
    low, high = interval(*pair)
    saving = 1 - first.tokens / second.tokens
    return Difference(first.name, second.name, saving=saving, low=low, high=high, blocks=blocks_drawn(*pair))


def format_saving(saving: float) -> str:
    """Write a saving as a percentage with no sign, and with a decimal only below 10%: '1.4%' or '23%'."""
    return units.percent(abs(saving), 1 if abs(saving) < 0.0995 else 0)


def finding(scores: Sequence[Score]) -> str:
    """Say in one sentence which tokenizer needs the fewest tokens, and by how much."""
    order = ranked(scores)
    if not order:
        subject = "Every tokenizer here" if len(scores) > 1 else scores[0].name
        return f"{subject} loses text, so there is no ranking."
    best, *others = order
    if not others:
        only = " is the only one that keeps the text whole, and" if len(scores) > 1 else ""
        return f"{best.name}{only} needs {units.count(best.tokens, 'token')}, at {best.bytes_per_token:.2f} bytes each."
    gaps = [difference(best, other) for other in others]
    if gaps[0].saving == 0:
        tied = [score.name for score in order if score.tokens == best.tokens]
        return f"{units.listed(tied)} are {TOO_CLOSE}: they need the same number of tokens, {best.tokens:,}."
    close = [gap for gap in gaps if gap.low is not None and not gap.clear]
    if close:
        than = f" than {close[0].second}" if len(close) > 1 else ""
        return (
            f"{units.listed([best.name, *(gap.second for gap in close)])} are {TOO_CLOSE}: {best.name} needs "
            f"{format_saving(close[0].saving)} fewer tokens{than} here, which could be chance."
        )
    third = f" and {format_saving(gaps[1].saving)} fewer than {gaps[1].second}" if len(gaps) > 1 else ""
    return f"{best.name} needs {format_saving(gaps[0].saving)} fewer tokens than {gaps[0].second}{third}."


def caveats(scores: Sequence[Score]) -> list[str]:
    """Say if the text is too short for an interval."""
    if len(ranked(scores)) > 1 and inner(scores[0]).resampled.tokens is None:
        return [f"The text is too short to rule out chance: {TOO_SHORT}."]
    return []


def warnings(scores: Sequence[Score]) -> list[str]:
    """Warn of a winner that loses in some group, of scoring on training text, and of spelled special tokens."""
    found = _lost_groups_warning(scores), _training_text_warning(scores), _spellings_warning(scores)
    return [warning for warning in found if warning]


def for_readers(scores: Sequence[Score], with_groups: bool = True) -> list[str]:
    """The warnings that belong under a published table, without their advice to its author."""
    found = _lost_groups_warning(scores) if with_groups else None, _training_text_warning(scores, advice="")
    return [warning for warning in found if warning]


def _spellings_warning(scores: Sequence[Score]) -> str | None:
    """Tokenizers often share their special tokens, so only the one with the most spellings is named."""
    most = max(scores, key=lambda score: inner(score).spellings.total())
    return spellings_note(most.name, inner(most).spellings) if inner(most).read_specials is None else None


def lost_groups(scores: Sequence[Score]) -> dict[str, Difference]:
    """For each group in which the overall winner is beaten, return what the group's winner saves over it.

    Clear differences come first, and larger ones before smaller.
    """
    order = ranked(scores)
    if not order:
        return {}
    gaps = {}
    for name, overall_winner in inner(order[0]).groups.items():
        group_winner = ranked(inner(score).groups[name] for score in scores)[0]
        if group_winner.tokens < overall_winner.tokens:
            gaps[name] = difference(group_winner, overall_winner)
    names = sorted(gaps, key=lambda name: (not gaps[name].clear, -gaps[name].saving))
    return {name: gaps[name] for name in names}


def _lost_groups_warning(scores: Sequence[Score]) -> str | None:
    lost = lost_groups(scores)
    if not lost:
        return None
    names = list(lost)
    gap = lost[names[0]]
    where = "There" if len(names) == 1 else f"In {names[0]},"
    if gap.clear:
        doubt = ""
    elif gap.low is None:
        doubt = ", on too little text to be sure"
    else:
        doubt = ", which could be chance"
    return (
        f"{gap.second} needs the fewest tokens overall, but loses in {_some_of(names)}. "
        f"{where} {gap.first} needs {format_saving(gap.saving)} fewer{doubt}."
    )


def _some_of(names: Sequence[str], others: str = "groups") -> str:
    if len(names) > _NAMED_GROUPS + 1:
        names = [*names[:_NAMED_GROUPS], f"{len(names) - _NAMED_GROUPS:,} other {others}"]
    return units.listed(list(names))


def is_unspaced(score: Score) -> bool:
    """Whether what lies between the text's spaces is too long to be words, as in Japanese."""
    tally = inner(score).tally
    return tally.n_chars > _LONGEST_MEAN_WORD * tally.n_words > 0


def unspaced_note(texts: Mapping[str, Score], others: str = "groups") -> list[str]:
    """For a table of tokens per word. `texts` has any one score on each text, by what the table calls that text."""
    names = [name for name, score in texts.items() if is_unspaced(score)]
    if not names:
        return []
    where = _some_of(names, others)
    return [f"Words are counted between spaces, which are rare in {where}, so tokens per word mean little there."]


def groups_or_whole(score: Score) -> Mapping[str, Score]:
    return inner(score).groups or {"this text": score}


def training_text_warnings(by_language: Mapping[str, Sequence[Score]]) -> list[str]:
    """For texts that were scored apart. Tokenizers that were trained on the same languages share a sentence."""
    seen: dict[str, dict[str, float]] = {}
    for language, scores in by_language.items():
        for name, fraction in _seen_in_training(scores).items():
            seen.setdefault(name, {})[language] = fraction
    warnings = []
    for languages in dict.fromkeys(map(tuple, seen.values())):
        names = [name for name in seen if tuple(seen[name]) == languages]
        where = "this text" if len(languages) == len(by_language) else f"the text in {_some_of(languages, 'languages')}"
        warnings.append(_trained_on(names, [each for name in names for each in seen[name].values()], where))
    return warnings


def _training_text_warning(scores: Sequence[Score], advice: str = _HOLD_OUT) -> str | None:
    where, seen = "this text", _seen_in_training(scores)
    if not seen:
        # A group can be all training text, and still be too little of the whole text to show above.
        group = _first_group_seen_in_training(scores)
        if group is None:
            return None
        where = f"the group {group}"
        seen = _seen_in_training(inner(score).groups[group] for score in scores if group in inner(score).groups)
    return _trained_on(list(seen), list(seen.values()), where) + advice


def _trained_on(names: list[str], fractions: list[float], where: str) -> str:
    was, its = ("was", "its") if len(names) == 1 else ("were", "their")
    least, most = f"{min(fractions):.0%}", f"{max(fractions):.0%}"
    amount = least if least == most else f"{least} to {most}"
    return f"{units.listed(names)} {was} trained on about {amount} of {where}, which flatters {its} figures."


def _seen_in_training(scores: Iterable[Score]) -> dict[str, float]:
    """Return the fraction of the text that each tokenizer was trained on, for those where it calls for a warning."""
    fractions = {score.name: inner(score).share_seen or 0 for score in scores}
    return {name: fraction for name, fraction in fractions.items() if fraction >= SEEN_ENOUGH_TO_WARN}


def _first_group_seen_in_training(scores: Sequence[Score]) -> str | None:
    for score in scores:
        for group, score_in_group in inner(score).groups.items():
            if (inner(score_in_group).share_seen or 0) >= SEEN_ENOUGH_TO_WARN:
                return group
    return None
