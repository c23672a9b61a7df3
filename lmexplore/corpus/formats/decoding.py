"""Turns a file's bytes into text and into lines, about 260 kB at a time.

A byte-order mark decides the encoding. Without one, `encoding=` does. Nothing is guessed.
"""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import webencodings

from lmexplore.support.errors import Error, quote

READ_BYTES = 1 << 18  # how much of a file is read at once; more would not stay in the processor's cache
RECORD_CHARS = 64_000_000  # the limit for one line or record, which has to be held whole


class Decoded(NamedTuple):
    """The text from one read of a file."""

    text: str
    seek: int | None = None  # the byte at which it starts, if the file can be read from there


class Lines(NamedTuple):
    """The lines that one read of a file completed, each with its line end."""

    lines: list[str]
    seek: int | None = None  # the byte at which the first line starts, if the file can be read from there


def codec(encoding: object) -> webencodings.Encoding:
    """Look up the user's `encoding=`."""
    try:
        "".encode(encoding)  # type: ignore[arg-type]  # also refuses codecs that are not for text
        return webencodings.Encoding(encoding, codecs.lookup(str(encoding)))
    except (LookupError, TypeError, ValueError):
        raise Error(f"encoding={quote(encoding)} is unknown. Try 'utf-8', 'cp1252' or 'utf-16-le'.") from None


def decode(
    read: Callable[[int], bytes], label: str, encoding: str, keep_line_ends: bool, start: int | None
) -> Iterator[Decoded]:
    """Decode all that `read` returns. No empty text is yielded.

    `start` is the byte of the file at which `read` starts, or None for a stream that cannot seek. Seek positions are
    given only for UTF-8, and only when it is read from byte 0, as the scan does.
    """
    decoder = webencodings.IncrementalDecoder(codec(encoding), errors="strict")
    if start:  # so the file is UTF-8, and what looks like a byte-order mark here is text
        decoder = codecs.getincrementaldecoder("utf-8")()
    elif codec(encoding).codec_info.name.startswith("utf-32"):  # the web has no UTF-32, and takes its mark for UTF-16's
        decoder = codecs.getincrementaldecoder(encoding)()
    line_ends = io.IncrementalNewlineDecoder(None, translate=not keep_line_ends)
    position, line = start or 0, 1
    seek, final = None, False
    while not final:
        data = read(READ_BYTES)
        position += len(data)
        final = not data
        try:
            text = line_ends.decode(decoder.decode(data, final), final)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            tried = encoding if error.encoding == "charmap" else error.encoding
            example = (
                "'cp1252' for Western European Windows files"
                if tried == "utf-8"
                else "'cp1251' or encoding='mac-roman'"
            )
            raise Error(
                f"{label} is not {tried} text: byte 0x{error.object[error.start]:02X} at position "
                f"{position - len(error.object) + error.start:,} (line {line:,}) cannot be decoded. "
                f"Name its encoding with encoding=, such as encoding={example}. That applies to every file that is "
                "loaded, so if the others differ, save this one as they are saved."
            ) from None
        except UnicodeError as error:
            raise Error(f"{label} cannot be read with encoding={encoding!r}: {error}. Add -le or -be to it.") from None
        if position == len(data) and isinstance(decoder, codecs.IncrementalDecoder):
            text = text.removeprefix("\ufeff")  # 'utf-32-le' leaves the mark
        if 0 in data and "\0" in text:  # the bytes come first because they are searched far faster
            raise Error(
                f"{label} holds NUL bytes, so it is binary, UTF-16 with no byte-order mark, or UTF-32. "
                "If it is text, name its encoding, such as encoding='utf-16-le' or encoding='utf-32'."
            )
        line += count_line_ends(data) if _is_utf8(decoder) and line_ends.newlines == "\n" else text.count("\n")
        if text:
            yield Decoded(text, seek)
        # After an ASCII byte other than CR, neither decoder holds anything back, so decoding could start afresh.
        can_restart = start == 0 and _is_utf8(decoder) and data[-1:].isascii() and data[-1:] != b"\r"
        seek = position if can_restart else None


def count_line_ends(utf8: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(utf8, np.uint8) == ord("\n")))  # far quicker than bytes.count


def _is_utf8(decoder: webencodings.IncrementalDecoder) -> bool:
    found = getattr(decoder, "encoding", None)
    return found is not None and found.codec_info.name == "utf-8"


def split_lines(decoded: Iterable[Decoded], label: str) -> Iterator[Lines]:
    """Split at LF, CRLF and CR only. `str.splitlines` would also split at a form feed or U+2028."""
    unfinished: list[str] = []  # the start of a line that goes on in the next read
    number = 1
    for text, seek in decoded:
        lines = io.StringIO(text, newline="").readlines()
        if sum(map(len, unfinished)) + len(lines[0]) > RECORD_CHARS:
            raise too_long(f"{label}, line {number:,},")
        rest = [] if text.endswith(("\n", "\r")) else [lines.pop()]
        if lines:
            if unfinished:
                lines[0] = "".join([*unfinished, lines[0]])
                unfinished, seek = [], None
            number += len(lines)
            yield Lines(lines, seek)
        unfinished += rest
    if unfinished:
        yield Lines(["".join(unfinished)])


def too_long(where: str, way_out: str = "Divide it, or save it as a .txt file and load that whole.") -> Error:
    return Error(f"{where} runs past {RECORD_CHARS:,} characters, the limit for one line or record. {way_out}")
