"""`Corpus.mix` samples a corpus's groups, so that their bytes have chosen shares.

A mixture that repeats nothing is another selection of the same origin, so no text is copied and little is read.
"""

import math
import numbers
import re
from collections.abc import Mapping

import numpy as np

from lmexplore.corpus.origin import Origin
from lmexplore.corpus.selection import CorpusSource, Selection, union
from lmexplore.support import units
from lmexplore.support.errors import Error, NotFound, plain, quote, suggest
from lmexplore.support.progress import Report

MOST_REPEATS = 1000
_MOST_NAMED = 6  # a mixture's name gives the shares of this many groups
_NEAR_ENOUGH = 0.002  # no document is cut to make up less than this fraction of a group's bytes
_REACH = 200  # a cut moves by up to this many characters to fall between words
_SPACE = re.compile(r"\s")
# What `mix` puts after a corpus's name. A group's own name may hold one level of brackets.
_DESCRIBED = re.compile(
    r" \((?:[^()]|\([^()]*\))*"
    r"(?:%|% and [\d,]+ more| groups in equal shares| groups with exponent [^ ()]+)(?:, with repeats)?\)"
)


def mix(corpus: Selection, shares: object, n_bytes: int | None, seed: int, report: Report) -> Selection:
    corpus.origin.index(report)
    groups = corpus.groups()
    if not groups:
        raise Error(
            f"{corpus.name} has no groups to mix. Load a dict such as {{'en': english, 'hi': hindi}}, or give a "
            "folder with a subfolder for each, or use group_by_file=True, or group= for a field of records."
        )
    sizes = {name: group.n_bytes for name, group in groups.items()}
    fractions = fractions_of(shares, sizes)
    wanted = bytes_wanted(fractions, sizes, n_bytes)
    repeats = any(wanted[name] > sizes[name] for name in wanted)
    name = f"{corpus.name} ({_description(shares, fractions)}{', with repeats' * repeats})"

    parts = []
    for done, (label, size) in enumerate(wanted.items()):
        report("mixing", done, len(wanted))
        group = groups[label]
        copies, rest = divmod(size, group.n_bytes)
        taken = [group] * copies
        if rest > copies * group.n_bytes * _NEAR_ENOUGH:
            taken.append(_sample(group, rest, seed, report))
        parts += [CorpusSource(each, label, each.n_bytes, is_repeat=number > 0) for number, each in enumerate(taken)]
    if repeats:
        mixture = Selection(Origin(parts, corpus.origin.skipped), name, role=corpus.role)
        mixture.origin.index(report)
    else:
        mixture = union([part.corpus for part in parts], name, corpus.role)
    mixture.splits_by_group = mixture.is_mixture = True
    return mixture


def fractions_of(shares: object, sizes: Mapping[str, int]) -> dict[str, float]:
    """Each group's fraction of the mixture, in the order of `sizes`. A group with no share is left out."""
    shares = plain(shares)
    if isinstance(shares, Mapping):
        weights = _checked_weights(shares, sizes)
    elif _is_amount(shares) or (isinstance(shares, str) and shares == "equal"):
        exponent, largest = 0 if shares == "equal" else float(shares), max(sizes.values())
        weights = {name: (size / largest) ** exponent for name, size in sizes.items() if size}
    else:
        example = dict.fromkeys(list(sizes)[:2], 1)
        raise Error(
            f"shares={quote(shares)} is not a mixture. Give weights, as in shares={quote(example)}, "
            "or 'equal', or an exponent of 0 or more, such as 0.3."
        )
    if not any(weights.values()):
        raise Error(f"shares={quote(shares)} gives no group any text. Give a weight above 0 to a group that has some.")
    heaviest = max(weights.values())  # dividing by it first keeps the sum finite
    total = sum(weight / heaviest for weight in weights.values())
    return {name: weights[name] / heaviest / total for name in sizes if weights.get(name, 0) / heaviest}


def bytes_wanted(fractions: Mapping[str, float], sizes: Mapping[str, int], n_bytes: int | None) -> dict[str, int]:
    """How much to take of each group. With no `n_bytes`, as much as can be had without repeating any."""
    total = min(sizes[name] / fraction for name, fraction in fractions.items()) if n_bytes is None else n_bytes
    most = min(MOST_REPEATS * sizes[name] / fraction for name, fraction in fractions.items())
    if total > most:
        raise Error(
            f"n_bytes={n_bytes} would repeat a group more than {MOST_REPEATS:,} times. Use n_bytes={int(most)} or less."
        )
    return {name: max(1, round(fraction * total)) for name, fraction in fractions.items()}


def _checked_weights(shares: Mapping[object, object], sizes: Mapping[str, int]) -> dict[str, float]:
    weights = {}
    for name, weight in shares.items():
        if not isinstance(name, str) or name not in sizes:
            raise NotFound(f"There is no group {quote(name)}.{suggest(name, sizes)} Choose from {quote(list(sizes))}.")
        if not _is_amount(weight := plain(weight)):
            raise Error(f"The weight of {quote(name)} is {quote(weight)}. Give a number, 0 or more.")
        if weight and not sizes[name]:
            raise Error(f"The group {quote(name)} holds no text. Leave it out of the mixture.")
        weights[name] = float(weight)
    return weights


def _is_amount(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and 0 <= float(value) < math.inf


def without_shares(name: str) -> str:
    """A name for a narrow place: 'train (en 50%, hi 50%)' becomes 'train mixture'."""
    return _DESCRIBED.sub(" mixture", name)


def _description(shares: object, fractions: Mapping[str, float]) -> str:
    if len(fractions) > _MOST_NAMED and len(set(fractions.values())) == 1:
        return f"{len(fractions):,} groups in equal shares"
    if len(fractions) > _MOST_NAMED and not isinstance(shares, Mapping):
        return f"{len(fractions):,} groups with exponent {plain(shares)}"
    largest = sorted(fractions, key=fractions.__getitem__, reverse=True)
    named = [f"{name} {units.percent(fractions[name], 0)}" for name in largest[:_MOST_NAMED]]
    return ", ".join(named) + (f" and {len(largest) - _MOST_NAMED:,} more" if len(largest) > _MOST_NAMED else "")


def _sample(group: Selection, n_bytes: int, seed: int, report: Report) -> Selection:
    """Whole documents in a seeded order for as long as they fit, and then a stretch of the next one."""
    # Raw PCG64 output is fixed across numpy releases; Generator.permutation is not.
    draws = np.random.PCG64(seed).random_raw(len(group) + 1)
    order = np.argsort(draws[1:], kind="stable")
    n_whole = int(np.searchsorted(np.cumsum(group.sizes[order]), n_bytes, side="right"))
    missing = n_bytes - int(group.sizes[order[:n_whole]].sum())
    if missing <= n_bytes * _NEAR_ENOUGH:
        return group.select(np.sort(order[:n_whole]), group.name)
    last = group.select(order[n_whole : n_whole + 1], group.name)
    if last.n_chats:  # it is taken whole if that comes nearer, or if the group would otherwise have nothing
        n_whole += 2 * missing >= last.n_bytes or missing == n_bytes
        return group.select(np.sort(order[:n_whole]), group.name)
    stretch = _stretch(last, missing, int(draws[0]) / 2**64, report)
    return union([group.select(np.sort(order[:n_whole]), group.name), stretch], group.name)


def _stretch(document: Selection, n_bytes: int, where: float, report: Report) -> Selection:
    """`n_bytes` of one document, which is larger. `where` runs from 0 at its start to 1 at its end."""
    reach = min(_REACH, int(n_bytes * _NEAR_ENOUGH) + 1)
    start = int(where * document.n_chars * (1 - n_bytes / document.n_bytes))
    if start and (space := _SPACE.search(_text(document, start - 1, start + _REACH))):
        start += space.start()
    stop = _stop(document, start, n_bytes, report)
    if stop is None:  # the characters after `start` have fewer bytes than the average
        start, stop = 0, _stop(document, 0, n_bytes, report)
    stop = max(stop or 0, start + 1)
    low = max(start + 1, stop - reach)
    if spaces := list(_SPACE.finditer(_text(document, low, stop + 1))):
        stop = low + spaces[-1].start()
    return document.char_range(start, stop, document.name)


def _text(document: Selection, start: int, stop: int) -> str:
    stop = min(stop, document.n_chars)
    return "".join(piece.text for piece in document.between((0, start), (0, stop))) if start < stop else ""


def _stop(document: Selection, start: int, n_bytes: int, report: Report) -> int | None:
    """Where the last whole character within `n_bytes` of `start` ends, or None if the document ends first."""
    left = n_bytes
    for piece in document.between((0, start), (1, 0)):
        report("mixing", n_bytes - left, n_bytes)
        data = piece.text.encode()
        if len(data) >= left:
            return piece.offset + len(data[:left].decode(errors="ignore"))
        left -= len(data)
    return None
