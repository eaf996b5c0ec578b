"""The sequential test and the intervals, against exact sums."""

from fractions import Fraction
from itertools import product
from math import comb

import pytest

from lanes.reports.sequential import Question
from lanes.reports.statistics import most_in_all


def outcome(first, size, allowed, risk=0.05):
    return Question(first.ljust(size, "?"), allowed, allowed, risk, risk).outcome()


def chance_of_ever(passes, size, allowed, bad):
    """Over every order, for a reviewer who stops at the first such outcome and at no other."""
    ways, chance = {0: Fraction(1)}, 0
    for seen in range(1, size + 1):
        ways, before = {}, ways
        for found, share in before.items():
            is_bad = Fraction(bad - found, size - seen + 1)
            for now, step in ((found + 1, is_bad), (found, 1 - is_bad)):
                ways[now] = ways.get(now, 0) + share * step
        for found in list(ways):
            result = ways[found] and outcome("-" * found + "+" * (seen - found), size, allowed)
            if not ways[found] or (result and result.passes == passes):
                chance += ways.pop(found)
    return chance


@pytest.mark.parametrize(("size", "allowed"), [(5, 3), (20, 0), (30, 10), (40, 36), (100, 7)])
def test_the_wrong_side_of_the_limit_is_never_shown_more_often_than_the_risk(size, allowed):
    assert chance_of_ever(True, size, allowed, allowed + 1) <= 0.05
    assert chance_of_ever(False, size, allowed, allowed) <= 0.05
    assert chance_of_ever(True, size, allowed, allowed) == 1


@pytest.mark.parametrize(("size", "allowed", "reviews"), [(100, 7, 34), (680, 50, 43)])
def test_a_flawless_runtime_takes_as_many_reviews_as_was_foreseen(size, allowed, reviews):
    assert outcome("+" * reviews, size, allowed) == (True, reviews)
    assert outcome("+" * (reviews - 1), size, allowed) is None
    assert Question("?" * size, allowed, allowed, 0.05, 0.05).needed() == (list(range(reviews)), True)


def test_a_skip_never_shows_more_than_its_review_could():
    for marks in map("".join, product("+-?", repeat=7)):
        if result := outcome(marks, 12, 6, risk=0.2):
            truth = marks.replace("?", "+" if result.passes else "-")
            assert any(outcome(truth[:seen], 12, 6, risk=0.2) == (result.passes, seen) for seen in range(1, 8)), marks


def test_reviews_out_of_order_are_no_sample_and_their_bad_ones_still_count():
    assert outcome("?" * 100 + "+" * 500, 680, 50) is None
    assert outcome("?" * 100 + "-" * 10, 680, 50) is None
    assert outcome("+" * 43 + "?" * 300 + "-" * 40, 680, 50) is None


def test_later_reviews_can_take_a_pass_back():
    assert outcome("+" * 43 + "-" * 3, 680, 50) is None


@pytest.mark.parametrize(("seen", "size"), [(0, 9), (1, 9), (9, 9), (20, 60), (20, 700)])
def test_the_interval_is_the_exact_one(seen, size):
    def at_most(found, marked):
        return sum(comb(marked, it) * comb(size - marked, seen - it) for it in range(found + 1)) / comb(size, seen)

    for found in range(seen + 1):
        assert most_in_all(found, seen, size) == max(it for it in range(size + 1) if at_most(found, it) > 0.025)


def test_nothing_is_foreseen_where_it_takes_what_was_skipped():
    assert Question("?" * 10, 0, 0, 0.05, 0.05).needed({0}) == ([], True)
