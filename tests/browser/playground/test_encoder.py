"""The browser's engine and painter, in Chromium. The oracles are `tokenizers`, `resize` and the Python painter."""

import json
import random
import re
import unicodedata

import pytest
import tokenizers

import lmexplore as lm
from lmexplore.support.inner import inner
from lmexplore.tokenization.browser import CannotRun
from lmexplore.tokenization.browser.js_regex import translated
from lmexplore.tokenization.editing.resize import MergeOrder
from tests.browser.playground.engine import Engine, painted_by_python
from tests.browser.playground.makers import QUICK, SLOW, extended, made, random_texts
from tests.packages import installed
from tests.tokenization.loading.makers import udhr

slow = pytest.mark.slow
EVERY = [*QUICK, *(pytest.param(name, marks=slow) for name in SLOW)]
PUBLISHED = [
    *["gpt2", "cl100k", "google-bert/bert-base-uncased", "google-bert/bert-base-cased", "google-t5/t5-small"],
    *["FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"],
]


@pytest.fixture(scope="module")
def engine(chromium):
    engine = Engine(chromium)
    yield engine
    engine.page.close()


def check_ids(engine, tokenizer, texts, read_specials=False):
    """A text may be refused only for a mark that is newer than this Python."""
    for text, ids in zip(texts, engine.ids(tokenizer, texts, read_specials), strict=True):
        if isinstance(ids, str):
            assert unicodedata.category(chr(int(re.search(r"U\+(\w+)", ids)[1], 16))) == "Cn"
        else:
            assert ids == tokenizer.encode(text, read_specials=read_specials), ascii(text[:200])


def check_painting(engine, tokenizer, texts, read_specials=False):
    """A tooltip escapes the characters that its language does not know, so those are left out."""
    texts = ["".join(char for char in text if unicodedata.category(char) != "Cn") for text in texts]
    for text, html in zip(texts, engine.painted(tokenizer, texts, read_specials), strict=True):
        assert html == painted_by_python(tokenizer, text, read_specials), ascii(text[:200])


@pytest.mark.parametrize("name", EVERY)
def test_it_gives_pythons_ids_and_draws_them_as_python_does(engine, name):
    tokenizer, texts = made(name), random_texts(60 if name in QUICK else 300)
    for read_specials in (False, True):
        check_ids(engine, tokenizer, texts, read_specials)
    check_painting(engine, tokenizer, texts, read_specials=True)


@slow
@pytest.mark.parametrize("name", [name for name in QUICK | SLOW if not name.startswith(("split", "meta", "digits-"))])
def test_it_gives_pythons_ids_in_every_language(engine, name, mirror):
    check_ids(engine, made(name), [text[:600] for text in udhr()])


@slow
@pytest.mark.parametrize("name", PUBLISHED)
def test_it_runs_published_tokenizers(engine, name, hub, mirror):
    tokenizer = hub(name)
    check_ids(engine, tokenizer, udhr() + random_texts(500))
    check_ids(engine, tokenizer, random_texts(300, seed=1), read_specials=True)
    check_painting(engine, tokenizer, [text[:300] for text in udhr()] + random_texts(200))


@slow
@pytest.mark.parametrize("name", ["bpe", "nfkc", "nfd", "lowercase", "strip_accents", "bert", "whitespace", "digits"])
def test_it_treats_every_character_as_python_does(engine, name):
    """Each stands after a letter and before a mark. The scripts left out are Han and private use."""
    codes = [*range(0x3400), *range(0xA000, 0xB000), *range(0xF900, 0x20000), *range(0x2F800, 0x2FA20)]
    codes += [*range(0x20000, 0x110000, 257), *range(0xE0000, 0xE0200)]
    words = [f"a{chr(code)}\u0323" for code in codes]
    check_ids(engine, made(name), ["".join(words[at : at + 50]) for at in range(0, len(words), 50)])


def check_sizes(engine, tokenizer, n_sizes):
    order, texts = MergeOrder(inner(tokenizer)), random_texts(40)
    sizes = random.Random(0).sample(range(order.min_size + 1, order.max_size), n_sizes)
    for size in (order.min_size, *sizes, *filter(None, [order.base_size]), order.max_size - 1):
        smaller = tokenizer.resize(size)
        assert engine.ids(tokenizer, texts, True, size) == [smaller.encode(each, read_specials=True) for each in texts]
    assert engine.painted(tokenizer, ["the rest<eos>"], True, size) == [
        painted_by_python(smaller, "the rest<eos>", True)
    ]


RESIZED = ["bpe-None", "bpe-suffix", "bpe-prefix", "bpe-as-llama", "sentencepiece-bpe-as-gemma"]
RESIZED += ["superwords", "extended", "extended-llama", "pruned", "pruned-and-extended"]


@pytest.mark.parametrize("name", ["bpe", "added", *(pytest.param(name, marks=slow) for name in RESIZED)])
def test_a_smaller_size_gives_the_ids_of_resize(engine, name):
    check_sizes(engine, made(name), 2)


@slow
@pytest.mark.parametrize("name", ["gpt2", "cl100k"])
def test_an_extended_published_bpe_gives_the_ids_of_resize(engine, name, hub, mirror):
    check_sizes(engine, extended(hub(name)), 1)


@slow
@pytest.mark.parametrize(
    ("package", "file"),
    [
        ("llama_models", "llama3"),
        ("dashscope", "resources/qwen.tiktoken"),
        ("mistral_common", "data/tokenizer.model.v1"),
    ],
)
def test_it_runs_todays_tokenizers_from_their_makers_files(engine, package, file, mirror):
    tokenizer = lm.load_tokenizer(installed(package) / file)
    check_ids(engine, tokenizer, udhr() + random_texts(500), read_specials=True)
    if package == "mistral_common":
        check_sizes(engine, tokenizer, 1)


def test_a_text_that_python_cannot_encode_is_refused(engine):
    tokenizer = lm.load_tokenizer(tokenizers.Tokenizer(tokenizers.models.Unigram([("a", -1.0), ("b", -2.0)])))
    with pytest.raises(lm.Error):
        tokenizer.encode("abc")
    assert engine.ids(tokenizer, ["ab", "abc"]) == [
        [0, 1],
        "Part of this text is not in its vocabulary, and it has no unknown token.",
    ]


def random_pattern(rng, depth=0):
    atoms = [*"ab ./-", r"\s", r"\S", r"\w", r"\d", r"\n", r"\p{Lu}", r"[^a\s]", "[[:alpha:]&&[^b]]", r"\x{1F993}"]
    parts = []
    for _ in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.3:
            part = f"{rng.choice(['(', '(?:', '(?>', '(?=', '(?!', '(?<=', '(?<!'])}{random_pattern(rng, depth + 1)})"
        else:
            part = rng.choice([*atoms, "(?i:'s|k)", "^", "$", r"\A", r"\z", r"\Z", r"\b", r"\B"])
        parts.append(part + rng.choice([*[""] * 12, *"*+?", "*?", "+?", "++", "?+", "{2}", "{1,2}", "{2}?", "{1,2}+"]))
    return "".join(parts) + (f"|{random_pattern(rng, depth + 1)}" if rng.random() < 0.3 else "")


@slow
def test_a_pattern_that_is_allowed_matches_as_in_oniguruma(engine):
    rng, allowed = random.Random(0), {}
    texts = ["".join(rng.choices([*"aaabbA  \n\n\r1٣_é🦓-\x85\ufeff\u212a", "'\u017f"], k=9)) for _ in range(25)]
    for pattern in (random_pattern(rng) for _ in range(4000)):
        try:
            replace = tokenizers.normalizers.Replace(tokenizers.Regex(pattern), "¤")
        except Exception:  # Oniguruma refuses it, so no tokenizer has it
            continue
        try:
            allowed[pattern] = translated(pattern), [*map(replace.normalize_str, texts)]
        except CannotRun:
            continue
    run = """async (json) => {
        const [patterns, texts] = JSON.parse(json);
        const [{ chain }, { Stretch }] = await Promise.all([import("/encoder/steps.js"), import("/encoder/stretch.js")]);
        const steps = patterns.map((pattern) => chain([{ type: "replace", pattern, content: "¤" }]));
        return JSON.stringify(steps.map((step) => texts.map((text) => step(Stretch.of(text))[0].text)));
    }"""  # noqa: E501
    found = json.loads(engine.page.evaluate(run, json.dumps([[source for source, _ in allowed.values()], texts])))
    assert len(allowed) > 800
    assert [pattern for pattern, each in zip(allowed, found, strict=True) if each != allowed[pattern][1]] == []
