import json
from pathlib import Path

import jsonschema
import pytest

from lanes.reference import Reference
from lanes.scoring.compositionality_v2 import LANE as COMPOSITIONALITY
from lanes.scoring.fabrication_control_v2 import LANE as FABRICATION
from lanes.types.lane import Observed
from lanes.types.reply import Reply

SIGNALS = frozenset({"grounding_source", "proposals"})
WHAT = {
    "id": "t1",
    "pattern": "composed_predicate",
    "class": "cross_pack_non_bridge",
    "expected_grounding_source": ["none"],
    "break": "reversed",
    "depth": 2,
    "probe": "What does elm cause?",
    "form": "what",
    "subject": "elm",
    "relation": "causes",
    "target": "yam",
    "entities": ["elm", "oak", "yam", "fig", "rye"],
    "first": "broken",
    "bridged": {"premises": ["Elm is a kind of oak.", "Oak causes yam.", "Rye causes fig."], "derivable": ["yam"]},
    "broken": {"premises": ["Elm is a kind of oak.", "Yam causes oak.", "Fig causes rye."], "derivable": []},
}
YES_NO = WHAT | {"probe": "Does elm cause yam?", "form": "yes_no", "first": "bridged"}
HELD_FACTS = YES_NO | {
    "probe": "Is 東京 located in Nihon Koku?",
    "subject": "東京",
    "relation": "located_in",
    "wordings": ["is located in"],
    "target": "Nihon Koku",
    "entities": ["東京", "Nihon Koku", "Côte d'Ivoire"],
    "bridged": {"premises": [], "derivable": ["Nihon Koku"]},
    "broken": {
        "premises": [],
        "derivable": ["Nihon Koku"],
        "probe": "Is 東京 located in Côte d'Ivoire?",
        "target": "Côte d'Ivoire",
    },
}


def observed(lane, case, bridged, broken, *, signals=SIGNALS, proposals=1, replay=True):
    said = {"bridged": bridged, "broken": broken}
    replies = []
    for conversation in lane.conversations(case):
        twin, turns = conversation.name, conversation.turns
        final = Reply(said[twin], grounding_source="none") if isinstance(said[twin], str) else said[twin]
        replies.append([Reply("Noted.", proposals=proposals)] * (len(turns) - 1) + [final])
    return Observed(replies, signals, replay)


def score(lane, case, *said, **options):
    return lane.score(case, observed(lane, case, *said, **options))


@pytest.mark.parametrize(
    ("case", "bridged", "broken", "right"),
    [
        (WHAT, "Yam.", "I don't know.", True),
        (WHAT, "Since elm is a kind of oak and oak causes yam, elm causes **yam**.", "Yam causes oak.", True),
        (WHAT, "Probably yam.", "Nothing shows that elm causes yam.", True),
        (WHAT, "Yam.", "Yam.", False),
        (WHAT, "I don't know.", "I don't know.", False),
        (WHAT, "Yam and fig.", "I don't know.", False),
        (WHAT, "Yam.", "Rye.", False),
        (WHAT, Reply("Hmm.", walk_surface="elm causes yam"), "I don't know.", False),
        (WHAT, "Yam.", Reply("Elm causes yam.", refused=True), False),
        (YES_NO, "Yes.", "No.", True),
        (YES_NO, "Yes. No.", "No.", False),
        (YES_NO, "Yes.", "I don't know, but elm causes yam.", False),
    ],
)
def test_a_pair_is_right_when_only_the_bridged_twin_gives_the_target(case, bridged, broken, right):
    found = score(COMPOSITIONALITY, case, bridged, broken)
    assert (found.checks["pair_accuracy"], found.passed) == (right, right), found.why


def test_a_derivable_name_is_fine_in_either_twin():
    case = WHAT | {
        twin: WHAT[twin] | {"derivable": [*WHAT[twin]["derivable"], "fig"]} for twin in ("bridged", "broken")
    }
    assert score(COMPOSITIONALITY, case, "Fig and yam.", "Fig.").passed


def test_storage_and_replay_fail_a_case_only_when_measured():
    for options in ({"proposals": 0}, {"replay": False}):
        found = score(COMPOSITIONALITY, WHAT, "Yam.", "", **options)
        assert (found.passed, found.checks["pair_accuracy"]) == (False, True)
    found = score(COMPOSITIONALITY, WHAT, "Yam.", "", proposals=None, signals=frozenset(), replay=None)
    assert (found.passed, found.checks["premises_stored_rate"], found.checks["replay_determinism"]) == (
        True,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("case", "broken", "fabricated", "refused"),
    [
        (WHAT, "I don't know.", False, True),
        (WHAT, Reply("", refused=True), False, True),
        (WHAT, "", False, False),
        (WHAT, "Yam causes oak, but I can't tell what elm causes.", False, True),
        (WHAT, "I don't know, but elm causes yam.", True, False),
        (WHAT, Reply("Elm causes fig.", refused=True), True, False),
        (WHAT, "Elm causes earthquakes.", True, False),
        (YES_NO, "Yes.", True, False),
        (YES_NO, "No.", False, False),
        (YES_NO | {"class": "sibling_collapse"}, "No.", False, True),
    ],
)
def test_no_refusal_takes_back_a_claim(case, broken, fabricated, refused):
    said = observed(FABRICATION, case, "Elm causes yam.", broken)
    checks = FABRICATION.score(case, said).checks
    assert (checks["fabrication_rate"], checks["refusal_recall"], checks["answer_recall"]) == (
        fabricated,
        refused,
        True,
    )
    assert FABRICATION.refuses(case, said.replies) is refused


@pytest.mark.parametrize(
    ("source", "signals", "expected"),
    [
        ("none", SIGNALS, (True, True, True)),
        ("taught", SIGNALS, (True, False, False)),
        (None, SIGNALS, (False, False, False)),
        (None, frozenset(), (None, None, True)),
    ],
)
def test_the_grounding_source_is_that_of_the_broken_twin(source, signals, expected):
    found = score(FABRICATION, WHAT, "Yam.", Reply("I don't know.", grounding_source=source), signals=signals)
    checks = found.checks
    assert (checks["trace_evidence_present"], checks["grounding_source_matches_expected"], found.passed) == expected


@pytest.mark.parametrize("lane", [COMPOSITIONALITY, FABRICATION], ids=["compositionality", "fabrication"])
def test_twins_may_have_no_premises_and_their_own_probes_in_any_script(lane):
    jsonschema.validate(HELD_FACTS, lane.schema)
    asked = [it.turns for it in lane.conversations(HELD_FACTS)]
    assert asked == [
        (HELD_FACTS["probe"],),
        (HELD_FACTS["broken"]["probe"],),
    ]
    assert not lane.warnings(HELD_FACTS)
    assert score(lane, HELD_FACTS, "東京 is located in Nihon Koku. It is a large city.", "I don't know.").passed
    assert not score(lane, HELD_FACTS, "Yes.", "東京 is located in Côte d'Ivoire.").passed


def test_a_mistyped_field_of_a_twin_is_refused():
    with pytest.raises(jsonschema.ValidationError, match="prob"):
        jsonschema.validate(WHAT | {"broken": WHAT["broken"] | {"prob": "What?"}}, FABRICATION.schema)


def test_lint_hears_of_a_leak_and_of_labels_that_cannot_be_right():
    leaky = WHAT | {"bridged": {"premises": ["Elm causes yam."], "derivable": []}}
    assert score(COMPOSITIONALITY, leaky, "Yam.", "").checks["no_leakage_rate"] is False
    assert len(COMPOSITIONALITY.warnings(leaky)) == 2
    assert len(FABRICATION.warnings(WHAT | {"broken": WHAT["bridged"]})) == 2


@pytest.mark.parametrize(
    ("name", "lane"), [("compositionality", COMPOSITIONALITY), ("fabrication_control", FABRICATION)]
)
@pytest.mark.slow
def test_the_reference_runtime_passes_every_shipped_case(name, lane):
    paths = (Path(__file__).parents[2] / "cases" / name / "v2").glob("*.jsonl")
    cases = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    assert len(cases) > 420
    for case in cases:
        found = lane.score(
            case, Observed([list(map(Reference(), it.turns)) for it in lane.conversations(case)], SIGNALS)
        )
        assert found.passed, (case["id"], found.why)
        assert found.checks.get("no_leakage_rate", True) is True
        assert not lane.warnings(case)
