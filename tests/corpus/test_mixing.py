import gzip
import random
from collections import Counter
from pathlib import Path

import pytest

import lmexplore as lm
from lmexplore.corpus import origin, reading


def words(seed, n, letters="abcdefgh"):
    draw = random.Random(seed)
    return " ".join("".join(draw.choices(letters, k=draw.randint(2, 9))) for _ in range(n))


TEXTS = {
    "en": [words(seed, 5 + seed % 40) for seed in range(600)],
    "hi": [words(1, 3000, "कखगघ") + " " + words(2, 3000)],  # one document, whose characters differ in size
    "code": [words(seed, 700, "xyz(){}") for seed in range(4)],
}
SIZES = {name: len("".join(texts).encode()) for name, texts in TEXTS.items()}


def sizes(corpus):
    return {name: len("".join(group).encode()) for name, group in corpus.groups.items()}


@pytest.fixture(params=["held", "streamed"])
def corpus(request, tmp_path, monkeypatch):
    if request.param == "held":
        return lm.load_corpus(TEXTS, name="all")
    monkeypatch.setattr(origin, "HELD_BYTES", 100)
    monkeypatch.setattr(reading, "PIECE_CHARS", 1000)
    for name, texts in TEXTS.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(texts), "utf-8")
    return lm.load_corpus(tmp_path, documents="line", group_by_file=True, name="all")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("shares", "weights"),
    [
        ({"hi": 2, "code": 1}, {"hi": 2, "code": 1}),
        ({"hi": 1, "code": 0, "en": 0.1}, {"hi": 1, "en": 0.1}),
        ("equal", dict.fromkeys(SIZES, 1)),
        (0.3, {name: size**0.3 for name, size in SIZES.items()}),
    ],
)
def test_the_largest_mixture_has_the_shares_and_repeats_nothing(corpus, shares, weights, seed):
    mixture = corpus.mix(shares, seed=seed)
    scale = min(SIZES[name] / weight for name, weight in weights.items())
    assert sizes(mixture) == pytest.approx({name: weight * scale for name, weight in weights.items()}, rel=0.003)
    assert mixture.n_bytes == sum(sizes(mixture).values())
    assert len(set(mixture)) == len(mixture)
    for name, group in mixture.groups.items():
        whole = "\n".join(TEXTS[name])
        assert all(document in whole for document in group)


def test_the_seed_fixes_the_text_and_an_exponent_of_one_changes_nothing(corpus):
    assert corpus.mix("equal") == corpus.mix(0, seed=0)
    for name in ("en", "hi"):
        assert corpus.mix("equal").groups[name] != corpus.mix("equal", seed=1).groups[name]
    assert corpus.mix(1) == corpus


def test_a_larger_mixture_repeats_the_groups_that_run_out(corpus):
    mixture = corpus.mix("equal", n_bytes=150_000)
    assert sizes(mixture) == pytest.approx(dict.fromkeys(SIZES, 50_000), rel=0.003)
    assert max(Counter(mixture.groups["en"]).values()) == 1
    assert min(Counter(mixture.groups["code"])[text] for text in TEXTS["code"]) == 50_000 // SIZES["code"]
    assert mixture.name.endswith("33%, with repeats)")


@pytest.mark.parametrize("n_bytes", [None, 150_000, 700_000])
def test_a_split_mixture_holds_out_some_of_each_group_and_leaks_nothing(corpus, n_bytes):
    mixture = corpus.mix("equal", n_bytes)
    splits = mixture.split(val=0.1, test=0.2)
    assert splits.by == "group"
    for name, size in sizes(mixture).items():
        assert sum(sizes(part)[name] for part in (splits.train, splits.val, splits.test)) == size
        assert 0.04 < sizes(splits.val)[name] / size < 0.2
    assert splits.overlap(min_bytes=60).fraction == splits.overlap("test", min_bytes=60).fraction == 0
    assert splits.train.split().overlap(min_bytes=60).fraction == 0


def test_a_split_loses_no_text_of_a_mixture_of_a_mixture():
    repeated = lm.load_corpus(TEXTS).mix("equal", 400_000)
    for seed in range(8):
        mixture = repeated.mix("equal", 200_000, seed)
        splits = mixture.split()
        assert splits.train.n_bytes + splits.val.n_bytes == mixture.n_bytes
        assert splits.overlap(min_bytes=60).fraction == 0


def test_the_name_tells_the_mixture():
    mixture = lm.load_corpus(TEXTS, name="all").mix({"code": 1, "hi": 2})
    assert mixture.name == "all (hi 67%, code 33%)"
    assert mixture.name in lm.train_tokenizer(mixture, "char").trained_on
    many = lm.load_corpus({letter: [letter * 10 * n] for n, letter in enumerate("abcdefgh", 1)})
    assert many.mix("equal").name == "8 groups (8 groups in equal shares)"
    assert many.mix(0.3).name == "8 groups (8 groups with exponent 0.3)"


def test_a_conversation_is_never_cut():
    chats = lm.load_corpus([{"prompt": words(n, 30), "completion": words(-n, 30)} for n in range(9)], chat=True)
    corpus = lm.load_corpus({"chat": chats, "one": lm.load_corpus(chats, max_documents=1), "en": TEXTS["en"]})
    for n_bytes in (3, 3000, 40_000):
        mixture = corpus.mix("equal", n_bytes)
        assert list(mixture.groups) == ["chat", "one", "en"]
        taken = mixture.groups["chat"]
        assert abs(taken.n_bytes - n_bytes / 3) < max(map(len, chats))
        assert all(taken.messages(n) == chats.messages(list(chats).index(text)) for n, text in enumerate(taken))
    splits = corpus.split()
    assert list(splits.val.groups) == ["chat", "en"]
    assert set(splits.val.groups["chat"]) < set(chats)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({"hindi": 1},), r"no group 'hindi'.*Choose from \['en', 'hi', 'code'\]"),
        (({"hi": -1},), "weight of 'hi' is -1"),
        (({"hi": float("nan")},), "weight of 'hi' is nan"),
        (({"hi": 0},), "gives no group any text"),
        (({},), "gives no group any text"),
        (("same",), "not a mixture"),
        ((-0.5,), "not a mixture"),
        ((True,), "not a mixture"),
        (([1, 2],), "not a mixture"),
        (("equal", 0), "n_bytes=0 is too small"),
        (("equal", 10**400), "more than 1,000 times"),
    ],
)
def test_a_bad_mixture_is_refused(arguments, message):
    with pytest.raises(lm.Error, match=message):
        lm.load_corpus(TEXTS).mix(*arguments)


def test_a_corpus_with_no_groups_says_how_to_get_some():
    with pytest.raises(lm.Error, match=r"no groups to mix.*group_by_file=True"):
        lm.load_corpus(["text"]).mix("equal")
    with pytest.raises(lm.Error, match="has no groups"):
        lm.load_corpus(["some text to split"]).split(by="group")


def test_a_dict_loads_corpora_paths_and_lists_as_groups(tmp_path):
    (tmp_path / "a.txt").write_text("one\n\ntwo\n")
    given = {"path": tmp_path / "a.txt", "str": str(tmp_path), "corpus": lm.load_corpus(["x\ny"]), "list": ["z"]}
    corpus = lm.load_corpus(given, documents="line")
    found = {name: list(group) for name, group in corpus.groups.items()}
    assert found == {"path": ["one", "two"], "str": ["one", "two"], "corpus": ["x\ny"], "list": ["z"]}
    assert corpus.place(1) == "a.txt, line 3"
    with pytest.raises(lm.Error, match="In the group 'hi': There is no corpus, file or folder"):
        lm.load_corpus({"hi": Path("nowhere")})
    with pytest.raises(lm.Error, match="documents= does not apply to a dict of corpora"):
        lm.load_corpus({"hi": ["text"]}, documents="line")


BYTES = lm.train_tokenizer(["a"], "byte")
TAKERS = {
    "load_corpus": lm.load_corpus,
    "train_tokenizer": lambda text: lm.train_tokenizer(text, "bpe", 270).merges,
    "show_vocab": lambda text: list(lm.show_vocab(BYTES, text).counts),
    "TokenDataset": lambda text: lm.TokenDataset(text, BYTES).splits.train,
    "Splits": lambda text: lm.Splits(text).train,
}


@pytest.mark.parametrize("take", TAKERS.values(), ids=TAKERS)
def test_a_dict_is_taken_wherever_a_corpus_is_unless_its_keys_name_splits(take):
    first, second = lm.load_corpus(TEXTS["en"][:9]), lm.load_corpus(TEXTS["en"][9:20])
    assert take({"a": first, "test": second}) == take(TEXTS["en"][:20])
    with pytest.raises(lm.Error, match=r"lm\.Splits"):
        take({"train": first, "validation": second})
    assert list(lm.compare([BYTES], {"train": first, "val": second}).corpus.groups) == ["train", "val"]


def test_a_flat_folder_is_grouped_by_file_only_on_request(tmp_path):
    for name in ("en.txt", "news.de", "news.fr", "README.md"):
        (tmp_path / name).write_text(name)
    (tmp_path / "hi.txt.gz").write_bytes(gzip.compress(b"hindi"))
    assert (len(lm.load_corpus(tmp_path)), lm.load_corpus(tmp_path).groups) == (5, {})
    corpus = lm.load_corpus(tmp_path, group_by_file=True)
    found = {name: group[0] for name, group in corpus.groups.items()}
    assert found == {"en": "en.txt", "hi": "hindi", "news.de": "news.de", "news.fr": "news.fr"}
    assert corpus.skipped == {"README or licence": 1}
    assert list(lm.load_corpus([tmp_path / "news.de", tmp_path / "en.txt"], group_by_file=True).groups) == [
        "news",
        "en",
    ]
    with pytest.raises(lm.Error, match=r"group_by_file= does not apply to en\.txt"):
        lm.load_corpus(tmp_path / "en.txt", group_by_file=True)
    with pytest.raises(lm.Error, match="Give one of them"):
        lm.load_corpus(tmp_path, group_by_file=True, group="lang")


def test_subfolders_keep_their_splits_and_a_missing_group_is_told(tmp_path):
    for name in ("de", "en"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "text.txt").write_text(name * 50)
    corpus = lm.load_corpus(tmp_path)
    with pytest.warns(UserWarning, match=r"val split has no text of 1 of the 2 groups.*'de'.*by='group'"):
        assert corpus.split() == corpus.split(by="position")
    assert list(corpus.split(by="group").val) == ["de" * 5, "en" * 5]
