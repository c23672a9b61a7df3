"""Keeps what a large tokenizer's files were converted to, so that they are checked and converted only once."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from lmexplore.support import result_cache
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.spec.model import Model, word_model
from lmexplore.tokenization.spec.parsing import parse_our_file

LEAST_BYTES = 200_000  # a smaller file is converted in a moment
MOST_BYTES = 100_000_000  # a larger one may be a model's weights, which are not worth reading for a key

_NO_MODEL = word_model({}, "")


class Conversion:
    """One that depends on nothing but its `files` and its `settings`."""

    def __init__(self, files: Sequence[Path], settings: object) -> None:
        self._files, self._settings = files, settings
        self._key = self._key_now()

    def recall(self) -> Backend | None:
        if not (self._key and (cached := result_cache.load(self._key))):
            return None
        (others, model, vocab_size), _ = cached
        spec, metadata = parse_our_file(others, "A cached tokenizer")
        return Backend(spec.with_model(Model(**model)), metadata, vocab_size)

    def keep(self, tokenizer: Backend) -> Backend:
        if self._key and self._key == self._key_now():  # No file has changed meanwhile.
            # The model stays text, since parsing it would take longer than all else but building the engine.
            others = json.loads(tokenizer.spec.with_model(_NO_MODEL).to_saved_text(tokenizer.metadata))
            result_cache.save(self._key, [others, asdict(tokenizer.spec.model), tokenizer.vocab_size])
        return tokenizer

    def _key_now(self) -> str | None:
        try:
            if not LEAST_BYTES <= sum(each.stat().st_size for each in self._files) <= MOST_BYTES:
                return None
            contents = [f"{each} {hashlib.sha256(each.read_bytes()).hexdigest()}" for each in self._files]
        except OSError:  # The loader will say what is wrong.
            return None
        return result_cache.key("converted", repr(self._settings), *contents)
