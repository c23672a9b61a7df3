"""Lesson 5: finding leaks, and a split that cannot make them."""

import math
from random import Random

from lmexplore.course import solutions
from lmexplore.course.attempt import Attempt, Wrong, brief, quietly
from lmexplore.course.exercises.random_inputs import letters, random_cases
from lmexplore.course.restart import Reread, restarted


def find_copies(attempt: Attempt) -> None:
    attempt.gives(["a cat", "a dog"], ["a fox", "a cat"], expected=[1], hint="Return a list of positions in val.")
    attempt.gives(["a cat"], ["A Cat"], expected=[0], hint="Put both sides in one case before you compare them.")
    attempt.gives(
        ["A  cat\n"], ["a cat"], expected=[0], hint="Tidy train as well. str.split() evens out all whitespace."
    )
    attempt.gives(["a cat"], ["a cat", "a cat"], expected=[0, 1], hint="Report each copy, at its own position.")
    attempt.gives(["the rapid cat"], ["rapid cat", "therapid cat"], expected=[], hint="A copy has all the same words.")
    attempt.gives(["a cat saw a dog"], ["a dog saw a cat"], expected=[], hint="A copy has its words in the same order.")
    cases = random_cases(lambda random: tuple([letters(random, "aAb \n", 3) + "." for _ in range(3)] for _ in "ab"))
    attempt.agrees_with(solutions.find_copies, cases, "Two documents are copies if their lower-case words are equal.")


def shared_runs(attempt: Attempt) -> None:
    attempt.gives(
        ["a b c"], ["x a b"], 2, expected=0.5, hint="'x a b' has two runs of two words. Did you reach the last one?"
    )
    attempt.gives(["a b"], ["a b a b"], 2, expected=2 / 3, hint="A run of val counts each time it occurs.")
    attempt.gives(["a b", "c d"], ["b c"], 2, expected=0.0, hint="No run reaches from one document into the next.")
    attempt.gives(["ba bc"], ["a b"], 2, expected=0.0, hint="Compare whole words, not stretches of characters.")
    attempt.gives(["ab c"], ["a bc"], 2, expected=0.0, hint="Keep a run's words apart, as a tuple does.")
    attempt.gives(["a b"], ["a"], 2, expected=0.0, hint="If val has no run of n words, return 0.")

    def draw(random: Random) -> tuple[list[str], list[str], int]:
        train, val = ([" ".join(letters(random, "abc", 6)) for _ in range(2)] for _ in range(2))
        return train, val, random.randint(1, 3)

    attempt.agrees_with(
        solutions.shared_runs, random_cases(draw), "Pool the runs of all val's documents, then divide once."
    )


def is_held_out(attempt: Attempt) -> None:
    """Many functions are right, so this judges what they must have in common."""
    documents = [f"This is document number {number}, and it ends here." for number in range(1000, 2000)]
    few = documents[:100]
    with quietly():
        first = _held(attempt, few, 0.5)
        if moved := sorted(first ^ _held(attempt, few[::-1], 0.5)):
            hint = "Use nothing but the text: no random numbers, and no count of calls."
            attempt.fail((moved[0], 0.5), "gave another answer when asked again", hint)
        with restarted(attempt.function):
            again = {str(each) for each in _held(attempt, [*map(Reread, few[::-1])], 0.5)}
        if moved := sorted(first ^ again):
            hint = "hash() and id() of a str change in each process, and remembered answers are lost. Use hashlib."
            attempt.fail((moved[0], 0.5), "gave another answer as if Python had restarted", hint)
        for share in (0.3, 0.02, 0.0, 1.0):
            held, n = len(_held(attempt, documents, share)), len(documents)
            if abs(held - share * n) > 5 * math.sqrt(n * share * (1 - share)):  # five standard deviations
                raise Wrong(
                    f"With share={share}, {attempt.name} held out {held:,} of {n:,} documents such as "
                    f"{documents[0]!r}, and should hold out about {round(share * n):,}.",
                    "Turn a hash of the whole text into a number from 0 up to 1, and compare that with share.",
                )


def _held(attempt: Attempt, documents: list[str], share: float) -> set[str]:
    held = set()
    for document in documents:
        answer = attempt.answer((document, share), "hashlib.sha256 takes bytes, so encode the document first.")
        if answer not in (True, False):
            attempt.fail((document, share), f"gave {brief(answer)}", "Return True or False.")
        if answer:
            held.add(document)
    return held


JUDGES = (find_copies, shared_runs, is_held_out)
