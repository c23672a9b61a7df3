import numpy as np
import pytest
import torch
import transformers

import lmexplore as lm
from tests.tokenization.editing.common import BASES, NEW_TEXT, base, smaller, wider


def one_hot(tokenizer):
    return torch.eye(tokenizer.vocab_size, dtype=torch.float64)


@pytest.mark.parametrize("name", [each for each in BASES if each != "classic"])
def test_a_row_is_the_old_one_or_the_mean_of_what_spells_it(name):
    old = base(name)
    for new in (wider(name), smaller(name), smaller(name).extend(NEW_TEXT, 80), wider(name).prune(NEW_TEXT, 480)):
        rows = new.map_embeddings(old, one_hot(old))
        assert rows.shape == (new.vocab_size, old.vocab_size) and torch.allclose(rows.sum(1), rows.new_ones(1))
        # A row's old tokens, each as often as the mean has it, have the same bytes as its token.
        counts = torch.tensor(np.array([np.bincount(list(piece), minlength=256) for piece in old.vocab])).double()
        for piece, spelled in zip(new.vocab, rows @ counts, strict=True):
            if piece and piece != b"<|tool|>":
                assert np.allclose(spelled * len(piece) / spelled.sum(), np.bincount(list(piece), minlength=256))
        kept = [number for number, piece in enumerate(new.vocab) if piece in old.vocab and len(piece) > 1]
        assert [old.vocab[each] for each in rows[kept].argmax(1)] == [new.vocab[each] for each in kept]
        assert (rows[kept].amax(1) == 1).all()


def test_a_special_token_starts_from_its_spelling():
    old, new = base("trained"), wider("trained")
    assert torch.allclose(new.map_embeddings(old, one_hot(old))[500], one_hot(old)[old.encode("<|tool|>")].mean(0))


@pytest.mark.parametrize("weight", [np.ones((512, 3), np.float16), torch.nn.Parameter(torch.ones(500).bfloat16())])
def test_arrays_biases_and_spare_rows(weight):
    rows = wider("trained").map_embeddings(base("trained"), weight)
    assert rows.dtype == weight.dtype and rows.shape == (wider("trained").vocab_size, *weight.shape[1:])
    assert (rows == 1).all() and not getattr(rows, "requires_grad", False)


@pytest.mark.parametrize(
    ("old", "weight", "message"),
    [
        ("trained", torch.ones(8, 500), r"shape \(8, 500\), and needs a row for each of the 500 ids"),
        ("trained", torch.ones(1600, 2), "`old` is the model's own tokenizer"),
        ("trained", torch.nn.Embedding(500, 2), "of type Embedding"),
        ("trained", torch.ones(500, 2, dtype=torch.int8), "floating-point"),
        ("sentencepiece", torch.ones(600, 2), "spell their tokens alike"),
    ],
)
def test_bad_arguments(old, weight, message):
    with pytest.raises(lm.Error, match=message):
        wider("trained").map_embeddings(base(old), weight)


@pytest.mark.gpu
def test_rows_stay_on_their_gpu():
    if not torch.cuda.is_available():
        pytest.skip("there is no cuda device")
    old, new, weight = base("ranks"), wider("ranks"), torch.randn(511, 8).bfloat16()
    rows = new.map_embeddings(old, weight.cuda())
    assert rows.is_cuda and torch.allclose(rows.cpu(), new.map_embeddings(old, weight), atol=0.01)


@pytest.mark.slow
@torch.no_grad()
def test_distilgpt2_keeps_its_logits(gpt2, prose):
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").eval()
    text, weight = "The value of the name is an object.", model.get_input_embeddings().weight.clone()
    before = model(torch.tensor([gpt2.encode(text)])).logits
    extended = gpt2.extend(NEW_TEXT, 100)
    for new in (extended, gpt2.prune(prose.train, 4000), extended.prune([*prose.train, *NEW_TEXT], 4000)):
        assert new.pieces(text) == gpt2.pieces(text)
        model.resize_token_embeddings(new.vocab_size, mean_resizing=False)
        model.get_input_embeddings().weight.copy_(new.map_embeddings(gpt2, weight))
        old_ids = {piece: number for number, piece in enumerate(gpt2.vocab)}
        now, then = zip(*((n, old_ids[piece]) for n, piece in enumerate(new.vocab) if piece in old_ids), strict=True)
        assert torch.allclose(model(torch.tensor([new.encode(text)])).logits[..., now], before[..., then], atol=1e-3)
