"""A file's bytes give the text that was saved, or a warning or an error that names the cause."""

import io

import pytest

from lanes.cases import decoding
from lanes.cases.faults import Unreadable
from lanes.project import toml
from lanes.system import events

HEADER = "id,question,answer\n"
PLAIN_ROWS = "1,What does dusk precede?,night\n" * 40_000


@pytest.fixture
def heard():
    with events.heard_by(listener := events.Listener()):
        yield listener.warnings


def read(data):
    with decoding.decoded(io.BytesIO(data), "a.csv") as text:
        return text.read()


@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["early", "late"])
@pytest.mark.parametrize(
    "cell", ["“CAFÉ”", "«ÉTÉ»", "„Gruß“", "JOSÉ’S café", "NESTLÉ® à 5\xa0€", "cœur", "a±b", "L'Haÿ", "ÅÄÖÜ", "é"]
)
def test_windows_1252_is_read_with_a_warning(heard, before, cell):
    text = f"{HEADER}{before}2,{cell},yes\n"
    assert read(text.encode("cp1252")) == text
    assert "a.csv: it is not UTF-8, and was read as Windows-1252" in heard[0]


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
def test_unicode_is_read_whatever_it_holds(heard, encoding, before, cell):
    text = f"{HEADER}{before}2,{cell},yes\n"
    assert read(text.encode(encoding)) == text
    assert not heard


@pytest.mark.parametrize("text", ["", "a", "é", "😀"])
def test_a_tiny_file_is_read(text):
    assert read(text.encode()) == text


@pytest.mark.parametrize(
    "cell", ["Zoë".encode() + b"\xe9", b"What\xff", "Какой".encode("cp1251"), "café".encode("mac_roman")]
)
def test_what_only_passes_for_windows_1252_is_never_garbled_in_silence(heard, cell):
    read(HEADER.encode() + b"1," + cell + b",yes\n")
    assert "it is damaged UTF-8 or in another encoding" in heard[0]


def test_a_bad_byte_is_found_however_late_it_comes():
    with pytest.raises(Unreadable, match="damaged") as error:
        read(f"{HEADER}0,“Why?”,so\n{PLAIN_ROWS}".encode() + b"\xe9\n")
    assert error.value.line == 40_003


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("before", range(12, 21))
def test_a_character_is_read_wherever_a_block_ends(monkeypatch, encoding, before):
    monkeypatch.setattr(decoding, "_BLOCK", 8)
    text = f"{'a' * before}€ é"
    assert read(text.encode(encoding)) == text


def test_a_file_that_never_ends_is_refused():
    refused = pytest.raises(Unreadable, match="longer than the limit")
    with open("/dev/zero", "rb") as endless, refused, decoding.decoded(endless, "zero") as text:
        next(decoding.lines(text))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_toml_is_read_as_windows_saves_it(tmp_path, mark, encoding):
    (tmp_path / "contract.toml").write_bytes(f'{mark}title = "“CAFÉ”"\r\n'.encode(encoding))
    assert toml.read(tmp_path / "contract.toml") == {"title": "“CAFÉ”"}
