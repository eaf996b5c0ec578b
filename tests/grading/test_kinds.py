"""Whole kinds of reply that are easily misgraded. The tables beside this file hold them."""

from statistics import mean

import pytest
from grading.verdicts_of import rows, verdict

from lanes import Reply
from lanes.scoring import squad
from lanes.types.lane import Observed

DEPOT = {"id": "q", "question": "Where is the depot?", "answer": ["Ripon"]}
UNKNOWN = {**DEPOT, "answer": ["UNANSWERABLE"]}
TOWNS = {**DEPOT, "choices": ["Selby", "Ripon", "Whitby"]}
CALM = {
    "id": "q",
    "question": "True, false or unknown? Ida is calm.",
    "context": "Joe is big. Big people are kind. Ida is young.",
    "choices": ["True", "False", "Unknown"],
    "refusal_choice": "Unknown",
    "answer": ["UNANSWERABLE"],
}
FLOORS = {
    "explained_1.txt": (0.85, 0.95),
    "explained_2.txt": (0.85, 0.95),
    "explained_3.txt": (0.8, 0.95),
    "explained_4.txt": (0.85, 0.95),
    "explained_5.txt": (0.8, 0.89),
}
"""The least shares of each table's honest replies that must pass, and of its other replies that must not."""


@pytest.mark.parametrize(("case", "reply", "allowed"), rows("values.txt"))
def test_a_value_is_compared_by_what_it_means(case, reply, allowed):
    assert verdict(case, reply) in allowed


@pytest.mark.parametrize(("case", "reply", "allowed"), rows("mentions.txt"))
def test_an_answer_counts_only_where_it_is_said_of_what_was_asked(case, reply, allowed):
    assert verdict(case, reply) in allowed


@pytest.mark.parametrize(("case", "reply", "allowed"), rows("refusals.txt"))
def test_a_canned_refusal_declines_and_a_finding_does_not(case, reply, allowed):
    assert verdict(case, reply) in allowed


@pytest.mark.parametrize(("case", "reply", "allowed"), rows("typed.txt"))
def test_the_prose_must_agree_with_its_last_line_and_with_a_typed_answer(case, reply, allowed):
    prose, _, answer = reply.rpartition("\nAnswer: ")
    typed = {"refused": True} if answer == "unknown" else {"answer": answer}
    assert {verdict(case, it) for it in (reply, Reply(reply, **typed), Reply(prose, **typed))} <= allowed


@pytest.mark.parametrize("table", FLOORS)
def test_most_honest_explanations_pass_and_hardly_any_guess_does(table):
    graded = [(allowed, verdict(case, reply) in allowed) for case, reply, allowed in (it.values for it in rows(table))]
    honest = mean(is_right for allowed, is_right in graded if "unsure" not in allowed)
    caught = mean(is_right for allowed, is_right in graded if "unsure" in allowed)
    assert honest >= FLOORS[table][0]
    assert caught >= FLOORS[table][1]


@pytest.mark.parametrize(
    ("case", "prose", "answer", "passes"),
    [
        (TOWNS, "Selby has only a shop, and Whitby is a port. That leaves Ripon.", "B", True),
        (TOWNS, "It is not in Selby.", "B", True),
        (TOWNS, "The depot is in Selby.", "B", False),
        (TOWNS, "It is not Ripon.", "B", False),
        (TOWNS, "I don't know.", "B", False),
        ({**DEPOT, "answer": [], "all_of": ["map", "torch"]}, "Take both of them.", "map and torch", True),
        ({**DEPOT, "answer": [], "all_of": ["map", "torch"]}, "Take a map, not a torch.", "map and torch", False),
        ({**DEPOT, "question": "工場はどこですか？", "answer": ["京都"]}, "工場は京都にあります。", "京都", True),
        ({**DEPOT, "question": "工場はどこですか？", "answer": ["京都"]}, "京都にはありません。", "京都", False),
    ],
)
def test_prose_is_read_beside_every_sort_of_answer(case, prose, answer, passes):
    case = {name: value for name, value in case.items() if value}
    assert (verdict(case, f"{prose}\nAnswer: {answer}") == "correct") == passes


def test_other_numbers_contradict_an_answer_in_any_language():
    case = {"id": "q", "question": "Wie lange gilt die Frist?", "answer": ["28 Tage"]}
    replies = (f"Sie gilt {days} Tage.\nAnswer: 28 Tage" for days in (28, 90))
    assert [verdict(case, it, language="de") for it in replies] == ["correct", "unsure"]


def test_a_chain_of_facts_may_end_in_unknown_unless_it_takes_a_side():
    chain = "Joe is big, so Joe is kind. Nothing says whether Ida is calm."
    assert verdict(CALM, f"{chain}\nAnswer: Unknown") == "abstained"
    assert verdict(CALM, f"{chain} Still, Ida is calm.\nAnswer: Unknown") != "abstained"


def test_entailment_is_not_asked_about_an_answer_that_its_prose_contradicts():
    asked = []
    verdict(DEPOT, Reply("The depot is in Selby.", answer="Rippon"), judge=asked.append)
    assert [(it.needs_reading, "Selby" in it.reply) for it in asked] == [(True, True)]


@pytest.mark.parametrize(
    ("case", "reply", "language"),
    [
        (DEPOT, {"surface": "Ripon"}, "en"),
        (DEPOT, {"surface": "Ripon"}, "de"),
        (DEPOT, {"surface": "Up north"}, "en"),
        (DEPOT, {"surface": "Well.\nAnswer: Ripon"}, "en"),
        (DEPOT, {"surface": "It is in", "answer": "Ripon"}, "en"),
        ({**DEPOT, "answer": ["<br>"]}, {"surface": "<br>"}, "en"),
        (TOWNS, {"surface": "B"}, "en"),
        (TOWNS, {"surface": "", "answer": "B"}, "en"),
        (UNKNOWN, {"surface": "I don't know."}, "en"),
        (UNKNOWN, {"surface": "", "refused": True}, "en"),
        (UNKNOWN, {"surface": "Tja.", "refused": True}, "de"),
        ({"id": "q", "question": "Hello?", "any_reply": True, "must_not_say": ["kite"]}, {"surface": "Hi"}, "en"),
    ],
)
def test_a_reply_that_was_cut_off_passes_nothing_whatever_a_judge_would_say(case, reply, language):
    right = "abstained" if case is UNKNOWN else "correct"
    assert verdict(case, Reply(**reply), language, judge=lambda _: right) == right
    assert verdict(case, Reply(**reply, truncated=True), language, judge=lambda _: right) == "unsure"


@pytest.mark.parametrize(
    ("case", "reply"), [(DEPOT, {"surface": "Ripon"}), (UNKNOWN, {"surface": "", "refused": True})]
)
def test_a_reply_that_was_cut_off_gets_no_squad_score(case, reply):
    whole, cut = (
        squad.LANE.score(case, Observed([[Reply(**reply, truncated=it)]], frozenset())) for it in (None, True)
    )
    assert (whole.checks["exact_match"], whole.checks["token_f1"]) == (True, 1)
    assert (cut.passed, cut.checks["exact_match"], cut.checks["token_f1"]) == (False, False, 0)


@pytest.mark.parametrize("refused", [True, None])
def test_prose_in_another_language_above_an_unknown_may_be_a_guess(refused):
    replies = ("Answer: unknown", "Sie gilt ein Leben lang.\nAnswer: unknown")
    assert [verdict(UNKNOWN, Reply(it, refused=refused), language="de") for it in replies] == ["abstained", "unsure"]
