from itertools import product

import pytest
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

import lmexplore as lm


def consistency(tokenizer):
    return lm.compare(tokenizer, ["a"])[0].number_consistency


def cutting_at(pattern, *more):
    """It has every group of up to three digits, so the pattern alone decides where numbers are cut."""
    groups = ["".join(digits) for n in (1, 2, 3) for digits in product("0123456789", repeat=n)]
    engine = Tokenizer(models.WordLevel({each: n for n, each in enumerate(["?", " ", *groups, *more])}, "?"))
    engine.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), "isolated")
    return engine


FROM_THE_RIGHT = r"\d{1,3}(?=(?:\d{3})*(?!\d))"


def test_the_usual_ways_come_out_in_order(gpt2):
    assert consistency(cutting_at(r"\d")) == consistency(cutting_at(FROM_THE_RIGHT)) == 1
    # From the left, the numbers of two and three digits get a whole mark, and those of four to seven get half.
    assert consistency(cutting_at(r"\d{1,3}")) == pytest.approx((2 + 4 * 0.5) / 6)
    assert round(consistency(gpt2), 2) == 0.42


def test_one_number_that_is_cut_unlike_its_neighbour_lowers_it():
    # Of the 9,000 with four digits, 8,999 are like 8,999, and one is like itself and has its tail cut as before.
    expected = (5 + (8999**2 + 1) / 9000**2) / 6
    assert consistency(cutting_at(rf"(?<!\d)1234(?!\d)|{FROM_THE_RIGHT}", "1234")) == pytest.approx(expected, abs=1e-9)


def test_single_digits_are_consistent_and_a_lost_number_has_no_mark(trained):
    assert consistency(trained["byte"]) == 1
    assert consistency(lm.train_tokenizer(["no digits"], "char")) == 0
    assert consistency(lm.train_tokenizer(["12 2"], "word")) == pytest.approx(1 / 90**2 / 6)
