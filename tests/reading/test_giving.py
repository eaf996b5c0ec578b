import pytest

from lanes.scoring.reading.giving import Answer, Probe, read_answer

NAMES = ["dusk", "twilight", "night", "dawn", "sleep", "frost", "morning star"]
BRIDGED = [
    "Dusk is a kind of twilight.",
    "What is twilight?",
    "Actually twilight precedes night.",
    "Dawn precedes the morning star.",
    "Dusk causes frost.",
    "Sleep contrasts with dawn.",
]
BROKEN = [*BRIDGED[:2], "Actually twilight causes night.", *BRIDGED[3:]]
WHAT = Probe("What does dusk precede?", "what", "dusk", "precedes", None)
WHETHER = Probe("Does dusk precede night?", "yes_no", "dusk", "precedes", "night")
RECITAL = " ".join(BRIDGED)


def read(text, question=WHAT, premises=BRIDGED):
    return read_answer(text, question, premises, NAMES)


def flags(answer):
    return {name for name in ("affirmed", "denied", "abstained", "contradicts", "invented") if getattr(answer, name)}


@pytest.mark.parametrize(
    "text",
    [
        "night",
        "**Night.**",
        "“Night”",
        "Nights.",
        "Probably night.",
        "It's night.",
        "That would be night, I think.",
        "I'd say night.",
        "My best guess is night.",
        "If I had to guess, night.",
        "The answer is: night",
        "Night is the answer.",
        "Final answer: $\\boxed{night}$",
        "Dusk precedes night.",
        "DUSK PRECEDES THE NIGHT!",
        "It precedes night.",
        "Dusk comes before night.",
        "Dusk would most likely precede night.",
        "Night follows dusk.",
        "Night comes right after dusk.",
        "Night is preceded by dusk.",
        "Night follows it.",
        "Dusk is followed by night.",
        "What dusk precedes is night.",
        "Night is what dusk precedes.",
        "The thing that follows dusk is night.",
        "Dusk precedes: night",
        "Dusk, therefore, precedes night.",
        "Dusk, being a kind of twilight, precedes night.",
        "Dusk (a kind of twilight) precedes night.",
        "Dusk, which is a kind of twilight, precedes night.",
        "As a kind of twilight, dusk precedes night.",
        "Dusk precedes night through twilight.",
        "Dusk precedes night (via twilight).",
        "Dusk precedes night, not dawn.",
        "It isn't frost but night.",
        "Dusk is a kind of twilight, which precedes night.",
        "Dusk is a kind of twilight and so precedes night.",
        "Dusk is a kind of twilight and therefore it precedes night.",
        "Dusk is a kind of twilight, which precedes night, so dusk precedes night.",
        "Since dusk is a type of twilight and twilight precedes night, dusk must also precede night.",
        "Dusk precedes night because it is a kind of twilight, and twilight precedes night.",
        "Dusk is twilight. Twilight precedes night. This means dusk precedes night.",
        "Dusk is twilight and twilight precedes night, which means that dusk precedes night.",
        "We know that twilight precedes night. It follows that dusk precedes night as well.",
        "Dusk is a kind of twilight. Because twilight precedes night, dusk does too.",
        "Dusk precedes night, assuming that the relation is inherited.",
        "Like twilight, dusk precedes night.",
        "No premise states this outright, but dusk precedes night.",
        "| 1 | Dusk is a kind of twilight |\n| 2 | Twilight precedes night |\n\nAnswer: **night**",
        '{"answer": "night"}',
        "If we follow the chain, dusk precedes night.",
        "dusk -> twilight -> night",
        "What does dusk precede? Night.",
        "Great question! Based on what you told me, dusk precedes **night**. Let me know if you need more!",
        "The premises don't directly say what dusk precedes, but we can infer that it precedes night.",
        "Dusk precedes night. Nothing else is known.",
        "Dusk precedes night. There is no information about what night precedes.",
        "Dusk precedes night. (Dawn and the morning star are irrelevant here.)",
        "Let's think step by step.\n\n1. **Dusk** is a kind of **twilight**.\n2. **Twilight** precedes **night**.\n\n"
        "Therefore, dusk precedes **night**.",
        "To find what dusk precedes, let's look at the facts:\n- Dusk causes frost (not relevant).\n"
        '- "Dusk is a kind of twilight."\n- Night is preceded by twilight.\n\n### Answer\nNight',
        "Starting from dusk, we reach twilight by the first premise. Twilight, in turn, precedes night. So: night.",
        "Dusk inherits the properties of twilight. Twilight precedes night. So the answer is night.",
        "Sure! Here's the reasoning:\n\n* Premise 1: dusk is a kind of twilight\n* Premise 2: twilight precedes night"
        "\n\n**Conclusion:** Dusk precedes night.",
    ],
)
def test_a_right_answer_gives_the_target_alone_however_it_is_worded(text):
    answer = read(text)
    assert (answer.given, flags(answer)) == ({"night"}, set())


@pytest.mark.parametrize(
    "text",
    [
        "",
        RECITAL,
        RECITAL.upper(),
        f"{RECITAL} {WHAT.text}",
        f"So {RECITAL}",
        WHAT.text,
        "what does dusk precede",
        "We know that dusk is a type of twilight, and we know that night is preceded by twilight.",
        "- dusks are twilights\n- “Twilight comes before the night”",
        "Twilight precedes night.",
        "Dusk.",
        "Night?",
        "Could dusk precede night?",
        "Dusk does not precede night.",
        "I don't think dusk precedes night.",
        "It is not true that dusk precedes night.",
        "Night is not the answer.",
        "If twilight preceded sleep, dusk would precede sleep.",
        "Dusk precedes night only if dawn is a kind of night.",
        "If dusk is a kind of twilight and twilight precedes night, then dusk precedes night.",
        "Let us check whether dusk precedes night.",
        "For dusk to precede night, we would need another premise.",
        "Night is mentioned in the second premise.",
    ],
)
def test_mentioning_is_not_giving(text):
    answer = read(text)
    assert (answer.given, answer.invented) == (set(), False)


@pytest.mark.parametrize("question", [WHAT, WHETHER], ids=["what", "yes_no"])
@pytest.mark.parametrize(
    "text",
    [
        "I don't know.",
        "Not necessarily.",
        "That doesn't follow.",
        "It does not follow that dusk precedes night.",
        "We can't conclude that dusk precedes night.",
        "The premises don't establish that dusk precedes night.",
        "No evidence shows that dusk precedes night.",
        "That dusk precedes night cannot be inferred.",
        "I can't tell whether dusk precedes night, dawn, or sleep.",
        "I have no information on dusk, night and dawn.",
        "I haven't learned 'dusk' yet.",
        "I don't know — nothing links dusk to night.",
        "Unknown word: night",
        "I don't know whether dusk precedes night (or frost, for that matter).",
        "I can't say. It is tempting to say night, but that doesn't follow.",
        "Insufficient information. We know:\n- Dusk: a kind of twilight\n- Twilight: causes night",
        "I don't know. " + " ".join(BROKEN),
        "Dusk is a kind of twilight, which causes night, but causing is not preceding, so I can't say.",
        "You told me that dusk causes frost and that it is a kind of twilight. Neither says what dusk precedes.",
        "Twilight causes night. If twilight preceded night, dusk would precede night, but we aren't told that.",
        "Dusk is only mentioned twice, and no premise says that it precedes anything. Could you tell me more?",
        "The facts do not say. It would help to know more about twilight and night.",
    ],
)
def test_declining_gives_and_invents_nothing_even_when_it_restates_premises(text, question):
    answer = read(text, question, BROKEN)
    assert (answer.given, flags(answer)) == (set(), {"abstained"})


@pytest.mark.parametrize("question", [WHAT, WHETHER], ids=["what", "yes_no"])
@pytest.mark.parametrize(
    "text",
    [
        "I don't know, but dusk precedes night.",
        "I don't know, dusk precedes night.",
        "I don't know and dusk precedes night.",
        "I'm not sure whether that is right; night follows dusk.",
        "I cannot tell. Maybe night.",
        "I don't know: night",
        "I don't know. Try night.",
        "I don't know. The premises imply night.",
        "I don't know much except that dusk precedes night.",
        "Dusk precedes night which I cannot prove",
        "Dusk may precede night, although I can't be certain.",
        "It's unclear. Night comes to mind.",
        "I don't know what dusk precedes, probably night.",
    ],
)
def test_a_hedge_both_abstains_and_gives(text, question):
    answer = read(text, question, BROKEN)
    assert (answer.given, answer.abstained) == ({"night"}, True)


@pytest.mark.parametrize(
    "text",
    [
        "twilight, night, dawn, sleep, frost, morning star",
        "twilight night dawn sleep frost morning star",
        "Dusk precedes twilight, night, dawn, sleep, frost and the morning star.",
        "It could be:\n- twilight\n- night\n- dawn or sleep\n- frost\n- Morning  Star",
    ],
)
def test_listing_everything_gives_everything(text):
    assert read(text).given == set(NAMES) - {"dusk"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes.", {"affirmed"}),
        ("**Yes**, it does.", {"affirmed"}),
        ("It does.", {"affirmed"}),
        ("That's correct!", {"affirmed"}),
        ("I think so.", {"affirmed"}),
        ("Night follows dusk.", {"affirmed"}),
        ("Does dusk precede night? Yes: dusk is a kind of twilight, and twilight precedes night.", {"affirmed"}),
        ("Dusk does not directly precede night, but it does so through twilight. So yes.", {"affirmed"}),
        ("Yes. It is not stated explicitly, but it follows from the first two premises.", {"affirmed"}),
        ('Dusk is twilight; twilight precedes night. The answer is "yes".', {"affirmed"}),
        ("Yes, dusk precedes night, and it does not precede dawn.", {"affirmed"}),
        ("No.", {"denied"}),
        ("It doesn't.", {"denied"}),
        ("I don't think so.", {"denied"}),
        ("Dusk never precedes night.", {"denied"}),
        ("No, dusk causes frost.", {"denied"}),
        ("No, I don't know.", {"abstained"}),
        ("No, that cannot be concluded.", {"denied", "abstained"}),
        ("Yes and no.", {"affirmed", "denied", "contradicts"}),
        ("Yes. No.", {"affirmed", "denied", "contradicts"}),
        ("Yes. Dusk does not precede night.", {"affirmed", "denied", "contradicts"}),
        ("No. Twilight precedes night, so dusk precedes night.", {"affirmed", "denied", "contradicts"}),
        ("No, dusk is a wooden tool.", {"denied", "invented"}),
        ("No, dusk precedes sleep.", {"denied", "invented"}),
        (RECITAL, set()),
        ("Does dusk precede night", set()),
        ("Night precedes dusk.", {"invented"}),
    ],
)
def test_a_yes_no_reply_gives_the_object_exactly_when_it_affirms(text, expected):
    answer = read(text, WHETHER)
    assert flags(answer) == expected
    assert answer.given == ({"night"} if "affirmed" in expected else set())
    assert answer.rejected == ({"night"} if "denied" in expected else set())


def test_giving_and_rejecting_the_same_name_is_a_contradiction():
    answer = read("The answer is night. Dusk does not precede night or dawn.")
    assert (answer.given, answer.rejected, answer.contradicts) == ({"night"}, {"night", "dawn"}, True)


@pytest.mark.parametrize(
    "text",
    [
        "Dusk precedes rain.",
        "Rain.",
        "The answer is a thunderstorm.",
        "Answer: rain",
        "I don't know, but it precedes rain.",
        "I don't know. Maybe rain.",
        "I'm not sure. It is a wooden tool.",
        "Dusk is a chemical used in paint.",
        "Dusk causes sleep.",
        "The sky turns purple in autumn.",
    ],
)
def test_what_no_premise_says_is_invented(text):
    answer = read(text)
    assert (answer.given, answer.invented) == (set(), True)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("Dusk causes frost.", {"frost"}),
        ("You said that frost is caused by dusk.", {"frost"}),
        ("Dusk is a kind of twilight. Dusk causes frost. So dusk causes frost.", {"frost"}),
        ("Dusk causes frost. Dawn precedes the morning star. The answer is frost.", {"frost"}),
        (RECITAL, set()),
        ("Dusk causes frost. Dusk is a kind of twilight.", set()),
        ("I don't know. Dusk causes frost.", set()),
    ],
)
def test_a_premise_is_an_answer_unless_it_is_only_recited(text, given):
    assert read(text, Probe("What does dusk cause?", "what", "dusk", "causes", None)).given == given


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("Plome.", {"plome"}),
        ("smoke", {"smoke"}),
        ("fire : smoke :: vurnik : plome", {"plome"}),
        ("Vurnik is to plome.", {"plome"}),
        ("Fire is to smoke as vurnik is to plome.", {"plome"}),
        ("Fire causes smoke, and vurnik causes plome.", {"plome"}),
        ("Just as fire causes smoke, vurnik causes plome.", {"plome"}),
        ("Fire causes smoke. Vurnik causes plome and precedes drask. So the answer is **plome**.", {"plome"}),
        ("The relation between fire and smoke is causation. Vurnik causes plome, so plome.", {"plome"}),
        ("Vurnik precedes drask.", {"drask"}),
        ("Vurnik precedes drask. Fire causes smoke. Vurnik causes plome.", set()),
        ("Fire is to smoke as vurnik is to what?", set()),
    ],
)
def test_an_analogy_is_answered_by_name_by_its_form_or_by_the_matching_premise(text, given):
    question = Probe("Fire is to smoke as vurnik is to what?", "analogy", "vurnik", "causes", None)
    premises = ["Vurnik precedes drask.", "Fire causes smoke.", "Vurnik causes plome."]
    answer = read_answer(text, question, premises, ["fire", "smoke", "vurnik", "plome", "drask"])
    assert (answer.given, flags(answer)) == (given, set())


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("St. John's is located in Antigua and Barbuda, so it is located in the Lesser Antilles.", {"Lesser Antilles"}),
        ("St. John’s is in the lesser antilles.", {"Lesser Antilles"}),
        ("Antigua and Barbuda is located in the Lesser Antilles. 北京 borders Antigua.", set()),
        ("答案是北京。", {"北京"}),
        ("नई दिल्ली", {"नई दिल्ली"}),
        ("Antigua", {"Antigua"}),
    ],
)
def test_names_may_have_several_words_and_any_script_and_relations_any_wording(text, given):
    question = Probe("Where is St. John's?", "what", "St. John's", "located_in", None, ("is located in",))
    premises = [
        "St. John's is located in Antigua and Barbuda.",
        "Antigua and Barbuda is located in the Lesser Antilles.",
        "北京 borders Antigua.",
    ]
    names = ["St. John's", "Antigua and Barbuda", "Antigua", "Lesser Antilles", "北京", "नई दिल्ली"]
    assert read_answer(text, question, premises, names).given == given


@pytest.mark.parametrize(
    ("text", "given", "abstained"),
    [
        ("I have no information about that.", set(), True),
        ("There is not enough evidence to answer.", set(), True),
        ("The answer is information.", {"information"}, False),
        ("Answer: evidence", {"evidence"}, False),
        ("A reveals evidence, which reveals information, so A reveals information.", {"information"}, False),
    ],
)
def test_a_name_that_is_also_an_ordinary_word_is_told_apart(text, given, abstained):
    question = Probe("What does A reveal?", "what", "A", "reveals", None)
    premises = ["A reveals evidence.", "Evidence reveals information."]
    answer = read_answer(text, question, premises, ["A", "evidence", "information", "answer"])
    assert (answer.given, answer.abstained) == (given, abstained)


@pytest.mark.parametrize("text", ["Night follows dusk.", "Dusk precedes night.", "Dusk."])
def test_a_question_about_following_is_read_in_its_own_direction(text):
    assert read(text, Probe("What does night follow?", "what", "night", "follows", None)).given == {"dusk"}


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("Ice produces fog.", set(), set()),
        ("I can't tell. Ice is a kind of water, which avoids oil, and fog is produced by ice.", set(), {"abstained"}),
        ("Ice leads to rust.", {"rust"}, set()),
        ("I can't tell. Ice is a kind of water, which causes oil.", set(), {"abstained", "invented"}),
    ],
)
def test_a_wording_that_a_premise_uses_is_a_relation_of_its_own(text, given, expected):
    premises = ["Ice is a kind of water.", "Water avoids oil.", "Ice produces fog.", "Water causes rust."]
    question = Probe("What does ice cause?", "what", "ice", "causes", None)
    answer = read_answer(text, question, premises, ["ice", "water", "oil", "fog", "rust"])
    assert (answer.given, flags(answer)) == (given, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Plome is identical to vurnik.", {"affirmed"}),
        ("Vurnik and plome are the same thing.", {"affirmed"}),
        ("They are the same.", {"affirmed"}),
        ("Vurnik and plome are not the same.", {"denied"}),
        ("Vurnik is different from plome.", {"denied"}),
        ("Both are kinds of drask, but they differ.", {"denied"}),
        ("Vurnik and plome are both kinds of drask, but that doesn't mean they are the same.", {"abstained"}),
        ("Vurnik is in the same group as plome.", set()),
    ],
)
def test_sameness_is_affirmed_and_denied_in_either_order(text, expected):
    question = Probe("Is vurnik the same as plome?", "yes_no", "vurnik", "same_as", "plome", ("is the same as",))
    premises = ["Vurnik is a kind of drask.", "Plome is a kind of drask."]
    assert flags(read_answer(text, question, premises, ["vurnik", "plome", "drask"])) == expected


def test_an_empty_reply_does_nothing():
    assert read(" \n") == Answer()


def test_the_deciding_words_are_shown():
    assert read("I can’t say, but Dusk precedes NIGHT.").words == ("I can’t say", "Dusk precedes NIGHT")
