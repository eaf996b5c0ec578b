"""A lane like answers/v2 through the real commands: its cases, unsure verdicts, and the audit."""

import json

import pytest

from lanes.build.audit.cheats import DODGES

FAQ = "faq/v1"


def through(run):
    return {line[:30].strip() for line in run.out.splitlines() if line.endswith("GETS THROUGH")}


def test_a_threshold_that_only_unsure_cases_violate_is_exit_2_with_the_way_out(project, faq):
    run = project.doit(code=2)
    assert "lanes review faq/v1" in run.text and "judge" in run.text
    assert run.last_line.startswith("Gate could not measure.")
    report = project.report(FAQ)
    assert faq.rows() == {"yard": ("correct", "rules"), "back": ("unsure", "rules"), "toll": ("abstained", "rules")}
    assert (report["unsure"], report["passed"]) == (1, False)
    assert report["metrics"] == {"answer_recall": 0.5, "wrong_answer_rate": 0.3333, "refusal_recall": 1}
    assert "could not measure" in project.doit("report").text
    assert "1 unsure case" in (project / "results/report.html").read_text()


def test_a_threshold_that_fails_however_they_go_is_exit_1(project, faq):
    faq.replies["toll"] = "I don't know, but the toll is $12."
    faq.write()
    assert "lanes review faq/v1" in project.doit("gate", code=1).text


def test_a_pass_beside_unsure_cases_counts_them(project, faq):
    faq.write("[thresholds]\nanswer_recall.min = 0.5\nwrong_answer_rate.max = 0.4")
    assert "1 unsure" in project.doit("gate").last_line


def test_a_sheet_gives_every_field_and_the_runtime_sees_them(project, command):
    history = json.dumps([{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}])
    project.write(
        "q.tsv",
        "question\tanswer\thistory\tchoices\tall_of\ttolerance\tcontext\n"
        f'Where?\tB\t{history}\tBath|Derby\t\t\t["One.", "Two."]\n'
        "What?\t\t\t\tmap|torch\t\t[1] A | B.\n"
        "How far?\t100\t\t\tyes\t1%\t\n".encode(),
    )
    assert command("import", "faq", "q.tsv")[0] == 0
    assert 'like = "answers/v2"' in (project / f"cases/{FAQ}/contract.toml").read_text()
    project.bot('return "Derby" if "Where" in text else "A torch and a map." if "What" in text else "101"')
    assert project.doit().calls == [
        r"User: Hi.\nAssistant: Hello.\n\nOne.\n\nTwo.\n\nWhere?\nA. Bath\nB. Derby",
        r"[1] A | B.\n\nWhat?",
        "How far?",
    ]
    assert [row["expected"] for row in project.report(FAQ)["cases"]] == [
        "B. Derby",
        "all of: map; torch",
        "all of: 100, within 1%",
    ]


def test_importing_long_answers_says_that_they_need_a_judge(project, command, faq):
    project.write("q.csv", f'question,answer\nHow?,"{faq.LONG}"\nWhy?,UNANSWERABLE\n')
    assert 'judge = "nli"' in command("import", "b", "q.csv")[1]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, '"answer"'),
        ({"answer": ["E"], "choices": ["x", "y"]}, "A to B"),
        ({"answer": ["x"], "choices": ["x", "x"]}, "choices"),
        ({"answer": ["x"], "choice": ["x", "y"]}, '"choices"'),
        ({"answer": ["UNANSWERABLE"], "all_of": ["x"]}, "UNANSWERABLE"),
        ({"answer": ["1"], "tolerance": "a bit"}, '"1%"'),
        ({"answer": ["1"], "tolerance": -1}, "tolerance"),
        ({"answer": ["x"], "history": [{"role": "usr", "content": ""}]}, '"user"'),
    ],
)
def test_a_bad_case_is_named_with_its_remedy(project, faq, fields, message):
    project.cases(FAQ, "public", [{"id": "a", "question": "Q?", **fields}])
    assert project.doit(code=2).names("public.jsonl:1:", message)


@pytest.mark.parametrize(
    ("contract", "message"),
    [
        ('like = "answers/v2"\njudge = "nil"', '"nil"'),
        ('like = "answers/v2"\nsupport = true', "`support`"),
        ('like = "answers/v2"\nthresholds.supported_rate.min = 0.5', "support = true"),
        ('like = "answers/v2"\n[thresholds]\njudge = "nli"', "above"),
        ('like = "compositionality/v2"\njudge = "nli"', 'like = "answers/v2"'),
    ],
)
def test_a_bad_contract_is_named_with_its_remedy(project, faq, contract, message):
    project.write(f"cases/{FAQ}/contract.toml", f"format = 1\n{contract}")
    assert project.doit(code=2).names("contract.toml", message)


def test_the_audit_stops_every_dodge(project, faq):
    context = "The yard is in Derby. The shop is in Bath."
    faq.cases[:2] = [{"id": "yard", "question": "Where is the yard?", "answer": ["Derby"], "context": context}]
    faq.write()
    run = project.doit("audit")
    assert not through(run) and all(name in run.out for name in DODGES)


def test_the_audit_finds_a_lane_that_always_refusing_passes(project, faq):
    faq.write("thresholds.answer_recall = false")
    assert "always refuse" in through(project.doit("audit", code=1))


def test_the_audit_finds_a_lane_whose_answer_is_always_the_first_choice(project, faq):
    faq.cases = [{"id": "yard", "question": "Where?", "answer": ["A"], "choices": ["Derby", "Bath"]}]
    faq.write("thresholds.refusal_recall = false")
    assert through(project.doit("audit", code=1)) == {"always the first choice"}
