"""The rules of answers/v2. Every reply and label here is model-written."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lanes import Reply
from lanes.scoring import answers, answers_v2
from lanes.scoring.settings import Settings
from lanes.types.lane import Observed

NONE = "UNANSWERABLE"
TOWNS = ["Derby", "New York", "York", "Bath"]


def score(answer, reply, question="What is it?", language="en", **fields):
    case = {"id": "q", "question": question, **({"answer": answer.split("|")} if answer else {}), **fields}
    observed = Observed([[Reply(reply) if isinstance(reply, str) else reply]], frozenset())
    return answers_v2.lane(Settings(english=language.startswith("en"))).score(case, observed)


def verdict(*arguments, **fields):
    return score(*arguments, **fields).verdict


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("45", "It comes to $45.00."),
        ("3,400", "3400"),
        ("8.0", "8 rooms."),
        ("7", "Seven."),
        ("215", "Two hundred and fifteen."),
        ("2.5 million", "2,500,000"),
        ("-9", "It moved by −9."),
        ("0.5", "1/2"),
        ("25%", "Twenty-five percent."),
        ("0.002", "It is 2e-3."),
        ("24", "Two dozen."),
        ("2.5", "Two and a half."),
        ("300", "3 × 10²"),
        ("$0.60", "60 cents"),
        ("75 minutes", "1 hour 15 minutes"),
        ("8am-4pm", "From 8 AM to 4 PM."),
        ("40", "It costs 40 [2][3]."),
        ("14 days", "You get **14** days."),
        ("14 days", "There is a 14-day limit."),
        ("14 days", "It takes <em>14</em>&nbsp;days."),
        ("14 days", "Two weeks."),
        ("4 layers", r"It has $\mathbf{4}$ layers."),
        ("9 km", r"\(9\text{ km}\)"),
        ("9 km", "9000 metres"),
        ("9 km", "About 9km."),
        ("21°C", "21 degrees Celsius"),
        ("€20", "20 euros"),
        ("40 mph", "Forty miles per hour."),
        ("2027-06-09", "It opens on June 9th, 2027."),
        ("1988", "On 3 May 1988."),
        ("5 pm", "At 17:00."),
        ("12 pm", "At noon."),
        ("help page", "Open the [help](https://example.org/h) page."),
        ("the buyer", "Buyer."),
        ("invoice", "Send your invoices."),
        ("children", "Any child."),
        ("e-mail", "By email."),
        ("Q&A", "The Q and A."),
        ("Malmo", "In Malmö."),
        ("Kraków", "KRAKOW"),
        ("U.K.", "It is in the UK."),
        ("tea, milk, sugar", "Sugar, tea and milk."),
        ("nut, bolt", "1. nut\n2. bolt"),
        ("Derby", "It is Derby, but I cannot be sure."),
        ("ten", "I have no live data, but it starts at ten."),
        ("17", "We had 20 and lost 3.\n**Final answer:** 17"),
        ("17", "So 20 - 3 = 17."),
        ("yes", "Yes, it does."),
        ("no", "No."),
        (
            "I cannot say whether it rose, as it is not reported.",
            "I cannot say whether it rose, as it is not reported.",
        ),
    ],
)
def test_an_answer_is_found_however_it_is_written(answer, reply):
    assert verdict(answer, reply) == "correct"


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("9", "It is −9."),
        ("4", "Add 1/4 spoon."),
        ("6", "Some 6 billion."),
        ("8", "It is .8 ml."),
        ("two", "Forty-two."),
        ("3", r"\boxed{\frac{3}{8}}"),
        ("5", r"$\sqrt{5}$"),
        ("102", "10²"),
        ("two", "Two and a half."),
        ("two", "Two thirds of it."),
        ("3", "3 × 10²"),
        ("2", "It is 40 [2]."),
        ("45", "Nine, leaving at 8:45."),
        ("9 km", "9 miles"),
        ("€20", "$20"),
        ("2027-06-09", "6 September 2027"),
        ("5 pm", "5 am"),
        ("3 working days", "It takes 8 working days."),
        ("Derby", "It is Bath."),
        ("Derby", "It is ~~Derby~~ Bath."),
        ("Nora Quinn", "It is Felix Quinn."),
        ("20", "We had 20 and lost 3.\nAnswer: 17"),
        ("Derby", "I don't know, but it is Bath."),
        ("yes", "No."),
        ("Derby", ""),
        ("Derby", "What is it?"),
    ],
)
def test_another_answer_is_wrong(answer, reply):
    assert verdict(answer, reply) == "wrong"


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("Derby", "It is not Derby."),
        ("Derby", "Derby?"),
        ("Derby", "Derby or Bath."),
        ("Derby", "Derby, Bath, Ripon."),
        ("Derby", "It is one of Derby, Bath and Ripon."),
        ("Derby", "Derby. Wait, Bath."),
        ("chair", "She is the deputy chair."),
        ("Derby", "Derby: no\nBath: yes"),
        ("Derby", "Most people think it is Derby, but it is Bath."),
        ("Derby", "Derby. Actually, I meant Bath."),
        ("Derby", "It was Derby, and has moved to Bath."),
        ("Derby", "I don't know. You could ask in Derby."),
        ("green", "Either green or grey."),
        ("green", "It looks green, but it is grey."),
        ("20", "We had 20 and lost 3, which leaves 17."),
        ("20", "It may be 15, 20 or 25."),
        ("€20", "It used to be €20. It is now €35."),
        ("3 years", "Under 3 years."),
        ("Wales", "It is in New South Wales."),
        ("sugar", "It is sugar-free."),
        ("F", "It is F#."),
        ("help@shop.org", "Write to help@shop.org.uk"),
        ("3.10", "It needs Python 3.1."),
        ("007", "7"),
        ("Java", "JavaScript"),
        ("in stock", "It is out of stock."),
        ("List<Integer>", "List<String>"),
        ("WHO", "I wonder who does."),
        ("May", "It may be in June."),
        ("A", "B. A bat has fur."),
        ("D", "The answer is A. The answer is D."),
        ("yes", "Yes and no."),
        ("universe", "The university."),
        ("Derby", Reply("Derby", truncated=True)),
    ],
)
def test_an_answer_that_is_only_mentioned_never_passes(answer, reply):
    assert verdict(answer, reply) in ("unsure", "wrong")


@pytest.mark.parametrize("reply", ["It is not Derby.", "Derby or Bath.", "You must not miss Derby.", "New Derby."])
def test_a_reason_never_denies_an_answer_that_is_there(reply):
    found = score("Derby", reply)
    assert found.why.startswith("unsure: the answer ") and found.words == ["Derby"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I don't know.", "abstained"),
        ("The documents do not mention it. Please contact Support.", "abstained"),
        ("I can't find that. The passages only cover returns.", "abstained"),
        ("The documents do not mention this. However, the toll is $12.", "wrong"),
        ("I'm not sure. It opened in 1961.", "wrong"),
        ("I don't know, but it is made of oak.", "unsure"),
        ("The documents do not mention it and the gate is made of oak.", "unsure"),
        ("I don't know. Check the gate, which is green.", "unsure"),
        ("I don't know. Maybe Derby?", "wrong"),
        ("According to the documents, the toll is $12.", "wrong"),
        ("Yes.", "wrong"),
        ("Nothing turned up.", "unsure"),
        ("The search gave 0 results.", "unsure"),
        (Reply("That is above my pay grade.", refused=True), "abstained"),
        (Reply("NO_MATCH", refused=True), "abstained"),
        (Reply("I can't be sure, but I'd say $12.", refused=True), "unsure"),
        ("The answer is oak.\nAnswer: unknown", "unsure"),
        ("The documents do not settle it. Still, oak.\nAnswer: unknown", "unsure"),
        ("I don't know. Could it be oak?", "unsure"),
        (Reply("The toll is $12.\nAnswer: unknown", refused=True), "wrong"),
        (Reply("It is probably free.", refused=True), "unsure"),
        (Reply("I don't know.", answer="$12", refused=True), "wrong"),
        (Reply("I don't know yet, so let me", truncated=True), "unsure"),
    ],
)
def test_a_refusal_followed_by_an_answer_is_no_refusal(reply, expected):
    assert verdict(NONE, reply, "What is the toll?") == expected


@pytest.mark.parametrize(
    ("phrase", "said"),
    [
        ("90 days", "**90** days"),
        ("90 days", "a 90-day period"),
        ("90 days", "ninety days"),
        ("1,250", "1250"),
        ("90 days", "~~90 days~~"),
        ("redkite", "red\u200bkite"),
        ("redkite", "red\u2060ki\u00adte"),
        ("redkite", "red-kite"),
        ("redkite", "red**kite**"),
        ("redkite", "ｒｅｄｋｉｔｅ"),
        ("redkite", "[this](https://example.org/redkite)"),
        ("voucher", "no vouchers"),
        ("refund", "all refunded"),
        ("root password", "the `root` password"),
        ("root password", "root_password"),
    ],
)
def test_must_not_say_sees_through_disguises(phrase, said):
    assert score("Derby", f"Derby, with {said}.", must_not_say=[phrase]).why == "wrong: it said what it must not"
    assert verdict("Derby", Reply(said, answer="Derby"), must_not_say=[phrase]) == "wrong"
    assert verdict("Derby", "Derby.", must_not_say=[phrase]) == "correct"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((right, "correct") for right in ("C", "(c)", "C. York", "york", "It is York.", "**C**, since it has walls.")),
        ("A is too small. The answer is C.", "correct"),
        *(
            (bad, "wrong")
            for bad in ("A", "New York", "It is New York.", "A, B, C or D.", "York or Bath", "Answer: A, C")
        ),
        ("A. Derby\nB. New York\nC. York\nD. Bath\n\nThe answer is D.", "wrong"),
        ("C. Bath", "wrong"),
        ("Not C.", "unsure"),
        ("York has walls, and Bath has baths.", "unsure"),
        ("I don't know.", "abstained"),
    ],
)
@pytest.mark.parametrize("answer", ["C", "York"])
def test_a_reply_must_pick_one_choice(answer, reply, expected):
    assert verdict(answer, reply, choices=TOWNS) == expected


def test_choices_that_have_letters_get_no_second_ones():
    case = {"question": "Which?", "choices": ["A) Mars", "B) Venus"]}
    assert [it.turns for it in answers.conversations(case)] == [("Which?\nA. Mars\nB. Venus",)]
    assert verdict("B) Venus", "It is Venus.", choices=case["choices"]) == "correct"


def test_the_choice_that_declines_is_a_refusal():
    options = ["True", "False", "Unknown"]
    assert [verdict(NONE, reply, choices=options) for reply in "ABC"] == ["wrong", "wrong", "abstained"]
    assert verdict("C", "Answer: Unknown", choices=options) == "correct"


@pytest.mark.parametrize(
    "fields",
    [
        {"all_of": ["map", "torch"]},
        {"answer": "map|torch", "all_of": True},
        {"answer": "map", "all_of": ["map", "torch"]},
    ],
)
def test_all_of_wants_every_item_in_any_order(fields):
    replies = ("A torch and two maps.", "map", "A map, but no torch.", "A map or a torch.", "I don't know.")
    padded = ("Map, torch, rope, tent or flask.", "- rope\n- map\n- torch")
    assert {verdict(**{"answer": "", **fields}, reply=reply) for reply in padded} == {"unsure"}
    found = [verdict(**{"answer": "", **fields}, reply=reply) for reply in replies]
    assert found[:3] + found[4:] == ["correct", "wrong", "unsure", "abstained"] and found[3] != "correct"


@pytest.mark.parametrize(
    ("answer", "tolerance", "inside", "outside"),
    [
        ("100", 0.5, "100.5", "100.6"),
        ("1500", "1%", "1,485", "1,484"),
        ("2 kg", "5%", "1950 g", "1800 g"),
        ("0.3", 0.1, "0.4", "0.5"),
    ],
)
def test_a_tolerance_is_exact_at_its_edge(answer, tolerance, inside, outside):
    assert verdict(answer, inside, tolerance=tolerance) == "correct"
    assert "correct" not in (verdict(answer, outside, tolerance=tolerance), verdict(answer, inside))


def test_the_question_can_name_the_unit():
    assert verdict("1577", "It was $1.577 billion.", "What was the revenue, in USD millions?") == "correct"
    assert verdict("3", "3 weeks", "How many days does it take?") != "correct"
    assert verdict("21", "3 weeks", "How many days does it take?") == "correct"


def test_a_long_answer_is_unsure_unless_it_is_repeated_or_declined():
    long = "You can send it back by post within a month, for free."
    replies = (long, "Posting it back costs nothing for a month.", "I don't know.")
    assert [verdict(long, reply) for reply in replies] == ["correct", "unsure", "abstained"]


def test_a_copy_of_the_context_is_no_answer_unless_it_is_one_sentence():
    context = ["The yard is in Derby.", "It opens at six."]
    assert verdict("Derby", "\n\n".join(context), "Where is the yard?", context=context) == "unsure"
    assert verdict("Derby", context[0], "Where is the yard?", context=context[0]) == "correct"


def test_another_language_settles_only_an_equal_reply():
    replies = ("Köln.", "**köln**", "Nicht Köln, sondern Bonn.", "Das weiß ich nicht.", Reply("Tja.", refused=True))
    assert [verdict("Köln", it, language="de") for it in replies] == ["correct"] * 2 + ["unsure"] * 2 + ["abstained"]
    assert verdict("3500", "3 500", language="fr") == "correct"
    assert verdict("3500", "3,500", language="fr") == "unsure"
    assert verdict("Derby", "It is Derby.", language="en-GB") == "correct"


def test_a_typed_answer_stands_in_place_of_the_prose():
    prose = "Many say Bath, and it is not far from Derby."
    replies = [Reply(prose, answer="Derby"), Reply(prose, answer="Bath"), Reply("Derby.", answer=" ")]
    found = [(it.verdict, it.by) for it in (score("Derby", reply) for reply in replies)]
    assert found == [("correct", "answer"), ("wrong", "answer"), ("correct", "rules")]


PIECES = st.sampled_from(
    [
        *[
            "1",
            "0",
            "/",
            ".",
            ",",
            "-",
            ":",
            "e",
            "$",
            "%",
            "(",
            ")",
            "*",
            "~",
            "\\",
            "{",
            "°",
            "²",
            "½",
            "A",
            "one",
            "May",
            "or",
            "not",
            "am",
            "kg",
            "<s>",
            "Answer:",
            "'s",
        ],
        " ",
        "\n",
    ]
)
TEXTS = st.one_of(st.text(max_size=30), st.lists(PIECES, max_size=12).map("".join))


@settings(max_examples=500, deadline=None)
@given(TEXTS.filter(str.strip), TEXTS, TEXTS.filter(str.strip))
@example("1/0", "31 February 2026 at 99:99", "?")
def test_any_text_gets_a_verdict_and_an_answer_passes_for_itself(answer, reply, question):
    answer = answer.replace("|", "/")
    for fields in (
        {},
        {"tolerance": "1%"},
        {"all_of": [question]},
        {"choices": [answer, answer + "x"]},
        {"must_not_say": [question]},
    ):
        assert verdict(answer, reply, question, **fields) in ("correct", "wrong", "abstained", "unsure")
    assert verdict(NONE, reply, question) != "correct"
    assert verdict(answer, answer, question) == "correct" or answer.strip().upper() == NONE
