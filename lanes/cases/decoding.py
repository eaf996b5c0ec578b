"""The one place that turns a user's bytes into text."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, TextIO

from lanes import limits
from lanes.cases.faults import TOO_LONG, Unreadable, is_too_long
from lanes.system.events import warn

_BLOCK = 4 * limits.MIB
_CANDIDATES = ["utf_8", "cp1252"]
_NOT_TEXT = {
    b"PK\x03\x04": "it is a workbook or a zip file, not text; save it as CSV (UTF-8)",
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Office file, not text; save it as CSV (UTF-8)",
    b"\x1f\x8b": "it is compressed; unpack it",
    b"version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    b"age-encryption.org/": "it is sealed; give it a name that ends in .age",
}


def _past_ascii(stream: BinaryIO) -> bytes:
    """The first block that is not all ASCII, to the end of a character. A large file would not fit in memory."""
    for start in range(0, stream.seek(0, io.SEEK_END), _BLOCK):
        stream.seek(start)
        if not (data := stream.read(_BLOCK)).isascii():
            block = bytearray(data)
            while not block[-1:].isascii() and (more := stream.read(1)):
                block += more
            return bytes(block)
    return b""


def _encoding(start: bytes, stream: BinaryIO) -> str:
    declared = json.detect_encoding(start)
    if declared != "utf-8" or not (block := _past_ascii(stream)):
        return declared
    from charset_normalizer import from_bytes

    # Only validity may count: its statistics take some valid UTF-8 for Windows-1252, so they get just a space.
    found = from_bytes(b" " + block, steps=1, chunk_size=1, cp_isolation=_CANDIDATES, preemptive_behaviour=False)
    return found[0].encoding if found else declared


@contextmanager
def decoded(stream: BinaryIO, name: str) -> Iterator[TextIO]:
    """The text of a seekable stream, with every line ending as "\\n". `name` is for a warning. Raises Unreadable."""
    start = stream.read(64)
    for magic, problem in _NOT_TEXT.items():
        if start.startswith(magic):
            raise Unreadable(1, problem)
    with io.TextIOWrapper(stream, _encoding(start, stream)) as text:
        if text.encoding == "cp1252":  # the one encoding that no file can prove
            doubt = "if its letters look wrong, it is damaged UTF-8 or in another encoding, so save it as UTF-8"
            warn(f"{name}: it is not UTF-8, and was read as Windows-1252; {doubt}")
        try:
            text.seek(0)
            yield text
        except UnicodeDecodeError:
            text.seek(0)
            text.reconfigure(errors="replace")
            line = next((number for number, line in enumerate(lines(text), 1) if "\ufffd" in line), 1)
            problem = "it is damaged or in an unknown encoding; retype any odd character and save it as UTF-8"
            raise Unreadable(line, problem) from None


def lines(text: TextIO) -> Iterator[str]:
    """Raises Unreadable at a line over the limit: it may never end, so nothing after it is read."""
    surely_short = limits.CASE_BYTES // 4
    for number, line in enumerate(iter(partial(text.readline, limits.CASE_BYTES + 2), ""), 1):
        if len(line) > surely_short and is_too_long(line):
            raise Unreadable(number, TOO_LONG.text)
        yield line
