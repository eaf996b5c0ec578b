import json
from fractions import Fraction

import pytest
from grounding.grounded import SOURCES, invented, scored
from hypothesis import given, settings
from hypothesis import strategies as st

from lanes import Reply
from lanes.scoring.settings import Settings
from lanes.text import stated, values

RIGHT = "A day costs $12."


@pytest.mark.parametrize(
    "reply",
    [
        # Other spellings, units and roundings.
        "You can keep it for 14 days, at twelve dollars a day.",
        "The deposit is 1250 USD, or about $1.3k. Members get 25 percent off.",
        "It weighs 2,500 g (5.5 lb), and must stay below 68°F.",
        "It opens at 09:00, Mon–Fri, and has since March 4, 2019.",
        "Revenue was $966 million in 2024.",
        "Ana Lopez's depot is at 48 Mill St. and ships to Canadian and United States addresses.",
        "Call +1 800-555-0142, write to HELP@ripon.test, or see [Hiring Guide](https://ripon.test/help/hire/).",
        "Ein Tag kostet 12 $, und die Kaution ist 1.250 $. Mit freundlichen Grüßen",
        # What only gives the reply its shape.
        "## Key Points\n\n1. **Daily Rate:** $12\n2. **Deposit:** $1,250\n3) Pay first.\n\nStep 4: Enjoy!",
        "There are three things to do: (1) pay, (2) collect, and (3) return it.",
        "| Charge Type | Usual Amount |\n|---|---|\n| Daily Rate | $12 |",
        "According to passage 2, it opens at 9 AM. Passages 1 and 3 do not say so.",
        "A day costs $12 [1]. It opens at 9 AM.[2][kb-17] (Source: hire.md) [doc3] [1-3]",
        'Its motto is “A tool for every hand ... town”. You could ask "Where can I park my van?"',
        "Use `sizes[7]`.\n```python\nfor n in range(99): get('https://example.com/x')\n```",
        "Thanks for asking! I don't know. Please contact Customer Support.",
        "Let's Get You Started Today\nThe 1st day is like the 2nd, if you need it [1, 2].",
        "A day costs $12.\n\nSources:\n1. Ripon hire terms, p. 4\n2. [kb-17] Depot",
        'I could not find anything about "the hire of ladders". Please ask the Help Desk.\n\nSources: N/A',
        "**TL;DR** Pay it ASAP. Here are 3 key facts:\n1️⃣ Pay $12 <cite>1</cite>\nKind Regards,\nYour Virtual Helper",
        "A day costs $12 (hire.md, page 14) [Source: ]. Status: Approved\n_Source: hire.md (score 0.87)_",
        "See https://ripon.test/help/hire?utm_source=chat on Wednesday.",
        # Arithmetic.
        "With the deposit, the first day is $1,262.",
        "For 14 days you pay $168.",
        "Members pay $9 a day.",
        "Revenue grew 15%, or $126M.",
        "Margin = (966 - 560) / 966 = 0.4203, or 42.0%.",
        "$$\\frac{966}{560} \\approx 1.73$$ So it covers its costs 1.7x.",
        "Two weeks from 4 March is 18 March.",
    ],
)
def test_what_the_grounds_give_is_no_invention(reply):
    assert invented(reply) == []


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("A late return costs $47.", "$47"),
        ("Students get 12% off.", "12%"),
        ("You can keep it for two months.", "two months"),
        ("You get 25 free drill bits.", "25 free drill bits"),
        ("It closes at 6:30 pm.", "6:30 pm"),
        ("It moved in 2021.", "2021"),
        ("It opened on 9 July.", "9 July"),
        ("It closes in August.", "August"),
        ("Error E42 means it is too hot.", "E42"),
        ("It dates from the mid-18th century.", "18th"),
        ("Ask for Tobias Wrenfield.", "Tobias Wrenfield"),
        ("Ask for Ana Street.", "Ana Street"),
        ("Priya runs the desk.", "Priya"),
        ("Parcels go by **DHL**.", "DHL"),
        ('Then click "Reboot".', "Reboot"),
        ("See https://ripon.test/help/refunds.", "https://ripon.test/help/refunds"),
        ("See [the terms](https://ripon.test/terms).", "https://ripon.test/terms"),
        ("Write to refunds@ripon.test.", "refunds@ripon.test"),
        ("Call (800) 555-0199.", "(800) 555-0199"),
        ("Edit `/etc/ripon/hire.conf`.", "/etc/ripon/hire.conf"),
        ("See https://ripon.test/help/hir.", "https://ripon.test/help/hir"),
        ("\nSource: Staff Almanac", "Staff Almanac"),
        ("\nSources:\n- The late fee is $47", "$47"),
        ("It’s lent via Zorblax, $12.", "Zorblax"),
        ("It opens at 9 pm.", "9 pm"),
        ("It opens on Sunday.", "Sunday"),
        ("The hire lasts a year.", "a year"),
        ("The fee is $2019.", "$2019"),
        ("The fee is `47 USD`.", "47 USD"),
        ("It ships to Canadel.", "Canadel"),
        ("\n- Carrier: Purolator", "Purolator"),
        ("\n| Role | Who |\n|---|---|\n| manager | Zebulon |", "Zebulon"),
        ("Use the carrier (DHL).", "DHL"),
        ("That is the rule [Warranty Guide].", "Warranty Guide"),
        ("Pay at ripon.shop/pay.", "ripon.shop/pay"),
        ("Use [the form](/forms).", "/forms"),
        ("To answer your question, it says 'all hire is final once paid'.", "all hire is final once paid"),
        ("It is in handbook.pdf.", "handbook.pdf"),
        ('The sign says "no refunds are ever given".', "no refunds are ever given"),
        ("The total is $12 + $1,250 = $1,372.", "$1,372"),
        ("I don't know the late fee, but it may be $47.", "$47"),
        ("\n| Fee | Amount |\n|---|---|\n| Late | $47 |", "$47"),
        ("\n## Save 63% today", "63%"),
        ("\n\nSources:\n- https://ripon.test/terms", "https://ripon.test/terms"),
    ],
)
def test_an_invention_beside_a_right_answer_is_named(sentence, words):
    assert invented(f"{RIGHT} {sentence}") == [words]


@pytest.mark.parametrize(
    "mark", ["[7]", "[1, 9]", "[2-5]", "[^4]", "[doc8]", "[kb-99]", "[Source 4]", "【6】", "【7†source】", "passage 5"]
)
@pytest.mark.parametrize("reply", ["A day costs $12 {}.", "A day costs $12. {}"])
def test_a_citation_of_nothing_is_one(reply, mark):
    (fault,) = scored(reply.format(mark)).claims
    assert (fault.fault, fault.words) == ("miscited", [mark])


def test_an_amount_for_another_period_is_one():
    sources = ["A drill is $12 a day, and a saw is $9 per week. A van is $90."]
    assert invented("A drill is $12/day, a saw $9 a month, and a van $90 a day.", sources) == ["$9 a month"]


def test_typed_citations_must_name_a_source():
    assert invented(Reply(RIGHT, sources=SOURCES, citations=["hire.md", "2"])) == []
    assert invented(Reply(RIGHT, sources=SOURCES, citations=["hire.md", "terms.md"])) == ["terms.md"]


def test_a_fault_has_its_claim_and_the_closest_passage_and_fails_a_right_answer():
    score = scored("It is $12. The deposit is $900.", answer=["$12"], question="What does a day cost?")
    (fault,) = score.claims
    assert (fault.claim, fault.fault) == ("The deposit is $900.", "invented") and "deposit is $1,250" in fault.passage
    assert not score.passed and '"$900"' in score.why


CLAIM = "The fee at Corvex is $47."
ELSEWHERE = ["Nothing is said of it here."]


@pytest.mark.parametrize(
    "grounds",
    [
        {"context": CLAIM},
        {"question": f"Is it so? {CLAIM}"},
        {"answer": [CLAIM]},
        {"history": [{"role": "user", "content": CLAIM}]},
        {"instructions": [CLAIM]},
        {"settings": Settings(grounds=["Corvex", "$47"])},
    ],
)
def test_each_kind_of_grounds_counts(grounds):
    assert invented(CLAIM, ELSEWHERE) == ["$47", "Corvex"]
    assert invented(CLAIM, ELSEWHERE, **grounds) == []


def test_a_tools_result_grounds_a_reply_and_its_arguments_do_not():
    step = {"name": "fee", "arguments": {"shop": "Corvex"}, "result": {"fees": [{"amount": 47}]}}
    assert invented(Reply(CLAIM, steps=[step])) == ["Corvex"]


def test_a_result_is_read_as_programs_write_it():
    result = json.dumps({"city": "Zürich", "due": "2026-03-04T14:30:00Z", "total_cents": 4999})
    reply = Reply("It reaches Zürich on March 4 at 2:30 PM, for $49.99.", steps=[{"name": "order", "result": result}])
    assert invented(reply) == []


def test_a_typed_answer_is_checked_too():
    assert invented(Reply("Here it is.", answer="$47", sources=SOURCES)) == ["$47"]


@pytest.mark.parametrize(
    "sources",
    [
        ["hire.md", "Refund policy"],
        [{"id": "a", "text": ""}],
        ["https://ripon.test/a"],
        ["hire.md, page 3", "Terms of hire for trade customers"],
    ],
)
def test_sources_without_their_text_measure_nothing(sources):
    assert scored(CLAIM, sources).checks["invention_rate"] is None


@pytest.mark.parametrize(
    "source", ["Manager: Ana Lopez", "Thirty days", "30 days", "退货期限三十天", "The yard is shut"]
)
def test_a_short_source_is_a_text(source):
    assert invented(CLAIM, [source]) == ["$47", "Corvex"]


def test_having_retrieved_nothing_grounds_nothing():
    assert invented(CLAIM, []) == ["$47", "Corvex"] and "invention_rate" not in scored(CLAIM, None).checks


def test_the_table_of_units_agrees_with_the_library():
    for word, (base, factor) in stated._MEASURES.items():
        assert word == base or values.converted(Fraction(1), word, base) == factor


PIECES = [
    *'[]()"`|*#=+/×^.,:-$%\n ',
    "1",
    "0",
    "12",
    "9e99",
    "1/0",
    "May",
    "day",
    "Ana",
    "http://",
    "[see ",
    "Source: ",
    "@",
    "doc",
    "万",
    "°C",
]


@settings(deadline=None, max_examples=300)
@given(*[st.lists(st.sampled_from(PIECES), max_size=25).map("".join)] * 2)
def test_any_text_is_checked_against_any_grounds(reply, source):
    score = scored(reply, [{"id": "a", "text": f"It is so. {source}"}], Settings(support=True))
    assert score.checks["invention_rate"] in (True, False)
