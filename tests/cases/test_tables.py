"""Facts and questions: named columns from any table, and workbooks as their cells show."""

import datetime
import zipfile

import openpyxl
import openpyxl.chart
import pytest

from lanes.asking.recording import read_replies
from lanes.cases import tables
from lanes.cases.sheets import WantedColumns
from lanes.errors import LanesError
from lanes.system import events

FACT = ("subject", "relation", "object")
FACTS = [("São Paulo", "is in", "Brazil"), ("Apollo", "number", "11")]
QUESTION = ("question", "answer", "group")


def facts(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    rows = tables.texts(tmp_path / name, WantedColumns(FACT, FACT, {"predicate": "relation"}, headerless=True))
    return [tuple(row.values()) for _, row in rows]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "São Paulo\tis in\tBrazil\nApollo\tnumber\t11"),
        ("a.txt", 'São Paulo, "is in", Brazil\n\nApollo, number, 11\n'),
        ("a.csv", "São Paulo;is in;Brazil;\nApollo;number;11;\n"),
        ("a.csv", "My facts\n,Object,Subject,Predicate\n0,Brazil,São Paulo,is in\n1,11,Apollo,number\n"),
        ("a.jsonl", '{"Subject":"São Paulo","predicate":"is in","object":"Brazil"}\n["Apollo","number",11.0]'),
        ("a.json", '[["São Paulo","is in","Brazil"], {"subject":"Apollo","relation":"number","object":11}]'),
        ("a.yaml", "- {Subject: São Paulo, predicate: is in, object: Brazil}\n- [Apollo, number, 11]\n"),
    ],
)
def test_facts_read_alike_with_or_without_a_header(tmp_path, name, text):
    assert facts(tmp_path, name, text) == FACTS


def test_quotes_in_plain_tsv_are_text(tmp_path):
    assert facts(tmp_path, "a.tsv", '"Red" Adair\tis\t6\' 2", or so\n') == [('"Red" Adair', "is", "6' 2\", or so")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "a\tis\tb\nc\tis\n", "a.tsv:2: it has 2 cells"),
        ("a.csv", "a,is,b\nParis, Texas,is,c\n", "a.csv:2: it has 4 cells"),
        ("a.csv", "subject,verb,object\na,is,b\n", 'a.csv:1: there is no column "relation"'),
        ("a.csv", "a,is,b\nc,,d\n", 'a.csv:2: "relation" is blank'),
        ("a.jsonl", '{"subject":"a","relation":"is","object":["b","c"]}', '"object" holds more than one value'),
        ("a.jsonl", '{"subject":"\\ud83d","relation":"is","object":"b"}', "half of a character"),
        ("a.xlsx", "a,is,b", "not a workbook"),
    ],
)
def test_a_bad_row_names_its_file_and_line(tmp_path, name, text, message):
    with pytest.raises(LanesError) as error:
        facts(tmp_path, name, text)
    assert message in str(error.value)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def questions(tmp_path, book=None):
    if book:
        book.save(tmp_path / "q.xlsx")
    return list(tables.texts(tmp_path / "q.xlsx", WantedColumns(QUESTION, QUESTION[:2])))


def answer(tmp_path, value, style):
    book = workbook(QUESTION, ["Q?", value])
    book.active["B2"].number_format = style
    return questions(tmp_path, book)[0][1]["answer"]


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (100, "General", "100"),
        (0.1 + 0.2, "General", "0.3"),
        (0.15, "0%", "15%"),
        (0.125, "0.0%", "12.5%"),
        (7, "000", "007"),
        (-7, "000", "-007"),
        (1200.5, "#,##0.00", "1,200.50"),
        (True, "General", "TRUE"),
        (datetime.date(2026, 3, 1), "yyyy-mm-dd", "2026-03-01"),
    ],
)
def test_a_cell_is_the_text_that_it_shows(tmp_path, value, style, shown):
    assert answer(tmp_path, value, style) == shown


@pytest.mark.parametrize(
    ("value", "style", "cause"),
    [
        (datetime.date(2026, 3, 1), "mm-dd-yy", "is a date"),
        (datetime.time(9, 30), "h:mm", "is a date or a time"),
        (5, '"$"#,##0.00', "is the number 5 in the format"),
        (4111111111111111, "General", "last digits"),
        ("=1+1", "General", "formula with no saved result"),
        ("#N/A", "General", "is the error #N/A"),
    ],
)
def test_a_cell_whose_text_is_unknown_is_refused(tmp_path, value, style, cause):
    with pytest.raises(LanesError, match=f'q.xlsx:2: "answer" .*{cause}'):
        answer(tmp_path, value, style)


def test_a_formula_gives_its_saved_result(tmp_path):
    workbook(QUESTION, ["Q?", "=1+1"]).save(tmp_path / "unsaved.xlsx")
    with zipfile.ZipFile(tmp_path / "unsaved.xlsx") as old, zipfile.ZipFile(tmp_path / "q.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>"))
    assert questions(tmp_path)[0][1]["answer"] == "2"


def test_titles_merged_cells_unused_dates_and_other_sheets_change_nothing(tmp_path):
    book = workbook(["FAQ"], [], [*QUESTION, "Added"], ["A?", "a", "g", datetime.time(9)], ["B?", "b"], ["C?", "c"])
    book.active.merge_cells("C4:C5")
    book.create_sheet("Read me", 0).append(["Fill in the next sheet."])
    with events.heard_by(listener := events.Listener()):
        rows = [(line, *row.values()) for line, row in questions(tmp_path, book)]
    assert rows == [(4, "A?", "a", "g"), (5, "B?", "b", "g"), (6, "C?", "c", "")]
    assert 'not used: "added"' in listener.warnings[0]


def test_a_sheet_gets_its_own_merges_and_no_other_sheets(tmp_path):
    book = workbook(QUESTION, ["A?", "a", "g"], ["B?", "b"], ["C?", "c", "h"], ["D?", "d"])
    ours, hidden = book.active, book.copy_worksheet(book.active)
    ours.merge_cells("C4:C5")
    hidden.merge_cells("C2:C3")
    hidden.sheet_state = "hidden"
    book.create_chartsheet("Chart").add_chart(openpyxl.chart.BarChart())
    book.move_sheet(ours, 2)
    book.active = 2
    assert [row["group"] for _, row in questions(tmp_path, book)] == ["g", "", "h", "h"]


def test_two_sheets_of_questions_are_refused(tmp_path):
    book = workbook(QUESTION, ["A?", "a"])
    book.copy_worksheet(book.active).title = "Old"
    with pytest.raises(LanesError, match='"Sheet" and "Old" could each be meant'):
        questions(tmp_path, book)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", 'ID,Reply,sources,error\n1.0,Leeds,"[""a"", ""7""]",\n2.0,,,outage\n'),
        ("r.jsonl", '{"id": 1, "reply": "Leeds", "sources": ["a", "7"], "error": []}\n{"id": 2, "error": {"code": 5}}'),
        ("r.json", '{"1": null, "1": {"Reply": "Leeds", "sources": ["a", "7"]}, "2": NaN}'),
    ],
)
def test_recorded_replies_read_alike_in_every_layout(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = {row.id: row.reply for row in read_replies(tmp_path / name, {})}
    assert found == {"1": {"surface": "Leeds", "sources": ["a", "7"]}, "2": None}
