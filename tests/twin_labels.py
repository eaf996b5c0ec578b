"""The shipped cases, and clingo's check of the labels of any twins in the built-in English."""

import json
from functools import cache

from driver import REPOSITORY
from logic_engine import closures

from lanes.english import is_question, parse_question, parse_statement

SPLITS = ("dev", "public", "holdout")
TWINS = ("bridged", "broken")
V2 = ("compositionality/v2", "fabrication_control/v2")
parsed = cache(parse_statement)


@cache
def shipped(lane, *splits):
    paths = [REPOSITORY / "cases" / lane / f"{split}.jsonl" for split in splits or SPLITS]
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def facts(premises):
    found = [parsed(premise) for premise in premises if not is_question(premise)]
    assert all(found), premises
    return found


def check_labels(cases, rules):
    pairs = [(case, twin) for case in cases for twin in TWINS]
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
