"""Many conversations get the ids and masks that each gets alone, from the reference's offsets."""

import random

import pytest

import lmexplore as lm
from lmexplore.corpus.formats.chats.conversation import checked_conversation
from lmexplore.support.inner import inner
from lmexplore.tokenization.chat.bulk import BulkEncoder
from lmexplore.tokenization.chat.encoder import ChatEncoder
from tests.batching.inspection.makers import lines
from tests.tokenization.chat.common import SPECIALS, tokenizer, turns

BITS = ("the", " and", " ", "  ", "\n", "\n\n", "é", "中文", "🙂", "12", "'s", ".", "\x04", "<|im_end|>", "<|im_")
NESTED = (
    "{% for m in messages %}{{ m.role[0] }}{% generation %}{{ m.content[:1] }}{% generation %}{{ m.content[1:] }}"
    "{% endgeneration %}{% generation %}{% endgeneration %}{% endgeneration %}{% endfor %}"
)
TOKENIZERS = {
    "bpe": tokenizer,
    "byte": lambda: lm.train_tokenizer(lines(), "byte", specials=SPECIALS),
    "char": lambda: lm.train_tokenizer(lines(), "char", specials=SPECIALS),  # which loses some text
    "wordpiece": lambda: lm.train_tokenizer(lines(), "wordpiece", 700, specials=SPECIALS),
}


@pytest.mark.parametrize("n_chars", [0, 10**9], ids=["reference", "fast engine"])
@pytest.mark.parametrize("kind", TOKENIZERS)
def test_ids_and_masks_are_those_of_the_offsets(kind, n_chars):
    rng, backend = random.Random(0), inner(TOKENIZERS[kind]())
    for template, read_specials in [("chatml", True), ("chatml", False), (NESTED, False)]:
        encoder = ChatEncoder(backend, template, "assistant", read_specials)
        chats = [turns(*("".join(rng.choices(BITS, k=rng.randrange(4))) for _ in range(n % 5 + 1))) for n in range(80)]
        laid = [encoder.lay_out(checked_conversation(each)) for each in chats]
        found = [(ids.tolist(), mask.tobytes()) for ids, mask in BulkEncoder(encoder, n_chars).encode(laid)]
        assert found == [(each.ids, each.mask) for each in encoder.encode(laid)]
