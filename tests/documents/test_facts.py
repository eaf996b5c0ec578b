"""Which values become cases, how they are asked, and whether their labels are true. The pages are model-written."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from lanes.documents.folder import Documents
from lanes.generate.documents.edits import WAYS
from lanes.generate.documents.making import Making
from lanes.project.layout import Layout

RETURNS = """# Returns

Returns are accepted for 30 days. Refunds are paid within 5 business days. The warranty lasts two years.
A restocking fee of 15% applies to opened items. Gift cards expire after 18 months. You have 10 days to report damage.

## Shipping

Standard shipping costs $4.99. Express delivery takes 2 days. Shipping is free on orders over $75.
We ship to 42 countries. Parcels may weigh up to 20 kg. Orders placed before 3 pm ship the same day.
"""
PLANS = """# Plans

The Pro plan costs $49 per month. The free trial lasts 14 days. The Team plan includes 25 seats.

| Plan | Price | Storage | Users |
| --- | --- | --- | --- |
| Starter | $9 | 10 GB | 3 |
| Business | $120 | 750 GB | 50 |

## Limits

- Maximum file size: 250 MB
- API requests: 1,000 per hour
- Sessions time out after 45 minutes.
"""
ABOUT = """# About us

Acme was founded in 2011. Our CEO is Maria Keller. Priya Nair leads the support team. We have 85 employees.
The shop opens at 9:30 am. The summer sale starts on July 10. We reply to emails within 4 hours. Call 555-123-4567.
"""
SHOP = RETURNS, PLANS, ABOUT
TRIAL = "# Trial\n\nThe free trial lasts 14 days."


@pytest.fixture
def make(tmp_path_factory):
    def make(*pages, seed="0", composes=False):
        root = tmp_path_factory.mktemp("facts")
        (root / "docs").mkdir()
        for letter, page in zip("abc", pages, strict=False):
            (root / "docs" / f"{letter}.md").write_text(page + "\n", encoding="utf-8")
        documents = Documents(Layout(root, root / "cases", root / "results", root / "cache"), "docs")
        splits = Making(documents, seed, None).new(None, None, composes=composes).splits
        return [{**case, "split": split} for split, cases in splits.items() for case in cases]

    return make


def originals(cases):
    return {case["original"] for case in cases}


def test_every_plain_fact_of_a_shop_is_a_case_and_most_have_a_plain_question(make):
    cases = make(*SHOP)
    assert len(cases) == len(originals(cases)) == 31
    questions = {case["original"]: case["question"] for case in cases}
    assert sum("____" in question for question in questions.values()) <= 4
    for original, question in {
        "30 days": "For how many days are returns accepted?",
        "$49": "How much does the Pro plan cost per month?",
        "18 months": "Returns: After how many months do gift cards expire?",
        "9:30 am": "At what time does the shop open?",
        "2011": "In what year was Acme founded?",
        "Priya Nair": "Who leads the support team?",
        "$120": 'Plans: What is the price for "Business"?',
        "3": 'Plans: What is the number of users for "Starter"?',
        "250 MB": "Plans, Limits: What is the maximum file size?",
    }.items():
        assert questions[original] == question


@pytest.mark.parametrize(
    "sentence",
    ["Late charges apply after 45 days.", "The start date falls on July 10.", "Make sure you have 25 copies."],
)
def test_a_sentence_that_only_looks_simple_gets_a_blank(make, sentence):
    (case,) = make(f"# Office rules\n\n{sentence}")
    assert "____" in case["question"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "# Rückgabe\n\nSie können Artikel innerhalb von 30 Tagen zurückgeben. Der Versand kostet 4,90 €. "
            "Der Laden öffnet um 9:30 Uhr. Der Sommerverkauf beginnt am 10. Juli.",
            {"30 Tagen", "4,90 €", "9:30", "10. Juli"},
        ),
        (
            "# Livraison\n\nLe remboursement prend 7 jours. Le plafond est de 1 500 € par commande.",
            {"7 jours", "1 500 €"},
        ),
        (
            "# 返品について\n\n送料は550円です。会員は8%の割引を受けられます。修理には6週間かかります。",
            {"550円", "8%", "6週間"},
        ),
    ],
)
def test_other_languages(make, page, expected):
    assert originals(make(page)) == expected


def test_a_day_of_the_month_stays_in_the_month(make):
    page = "# Soldes\n\nLes soldes commencent le 27 février dans nos magasins."
    assert all(int(make(page, seed=seed)[0]["target"].split()[0]) <= 28 for seed in "abcdef")


def test_every_spelling_on_every_page_changes_with_the_fact(make):
    cases = make(TRIAL, "# Billing\n\nAfter two weeks, your trial ends. Start a 2-week trial today.")
    assert len({case["fact"] for case in cases}) == len({(it["split"], it["bridged_in"]) for it in cases}) == 1
    assert {edit["bridged"] for edit in cases[0]["edits"]} == {
        "The free trial lasts 21 days.",
        "After three weeks, your trial ends.",
        "Start a 3-week trial today.",
    }


@pytest.mark.parametrize(
    "other",
    [
        "Your trial ends after a fortnight.",
        "## The 14-day trial\n\nSign up here.",
        "Read about [the 14-day trial](trial.html).",
        "```\nTRIAL_DAYS = 14\n```",
        "A free trial runs for 10 business days.",
        "Die Testphase dauert zwei Wochen und ist für alle kostenlos.",
    ],
)
def test_a_fact_that_no_edit_can_remove_is_not_asked(make, other):
    assert "14 days" not in originals(make(TRIAL, f"# Billing\n\n{other}"))


@pytest.mark.parametrize(
    "other", ["Press the 14 buttons of the trial kit.", "## 14. Start the trial", "Passwords expire after 14 days."]
)
def test_the_same_number_for_another_thing_gives_nothing_away(make, other):
    assert "14 days" in originals(make(TRIAL, f"# Billing\n\n{other}"))


@pytest.mark.parametrize(
    "text",
    [
        "The room costs $80. Breakfast costs $15. The total is $95.",
        "Bereavement leave is 13 days (104 hours).",
        "The fee may exceed the budget by 20%. The fee is capped at 120% of the budget.",
        "The old tariff ends on June 14. The new tariff begins on June 15.",
        "The shift runs from 9 am to 5 pm, and lasts 8 hours.",
        "Die Frist für die Rückgabe beträgt 14 Tage. Sie haben 2 Wochen Zeit für die Rückgabe.",
        "返品は14日以内に受け付けます。返品の期限は二週間です。",
        "Some years have 27 pay periods rather than 26 pay periods.",
        "These courses are designed for 18F staff.",
    ],
)
def test_what_can_be_worked_out_or_is_no_value_is_not_asked(make, text):
    assert not make(f"# Terms\n\n{text}")


def test_an_edit_leaves_the_arithmetic_of_another_page_true(make):
    (case,) = make("# Credit\n\nYou can bank 24 hours of credit.", "# Funerals\n\nMourners get 3 days (24 hours).")
    assert [edit["file"] for edit in case["edits"]] == ["a.md"]


def test_a_question_that_fits_two_values_is_not_asked(make):
    assert not make("# Fees\n\nThe setup fee is $40.", "# Fees\n\nThe setup fee is $65.")


def test_dates_keep_their_order_and_stay_on_working_days(make):
    page = "# Review\n\nDrafts are due on October 17, 2025. The audit is held on October 22, 2025."
    for seed in "abcdef":
        days = {case["original"]: int(case["target"].split()[1].rstrip(",")) for case in make(page, seed=seed)}
        assert days["October 17, 2025"] < days["October 22, 2025"]
        assert {day % 7 for day in days.values()}.isdisjoint({4, 5})


@pytest.mark.parametrize(
    ("sentence", "broken"),
    [
        ("We host an 8-day workshop for designers.", "We host a workshop for designers."),
        ("You are paid during those 6 weeks of training.", "You are paid during those weeks of training."),
        ("The main office is closed on December 24.", "The main office is closed on a"),
    ],
)
def test_a_withdrawn_value_leaves_a_sentence_that_is_still_true(make, sentence, broken):
    (case,) = make(f"# Staff\n\n- {sentence}")
    assert case["edits"][0]["broken"].startswith(broken)


@pytest.mark.parametrize("composes", [False, True])
def test_half_are_bridged_in_each_edition(make, composes):
    cases = make(*SHOP, composes=composes)
    for split in ("public", "holdout", "dev"):
        one, other = Counter(case["bridged_in"] for case in cases if case["split"] == split).values()
        assert abs(one - other) <= 1
    assert {case["withdrawn"] for case in cases} == ({"schedule"} if composes else set(WAYS))


def test_another_seed_gives_other_values(make):
    assert {case["target"] for case in make(*SHOP)} != {case["target"] for case in make(*SHOP, seed="other")}


def test_the_same_inputs_give_the_same_bytes(tmp_path):
    def generated(hash_seed):
        root = tmp_path / hash_seed
        (root / "docs").mkdir(parents=True)
        (root / "dodo.py").touch()
        for at, page in enumerate(SHOP):
            (root / "docs" / f"{at}.md").write_text(page)
        command = [
            sys.executable,
            "-m",
            "lanes",
            "generate",
            "shop",
            "--documents",
            "docs",
            "--like",
            "compositionality",
        ]
        subprocess.run(command, cwd=root, env={**os.environ, "PYTHONHASHSEED": hash_seed}, check=True)
        return {path.name: path.read_bytes() for path in (root / "cases/shop/v1").iterdir()}

    assert generated("1") == generated("2")
