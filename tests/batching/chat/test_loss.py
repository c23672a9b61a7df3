"""A transformers model has the same loss on packed rows, on padded rows, and on each document alone."""

import copy

import pytest
import torch
import transformers

import lmexplore as lm
from lmexplore.batching import devices
from lmexplore.batching.loaders.loader import DOCUMENT_LAYOUTS, LAYOUTS
from tests.batching.chat.common import dataset
from tests.batching.inspection.makers import chats, lines
from tests.tokenization.chat.common import tokenizer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["sdpa", "eager"])
def model(request):
    """Its weights are large, so that seeing another document would move the loss."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=tokenizer().vocab_size, initializer_range=0.5, **sizes)
    return transformers.AutoModelForCausalLM.from_config(config, attn_implementation=request.param).eval()


@torch.no_grad()
def summed_loss(model, batches):
    return sum(model(**each).loss.item() * (each["labels"][:, 1:] != -100).sum().item() for each in batches)


@pytest.mark.parametrize("kind", ["chats", "plain"])
def test_the_loss_does_not_depend_on_the_layout(model, kind):
    if kind == "chats":
        data, encoded = dataset(), [tokenizer().encode_chat(chat, "chatml") for chat in chats()]
        rows = [(torch.tensor([each.ids]), torch.tensor([each.mask])) for each in encoded]
    else:
        data = lm.TokenDataset(lines()[:30], tokenizer())
        rows = [
            (torch.tensor([tokenizer().encode(line, bos=True, eos=True)]), torch.tensor(True)) for line in lines()[:30]
        ]
    alone = summed_loss(model, [{"input_ids": ids, "labels": ids.where(mask, -100)} for ids, mask in rows])
    for layout, pad_to in (("padded", "block_size"), ("padded", "longest"), ("packed", "block_size")):
        batches = [each.to_dict() for each in data.loader("train", 3, 300, layout, device="cpu", pad_to=pad_to)]
        assert summed_loss(model, batches) == pytest.approx(alone, rel=1e-5)
    leaking = [each | {"attention_mask": torch.ones_like(each["labels"])} for each in batches]
    assert summed_loss(model, leaking) != pytest.approx(alone, rel=1e-4)


@pytest.mark.gpu
@pytest.mark.parametrize("layout", LAYOUTS)
def test_chats_on_a_gpu_have_the_cpus_masks_and_loss(model, layout):
    if (device := devices.available()[0]) == "cpu":
        pytest.skip("there is no GPU")
    options = {"pad_to": "longest"} if layout in DOCUMENT_LAYOUTS else {}
    here, there = (list(dataset().loader("train", 3, 300, layout, device=on, **options)) for on in ("cpu", device))
    for ours, theirs in zip(there, here, strict=True):
        assert all(map(torch.equal, (each.cpu() for each in (*ours, ours.positions)), (*theirs, theirs.positions)))
    loss = summed_loss(copy.deepcopy(model).to(device), [each.to_dict() for each in there])
    assert loss == pytest.approx(summed_loss(model, [each.to_dict() for each in here]), rel=1e-3)
