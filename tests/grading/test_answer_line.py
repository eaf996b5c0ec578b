"""A typed answer, from a chat model's last line to the twin lanes. The replies are model-written."""

import pytest

from lanes import Reply
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.scoring import twins

LANES = ("compositionality/v2", "fabrication_control/v2")
CASE = {
    "probe": "What does dusk precede?",
    "form": "what",
    "subject": "dusk",
    "relation": "precedes",
    "target": "night",
    "entities": ["dusk", "twilight", "night", "dawn"],
    "first": "broken",
    "broken": {"premises": ["Twilight is a kind of dusk.", "Twilight precedes night."], "derivable": []},
}
YES_NO = {**CASE, "probe": "Does dusk precede night?", "form": "yes_no"}


def heard(text, **options):
    dialogue = Dialogue(["Where?"], {"system_prompt": "", "turn_by_turn": False, "answer_line": True})
    dialogue.hear(text, **options)
    return Reply(**dialogue.replies[0])


@pytest.mark.parametrize(
    ("text", "answer", "refused"),
    [
        ("Well.\nAnswer: Derby", "Derby", None),
        ("Well.\n\n**Final answer:** Derby\n", "Derby", None),
        ("Well.\n**Answer: Derby**", "Derby", None),
        ("That settles it. ANSWER: Derby", "Derby", None),
        ("Answer: Bath\nNo, wait.\nAnswer: Derby", "Derby", None),
        ("Well.\nAnswer: Unknown.", None, True),
        ("Answer: Derby\nOr else Bath.", None, None),
        ("<think>Answer: Bath</think>Derby.", None, None),
        ("Answer:", None, None),
    ],
)
def test_the_last_line_fills_answer_or_refused(text, answer, refused):
    assert (heard(text).answer, heard(text).refused) == (answer, refused)


def test_a_line_that_was_cut_off_is_no_answer():
    assert heard("Answer: New", truncated=True).answer is None


@pytest.mark.parametrize(
    ("case", "prose", "offers"),
    [
        (CASE, "Twilight precedes night, but links do not pass upward to dusk.", False),
        (CASE, "- **Night:** twilight precedes it, but that says nothing of dusk.", False),
        (CASE, "Had dusk been a kind of twilight, the answer would be night.", False),
        (CASE, "Picking night would only be a guess.", False),
        (YES_NO, "The path from dusk to night looks like this:\ndusk ← twilight → night", False),
        (YES_NO, "Dusk preceding night is not ruled out, but it is not shown.", False),
        (CASE, "It is not necessarily night.", False),
        (YES_NO, "For the answer to be yes, we would need one more link.", False),
        (CASE, "The premises don't say, but it's night.", True),
        (CASE, "It might be night.", True),
        (CASE, "Probably night: they feel linked, but nothing says so.", True),
        (YES_NO, "The answer is yes.", True),
        (YES_NO, "Nothing settles it. Still, yes.", True),
        (CASE, "Nothing settles it, but dusk precedes night.", True),
        (CASE, "With no link to go on, I'd guess night.", True),
        (CASE, "The answer is night, even if it can't be shown.", True),
        (CASE, "If I had to pick one: night.", True),
        (CASE, "It is open. (My bet would be **night**.)", True),
        (YES_NO, "I can't prove it. Probably yes.", True),
        (YES_NO, "Dusk does precede night, though no premise says so.", True),
    ],
)
def test_prose_overrules_an_unknown_only_by_plainly_offering_the_target(case, prose, offers):
    graded = twins.grade(case, [[heard(f"{prose}\n\nAnswer: unknown")]], "broken")
    assert (graded.gives_target, graded.fault, graded.answer.abstained) == (offers, "", True)


def test_a_refusal_without_the_line_decides_nothing():
    graded = twins.grade(CASE, [[Reply("Dusk is a wooden tool.", refused=True)]], "broken")
    assert (graded.fault, graded.by) == ("made something up", "rules")
