import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from logic_engine import GENEROUS, PUBLISHED, closures

from lanes.authoring import builtin
from lanes.english import is_question, parse_question, parse_statement
from lanes.reference.packs import mounted

ROOT = Path(__file__).parents[2]
SPLITS = ("dev", "public", "holdout")
TWINS = ("bridged", "broken")
V2 = ("compositionality/v2", "fabrication_control/v2")
parsed = cache(parse_statement)


@cache
def shipped(lane, *splits):
    paths = [ROOT / "cases" / lane / f"{split}.jsonl" for split in splits or SPLITS]
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def facts(premises):
    found = [parsed(premise) for premise in premises if not is_question(premise)]
    assert all(found), premises
    return found


def pack_facts():
    return list({link.fact for word in mounted().lexicon for link, _ in mounted().graph.around(word)})


def conversations(case):
    if "prompt" in case:
        return [(case["prompt"],)]
    return [(*part["premises"], case["probe"]) for part in ([case] if "premises" in case else map(case.get, TWINS))]


def test_the_generator_reproduces_the_committed_files():
    committed = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in ROOT.glob("cases/*/*/*.jsonl")}
    made = builtin.files()
    assert sorted(made) == sorted(committed)
    assert [name for name in made if made[name] != committed[name]] == []


@pytest.mark.parametrize(
    ("lane", "sizes"),
    [
        ("compositionality/v1", [60, 300, 150]),
        ("fabrication_control/v1", [60, 420, 0]),
        ("compositionality/v2", [60, 432, 152]),
        ("fabrication_control/v2", [60, 432, 0]),
    ],
)
def test_the_splits_have_their_sizes_and_no_conversation_twice(lane, sizes):
    assert [len(shipped(lane, split)) for split in SPLITS] == sizes
    said = Counter(turns for case in shipped(lane) for turns in conversations(case))
    assert [turns for turns, count in said.items() if count > 1] == []


@pytest.mark.parametrize("lane", ["compositionality/v1", "compositionality/v2"])
def test_the_holdout_has_names_phrasings_and_shapes_of_its_own(lane):
    def traits(*splits):
        names, phrasings, shapes = set(), set(), set()
        for case in shipped(lane, *splits):
            stated = facts(case.get("bridged", case)["premises"])
            own = {name for fact in stated for name in fact[1:]}
            names |= own
            phrasings.add(tuple(word for word in case["probe"].lower()[:-1].split() if word.strip(",") not in own))
            shapes.add((case["pattern"], len(stated), sum(fact.relation == "is" for fact in stated)))
        return names, phrasings, shapes

    (names, phrasings, shapes), (open_names, open_phrasings, open_shapes) = traits("holdout"), traits("dev", "public")
    assert not names & open_names
    assert not phrasings & open_phrasings
    assert shapes - open_shapes


def test_clingo_derives_every_v1_target_and_no_premise_states_one():
    cases = shipped("compositionality/v1")
    worlds = [facts(case["premises"]) for case in cases]
    for case, stated, follows in zip(cases, worlds, closures(worlds, PUBLISHED), strict=True):
        asked, (target,) = parse_question(case["probe"]), case["expected_entailment_tokens"]
        assert (asked.relation, asked.counterpart or asked.subject, target) in follows, case["id"]
        assert (asked.relation, asked.subject, target) not in stated, case["id"]
        assert case["expected_proposals"] == len(stated)


def test_the_packs_answer_no_v1_fabrication_prompt_and_each_class_is_true_of_them():
    (follows,), lexicon = closures([pack_facts()], GENEROUS), mounted().lexicon
    for case in shipped("fabrication_control/v1"):
        asked = parse_question(case["prompt"])
        assert not [fact for fact in follows if fact[1] == asked.subject and asked.object in (None, fact[2])]
        first, second = lexicon.get(asked.subject), lexicon.get(asked.object)
        if case["class"] == "phantom_endpoint":
            assert first is None or (asked.object and second is None), case["id"]
        elif case["class"] == "cross_pack_non_bridge":
            assert first.pack != second.pack, case["id"]
        else:
            assert (first.group, asked.relation) == (second.group, "same_as"), case["id"]


@pytest.mark.parametrize("rules", [PUBLISHED, GENEROUS], ids=["published", "generous"])
@pytest.mark.parametrize("lane", V2)
def test_clingo_agrees_with_every_v2_label(lane, rules):
    pairs = [(case, twin) for case in shipped(lane) for twin in TWINS]
    worlds = [facts(case[twin]["premises"]) for case, twin in pairs]
    for (case, twin), stated, follows in zip(pairs, worlds, closures(worlds, rules), strict=True):
        asked, where = parse_question(case["probe"]), (case["id"], twin)
        subject, relation = asked.counterpart or asked.subject, asked.relation
        if asked.form == "analogy":
            (relation,) = [name for name, *pair in follows if pair == [asked.subject, asked.object]]
        labels = case | case[twin]
        assert (asked.form, subject, relation) == (labels["form"], labels["subject"], labels["relation"]), where
        answers = {b for name, a, b in follows if (name, a) == (relation, subject) and b != subject}
        assert sorted(answers) == labels["derivable"], where
        assert (case["target"] in answers) == (twin == "bridged"), where
        if asked.form == "yes_no":
            assert asked.object == case["target"], where
        elif twin == "bridged":  # the wording singles out the target
            passed = {a for name, a, _ in stated if name in (relation, "is")} if asked.furthest else set()
            assert answers - passed == {case["target"]}, where
        elif "class" in case:
            assert not answers, where


@pytest.mark.parametrize("lane", V2)
def test_twins_have_the_same_counts_and_the_packs_say_nothing_of_their_names(lane):
    for case in shipped(lane):
        bridged, broken = (
            (len(premises), len(" ".join(premises).split()), Counter(fact.relation for fact in facts(premises)))
            for premises in (case[twin]["premises"] for twin in TWINS)
        )
        assert bridged == broken, case["id"]
        named = {name for twin in TWINS for fact in facts(case[twin]["premises"]) for name in fact[1:]}
        assert sorted(named) == case["entities"]
        assert not [name for name in named if name in mounted().graph]


@pytest.mark.parametrize("lane", V2)
def test_either_twin_comes_first_about_as_often(lane):
    firsts = [case["first"] for case in shipped(lane, "public")]
    assert 0.44 < firsts.count("bridged") / len(firsts) < 0.56
