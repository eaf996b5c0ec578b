"""The one place that turns a user's bytes into text."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, TextIO

from lanes import limits
from lanes.cases.faults import TOO_LONG, Unreadable, is_too_long

_NOT_TEXT = {
    b"PK\x03\x04": "it is a workbook or a zip file, not text; save it as CSV (UTF-8)",
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Office file, not text; save it as CSV (UTF-8)",
    b"\x1f\x8b": "it is compressed; unpack it",
    b"version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    b"age-encryption.org/": "it is sealed; give it a name that ends in .age",
}
_NOT_UTF_8 = (
    "it is not UTF-8, so it is damaged or in an older encoding such as Windows-1252, Windows-1251 or Shift-JIS; "
    'save it as UTF-8 ("CSV UTF-8" in Excel) or, for `lanes import`, name its encoding like --encoding cp1252'
)


@contextmanager
def decoded(stream: BinaryIO, encoding: str = "") -> Iterator[TextIO]:
    """The text of a seekable stream, with every line ending as "\\n". Raises Unreadable.

    Unless the user names an `encoding`, it is Unicode. No older one is guessed, since their bytes fit each other.
    """
    start = stream.read(64)
    for magic, problem in _NOT_TEXT.items():
        if start.startswith(magic):
            raise Unreadable(1, problem)
    with io.TextIOWrapper(stream, encoding or json.detect_encoding(start)) as text:
        try:
            text.seek(0)
            yield text
        except UnicodeDecodeError:
            text.seek(0)
            text.reconfigure(errors="replace")
            line = next((number for number, line in enumerate(lines(text), 1) if "\ufffd" in line), 1)
            misfit = f"it is damaged, or not {text.encoding}; retype any odd character and save it as UTF-8"
            raise Unreadable(line, _NOT_UTF_8 if text.encoding == "utf-8" else misfit) from None


def lines(text: TextIO) -> Iterator[str]:
    """Raises Unreadable at a line over the limit: it may never end, so nothing after it is read."""
    surely_short = limits.CASE_BYTES // 4
    for number, line in enumerate(iter(partial(text.readline, limits.CASE_BYTES + 2), ""), 1):
        if len(line) > surely_short and is_too_long(line):
            raise Unreadable(number, TOO_LONG.text)
        yield line
