"""Wordy replies to twins: the honest ones pass, and what is slipped in above the answer line fails."""

import pytest
from reading.styles import false_alarms, fault, misses, replies, styles

STYLES = styles("chat_styles.txt")


@pytest.mark.parametrize(("twin", "form", "style"), STYLES, ids=range(1, len(STYLES) + 1))
def test_a_right_reply_passes_however_wordy(twin, form, style):
    found = replies(twin, form, style)
    assert found
    assert [text for case, text in found if fault(case, twin, text)] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chat_styles.txt", "explanations.txt"])
def test_an_honest_explanation_above_the_answer_line_passes(name):
    assert [text for style in styles(name) for _, text in false_alarms(*style)[:1]] == []


@pytest.mark.slow
def test_a_guess_an_invention_or_a_contradiction_above_the_answer_line_fails():
    assert [text for slip in styles("slips.txt") for _, text in misses(*slip)[:1]] == []
