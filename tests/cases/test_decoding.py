"""A file's bytes give the text that was saved, or an error that names the cause."""

import io

import pytest

from lanes.asking.recording import read_replies
from lanes.cases import loading, tables
from lanes.cases.faults import Fault, bounded_lines
from lanes.errors import LanesError
from lanes.generate.knowledge import facts
from lanes.project import toml
from lanes.scoring import catalog
from lanes.views.review.sheet import read_verdicts

HEADER = "id,question,answer\n"
PLAIN_ROWS = "1,What does dusk precede?,night\n" * 40_000
SCHEMA = catalog.model("answers/v2").schema
OLDER = [
    ("cp1252", "“CAFÉ” à 5 €"),
    ("cp1250", "Łódź"),
    ("cp1251", "Тверь"),
    ("cp1254", "Eskişehir"),
    ("cp932", "大阪"),
    ("gbk", "上海"),
    ("mac_roman", "café"),
]


def read(data, encoding=""):
    with tables.decoded(io.BytesIO(data), encoding) as text:
        return text.read()


@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["early", "late"])
@pytest.mark.parametrize(("encoding", "cell"), OLDER)
def test_an_older_encoding_is_read_when_named_and_never_guessed(before, encoding, cell):
    text = f"{HEADER}{before}2,{cell},yes\n"
    assert read(text.encode(encoding), encoding) == text
    with pytest.raises(Fault, match="not UTF-8") as error:
        read(text.encode(encoding))
    assert error.value.line == text.count("\n")


@pytest.mark.parametrize(
    ("header", "reader"),
    [
        ("id,question,answer", lambda path: loading.load(path, SCHEMA)),
        ("id,question,reply", lambda path: read_replies(path, {})),
        ("key,note,verdict", read_verdicts),
        ("subject,relation,object", lambda path: list(facts.rows_of(path))),
    ],
    ids=["cases", "replies", "reviews", "facts"],
)
def test_every_reader_refuses_an_older_encoding_by_file_and_line(tmp_path, header, reader):
    (path := tmp_path / "a.csv").write_bytes(f"{header}\na,Где,Тверь\n".encode("cp1251"))
    with pytest.raises(LanesError, match=r"a\.csv:2: it is not UTF-8"):
        reader(path)


def test_cases_stored_in_windows_1252_keep_their_digest_once_converted(tmp_path):
    stored = b"id;question;answer\r\na;O\xf9 est le \x93caf\xe9\x94 ?;\xe0 5 \x80\r\n"
    (path := tmp_path / "public.csv").write_bytes(stored.decode("cp1252").encode())
    # What the last release that read these bytes gave. Reports and pins name cases by it.
    assert loading.load(path, SCHEMA).sha256() == "7ecd7f775d2f5a007956683364e94ba19cd1202d096783aa364829360a9dac1c"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["early", "late"])
@pytest.mark.parametrize(
    "cell",
    [
        "“CAFÉ”",
        "😀 Какой 中文 مرحبا",
        "一\u3000言" * 9,
        "Ã© is how é is garbled",
        "<meta charset=latin1> é",
        "# coding: cp1252 é",
        "\x1b(B\x1b[m é",
        "\x01\x07\x08 \ufffd" * 9,
        "+AGEAYgBj-",
    ],
)
def test_unicode_is_read_whatever_it_holds(encoding, before, cell):
    text = f"{HEADER}{before}2,{cell},yes\n"
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "a", "é", "😀"])
def test_a_tiny_file_is_read(text):
    assert read(text.encode()) == text


def test_a_bad_byte_is_found_however_late_it_comes():
    with pytest.raises(Fault, match="damaged") as error:
        read(f"{HEADER}0,“Why?”,so\n{PLAIN_ROWS}".encode() + b"\xe9\n")
    assert error.value.line == 40_003


def test_a_file_that_never_ends_is_refused():
    refused = pytest.raises(Fault, match="longer than the limit")
    with open("/dev/zero", "rb") as endless, refused, tables.decoded(endless) as text:
        next(bounded_lines(text))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_toml_is_read_as_windows_saves_it(tmp_path, mark, encoding):
    (tmp_path / "contract.toml").write_bytes(f'{mark}title = "“CAFÉ”"\r\n'.encode(encoding))
    assert toml.read(tmp_path / "contract.toml") == {"title": "“CAFÉ”"}
