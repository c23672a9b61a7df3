"""`load_tokenizer`: from a name, a Hub id, a file or another library's object to a Tokenizer."""

import os
from collections.abc import Mapping
from dataclasses import replace

from lmexplore.support.atomic import as_path
from lmexplore.support.downloads import fetch
from lmexplore.support.errors import Error, quote, suggest, valid_text, warn, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, Report, reporting
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.loading.catalogue import ENTRIES, NAMED, USUAL_NAMES, entry_name
from lmexplore.tokenization.loading.converted import Conversion
from lmexplore.tokenization.loading.families import family_called
from lmexplore.tokenization.loading.files import rank_file
from lmexplore.tokenization.loading.files.load_file import load_file, load_path
from lmexplore.tokenization.loading.files.source import Given, Source
from lmexplore.tokenization.loading.hub import HUB_ID, hub_tokenizer
from lmexplore.tokenization.loading.objects import (
    character_table,
    sentencepiece_object,
    tiktoken_object,
    tokenizers_object,
)
from lmexplore.tokenization.spec.added_tokens import special_token
from lmexplore.tokenization.spec.metadata import KINDS, checked_name
from lmexplore.tokenization.spec.vocabulary import MOST_ENTRIES
from lmexplore.tokenization.tokenizer import Tokenizer

# Each has `recognizes(source)` and `load(source, report)`. The first that recognizes an object loads it.
OBJECTS = (character_table, tiktoken_object, sentencepiece_object, tokenizers_object)


def load_tokenizer(
    source: object,
    *,
    name: str | None = None,
    eos: str | None = None,
    pattern: str | None = None,
    specials: Mapping[str, int] | None = None,
    progress: Progress = None,
) -> Tokenizer:
    """Load a published tokenizer, a saved one, or one made with another library.

    Padding, truncation, dropout and automatic tokens such as [CLS] would change the counts, so they are set aside.
    `save_pretrained` makes them active again.

    Args:
        source: 'gpt2', 'cl100k', 'o200k' or an OpenAI model such as 'gpt-4o'; a Hub id such as 'google-t5/t5-small';
            a tokenizer.json, SentencePiece .model, tekken.json, rank file, vocab.json or vocab.txt, or its folder; a
            tokenizers, transformers, tiktoken or sentencepiece object; a {character: id} dict; or a Tokenizer.
        name: what tables and charts call it. By default the name comes from the source.
        eos: the text of the end-of-sequence token. If the vocabulary lacks it, it is added at the end.
        pattern: for a rank file or a vocab.json, how text is divided into words: 'o200k', 'gpt4', 'gpt2' or a regular
            expression. It is not needed for the files of OpenAI, Llama and Qwen.
        specials: for a rank file, its special tokens as {spelling: id}.
        progress: True or False to show or hide a progress bar, or a function to call with each update.

    Returns:
        A Tokenizer. An object that was given as the source is not changed.

    Example:
        >>> letters = lm.load_tokenizer({"a": 0, "b": 1}, name="letters", eos="<eos>")
        >>> letters.encode("abba", eos=True)  # 2 is <unk>
        [0, 1, 1, 0, 3]
        >>> lm.load_tokenizer(letters.save("letters.json")) == letters
        True
    """
    name = None if name is None else checked_name(name)
    if eos is not None and not valid_text("eos", eos):
        raise Error("eos='' names no token. Give a spelling, such as '<eos>'.")
    given = Given(None if pattern is None else valid_text("pattern", pattern), _checked_specials(specials))
    with reporting(progress, "Loading the tokenizer") as report:
        report("reading")
        backend = _load(source, given, report)
    if name is None and eos is None:
        return source if isinstance(source, Tokenizer) else Tokenizer(backend)
    changed = _with_name_and_eos(backend, name, eos)
    if eos and changed.vocab_size > backend.vocab_size and backend.metadata.eos:
        warn(
            f"{backend.name} has no token {quote(eos)}, so it was added with the new id {changed.eos_id}, which its "
            f"models do not know. Its own eos is {quote(backend.metadata.eos)}; leave out eos= to keep that."
        )
    return Tokenizer(changed)


def _checked_specials(specials: object) -> dict[str, int] | None:
    if specials is None:
        return None
    if not isinstance(specials, Mapping) or "" in specials:
        raise Error(f"specials={quote(specials)} does not give spellings and ids, as {{'<|endoftext|>': 50256}} does.")
    return {
        valid_text("A key of specials", key): whole_number(f"specials[{quote(key)}]", value, 0, MOST_ENTRIES - 1)
        for key, value in specials.items()
    }


def _load(source: object, given: Given, report: Report) -> Backend:
    if not isinstance(source, str | os.PathLike):
        return _load_object(source, given, report)
    path = as_path(source)
    if source not in NAMED and os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
        return load_path(path, given, report)
    if isinstance(source, str) and (name := entry_name(source)):
        return _load_named(name, given, report)
    is_local = path.parent.name and path.suffix[1:].isalpha() and os.path.isdir(path.parent)  # noqa: PTH112
    if isinstance(source, str) and HUB_ID.fullmatch(source) and not is_local:
        return load_file(hub_tokenizer(source, report), source.rpartition("/")[2], given, report)
    if (kind := str(source).lower().partition(":")[0]) in KINDS:
        raise Error(
            f"{quote(str(source))} is a kind of tokenizer, which has to be trained. "
            f"Get one from lm.train_tokenizer(corpus, {kind!r})."
        )
    family = family_called(str(source))
    guess = f" For {family.name}, give {family.source!r}." if family else suggest(source, USUAL_NAMES)
    raise Error(
        f"There is no tokenizer or file called {quote(str(path))}.{guess} Give {', '.join(map(repr, NAMED))}, an "
        "OpenAI model like 'gpt-4o', a Hub id with its owner, like 'google-t5/t5-small', or a file or folder."
    )


def _load_object(source: object, given: Given, report: Report) -> Backend:
    given.refuse("a tokenizer object")
    if isinstance(source, Tokenizer):
        return inner(source)
    for each in OBJECTS:
        if each.recognizes(source):
            backend: Backend = each.load(source, report)
            return backend
    raise Error(
        f"{quote(source)} is not a tokenizer. Give a name, a Hub id, a path, a tokenizers, transformers, tiktoken or "
        "sentencepiece object, or a {character: id} dict. A list of merges goes to lm.tokenizer_from_merges."
    )


def _load_named(name: str, given: Given, report: Report) -> Backend:
    entry = ENTRIES[name]
    if not entry.download:
        return load_file(hub_tokenizer(name, report), name, given, report)
    given = replace(given, specials=entry.specials) if given.specials is None else given
    source = Source(fetch(entry.download, report), name, given)
    conversion = Conversion([source.path], ("named", name, given))
    return conversion.recall() or conversion.keep(rank_file.load(source, report, name))


def _with_name_and_eos(tokenizer: Backend, name: str | None, eos: str | None) -> Backend:
    metadata = replace(tokenizer.metadata, name=name or tokenizer.name)
    if eos is None:
        return tokenizer.with_metadata(metadata)
    # The user gives a token's text, such as a line end, and the metadata holds its spelling, such as 'Ċ'.
    number = tokenizer.lookup.get(eos.encode(), tokenizer.id_of(eos))
    if number is None:
        return Backend(tokenizer.spec.with_tokens_added([special_token(eos, -1)]), replace(metadata, eos=eos))
    return Backend(tokenizer.spec, replace(metadata, eos=tokenizer.vocabulary.spellings[number]))
