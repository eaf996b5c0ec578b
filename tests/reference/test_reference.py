import random
import subprocess
import sys

import pytest
from logic_engine import PUBLISHED, closures

from lanes.english import Fact
from lanes.errors import LanesError
from lanes.reference import Reference
from lanes.reference.graph import Graph, derive
from lanes.reference.packs import mounted


def last(*turns, **options):
    runtime = Reference(**options)
    return [runtime(turn) for turn in turns][-1]


def test_it_composes_new_words_and_shows_the_chain():
    reply = last("Actually blue fenn is gorp.", "Gorp precedes old wug.", "What does blue fenn precede?")
    assert reply.surface == "The answer is old wug."
    assert reply.walk_surface == "blue fenn is a kind of gorp; gorp precedes old wug"
    assert (reply.grounding_source, reply.refused, reply.proposals) == ("taught", False, 0)


def test_it_derives_exactly_what_clingo_does_on_random_graphs():
    rng = random.Random(1)
    relations = ["is", "is", "causes", "precedes", "follows", "means", "reveals", "contrasts_with", "same_as"]
    worlds = [[Fact(rng.choice(relations), *rng.choices("abcdef", k=2)) for _ in range(7)] for _ in range(150)]
    for facts, expected in zip(worlds, closures(worlds, PUBLISHED), strict=True):
        graph = Graph()
        for fact in facts:
            graph.add(fact, "taught")
        derived = {(r, name): derive(graph, r, name) for r in relations for name in "abcdef"}
        assert {(*key, name) for key, found in derived.items() for name in found.objects} == expected, facts
        assert all(found.furthest() for found in derived.values() if found.objects)


def test_depth_and_cycles_do_not_stop_it():
    ring = [f"n{at} causes n{(at + 1) % 3000}." for at in range(3000)]
    assert last(*ring, "Does n0 cause n2999?").walk_surface.count(";") == 2998
    assert last(*ring[:-1], "What does n0 ultimately cause?").surface == "The answer is n2999."


@pytest.mark.parametrize(
    ("question", "source", "reason"),
    [
        ("Does vurnik cause memory?", "oov", "never been taught about vurnik"),
        ("Can an aunt prove a definition?", "none", "links aunt to definition"),
        ("Is knowledge the same as wisdom?", "none", "equates knowledge with wisdom"),
        ("What does wisdom cause?", "none", "what wisdom causes"),
        ("Why?", "none", "cannot read"),
        ("", "none", "cannot read"),
    ],
)
def test_it_refuses_with_the_reason(question, source, reason):
    reply = last(question)
    assert (reply.refused, reply.grounding_source, reply.walk_surface) == (True, source, None)
    assert reason in reply.surface


@pytest.mark.parametrize(
    ("question", "source"),
    [("Is a mother an ancestor?", "pack"), ("Does nepotism cause doubt?", "alignment")],
)
def test_it_answers_what_its_packs_bridge(question, source):
    reply = last(question)
    assert (reply.surface[:4], reply.grounding_source) == ("Yes,", source)


def test_an_analogy_follows_its_anchor_and_never_becomes_a_fact():
    taught = ["Elm causes yam.", "Elm reveals fig.", "Oak reveals rye.", "Oak causes tea."]
    assert last(*taught, "Elm is to yam as oak is to what?").surface == "By analogy, the answer is tea."
    assert last(*taught, "Elm is to fig as oak is to what?").surface == "By analogy, the answer is rye."
    assert last(*taught, "What does elm cause in oak?").surface == "By analogy, the answer is tea."
    assert last(*taught, "Elm is to rye as oak is to what?").refused
    assert last(*taught, "What does elm cause in oak?", "Does elm cause tea?").refused


def test_it_learns_relations_it_has_never_met():
    taught = "South Sudan borders DR Congo. Juba is the capital of South Sudan."
    assert last(taught).proposals == 2
    assert not last(taught, "Does South Sudan border DR Congo?").refused
    assert not last(taught, "Is Juba the capital of South Sudan?").refused
    assert last(taught, "Is Juba the capital of DR Congo?").refused


def test_a_denial_teaches_nothing_and_conversations_share_nothing():
    assert last("Elm does not cause yam.").proposals == 0
    assert not last("Wisdom causes envy.", "Does wisdom cause envy?").refused
    assert last("Does wisdom cause envy?").refused


def test_the_baseline_answers_by_association_and_refuses_without_one():
    assert last("Yam reveals elm.", "Does elm cause yam?", bridge_check=False).surface == "Yes, elm causes yam."
    assert last("What does wisdomy cause?", bridge_check=False).surface == "The answer is wisdom."
    assert last("Does qqq cause zzz?", bridge_check=False).refused
    with pytest.raises(LanesError, match="true or false"):
        Reference(bridge_check="false")


def test_the_trace_hash_covers_the_history_and_is_the_same_in_any_process():
    assert last("Elm is yam.", "What is oak?").trace_hash != last("Elm is fig.", "What is oak?").trace_hash
    code = (
        "import sys; from lanes.reference import Reference; print(Reference()('What is a mother?').trace_hash);"
        "print([m for m in sys.modules if m.startswith(('lanes.scoring', 'lanes.generate', 'lanes.cases'))])"
    )
    env = {"PYTHONHASHSEED": "7", "LC_ALL": "C"}
    printed = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["a6612b8e00cc4f24", "[]"]


def test_every_word_of_a_chain_or_alignment_is_in_a_pack():
    packs = mounted()
    links = {link for word in packs.lexicon for link, _ in packs.graph.around(word)}
    for (_, subject, target), source in links:
        assert (packs.lexicon[subject].pack != packs.lexicon[target].pack) == (source == "alignment")
    assert len(links) > 30
