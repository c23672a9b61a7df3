"""The loop is held to one that counts everything again for each merge, to published examples and to the library."""

from collections import Counter
from itertools import count, pairwise

from hypothesis import given
from hypothesis import strategies as st

from lmexplore.support.progress import silent
from lmexplore.tokenization.merging.merge_loop import learn_merges


def ours(groups, n, least=1, refused=()):
    made, ids = [], count(256)
    learn_merges(groups, n, lambda *pair: None if pair in refused else made.append(pair) or next(ids), silent, least)
    return made


def slowly(groups, n, least, refused):
    made, groups = [], [[*group.items()] for group in groups]
    for token in map(chr, range(256, 256 + n)):
        for group in sorted(groups, key=lambda group: -sum(len(word) * times for word, times in group)):
            counts = Counter(pair for word, times in group for pair in [*pairwise(map(ord, word))] * times)
            if ranked := sorted((-times, p) for p, times in counts.items() if times >= least and p not in refused):
                break
        else:
            break
        made.append(pair := ranked[0][1])
        groups = [[(word.replace("".join(map(chr, pair)), token), times) for word, times in group] for group in groups]
    return made


words = st.dictionaries(st.text("aab", max_size=12) | st.text("abcd", max_size=6), st.integers(1, 4), max_size=8)


@given(st.lists(words, min_size=1, max_size=3), st.integers(1, 3), st.sampled_from([(), [(97, 97)], [(97, 98)]]))
def test_it_agrees_with_counting_everything_again(groups, least, refused):
    assert ours(groups, 25, least, refused) == slowly(groups, 25, least, refused)


def test_the_hugging_face_courses_merges():
    merges = ours([{"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}], 3)
    assert merges == [(ord("u"), ord("g")), (ord("u"), ord("n")), (ord("h"), 256)]


def test_carrying_a_bpe_on_gives_the_librarys_larger_one(prose, trained):
    assert trained["bpe"].resize(400).extend(prose.train, 400).merges == trained["bpe"].merges
