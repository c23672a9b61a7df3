"""Each check, on the lesson's own stub, on the solution, and on mistakes."""

import itertools
import math
import os
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import lmexplore as lm
from lmexplore.course import check, solution
from lmexplore.course.exercises import JUDGES
from tests.course.lessons import LESSONS, code, exercise_of, read
from tests.course.mistakes import MISTAKES

STUBS = {exercise_of(cell): cell.source for name in LESSONS for cell in code(read(name), "exercise")}


def defined(*sources):
    """Only the names that a lesson has when its exercise is reached."""
    names = {"lm": lm, "check": check, "Word": tuple, "Pair": tuple}
    for source in sources:
        exec(source, names)
    return names


def solved(name):
    return repr(solution(defined(STUBS[name])[name]))


def written(name, source):
    return defined(solved("count_pairs"), solved("merge_pair"), source)[name]


def test_the_lessons_the_checks_and_the_mistakes_cover_the_same_exercises():
    assert set(STUBS) == set(JUDGES) == {name for name, *_ in MISTAKES}


@pytest.mark.parametrize("name", STUBS)
def test_the_stub_is_not_attempted(name):
    verdict = check(defined(STUBS[name])[name])
    assert verdict.status == "not attempted" and not verdict


@pytest.mark.parametrize("name", STUBS)
def test_the_solution_is_right_when_pasted_in(name):
    assert solved(name).splitlines()[0] == STUBS[name].splitlines()[0]
    verdict = check(written(name, solved(name)))
    assert verdict.status == "right" and verdict


@pytest.mark.parametrize("name", sorted(set(STUBS) - {"premium", "is_held_out"}))
def test_the_example_in_the_stub_is_true(name):
    stub = defined(STUBS[name])[name]
    call, expected = re.search(rf"({name}\(.*\)) == (.*?)(?:, since .*)?$", stub.__doc__, re.M).groups()
    got, expected = (eval(each, {name: solution(stub), "math": math}) for each in (call, expected))
    assert got == (pytest.approx(expected) if isinstance(expected, float) else expected)


@pytest.mark.parametrize(("name", "old", "new", "hint"), MISTAKES, ids=lambda value: value[:20])
def test_a_plausible_mistake_gets_a_counterexample_and_the_hint_for_it(name, old, new, hint):
    assert old in solved(name)
    verdict = check(written(name, solved(name).replace(old, new)))
    assert verdict.status == "wrong" and not verdict
    assert name in verdict.counterexample and hint in verdict.hint
    assert verdict.counterexample in repr(verdict) and verdict.hint in repr(verdict)


def test_other_right_answers_are_right():
    def char_ids(text, alphabet):
        return np.array([(alphabet + char).index(char) for char in text])

    def count_pairs(words):
        return Counter(pair for word, times in words.items() for pair in [*itertools.pairwise(word)] * times)

    def cut_likeliest(word, probabilities):
        heads = [word[:n] for n in range(1, len(word) + 1) if word[:n] in probabilities]
        cuts = [[head, *cut_likeliest(word[len(head) :], probabilities)] for head in heads]
        return max(cuts, key=lambda cut: math.prod(map(probabilities.get, cut)), default=[])

    def all_windows(ids, block_size):
        for stop in range(block_size, len(ids)):
            yield ids[stop - block_size : stop], ids[stop - block_size + 1 : stop + 1]

    def is_held_out(document, share):
        import zlib

        return zlib.crc32(document.encode()) % 1000 < 1000 * share

    verdicts = map(check, [char_ids, count_pairs, cut_likeliest, all_windows, is_held_out])
    assert [verdict for verdict in verdicts if not verdict] == []


def test_learning_the_worked_cases_by_heart_is_wrong():
    def digit_groups(digits):
        known = {"123456": ["123", "456"], "1234": ["1", "234"], "007000": ["007", "000"]}
        return known.get(digits, [digits])

    assert check(digit_groups).status == "wrong"


def test_an_unwritten_helper_is_named():
    verdict = check(defined(STUBS["count_pairs"], solved("learn_merges"))["learn_merges"])
    assert verdict.status == "not attempted" and "count_pairs" in verdict.hint


def test_printing_in_place_of_returning_is_explained():
    def clip(text, n_bytes):
        print(text[:n_bytes])

    assert "return" in check(clip).hint and "gave None" in check(clip).counterexample


def test_changing_an_argument_is_wrong():
    def all_windows(ids, block_size):
        return [([ids.pop(0), ids[0]], ids)]

    assert "changed its arguments" in check(all_windows).counterexample


ENDLESS = {
    "on one line": "while True: pass",
    "that catches errors": "while True:\n  try: n_bytes += 1\n  except Exception: continue",
    "that catches everything": "while True:\n  try:\n   while True: pass\n  except: pass",
    "that is caught once": "try:\n  while True: pass\n except: return text[:n_bytes]",
    "in a comprehension": "return [n for n in itertools.count() if n < 0]",
    "in a generator": "while True: yield from ()",
    "in another module": "spin()",
    "that prints": "while True: print(text)",
}


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_a_loop_that_never_ends_is_stopped(body, capsys):
    names = defined(f"import functools, itertools\n@functools.cache\ndef clip(text, n_bytes):\n {body}")
    names["spin"] = defined("def spin():\n while True: pass")["spin"]
    tracer = sys.gettrace()
    assert "was stopped" in check(names["clip"]).counterexample
    assert sys.gettrace() is tracer and len(capsys.readouterr().out) < 3000


def test_an_iterator_that_never_ends_is_wrong():
    def char_ids(text, alphabet):
        return itertools.count()

    assert "gave [0, 1, 2," in check(char_ids).counterexample


def test_a_wrong_helper_is_blamed_and_not_the_right_function_that_calls_it():
    in_order = solved("count_pairs").replace("return counts", "return dict(sorted(counts.items()))")
    verdict = check(written("learn_merges", f"{in_order}\n{solved('learn_merges')}"))
    assert verdict.counterexample.startswith("count_pairs(") and "mend that first" in verdict.hint
    lossy = solved("merge_pair").replace("at += 2", "at += 3")
    assert "It calls merge_pair" in check(written("learn_merges", f"{lossy}\n{solved('learn_merges')}")).hint


NUMBERS = [  # ways to turn a document into a number
    "hash(document)",
    "hash(document.lower().encode())",
    "hash((document, 1))",
    "hash(frozenset(document.split()))",
    "sum(map(hash, document.split()))",
    "builtins.hash(document)",
    "alias(document.lower())",
    "document.__hash__()",
    "cached(document)",
    "id(document) // 112",
    "remembered.setdefault(document, random.randrange(1000))",
    "hash(int(hashlib.md5(document.encode()).hexdigest(), 16))",
    "random.Random(document).randrange(1000)",
    "uuid.uuid5(uuid.NAMESPACE_URL, document).int",
]
HELPERS = """
import builtins, functools, hashlib, random, uuid
alias, remembered, cached = hash, {}, functools.cache(lambda document: hash(document))
def is_held_out(document, share):
    return number(document) % 1000 < 1000 * share
"""


@pytest.fixture(scope="module")
def after_real_restarts():
    """For each of NUMBERS, whether two new processes agree on it. The second moves its text in memory."""
    script = f"{HELPERS}\nfor each in {NUMBERS}: print([eval(each) for document in map(''.join, TEXTS)])"
    runs = [
        subprocess.check_output(
            [sys.executable, "-c", f"room = [str(n) * 9 for n in range({seed}000)]; TEXTS = ['ab cd', 'e']\n{script}"],
            env={**os.environ, "PYTHONHASHSEED": seed},
        ).splitlines()
        for seed in "19"
    ]
    return {number: first == second for number, first, second in zip(NUMBERS, *runs, strict=True)}


@pytest.mark.parametrize("number", NUMBERS)
def test_is_held_out_is_right_only_if_it_survives_a_real_restart(number, after_real_restarts):
    names, built_in = defined(HELPERS, f"def number(document): return {number}"), hash
    verdict = check(names["is_held_out"])
    assert bool(verdict) == after_real_restarts[number] and (verdict or "restarted" in verdict.counterexample)
    assert hash is built_in is names["alias"]


def test_an_id_is_caught_even_if_a_copy_lies_near_enough_to_get_the_same_answer():
    names, built_in = defined(HELPERS, "def number(document): return id(document) >> 50"), id
    assert "restarted" in check(names["is_held_out"]).counterexample and id is built_in


def test_an_error_is_a_counterexample_and_stays_text():
    def clip(text, n_bytes):
        raise KeyError("<script>")

    html = check(clip)._repr_html_()
    assert "raised KeyError" in html and "&lt;script&gt;" in html and "<script>" not in html


@pytest.mark.parametrize("function", [check, solution])
def test_what_is_no_exercise_is_refused(function):
    def clips(text, n_bytes):
        return text

    with pytest.raises(lm.Error, match="no quotes and no call"):
        function("clip")
    with pytest.raises(lm.Error, match=r"no exercise 'clips'.*'clip'"):
        function(clips)
