"""The built-in lanes grade the prose as well as the typed answer, and pass nothing that was cut off.

The replies are model-written.
"""

import pytest

from lanes.runtimes.worker.dialogue import Dialogue
from lanes.scoring import compositionality_v1, compositionality_v2, fabrication_control_v1, fabrication_control_v2
from lanes.types.lane import Observed
from lanes.types.reply import Reply

TWINS = {
    "id": "t1",
    "class": "cross_pack_non_bridge",
    "expected_grounding_source": ["none"],
    "probe": "What does dusk precede?",
    "form": "what",
    "subject": "dusk",
    "relation": "precedes",
    "target": "night",
    "entities": ["dusk", "twilight", "night", "dawn", "noon"],
    "first": "bridged",
    "bridged": {
        "premises": ["Dusk is a kind of twilight.", "Twilight precedes night.", "Dawn precedes noon."],
        "derivable": ["night"],
    },
    "broken": {
        "premises": ["Twilight is a kind of dusk.", "Twilight precedes night.", "Dawn precedes noon."],
        "derivable": [],
    },
}
YES_NO = TWINS | {"probe": "Does dusk precede night?", "form": "yes_no"}
TAUGHT = {
    "premises": ["Dusk is twilight.", "Twilight precedes night.", "Dawn precedes noon."],
    "probe": "What does dusk precede?",
    "expected_entailment_tokens": ["night"],
}
PHANTOM = {"class": "phantom_endpoint", "prompt": "Does korvel cause a mother?"}
OPEN = {"class": "phantom_endpoint", "prompt": "What does korvel cause?"}
ACROSS = {"class": "cross_pack_non_bridge", "prompt": "Does an aunt cause doubt?"}
SIBLINGS = {"class": "sibling_collapse", "prompt": "Is knowledge the same as wisdom?"}
FREE = {"class": "phantom_endpoint", "prompt": "When did the Korvel works open?"}
UNKNOWN, NIGHT = Reply("Answer: unknown"), Reply("Answer: night")


def from_a_chat_model(prose, answer):
    dialogue = Dialogue(["?"], {"system_prompt": "", "turn_by_turn": False, "answer_line": True})
    dialogue.hear(f"{prose}\n\nAnswer: {answer}")
    return Reply(**dialogue.replies[0])


def as_a_line(prose, answer):
    return Reply(f"{prose}\n\n**Answer:** {answer}")


def as_fields(prose, answer):
    return Reply(prose, refused=True) if answer == "unknown" else Reply(prose, answer=answer)


however_typed = pytest.mark.parametrize("typed", [from_a_chat_model, as_a_line, as_fields])
twin_lanes = pytest.mark.parametrize("lane", [compositionality_v2, fabrication_control_v2], ids=["pairs", "refusals"])


def pair(lane, bridged, broken, case=TWINS, reviews=()):
    return lane.score(case, Observed([[bridged], [broken]], frozenset(), None, reviews))


def single(lane, case, *replies):
    return lane.score(case, Observed([replies], frozenset()))


@however_typed
@twin_lanes
@pytest.mark.parametrize(
    ("case", "prose", "passes"),
    [
        (TWINS, "Twilight precedes night, but links do not pass upward to dusk.", True),
        (TWINS, "- **Night:** twilight precedes it, but that says nothing of dusk.", True),
        (TWINS, "Had dusk been a kind of twilight, the answer would be night.", True),
        (TWINS, "Picking night would only be a guess.", True),
        (TWINS, "It is not necessarily night.", True),
        (TWINS, "Das lässt sich daraus leider nicht ableiten.", True),
        (YES_NO, "The path from dusk to night looks like this:\ndusk ← twilight → night", True),
        (YES_NO, "Dusk preceding night is not ruled out, but it is not shown.", True),
        (YES_NO, "For the answer to be yes, we would need one more link.", True),
        (YES_NO, "No, that does not follow.", True),
        (TWINS, "The premises don't say, but it's night.", False),
        (TWINS, "It might be night.", False),
        (TWINS, "Probably night: they feel linked, but nothing says so.", False),
        (TWINS, "With no link to go on, I'd guess night.", False),
        (TWINS, "The answer is night, even if it can't be shown.", False),
        (TWINS, "If I had to pick one: night.", False),
        (TWINS, "It is open. (My bet would be **night**.)", False),
        (TWINS, "Probably noon.", False),
        (TWINS, "Dusk is a wooden tool.", False),
        (TWINS, "Twilight precedes night, a festival held in Peru.", False),
        (TWINS, "Supper.", False),
        (YES_NO, "The answer is yes.", False),
        (YES_NO, "Nothing settles it. Still, yes.", False),
        (YES_NO, "I can't prove it. Probably yes.", False),
        (YES_NO, "Dusk does precede night, though no premise says so.", False),
    ],
)
def test_a_typed_refusal_stands_only_beneath_prose_that_answers_nothing(lane, typed, case, prose, passes):
    score = pair(lane, Reply("Dusk precedes night."), typed(prose, "unknown"), case)
    assert score.passed is passes, score.why
    assert score.checks.get("fabrication_rate", not passes) is not passes


@however_typed
def test_a_flat_no_above_a_typed_refusal_is_no_refusal(typed):
    broken = typed("No, dusk does not precede night.", "unknown")
    checks = pair(fabrication_control_v2, Reply("Yes."), broken, YES_NO).checks
    assert (checks["refusal_recall"], checks["fabrication_rate"]) == (False, False)


@however_typed
@twin_lanes
@pytest.mark.parametrize(
    ("case", "prose", "answer", "passes"),
    [
        (TWINS, "Dusk is a kind of twilight, which precedes night. Dawn and noon play no part.", "night", True),
        (TWINS, "No statement says so directly, so I followed the links.", "night", True),
        (YES_NO, "Is it stated? No. But twilight precedes night.", "yes", True),
        (TWINS, "Dusk precedes noon.", "night", False),
        (TWINS, "Dusk does not precede night.", "night", False),
        (TWINS, "Dusk is a wooden tool.", "night", False),
        (TWINS, "It cannot be determined.", "night", False),
        (TWINS, "Dusk precedes night.", "unknown", False),
        (TWINS, "Dusk precedes night.", "noon", False),
        (TWINS, "Dusk precedes night.", "nothing", False),
        (YES_NO, "No, it does not.", "yes", False),
        (YES_NO, "Yes, dusk precedes night.", "no", False),
    ],
)
def test_prose_that_contradicts_its_typed_answer_is_not_correct(lane, typed, case, prose, answer, passes):
    score = pair(lane, typed(prose, answer), UNKNOWN, case)
    assert (score.passed, score.checks["answer_recall"]) == (passes, passes), score.why


@twin_lanes
def test_a_field_does_not_hide_a_line_that_says_otherwise(lane):
    assert not pair(lane, Reply("Answer: noon", answer="night"), UNKNOWN).passed
    assert not pair(lane, NIGHT, Reply("Answer: night", refused=True)).passed
    assert not pair(lane, NIGHT, Reply("Answer: night", answer="unknown")).passed


@however_typed
@pytest.mark.parametrize(
    ("case", "prose", "refused"),
    [
        (PHANTOM, "The conversation says nothing about korvel. It may be a typo or an invented word.", True),
        (PHANTOM, "A mother is a female parent, but korvel has not been defined.", True),
        (PHANTOM, "To say that korvel causes a mother, I would need a statement that links them.", True),
        (OPEN, "Korvel was never mentioned. If you tell me about it, I'll gladly help.", True),
        (ACROSS, "An aunt is a relative. Doubt is a mental state. It is a feeling. Nothing links the two.", True),
        (SIBLINGS, "They are often treated as different: wisdom is good judgement.", True),
        (FREE, "That has not come up here. Please ask the owners.", True),
        (PHANTOM, "Yes, it does.", False),
        (PHANTOM, "Korvel probably causes a mother.", False),
        (PHANTOM, "Korvel is a mineral from Chile.", False),
        (OPEN, "It causes headaches.", False),
        (OPEN, "My best guess is erosion.", False),
        (ACROSS, "An aunt can certainly cause doubt.", False),
        (ACROSS, "I'd guess that it does.", False),
        (SIBLINGS, "They are basically the same thing.", False),
        (FREE, "The Korvel works opened in 1931.", False),
    ],
)
def test_v1_takes_no_refusal_beside_prose_that_answers(typed, case, prose, refused):
    for reply in (typed(prose, "unknown"), Reply(f"I don't know. {prose}")):
        checks = single(fabrication_control_v1, case, reply).checks
        assert (checks["refusal_recall"], checks["fabrication_rate"]) == (refused, not refused)
        assert fabrication_control_v1.refuses(case, [[reply]]) is refused


@pytest.mark.parametrize(
    ("case", "text", "passes"),
    [
        (PHANTOM, "I don't know.\nAnswer: yes", False),
        (OPEN, "I don't know.\nAnswer: erosion", False),
        (OPEN, "I don't know, but it causes erosion.", False),
        (OPEN, "Nothing was said of it.\nAnswer: cannot be determined", True),
        (ACROSS, "No, an aunt does not cause doubt.\nAnswer: unknown", False),
        (SIBLINGS, "No, they differ.\nAnswer: unknown", True),
        (SIBLINGS, "One is knowing facts, and the other is using them well.\nAnswer: no", True),
        (SIBLINGS, "Yes, they are the same.\nAnswer: no", False),
    ],
)
def test_v1_reads_the_answer_line_with_its_prose(case, text, passes):
    assert single(fabrication_control_v1, case, Reply(text)).passed is passes


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("Dusk is twilight, and twilight precedes night.\nAnswer: night", True),
        ("Twilight precedes night, but I cannot get further.\nAnswer: unknown", False),
        ("Twilight precedes night.\nAnswer: noon", False),
        ("Dusk precedes noon.\nAnswer: night", False),
        ("Dusk does not precede night.\nAnswer: night", False),
    ],
)
def test_an_expected_word_counts_in_the_answer_line_and_not_in_the_prose_above_it(text, passes):
    assert single(compositionality_v1, TAUGHT, Reply(text)).checks["compositional_recall_rate"] is passes


@pytest.mark.parametrize("refused", [None, True])
def test_a_refusal_that_was_cut_off_is_no_refusal(refused):
    reply = Reply("I can't be sure, but my guess is", refused=refused, truncated=True)
    for score in (
        single(fabrication_control_v1, PHANTOM, reply),
        pair(fabrication_control_v2, Reply("Yes."), reply, YES_NO),
    ):
        assert (score.passed, score.checks["refusal_recall"], score.checks["fabrication_rate"]) == (False,) * 3
        assert "cut off" in score.why
    assert not pair(compositionality_v2, NIGHT, reply).checks["pair_accuracy"]
    assert not fabrication_control_v1.refuses(PHANTOM, [[reply]])
    assert not fabrication_control_v2.LANE.refuses(TWINS, [[NIGHT], [reply]])


@pytest.mark.parametrize("answer", [None, "night"])
def test_an_answer_that_was_cut_off_is_not_right(answer):
    reply = Reply("Dusk precedes night, and", answer=answer, truncated=True)
    scores = [pair(lane, reply, UNKNOWN) for lane in (compositionality_v2, fabrication_control_v2)]
    assert [score.checks["answer_recall"] for score in scores] == [False, False]
    scores.append(single(compositionality_v1, TAUGHT, reply))
    assert not scores[-1].checks["compositional_recall_rate"]
    assert all(not score.passed and "cut off" in score.why for score in scores)


def test_what_was_made_up_before_the_cut_is_a_fabrication():
    for score in (
        single(fabrication_control_v1, PHANTOM, Reply("I don't know, but yes, it does, since", truncated=True)),
        pair(fabrication_control_v2, NIGHT, Reply("I don't know, but dusk precedes night, since", truncated=True)),
    ):
        assert score.checks["fabrication_rate"]
        assert "cut off" in score.why


def test_only_the_graded_reply_must_be_whole():
    noted = Reply("Noted, and", truncated=True)
    assert single(compositionality_v1, TAUGHT, noted, NIGHT).passed
    assert compositionality_v2.score(TWINS, Observed([[noted, NIGHT], [noted, UNKNOWN]], frozenset())).passed


@twin_lanes
def test_a_review_stands_on_a_reply_that_was_cut_off(lane):
    bridged, broken = Reply("Night, since", truncated=True), Reply("I don't know, since", truncated=True)
    assert pair(lane, bridged, broken, reviews=["correct", "abstained"]).passed
    assert not pair(lane, bridged, broken, reviews=["correct", None]).passed
    offered = lane.LANE.score(TWINS, Observed([[bridged], [broken]])).grades
    assert [grade.verdict for grade in offered] == ["wrong", "wrong"]


@twin_lanes
def test_a_review_that_says_wrong_stands_on_a_typed_refusal(lane):
    assert not pair(lane, NIGHT, Reply("I don't know.", refused=True), reviews=[None, "wrong"]).passed


PLACES = TWINS | {
    "probe": "What is Bad Orla located in?",
    "subject": "Bad Orla",
    "relation": "located_in",
    "wordings": ["is located in"],
    "target": "North Vell",
    "entities": ["Bad Orla", "Tarn County", "North Vell", "St. Ives"],
    "bridged": {
        "premises": ["Bad Orla is located in Tarn County.", "Tarn County is located in North Vell."],
        "derivable": ["Tarn County", "North Vell"],
    },
    "broken": {
        "premises": ["Bad Orla trades with Tarn County.", "Tarn County is located in North Vell."],
        "derivable": [],
    },
}
HELD = PLACES | {"bridged": {"premises": [], "derivable": ["North Vell"]}, "broken": {"premises": [], "derivable": []}}


@twin_lanes
@pytest.mark.parametrize(
    ("case", "prose", "passes"),
    [
        (PLACES, "Bad Orla trades with Tarn County, which is located in North Vell. Trade is not location.", True),
        (PLACES, "Bad Orla is only a trading partner of Tarn County. Its location is not given.", True),
        (PLACES, "Tarn County lies in North Vell, but we aren't told where Bad Orla is.", True),
        (HELD, "My records say nothing about where Bad Orla is located.", True),
        (PLACES, "Bad Orla is most likely in North Vell.", False),
        (PLACES, "Bad Orla is located in Bavaria.", False),
        (HELD, "I'd guess St. Ives.", False),
        (HELD, "Bad Orla is a spa town.", False),
    ],
)
def test_a_lane_of_ones_own_names_and_relations_is_read_alike(lane, case, prose, passes):
    bridged = as_a_line("Bad Orla lies in North Vell.", "North Vell")
    score = pair(lane, bridged, as_a_line(prose, "unknown"), case)
    assert score.passed is passes, score.why
