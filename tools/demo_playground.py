"""`python -m tools.demo_playground FOLDER` builds a playground and a replay from the built-in corpus, offline."""

import sys
from pathlib import Path

import lmexplore as lm
from lmexplore.widgets.core.state import FIRST_TEXT

SIZES = {"bpe": 4096, "wordpiece": 4096, "unigram": 4096, "word": 4096, "char": None, "byte": None}


def main(folder: Path) -> None:
    corpus = lm.load_corpus("python-docs")
    tokenizers = [lm.train_tokenizer(corpus, kind, size) for kind, size in SIZES.items()]
    print(lm.show_tokens(FIRST_TEXT, tokenizers).save(folder / "playground.html"))
    print(lm.replay_merges(corpus, steps=200, ties="tokenizers").save(folder / "bpe.html"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
