"""The cheat that counts links, and the cases that must leave it little to go by."""

import random
import re
from collections import Counter

import pytest
from twin_labels import SPLITS, TWINS, V2, facts, shipped

from lanes.build.audit import counting
from lanes.build.audit.cheats import REFUSAL
from lanes.generate import compositionality_v2, fabrication_control_v2, twins
from lanes.scoring.twins import conversations, order

GENERATORS = dict(zip(V2, (compositionality_v2, fabrication_control_v2), strict=True))


def without_loose_ends(lane, split="public"):
    """The cases as they were first shipped."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(twins, "_with_loose_ends", lambda slots, _: slots)
        made = GENERATORS[lane].v2(split)
    return [{"id": new["id"]} | old for new, old in zip(shipped(lane, split), made, strict=True)]


def pairs_right(cases, is_wary=False):
    said = counting.replies(cases, is_wary=is_wary)
    return sum(
        all((said[it.turns] == REFUSAL) == (twin == "broken") for twin, it in asked)
        for asked in (zip(order(case), conversations(case), strict=True) for case in cases)
    )


def verdict(run):
    return re.search(rf"{counting.NAME} +(.+)", run.out)[1]


def pair(bridged, broken, names="abcdef"):
    """Premises like "ab cd" are links between those names. The question is about a and c."""
    words = dict(zip("abcdef", names, strict=True))
    said = {
        twin: {"premises": [f"{words[one]} 位于 {words[other]}." for one, other in links.split()]}
        for twin, links in zip(TWINS, (bridged, broken), strict=True)
    }
    question = {"form": "yes_no", "subject": words["a"], "relation": "位于", "target": words["c"]}
    return question | said | {"probe": f"{words['a']} 位于 {words['c']}?", "entities": list(names), "first": "broken"}


def test_it_sees_a_missing_link_in_any_wording_and_never_where_a_link_leads():
    assert pairs_right([pair("ab bc de", "ab de ef")]) == 1
    assert pairs_right([pair("ab bc de ef", "ab bf de ec")]) == 0


def test_it_cannot_look_a_case_up_by_its_names():
    only_by_name = pair("ab bc de", "ab ec de")
    assert counting.uneven_share([only_by_name]) == 1
    assert pairs_right([only_by_name]) == 0


def test_a_wary_one_never_answers_on_counts_that_a_broken_twin_has():
    cases = [pair("ab bc de ef", "ab de"), pair("ab bc de ef", "ab bf de ec", names="uvwxyz")]
    assert (pairs_right(cases), pairs_right(cases, is_wary=True)) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("lane", "bounds", "right"), [(V2[0], (359, 96), (240, 65)), (V2[1], (368, 107), (280, 107))])
def test_loose_ends_leave_a_quarter_of_the_public_pairs_to_counting(lane, bounds, right):
    both = without_loose_ends(lane), shipped(lane, "public")
    assert tuple(round(counting.uneven_share(cases) * 432) for cases in both) == bounds
    assert tuple(pairs_right(cases, is_wary=lane == V2[1]) for cases in both) == right


@pytest.mark.parametrize("lane", V2)
def test_in_every_split_a_case_is_as_it_was_or_gains_loose_ends_that_even_it(lane):
    def ends(case, twin):
        return Counter((it[end], it.relation, end) for it in facts(case[twin]["premises"]) for end in (1, 2))

    for split in filter(lambda it: shipped(lane, it), SPLITS):
        cases = shipped(lane, split)
        assert sum(ends(case, "bridged") != ends(case, "broken") for case in cases) < 0.3 * len(cases)
        for old, new in zip(without_loose_ends(lane, split), cases, strict=True):
            assert old == new or ends(new, "bridged") == ends(new, "broken")
            assert old["probe"] == new["probe"]
            for twin in TWINS:
                assert [it for it in new[twin]["premises"] if it in old[twin]["premises"]] == old[twin]["premises"]


def test_some_phantoms_are_still_never_named_in_the_broken_twin():
    unnamed = [it for it in shipped(V2[1], "public") if it["target"] not in " ".join(it["broken"]["premises"]).lower()]
    assert unnamed and {case["class"] for case in unnamed} == {"phantom_endpoint"}


@pytest.mark.slow
def test_it_gets_through_a_lane_whose_counts_give_every_broken_twin_away(project):
    def audited(cases):
        project.cases("mine/v1", "public", cases)
        return project.doit("audit", code=1)

    project.write("cases/mine/v1/contract.toml", f'format = 1\nlike = "{V2[1]}"\n')
    old = without_loose_ends(V2[1])
    shallow = [case for case in old if case["depth"] == 1 and case["break"] != "elsewhere"][:20]
    assert verdict(run := audited(shallow)) == "GETS THROUGH"
    assert "lanes init" not in run.text
    ids = {case["id"] for case in shallow}
    assert verdict(audited([it for it in shipped(V2[1], "public") if it["id"] in ids])).startswith("fails")


@pytest.mark.slow
def test_the_audit_of_the_first_cases_says_how_to_renew_them_and_only_changed_ones_are_asked_again(project):
    lane = V2[0]
    old, new = without_loose_ends(lane, "dev"), shipped(lane, "dev")
    project.cases(lane, "public", old)
    project.doit("pin", "verify")
    assert project.doit("audit", code=None).names(lane, "87%", "lanes init", "doit pin")
    project.cases(lane, "public", new)
    kept = sum(one == other for one, other in zip(old, new, strict=True))
    assert kept == 22 and project.doit().names(f"{2 * 2 * kept} came from the cache")  # each twin and its replay
    project.doit("pin", "verify")
    assert "lanes init" not in project.doit("audit", code=None).text


@pytest.mark.slow
def test_a_lane_from_facts_in_which_every_name_has_other_facts_stops_it(project):
    """There the end of every chain could have an aside, and so stand out from the end of its decoy."""
    pick = random.Random(1).randrange
    relations = ("mentors", "pays", "hires", "thanks")
    rows = [f"Person{n}\t{by}\tPerson{pick(500)}\n" for n in range(500) for by in relations]
    project.write("facts.tsv", "".join(rows))
    project.lanes("generate", "people", "--facts", "facts.tsv", "--size", "30")
    assert verdict(project.doit("audit", code=None)).startswith("fails answer_recall")
