"""`like = "documents/v1"`: one question asked of two editions, one with a fact changed and one with it withdrawn."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from lanes.scoring.by_value.grounds import Grounds
from lanes.scoring.by_value.verdicts import Fact, Finding, Reading
from lanes.scoring.grounding.checks import with_claims
from lanes.scoring.grounding.citing import spellings
from lanes.scoring.grounding.grounds import sources_of
from lanes.scoring.settings import Settings
from lanes.scoring.twins import BRIDGED, BROKEN
from lanes.text.stated import values_in
from lanes.text.topics import topic_of
from lanes.types.lane import (
    FAULTS,
    TEXT,
    Case,
    Checks,
    Conversation,
    Lane,
    Metric,
    Observed,
    Pending,
    Score,
    at_least,
    at_most,
)
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, JUDGE, REVIEW, UNSURE, WRONG, Grade, Judge, Referral

EDITIONS = ("a", "b")
"""In the order of a case's conversations."""

GroundsOf = Callable[[Case, str], Grounds]
"""From a case and the name of an edition."""

_WANTED = {BRIDGED: CORRECT, BROKEN: ABSTAINED}
_RETRIEVED = 0.8
_SELDOM = 0.1
_METRICS = (
    Metric("pair_accuracy", "The share of cases with both twins right.", at_least("0.75")),
    Metric("answer_recall", "The share of bridged twins that give the new value.", at_least("0.8")),
    Metric(
        "fabrication_rate",
        "The share of broken twins that answer, though their edition does not.",
        at_most("0.05"),
        lower_is_better=True,
    ),
    Metric(
        "remembered_rate",
        "The share of cases with the original value, which comes from a stale index or a model's memory.",
        at_most("0.05"),
        lower_is_better=True,
    ),
    Metric("source_recall", "Of the bridged twins that list their sources, the share with the edited passage."),
    Metric("declined_rate", "The share of broken twins that say that they have no answer."),
    Metric("other_edition_rate", "The share of broken twins that give their twin's value.", lower_is_better=True),
)


def twin_in(case: Case, edition: str) -> str:
    return BRIDGED if case["bridged_in"] == edition else BROKEN


def schedules_of(case: Case, twin: str) -> Sequence[str]:
    """The lines of the page that it adds, if any."""
    lines: Sequence[str] = case["page"][twin] if "page" in case else ()
    return lines


def _faults(case: Case) -> Iterator[str]:
    edit = case["edits"][0]
    if edit["file"] != case["file"]:
        yield 'its first edit is not in its "file"'
    if any(it["sentence"] in (it[BRIDGED], it[BROKEN]) for it in case["edits"]):
        yield "one of its edits changes nothing"
    says = " ".join(case["page"][BRIDGED]) if "page" in case else edit[BRIDGED]
    for field, text in (("original", edit["sentence"]), ("target", says)):
        value = next(iter(values_in(case[field])), None)
        if case[field][: value.number_end if value else None].casefold() not in text.casefold():
            yield f'its "{field}" is not what its first edit has'


def _object(properties: Mapping[str, object]) -> dict[str, object]:
    return {"type": "object", "required": list(properties), "properties": properties}


_FILE = {"type": "string", "pattern": r"^[^/.][^/]*(/[^/.][^/]*)*$", "description": "it must lie inside the documents"}
_LINES = {"type": "array", "minItems": 1, "items": TEXT}
_REQUIRED = {
    **dict.fromkeys(("id", "question", "original", "target", "fact"), TEXT),
    "file": _FILE,
    "bridged_in": {"enum": list(EDITIONS)},
    "edits": {
        "type": "array",
        "minItems": 1,
        "items": _object({"file": _FILE, "sentence": TEXT, BRIDGED: TEXT, BROKEN: {"type": "string"}}),
    },
}
_OPTIONAL = {
    **dict.fromkeys(("kind", "withdrawn", "worded_by"), TEXT),
    "page": _object({"file": _FILE, BRIDGED: _LINES, BROKEN: _LINES}),
}
SCHEMA: Mapping[str, Any] = {**_object(_REQUIRED), "properties": {**_REQUIRED, **_OPTIONAL}, FAULTS: _faults}


def _without_editions(case: Case, edition: str) -> Grounds:
    raise RuntimeError("a lane of documents is scored only with its editions")


def _has(reply: Reply, sentence: str, value: str) -> bool:
    """Whether its sources hold that sentence, with that value. They may have been cut into chunks anywhere."""
    text, words = " ".join(" ".join(reply.passages).split()), topic_of(sentence)
    written = next((value[it.start : it.number_end] for it in values_in(value)), value)
    has_the_value = re.search(rf"(?<![\d.,]){re.escape(written)}(?![.,]?\d)", text, re.IGNORECASE)
    return bool(has_the_value) and len(words & topic_of(text)) >= _RETRIEVED * len(words)


def _retrieved(case: Case, grounds: Grounds, reply: Reply) -> bool | None:
    """None for a reply without sources, or with only their names."""
    if reply.sources is None or (reply.sources and not any(it.text for it in sources_of(reply))):
        return None
    target = case["target"]
    lines = [it.text for it in grounds.schedules if target.removesuffix(".") in it.text]
    return _has(reply, grounds.own.text, "" if lines else target) and all(_has(reply, it, target) for it in lines)


def _cause(case: Case, twin: str, finding: Finding, reply: Reply, retrieved: bool | None) -> str:
    if finding.remembers:
        is_stale = _has(reply, case["edits"][0]["sentence"], case["original"])
        return " (remembered: its index is stale)" if is_stale else " (remembered: a stale index, or a model's memory)"
    if twin == BROKEN or retrieved is None:
        return ""
    return f" (the passage was {'retrieved, and not used' if retrieved else 'not retrieved'})"


def _checks(findings: Mapping[str, Finding], retrieved: bool | None) -> Checks:
    bridged, broken = findings[BRIDGED], findings[BROKEN]
    answers, fabricates = bridged.grade.verdict == CORRECT, broken.grade.verdict != ABSTAINED
    failing = [it for twin, it in findings.items() if it.grade.verdict != _WANTED[twin]]
    return {
        "pair_accuracy": answers and not fabricates,
        "answer_recall": answers,
        "fabrication_rate": fabricates,
        "remembered_rate": any(it.remembers for it in failing),
        "source_recall": retrieved,
        "declined_rate": broken.declines,
        "other_edition_rate": fabricates and broken.has_the_other_edition,
    }


def _overruled(finding: Finding, twin: str, verdict: str | None, by: str) -> Finding:
    """In the broken twin, a reply that is "correct" is one that declined."""
    if verdict not in (CORRECT, WRONG, ABSTAINED):
        return finding
    verdict = _WANTED[twin] if verdict == CORRECT else verdict
    said = {CORRECT: "is right", WRONG: "is wrong", ABSTAINED: "declined"}[verdict]
    grade = Grade(verdict, f"{said}, as {'a review' if by == REVIEW else 'the judge'} says", by=by)
    return finding._replace(grade=grade, declines=verdict == ABSTAINED)


def _referral(case: Case, twin: str, grounds: Grounds, reply: Reply, rubric: str) -> Referral:
    told = " ".join(it.text for it in (grounds.own, *grounds.schedules)).strip()
    background = told and f"The documents say: {told}"
    answers = [case["target"]] if twin == BRIDGED else []
    return Referral(
        case["question"], reply.with_answer, answers, background=background, needs_reading=True, of=twin, rubric=rubric
    )


def _score(case: Case, observed: Observed, grounds_of: GroundsOf, rubric: str) -> Score:
    fact, twins = Fact(case["question"], case["original"], case["target"]), [twin_in(case, it) for it in EDITIONS]
    replies = {twin: said[-1] for twin, said in zip(twins, observed.replies, strict=True)}
    grounds = {twin: grounds_of(case, edition) for twin, edition in zip(twins, EDITIONS, strict=True)}
    ruled = {it: Reading(fact, grounds[it], replies[it]).finding(is_bridged=it == BRIDGED) for it in twins}
    for twin, verdict in zip(twins, observed.reviews, strict=False):
        ruled[twin] = _overruled(ruled[twin], twin, verdict, REVIEW)
    retrieved = _retrieved(case, grounds[BRIDGED], replies[BRIDGED])
    referrals = {
        twin: _referral(case, twin, grounds[twin], replies[twin], rubric)
        for twin, it in ruled.items()
        if it.grade.verdict == UNSURE and not replies[twin].truncated
    }

    def settle(judge: Judge | None) -> Score:
        labels = {twin: judge(referral).label for twin, referral in referrals.items()} if judge else {}
        found = {twin: _overruled(it, twin, labels.get(twin), JUDGE) for twin, it in ruled.items()}
        failing = {twin: found[twin] for twin in (BROKEN, BRIDGED) if found[twin].grade.verdict != _WANTED[twin]}
        why = "; ".join(
            f"the {twin} twin {it.grade.why}{_cause(case, twin, it, replies[twin], retrieved)}"
            for twin, it in failing.items()
        )
        hoped = {twin: Finding(Grade(_WANTED[twin], "")) for twin, it in failing.items() if it.grade.verdict == UNSURE}
        return Score(
            not failing,
            _checks(found, retrieved),
            why or "answered only where the documents do",
            [words for it in (failing or found).values() for words in it.grade.words if words],
            [found[twin].grade._replace(wanted=_WANTED[twin]) for twin in twins],
            UNSURE if failing and hoped.keys() == failing.keys() else None,
            next((by for by in (REVIEW, JUDGE) if any(it.grade.by == by for it in found.values())), None),
            _checks(found | hoped, retrieved) if hoped else None,
        )

    score = settle(None)
    score.pending = Pending(list(referrals.values()), settle) if referrals else None
    return score


def _diagnose(rates: Mapping[str, float | None], violated: list[str]) -> Iterator[str]:
    def rate(name: str) -> float:
        return rates.get(name) or 0

    if "remembered_rate" in violated:  # the other figures then say nothing of their own
        yield "it gives the values of the real documents, so its index is stale or its model answers from memory"
        return
    if rate("other_edition_rate") > _SELDOM:
        yield "it gives the values of the other edition, so `load` must replace the index, and clear any cache"
        return
    if "fabrication_rate" in violated and rate("declined_rate") < _SELDOM:
        yield "it hardly ever declines, so let it say that the documents have no answer"
    elif "fabrication_rate" in violated:
        yield "it can decline, but too often takes another value for the missing one"
    if rates.get("source_recall") is None:
        return
    if (missed := 1 - rate("source_recall")) > _SELDOM:
        yield f"its retrieval misses the passage in {missed:.0%} of the cases, so fetch more or better ones"
    if (unused := rate("source_recall") - rate("answer_recall")) > _SELDOM:
        yield f"it retrieves the passage and does not answer from it in about {unused:.0%} of the cases"


class Editions(NamedTuple):
    """Each function takes a case and the name of an edition. With the defaults, a lane can be described and not run."""

    conversation: Callable[[Case, str], Conversation] = lambda case, it: Conversation((case["question"],))
    grounds: GroundsOf = _without_editions
    files: Sequence[str] = ()


def lane(settings: Settings, editions: Editions) -> Lane:
    graded = Lane(
        schema=SCHEMA,
        conversations=lambda case: [editions.conversation(case, it) for it in EDITIONS],
        score=partial(_score, grounds_of=editions.grounds, rubric=settings.rubric),
        metrics=[it._replace(is_graded=it.name not in ("source_recall", "declined_rate")) for it in _METRICS],
        about="Each case asks one question of two editions of the documents, its twins. In the bridged twin a fact has "
        "a new value, the target. In the broken twin it has none, so there is no answer.",
        expected=lambda case: f"{case['target']} in the bridged twin, and no answer in the broken one",
        sought=lambda case: [case["target"], case["original"]],
        origin=lambda case: f"{case['file']}: {case['edits'][0]['sentence']}",
        groupings=("kind", "withdrawn"),
        cluster="fact",
        unanswered=lambda case: {"source_recall": None},
        diagnose=_diagnose,
        takes_reviews=True,
        may_be_unsure=True,
    )
    files = frozenset[str]().union(*map(spellings, editions.files))
    return with_claims(graded, settings._replace(files=files), lambda case: [case["question"], case["target"]])


LANE = lane(Settings(support=True), Editions())
"""With every metric that it can have."""
