"""Tokenizer, the one public class for every kind of tokenizer, trained or loaded."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmexplore.corpus.corpus import as_corpus
from lmexplore.support.atomic import Location, as_path, write_file
from lmexplore.support.containers import FrozenList
from lmexplore.support.display import Displayed
from lmexplore.support.errors import Error, NotFound, OutOfRange, choice, plain, quote, truth, valid_text, warn
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, reporting
from lmexplore.tokenization.backend import Backend, unpack
from lmexplore.tokenization.editing.resize import resize
from lmexplore.tokenization.pretrained import save_pretrained
from lmexplore.tokenization.round_trip.check import RoundTrip, round_trip

if TYPE_CHECKING:
    import torch

    from lmexplore.tokenization.chat.turns import Turns

IGNORED = -100  # the target that torch's cross-entropy skips


class Tokenizer(Displayed):
    """Turns text into ids, and ids back into text. It never changes once it is made.

    Get one from `lm.train_tokenizer`, `lm.load_tokenizer` or `lm.tokenizer_from_merges`.
    """

    def __init__(self, backend: Backend) -> None:
        self._inner = backend

    @property
    def name(self) -> str:
        """What tables and charts call it."""
        return self._inner.metadata.name

    @property
    def kind(self) -> str:
        """'char', 'byte', 'word', 'bpe', 'wordpiece' or 'unigram'."""
        return self._inner.metadata.kind

    @property
    def pattern(self) -> str:
        """The name of the rule that divides text into words first: 'o200k', 'spaces', 'none' and so on."""
        return self._inner.metadata.pattern

    @property
    def trained_on(self) -> str | None:
        """The name of the training corpus, or None if lmexplore did not do the training."""
        return self._inner.metadata.training.corpus if self._inner.metadata.training else None

    @property
    def note(self) -> str | None:
        """What you should know about it, such as why it is smaller than was asked for. Usually it is None."""
        return self._inner.metadata.note

    @property
    def chat_template(self) -> str | None:
        """The Jinja text that turns a conversation into its model's input, or None if it came without one."""
        return self._inner.spec.set_aside.chat_template

    @property
    def vocab_size(self) -> int:
        """The number of ids, special tokens and unused ids included."""
        return self._inner.vocab_size

    @cached_property
    def vocab(self) -> list[bytes]:
        """The bytes of each token, indexed by id."""
        return FrozenList(self._inner.vocabulary.pieces)

    @cached_property
    def merges(self) -> list[tuple[bytes, bytes]]:
        """A BPE's pairs of bytes, in the order they were learned. The list is empty for the other kinds."""
        piece = self._inner.vocabulary.piece
        return FrozenList((piece(left), piece(right)) for left, right in self._inner.spec.model.entries().merges)

    @property
    def specials(self) -> tuple[str, ...]:
        """The special tokens in the order of their ids, without the unknown token."""
        return tuple(self._inner.vocabulary.pieces[number].decode() for number in sorted(self._inner.special_ids))

    @property
    def eos_id(self) -> int | None:
        """The id of the token that ends a sequence, or None if there is none."""
        return self._inner.eos_id

    @property
    def bos_id(self) -> int | None:
        """The id of the token that begins a sequence, or None if there is none."""
        return self._inner.bos_id

    @property
    def pad_id(self) -> int | None:
        """The id of the token that fills up a short row, or None if there is none."""
        return self._inner.pad_id

    @property
    def unk_id(self) -> int | None:
        """The id of the token that stands for unknown text, or None if there is none."""
        return self._inner.unk_id

    def token_id(self, token: str | bytes) -> int:
        """Look up the id of one token.

        Args:
            token: its text or bytes, so ' the' and not 'Ġthe'. A WordPiece continuation is written like '##ing'.

        Returns:
            The id. It is an error if the vocabulary has no such token.

        Example:
            >>> tok = lm.tokenizer_from_merges([(b"u", b"g")], specials=["<eos>"])
            >>> tok.token_id("ug"), tok.token_id("<eos>")
            (256, 257)
        """
        piece = token if isinstance(token, bytes) else valid_text("The token", token).encode()
        if piece not in self._inner.lookup:
            raise NotFound(f"{quote(token)} is not one token of {self.name}. Use encode() to see how it is cut.")
        return self._inner.lookup[piece]

    def encode(self, text: str, bos: bool = False, eos: bool = False, *, read_specials: bool = False) -> list[int]:
        """Turn text into ids.

        Args:
            text: any string.
            bos: put the beginning-of-sequence token first, if the tokenizer has one.
            eos: put the end-of-sequence token last. It is an error if the tokenizer has none.
            read_specials: read a special token's spelling, such as '<eos>', as that token. By default it is plain text.

        Returns:
            A list of ids.

        Example:
            >>> tok = lm.train_tokenizer(["abc"], "char")
            >>> tok.encode("cab"), tok.encode("cab", eos=True)
            ([2, 0, 1], [2, 0, 1, 4])
            >>> tok.encode("a<eos>b", read_specials=True)
            [0, 4, 1]
        """
        ids = with_specials_read(self, read_specials)._inner.encode(valid_text("The text", text))
        start = [self.bos_id] if truth("bos", bos) and self.bos_id is not None else []
        end = [self._inner.require_eos("eos=True")] if truth("eos", eos) else []
        return [*start, *ids, *end]

    def encode_chat(
        self,
        messages: Iterable[Mapping[str, Any]],
        chat_template: Location | None = None,
        loss: str = "assistant",
        *,
        tools: Iterable[Mapping[str, Any]] | None = None,
        read_specials: bool | None = None,
    ) -> "Turns":
        """Write a conversation out with a chat template, encode it, and say which tokens are to be learnt.

        Args:
            messages: a list of turns, each a dict with a 'role' and a 'content', as `corpus.messages(0)` gives.
            chat_template: Jinja text, the path of a file of it, or 'chatml'. By default it is the tokenizer's own.
            loss: what is learnt. 'assistant' is what the assistant wrote, with the token that ends each of its turns.
                'last' is only its last turn, and 'all' is every token.
            tools: the JSON schema of each tool that the assistant may call.
            read_specials: if True, a special token's spelling in a message is read as that token. By default it is
                plain text, with a warning.

        Returns:
            The `text`, its `ids`, and a `mask` that is True for each token that is learnt.

        Example:
            >>> tok = lm.train_tokenizer(["a"], "byte", specials=["<|im_end|>", "<bos>", "<pad>", "<|im_start|>"])
            >>> chat = [{"role": "user", "content": "2 + 2?"}, {"role": "assistant", "content": "4"}]
            >>> turns = tok.encode_chat(chat, "chatml")
            >>> tok.decode([number for number, is_learnt in zip(turns.ids, turns.mask) if is_learnt])
            '4<|im_end|>'
        """
        from lmexplore.tokenization.chat.encoder import ChatEncoder  # Jinja takes a while to import.
        from lmexplore.tokenization.chat.turns import encode_chat

        turns, warning = encode_chat(
            self, ChatEncoder(self._inner, chat_template, loss, read_specials), messages, tools
        )
        warn(warning)
        return turns

    def encode_padded(self, texts: Iterable[str], length: int, *, truncate: bool = False) -> "torch.Tensor":
        """Encode several texts as rows of one length. A row is bos, the text's tokens, eos, and then padding.

        The tokenizer must have an eos. If it has no bos, that is left out, and if it has no pad, eos is the padding.

        Args:
            texts: a list of strings, or a Corpus.
            length: the number of ids in each row, bos and eos included.
            truncate: drop the last tokens of a text that does not fit. By default such a text is an error.

        Returns:
            An int64 tensor of shape (number of texts, length).

        Example:
            >>> tok = lm.train_tokenizer(["abc"], "char")  # eos is 4, bos is 5 and pad is 6
            >>> tok.encode_padded(["a", "abc"], 5)
            tensor([[5, 0, 4, 6, 6],
                    [5, 0, 1, 2, 4]])
        """
        from lmexplore.tokenization.padding import encode_padded  # imported late, because it imports torch

        return encode_padded(self._inner, inner(as_corpus(texts, "texts")), length, truncate)

    def pieces(self, text: str, *, read_specials: bool = False) -> list[bytes]:
        """Cut a text into tokens, and give the bytes of each.

        Args:
            text: any string.
            read_specials: read a special token's spelling as that token, as in `encode`.

        Returns:
            A list of bytes, with no marks such as Ġ, ▁ or ##. A token may hold only part of a character.

        Example:
            >>> tok = lm.tokenizer_from_merges([(b"u", b"g"), (b"h", b"ug")])
            >>> tok.pieces("hugs")
            [b'hug', b's']
        """
        return [self._inner.vocabulary.pieces[number] for number in self.encode(text, read_specials=read_specials)]

    def decode(self, ids: Any) -> str:
        """Turn ids back into text.

        Args:
            ids: one row of ids, as a list, array or tensor. The id -100, which marks an ignored target, is skipped.

        Returns:
            The text, with any special tokens spelled out.

        Example:
            >>> tok = lm.train_tokenizer(["abc"], "char")
            >>> tok.decode([2, 0, 1, tok.eos_id, -100])
            'cab<eos>'
        """
        return self._inner.decode(self._checked_ids(ids))

    def round_trip(self, corpus: Iterable[str], *, progress: Progress = None) -> RoundTrip:
        """Encode and decode a corpus, and find each place where the text does not come back as it was.

        Args:
            corpus: a Corpus, or a list of documents.
            progress: True or False to show or hide a progress bar, or a function to call with each update.

        Returns:
            A RoundTrip, with `ok`, the `failures`, their `causes`, and `remedies` for those.

        Example:
            >>> tok = lm.train_tokenizer(["abc"], "char")
            >>> tok.round_trip(["cab"]).ok
            True
            >>> tok.round_trip(["cat"]).failures
            [Failure(document=0, offset=2, expected='t', got='<unk>', cause='unknown token')]
        """
        with reporting(progress, f"Checking {self.name}") as report:
            return round_trip(self._inner, inner(as_corpus(corpus)), report)

    def resize(self, vocab_size: int) -> "Tokenizer":
        """Make a smaller BPE by dropping the last merges, as if training had stopped earlier.

        Args:
            vocab_size: the new number of entries, special tokens included. It cannot be more than there are now.

        Returns:
            A Tokenizer. Its ids leave no gaps, so special tokens that follow the merges get new ids.

        Example:
            >>> tok = lm.tokenizer_from_merges([(b"u", b"g"), (b"h", b"ug")])
            >>> tok.pieces("hug"), tok.resize(257).pieces("hug")
            ([b'hug'], [b'h', b'ug'])
        """
        resized = resize(self._inner, vocab_size)
        return self if resized is self._inner else Tokenizer(resized)

    def extend(
        self,
        corpus: Iterable[str],
        add: int = 2000,
        words: Iterable[str] = (),
        specials: Sequence[str] = (),
        pattern: str | None = None,
        *,
        name: str | None = None,
        progress: Progress = None,
    ) -> "Tokenizer":
        """Make a larger BPE by carrying its training on. Every old id is kept, and no text gets longer.

        Args:
            corpus: the text to learn the new tokens from.
            add: the number of tokens to learn.
            words: words that become single tokens too. Inside a sentence a word starts with its space, as in ' Zurich'.
            specials: special tokens to add.
            pattern: a pattern to use in place of the old one: 'o200k', 'gpt4', 'gpt2', 'superwords' or a regular
                expression. Then some texts may get longer.
            name: what tables and charts call it. By default it is like 'gpt2+2000'.
            progress: True or False to show or hide a progress bar, or a function to call with each update.

        Returns:
            A Tokenizer, which shows its new tokens and what they save. Its `note` says if the pattern limits that.

        Example:
            >>> tok = lm.tokenizer_from_merges([(b"u", b"g")], pattern="gpt2", name="tiny")
            >>> wider = tok.extend(["hug", "hug", "hugs", "pug"], add=1)
            >>> wider.name, wider.encode("hugs"), wider.pieces("hugs")
            ('tiny+1', [257, 115], [b'hug', b's'])
        """
        from lmexplore.tokenization.editing.extend import extend

        with reporting(progress, f"Extending {self.name}") as report:
            return Tokenizer(extend(self._inner, as_corpus(corpus), add, words, specials, pattern, name, report))

    def prune(
        self, corpus: Iterable[str], vocab_size: int = 8192, *, name: str | None = None, progress: Progress = None
    ) -> "Tokenizer":
        """Make a smaller BPE by dropping the tokens that a corpus needs least. What was lossless remains so.

        Args:
            corpus: the text that it should still suit.
            vocab_size: the new number of entries, special tokens included.
            name: what tables and charts call it. By default it is like 'gpt2-pruned-8192'.
            progress: True or False to show or hide a progress bar, or a function to call with each update.

        Returns:
            A Tokenizer. The kept tokens are numbered from 0 in their old order, so a model needs `map_embeddings`.

        Example:
            >>> tok = lm.tokenizer_from_merges([(b"u", b"n"), (b"u", b"g"), (b"h", b"ug")])
            >>> tok.prune(["hug"], vocab_size=258).merges
            [(b'u', b'g'), (b'h', b'ug')]
        """
        from lmexplore.tokenization.editing.prune import prune

        with reporting(progress, f"Pruning {self.name}") as report:
            return Tokenizer(prune(self._inner, as_corpus(corpus), vocab_size, name, report))

    def map_embeddings(self, old: "Tokenizer", weight: Any) -> Any:
        """Carry a model's embeddings over from the tokenizer that this one was extended or pruned from.

        Args:
            old: the tokenizer that the model was trained with.
            weight: a tensor or an array with a row for each of its ids, such as `model.get_input_embeddings().weight`.

        Returns:
            A new one of the same type and on the same device, with a row for each id of this tokenizer. A kept token
            has its old row, and a new token the mean of the rows of the old tokens that spell it.

        Example:
            >>> import torch
            >>> tok = lm.tokenizer_from_merges([])
            >>> tok.extend(["ac"], add=1).map_embeddings(tok, torch.arange(256.0)[:, None])[[97, 99, 256]]
            tensor([[97.],
                    [99.],
                    [98.]])
        """
        from lmexplore.tokenization.editing.embeddings import map_embeddings

        if not isinstance(old, Tokenizer):
            raise Error(f"old={quote(old)} is not a Tokenizer. Give lm.load_tokenizer(...) of it, and then the weight.")
        return map_embeddings(self._inner, old._inner, weight)

    def save(self, path: Location) -> Path:
        """Write the tokenizer as one tokenizer.json, which `lm.load_tokenizer`, tokenizers and transformers can read.

        Args:
            path: the file to write. If it is a folder, or ends in a slash, the file is tokenizer.json in that folder.

        Returns:
            The path of the file.

        Example:
            >>> tok = lm.train_tokenizer(["abc"], "char")
            >>> lm.load_tokenizer(tok.save("chars.json")) == tok
            True
        """
        target = as_path(path)
        if os.path.isdir(target) or str(path).endswith(("/", "\\")):  # noqa: PTH112 - is_dir raises for a long name
            target /= "tokenizer.json"
        write_file(target, self._inner.json.encode())
        return target

    def save_pretrained(self, folder: Location, *, chat_template: Location | None = None) -> Path:
        """Write the tokenizer for transformers' `AutoTokenizer.from_pretrained`, with its roles and chat template.

        What loading set aside is active there, so BERT adds [CLS] and [SEP] again.

        Args:
            folder: where to write. It may be a model's folder: only tokenizer.json, tokenizer_config.json and the
                chat templates are replaced.
            chat_template: a template to save in place of its own, as in `encode_chat`.

        Returns:
            The path of the folder.

        Example:
            >>> folder = lm.train_tokenizer(["abc"], "char").save_pretrained("chars")
            >>> sorted(path.name for path in folder.iterdir())
            ['tokenizer.json', 'tokenizer_config.json']
        """
        from lmexplore.tokenization.chat.template import templates_for  # Jinja takes a while to import.

        template = None if chat_template is None else templates_for(self._inner, chat_template)[0].source
        save_pretrained(self._inner, as_path(folder), template)
        return as_path(folder)

    def __eq__(self, other: object) -> bool:
        return self._inner == other._inner if isinstance(other, Tokenizer) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._inner)

    def __reduce__(self) -> tuple[Any, ...]:
        return (Tokenizer, (self._inner,)) if self._inner.reads_specials else (_unpacked, (self._inner.packed,))

    def __repr__(self) -> str:
        note = f". {self.note}" if self.note else ""
        return f"<Tokenizer {self.name}: {self.kind}, {self.vocab_size:,} entries{note}>"

    def _checked_ids(self, ids: Any) -> list[int]:
        values = plain(ids)
        values = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        checked = []
        for value in values:
            number = plain(value)
            if isinstance(number, list | tuple):
                raise Error("decode takes one row of ids, and was given several. Decode each, or use batch.decode().")
            if type(number) is not int:
                raise Error(f"{quote(number)} is not an id. Give whole numbers, as encode() returns them.")
            if number == IGNORED:
                continue
            unused = number in self._inner.vocabulary.unused_ids
            if unused or not 0 <= number < self.vocab_size:
                why = "that one is unused" if unused else f"its ids lie in 0 to {self.vocab_size - 1:,}"
                raise OutOfRange(f"{self.name} has no id {number}: {why}. Decode with the tokenizer that made the ids.")
            checked.append(number)
        return checked


def _unpacked(file: bytes) -> Tokenizer:
    """Pickles name this function and its module, so neither may be renamed."""
    return Tokenizer(unpack(file))


def with_specials_read(tokenizer: Tokenizer, read_specials: object) -> Tokenizer:
    """The tokenizer to encode with, given a user's `read_specials=`. None, which is "left unsaid", counts as False."""
    if read_specials is None or not choice("read_specials", read_specials, (True, False)):
        return tokenizer
    return Tokenizer(inner(tokenizer).reading_specials)
