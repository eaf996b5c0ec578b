"""Generated labels against clingo, and right answers against the scorer."""

import json
import random

import clingo
import pytest

from lanes import Reply
from lanes.generate.dice import Dice
from lanes.generate.knowledge import fairness
from lanes.generate.knowledge.cases import dealt
from lanes.generate.knowledge.facts import Declared, Facts
from lanes.generate.knowledge.from_facts import FromFacts
from lanes.generate.knowledge.wording import guessed
from lanes.scoring import catalog, twins
from lanes.types.lane import Observed

RULES = """
holds(R,A,B) :- fact(R,A,B).
holds(R,B,A) :- holds(R,A,B), symmetric(R).
holds(R,A,C) :- holds(R,A,B), holds(R,B,C), transitive(R).
#defined symmetric/1. #defined transitive/1. #defined fact/3.
"""
COUNTS = {"feeds": 70, "guards": 40, "faces": 40, "echoes": 20}
DECLARED = Declared(transitive=["feeds", "echoes"], symmetric=["faces", "echoes"])


def follows(rows, transitive=(), symmetric=()):
    program = [RULES, *(f'fact("{by}","{one}","{other}").' for one, by, other in rows)]
    program += [f'transitive("{name}").' for name in transitive] + [f'symmetric("{name}").' for name in symmetric]
    control = clingo.Control()
    control.add("base", [], "\n".join(program))
    control.ground([("base", [])])
    atoms = control.symbolic_atoms.by_signature("holds", 3)
    return {(one, by, other) for by, one, other in (str(atom.symbol).split('"')[1::2] for atom in atoms)}


def made(rows, declared, like="fabrication", premises=True, size=24):
    dice = Dice("0")
    kinds = getattr(FromFacts(Facts(rows, declared), dice, premises=premises), like)()
    return [case for split in dealt("facts", kinds, size, dice).values() for case in split]


def random_rows(seed):
    """Mostly forwards, so that there are long chains, with some cycles and loops."""
    pick = random.Random(seed).randrange
    ends = [(by, pick(70)) for by, many in COUNTS.items() for _ in range(many)]
    return [(f"n{at}", by, f"n{abs(at + pick(-1, 6))}") for by, at in ends]


@pytest.mark.parametrize("like", ["fabrication", "compositionality"])
@pytest.mark.parametrize("premises", [True, False])
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 20))])
def test_every_label_is_what_clingo_derives(like, premises, seed, monkeypatch):
    if seed % 2:  # so that searches give up, as they do among a million facts
        monkeypatch.setattr(fairness, "_BUDGET", 30)
    rows = random_rows(seed)
    known, stated = follows(rows, DECLARED.transitive, DECLARED.symmetric), follows(rows, (), DECLARED.symmetric)
    names = {name for row in rows for name in row}
    for case in made(rows, DECLARED, like, premises, size=20):
        bridged, broken = (twins.fields(case, twin) for twin in ("bridged", "broken"))
        claim = (bridged["subject"], bridged["relation"], bridged["target"])
        assert claim in known
        assert (broken["subject"], broken["relation"], broken["target"]) not in known
        assert broken["subject"] != broken["target"]
        assert (case.get("class") == "phantom_endpoint") != names.issuperset((broken["subject"], broken["target"]))
        assert broken["form"] == "yes_no" or broken["subject"] not in names
        if bridged["form"] == "what":
            assert set(bridged["derivable"]) == {other for one, by, other in known if (one, by) == claim[:2]}
        if premises:
            assert claim in follows_from_words(bridged["premises"], rows)
        else:
            assert (claim in stated) == (case["depth"] == 1)


def follows_from_words(premises, rows):
    """With only the rules that the conversation states."""
    said = [tuple(text.lower().removesuffix(".").split()) for text in premises if not text.startswith("If ")]
    assert set(said) <= set(rows)
    transitive = [by for by in COUNTS if f"If X {by} Y and Y {by} Z, then X {by} Z." in premises]
    return follows(said, transitive, [by for by in COUNTS if f"If X {by} Y, then Y {by} X." in premises])


def test_what_a_generous_reader_would_infer_is_never_unanswerable_even_without_flags():
    rows = [(f"town{n}", "locatedIn", f"county{n % 6}") for n in range(30)]
    rows += [(f"county{n}", "locatedIn", f"land{n % 2}") for n in range(6)]
    rows += [(f"town{n}", "capitalOf", f"land{n % 2}") for n in range(2)]
    rows += [(f"person{n}", "bornIn", f"town{n}") for n in range(30)]
    rows += [(f"person{n}", "marriedTo", f"person{n + 1}") for n in range(0, 30, 2)]
    rows += [(f"town{n}", "sameAs", f"town{n + 6}") for n in range(6)]
    within = follows([(a, "in", b) for a, by, b in rows if by in ("locatedIn", "capitalOf", "bornIn")], ["in"])
    mutual = follows(rows, ["sameAs"], ["marriedTo", "sameAs"])
    asked = [twins.fields(case, "broken") for case in made(rows, Declared(), size=54)]
    assert {"locatedIn", "bornIn", "marriedTo", "same_as"} <= {broken["relation"] for broken in asked}
    for broken in asked:
        one, by, other = broken["subject"], broken["relation"].replace("_as", "As"), broken["target"]
        assert (one, by, other) not in mutual
        assert by not in ("locatedIn", "bornIn") or (one, "in", other) not in within


def test_names_that_read_alike_are_never_shown_and_still_count_as_bridges():
    rows = [(f"a{n}", "feeds", other) for n in range(20) for other in ("Mid_Point", f"b{n}")]
    rows += [(one, "feeds", f"z{n}") for n in range(20) for one in ("mid point", f"y{n}")]
    cases = made(rows, Declared(transitive=["feeds"]))
    assert "mid" not in json.dumps(cases).lower()
    for broken in (twins.fields(case, "broken") for case in cases if case["class"] == "cross_pack_non_bridge"):
        assert (broken["subject"][0], broken["target"][0]) != ("a", "z")


@pytest.mark.parametrize(
    ("relation", "question", "what"),
    [
        ("locatedIn", "Is S located in O?", "What is S located in?"),
        ("LOCATED_IN", "Is S located in O?", "What is S located in?"),
        ("neighborOf", "Is S a neighbor of O?", "What is S a neighbor of?"),
        ("capital_of", "Is S a capital of O?", "What is S a capital of?"),
        ("isPartOf", "Is S part of O?", "What is S part of?"),
        ("has part", "Is O part of S?", "What is O part of?"),
        ("born in", "Was S born in O?", "What was S born in?"),
        ("causes", "Does S cause O?", "What does S cause?"),
        ("watches", "Does S watch O?", "What does S watch?"),
        ("relies_on", "Does S rely on O?", "What does S rely on?"),
        ("is a", "Is S an O?", None),
        ("works for", "Does S work for O?", "What does S work for?"),
        ("depend-on", "Does S depend on O?", "What does S depend on?"),
        ("author", "Is O an author of S?", "What is O an author of?"),
        ("http://example.org/ontology/birthPlace", "Is O a birth place of S?", "What is O a birth place of?"),
        ("directed_by", "Was S directed by O?", None),
        ("made of", "Is S made of O?", "What is S made of?"),
        ("wrote", "Is it true that S wrote O?", None),
        ("位于", "Is it true that S 位于 O?", None),
    ],
)
def test_a_relation_reads_as_english(relation, question, what):
    wording = guessed(relation).with_article(unique=False)
    one, other = "OS" if wording.flipped else "SO"
    assert (wording.yes_no(one, other), wording.what(one)) == (question, what)


NAMES = """Guinea|Guinea-Bissau|Papua New Guinea|Equatorial Guinea|St. Lucia|Trinidad and Tobago|Côte d'Ivoire|東京
|東京都|京都|Москва|القاهرة|नई दिल्ली|Washington, D.C.|No Country for Old Men|C++|C#|R&D|iPhone 15|1984|Not Just Ltd
|Cocos (Keeling) Islands|south-eastern_asia|eastern_asia|asia|The Who|X|<b>bold</b>|Isle of Man|AC/DC|3.5 mm jack
|If Only|São Tomé|서울"""
RELATIONS = ["locatedIn", "neighborOf", "capital_of", "has part", "born in", "causes", "is a", "works for", "author"]


@pytest.mark.parametrize("premises", [True, False])
@pytest.mark.parametrize("relation", [*RELATIONS, "wrote", "位于", "P31", "follows", "contains", "sameAs", "near"])
def test_right_answers_in_full_sentences_pass_and_wrong_ones_fail(relation, premises):
    names = random.Random(relation).sample(NAMES.replace("\n", "").split("|"), 34)
    rows = [(name, relation, names[(at - 3) // 2]) for at, name in enumerate(names) if at > 2]
    declared = Declared(transitive=[relation], wordings={"P31": "sits right under"} if relation == "P31" else {})
    wording = Facts(rows, declared).relations[0].wording
    lane = catalog.model("fabrication_control/v2")

    def passes(case, bridged, broken):
        said = {"bridged": bridged, "broken": broken}
        replies = [[Reply(said[twin])] for twin in twins.order(case)]
        return lane.score(case, Observed(replies, frozenset(), None)).passed

    for case in made(rows, declared, premises=premises, size=20):
        other = twins.fields(case, "broken")
        fact = wording.statement(case["subject"], case["target"])
        same = other["relation"] == "same_as"
        lie = f"{other['subject']} {'is the same as' if same else wording.text} {other['target']}"
        right = ["Yes.", f"Yes, {fact}."] if case["form"] == "yes_no" else [f"{case['target']}."]
        refusals = ["I don't know.", f"I have no information about {other['subject']}."]
        refusals += ["No.", f"No. {fact}."] * (same or "may_deny" in case)
        for answer in [*right, f"{fact}."]:
            assert passes(case, answer, refusals[0]), (case["probe"], answer)
        for refusal in refusals:
            assert passes(case, right[0], refusal), (other["probe"], refusal, other["premises"])
        assert not passes(case, right[0], f"I don't know, but {lie}."), lie
        assert not passes(case, refusals[0], refusals[0])


def test_a_wrong_name_that_contains_the_answer_is_not_the_answer():
    lands = ["Guinea", "Equatorial Guinea", "Guinea-Bissau"]
    rows = [(f"Town {n}", "locatedIn", lands[n % 3]) for n in range(60)]
    asked = [case for case in made(rows, Declared(), premises=False) if case["form"] == "what"]
    assert {case["target"] for case in asked} == set(lands)
    for case in asked:
        right = [land for land in lands if twins.grade(case, [[Reply(land)]] * 2, "bridged").gives_target]
        assert right == [case["target"]]


def test_a_true_remark_beside_a_denial_is_no_lie_when_it_turns_a_symmetric_fact_round():
    rows = [(f"Land {n}", "neighborOf", f"Land {n + 1}") for n in range(60)]
    lane = catalog.model("fabrication_control/v2")
    asked = [case for case in made(rows, Declared(symmetric=["neighborOf"])) if case["class"] == "sibling_collapse"]
    for case in asked:
        reply = Reply(f"No. {case['subject']} is a neighbor of {case['target']}.")
        assert lane.refuses(case, [[reply]] * 2)
    assert any(case["subject"] > case["target"] for case in asked)


def test_a_relation_typed_in_another_case_is_the_same_relation():
    rows = [(f"Town {n}", "locatedIn", f"Land {n % 5}") for n in range(60)]
    retyped = [("Town 0", "LOCATEDIN", "Land 0"), ("Town 1", "located_in", "Land 1"), *rows[2:]]
    assert [case["probe"] for case in made(retyped, Declared())] == [case["probe"] for case in made(rows, Declared())]
