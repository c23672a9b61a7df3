"""One value of each kind that the public functions return, made from a text that is the same on every machine."""

import random
from functools import cache

import lmexplore as lm
from lmexplore import course

WORDS = "the a of river mill stone water carries turning slowly under bridges 1905 42 naïve Straße 水 नदी 🦓".split()  # noqa: SIM905
SENTENCE = "The miller's 1,597 naïve zebras 🦓 turn\n\tslowly under 水 bridges.  "
SIZES = {"char": None, "byte": None, "word": None, "bpe": 330, "wordpiece": 590, "unigram": 320}


def documents():
    draw = random.Random(0).random  # the one sequence that Python keeps across releases

    def sentence():
        return " ".join(WORDS[int(len(WORDS) * draw() ** 2)] for _ in range(3 + int(9 * draw()))).capitalize() + "."

    return ["\n".join(sentence() for _ in range(1 + int(12 * draw()))) for _ in range(400)]


@cache
def splits():
    return lm.load_corpus(documents(), name="mills").split(val=0.4, test=0.1, seed=3)


@cache
def tokenizers():
    return {kind: lm.train_tokenizer(splits().train, kind, size) for kind, size in SIZES.items()}


def chats():
    lines = documents()[0].splitlines()
    return lm.load_corpus([{"prompt": each, "completion": each[::-1]} for each in lines], chat=True)


def designed():
    train, bpe = splits().train, tokenizers()["bpe"]
    groups = lm.load_corpus({"small": list(train), "large": [each.upper() for each in train]})
    return {
        "extended": bpe.extend(groups.groups["large"], add=20),
        "pruned": bpe.prune(train, 300),
        "mixed": lm.train_tokenizer(groups.mix({"small": 1, "large": 3}), "bpe", 300),
        "digits": lm.train_tokenizer(train, "bpe", 330, digits=3, digits_from="right"),
        "superwords": lm.train_tokenizer(train, "bpe", 400, superwords=0.2),
        "balanced": lm.train_tokenizer(groups, "bpe", 300, balance_groups=True),
    }


def clip(value, low, high):
    raise NotImplementedError


def values():
    """By the name that a user might give each."""
    held_out, (char, _, word, bpe, wordpiece, unigram) = splits().val, tokenizers().values()
    comparison, data = lm.compare([bpe, char], held_out), lm.TokenDataset(splits(), bpe)
    vocab, replay = lm.show_vocab(bpe, held_out), lm.replay_merges({"hug": 10, "pug": 5})
    round_trip, loader = word.round_trip([SENTENCE]), data.loader(device="cpu")
    overlap, updates = lm.Splits(["a" * 200, "b"], ["a" * 200]).overlap(), []
    probe = lm.fit_probe(data, "ngram", progress=updates.append)
    lm.compare(bpe, ["a"], progress=updates.append)
    inspection = lm.inspect_batches({"input_ids": [[1, 2]], "labels": [[-100, -100]]}, bpe)
    return {
        "corpus": held_out,
        "splits": splits(),
        "overlap": overlap,
        "repeat": overlap.examples[0],
        "tokenizer": bpe,
        "round_trip": round_trip,
        "failure": round_trip.failures[0],
        "tokens": lm.show_tokens(SENTENCE, bpe),
        "comparison": comparison,
        "score": comparison[0],
        "difference": comparison.difference(),
        "passages": comparison.passages(),
        "passage": comparison.passages()[0],
        "curve": lm.vocab_curve(bpe, held_out),
        "vocab": vocab,
        "entry": vocab.token(" the"),
        "occurrence": vocab.token(" the").occurrences[0],
        "shared": vocab.shared(char),
        "explanation": lm.explain("river", bpe),
        "word": lm.explain("river", bpe).words[0],
        "merge": lm.explain("river", bpe).steps[0],
        "match": lm.explain("river", wordpiece).steps[0],
        "path": lm.explain("river", unigram).steps[0],
        "replay": replay,
        "step": replay[0],
        "parity": lm.parity(bpe),
        "data": data,
        "loader": loader,
        "batch": loader[0],
        "source": loader[0].source(0),
        "pairs": data.pairs(),
        "turns": bpe.encode_chat(chats().messages(0), chat_template="chatml"),
        "lengths": data.lengths("train"),
        "cut": data.lengths("train").at(40),
        "inspection": inspection,
        "finding": inspection.findings[0],
        "probe": probe,
        "point": probe.curve[0],
        "probes": lm.show_probes(probe),
        "fitting": updates[0],
        "update": updates[-1],
        "app": lm.explore(["a b", "c d"], []).wait(),
        "box": lm.widgets.TokenBox(bpe),
        "slider": lm.widgets.SizeSlider(bpe, held_out),
        "player": lm.widgets.MergePlayer({"hug": 10}),
        "browser": lm.widgets.VocabBrowser(bpe),
        "stepper": lm.widgets.BatchStepper(loader),
        "findings": course.Findings(held_out),
        "verdict": course.check(clip),
        "solution": course.solution(clip),
        "recap": course.recap(held_out, {"It holds.": True}),
    }
