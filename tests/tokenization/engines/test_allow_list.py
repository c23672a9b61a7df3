"""Each family of tokenizers that gigatoken is trusted with, held to the reference. And some that it is not."""

import functools
import random
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmexplore as lm
from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.support.inner import inner
from lmexplore.tokenization.engines import allow_list, gigatoken_engine
from lmexplore.tokenization.spec.patterns import PATTERNS, QWEN, TEKKEN
from lmexplore.tokenization.spec.vocabulary import spell
from lmexplore.tokenization.tokenizer import with_specials_read
from tests.packages import installed
from tests.strategies import AWKWARD
from tests.tokenization.engines.common import (
    CODE_BYTES,
    any_text_is_enough,  # noqa: F401
    blocks_of,
    changed,
    code,
    is_giga,
    revealing,
    same,
)
from tests.tokenization.engines.test_bulk import by_document, long_texts
from tests.tokenization.loading.makers import CODE, ODD, udhr
from tests.tokenization.loading.test_sentencepiece import trained as sentencepiece

pytest.importorskip("gigatoken")
documents = st.lists(long_texts | code, max_size=6)
few = settings(max_examples=25)  # for each of several tokenizers
block_sizes = st.sampled_from([9, 4096])


def _nfc(spec):
    spec["normalizer"] = {"type": "NFC"}


def _digits(spec):
    steps = [{"type": "Digits", "individual_digits": True}, spec["pre_tokenizer"]]
    spec["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}


def _as_smollm2(spec):
    _digits(spec)
    for byte in b"\x04\xf0":
        del spec["model"]["vocab"][spell(bytes([byte]))]


FAMILIES = {name: (name, None) for name in PATTERNS} | {
    "qwen": (QWEN, _nfc),
    "tekken": (TEKKEN, None),
    "digits": ("gpt2", _digits),
}


@functools.cache
def family(name, among=tuple(CODE_BYTES)):
    pattern, change = FAMILIES[name]
    return changed(revealing(pattern, among), change) if change else revealing(pattern, among)


@pytest.mark.parametrize("name", FAMILIES)
@few
@given(documents=documents, block=block_sizes, batch_chars=st.sampled_from([0, 10**9]))
def test_awkward_text(name, documents, block, batch_chars):
    assert is_giga(family(name))
    with blocks_of(block), pytest.MonkeyPatch.context() as patch:
        patch.setattr(gigatoken_engine, "BATCH_CHARS", batch_chars)
        same(family(name), documents)


def test_bytes_that_the_vocabulary_lacks():
    tokenizer = changed(family("gpt2"), _as_smollm2)
    assert is_giga(tokenizer)
    same(tokenizer, ["", "\x04", "a 12", "", "a\x04a", "Z🦓a 1²", "a a"])


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_every_trusted_character_in_every_role(name):
    points = [chr(point) for point in range(1, sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]
    allowed = [char for char in points if allow_list.trusted.__wrapped__(char)]
    # The middle of each great run of ideographs, syllables and private use is thinned out.
    allowed = [char for char in allowed if not 0x3400 < ord(char) % 0x20000 < 0xF800 or not ord(char) % 97]
    allowed = [char for char in allowed if ord(char) < 0xF0000 or not ord(char) % 997]
    assert {"é", "न", "\u094d", "🦓", "\u200d"} <= set(allowed) and len(allowed) > 10_000
    lines = [f"a{char}b A{char}Bc {char}'s 1{char}2 .{char}. {char} x'{char}\n" for char in allowed]
    if name == "qwen":
        lines += [f"{unicodedata.normalize('NFD', char)} {char}\u0323\u0301 a\u0301{char}" for char in allowed]
    tokenizer = family(name, range(256))
    assert is_giga(tokenizer)
    same(tokenizer, lines)


@pytest.mark.slow
def test_new_code_points_go_to_the_reference(monkeypatch):
    tokenizer, text = revealing("gpt2"), ["a\u088f's"]
    same(tokenizer, text)
    monkeypatch.setattr(allow_list, "trusted", lambda char: True)
    assert by_document(tokenizer, text) != [tokenizer.encode(text[0])]  # so the guard is needed


@given(
    seed=st.integers(0, 10**6),
    order=st.sampled_from(["as made", "every split", "shuffled"]),
    ignore_merges=st.booleans(),
)
def test_merges_that_no_trainer_would_make(seed, order, ignore_merges):
    """Some entries cannot be reached by merging. Llama 3 on the Hub lists every split of each entry as a merge."""
    rng, known, merges = random.Random(seed), [b"a", b"b", b" "], []
    for _ in range(20):
        pair = rng.choice(known), rng.choice(known)
        if b"".join(pair) not in known:
            merges.append(pair)
            known.append(b"".join(pair))

    def change(spec):
        splits = [(each[:at], each[at:]) for each in known for at in rng.sample(range(len(each)), len(each))]
        chosen = merges if order == "as made" else [pair for pair in splits if set(pair) <= set(known)]
        chosen = rng.sample(chosen, len(chosen)) if order == "shuffled" else chosen
        spec["model"].update(merges=[[*map(spell, pair)] for pair in chosen], ignore_merges=ignore_merges)

    tokenizer = changed(lm.tokenizer_from_merges(merges, pattern="gpt2"), change)
    assert is_giga(tokenizer)
    words = ["".join(rng.choices("ab", k=length)) for length in (*range(1, 40), 90, 300)]
    same(tokenizer, [*map(bytes.decode, known), "".join(rng.choices("aabb ", k=200)), *words])


def _adding(*tokens, **flags):
    """Each token is (content, special)."""

    def change(spec):
        plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
        for number, (content, special) in enumerate(tokens, len(spec["model"]["vocab"])):
            spec["added_tokens"].append({"id": number, "content": content, **plain, **flags, "special": special})

    return change


@functools.cache
def with_added(name, normalized):
    tokens = ("<a1>", True), ("a1>", False), ("<a1>>", False), ("12a", False), ("a a", False), ("<中>", True)
    return changed(family(name), _adding(*tokens, normalized=normalized))


@pytest.mark.parametrize(("name", "normalized"), [("gpt4", True), ("qwen", False), ("digits", False)])
@few
@given(text=st.lists(st.sampled_from(["<a1>", "<中>", *"<a12> ", "e\u0301"])).map("".join), reads=st.booleans())
def test_added_tokens_that_overlap(name, normalized, text, reads):
    tokenizer = with_specials_read(with_added(name, normalized), reads)
    assert is_giga(tokenizer)
    same(tokenizer, [text, text.replace("<", "")])


def _metaspace(scheme):
    step = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": False}
    return lambda spec: spec.update(normalizer=None, pre_tokenizer=step)


# As we convert a SentencePiece model, and as the Hub has Llama 2 and Mistral.
FORMS = {"ours": lambda spec: None, "no splitter": lambda spec: spec.update(pre_tokenizer=None)}
FORMS |= {scheme: _metaspace(scheme) for scheme in ("first", "always", "never")}


@functools.cache
def as_llama(form):
    return changed(lm.load_tokenizer(sentencepiece("bpe", "as-llama")), FORMS[form])


@pytest.mark.parametrize("form", FORMS)
@few
@given(documents=st.lists(long_texts | code | st.sampled_from([*ODD, "▁a ▁ b▁"]), max_size=6), block=block_sizes)
def test_sentencepiece(form, documents, block):
    tokenizer = as_llama(form)
    assert is_giga(tokenizer) and inner(tokenizer).corpus_cut == Cut.SPACE
    with blocks_of(block), pytest.MonkeyPatch.context() as patch:
        same(tokenizer, documents)
        patch.setitem(sys.modules, "gigatoken", None)
        same(tokenizer, documents)


@pytest.mark.parametrize("entry", ["e▁", '"▁'])
def test_sentencepiece_with_an_entry_that_runs_into_the_next_word(entry):
    def change(spec):
        spec["model"]["vocab"][entry] = len(spec["model"]["vocab"])
        spec["model"]["merges"].insert(0, list(entry))

    tokenizer = changed(as_llama("no splitter"), change)
    assert not is_giga(tokenizer) and inner(tokenizer).corpus_cut == Cut.END


def test_sentencepiece_is_traced_and_checked_across_cuts():
    tokenizer, text = as_llama("ours"), f"{CODE[:90]} one two 中 three four▁five six seven eight Ω nine"
    with blocks_of(9):
        trip, data = tokenizer.round_trip([text]), lm.TokenDataset([text.replace("▁", "_")], tokenizer)
        last = tokenizer.encode("nine")[0]
        uses = lm.show_vocab(tokenizer, [text]).token(last).occurrences
    ids, spans = inner(tokenizer).spans(text)
    expected = [start for number, (start, _) in zip(ids, spans, strict=True) if number == last]
    assert uses and [each.offset for each in uses] == expected[: len(uses)]
    assert [(each.offset, each.expected, each.got) for each in trip.failures] == [(text.index("▁"), "▁", " ")]
    sources = [batch.source(0) for batch in data.loader("train", 1, 3, layout="stream", device="cpu")]
    assert len(sources) > 10 and all(each.matches for each in sources)
    assert all(text.replace("▁", "_").startswith(each.text, each.offset) for each in sources)


PUBLISHED = {
    **{name: lambda name=name: name for name in ("gpt2", "cl100k", "o200k", "HuggingFaceTB/SmolLM2-135M-Instruct")},
    "llama3": lambda: installed("llama_models") / "llama3/tokenizer.model",
    "llama4": lambda: installed("llama_models") / "llama4/tokenizer.model",
    "qwen": lambda: installed("dashscope") / "resources/qwen.tiktoken",
    "tekken": lambda: installed("mistral_common") / "data/tekken_240911.json",
    "mistral": lambda: installed("mistral_common") / "data/tokenizer.model.v1",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLISHED)
def test_published_tokenizers_on_real_text(hub, mirror, name, monkeypatch):
    monkeypatch.setattr(gigatoken_engine, "BATCH_CHARS", 0)
    tokenizer = hub(PUBLISHED[name]())
    files = [path for path in sorted(mirror.glob("*/*")) if path.suffix not in (".parquet", ".tiktoken")]
    texts = [path.read_bytes()[:12_000].decode(errors="ignore") for path in files]
    entries = [piece.decode(errors="ignore") for piece in tokenizer.vocab]  # Llama 3 has some that no merge makes
    spelled = [f"a{each} 1{each}" for each in tokenizer.specials]
    assert is_giga(tokenizer)
    same(tokenizer, [*texts, *udhr(), CODE, *ODD, *spelled, *("\n".join(entries[n::500]) for n in range(500))])
    same(with_specials_read(tokenizer, True), [*spelled, CODE])


def _merge_twice(spec):
    spec["model"]["merges"].append(spec["model"]["merges"][0])


def _pinned_space(spec):
    spec["model"]["vocab"][" a"] = len(spec["model"]["vocab"])


@pytest.mark.parametrize(
    "change",
    [
        _merge_twice,
        _pinned_space,
        lambda spec: spec["pre_tokenizer"].update(use_regex=False),
        lambda spec: spec.update(pre_tokenizer=None),
        lambda spec: spec.update(normalizer={"type": "NFKC"}),
        lambda spec: spec["pre_tokenizer"].update(add_prefix_space=True),
        _adding(("the", False), lstrip=True),
        _adding(("the", False), single_word=True),
        lambda spec: (_nfc(spec), _adding(("thé", False), normalized=True)(spec)),
    ],
)
def test_what_is_not_on_the_allow_list(change):
    tokenizer = changed(family("gpt2"), change)
    assert not is_giga(tokenizer)
    same(tokenizer, [f"the {text} in a then the\u0301" for text in AWKWARD])


@pytest.mark.slow
@pytest.mark.parametrize("base", ["gpt2", "sentencepiece"])
def test_extended_and_pruned(hub, prose, mirror, base):
    tokenizer = hub(base) if base == "gpt2" else as_llama("ours")
    for edited in (tokenizer.extend(udhr(), 300), tokenizer.prune(prose.val, tokenizer.vocab_size * 9 // 10)):
        assert is_giga(edited)
        same(edited, [*udhr(), *prose.val, CODE, *ODD])
