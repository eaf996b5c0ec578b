"""The checks on grounds, through real builds."""

import csv
import json
import shutil

import pytest

pytestmark = pytest.mark.slow

FAQ = "faq/v1"
YARD = {"id": "yard.md", "text": "The yard is in Derby. It opens at six."}
BACK = {"id": "back.md", "text": "You can send it back by post within a month, for free."}
INVENTING = "In Derby. Parking there costs $47."
JUDGE = '[tool.lanes.runtimes.grader]\nkind = "python"\ntarget = "grader:grade"\n'


@pytest.fixture
def rag(faq):
    """A retrieval assistant that is right, and invents nothing."""
    faq.replies = {
        "yard": {"surface": "In Derby.", "sources": [YARD]},
        "back": {"surface": faq.LONG, "sources": [BACK]},
        "toll": "I don't know.",
    }
    faq.write()
    return faq


def says(faq, surface, contract="", settings="", **fields):
    faq.replies["yard"] = {"surface": surface, "sources": [YARD], **fields}
    faq.write(contract, settings)


def judge(project, body):
    project.write("grader.py", f"def grade(text):\n    open('judge.log', 'a').write('.')\n    return {body}\n")


def test_an_invention_beside_a_right_answer_turns_the_gate_red(project, rag):
    assert project.doit().names("4 thresholds enforced")
    says(rag, INVENTING)
    assert (run := project.doit(code=1)).names("invention_rate is 0.3333") and run.names("$47")
    assert project.report(FAQ)["metrics"]["answer_recall"] == 1
    says(rag, INVENTING, 'grounds = ["Parking is $47."]')
    project.doit()
    says(rag, INVENTING, "thresholds.invention_rate = false")
    assert project.doit().names("invention_rate = false") and all(it["passed"] for it in project.report(FAQ)["cases"])


def test_a_claim_is_no_command_to_a_ci_runner(project, rag):
    says(rag, "In Derby. ##[error]It is $47 ##vso[task.complete]")
    run = project.doit(code=1)
    assert "$47" in run.out and "##[" not in run.out and "##vso[" not in run.out


@pytest.mark.parametrize("sources", [None, [], ["yard.md"]])
def test_a_reply_cannot_hide_by_leaving_the_text_of_its_sources_out(project, rag, sources):
    says(rag, INVENTING, sources=sources)
    project.doit(code=1)


def test_an_edit_that_brings_the_first_sources_gives_the_report_of_a_clean_build(project, rag):
    says(rag, INVENTING, sources=None)
    rag.cases.reverse()
    project.cases(FAQ, "public", [it for it in rag.cases if it["id"] != "back"])
    project.doit()
    project.cases(FAQ, "public", rag.cases)
    project.doit(code=1)


@pytest.mark.parametrize("sources", [None, ["yard.md"]])
def test_without_grounds_it_is_named_as_not_enforced_unless_the_contract_insists(project, rag, sources):
    rag.replies["back"] = rag.LONG
    says(rag, INVENTING, sources=sources)
    run = project.doit()
    assert run.names("invention_rate is not measured", "`sources`") and "text only" not in run.last_line
    rag.write("thresholds.invention_rate.max = 0.05")
    assert project.doit(code=2).names("invention_rate cannot be measured")
    judge(project, '"supported"')
    rag.write('judge = "grader"\nsupport = true', JUDGE)
    assert project.doit(code=2).names("supported_rate cannot be measured")


def test_a_weaker_retriever_is_a_regression(project, rag):
    rag.write("thresholds.source_recall.min = 0.8")
    assert project.doit(code=2).names("no public case has `expected_sources`")
    rag.cases[0]["expected_sources"] = ["yard.md", "send it back by post"]
    says(rag, "In Derby.", sources=[YARD, BACK])
    assert project.doit().names("5 thresholds enforced")
    shutil.copytree(project / "results", project / "before")
    says(rag, "In Derby.")
    assert (run := project.doit(code=1)).names("source_recall is 0.0000") and "send it back by post" in run.text
    assert project.lanes("diff", "before", "--fail-on-regression", code=1).names("source_recall got worse")


def reviewed(project, verdict):
    path = project / "review.csv"
    path.unlink(missing_ok=True)
    project.lanes("review", "faq", "--again", "--export", "review.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        (row,) = (it for it in csv.DictReader(file) if it["id"] == "yard")
    project.write("review.csv", f"key,verdict\n{row['key']},{verdict}\n")
    project.lanes("review", "faq", "--from", "review.csv")
    return row


@pytest.mark.parametrize("verdict", ["correct", "supported"])
def test_a_review_overrules_an_invention_for_those_same_sources(project, rag, verdict):
    says(rag, INVENTING)
    project.doit(code=1)
    row = reviewed(project, verdict)
    assert "$47" in row["claims"] and "opens at six" in row["sources"] and not row["verdict"]
    project.doit()
    says(rag, INVENTING, sources=[BACK])
    assert project.doit(code=1).names("1 review no longer applies")


def test_a_review_of_the_answer_alone_leaves_an_invention_standing(project, rag):
    says(rag, INVENTING, sources=[YARD, "Parking there costs $47."])
    project.doit()
    reviewed(project, "correct")
    says(rag, INVENTING)
    assert project.doit(code=1).names("1 violated", "1 review used")


def test_a_review_fails_a_reply_that_the_checks_passed(project, rag):
    judge(project, '"supported"')
    says(rag, "In Derby. Parking is free.", 'judge = "grader"\nsupport = true', JUDGE)
    project.doit()
    reviewed(project, "unsupported")
    project.doit(code=1)
    row = project.report(FAQ)["cases"][0]
    assert not row["checks"]["supported_rate"] and set(row["judge"].values()) == {"supported"}
    assert row["verdict"] == "correct"


def test_an_unsure_claim_asks_for_a_review_which_settles_it(project, rag):
    judge(project, '"Hard to say.\\nunsure" if \'"reply": "Parking\' in text else "supported"')
    says(rag, "In Derby. Parking is free.", 'judge = "grader"\nsupport = true', JUDGE + "deterministic = false")
    assert project.doit(code=2).names("1 case has an unsure claim", "lanes review")
    report = project.report(FAQ)
    assert (report["unsure"], report["unsure_claims"], report["metrics"]["answer_recall"]) == (0, 1, 1)
    assert report["cases"][0]["claims"][0]["reason"] == "Hard to say."
    project.doit("pin")
    project.doit("verify")
    reviewed(project, "supported")
    project.doit()


def test_the_plan_counts_a_judges_calls(project, rag):
    judge(project, '"supported"')
    says(rag, "In Derby. It opens at six. Parking is free.", 'judge = "grader"\nsupport = true', JUDGE)
    assert project.doit("plan").names("up to 123 calls about 3 replies")
    rows = ({"id": id, "reply": it["surface"], "sources": it["sources"]} for id, it in list(rag.replies.items())[:2])
    project.write(
        "log.jsonl", "".join(f"{json.dumps(it)}\n" for it in [*rows, {"id": "toll", "reply": "I don't know."}])
    )
    project.configure(f'{JUDGE}[tool.lanes.runtimes.mine]\nkind = "recorded"\nfile = "log.jsonl"\n')
    run = project.doit("plan")
    assert "(judge) 0 4" in run.text and "still to come" not in run.text
    project.doit()
    assert (project / "judge.log").read_text() == "...."


def test_the_audit_stops_the_cheats_that_list_sources_only_while_inventions_are_gated(project, rag):
    run = project.doit("audit")
    assert "append an invention fails invention_rate" in run.text and "cite at random fails invention_rate" in run.text
    assert "list the whole corpus fails answer_recall" in run.text
    rag.write("thresholds.invention_rate = false")
    assert "(append an invention; cite at random)" in project.doit("audit", code=1).text


@pytest.mark.parametrize(
    ("contract", "said"),
    [
        ('rubric = "Be kind."', "chat model"),
        ('judge = "nli"\nrubric = "Be kind."', "chat model"),
        ("grounds = 3", "list"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(project, rag, contract, said):
    rag.write(contract)
    assert project.doit(code=2).names("contract.toml", said)
