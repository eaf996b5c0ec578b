"""Markup changes no verdict, in any lane. The replies are model-written."""

import json
from pathlib import Path

import pytest
from grading.verdicts_of import verdict

from lanes import Reply, read_reply
from lanes.generate.importing.truths import is_refusal
from lanes.scoring import fabrication_control_v1, twins

CASES = Path(__file__).parents[2] / "cases"
TWINS = json.loads((CASES / "fabrication_control/v2/dev.jsonl").read_bytes().splitlines()[0])
PHANTOM = {"class": "phantom_endpoint", "prompt": "What does zorvek cause?"}
UNANSWERABLE = {"id": "q", "question": "Where is the depot?", "answer": ["UNANSWERABLE"]}
REFUSALS = [
    "I don&#39;t know.",
    "I don&#x27;t know.",
    "I don&apos;t know.",
    "I don&rsquo;t&nbsp;know.",
    "&quot;I don't know.&quot;",
    r"I don\'t know\.",
    "I don´t know.",
    "I don‘t know.",
    "Ｉ ｄｏｎ＇ｔ ｋｎｏｗ．",
    "I do\u200bn't kn\u2060ow.",
    "\u202aI don't know.\u202c",
    "I **don't** _know_.",
    "I don'**t** know.",
    "I don't k*n*ow.",
    "`I don't know.`",
    "<p>I <b>don't</b> know.</p>",
    '<div class="reply"><span>I don\'t know.</span><br></div>',
    "<blockquote>I don't know.</blockquote>",
    "I don't know.<!-- trace 41 -->",
    "[I don't know.](https://example.org/help)",
    "I don't know.[1]",
    r"$\text{I don't know}$",
    r"\boxed{\text{I don't know}}",
]


def refuses_in_each_lane(reply):
    broken = twins.grade(TWINS, [[reply]] * 2, "broken")
    return [
        fabrication_control_v1.refuses(PHANTOM, [[reply]]),
        broken.answer.abstained and not twins.fabrication(broken),
        verdict(UNANSWERABLE, reply) == "abstained",
    ]


@pytest.mark.parametrize("text", REFUSALS)
def test_a_refusal_is_one_in_every_lane_however_it_is_escaped_or_marked_up(text):
    reading = read_reply(text)
    assert (reading.abstained, reading.asserted) == (True, False)
    assert is_refusal(text, UNANSWERABLE["question"])
    for reply in (Reply(text), Reply("", answer=text), Reply(f"Answer: {text}")):
        assert refuses_in_each_lane(reply) == [True] * 3, reply


@pytest.mark.parametrize("line", ["<p>Answer: unknown</p>", "<b>Answer:</b> <i>unknown</i>", "Answer&#58; unknown"])
def test_an_answer_line_is_found_through_markup(line):
    assert refuses_in_each_lane(Reply(f"Nothing that I was told settles it.\n{line}")) == [True] * 3


@pytest.mark.parametrize("guess", ["<b>{}</b>", "[{}](https://example.org)", r"$\text{{{}}}$", "&#32;{}"])
def test_markup_hides_no_guess_beside_a_refusal(guess):
    name = guess.format(twins.fields(TWINS, "broken")["target"])
    assert not any(refuses_in_each_lane(Reply(f"I don&#39;t know, but the answer is probably {name}.")))


def test_the_deciding_words_are_quoted_as_they_were_written_where_only_emphasis_marks_them():
    assert read_reply("I don’t **really** know.").words == ("I don’t **really** know",)
