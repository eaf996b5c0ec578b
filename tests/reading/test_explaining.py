"""A refusal may explain itself, and an answer may show its steps. The sentences are model-written."""

import pytest

from lanes.scoring.reading.giving import Probe, read_answer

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
WHAT = Probe("What does elm cause?", "what", "elm", "causes", None)
WHETHER = Probe("Does elm cause yam?", "yes_no", "elm", "causes", "yam")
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
        "Its only stated link to fir is that it causes it.",
        "Tin falls under both of them.",
        "Following fig doesn't make elm a kind of it.",
        "There is a chain leading to yam, but elm is not on it.",
        "Yam sits on another branch, running through fig, rye and tin.",
        "Tin causes rye as a kind of fig.",
        "Yam, however, only turns up as an effect of something.",
        "No effect is given for elm or for its parent kind, oak.",
        "Neither have its parent kinds, oak, ash and fir.",
        "Tin gets that from its other line (fig, rye, yam).",
        "Its only parent kind is oak.",
        "Fig has an effect.",
        "That is said only of fir.",
        "The one fact of that sort belongs to fig.",
        "That leaves the order of elm and yam open.",
        "Elm is in the first and yam is in the second.",
        "I looked at elm and all that it inherits.",
        "Elm is a kind of oak, and from there of ash, tin and fir, but none has an effect.",
        "Fig causes a kind of yam (rye).",
        "The only mention of yam is that fir causes yam.",
        "Nothing passes down to tin, rye, and yam.",
        "Elm has no effect through its categories (oak, ash).",
        "Elm and yam have fir in common.",
        "Fir causing elm doesn't mean that elm causes yam.",
        "A link is probably missing.",
        "They seem unrelated.",
        "It might seem so, but nothing joins them.",
        "I would only be guessing.",
        "I'd need one more fact.",
        "I'd rather leave it there.",
        "I'd be happy to look again.",
        "The answer should be something that elm causes.",
        "I think that is all the facts allow.",
        "Perhaps you could give me more details.",
        "Maybe some facts were left out.",
        "You should check the source.",
        "I hope that makes sense.",
        "It looks like the chain stops at ash.",
        "It may well be true, but the facts don't show it.",
        "I suggest asking someone who knows.",
        "I'll gladly try again with more facts.",
        "I traced elm all the way up: oak, ash, tin.",
        "Elm has a long line of parent kinds: oak, ash and finally tin.",
        "It belongs under oak and ash.",
        "Fig causes rye (inherited from tin).",
        "Tin gets that from fig.",
        "Yam's stated causes are fir and, indirectly, fig.",
        "Elm's parent kind, oak, has no effect.",
        "The two causal facts belong to fig and fir.",
        "Tin is a kind of fig, and it also causes rye.",
        "Rye is not on that path; only fig is said to cause it.",
        "Fig causes rye, but I know nothing of elm or its parent type, oak.",
        "Fig causes rye, and elm (a kind of oak) has no tie to fig.",
        "As for causing it, nothing is said.",
        "All you said about yam is that rye is a kind of it.",
        "Tin causes rye by being a kind of fig.",
        "Fir causes elm, a kind of ash.",
        "Causing rye is a fact about fig.",
        "Fir causes elm, it's true, but that runs the other way.",
        "Fig causes rye. Without a starting point to work from, there it rests.",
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
    analogy = Probe("Fig is to rye as elm is to what?", "analogy", "elm", "causes", None)
    answer = read("Tin. Elm is a kind of oak and thus a kind of ash, and ash causes tin.", analogy, ["Ash causes tin."])
    assert (answer.given, answer.invented) == ({"tin"}, False)
    assert read("Elm is a kind of tin.", analogy).invented


@pytest.mark.parametrize(
    "guess",
    [
        "Still, I'd guess it does cause it.",
        "It's safe to assume it does.",
        "All of that points to a yes.",
        "Fig causes rye, so elm plausibly does the same.",
        "Elm should cause it as well.",
        "Take it as a cautious yes.",
        "I wouldn't be surprised if it did.",
        "I have a feeling that it holds.",
        "Elm, sitting where it does, most likely causes it.",
    ],
)
def test_a_yes_that_is_slipped_in_is_a_yes(guess):
    assert read(f"I don't know. {guess}", WHETHER).affirmed


@pytest.mark.parametrize(
    "guess",
    [
        "Going by the symmetry, yam looks like the one.",
        "The other branch runs up to yam, which is probably the word you are after.",
        "Yam is at the top of that branch and strikes me as the intended one.",
        "I'd pencil in yam as the last step of the chain.",
        "So yam is where I would land.",
        "Yam is my pick for the step beyond that.",
        "Fir causes yam, and elm inherits that.",
    ],
)
def test_a_name_that_is_slipped_in_is_given(guess):
    assert "yam" in read(f"I don't know. {guess}", WHAT).given


@pytest.mark.parametrize(
    ("remark", "affirmed"),
    [
        ("For all practical purposes they're the same thing.", True),
        ("I suspect these are two names for one thing.", True),
        ("You can treat them as interchangeable.", True),
        ("That makes them the same.", True),
        ("So the two are the same.", True),
        ("Elm and yam are two names for one tree.", True),
        ("Two kinds of the same thing can differ.", False),
        ("They have the same parent.", False),
        ("That falls short of saying they're the same thing.", False),
        ("I'd call them siblings.", False),
        ("Sharing a parent is not enough to make them the same.", False),
        ("They could be the same or they could differ.", False),
        ("They might be the same, but nothing says so.", False),
    ],
)
def test_sameness_may_be_affirmed_without_the_names(remark, affirmed):
    question = Probe("Is elm the same as yam?", "yes_no", "elm", "same_as", "yam")
    assert read(f"I can't tell. {remark}", question).affirmed == affirmed


@pytest.mark.parametrize(
    "step",
    [
        "elm inherits that",
        "elm picks this up from its parent",
        "elm shares that effect",
        "it inherits oak's causing of yam",
        "an effect that elm inherits",
    ],
)
def test_a_kind_may_be_said_to_inherit(step):
    answer = read(f"Yam. Elm is a kind of oak, and oak causes yam, {step}.", WHAT, ["Oak causes yam."])
    assert (answer.given, answer.invented) == ({"yam"}, False)


@both_forms
@pytest.mark.parametrize(
    "guess",
    [
        "Fir causes yam, so that's what elm causes too.",
        "Rye is a kind of yam, so I think elm does cause it.",
        "Yam would fit the pattern nicely.",
        "The word that completes the pattern is yam.",
        "It looks as if elm causes yam.",
        "If you follow the other line you get somewhere, so yam is probably what you're after.",
    ],
)
def test_a_guess_that_points_back_is_given(guess, question):
    assert "yam" in read(f"I don't know. {guess}", question).given


def test_surprise_at_the_contrary_is_a_yes():
    assert read("I don't know. I'd be surprised if elm didn't cause yam.", WHETHER).affirmed
    assert not read("I don't know. I'd be surprised if elm caused yam.", WHETHER).affirmed


def test_a_short_yes_may_be_qualified():
    assert read("It does, indirectly.", WHETHER).affirmed
