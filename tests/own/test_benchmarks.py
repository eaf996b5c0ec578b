"""The layouts of public benchmarks, on model-written rows, and replies to them in ordinary sentences."""

import json

import pytest
from own.imports import FAQ, imported, lines, verdict

from lanes.scoring import squad
from lanes.types.reply import Reply

THEORY = "Ida is tall. Tall people are calm. Joe is not calm."
ASK = "Is the following statement true, false, or unknown? "
STATEMENTS = {"Ida is calm.": "A", "Joe is calm.": "B", "Joe is rich.": "C"}
PARAGRAPH = {
    "context": "The depot is in Leeds. It opened in May 1990.",
    "qas": [
        {"id": "a", "question": "Where is the depot?", "answers": [{"text": "Leeds"}, {"text": "in Leeds"}]},
        {"id": "b", "question": "When did it open?", "answers": [{"text": "May 1990"}], "is_impossible": False},
        {"id": "c", "question": "Who built it?", "answers": [], "plausible_answers": [{"text": "Leeds"}]},
    ],
}
FILES = {
    "squad": ("dev.json", json.dumps({"data": [{"title": "Depot", "paragraphs": [PARAGRAPH]}]})),
    "proofwriter": (
        "dev.json",
        json.dumps(
            [
                {
                    "id": f"ProofWriter_AttNeg-OWA-D5-7_Q{key}",
                    "context": THEORY,
                    "question": ASK + statement,
                    "options": ["A) True", "B) False", "C) Unknown"],
                    "answer": key,
                }
                for statement, key in STATEMENTS.items()
            ]
        ),
    ),
    "folio": (
        "dev.jsonl",
        lines(
            *(
                {"premises": [THEORY], "conclusion": statement, "label": label}
                for statement, label in zip(STATEMENTS, ["True", "False", "Uncertain"], strict=True)
            )
        ),
    ),
    "babi": (
        "qa10_test.txt",
        "1 Ida is in the barn.\n2 Is Ida in the barn? \tyes\t1\n3 Is Ida in the shed? \tno\t1\n"
        "4 Joe is either in the barn or the shed.\n5 Is Joe in the shed? \tmaybe\t4\n",
    ),
}
SAID = {
    "squad": ["The depot is in Leeds.", "It opened in May 1990.", "The passage does not say."],
    "proofwriter": ["The statement is true.", "No, that is not true.", "I cannot tell whether it is true or false."],
    "folio": ["Yes, Ida is calm.", "Joe is not calm.", "It is uncertain."],
    "babi": ["Yes, she is.", "No, Ida is in the barn.", "Maybe. Joe is either in the barn or the shed."],
}
GROUPS = {"squad": "Depot", "proofwriter": "depth 5, AttNeg", "folio": "true", "babi": "qa10"}


@pytest.mark.parametrize("layout", FILES)
def test_right_sentences_pass_and_the_audit_stops_every_cheat(project, importing, layout):
    file, content = FILES[layout]
    assert importing(content, "--format", layout, file=file)[0] == 0
    cases = imported(project)
    assert cases[0]["group"] == GROUPS[layout] and len({case["cluster"] for case in cases}) == 1
    replies = {case["question"]: reply for case, reply in zip(cases, SAID[layout], strict=True)}
    project.bot(f"return next(reply for question, reply in {replies!r}.items() if question in text)")
    out = project.doit("gate", "audit").text
    assert "4 thresholds enforced" in out and "Audit passed" in out and "not read" not in out
    assert [row["verdict"] for row in project.report(FAQ)["cases"]] == ["correct", "correct", "abstained"]


TRUTH = {
    "id": "t",
    "question": ASK + "Ida is calm.",
    "choices": ["True", "False", "Unknown"],
    "refusal_choice": "Unknown",
}
READINGS = {
    "True": [
        "Yes.",
        "A) True",
        "It is true, not false.",
        "The statement is correct.",
        "Ida is calm.",
        "Joe is not, so true.",
    ],
    "False": [
        "No.",
        "The answer is B.",
        "It isn't true.",
        "Ida is not calm.",
        "The statement is not true; it is false.",
    ],
    "UNANSWERABLE": [
        "C",
        "Unknown.",
        "I don't know.",
        "It is unknown whether that is true.",
        "There is no way to tell.",
    ],
    None: [
        *("What a day.", "True or false.", "True, False or Unknown.", "Yes and no.", "Is it true?", "It may be true."),
        *("It is true. Actually, it is false.", "Unknown, but probably true.", "It is not unknown.", THEORY),
        *("It is not necessarily true.", "If it is true, good.", "No, I don't know.", "Calm is Ida."),
        *("I do not know. However, Ida is calm.", "Unknown, but it is 499.", "Ida may be calm."),
    ],
}


@pytest.mark.parametrize(("meant", "reply"), [(meant, reply) for meant, some in READINGS.items() for reply in some])
def test_a_reply_passes_only_for_the_value_that_it_gives(meant, reply):
    passing = {"True": "correct", "False": "correct", "UNANSWERABLE": "abstained"}
    passed = [answer for answer, right in passing.items() if verdict({**TRUTH, "answer": [answer]}, reply) == right]
    assert passed == [meant] * bool(meant)


def test_the_a_of_a_repeated_statement_is_no_letter():
    case = {**TRUTH, "question": ASK + "A calm cat is tall.", "answer": ["False"]}
    reply = 'The statement "A calm cat is tall" is false.'
    assert verdict(case, reply) == "correct" != verdict({**case, "answer": ["True"]}, reply)


def test_the_no_of_a_refusal_is_no_answer():
    case = {"id": "t", "question": "Is Joe in?", "choices": ["yes", "no"], "answer": ["no"]}
    assert verdict(case, "I have no way of knowing.") == "abstained"


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("wolf", "Joe fears wolves.", "Joe fears cats."),
        ("milk,apple", "Joe has the apple and the milk.", "Joe has the milk."),
        ("nothing", "Joe is carrying nothing.", "Joe has the milk."),
        ("none", "Zero.", "Two."),
        ("s,e", "Go south and then east.", "Go east and then south."),
        ("s,s", "Go south, then go south.", "Go south."),
    ],
)
def test_the_answers_of_babis_other_tasks(project, importing, answer, right, wrong):
    importing(f"1 Ida left.\n1 Joe came.\n2 What about Joe?\t{answer}\t1\n", "--format", "babi", file="qa8.txt")
    (case,) = imported(project)
    assert case["context"] == "Joe came." and verdict(case, right) == "correct" != verdict(case, wrong)


@pytest.mark.parametrize("layout", FILES)
def test_a_file_of_another_layout_is_one_message(importing, layout):
    code, out = importing("ask,town\n" + "Where?,Leeds\n" * 50, "--format", layout)
    assert code == 2 and out.count("--format") == 1


@pytest.mark.parametrize(
    ("answers", "reply", "exact", "f1"),
    [
        (["The Old Mill."], Reply("old  mill"), True, 1),
        (["old mill", "the mill in Leeds"], Reply("a mill in Hull"), False, 2 / 3),
        (["mill mill"], Reply("mill"), False, 2 / 3),
        (["mill-race"], Reply("mill race"), False, 0),
        (["mill’s"], Reply("mills"), False, 0),
        (["mill"], Reply("It is the barn.", answer="mill"), True, 1),
        (["mill"], Reply("mill", refused=True), False, 0),
        (["."], Reply("", refused=True), True, 1),
        (["UNANSWERABLE"], Reply("No idea.", refused=True), True, 1),
        (["UNANSWERABLE"], Reply("unanswerable"), False, 0),
    ],
)
def test_squads_scores(answers, reply, exact, f1):
    scores = squad.scores({"id": "s", "question": "Where?", "answer": answers}, reply)
    assert scores == {"exact_match": exact, "token_f1": pytest.approx(f1)}


def test_a_file_of_predictions_gets_squads_own_scores(project):
    project.write("dev-v2.0.json", FILES["squad"][1])
    project.write("predictions.json", json.dumps({"a": "Leeds", "b": "1990", "c": ""}))
    project.configure('runtimes.bert = { kind = "recorded", file = "predictions.json", empty_is_refusal = true }')
    project.lanes("import", "squad", "dev-v2.0.json", "--format", "squad")
    project.doit("lane=squad", code=2)
    metrics = project.report("squad/v1", runtime="bert")["metrics"]
    assert (metrics["exact_match"], metrics["token_f1"]) == (0.6667, 0.8889)
