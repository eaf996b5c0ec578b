import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lanes.english import Asked, Fact, is_question, parse_question, parse_statement, readings, sentences
from lanes.english.relations import RELATIONS, base_form


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Actually dusk is twilight.", ("is", "dusk", "twilight")),
        ("Actually, Dusk belongs_to evening", ("belongs_to", "dusk", "evening")),
        ("In fact, a red fox is a kind of wild dog.", ("is", "red fox", "wild dog")),
        ("Rust is caused by damp air.", ("causes", "damp air", "rust")),
        ("Heavy storms cause floods.", ("causes", "heavy storms", "floods")),
        ("The root cause is neglect.", ("is", "root cause", "neglect")),
        ("May precedes June.", ("precedes", "may", "june")),
        ("United States borders Canada.", ("borders", "united states", "canada")),
        ("Castries is the capital of St. Lucia.", ("is the capital of", "castries", "st lucia")),
        ("Осень precedes 冬.", ("precedes", "осень", "冬")),
    ],
)
def test_a_statement_gives_its_fact(text, fact):
    assert parse_statement(text) == Fact(*fact)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Hello there.",
        "What is dusk?",
        "Dusk is not night.",
        "Dusk doesn’t cause night.",
        "Dusk may cause night.",
        "Nothing causes night.",
        "If dusk causes night, run.",
        "Dusk causes night or day.",
        "Dusk is a kind of.",
        "Dusk is twilight. Twilight precedes night.",
    ],
)
def test_what_states_no_single_fact_gives_none(text):
    assert parse_statement(text) is None


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("What is dusk?", Asked("what", "is", "dusk")),
        ("So what does early dusk precede?", Asked("what", "precedes", "early dusk")),
        ("Tell me what dusk causes.", Asked("what", "causes", "dusk")),
        ("Dusk belongs to what?", Asked("what", "belongs_to", "dusk")),
        ("What is caused by dusk?", Asked("what", "causes", "dusk")),
        ("What is dusk ultimately a kind of?", Asked("what", "is", "dusk", furthest=True)),
        ("What does Peru border?", Asked("what", "borders", "peru")),
        ("What is Lima the capital of?", Asked("what", "is the capital of", "lima")),
        ("Can an aunt justify a guess?", Asked("yes_no", "justifies", "aunt", "guess")),
        ("Is rust caused by damp?", Asked("yes_no", "causes", "damp", "rust")),
        ("Is a red fox a dog?", Asked("yes_no", "is", "red fox", "dog")),
        ("Are awe and fear the same thing?", Asked("yes_no", "same_as", "awe", "fear")),
        ("Is it true that dusk precedes night?", Asked("yes_no", "precedes", "dusk", "night")),
        ("What does dusk cause in dawn?", Asked("analogy", "causes", "dusk", None, "dawn")),
        ("Where does dusk belong in dawn?", Asked("analogy", "belongs_to", "dusk", None, "dawn")),
        ("Dusk is to night as dawn is to what?", Asked("analogy", None, "dusk", "night", "dawn")),
        ("Does dusk not cause night?", None),
        ("Why?", None),
        ("Dusk causes night.", None),
    ],
)
def test_a_question_gives_what_it_asks(text, asked):
    assert parse_question(text) == asked


def test_every_wording_is_read_back_in_statements_and_questions():
    for relation in RELATIONS.values():
        for wording in relation.wordings + relation.passives:
            names = ("yam", "elm") if wording in relation.passives else ("elm", "yam")
            asking = f"Is elm{wording[2:]} yam?" if wording[:2] == "is" else f"Does elm {base_form(wording)} yam?"
            assert parse_statement(f"Elm {wording} yam.") == (relation.name, *names)
            assert parse_question(asking) == Asked("yes_no", relation.name, *names)


def test_an_unknown_verb_between_long_names_is_among_the_readings():
    assert Asked("yes_no", "borders", "south sudan", "dr congo") in readings("Does South Sudan border DR Congo?")


def test_questions_are_told_from_statements():
    assert [is_question(text) for text in ('"Is it?" ', "何？", "Is it? It is.", "It is.")] == [
        True,
        True,
        False,
        False,
    ]
    assert sentences("Elm is yam. Is it?\nYes") == ["Elm is yam.", "Is it?", "Yes"]


PIECES = ["what", "is", "does", "a", "to", "as", "in", "of", "cause", "causes", "caused", "by", "kind", "belong", "x"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7))
def test_word_salad_never_gives_a_blank_name(words):
    fact = parse_statement(" ".join(words))
    assert fact is None or all(fact)
    assert all(asked.subject and "" not in asked for asked in readings(" ".join(words) + "?"))
