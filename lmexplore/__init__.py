"""See how text becomes a language model's input.

The public names are listed in __init__.pyi. Each loads on first use, so that `import lmexplore` is quick.
"""

from importlib import metadata as _metadata

import lazy_loader as _lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
__all__.remove("widgets")  # `import *` must not replace ipywidgets, which people call by this name


def _require_trainers() -> None:
    try:
        found = _metadata.version("tokenizers")
    except _metadata.PackageNotFoundError:
        return  # the import of tokenizers itself will say so
    if not found.startswith("0."):
        raise ImportError(
            f"lmexplore needs tokenizers below 1.0, and found {found}, which cannot train. "
            'Run: pip install "tokenizers>=0.23,<1"'
        )


_require_trainers()
