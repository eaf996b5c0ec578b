"""The one place that turns a user's bytes into text. The whole file decides its encoding, never a sample."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, TextIO

from lanes import limits
from lanes.cases.faults import TOO_LONG, Unreadable, is_too_long
from lanes.system.events import warn

_BLOCK = 1 << 18
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "it is a workbook or a zip file, not text; save it as CSV (UTF-8)",
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Office file, not text; save it as CSV (UTF-8)",
    b"\x1f\x8b": "it is compressed; unpack it",
    b"version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    b"age-encryption.org/": "it is sealed; give it a name that ends in .age",
}
_REMEDY = "save the file as UTF-8"

# Nearly any bytes decode as Windows-1252. These are the signs that they were written in something else.
_UTF8_CHARACTER = rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
_NOT_WESTERN = (
    "[^\x00-\x7f\xa0–—…‘’“”«»]{4}"  # a word of another script
    "|[a-z][À-ÖØ-ÞŠŒŽŸ]"  # a capital inside a word
    "|[A-Za-z][‚ƒ„†‡ˆ‰‹›˜¡-¬¯±³µ¶¸¹¼-¿][a-z]"  # a sign inside a word
    "|[ÿþ](?![a-zà-ý])|\ufffd"  # stray bytes, and those that it leaves undefined
)


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    stream.seek(0)
    while block := stream.read(_BLOCK):
        yield block


def _first_bad_line(stream: BinaryIO, encoding: str) -> int | None:
    decoder, done = codecs.getincrementaldecoder(encoding)(), 0
    try:
        for block in _blocks(stream):
            if "\0" in decoder.decode(block)[-1:]:  # perhaps endless, and the reader will stop at it
                return None
            done += 1
        decoder.decode(b"", final=True)
    except UnicodeError:
        line, lenient = 1, codecs.getincrementaldecoder(encoding)("replace")
        for number, block in enumerate(_blocks(stream)):
            text = lenient.decode(block)
            line += (text if number < done else text.partition("\ufffd")[0]).count("\n")
            if number == done:
                break
        return line
    return None


def _check_western(stream: BinaryIO, bad_line: int) -> None:
    if any(re.search(_UTF8_CHARACTER, block) for block in _blocks(stream)):
        raise Unreadable(
            bad_line, f"it is not UTF-8, though other text in the file is; retype the odd character and {_REMEDY}"
        )
    line = 1
    for block in _blocks(stream):
        text = block.decode("cp1252", "replace")
        if odd := re.search(_NOT_WESTERN, text):
            line += text.count("\n", 0, odd.start())
            raise Unreadable(line, f"it is not UTF-8, and does not read as Windows-1252 either; {_REMEDY}")
        line += text.count("\n")


def _encoding(stream: BinaryIO) -> str:
    start = stream.read(64)
    for magic, text in _NOT_TEXT.items():
        if start.startswith(magic):
            raise Unreadable(1, text)
    declared = next((name for mark, name in _MARKS if start.startswith(mark)), None)
    even, odd = start[::2].count(0), start[1::2].count(0)
    if not declared and max(even, odd) > max(1, len(start) // 8, 4 * min(even, odd)):
        declared = "utf-16-le" if odd > even else "utf-16-be"
    bad_line = _first_bad_line(stream, declared or "utf-8")
    if bad_line is None:
        return declared or "utf-8"
    if declared:
        name = "-".join(declared.upper().split("-")[:2])
        raise Unreadable(bad_line, f"it is not {name}, as the file begins; retype the odd character and {_REMEDY}")
    _check_western(stream, bad_line)
    return "cp1252"


class _Borrowed(io.TextIOWrapper):
    def close(self) -> None:
        """The stream is its opener's to close."""


def decoded(stream: BinaryIO) -> TextIO:
    """The text of a seekable stream, with every line ending as "\\n". Raises Unreadable."""
    encoding = _encoding(stream)
    stream.seek(0)
    return _Borrowed(stream, encoding)


def lines(text: TextIO) -> Iterator[str]:
    """Raises Unreadable at a line over the limit: it may never end, so nothing after it is read."""
    surely_short = limits.CASE_BYTES // 4
    for number, line in enumerate(iter(partial(text.readline, limits.CASE_BYTES + 2), ""), 1):
        if len(line) > surely_short and is_too_long(line):
            raise Unreadable(number, TOO_LONG.text)
        yield line


def mention_guess(text: TextIO, name: str) -> None:
    """Windows-1252 is the one encoding that no file can prove, so choosing it is said aloud."""
    if text.encoding == "cp1252":
        warn(f"{name}: it is not UTF-8, and was read as Windows-1252; if its accents look wrong, {_REMEDY}")
