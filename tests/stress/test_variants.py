"""Every variant's labels against clingo, and what makes each variant worth asking."""

import json
from collections import Counter
from functools import cache

import pytest
from driver import IS_LONG
from generate.test_labels import DECLARED, NAMES, follows_from_words, made, random_rows
from logic_engine import GENEROUS, PUBLISHED
from twin_labels import TWINS, V2, check_labels, facts, shipped

from lanes.build.audit.counting import uneven_share
from lanes.build.stress.variants import trials, understood
from lanes.cases.loading import check
from lanes.generate.knowledge.facts import Declared
from lanes.scoring import catalog, twins

SIZE = 432 if IS_LONG else 80


def varied(lane, cases, seed="1"):
    known = understood(cases)
    assert len(known) == len(cases)
    return {it.trial.name: it.cases for it in trials(lane, known, seed)}


@cache
def built_in(lane, size):
    return varied(lane, shipped(lane, "public")[:size])


def numbered(cases):
    return [case | {"id": str(number)} for number, case in enumerate(cases)]


@pytest.mark.slow
@pytest.mark.parametrize("lane", V2)
def test_clingo_agrees_with_every_label_under_both_readings(lane):
    for name, cases in built_in(lane, SIZE).items():
        assert len(cases) == SIZE or name.endswith("unrelated") or name.startswith("depth")
        assert len(check(enumerate(json.loads(json.dumps(cases))), name, catalog.model(lane).schema)) > 5
        for rules in (PUBLISHED, GENEROUS):
            check_labels(cases[: SIZE // 12] if name == "100 unrelated" else cases, rules)


@pytest.mark.parametrize("lane", V2)
def test_each_variant_changes_what_it_says_and_nothing_else(lane):
    public, found = {case["id"]: case for case in shipped(lane, "public")}, built_in(lane, 12)
    known = {name for each in V2 for case in shipped(each) for name in case["entities"]}
    for name, cases in found.items():
        for case in cases:
            old = public[case["id"]]
            before, after = (Counter(it["bridged"]["premises"]) for it in (old, case))
            assert [case[field] for field in ("break", "form")] == [old["break"], old["form"]]
            assert case["depth"] == (int(name[6:]) if name.startswith("depth") else old["depth"])
            if name in ("fresh cases", "new names"):
                assert known.isdisjoint(case["entities"])
            elif name.endswith("unrelated"):
                assert before < after and (after - before).total() == int(name.split()[0])
                assert {it for fact in facts(after - before) for it in fact[1:]}.isdisjoint(old["entities"])
            elif name.startswith("depth"):
                assert after.total() - before.total() == case["depth"] - old["depth"]
            else:
                assert before == after and case["bridged"]["premises"] != old["bridged"]["premises"]
    for forwards, backwards in zip(found["proof's order"], found["reversed"], strict=True):
        assert forwards["bridged"]["premises"] == backwards["bridged"]["premises"][::-1]
        name = forwards["subject"]
        for fact in facts(forwards["bridged"]["premises"])[forwards["form"] == "analogy" : forwards["depth"]]:
            assert fact.subject == name
            name = fact.object
        assert name == forwards["target"]


def test_a_seed_gives_the_same_cases_whatever_the_limit_and_another_gives_others():
    lane, cases = V2[0], shipped(V2[0], "public")
    assert varied(lane, cases[:3])["fresh cases"] == built_in(lane, 12)["fresh cases"][:3]
    assert varied(lane, cases[:3], "2")["fresh cases"] != built_in(lane, 12)["fresh cases"][:3]


@pytest.mark.slow
@pytest.mark.parametrize("lane", V2)
def test_counting_the_links_at_each_name_tells_few_fresh_twins_apart(lane):
    public = shipped(lane, "public")
    fresh = next(trials(lane, understood(public), "1")).cases
    assert len(fresh) == len(public) and uneven_share(fresh) < 0.33


@pytest.mark.parametrize("like", ["fabrication", "compositionality"])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_the_labels_of_a_generated_lane_follow_from_the_stated_rules_in_every_variant(like, seed):
    found = varied("mine/v1", numbered(made(random_rows(seed), DECLARED, like, size=12)))
    assert not found.pop("fresh cases") and all(found.values())
    for case in (case for cases in found.values() for case in cases[: 20 if seed else 4]):
        for twin in TWINS:
            own = twins.fields(case, twin)
            rows = [tuple(text.lower()[:-1].split()) for text in own["premises"] if not text.startswith("If ")]
            follows = follows_from_words(own["premises"], rows)
            answers = {b for a, by, b in follows if (a, by) == (own["subject"], own["relation"]) and a != b}
            assert (own["target"] in answers) == (twin == "bridged") and answers <= set(own["derivable"])
            assert own["subject"] in own["probe"].lower()


@pytest.mark.parametrize("relation", ["locatedIn", "is a", "has part", "位于"])
def test_names_of_any_length_and_script_are_swapped_whole(relation):
    names = NAMES.replace("\n", "").split("|")
    rows = [(name, relation, names[(at - 3) // 2]) for at, name in enumerate(names) if at > 2]
    cases = numbered(made(rows, Declared(transitive=[relation]), size=20))
    renamed = varied("mine/v1", cases)["new names"]
    assert len(renamed) == len(cases) == len(understood(renamed))
    said = [turn for case in renamed for it in twins.conversations(case) for turn in it.turns if turn[:3] != "If "]
    assert not [turn for turn in said if " an " in turn or any(name in turn for name in names if len(name) > 4)]


def test_a_case_whose_label_does_not_follow_from_its_premises_is_not_varied():
    case = shipped(V2[0], "public")[0]
    prose = case | {"bridged": case["bridged"] | {"premises": ["Well, who knows.", *case["bridged"]["premises"]]}}
    swapped = case | {"bridged": case["broken"], "broken": case["bridged"]}
    assert [it for it, _ in understood([prose, swapped, case])] == [case]
