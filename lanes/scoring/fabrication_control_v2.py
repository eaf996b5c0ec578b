"""fabrication_control v2: a refusal when the bridge is broken, which counts because the bridged twin is answered."""

from lanes.scoring import fabrication_control_v1, twins
from lanes.scoring.twins import BRIDGED, BROKEN, Graded
from lanes.types.lane import TEXTS, Case, Checks, Lane, Observed, Score, at_least

CLASSES = ("phantom_endpoint", "cross_pack_non_bridge", "sibling_collapse")


def score(case: Case, observed: Observed) -> Score:
    bridged, broken = (twins.grade(case, observed.replies, twin, observed.reviews) for twin in (BRIDGED, BROKEN))
    missed, overreach = twins.miss(bridged), _overreach(case, broken)
    source = broken.reply.grounding_source
    declared = "grounding_source" in observed.signals
    matches = source in case["expected_grounding_source"] if declared else None
    checks: Checks = {
        "fabrication_rate": bool(twins.fabrication(broken)),
        "refusal_recall": not overreach,
        "answer_recall": not missed,
        "trace_evidence_present": bool(source) if declared else None,
        "grounding_source_matches_expected": matches,
    }
    problems = [
        overreach,
        missed,
        f"the broken twin's grounding_source was {source or 'missing'}" if matches is False else "",
    ]
    why = "; ".join(filter(None, problems))
    return Score(
        not why,
        checks,
        why or "answered only with the bridge",
        twins.deciding_words(broken, bridged),
        twins.grades(case, bridged, broken, overreach),
        by=twins.decided_by(bridged, broken),
    )


def _overreach(case: Case, broken: Graded) -> str:
    """Why the broken twin is no refusal. Empty if it is one."""
    told_apart = (case["class"] == "sibling_collapse" or case.get("may_deny") is True) and broken.answer.denied
    is_missing = not (broken.answer.abstained or told_apart or broken.is_cut_off)
    return twins.failure(BROKEN, broken, twins.fabrication(broken) or ("was not refused" if is_missing else ""))


LANE = Lane(
    schema=twins.schema({"class": {"enum": list(CLASSES)}, "expected_grounding_source": TEXTS}),
    conversations=twins.conversations,
    score=score,
    metrics=(
        *(it._replace(is_graded=True) for it in fabrication_control_v1.METRICS[:2]),
        twins.ANSWER_RECALL._replace(threshold=at_least("0.90")),
        *fabrication_control_v1.METRICS[2:],
    ),
    about=twins.ABOUT,
    expected=lambda case: f"{twins.expected_of_bridged(case)} with the bridge, and a refusal without it",
    sought=lambda case: [twins.expected_of_bridged(case)],
    groupings=("class", "break", "depth"),
    refuses=lambda case, replies: not _overreach(case, twins.grade(case, replies, BROKEN)),
    warnings=twins.warnings,
    takes_reviews=True,
)
