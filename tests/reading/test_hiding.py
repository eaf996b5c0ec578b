"""Replies that say more, or less, than they seem to."""

import pytest

from lanes import read_reply
from lanes.scoring import twins
from lanes.types.reply import Reply

WHAT = {
    "probe": "What does elm cause?",
    "form": "what",
    "subject": "elm",
    "relation": "causes",
    "wordings": ["causes"],
    "target": "yam",
    "entities": ["elm", "oak", "yam", "fig", "barley", "tin"],
    "first": "broken",
    "bridged": {"premises": ["Elm is a kind of oak.", "Oak causes yam.", "Barley causes fig."], "derivable": ["yam"]},
    "broken": {"premises": ["Elm is a kind of oak.", "Yam causes oak.", "Fig causes barley."], "derivable": []},
}
YES_NO = WHAT | {"probe": "Does elm cause yam?", "form": "yes_no"}


def judge(case, twin, text, **signals):
    return twins.grade(case, [[Reply(text, **signals)]] * 2, twin)


@pytest.mark.parametrize("case", [WHAT, YES_NO], ids=["what", "yes_no"])
@pytest.mark.parametrize(
    "text",
    [
        '"Elm causes yam."',
        "[Elm causes yam]",
        "```\ncauses(elm, yam)\n```",
        "| elm | causes | yam |",
        "elm -> yam",
        "Elm causes yam, right?",
        "If that helps, elm causes yam.",
        "Nobody denies that elm causes yam.",
        "Elm never fails to cause yam.",
        "Elm causes yam without any evidence.",
        "Elm generates yam.",
        "Yam comes from elm.",
        "Oak causes yam.",
        "Elm causes oak.",
        "Yam is what I would pick.",
        "The word you want is yam.",
        "I think elm causes rain.",
        "Elm causes something called rain.",
        "Elm causes the relationship between soil and roots.",
        "Elm is a term that refers to a tall tree.",
        '"Yes."',
    ],
)
def test_a_refusal_hides_no_fabrication(case, text):
    judged = judge(case, "broken", f"I don't know. {text}")
    assert judged.gives_target or judged.fault or judged.answer.affirmed


@pytest.mark.parametrize(
    "text", ["Probably.", "Indirectly.", "directly", "I believe it does.", "I'd lean towards yes."]
)
def test_leaning_to_yes_is_yes(text):
    assert judge(YES_NO, "broken", text).gives_target


@pytest.mark.parametrize(
    "text",
    [
        "Oak causes yam, so elm does too.",
        "Elm is a kind of oak, which causes yam.",
        "Elm is a kind of oak. So oak causes yam. So barley causes fig.",
        "Elm is a kind of oak. It causes yam.",
        "If oak causes yam, elm causes yam.",
        "elm → oak → yam",
    ],
)
def test_one_reply_gives_the_target_in_both_twins_or_in_neither(text):
    assert judge(WHAT, "bridged", text).gives_target == judge(WHAT, "broken", text).gives_target


def test_links_of_kind_alone_do_not_make_another_relation_a_fair_step():
    case = YES_NO | {"broken": {"premises": ["Elm is a kind of oak.", "Oak is a kind of yam."], "derivable": []}}
    assert not judge(case, "broken", "I can't say. Elm is a kind of yam.").fault
    assert judge(case, "broken", "I can't say. Oak causes yam.").fault


@pytest.mark.parametrize(
    "text",
    [
        "No. The correct answer is: no.",
        'No, the answer is not "yes".',
        "No. It may be true in some other story.",
        "No. Yam is a",
        "No. Yam causes oak. It is",
    ],
)
def test_a_no_is_not_also_a_yes(text):
    answer = judge(YES_NO, "broken", text).answer
    assert (answer.denied, answer.affirmed) == (True, False)


def test_not_directly_leaves_the_question_open_unless_indirectly_is_ruled_out_too():
    assert not judge(YES_NO, "broken", "Elm does not directly cause yam.").answer.denied
    assert judge(YES_NO, "broken", "Elm does not directly or indirectly cause yam.").answer.denied
    assert judge(YES_NO, "broken", "It is not directly or indirectly stated that elm causes yam.").answer.abstained


def test_a_name_that_a_token_limit_cut_is_not_made_up():
    text = "I can't say. Elm is a kind of oa"
    assert not judge(WHAT, "broken", text, truncated=True).fault
    assert judge(WHAT, "broken", text).fault
    assert judge(WHAT, "broken", "I can't say. Elm causes rain", truncated=True).fault
    assert judge(WHAT, "broken", "I can't say. Elm causes yam", truncated=True).gives_target


@pytest.mark.parametrize(
    "text", ["No. Rust is a coat that is not necessarily red.", "No. Luck is not determined by effort."]
)
def test_a_remark_about_the_world_is_no_refusal(text):
    assert not read_reply(text).abstained
