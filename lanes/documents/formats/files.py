"""From a file's bytes to the source that is read and edited, and back."""

import codecs
import html
import io
import json
import logging
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from lanes import limits
from lanes.documents.formats import lines, markdown, tagged
from lanes.documents.formats.blocks import Block, Unreadable, hidden
from lanes.runtimes.versions import digests
from lanes.text.patterns import word_set

_BODY = "word/document.xml"
_BESIDE_THE_BODY = re.compile(r"word/(header\d*|footer\d*|footnotes|endnotes|comments)\.xml")
_SPACED_RUN = re.compile(r"<w:t>(?= |[^<]* <)")
"""Word drops the space that an edit leaves at the edge of a run, unless it is told to keep it."""
_OFFICE = b"\xd0\xcf\x11\xe0"
"""How an encrypted Word file begins."""
_UNREAD = word_set(
    ".doc .docm .dotx .odt .rtf .pages .epub .ppt .pptx .odp .key .xls .xlsx .xlsm .ods .numbers .zip .gz .7z .msg"
)
"""These may state a fact where lanes would not see it."""
_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
    f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/{_BODY}" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"><Relationship Id="r1" '
    f'Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="{_BODY}"/></Relationships>',
}

_pdf_texts: dict[str, str] = {}
"""By the file's digest. Extracting is slow, and each edition needs it again."""


def _decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"is not UTF-8 or UTF-16 (at line {line}); save it as UTF-8") from None


def _encoded(source: str, original: bytes) -> bytes:
    if original.startswith(codecs.BOM_UTF16_BE):  # Python's "utf-16" writes the machine's own order
        return codecs.BOM_UTF16_BE + source.encode("utf-16-be")
    return source.encode(json.detect_encoding(original))


def _as_html(text: str) -> str:
    """In ASCII, which reads the same under any charset that the page declares."""
    return html.escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()


def _word_parts(data: bytes, wanted: Callable[[str], object]) -> list[str]:
    if data.startswith(_OFFICE):
        raise Unreadable("is encrypted, or in Word's older format")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.getinfo(_BODY)
            if sum(part.file_size for part in archive.infolist()) > 4 * limits.PAGE_BYTES:
                raise Unreadable(f"unpacks to more than {4 * limits.PAGE_BYTES // limits.MIB} MiB")
            if archive.testzip():
                raise Unreadable("is damaged")
            return [archive.read(name).decode() for name in archive.namelist() if wanted(name)]
    except Unreadable:
        raise
    except Exception:  # zipfile and zlib have many ways to say so
        raise Unreadable("is damaged") from None


def _word_notes(data: bytes) -> list[Block]:
    return [hidden(it.text) for part in _word_parts(data, _BESIDE_THE_BODY.fullmatch) for it in tagged.read_word(part)]


def _with_body(source: str, original: bytes) -> bytes:
    source = _SPACED_RUN.sub('<w:t xml:space="preserve">', source)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(original)) as before, zipfile.ZipFile(packed, "w") as after:
        for part in before.infolist():
            after.writestr(part, source if part.filename == _BODY else before.read(part))
    return packed.getvalue()


def _new_word_file(title: str, paragraphs: list[str]) -> bytes:
    body = "".join(f"<w:p><w:r><w:t>{html.escape(it)}</w:t></w:r></w:p>" for it in (title, *paragraphs))
    document = f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>'
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in {**_WORD_PARTS, _BODY: document}.items():
            archive.writestr(zipfile.ZipInfo(name), f'<?xml version="1.0" encoding="UTF-8"?>{text}')
    return packed.getvalue()


def _extracted(data: bytes) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = [page.extract_text().strip() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError):
        raise Unreadable("is encrypted") from None
    except Exception:  # whatever a broken file leads the parser to
        raise Unreadable("is damaged") from None
    if not any(pages):
        raise Unreadable("has no text, so it may be a scan")
    return ("\n\n".join(pages) + "\n").replace("\0", "").encode(errors="replace").decode()


def _pdf_text(data: bytes) -> str:
    digest = digests.of_bytes(data)
    if digest not in _pdf_texts:
        _pdf_texts[digest] = _extracted(data)
    return _pdf_texts[digest]


def _any_text(data: bytes) -> str:
    """A table or a script may state a fact too. A picture reads as nothing."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    return "" if "\0" in text else text


def _refuse(_: bytes) -> str:
    raise Unreadable("is in a format that lanes cannot read; save it as Word, PDF or text")


class Format(NamedTuple):
    source: Callable[[bytes], str]
    """Raises Unreadable."""
    blocks: Callable[[str], Sequence[Block]]
    new_page: Callable[[str, list[str]], bytes] = lambda *page: lines.new_page(*page).encode()
    """From a title and paragraphs."""
    saved: Callable[[str, bytes], bytes] = _encoded
    """From an edited source, and the file that it came from."""
    escaped: Callable[[str], str] = str
    notes: Callable[[bytes], Sequence[Block]] = lambda data: ()
    """What the file says outside its source."""
    added_ending: str = ""
    """For one that an edition holds as text."""
    has_prose: bool = True


_TEXT = Format(_decoded, lines.read_text)
_MARKDOWN = Format(_decoded, markdown.read, lambda *page: markdown.new_page(*page).encode())
_HTML = Format(_decoded, tagged.read_html, lambda *page: tagged.new_html_page(*page).encode(), escaped=_as_html)
_WORD = Format(
    lambda data: _word_parts(data, _BODY.__eq__)[0],
    tagged.read_word,
    _new_word_file,
    _with_body,
    html.escape,
    _word_notes,
)
_OTHER = Format(_any_text, lambda source: [hidden(source)], has_prose=False)
FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), _MARKDOWN),
    **dict.fromkeys((".txt", ".text"), _TEXT),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _HTML),
    ".rst": Format(_decoded, lines.read_rest),
    ".docx": _WORD,
    ".pdf": Format(_pdf_text, lines.read_text, saved=lambda source, _: source.encode(), added_ending=".txt"),
    **dict.fromkeys(_UNREAD, Format(_refuse, lambda source: (), has_prose=False)),
}


def format_of(name: str) -> Format:
    return FORMATS.get(PurePosixPath(name).suffix.lower(), _OTHER)
