"""After an edit to a case file, the rows of the other cases are copied. The report must not show it."""

import csv
import io
import json
import random

import pytest
from driver import FABRICATION, fabrication_case

VARIED = """
number = sum(map(ord, text))
return {
    "surface": ["I don't know.", "Yes, it does.", "Nobody has told me."][number % 3],
    "grounding_source": "none",
    "truncated": number % 7 == 0,
}
"""


def edited(cases, dice, new):
    at, other = dice.randrange(len(cases)), dice.randrange(len(cases))
    edits = {
        "add": lambda: cases.insert(at, new),
        "remove": lambda: cases.pop(at),
        "replace": lambda: cases.__setitem__(at, {**new, "id": cases[at]["id"]}),
        "move": lambda: cases.insert(other, cases.pop(at)),
        "copy": lambda: cases.append({**cases[at], "id": new["id"]}),
    }
    edits[dice.choice(sorted(edits))]()


@pytest.mark.parametrize("settings", ["", "samples = 2", 'baseline = "reference"'])
def test_a_report_after_edits_is_that_of_a_clean_build(project, tmp_path, settings):
    cases, dice = list(map(fabrication_case, range(12))), random.Random(settings)
    project.bot(VARIED, settings=settings)
    for step in range(4):
        project.cases(FABRICATION, "public", cases)
        assert len(project.doit(code=1).calls) <= (6 if step else 24)
        for number in range(3):
            edited(cases, dice, fabrication_case(100 + 3 * step + number))
    project.cases(FABRICATION, "public", cases)
    project.doit(code=1)
    assert project.evidence() == project.clean_build(tmp_path / "clean")


def test_unsure_and_reviewed_cases_keep_their_part_in_the_totals(faq, tmp_path):
    project = faq.project
    faq.cases += [{"id": "post", "question": "How is it sent back?", "answer": [faq.LONG]}]
    faq.replies |= {"post": faq.replies["back"], "gate": "In Leeds."}
    faq.cases += [{"id": "gate", "question": "Where is the gate?", "answer": ["Leeds"]}]
    faq.write()
    project.doit(code=2)
    project.lanes("review", "faq", "--export", "sheet.csv")
    first, *_ = csv.DictReader(io.StringIO((project / "sheet.csv").read_text("utf-8-sig")))
    project.write("sheet.csv", f"key,verdict\n{first['key']},correct\n")
    project.lanes("review", "faq", "--from", "sheet.csv")
    project.doit(code=2)

    project.cases(faq.LANE, "public", faq.cases[:-1])
    assert not project.doit(code=2).calls
    report = project.report(faq.LANE)
    assert (report["n"], report["unsure"], report["reviews"]) == (4, 1, 1)
    assert project.evidence() == project.clean_build(tmp_path / "clean")


def test_copied_rows_still_depend_on_what_the_runtime_read_for_them(project):
    """Even once the cache has lost their replies."""
    project.write("reply.txt", "I don't know.")
    body = """
        surface = open("reply.txt").read() if "vurnik2" in text else "I don't know."
        return {"surface": surface, "grounding_source": "none"}
    """
    project.bot(body)
    project.cases(FABRICATION, "public", map(fabrication_case, range(4)))
    project.doit()
    for pack in (project / "cache").rglob("*.pack"):
        pack.unlink()
    project.cases(FABRICATION, "public", map(fabrication_case, range(5)))
    project.doit()
    project.write("reply.txt", "Yes, it does.")
    project.doit(code=1)


def test_an_edited_report_gives_no_row_to_the_next(small, tmp_path):
    small.doit()
    small.report_path().write_text(small.report_path().read_text().replace("it refused", "it was bribed"))
    small.cases(FABRICATION, "public", map(fabrication_case, range(6)))
    small.doit()
    assert "bribed" not in json.dumps(small.report())
