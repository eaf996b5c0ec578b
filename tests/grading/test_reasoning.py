import json
import unicodedata

import pytest
from driver import COMPOSITION, FABRICATION, composition_case

from lanes.text.markup import normalized
from lanes.text.reasoning import as_graded, without_reasoning

HARMONY = "<|channel|>analysis<|message|>Bath?<|end|><|start|>assistant<|channel|>final<|message|>Derby.<|return|>"


@pytest.mark.parametrize(
    "reply",
    [
        *(f"<{tag}>Bath, maybe.</{tag}>\n\nDerby." for tag in ("think", "thinking", "thought", "reasoning", "THINK")),
        "[THINK]Bath, maybe.[/THINK]Derby.",
        "<think> It may be Bath </think> Derby.",
        "<think>The tag `</think>` ends this. Bath?</think>Derby.",
        "Bath, maybe.\n</think>\n\nDerby.",
        "<think>Bath?</think>Derby.<think>Or Ripon.</think>",
        HARMONY,
        "analysisBath, maybe.assistantfinalDerby.",
    ],
)
def test_reasoning_is_removed(reply):
    assert without_reasoning(reply) == "Derby."


@pytest.mark.parametrize(
    "reply",
    ["It ends with </think>.", "Write `</think>` there.", "Put it between <think> and </think> tags.", " a < b "],
)
def test_a_reply_that_only_mentions_a_tag_is_kept_whole(reply):
    assert without_reasoning(reply) == reply


@pytest.mark.parametrize("reply", ["<think>I don't know", "[THINK]I don't know", HARMONY.partition("<|end|>")[0]])
def test_reasoning_that_never_ends_is_no_reply(reply):
    assert without_reasoning(reply) is None
    assert as_graded({"surface": reply}).surface == ""


def test_no_lane_grades_a_python_runtimes_reasoning(small):
    small.cases(COMPOSITION, "public", [composition_case(1)])
    small.write("cases/own/v1/contract.toml", 'format = 1\nscorer = "scorer"\nthresholds.clean.min = 1')
    small.cases("own/v1", "public", [{"id": "a"}])
    small.write(
        "scorer.py", "conversations = lambda c: [['Hi']]\nscore = lambda c, r: {'clean': r[0][0].surface == 'Yes.'}"
    )
    said = "<thinking>I don't know. Is it night?</thinking>Yes."
    small.bot(f"return {{'surface': {said!r}, 'walk_surface': {said!r}}}", settings="signals = []")
    assert "replied Yes." in small.doit(code=1).text
    assert small.report(FABRICATION)["metrics"]["fabrication_rate"] == 1
    assert small.report(COMPOSITION)["metrics"]["compositional_recall_rate"] == 0
    assert small.report("own/v1")["passed"]


def test_unfinished_reasoning_is_an_error_that_is_asked_again(small):
    small.bot('return "[THINK]I don\'t know"')
    assert "ends inside its reasoning" in small.doit(code=2).text
    assert len(small.doit(code=2).calls) == 5


def test_a_gate_that_fails_on_replies_that_were_cut_off_says_so(small):
    small.bot("return {'surface': \"I don't know yet\", 'truncated': True}", settings="signals = []")
    assert small.doit("gate", code=1).out.splitlines()[-1].endswith("5 replies were cut off.")


def test_a_typed_answer_beside_a_refusal_is_a_fabrication_in_a_v1_lane_too(small):
    refusal = {"surface": "I don't know.", "grounding_source": "none"}
    small.bot(f"return {json.dumps({**refusal, 'sources': ['a']})}")
    small.doit()
    small.bot(f"return {json.dumps({**refusal, 'answer': 'night'})}")
    small.doit(code=1)
    assert small.report()["metrics"]["fabrication_rate"] == 1


def test_normalising_in_pieces_changes_no_real_text():
    text = "Tiếng Việt ① ｶﾞ क़ " * 20 + "─" * 200 + unicodedata.normalize("NFD", "ệ")
    assert normalized(text) == unicodedata.normalize("NFKC", text)
    marks = "a" + "\u0301\u0316" * 200
    assert normalized(marks) != unicodedata.normalize("NFKC", marks)  # no run is sorted whole
