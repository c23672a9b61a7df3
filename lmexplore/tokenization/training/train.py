"""`train_tokenizer`: check the settings, read the text, train the model, and record what was done."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from lmexplore.corpus.corpus import as_corpus
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.sampling import sampled
from lmexplore.support import result_cache, units
from lmexplore.support.errors import Error, plain, quote, warn
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, Report, reporting
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.fingerprint import training_record
from lmexplore.tokenization.loading.inferred_metadata import roles_warning
from lmexplore.tokenization.loading.load import load_tokenizer
from lmexplore.tokenization.spec.added_tokens import check_not_in_model
from lmexplore.tokenization.spec.metadata import Metadata, Training, checked_name, roles_by_position
from lmexplore.tokenization.spec.model import Model
from lmexplore.tokenization.spec.patterns import name_of_pattern
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.tokenization.training.like import settings_like
from lmexplore.tokenization.training.pipeline import pipeline, spelled_in_bytes
from lmexplore.tokenization.training.settings import SUBWORD, Settings, checked_settings
from lmexplore.tokenization.training.text_counts import count_text, pattern_matches
from lmexplore.tokenization.training.trainers import TRAINERS


class _Default(str):
    """The default pattern shows as 'o200k', but can be told from a user's own 'o200k', which `like=` refuses."""


_O200K = _Default("o200k")
_MOST_BALANCED = 1000


def train_tokenizer(
    corpus: Iterable[str],
    kind: str = "bpe",
    vocab_size: int | None = None,
    *,
    pattern: str | None = _O200K,
    specials: Sequence[str] = ("<eos>", "<bos>", "<pad>"),
    normalize: str | Sequence[str] | None = None,
    byte_level: bool = True,
    min_frequency: int | None = None,
    max_token_length: int | None = None,
    name: str | None = None,
    like: object = None,
    sample: int | str | None = None,
    seed: int = 0,
    read_specials: bool = False,
    digits: int | None = None,
    digits_from: str = "left",
    superwords: float = 0,
    balance_groups: bool = False,
    trainer: str = "tokenizers",
    progress: Progress = None,
    **trainer_settings: Any,
) -> Tokenizer:
    """Train a tokenizer on a corpus. The same text and settings always give the same tokenizer.

    Args:
        corpus: the text to learn from, as a Corpus or a list of documents. Usually this is `splits.train`.
        kind: 'char', 'byte', 'word', or one of the subword kinds: 'bpe', 'wordpiece' or 'unigram'.
        vocab_size: the number of entries, special tokens included. It is 4,096 by default for the subword kinds. For
            'char' and 'word' it is an upper limit, and there is none by default.
        pattern: how a subword kind divides text into words first: 'o200k', 'gpt4', 'gpt2', a regular expression, or
            None for not at all. No token crosses the border of a word.
        specials: the special tokens, which get the last ids. The first three are eos, bos and pad.
        normalize: one or a list of 'nfc', 'nfd', 'nfkc', 'nfkd', 'lowercase' and 'strip_accents'. Each can lose text.
        byte_level: True lets a subword kind encode any text, through its bytes. False gives the classic form, which
            reads a character that it has not seen as <unk>.
        min_frequency: how often a pair, word or character must occur to become a token. It is not for 'unigram'.
        max_token_length: the length of the longest token, in bytes for byte-level 'bpe' and 'wordpiece', and otherwise
            in characters. By default it is 16 for 'unigram', and the others have no limit.
        name: what tables and charts call it. The default is made from the settings, like 'bpe-4096-lowercase'.
        like: a tokenizer, or anything that `load_tokenizer` takes, whose normaliser and pattern are used.
        sample: how many bytes to learn from, or 'all'. By default 'unigram' takes 4 MB, or 250 bytes for each entry
            if that is more, and the other kinds take all.
        seed: chooses the sample.
        read_specials: take the spellings of `specials` in the text for those tokens, and so learn nothing from them.
        digits: the most digits in one token of a subword kind. By default the pattern decides.
        digits_from: 'left' cuts 1234567 as 123 456 7 with `digits=3`, and 'right' as 1 234 567.
        superwords: for 'bpe', the share of the vocabulary that is learnt last and may span spaces, such as 0.25.
        balance_groups: for 'bpe' on groups that are translations of one text. Each merge goes to the group that needs
            the most tokens at that moment.
        trainer: whose Unigram trainer is used: that of 'tokenizers' or of 'sentencepiece'.
        progress: True or False to show or hide a progress bar, or a function to call with each update.
        **trainer_settings: `shrinking_factor` and `n_sub_iterations` for 'unigram'. With `byte_level=False`, also
            `limit_alphabet`, `initial_alphabet`, `continuing_subword_prefix` and `end_of_word_suffix`.

    Returns:
        A Tokenizer. Its `note` says so if the text is too small to fill it, or if the pattern matches nothing.

    Example:
        >>> bpe = lm.train_tokenizer(["hug hug hugs pug pun bun"], "bpe", vocab_size=261)
        >>> bpe.merges  # 261 entries are 256 bytes, 2 merges and 3 special tokens
        [(b'u', b'g'), (b'h', b'ug')]
        >>> bpe.pieces("hugs")
        [b'hug', b's']
    """
    text = inner(as_corpus(corpus))
    if like is not None and (pattern is not _O200K or plain(normalize)):
        raise Error("like= brings its own pattern and normaliser. Leave out pattern= and normalize=, or like=.")
    settings = checked_settings(
        kind,
        vocab_size,
        pattern=pattern,
        specials=plain(specials) or (),
        normalize=normalize,
        byte_level=byte_level,
        min_frequency=min_frequency,
        max_token_length=max_token_length,
        sample=sample,
        seed=seed,
        read_specials=read_specials,
        digits=digits,
        digits_from=digits_from,
        superwords=superwords,
        balance_groups=balance_groups,
        trainer=trainer,
        like=None if like is None else settings_like(inner(load_tokenizer(like, progress=progress))),
        **trainer_settings,
    )
    name = settings.name if name is None else checked_name(name)
    with reporting(progress, f"Training {name}") as report:
        text.origin.index(report)
        balance_note = _balance_note(text) if settings.balance_groups else None
        model, training = _cached_or_trained(text, settings, report)
        pattern_note = _pattern_note(text, settings, report)
    check_not_in_model(settings.specials, model)
    eos, bos, pad = roles_by_position(settings.specials)
    warn(roles_warning({"eos": eos, "bos": bos, "pad": pad}))
    shortfall_note = _shortfall_note(settings, model.n_entries + len(settings.specials), training.n_bytes)
    note = " ".join(filter(None, (pattern_note, balance_note, shortfall_note))) or None
    # Passing through JSON turns tuples into lists, so that the settings are the same after saving and loading.
    recorded = json.loads(json.dumps({"vocab_size": settings.vocab_size, **settings.changed()}))
    metadata = Metadata(name, settings.kind, settings.pattern_name, eos, bos, pad, note, recorded, training)
    return Tokenizer(Backend(pipeline(settings, model), metadata))


def _cached_or_trained(text: Selection, settings: Settings, report: Report) -> tuple[Model, Training]:
    groups = [group.digest for group in text.groups().values()] if settings.balance_groups else []
    key = result_cache.key("model", repr(settings), text.digest, *groups)
    if cached := result_cache.load(key):
        report("from the cache", 1, 1)
        (model_json, training_json), _ = cached
        model, training = Model.from_json(model_json), Training(**training_json)
    else:
        model, training = _train(text, settings, report)
        result_cache.save(key, [model.to_json(), asdict(training)])
    # The cache goes by the text, so its entry may have come from a corpus of another name.
    name = text.name
    if training.n_bytes < text.n_bytes:
        name += f", {units.size(training.n_bytes)} sample (seed {settings.seed})"
    return model, replace(training, corpus=name)


def _train(text: Selection, settings: Settings, report: Report) -> tuple[Model, Training]:
    size = settings.sample_bytes
    sample = sampled(text, size, settings.seed, report) if size and size < text.n_bytes else text
    training, counts = training_record(sample, report), count_text(sample, settings, report)
    if not text.n_chars or not (counts or spelled_in_bytes(settings)):
        raise Error(f"{text.name} holds no text that {settings.kind} could learn from. Give it some.")
    return TRAINERS[settings.kind](settings, counts, sample, report), training


def _pattern_note(text: Selection, settings: Settings, report: Report) -> str | None:
    if settings.like or name_of_pattern(settings.pattern) != "custom" or pattern_matches(text, settings, report):
        return None
    return (
        f"The pattern {quote(settings.pattern)} matches nothing in the training text, so it cut that text into no "
        "words. Check the regular expression, or use pattern='o200k'."
    )


def _balance_note(text: Selection) -> str | None:
    """Refuses a corpus with nothing to balance, and tells of groups that cannot be translations line by line."""
    if text.is_mixture:
        raise Error(
            f"balance_groups=True needs the same text in each group, and the mixture {text.name} keeps different "
            "parts of them. Balance the whole corpus, or train on the mixture without balance_groups."
        )
    sizes = [len(group) for group in text.groups().values()]
    if not 2 <= len(sizes) <= _MOST_BALANCED:
        raise Error(
            f"balance_groups=True needs from 2 to {_MOST_BALANCED:,} groups, and {text.name} has "
            f"{units.count(len(sizes), 'group')}. Give translations of one text, as in {{'en': english, 'hi': hindi}}."
        )
    if max(sizes) <= 1.25 * min(sizes):
        return None
    return (
        f"Its groups have from {min(sizes):,} to {max(sizes):,} documents. If they are not translations of one text, "
        "the longest simply got the most merges. Then leave out balance_groups, and weigh them with corpus.mix."
    )


def _shortfall_note(settings: Settings, size: int, n_bytes: int) -> str | None:
    """Why the vocabulary is smaller than was asked for, if it is."""
    if settings.vocab_size in (None, size) or settings.kind not in (*SUBWORD, "byte"):
        return None
    asked = f"It has {size:,} of the {settings.vocab_size:,} entries asked for"
    if settings.kind == "byte":
        return f"{asked}: there are only 256 bytes."
    what = "pieces worth keeping" if settings.kind == "unigram" else "pairs to merge"
    limits = [f"{key}={value}" for key, value in settings.changed().items() if key.startswith(("min_", "max_"))]
    within = f" at {units.listed(limits)}" if limits else ""
    return f"{asked}: the text ({units.size(n_bytes)}) ran out of {what}{within}. More text would give more."
