from collections import Counter
from pathlib import Path

import pytest
from logic_engine import GENEROUS, PUBLISHED, closures
from twin_labels import SPLITS, TWINS, V2, check_labels, facts, shipped

from lanes.english import parse_question
from lanes.generate import builtin
from lanes.reference.packs import mounted

ROOT = Path(__file__).parents[2]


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
    check_labels(shipped(lane), rules)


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
