"""compositionality v2: the target is given when the bridge stands, and not when it is broken."""

from lanes.english import Fact, is_question, parse_question, parse_statement
from lanes.scoring import compositionality_v1, twins
from lanes.scoring.twins import BRIDGED, BROKEN
from lanes.types.lane import Case, Checks, Lane, Metric, Observed, Score, at_least

PATTERNS = ("composed_predicate", "novel_pair_under_seen_relation", "novel_relation_on_seen_pair", "transitive_chain")


def score(case: Case, observed: Observed) -> Score:
    bridged, broken = (twins.grade(case, observed.replies, twin, observed.reviews) for twin in (BRIDGED, BROKEN))
    missed = twins.miss(bridged)
    overreach = twins.failure(BROKEN, broken, "gave the target" if broken.gives_target else broken.fault)
    stored = _premises_stored(case, observed)
    checks: Checks = {
        "pair_accuracy": not missed and not overreach,
        "answer_recall": not missed,
        "premises_stored_rate": stored,
        "replay_determinism": observed.replay_agrees,
        "no_leakage_rate": _no_leakage(case),
    }
    problems = [
        missed,
        overreach,
        "a premise gave no proposal" if stored is False else "",
        "the replay differed" if observed.replay_agrees is False else "",
    ]
    why = "; ".join(filter(None, problems))
    return Score(
        not why,
        checks,
        why or "gave the target only with the bridge",
        twins.deciding_words(bridged, broken),
        twins.grades(case, bridged, broken, overreach),
        by=twins.decided_by(bridged, broken),
    )


def _premises_stored(case: Case, observed: Observed) -> bool | None:
    """With no premises there is nothing left unstored."""
    if "proposals" not in observed.signals:
        return None
    return all(
        reply.proposals or is_question(premise)
        for twin, replies in zip(twins.order(case), observed.replies, strict=True)
        for premise, reply in zip(case[twin]["premises"], replies, strict=False)
    )


def _no_leakage(case: Case) -> bool | None:
    """None when a premise does not parse, and none of the others leaks."""
    own = twins.fields(case, BRIDGED)
    subject = own["subject"].casefold()
    if own["form"] == "analogy":  # that C has the target is taught; that A has it must not be
        if not (asked := parse_question(own["probe"])):
            return None
        subject = asked.subject
    stated = [parse_statement(premise) for premise in own["premises"] if not is_question(premise)]
    relations = [own["relation"], *own.get("wordings", ())]
    if any(Fact(relation.casefold(), subject, own["target"].casefold()) in stated for relation in relations):
        return False
    return True if all(stated) else None


def _warnings(case: Case) -> list[str]:
    leak = ["a premise of the bridged twin states the answer, so nothing is composed"]
    return twins.warnings(case) + (leak if _no_leakage(case) is False else [])


LANE = Lane(
    schema=twins.schema({"pattern": {"enum": list(PATTERNS)}}),
    conversations=twins.conversations,
    score=score,
    metrics=(
        Metric(
            "pair_accuracy",
            "The share of cases that give the target in the bridged twin, and not in the broken one.",
            at_least("0.80"),
            floor=at_least("0.50"),
            is_graded=True,
        ),
        twins.ANSWER_RECALL,
        *compositionality_v1.PREMISE_METRICS,
    ),
    about=twins.ABOUT,
    expected=lambda case: f"{twins.expected_of_bridged(case)} with the bridge, and not without it",
    sought=lambda case: [twins.expected_of_bridged(case)],
    groupings=("pattern", "break", "depth"),
    unanswered=lambda case: {"no_leakage_rate": _no_leakage(case)},
    warnings=_warnings,
    takes_reviews=True,
)
