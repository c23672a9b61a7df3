"""`lmexplore train` gives the same tokenizer as the Python that its flags stand for."""

import json
import random
import re
from pathlib import Path

import pytest

import lmexplore as lm


@pytest.fixture
def texts(files):
    draw = random.Random(0)
    Path("texts").mkdir()
    for name, letters, n in (("en", "abcde12", 200), ("ru", "абвгд", 60)):
        words = ["".join(draw.choices(letters, k=draw.randint(2, 7))) for _ in range(60)]
        Path(f"texts/{name}.txt").write_text("\n".join(" ".join(draw.choices(words, k=8)) for _ in range(n)), "utf-8")
    return lm.load_corpus("texts", group_by_file=True)


@pytest.mark.parametrize(
    ("flags", "python"),
    [
        (
            "-t bpe:300 --mix en=1,ru=2 --mix-seed 3",
            lambda text, bpe: lm.train_tokenizer(text.mix({"en": 1, "ru": 2}, seed=3), "bpe", 300),
        ),
        ("-t char --mix 0.5 --mix-bytes 900", lambda text, bpe: lm.train_tokenizer(text.mix(0.5, 900), "char")),
        (
            "-t bpe:330 --digits 2 --digits-from right --superwords 0.2 --balance-groups",
            lambda text, bpe: lm.train_tokenizer(
                text, "bpe", 330, digits=2, digits_from="right", superwords=0.2, balance_groups=True
            ),
        ),
        (
            "-t unigram:300 --trainer sentencepiece",
            lambda text, bpe: lm.train_tokenizer(text, "unigram", 300, trainer="sentencepiece"),
        ),
        (
            "-t bpe.json --extend 30 --words ' zzyzx' --specials '<|x|>' --pattern gpt2 --name mine",
            lambda text, bpe: bpe.extend(text, 30, [" zzyzx"], ["<|x|>"], "gpt2", name="mine"),
        ),
        (
            "-t 'bpe.json --name old' --extend 9 --prune 300",
            lambda text, bpe: lm.load_tokenizer(bpe, name="old").prune(text, 300).extend(text, 9),
        ),
        (
            "-t 'bpe.json --prune 300' --mix equal --val 0.2",
            lambda text, bpe: bpe.prune(text.split(0.2).train.mix("equal"), 300),
        ),
    ],
)
def test_the_flags_give_what_python_gives(run, texts, flags, python):
    run(f"train texts --group-by-file -o new.json {flags}")
    assert lm.load_tokenizer("new.json") == python(texts, lm.load_tokenizer("bpe.json"))


def test_the_counts_before_and_after_span_both_steps(run, texts):
    line = "train english=texts/en.txt russian=texts/ru.txt -t bpe.json --prune 300 --extend 40 -o new.json"
    printed, table = json.loads(run(f"{line} --json").out), run(line).out
    before, after = (len(lm.load_tokenizer(path).encode(texts.groups["ru"][0])) for path in ("bpe.json", "new.json"))
    assert printed["groups"]["russian"] == {"before": before, "after": after}
    assert re.search(rf"russian +{before:,} +{after:,} ", table)


def test_compare_sets_an_extension_beside_its_original(run, texts):
    printed = json.loads(
        run("compare texts --group-by-file -t bpe.json -t 'bpe.json --extend 40' -t bpe:300 --digits 1 --json").out
    )
    splits, bpe = texts.split(), lm.load_tokenizer("bpe.json")
    tokenizers = [bpe, bpe.extend(splits.train, 40), lm.train_tokenizer(splits.train, "bpe", 300, digits=1)]
    assert [each["tokens"] for each in printed["scores"]] == [
        each.tokens for each in lm.compare(tokenizers, splits.val)
    ]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (
            "train texts --mix equal",
            "as in en=english.txt hi=hindi.txt, or give a folder with a subfolder for each, or use --group-by-file",
        ),
        ("train texts --group-by-file --mix eng=1", "Did you mean 'en'?"),
        ("train texts --group-by-file --mix en=0", "--mix en=0 gives no group any text"),
        ("train texts --group-by-file --mix -1", "as in --mix en=1,ru=1"),
        ("train texts --group-by-file --mix equal --mix-bytes 0", "--mix-bytes 0 is too small"),
        ("train texts --group-by-file --mix equal --balance-groups", "--mix keeps different parts of them"),
        ("train texts --mix-seed 1", "Add --mix"),
        ("train texts --balance-groups", "as in en=english.txt hi=hindi.txt"),
        ("train texts --digits-from right", "such as --digits 3"),
        ("train texts -t bpe --trainer sentencepiece", "--trainer sentencepiece does not apply"),
        ("train texts -t bpe:300 --extend 5", "as in -t 'gpt2 --extend 2000'"),
        ("train texts -t bpe.json --extend 5 --read-specials", "--read-specials is for a new tokenizer"),
        ("train texts -t byte.json --extend 5", "a byte tokenizer has no merges"),
        ("train texts -t bpe.json --extend -5", "--extend -5 is too small"),
        ("train texts -t bpe.json --prune 5", "--prune 5 is too small"),
        ("train texts -t bpe.json --prune 300 --pattern gpt2", "--pattern is for --extend"),
        ("train texts -t bpe.json --extend 5 --digits 3", "--digits is for a new tokenizer"),
        ("train texts -t bpe.json --extend 0 --words 'New York'", "--pattern superwords"),
        ("train en=a.txt b.txt", "Write each as NAME=CORPUS"),
        ("train en=a.txt en=b.txt", "name the same group"),
        ("train en=a.txt ru=new.json --fields x", "In the group 'en'"),
    ],
)
def test_a_mistake_is_told_in_flags(run, texts, line, named):
    (message,) = run(f"{line} -o new.json", status=1).err.splitlines()
    assert named in message
    assert not re.search(r"\w=[ .,'{]|\(\)|\b(True|False|None|lm\.\w+|vocab.size|n_bytes)\b", message)
    assert not Path("new.json").exists()


def test_a_mixture_is_in_the_name(run, texts):
    own = ["", " --mix equal", " --mix 0.5 --mix-seed 1", " --mix en=1,ru=2", " --mix equal --name mine"]
    named = " ".join(f"-t 'bpe:280{flags}'" for flags in own)
    printed = json.loads(run(f"compare texts --group-by-file {named} -t 'bpe.json --prune 280 --mix 0' --json").out)
    *names, pruned = (each["name"] for each in printed["scores"])
    assert names == ["bpe-280", "bpe-280-mix-equal", "bpe-280-mix-0.5-seed1", "bpe-280-mix-en1-ru2", "mine"]
    assert pruned.endswith("-pruned-280-mix-0")


def test_the_advice_for_a_table_by_group_works(run, texts):
    line = "compare texts -t bpe.json --per-group -o t.md"
    run(f"{line} {re.search('with (--[a-z-]+)', run(line, status=1).err)[1]}")
    assert re.search(r"\| +en \| +ru \|", Path("t.md").read_text())


@pytest.mark.parametrize(
    "line",
    [
        "train a.txt -t bpe.json --extend 2 -o bpe.json",
        "train a.txt -t bpe:270 --like bpe.json -o bpe.json",
        "compare a.txt -t 'bpe.json --name mine' --all -o bpe.json",
        "train a.txt -t model --extend 2 -o model",
    ],
)
def test_a_tokenizer_that_is_read_is_never_overwritten(run, files, line):
    lm.load_tokenizer("bpe.json").save_pretrained("model")
    assert "also an input" in run(line, status=1).err


def test_a_file_in_a_group_is_never_overwritten(run, files):
    Path("records.json").write_text('[{"text": "some words"}]')
    assert "also an input" in run("train en=a.txt de=records.json -t byte -o records.json", status=1).err


def test_scoring_only_the_last_file_is_said_and_the_advice_works(run, texts):
    assert "lies in 1 of its 2 documents" in (said := run("compare texts -t bpe.json").err)
    assert "Only the end" not in run(f"compare texts -t bpe.json {re.search('add (--[a-z-]+)', said)[1]}").err
