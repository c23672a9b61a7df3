"""The Call for each step from a corpus to a batch, and the variables by which one step uses another's result.

A function here that takes values, such as the splits, needs them to settle an argument. It is called when its task
starts.
"""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from lmexplore.batching.dataset import TokenDataset
from lmexplore.corpus.corpus import Corpus, Splits
from lmexplore.support.inner import inner
from lmexplore.tokenization.chat.template import CHATML
from lmexplore.tokenization.editing.resize import pattern_tag
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.tokenization.training.settings import checked_settings
from lmexplore.widgets.core import large_corpus
from lmexplore.widgets.core.call import Call, Expression, Given, Variable
from lmexplore.widgets.core.choices import Batching, Chats, Edit, Load, Mixture, OpenFolder, Split, Train
from lmexplore.widgets.core.task import Unavailable

# The printed Python defines these, so a section's lines may use them.
CORPUS = Variable("corpus")
SPLITS = Variable("splits")
MIXTURE = Variable("mixture")
TOKENIZERS = Variable("tokenizers")
COMPARISON = Variable("comparison")
DATA = Variable("data")
# These are replaced when a call is printed, or are the variable of a comprehension.
SOURCE = Variable("source")
TOKENIZER = Variable("tokenizer")
BASE = Variable("base")
EACH = Variable("each")
LOADER = Variable("loader")

_MOST_SUITED_BLOCK = 8192
_SPLIT_SETTINGS = [each.name for each in fields(Split)]


def split_named(name: str) -> Call:
    """`splits.train`, `splits.val` or `splits.test`."""
    return Call(f"Splits.{name}", SPLITS)


def held_out(splits: Splits, purpose: str) -> Call:
    """`splits.val`, or `splits.test` if there is no val."""
    if not (splits.val or splits.test):
        raise Unavailable(f"Nothing is held out to {purpose} on. Give val a share in the Splits tab.")
    return split_named("val" if splits.val else "test")


def changed_settings(settings: Any, names: Iterable[str]) -> dict[str, Any]:
    """Those of a dataclass's named fields that differ from their defaults. The others are left out of a call."""
    return {name: getattr(settings, name) for name in names if getattr(settings, name) != getattr(type(settings), name)}


def load_corpus(source: Load | Given[Corpus] | None) -> Expression:
    if source is None:
        raise Unavailable("This needs text, and what is open holds only ids. Choose some in the Corpus tab.")
    if isinstance(source, Given):
        return source
    return Call("load_corpus", source.source, **{key: value for key, value in source.options if value is not None})


def head_if_large(full: bool, source: Corpus) -> Expression:
    return Call("Corpus.head", SOURCE) if large_corpus.is_large(source) and not full else SOURCE


def split_corpus(split: Split) -> Call:
    return Call("Corpus.split", CORPUS, **changed_settings(split, _SPLIT_SETTINGS))


def mix(mixture: Mixture, splits: Splits) -> Call:
    """The groups may have changed since the mixture was chosen, so those that are gone are passed over."""
    groups, train = inner(splits.train).group_sizes, split_named("train")
    shares: Any = mixture.shares
    if isinstance(shares, tuple):
        shares = {name: weight for name, weight in shares if groups.get(name)}
    if len(groups) < 2 or shares == {}:
        return train
    return Call("Corpus.mix", train, shares, **changed_settings(mixture, ["n_bytes"]))


def learnt_from(mixture: Corpus | None) -> Expression:
    return split_named("train") if mixture is None else MIXTURE


def train_tokenizer(recipe: Train, splits: Splits, mixture: Corpus | None = None) -> Call:
    size = {} if recipe.vocab_size is None else {"vocab_size": recipe.vocab_size}
    options = large_corpus.training_options(recipe, mixture or splits.train)
    if recipe.name != checked_settings(recipe.kind, recipe.vocab_size, **dict(recipe.options)).name:
        options["name"] = recipe.name
    return Call("train_tokenizer", learnt_from(mixture), recipe.kind, **size, **options)


def load_tokenizer(recipe: Load) -> Call:
    loaded = Call("load_tokenizer", recipe.source, **dict(recipe.options))
    return resize(loaded, recipe.size) if recipe.size else loaded


def resize(bpe: Expression, size: int) -> Call:
    return Call("Tokenizer.resize", bpe, size)


def edit_tokenizer(recipe: Edit, base: Tokenizer, splits: Splits, mixture: Corpus | None = None) -> Call:
    named = {"name": recipe.name} if recipe.name else {}
    if recipe.method == "resize":
        return Call("load_tokenizer", resize(BASE, recipe.size), **named) if named else resize(BASE, recipe.size)
    size = {"add" if recipe.method == "extend" else "vocab_size": recipe.size}
    return Call(f"Tokenizer.{recipe.method}", BASE, learnt_from(mixture), **size, **dict(recipe.options), **named)


def edited_name(recipe: Edit, base: str) -> str:
    """What to call it until it is ready. Its own name counts the tokens that were really added."""
    joint = {"extend": "+", "prune": "-pruned-", "resize": "-"}[recipe.method]
    return recipe.name or f"{base}{joint}{recipe.size}{pattern_tag(dict(recipe.options).get('pattern'))}"


def compare(tokenizer: Tokenizer, splits: Splits) -> Call:
    """This runs with one tokenizer at a time as `tokenizers`, so that each score appears as soon as it is ready."""
    return Call("compare", TOKENIZERS, held_out(splits, "compare"))


ENCODE = Call("TokenDataset", SPLITS, TOKENIZER)


def encode(chats: Chats, splits: Splits, tokenizer: Tokenizer) -> Call:
    call = ENCODE
    if not inner(splits.train).n_chats:
        return call
    if chats.template != "own" or not tokenizer.chat_template:
        call = call.with_keywords(chat_template=chats.given if chats.template == "given" else CHATML)
    return call.with_keywords(**changed_settings(chats, ["loss"]))


def open_folder(folder: OpenFolder) -> Call:
    if folder.needs_tokenizer:
        return Call("TokenDataset.open", folder.path, TOKENIZER)
    return Call("TokenDataset.open", folder.path)


def split_of(data: TokenDataset, wanted: str) -> str:
    return wanted if wanted in inner(data).ids else next(iter(inner(data).ids))


def make_loader(batching: Batching | None, data: TokenDataset) -> Call:
    batching = batching or _suited_batching(data)
    sizes = {"batch_size": batching.batch_size, "block_size": batching.block_size}
    options = changed_settings(batching, ("layout", "seed", "device"))
    if batching.layout in ("padded", "packed"):
        options["truncate"] = True
    return Call("TokenDataset.loader", DATA, split_of(data, batching.split), **sizes, **options)


def _suited_batching(data: TokenDataset) -> Batching:
    """Chats get a row each, which is long enough for nine in ten of them."""
    if not inner(data).has_masks:
        return Batching()
    block_size = 1 << (data.lengths().percentiles[90] - 1).bit_length()
    return Batching(layout="padded", block_size=min(block_size, _MOST_SUITED_BLOCK))
