"""Puts a script, its data and its style into one HTML file."""

import base64
import hashlib
import json
import posixpath
import re
import zlib
from functools import cache
from pathlib import Path

from markupsafe import Markup

from lmexplore.support.atomic import Location, as_path
from lmexplore.support.errors import Error
from lmexplore.views.common.live import LIVE_STYLE
from lmexplore.views.common.render import ROOT_CLASSES, render, static, style

_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def page_path(path: Location) -> Path:
    target = as_path(path)
    if target.suffix.lower() not in (".html", ".htm"):
        raise Error(f"{target.name or path} is not the name of a web page. End it in .html.")
    return target


@cache
def joined(module: str) -> str:
    """An ES module under views/, after all that it imports, as one script. So their top-level names must differ."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        for relative in _IMPORT.findall(static(name)):
            add(posixpath.normpath(posixpath.join(posixpath.dirname(name), relative)))
        sources.setdefault(name, _EXPORT.sub("", _IMPORT.sub("", static(name))))

    add(module)
    return "\n".join(sources.values())


def packed(value: object) -> str:
    """The value for page/unpack.js. It is base64, so nothing in it can end the element that holds it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()


def whole_page(title: str, body: Markup, script: str, *sheets: str) -> bytes:
    """The page tells the browser to load nothing, and to run no script but this one."""
    return render(
        "playground/one_file.html",
        title=title,
        body=body,
        classes=ROOT_CLASSES,
        style=style(*sheets) + Markup(LIVE_STYLE) + Markup(static("playground/page/page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ).encode()
