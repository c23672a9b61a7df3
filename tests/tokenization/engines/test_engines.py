"""A fast engine must give the reference's ids, or not be chosen. The oracle is `encode`, which is the reference."""

import json
import random
import sys
from itertools import pairwise

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import lmexplore as lm
from lmexplore.corpus.streaming import blocks, chunks
from lmexplore.corpus.streaming.words import words_of
from lmexplore.support.inner import inner
from lmexplore.tokenization import engines
from lmexplore.tokenization.engines import gigatoken_engine, word_cache
from lmexplore.tokenization.spec.patterns import PATTERNS
from tests.strategies import AWKWARD
from tests.tokenization.engines.test_bulk import by_document, long_texts, many  # noqa: F401

pytest.importorskip("gigatoken")
PLENTY = 10**9
code = st.lists(st.sampled_from([*"_(#'/\"-\n\t ", "a", "Zé", "'s", "'T", "12", "  ", "\r\n", "中", "ǅ", "。"])).map(
    "".join
)


@pytest.fixture(autouse=True)
def any_text_is_enough(monkeypatch):
    monkeypatch.setattr(engines, "LEAST_CHARS", 0)
    monkeypatch.setattr(engines, "CHARS_PER_ENTRY", 0)


@pytest.fixture(scope="module")
def named(prose, mirror):
    """With merges in many scripts, so that a wrong split changes the ids."""
    text = [*prose.val, *lm.load_corpus("udhr", progress=False)]
    return {pattern: lm.train_tokenizer(text, "bpe", 1500, pattern=pattern) for pattern in PATTERNS}


def is_giga(tokenizer):
    return isinstance(engines.engine_for(inner(tokenizer), PLENTY), gigatoken_engine._Gigatoken)


def same(tokenizer, documents):
    assert by_document(tokenizer, [*documents, "."])[:-1] == [tokenizer.encode(text) for text in documents]


@given(documents=st.lists(long_texts | code, max_size=6))
def test_gigatoken_on_awkward_text(named, documents):
    for tokenizer in named.values():
        assert is_giga(tokenizer)
        same(tokenizer, documents)


@given(documents=st.lists(long_texts | code, max_size=6), block=st.sampled_from([9, 4096]))
def test_every_engine_of_every_kind(many, documents, block):  # noqa: F811
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_CHARS", block)
        patch.setattr(blocks, "_REACH", block - 1)
        patch.setattr(chunks, "CHUNK_CHARS", 100)
        for tokenizer in many:
            same(tokenizer, documents)


@given(documents=st.lists(long_texts | code, max_size=6))
def test_the_word_cache_of_pretrained_tokenizers(hub, documents):
    for name in ("gpt2", "google-t5/t5-small", "google-bert/bert-base-uncased", "HuggingFaceTB/SmolLM2-135M-Instruct"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "gigatoken", None)
            same(hub(name), documents)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt2", "cl100k", "o200k"])
def test_published_tokenizers_on_real_text(hub, mirror, name):
    tokenizer = hub(name)
    files = [path for path in sorted(mirror.glob("*/*")) if path.suffix not in (".parquet", ".tiktoken")]
    assert is_giga(tokenizer)
    same(tokenizer, [path.read_bytes()[:12_000].decode(errors="ignore") for path in files] + ["a<|endoftext|>b"])


def revealing(pattern):
    """Every pair of bytes merges, so nearly any difference in the split shows in the ids."""
    pairs = [(bytes([a]), bytes([b])) for a in range(256) for b in range(256)]
    random.Random(0).shuffle(pairs)
    joints = [pair for pair in pairs if not 0x80 <= pair[1][0] < 0xC0]  # the second starts a character
    return lm.tokenizer_from_merges(joints, pattern=pattern)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_trusted_character_in_every_role(pattern):
    points = [chr(point) for point in range(1, sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]
    allowed = [char for char in points if gigatoken_engine.trusted.__wrapped__(char)]
    # The middle of each great run of ideographs, syllables and private use is thinned out.
    allowed = [char for char in allowed if not 0x3400 < ord(char) % 0x20000 < 0xF800 or not ord(char) % 97]
    allowed = [char for char in allowed if ord(char) < 0xF0000 or not ord(char) % 997]
    assert {"é", "न", "\u094d", "🦓", "\u200d"} <= set(allowed) and len(allowed) > 10_000
    lines = [f"a{char}b A{char}Bc {char}'s 1{char}2 .{char}. {char} x'{char}\n" for char in allowed]
    tokenizer = revealing(pattern)
    assert is_giga(tokenizer)
    same(tokenizer, ["".join(lines[at : at + 50]) for at in range(0, len(lines), 50)])


@pytest.mark.slow
def test_new_code_points_go_to_the_reference(monkeypatch):
    tokenizer, text = revealing("gpt2"), ["a\u088f's"]
    same(tokenizer, text)
    monkeypatch.setattr(gigatoken_engine, "trusted", lambda char: True)
    assert by_document(tokenizer, text) != [tokenizer.encode(text[0])]  # so the guard is needed


@given(seed=st.integers(0, 10**6))
def test_merges_that_no_trainer_would_make(seed):
    """Some entries cannot be reached, and an engine that looked whole words up would find them."""
    rng, known, merges = random.Random(seed), [b"a", b"b", b" "], []
    for _ in range(12):
        pair = rng.choice(known), rng.choice(known)
        if b"".join(pair) not in known:
            merges.append(pair)
            known.append(b"".join(pair))
    tokenizer = lm.tokenizer_from_merges(merges, pattern="gpt2")
    assert is_giga(tokenizer)
    same(tokenizer, [*map(bytes.decode, known), "".join(rng.choices("aabb ", k=200)), "".join(rng.choices("ab", k=90))])


def _reordered(spec):
    merges = spec["model"]["merges"]
    merges[0], merges[1] = merges[1], merges[0]


def _bytes_alone(spec):
    spec["pre_tokenizer"]["use_regex"] = False


@pytest.mark.parametrize(
    "change",
    [
        _reordered,
        _bytes_alone,
        lambda spec: spec.update(pre_tokenizer=None),
        lambda spec: spec.update(normalizer={"type": "NFKC"}),
        lambda spec: spec["pre_tokenizer"].update(add_prefix_space=True),
        lambda spec: spec["model"].update(ignore_merges=True),
        lambda spec: spec["added_tokens"][0].update(special=False),
    ],
)
def test_what_is_not_on_the_allow_list(named, change):
    spec = json.loads(inner(named["gpt2"]).spec.to_text())
    change(spec)
    changed = lm.load_tokenizer(tokenizers.Tokenizer.from_str(json.dumps(spec)))
    assert not is_giga(changed)
    same(changed, [f"the {text} in <eos> the" for text in AWKWARD])


def test_caches_are_rebuilt_on_a_budget(trained, prose, monkeypatch):
    import gigatoken

    built, build = [], gigatoken.Tokenizer.from_json
    monkeypatch.setattr(gigatoken.Tokenizer, "from_json", lambda spec: built.append(1) or build(spec))
    monkeypatch.setattr(chunks, "CHUNK_CHARS", 2000)
    for setting, value in (("MOST_CHARS", 5000), ("GROWTH_BYTES", -(10**12))):
        with monkeypatch.context() as patch:
            patch.setattr(gigatoken_engine, setting, value)
            built.clear()
            same(trained["bpe"], list(prose.val))
            assert len(built) > 1
    monkeypatch.setattr(word_cache, "BUDGET_BYTES", 20_000)
    cache, sizes = word_cache.WordCache(inner(trained["unigram"])), []
    for chunk in chunks.chunks(inner(prose.train).pieces(), blocks.Cut.WORD):
        cache(chunk.joined(blocks.Cut.WORD))
        sizes.append(len(cache._met_once) + len(cache._met_again))
    assert max(sizes) < len(set(" ".join(prose.train).split())) / 4
    same(trained["unigram"], list(prose.val))


@pytest.mark.parametrize("fault", ["ModuleNotFoundError", "ImportError('DLL load failed')", "OSError", "RuntimeError"])
def test_all_works_if_gigatoken_does_not_import(trained, prose, monkeypatch, tmp_path, fault):
    (tmp_path / "gigatoken.py").write_text(f"raise {fault}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "gigatoken")
    assert isinstance(engines.engine_for(inner(trained["bpe"]), PLENTY), word_cache.WordCache)
    same(trained["bpe"], list(prose.val))


@pytest.mark.parametrize(
    ("safe", "expected"),
    [
        (blocks.Cut.WORD, [["né", ",", " né", ",", " it's", " "], [], ["né", " 中文", "。"]]),
        (blocks.Cut.SPACE, [["né, né, it's "], [], ["né", " 中文。"]]),
    ],
)
def test_words_end_at_safe_cuts_within_their_own_text(safe, expected):
    distinct, which, edges = words_of(["né, né, it's ", "", "né 中文。"], safe)
    assert [[distinct[n] for n in which[low:high]] for low, high in pairwise(edges)] == expected
    assert len(distinct) == len({word for row in expected for word in row})
