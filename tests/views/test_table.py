"""`lanes table` gives the reports' own figures, and text that stays text."""

import csv
import io
import re

from driver import FABRICATION, fabrication_case
from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def rows(project, *options):
    return list(csv.DictReader(io.StringIO(project.lanes("table", "--format", "csv", *options).out)))


def test_figures_errors_and_groups_are_those_of_the_report(scripted):
    sibling = fabrication_case(9, **{"class": "sibling_collapse"})
    scripted.cases(FABRICATION, "public", [*map(fabrication_case, range(9)), sibling])
    scripted.say({0: "Yes.", 9: None})
    scripted.doit(code=2)
    [row], evidence = rows(scripted), scripted.report()["evidence"]["refusal_recall"]
    assert (row["n"], row["errors"], row["refusal_recall"], row["coincidence_rate"]) == ("10", "1", "0.8", "")
    assert [float(row[f"refusal_recall_{end}"]) for end in ("low", "high")] == [evidence["low"], evidence["high"]]
    groups = [(row["class"], row["n"], row["errors"]) for row in rows(scripted, "--by", "class")]
    assert groups == [("phantom_endpoint", "9", "0"), ("sibling_collapse", "1", "1")]
    latex = scripted.lanes("table", "--format", "latex").out
    assert r"errors & fabrication\_rate & refusal\_recall" in latex and "& 0.800 [0.490, 0.943] &" in latex
    assert '"class"' in scripted.lanes("table", "--by", "clas", code=2).text
    scripted.say({})
    assert "| out of date |" in scripted.lanes("table").out


def test_no_cell_becomes_a_formula_or_markup(scripted, hostile):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\n=1", "＝1"]
    scripted.say(dict(enumerate([*formulas, hostile, "\t=1", 'a;=1,"b"'])))
    scripted.doit(code=1)
    replies = [row["replied"] for row in rows(scripted, "--cases")]
    assert replies[:7] == [f"'{text}" for text in formulas] and replies[8:] == ["\\t=1", 'a;=1,"b"']
    html = MARKDOWN.render(scripted.lanes("table", "--cases").out)
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "table", "thead", "tbody", "tr", "th", "td", "code"}
    assert html.count("<tr>") == 11 and "::error::boom</code>" in html
    latex = scripted.lanes("table", "--cases", "--format", "latex").out
    commands = set(re.findall(r"\\([a-z]+)", latex))
    assert {name for name in commands if not name.startswith("text")} == {"begin", "end", "hline"}
    body = latex.splitlines()[3:-2]
    assert len(body) == 11 and len({len(re.findall(r"(?<!\\)&", line)) for line in body}) == 1
    assert not re.search(r"(?<!\\)[%$#_^~]", "".join(body))


def test_a_markdown_cell_renders_as_exactly_its_text(scripted):
    texts = ["a_b", "_a_", "a __b__", "`", "``a`", "a|b", "a\\|b", "<b>", "*a*", "~~a~~", "&amp;"]
    scripted.cases(FABRICATION, "public", map(fabrication_case, range(len(texts))))
    scripted.say(dict(enumerate(texts)))
    scripted.doit(code=1)
    tokens = MARKDOWN.parse(scripted.lanes("table", "--cases").out)
    cells = [token.children for token in tokens if token.type == "inline"]
    plain = [cell[0].content for cell in cells if len(cell) == 1 and cell[0].type in ("text", "code_inline")]
    assert [text for text in plain if text in texts] == texts
