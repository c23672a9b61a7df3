import functools
import json

import tiktoken
import tokenizers

import lmexplore as lm
from lmexplore.support.inner import inner
from tests.strategies import AWKWARD
from tests.tokenization.loading.test_sentencepiece import trained as sentencepiece

NEW_TEXT = [
    "नमस्ते दुनिया, नमस्ते भारत। 2024 में 2024 लोग।\n",
    "Größere Straßen führen über größere Brücken. " * 3,
    *AWKWARD,
] * 2
BASES = ["trained", "classic", "ranks", "sentencepiece", "one-word", "symbols"]


@functools.cache
def base(name):
    """A small BPE of each build that pretrained ones have."""
    text = lm.load_corpus("python-docs")[:12]
    if name in ("trained", "classic"):
        return lm.train_tokenizer(text, "bpe", 500, byte_level=name == "trained")
    if name == "ranks":  # as Llama 3: whole words that no merge makes, and special tokens after unused ids
        ranks = {
            piece: n for n, piece in enumerate([*base("trained").vocab[:-3], " Größere".encode(), b"\xa4\xae\xe0"])
        }
        pattern = inner(base("trained")).spec.pre_tokenizers[0].regex
        specials = {"<|endoftext|>": 505, "<|fim|>": 510}
        return lm.load_tokenizer(
            tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens=specials)
        )
    llama = lm.load_tokenizer(sentencepiece("bpe", "as-gemma" if name == "symbols" else "as-llama"), name=name)
    if name != "one-word":
        return llama
    file = json.loads(inner(llama).spec.to_text()) | {"pre_tokenizer": None}  # as Llama 2 on the Hub
    engine = tokenizers.Tokenizer.from_str(json.dumps(file))
    engine.add_tokens(["the"])
    return lm.load_tokenizer(engine, name=name)


@functools.cache
def wider(name):
    return base(name).extend(NEW_TEXT, 120, words=[" Zwiebel", "नमस्कार"], specials=["<|tool|>"])


@functools.cache
def smaller(name):
    return base(name).prune(lm.load_corpus("python-docs")[12:16], base(name).vocab_size - 100)


def stock(tokenizer):
    """The saved file, as the library alone reads it."""
    engine = tokenizers.Tokenizer.from_str(inner(tokenizer).json)
    engine.encode_special_tokens = True
    return engine


def unreachable(tokenizer, ids):
    engine, specials = stock(tokenizer), set(tokenizer.specials)
    spellings = {number: each for number in ids if (each := engine.id_to_token(number)) not in specials}
    return [each for number, each in spellings.items() if [t.id for t in engine.model.tokenize(each)] != [number]]


def comes_back(tokenizer, text):
    return tokenizer.decode(tokenizer.encode(text)) == text


def flores(mirror, language, part):
    return (mirror / "flores200" / f"{language}.{part}").read_text("utf-8").splitlines()


def n_tokens(tokenizer, texts):
    return lm.compare(tokenizer, texts)[0].tokens
