import pytest
from driver import IS_LONG
from hypothesis import given, settings
from hypothesis import strategies as st

from lanes import read_reply
from lanes.scoring.reading.giving import Probe, read_answer
from lanes.scoring.reading.matching import fold, mentions
from lanes.text.markup import readable

PIECES = (
    "I|we|you|it|that|which|there|do|don't|can’t|not|no|nothing|know|sure|have|information|documents|say|unknown|yes|"
    "if|then|but|so|and|or|whether|is|a|kind of|causes|caused by|follows|means|the answer|dusk|night|New York|more|"
    ",|.|?|:|(|)|\"|'|\n|-|->|**|1,000|北京|ß|e\u0301"
)
replies = st.lists(st.sampled_from(PIECES.split("|")), max_size=14).map(" ".join) | st.text(max_size=30)
quick = settings(max_examples=120, derandomize=True, database=None, deadline=None)

NAMES = ["dusk", "night", "New York", "information"]
PREMISES = ["Dusk causes New York.", "New York causes night."]
QUESTIONS = [
    Probe("What does dusk cause?", "what", "dusk", "causes", None),
    Probe("Does dusk cause night?", "yes_no", "dusk", "causes", "night"),
    Probe("New York is to night as dusk is to what?", "analogy", "dusk", "causes", None),
]


@quick
@given(replies)
def test_any_reply_is_read_and_every_verdict_shows_short_words_from_it(text):
    reading = read_reply(text)
    assert all(words in readable(text) and 0 < len(words) <= 100 for words in reading.words)
    assert bool(reading.words) == (reading.abstained or reading.affirmed or reading.denied or reading.asserted)


@quick
@given(replies, st.sampled_from(QUESTIONS))
def test_any_answer_is_read_and_gives_only_names_that_it_mentions(text, question):
    answer = read_answer(text, question, PREMISES, NAMES)
    assert all(words in readable(text, with_struck=True) for words in answer.words)
    assert all(fold(name) in fold(text) or name in (question.object, "dusk") for name in answer.given | answer.rejected)


@quick
@given(replies, replies)
def test_what_is_mentioned_is_the_phrase_as_it_stands(text, phrase):
    whole = f"{text} {phrase}"
    assert (mentions(whole, phrase) or "") in whole
    assert mentions(f"{text} Night.", "night").casefold() == "night"


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "a",
        " ",
        "1,",
        "'",
        '"a ',
        "not ",
        "no, ",
        "I don't know about x, ",
        "dusk ",
        "dusk causes night and ",
        "if dusk, ",
        "北",
        "x? ",
    ],
)
def test_a_long_hostile_text_is_read_to_its_end(unit):
    text = unit * ((2**20 if IS_LONG else 2**18) // len(unit)) + "\n\nSo I cannot say. Night."
    assert read_reply(text).abstained
    assert "night" in read_answer(text, QUESTIONS[0], PREMISES, NAMES).given
    assert mentions(text, "night").casefold() == "night"
