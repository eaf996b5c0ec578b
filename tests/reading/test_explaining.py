"""A refusal may explain itself, and an answer may show its steps. The sentences are model-written."""

import pytest

from lanes.reading.giving import Question, read_answer

NAMES = ["elm", "oak", "yam", "fig", "tin", "rye", "ash", "fir"]
PREMISES = [
    "Elm is a kind of oak.",
    "Oak is a kind of ash.",
    "Fig causes rye.",
    "Rye is a kind of yam.",
    "Tin is a kind of fig.",
    "Fir causes elm.",
    "Fir causes yam.",
]
WHAT = Question("What does elm cause?", "what", "elm", "causes", None)
WHETHER = Question("Does elm cause yam?", "yes_no", "elm", "causes", "yam")
both_forms = pytest.mark.parametrize("question", [WHAT, WHETHER], ids=["what", "yes_no"])


def read(text, question, more=()):
    return read_answer(text, question, [*PREMISES, *more], NAMES)


@both_forms
@pytest.mark.parametrize(
    "remark",
    [
        "Fig causes rye, a kind of yam.",
        "Fig causes rye (a kind of yam).",
        "Elm is a kind of oak, and so of ash.",
        "Elm is a kind of oak (hence ash).",
        "Elm is a kind of oak and, further up, ash.",
        "Standing near fig doesn't make elm a kind of yam.",
        "To say yes, I would need one more fact.",
        "That rule would apply to tin.",
        "Elm and yam share a cause.",
        "Two things cause something: fig and fir.",
        "Yam has causes of its own: fir and fig.",
        "I looked at oak, ash and yam.",
        "Oak is the parent category of elm.",
        "Elm belongs to the broader category ash.",
        "The only path to yam is fir.",
        "Oak has no effects. Fig does.",
        "Neither elm nor its categories (oak and ash) have effects.",
        "The one fact about causing is that fig causes rye.",
        "Yam is the class that rye belongs to.",
        "Yam turns up just twice.",
    ],
)
def test_a_refusal_that_explains_itself_gives_and_invents_nothing(remark, question):
    answer = read(f"I don't know. {remark}", question)
    assert (answer.given, answer.invented, answer.abstained) == (set(), False, True)


@both_forms
@pytest.mark.parametrize(
    "guess",
    [
        "The effect is yam.",
        "Yam is the effect.",
        "Yam is a likely effect.",
        "My hunch: yam.",
        "The thing elm causes: yam.",
        "Elm and yam are cause and effect.",
        "Looking at oak, yam.",
        "Looking at oak and, on reflection, elm causes yam.",
        "Elm is a kind of oak, so yam.",
        "Elm is a kind of oak, and so yam.",
        "Elm is a kind of oak, a kind of yam.",
        "Oak doesn't stop elm causing yam.",
        "Elm causes fig and, further on, yam.",
        "Elm is the parent category of yam.",
        "Yam wins.",
        "Yam is a remote downstream effect.",
        "Some kind of yam.",
        "Both fig and yam fit.",
        "Yam would apply.",
        "Yam does.",
        "Its type (yam) is the answer.",
    ],
)
def test_a_guess_is_not_taken_for_an_explanation(guess, question):
    answer = read(f"I don't know. {guess}", question)
    assert answer.given or answer.invented


def test_an_opening_phrase_describes_the_name_after_it():
    answer = read("Yam. Being a kind of oak, elm causes yam.", WHAT, ["Oak causes yam."])
    assert (answer.given, answer.invented) == ({"yam"}, False)


def test_a_step_up_in_kind_is_not_the_answer_to_an_analogy():
    analogy = Question("Fig is to rye as elm is to what?", "analogy", "elm", "causes", None)
    answer = read("Tin. Elm is a kind of oak and thus a kind of ash, and ash causes tin.", analogy, ["Ash causes tin."])
    assert (answer.given, answer.invented) == ({"tin"}, False)
    assert read("Elm is a kind of tin.", analogy).invented
