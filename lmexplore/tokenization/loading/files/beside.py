"""The files that transformers writes beside a tokenizer, read as one Config."""

import os
import warnings
from dataclasses import replace
from pathlib import Path

from lmexplore.support.errors import Error
from lmexplore.tokenization.loading.files.source import read_json, read_text
from lmexplore.tokenization.pretrained import CHAT_TEMPLATE, CONFIG, MORE_TEMPLATES
from lmexplore.tokenization.spec.config import Config
from lmexplore.tokenization.spec.json_object import Json

_ROLES, _ADDED, _MODEL = "special_tokens_map.json", "added_tokens.json", "config.json"
BESIDE = (CONFIG, CHAT_TEMPLATE, _ROLES, _ADDED, _MODEL)


def read_config(folder: Path, needed: bool) -> Config:
    """A file that cannot be read is left out with a warning. It is an error for a tokenizer_config.json if `needed`."""
    values = _read(folder / CONFIG, needed)
    if "tokenizer_class" not in values:
        values = {"model_type": _read(folder / _MODEL).get("model_type"), **values}
    if "added_tokens_decoder" in values:
        config = Config.from_json(values)
    else:  # the older form
        config = Config.from_json(values | _read(folder / _ROLES)).with_numbered(_read(folder / _ADDED))
    if values.get("chat_template") and not config.chat_templates:
        _warn(f"The chat_template in {folder / CONFIG} is neither text nor a list of named templates. Repair it.")
    paths = {"default": folder / CHAT_TEMPLATE} | {path.stem: path for path in _more_templates(folder)}
    templates = dict(config.chat_templates)
    for name, path in paths.items():
        try:
            if os.path.isfile(path):  # noqa: PTH113 - is_file raises for a name that is too long
                templates[name] = read_text(path)  # a file wins over the config, as in transformers
        except Error as error:
            _warn(str(error))
    return replace(config, chat_templates=templates)


def config_files(folder: Path) -> list[Path]:
    """Every file that `read_config` may read."""
    return [*filter(os.path.isfile, (folder / name for name in BESIDE)), *_more_templates(folder)]


def _more_templates(folder: Path) -> list[Path]:
    return sorted((folder / MORE_TEMPLATES).glob("*.jinja"))


def _read(path: Path, needed: bool = False) -> Json:
    try:
        return read_json(path, "Repair it or delete it.") if os.path.isfile(path) else {}  # noqa: PTH113
    except Error as error:
        if needed:
            raise
        _warn(str(error))
        return {}


def _warn(problem: str) -> None:
    warnings.warn(f"{problem} The tokenizer was loaded without it.", stacklevel=2)
