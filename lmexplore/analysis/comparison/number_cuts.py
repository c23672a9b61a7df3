"""How consistently a tokenizer cuts numbers. docs/metrics.md explains the measure.

Every tokenizer gets the same numbers, each after a space. A cut is named by how many digits stand to its right, so
that it means the same place value in numbers of any length.
"""

import re
from collections import Counter
from functools import cache
from itertools import accumulate
from statistics import fmean

import numpy as np

from lmexplore.support.errors import Error
from lmexplore.tokenization.backend import Backend

_ALL_UP_TO, _LONGEST = 4, 7  # digits
_SAMPLE = 500  # numbers of each greater length
_NOT_A_DIGIT = bytes(set(range(256)) - set(b"0123456789"))

Cuts = tuple[int, ...]  # ascending


def number_consistency(tokenizer: Backend) -> float:
    """From 0 to 1."""
    by_length = _numbers()
    has_only_single_digits = not re.search(rb"\d\d", b" ".join(tokenizer.vocabulary.pieces))
    if has_only_single_digits and _cuts(tokenizer, ["1234567890"]):  # most small vocabularies, and much quicker
        return 1.0
    every = [number for numbers in by_length[1:] for number in numbers]
    cuts = _cuts(tokenizer, [*{*every, *(number[1:] for number in every)}])
    return fmean(_mean_mark(numbers, cuts) for numbers in by_length[1:])


def _mean_mark(numbers: list[str], cuts: dict[str, Cuts]) -> float:
    """These numbers have one length. Each is marked by how many are cut like it, and by whether place value counts."""
    kept = [number for number in numbers if number in cuts]  # one that is lost has no mark
    ways = Counter(cuts[number] for number in kept)
    total = 0.0
    for number in kept:
        after_first_digit = tuple(cut for cut in cuts[number] if cut < len(number) - 1)
        total += ways[cuts[number]] * (1 if after_first_digit == cuts.get(number[1:]) else 0.5)
    return total / len(numbers) ** 2


def _cuts(tokenizer: Backend, numbers: list[str]) -> dict[str, Cuts]:
    """For each number whose digits come back."""
    try:
        encodings = tokenizer.encodings([f" {number}" for number in numbers])
    except Error:  # it has neither the digit nor an unknown token
        return {}
    digits_of = cache(lambda token: tokenizer.vocabulary.pieces[token].translate(None, _NOT_A_DIGIT))
    cuts = {}
    for number, encoding in zip(numbers, encodings, strict=True):
        groups = [*filter(None, map(digits_of, encoding.ids))]
        if b"".join(groups) == number.encode():
            cuts[number] = tuple(accumulate(map(len, groups[:0:-1])))
    return cuts


@cache
def _numbers() -> list[list[str]]:
    """The numbers of 1 digit, of 2, and so on. Each of the long ones is a shorter one with a digit in front."""
    by_length = [[*map(str, range(10 ** (n - 1) if n > 1 else 0, 10**n))] for n in range(1, _ALL_UP_TO + 1)]
    random = np.random.PCG64(0)  # whose raw output is the same in every release of numpy
    tails = [by_length[-1][draw % len(by_length[-1])] for draw in random.random_raw(_SAMPLE).tolist()]
    for _ in range(_ALL_UP_TO, _LONGEST):
        tails = [f"{1 + draw % 9}{tail}" for draw, tail in zip(random.random_raw(_SAMPLE).tolist(), tails, strict=True)]
        by_length.append(tails)
    return by_length
