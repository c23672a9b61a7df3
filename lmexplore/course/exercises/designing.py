"""Lesson 9: extending, pruning and balancing."""

from random import Random

from lmexplore.course import solutions
from lmexplore.course.attempt import Attempt
from lmexplore.course.exercises.random_inputs import numbers, random_cases


def new_row(attempt: Attempt) -> None:
    table = [[1.0, 0.0], [5.0, 4.0], [3.0, 2.0]]
    attempt.gives([1], table, expected=[5.0, 4.0], hint="Use only the rows of these ids, and return one row.")
    attempt.gives([0, 1], table, expected=[3.0, 2.0], hint="Take the mean of each column, and not its sum.")
    attempt.gives([0, 0, 0, 1], table, expected=[2.0, 1.0], hint="An id counts each time that it occurs.")

    def draw(random: Random) -> tuple[list[int], list[list[float]]]:
        return numbers(random, 4, 1, 4), [[12.0 * each for each in numbers(random, 9, 3, 3)] for _ in range(4)]

    attempt.agrees_with(solutions.new_row, random_cases(draw), "A row may have any number of columns.")


def droppable(attempt: Attempt) -> None:
    attempt.gives([("u", "g")], expected={"ug"}, hint="Return a set of the joined tokens. Single letters always stay.")
    attempt.gives([("u", "g"), ("ug", "s")], expected={"ugs"}, hint="A token that another is built from must stay.")
    attempt.gives([("u", "g"), ("h", "ug")], expected={"hug"}, hint="A part may be on the left or on the right.")
    hint = "What counts is the two parts of a merge, and not the letters that a token contains."
    attempt.gives([("h", "u"), ("u", "g"), ("hu", "g")], expected={"ug", "hug"}, hint=hint)

    def draw(random: Random) -> tuple[list[tuple[str, str]]]:
        tokens, merges = [*"abc"], dict[str, tuple[str, str]]()
        for _ in range(random.randint(1, 6)):
            pair = random.choice(tokens), random.choice(tokens)
            merges.setdefault("".join(pair), pair)
            tokens.append("".join(pair))
        return ([*merges.values()],)

    attempt.agrees_with(solutions.droppable, random_cases(draw), "Any later merge may use a token.")


def fair_pair(attempt: Attempt) -> None:
    attempt.gives({"x": [*"abcbc"]}, expected=("b", "c"), hint="Count the pairs of neighbours, and take the commonest.")
    hint = "Only the group with most tokens chooses, however common a pair is in the others."
    attempt.gives({"x": [*"abab"], "y": [*"cdefg"]}, expected=("c", "d"), hint=hint)
    hint = "Count a group's tokens, and not its letters."
    attempt.gives({"x": ["long", "words"], "y": [*"cde"]}, expected=("c", "d"), hint=hint)

    def draw(random: Random) -> tuple[dict[str, list[str]]]:
        return ({name: random.choices("abc", k=random.randint(2, 8)) for name in "xyz"},)

    attempt.agrees_with(solutions.fair_pair, random_cases(draw), "Of equal groups or pairs, take the one met first.")


JUDGES = (new_row, droppable, fair_pair)
