"""Whatever a file holds, reading it gives its cases or a LanesError, and canonical JSON has one spelling."""

import csv
import io
import json
from pathlib import Path

import pytest
from driver import COMPOSITION, composition_case
from hypothesis import given, settings
from hypothesis import strategies as st

from lanes import canonical
from lanes.cases import loading
from lanes.errors import LanesError
from lanes.scoring import catalog

few = settings(max_examples=40, derandomize=True, deadline=None, database=None)
SCHEMA = catalog.model(COMPOSITION).schema
ENDINGS = st.sampled_from([".jsonl", ".json", ".csv", ".tsv"])

texts = st.text("ab \"',;|\t\n\\[]{}é’\u2028\x85😀", max_size=12)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**30), 10**30)
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
HOSTILE = {
    '"\\ud83d"': "half of a character",
    '{"\\udc00": 1}': "half of a character",
    "NaN": "not a number that JSON can hold",
    "-1e999": "not a number that JSON can hold",
    '"\0"': "not JSON",
    '{"a": 1, "a": 1}': "given twice",
    "9" * 5000: "thousands of digits",
    "[" * 65 + "]" * 65: "nested more than",
    "[" * 5000 + "]" * 5000: "nested more than",
}


def parse(ending, data):
    return loading.parse(io.BytesIO(data), Path(f"public{ending}"), SCHEMA)


def with_extra(spelled):
    return json.dumps(composition_case(1, extra="?")).replace('"?"', spelled).encode()


@few
@given(values)
def test_canonical_json_is_the_same_by_either_route_and_reads_back(value):
    case = canonical.loads_strict(json.dumps({"value": value}))
    spelled = loading.Cases().add(1, case)
    assert spelled == canonical.dumps({"value": value})
    escaped = canonical.escape_line_breaks(spelled).decode()
    assert json.loads(escaped) == {"value": value} and len(escaped.splitlines()) == 1


@few
@given(values, st.sampled_from([".jsonl", ".json"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_json_value_survives_in_a_case(value, ending, encoding):
    case = composition_case(1, extra=value)
    (read,) = parse(ending, json.dumps(case, ensure_ascii=False).encode(encoding))
    assert canonical.dumps(read) == canonical.dumps(case)


@few
@given(st.lists(texts.filter(str.strip), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_any_text_survives_a_spreadsheet(premises, delimiter):
    cases = [composition_case(number, probe=probe, premises=premises) for number, probe in enumerate(premises)]
    out = io.StringIO()
    rows = [[json.dumps(cell) if isinstance(cell, list) else cell for cell in case.values()] for case in cases]
    csv.writer(out, delimiter=delimiter).writerows([list(cases[0]), *rows])
    assert list(parse(".csv", out.getvalue().encode())) == cases


@settings(few, max_examples=150)
@given(ENDINGS, st.integers(0, 250), st.integers(0, 3), st.binary(max_size=3) | texts.map(str.encode))
def test_a_damaged_file_gives_valid_cases_or_names_a_line(ending, at, cut, junk):
    case = composition_case(1)
    rows = [list(case), ["|".join(cell) if isinstance(cell, list) else cell for cell in case.values()]]
    text = json.dumps([case] if ending == ".json" else case) if "json" in ending else "\n".join(map(",".join, rows))
    try:
        cases = parse(ending, text.encode()[:at] + junk + text.encode()[at + cut :])
    except LanesError as error:
        assert str(error).removeprefix(f"public{ending}:")[0].isdigit()
    else:
        assert [read["pattern"] for read in cases] == [case["pattern"]]


@pytest.mark.parametrize("ending", [".jsonl", ".json"])
@pytest.mark.parametrize("spelled", HOSTILE, ids=lambda spelled: ascii(spelled[:12]))
def test_what_json_cannot_hold_is_named(spelled, ending):
    with pytest.raises(LanesError, match=f":1: .*{HOSTILE[spelled]}"):
        parse(ending, with_extra(spelled))


def test_odd_but_valid_cases_give_a_valid_report(project):
    odd = 'What does \0 \u2028 "😀" precede?'
    project.cases(COMPOSITION, "public", [composition_case(1, id=10**40, probe=odd, extra=[10**400, 1e-300, -0.0])])
    project.doit(code=1)
    (row,) = project.report(COMPOSITION, runtime="reference")["cases"]
    assert row["id"] == str(10**40) and row["conversations"][0]["turns"][-1] == odd
