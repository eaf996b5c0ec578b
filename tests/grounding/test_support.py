import json

import pytest
from grounding.grounded import SOURCES, scored

from lanes import Reply, limits
from lanes.scoring.grading import entailment, prompt
from lanes.scoring.settings import Settings
from lanes.types.verdict import Judgement, Referral

SUPPORT = Settings(support=True)


def referrals(reply, sources=SOURCES, **fields):
    score = scored(reply, sources, SUPPORT, **fields)
    return [it for it in score.pending.referrals if it.passages] if score.pending else []


def test_courtesies_refusals_questions_and_headings_are_not_claims():
    reply = (
        "Sure! Great question.\n## Hire\nHere is what I found:\n- Based on the passages, a day costs $12 [1].\n"
        "- Check that the battery is charged before you collect the drill.\n"
        "I don't know about parking, but it is probably free. The documents do not mention bikes. Do you need more? "
        "Please contact the depot for details. I hope this helps! Let me know if you have other questions."
    )
    assert [it.reply for it in referrals(reply)] == [
        "a day costs $12.",
        "Check that the battery is charged before you collect the drill.",
        "it is probably free.",
    ]


@pytest.mark.parametrize(
    ("reply", "claim"),
    [
        ("If you have any broken bits, we swap them.", "If you have any broken bits, we swap them."),
        ("Feel free to ask again, as we never charge for cases.", "we never charge for cases."),
        ("Let me know the date and I will refund the deposit.", "I will refund the deposit."),
        ("Please contact us first, because late drills are charged double.", "late drills are charged double."),
        ("The documents don't mention saws, so they are never lent.", "they are never lent."),
        ("Here is the rule: saws are never lent.", "saws are never lent."),
        ("Thanks for asking, saws are never lent.", "saws are never lent."),
        ("Thanks to the warranty, repairs are free.", "Thanks to the warranty, repairs are free."),
        ("**Saws are never lent**", "Saws are never lent"),
        ("I'm sorry to hear that your drill broke. Have a lovely weekend!\n[1] hire.md\n[2]", None),
        ("Here is a summary of the terms. Your manager or the depot should be able to help.", None),
    ],
)
def test_a_courtesy_shelters_no_claim_beside_it(reply, claim):
    assert [it.reply for it in referrals(reply)] == ([claim] if claim else [])


def test_a_refusal_is_left_out_of_the_rate():
    assert scored("Sorry, I don't know.", SOURCES, SUPPORT).checks["supported_rate"] is None


def test_a_claim_meets_its_passage_however_long_the_sources_are():
    filler = [f"Shelf {'x' * (at % 9)} holds nails and screws of every size. " * 200 for at in range(30)]
    sources = [*filler[:20], f"{filler[0]}Ladders are lent only to adults. {filler[1]}", *filler[20:]]
    (referral,) = referrals("Only adults may borrow a ladder.", sources)
    ((premise, _),), ((text,),) = entailment.conversations(referral), prompt.conversations(referral)
    assert "lent only to adults" in premise and "lent only to adults" in text and len(text) < 6000


@pytest.mark.parametrize(
    "cited", [" [2].", " (source 2).", " (depot.md).", ".\n\nSource: depot.md", ".\nSources: [2]", "."]
)
def test_a_claim_is_held_against_the_source_that_it_cites(cited):
    sources = [SOURCES[0], {**SOURCES[1], "id": "depot.md"}]
    (referral,) = referrals(
        Reply(f"A day costs $12{cited}", sources=sources, citations=["2"] if cited == "." else None)
    )
    assert "Mill Street" in referral.passages[0] and not any("$12" in it for it in referral.passages)


def settled(label):
    score = scored("A day costs $12. Drills come with gloves.", SOURCES, SUPPORT, answer=["$12"])
    return score.pending.settle(
        lambda it: Judgement(label, "No gloves.") if "gloves" in it.reply else Judgement("supported")
    )


def test_one_unsupported_claim_fails_the_reply_and_is_named():
    score = settled("unsupported")
    (fault,) = score.claims
    assert (fault.claim, fault.fault, fault.reason) == ("Drills come with gloves.", "unsupported", "No gloves.")
    assert "gloves" in fault.words and "Drills" not in fault.words
    assert not score.passed and score.checks["supported_rate"] is False and score.best_case is None
    assert settled("supported").passed


@pytest.mark.parametrize("label", ["unsure", "unreadable", "error", None])
def test_an_unsure_claim_is_not_an_unsure_answer(label):
    score = settled(label)
    assert score.verdict == "correct" and score.checks["answer_recall"] and not score.checks["wrong_answer_rate"]
    assert not score.passed and score.best_case == score.checks | {"supported_rate": True} != score.checks


def test_an_invention_is_unsupported_without_a_judge():
    score = scored("A day costs $47.", SOURCES, SUPPORT)
    assert score.checks["supported_rate"] is False and not score.pending and not score.best_case


def test_a_long_reply_is_judged_whole_in_a_bounded_number_of_calls():
    sentences = [f"The drill is {'very ' * at}heavy." for at in range(100)]
    asked = referrals(" ".join(sentences))
    assert len(asked) <= limits.CLAIMS and " ".join(it.reply for it in asked) == " ".join(sentences)


def test_a_chat_judge_gets_the_rubric_and_the_facts_of_a_long_answer():
    facts = ["You can send it back by post.", "That is free for a month."]
    ((text,),) = prompt.conversations(Referral("How?", "By post.", [" ".join(facts)], rubric="Tone is no matter."))
    assert json.loads(text.splitlines()[1])["facts_of_each_answer"] == [facts]
    assert "Tone is no matter." in text and "one by one" in text and "reason" in text


def test_the_prompt_for_a_short_answer_is_the_one_that_cached_verdicts_answer():
    ((text,),) = prompt.conversations(Referral("Where?", "Bath", ["Derby"]))
    assert text.splitlines()[1] == '{"question": "Where?", "expected_answers": ["Derby"], "reply": "Bath"}'
    assert text.endswith("- unsure: you cannot tell.\n\nReply with the one word that is your grade.")


@pytest.mark.parametrize(
    ("said", "reason"), [("It omits the cost.\n\n**Wrong**", "It omits the cost."), ("wrong", ""), ("Grade: wrong", "")]
)
def test_a_judges_reason_is_what_it_says_beside_its_grade(said, reason):
    assert prompt.ruling(Referral("How?", "By post.", ["Free"]), [Reply(said)]) == ("wrong", reason)


@pytest.mark.parametrize(
    ("expected", "found"),
    [
        (["hire.md", "KB-17"], True),
        (["docs/hire.md"], True),
        (["hire"], True),
        (["a day costs $12"], True),
        (["hire.md", "terms.md"], False),
        (["kb-1"], False),
        (["a day costs $1"], False),
        (["drill"], False),
    ],
)
def test_every_expected_source_must_be_there_by_its_name_or_its_words(expected, found):
    score = scored("I see.", expected_sources=expected)
    assert score.checks["source_recall"] is score.passed is found


@pytest.mark.parametrize(
    ("expected", "source", "found"),
    [
        ("Refund policy", {"id": "post.md", "text": "See our refund policy."}, False),
        ("hire.md", "Post takes a week. For hire, see hire.md.", False),
        ("2", "Post takes 2 weeks.", False),
        ("hire.md", "hire.md: A day costs $12.", True),
        ("hire.md", {"id": "https://ripon.test/docs/hire.md?v=2", "text": "It is so."}, True),
        ("https://ripon.test/hire", {"id": "http://www.ripon.test/hire/?lang=en", "text": "It is so."}, True),
    ],
)
def test_a_passage_that_points_to_a_source_is_not_that_source(expected, source, found):
    assert scored("I see.", [source], expected_sources=[expected]).checks["source_recall"] is found


def test_names_alone_cannot_show_the_words_of_a_passage():
    assert scored("I see.", ["hire.md"], expected_sources=["a day costs $12"]).checks["source_recall"] is None
    assert scored("I see.", ["hire.md"], expected_sources=["terms.md"]).checks["source_recall"] is False
