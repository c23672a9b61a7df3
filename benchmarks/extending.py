"""GPT-2 extended by 8,000 tokens, beside the training of a new BPE of 8,000, and on a tenth of the text."""

import lmexplore as lm
from benchmarks import texts
from benchmarks.row import Row
from benchmarks.timing import agree, race

ADDED = 8000


def rows() -> list[Row]:
    documents = texts.documents(texts.mixed(10_000_000))
    whole, tenth, gpt2 = lm.load_corpus(documents), lm.load_corpus(documents[::10]), lm.load_tokenizer("gpt2")
    ways = (
        lambda: gpt2.extend(whole, ADDED),
        lambda: gpt2.extend(tenth, ADDED),
        lambda: lm.train_tokenizer(whole, "bpe", ADDED, pattern="gpt2"),
    )
    (extending, on_a_tenth, training), made = race(*(lambda way=way: way for way in ways), rounds=3)
    sizes = made[0].vocab_size - gpt2.vocab_size, made[2].vocab_size  # The tenth may run out of pairs before that.
    agree(f"{sizes} entries", sizes == (ADDED, ADDED))
    job = "GPT-2 extended by 8,000 on 10 MB: time over"
    return [
        Row(
            f"{job} {what}",
            "",
            extending / other,
            None,
            most,
            f"Median of 3. {extending:.1f} s and {other:.1f} s.",
            "times",
        )
        for what, other, most in (("a new BPE of 8,000", training, 3), ("a tenth's", on_a_tenth, 12))
    ]
