"""Draws one tokenizer: what it is, and a sample of its vocabulary."""

from markupsafe import Markup

from lmexplore.support.display import as_html
from lmexplore.support.inner import inner
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.common.render import render, standalone
from lmexplore.views.tokenization.changes import changes_of

# The name of each kind, and a phrase that describes it.
KINDS = {
    "bpe": ("BPE", "merges the commonest pair, again and again"),
    "wordpiece": ("WordPiece", "takes the longest entry that matches"),
    "unigram": ("Unigram", "takes the most probable way to cut"),
    "word": ("Word", "a token for each word it has seen"),
    "char": ("Character", "a token for each character it has seen"),
    "byte": ("Byte", "a token for each byte"),
}


def sample_ids(tokenizer: Tokenizer, n: int) -> list[int]:
    """Up to `n` ids spread evenly over the vocabulary, without special tokens.

    Tokens of several bytes are preferred, and after them the visible single characters.
    """
    backend = inner(tokenizer)
    pieces, special = backend.vocabulary.pieces, backend.special_ids | {tokenizer.unk_id}
    ordinary = [number for number, piece in enumerate(pieces) if piece and number not in special]
    longer = [] if tokenizer.kind == "char" else [number for number in ordinary if len(pieces[number]) > 1]
    candidates = longer or [number for number in ordinary if pieces[number] > b" "] or ordinary
    return candidates[:: max(1, len(candidates) // n)][:n]


def tokenizer_summary(tokenizer: Tokenizer) -> Markup:
    kind_name, kind_description = KINDS[tokenizer.kind]
    roles = {"eos": tokenizer.eos_id, "bos": tokenizer.bos_id, "pad": tokenizer.pad_id, "unknown": tokenizer.unk_id}
    return render(
        "tokenization/tokenizer.html",
        tokenizer=tokenizer,
        kind_name=kind_name,
        kind_description=kind_description,
        training=inner(tokenizer).metadata.training,
        roles={role: number for role, number in roles.items() if number is not None},
        sample=sample_ids(tokenizer, 24),
        changes=changes_of(tokenizer),
    )


@as_html.register
def tokenizer_html(tokenizer: Tokenizer) -> str:
    return standalone(tokenizer_summary(tokenizer), "tokenization/changes.css")
