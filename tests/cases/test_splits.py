"""However a split was saved, it gives the same cases, or an error that names the line and the cause."""

import csv
import io
import json
from pathlib import Path

import pytest
from driver import COMPOSITION, composition_case

from lanes import limits
from lanes.cases import loading
from lanes.errors import LanesError
from lanes.project import toml
from lanes.scoring import catalog

SCHEMA = catalog.model(COMPOSITION).schema
CASES = [
    composition_case(1, id="7", expected_proposals=2),
    composition_case(2, id="007", probe=' What does “Zoë’s café”, or "dusk"; precede?\nSay. '),
    composition_case(3, expected_entailment_tokens=["night", "1,000"], case_note="12"),
]
HEADER = ["id", "pattern", "premises", "probe", "expected_entailment_tokens", "expected_proposals", "case_note"]
JSONL = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in CASES)
TOP = "id,pattern,premises,probe,expected_entailment_tokens\n"
ROW = "c{},composed_predicate,A is B.,What is A?,B\n"


def sheet(delimiter=",", header=HEADER, join="|".join, **options):
    text = io.StringIO()
    cells = [[case.get(name, "") for name in HEADER] for case in CASES]
    rows = [[join(cell) if isinstance(cell, list) else cell for cell in row] for row in cells]
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows([header, *rows])
    return text.getvalue()


def parse(name, content, schema=SCHEMA):
    return loading.parse(io.BytesIO(content if isinstance(content, bytes) else content.encode()), Path(name), schema)


SAVED = {
    "commas.csv": sheet(),
    "tabs.tsv": sheet("\t"),
    "tabs.csv": sheet("\t"),
    "semicolons.csv": sheet(";"),
    "sep-line.csv": "sep=;\n" + sheet(";"),
    "all-quoted.csv": sheet(quoting=csv.QUOTE_ALL),
    "title.csv": "Cases, March\nMy cases,,,,,,\n\n,,,,,,\n" + sheet() + "\n,,,,,,\n",
    "header-words.csv": sheet(header=[f" {name.replace('_', ' ').title()}" for name in HEADER]),
    "header-again.csv": sheet().replace("\nc3,", "\n" + ",".join(HEADER) + "\nc3,"),
    "json-lists.csv": sheet(join=json.dumps),
    "data-frame.csv": sheet(join=repr).replace(",2,", ",2.0,"),
    "a-line-each.csv": sheet(join="\n".join),
    "numbers.jsonl": JSONL.replace('"7"', "7.0").replace(": 2}", ": 2.0}"),
    "nulls.jsonl": JSONL.replace('"12"', '"12", "expected_proposals": null').replace('"7"', "7"),
    "array.json": json.dumps(CASES, indent=2, ensure_ascii=False),
    "array.jsonl": json.dumps(CASES),
    "lines.json": JSONL,
    "blank-lines.jsonl": f"\n{JSONL}\n \n",
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_cases_come_from_every_layout_encoding_and_line_ending(name):
    clean = parse("clean.jsonl", JSONL)
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        for ending in ("\n", "\r\n", "\r"):
            cases = parse(name, SAVED[name].replace("\n", ending).encode(encoding))
            assert list(cases) == CASES and cases.sha256() == clean.sha256(), (encoding, ending)


def test_a_spreadsheet_gives_the_very_same_report(project):
    clean = project.cases(COMPOSITION, "public", CASES)
    project.doit()
    expected = project.evidence()
    clean.unlink()
    project.write(f"cases/{COMPOSITION}/public.csv", SAVED["semicolons.csv"].replace("\n", "\r\n").encode("utf-8-sig"))
    project.doit()
    assert project.evidence() == expected


def test_a_list_in_a_cell_is_json_or_has_bars_and_a_blank_leaves_a_field_out():
    text = (
        "id,pattern,premises,probe,expected_entailment_tokens,expected_proposals\n"
        "c1,composed_predicate,Actually dusk is twilight.|Actually twilight precedes night.,What of dusk?,night,2\n"
        'c2,composed_predicate,"[""Ember is fire."", ""Fire causes smoke.""]",What does ember cause?,smoke,\n'
    )
    first, second = parse("public.csv", text)
    assert first["premises"] == ["Actually dusk is twilight.", "Actually twilight precedes night."]
    assert first["expected_proposals"] == 2 and "expected_proposals" not in second and len(second["premises"]) == 2


@pytest.mark.parametrize("in_parts", [False, True])
def test_twins_fit_in_a_sheet(in_parts):
    lane = "fabrication_control/v2"
    text = (Path(__file__).parents[2] / f"cases/{lane}/dev.jsonl").read_text()
    rows = [json.loads(line) for line in text.splitlines()]
    for row in rows if in_parts else ():
        row |= {f"{twin}.{part}": value for twin in ("bridged", "broken") for part, value in row.pop(twin).items()}
    out = io.StringIO()
    writer = csv.DictWriter(out, sorted({name for row in rows for name in row}))
    writer.writeheader()
    writer.writerows({name: it if isinstance(it, str) else json.dumps(it) for name, it in row.items()} for row in rows)
    schema = catalog.model(lane).schema
    assert list(parse("dev.csv", out.getvalue(), schema)) == list(parse("dev.jsonl", text, schema))


def test_only_a_whole_column_of_float_ids_loses_its_point():
    def ids(*written):
        return [case["id"] for case in parse("a.csv", TOP + "".join(ROW[1:].format(id) for id in written))]

    assert ids("1.0", "20.0") == ["1", "20"]
    assert ids("1.0", "1.1", "1.10") == ["1.0", "1.1", "1.10"]


@pytest.mark.parametrize("character", ["\u2028", "\x85", "\x0c"])
def test_only_a_newline_ends_a_line(character):
    (case,) = parse("a.csv", TOP + ROW.format(1).replace("What is", f"What{character}is"))
    assert case["probe"] == f"What{character}is A?"


ONE, TWO = ROW.format(1), ROW.format(2)
LONG = "x" * limits.CASE_BYTES
REFUSED = {
    "unclosed.csv": (TOP + ONE.replace("What", '"What') + TWO, ':2: a quote (") opens here and is not closed'),
    "closed-later.csv": (TOP + (ONE + TWO).replace("What", '"What'), ':2: a quote (") opens here'),
    "half-quoted.csv": (TOP + ONE.replace("What", '"What"'), ":2: text follows a closing quote"),
    "comma.csv": (TOP + ONE + TWO.replace("What", "So, what"), ":3: it has 6 cells, and the header has 5"),
    "shifted.csv": (f"{TOP[:-1]},note\n{ONE[:-1]},\n{TWO[:-1].replace('What', 'So, what')},\n", ":3: it has 7 cells"),
    "short.csv": (TOP + ONE + TWO[:30], ":3: it has 4 cells"),
    "twice.csv": (TOP.replace("\n", ",Probe\n"), ':1: the column "probe" is there twice'),
    "reordered.csv": (TOP + ONE + TOP.replace("premises,probe", "probe,premises"), ":3: this is a second header"),
    "sorted.csv": (ONE + TOP + TWO, ":1: this row is above the header on line 2"),
    "unnamed.csv": (f"{TOP[:-1]},\n{ONE[:-1]},lost\n", ":2: column 6 has text and no name"),
    "typo.csv": (TOP.replace("probe", "Prob") + ONE, 'rename "Prob"'),
    "list.csv": (TOP + ONE.replace(",B\n", ',"B, C"\n'), "which may be one item or several"),
    "numpy.csv": (TOP + ONE.replace(",B\n", ",['B' 'C']\n"), ':2: "expected_entailment_tokens" begins with ['),
    "blank.csv": (TOP + ONE.replace("What is A?", ""), ':2: "probe" is blank'),
    "nul.csv": (TOP + ONE.replace("What", "\0"), ":2: it holds a NUL"),
    "bad-byte.jsonl": (JSONL.encode().replace(b"c3", b"c\xe9"), ":3: it is not UTF-8"),
    "bad-byte-bom.csv": (b"\xef\xbb\xbf" + (TOP + ONE).encode() + b"\xe9", ":3: it is damaged"),
    "cut.csv": ((TOP + ONE).encode("utf-16")[:-1], ":2: it is damaged"),
    "japanese.csv": (
        (TOP + ONE.replace("What", "何、")).encode("cp932"),
        ":2: it is not UTF-8",
    ),
    "workbook.csv": (b"PK\x03\x04\x14\x00", "it is a workbook"),
    "curly.jsonl": ("{“id”: 1}", ":1: it is not JSON, which needs straight double quotes"),
    "cut.json": (json.dumps(CASES, indent=1)[:-2], "the closing ] is missing"),
    "no-comma.json": (f"[{JSONL}]", ":2: a comma is missing"),
    "two-arrays.json": (json.dumps(CASES) + "\n[]", ":2: there is more after the closing ]"),
    "key-twice.json": ('[\n{"id": 1, "id": 2}]', ':2: "id" is given twice'),
    "long.csv": (TOP + ONE.replace("What", LONG), ":2: it is longer than the limit"),
    "long-cell.csv": (TOP + ONE.replace("What is A?", '"' + (LONG[:999] + "\n") * 1100 + '"'), "longer than the limit"),
    "long.json": (json.dumps([composition_case(1, probe=LONG * 4)]), ":1: it is longer than the limit"),
    "long-utf16.jsonl": (f'{{"id": "{"é" * 600_000}"}}'.encode("utf-16"), ":1: it is longer than the limit"),
    "deep.json": ("[" * 100_000, "nested more than 64 deep"),
    "deep.csv": (f"{TOP[:-1]},note\n{ONE[:-1]},{'[' * 70}{']' * 70}\n", ":2: it is nested more than 64 deep"),
    "deeper.csv": (f"{TOP[:-1]},note\n{ONE[:-1]},{'[' * 100_000}\n", ":2: it is nested more than 64 deep"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_could_be_misread_is_refused_with_its_cause(name):
    content, message = REFUSED[name]
    with pytest.raises(LanesError) as error:
        parse(name, content)
    assert str(error.value).startswith(f"{name}:") and message in str(error.value)


def test_an_array_longer_than_any_case_streams_and_keeps_its_lines():
    cases = [composition_case(number, note="é" * 40_000) for number in range(120)]
    parsed = parse("a.json", "[\n" + ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases) + "]")
    assert list(parsed) == cases and list(parsed.lines) == list(range(2, 122))


@pytest.mark.parametrize(("text", "cause"), [("like = “answers”", "quotation mark"), ("a =\xa01", "no-break space")])
def test_a_look_alike_in_toml_is_named(tmp_path, text, cause):
    (tmp_path / "contract.toml").write_text(f"format = 1\r\n{text}", encoding="utf-8")
    with pytest.raises(LanesError, match=f"line 2.*{cause}"):
        toml.read(tmp_path / "contract.toml")
