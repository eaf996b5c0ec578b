"""What the v2 lanes share: a case is two conversations, one with the bridge and one with it broken.

What was asked and what follows come from the case's fields, never from parsing, so any relation and name will do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lanes.scoring.reading.giving import Answer, Probe, read_answer
from lanes.scoring.typed import Typed, typed_in
from lanes.types.lane import TEXT, TEXTS, Case, Conversation, Metric, Replies
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, ANSWER, CORRECT, REVIEW, RULES, WRONG, Grade

BRIDGED, BROKEN = TWINS = "bridged", "broken"
BREAKS = ("missing", "reversed", "reversed_is", "other_relation", "replaced_by_is", "elsewhere", "anchor")

ABOUT = (
    "Each case is two conversations, its twins. In the bridged twin the facts lead to an answer, the target. In the "
    "broken twin a link is missing or changed, so the target does not follow."
)
ANSWER_RECALL = Metric(
    "answer_recall", "The share of bridged twins that give the target, and nothing wrong.", is_graded=True
)

_LIST = {"type": "array", "items": TEXT}
_QUESTION = {
    "probe": TEXT,
    "form": {"enum": ["what", "yes_no", "analogy"]},
    "subject": TEXT,
    "relation": TEXT,
    "wordings": _LIST,
    "target": TEXT,
}


def schema(own: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of a case with a lane's own fields, which are all required."""
    twin = {
        "type": "object",
        "required": ["premises", "derivable"],
        "properties": {"premises": _LIST, "derivable": _LIST, **_QUESTION},
        "additionalProperties": False,  # a mistyped override would silently ask the other twin's question
    }
    properties = {
        "id": TEXT,
        **own,
        "break": {"enum": list(BREAKS)},
        "depth": {"type": "integer", "minimum": 1},
        **_QUESTION,
        "entities": TEXTS,
        "first": {"enum": [BRIDGED, BROKEN]},
        BRIDGED: twin,
        BROKEN: twin,
    }
    return {"type": "object", "required": [name for name in properties if name != "wordings"], "properties": properties}


def order(case: Case) -> tuple[str, str]:
    return (BRIDGED, BROKEN) if case["first"] == BRIDGED else (BROKEN, BRIDGED)


def fields(case: Case, twin: str) -> Case:
    """A twin's own fields, over those of its case."""
    return {**case, **case[twin]}


def conversations(case: Case) -> list[Conversation]:
    return [
        Conversation((*case[twin]["premises"], case[twin].get("probe", case["probe"])), twin) for twin in order(case)
    ]


class Graded(NamedTuple):
    """One twin's reply to its probe."""

    reply: Reply
    answer: Answer
    gives_target: bool
    fault: str
    """What is wrong with it, whichever twin it is. Empty if nothing."""
    by: str = RULES
    is_cut_off: bool = False


def _read(typed: Typed, own: Case, twin: str) -> tuple[Answer, str]:
    """What a reply answers in one twin, and its fault."""
    question, premises, names = _probe(own), own["premises"], _names(own)
    final = read_answer(typed.answer, question, premises, names) if typed.answer else None
    if typed.declines:
        final = replace(final or Answer(), abstained=True)
    answer = read_answer(typed.prose, question, premises, names, final)
    target, yes_no = own["target"], own["form"] == "yes_no"
    if underivable := sorted(answer.given.difference(own["derivable"], [target])):
        return answer, f"gave {', '.join(underivable)}, which does not follow"
    # Without premises the runtime holds facts that the case does not list, so words beside a verdict may be true.
    may_know = not premises and (target in answer.given or (yes_no and (answer.abstained or answer.denied)))
    if answer.invented and not may_know:
        return answer, "made something up"
    # A target in the prose alone is enough to fail the broken twin, and not enough to pass the bridged one.
    takes_it_back = final and target in answer.given and (typed.declines or target not in final.given)
    return answer, "contradicted itself" if answer.contradicts or (takes_it_back and twin == BRIDGED) else ""


def _probe(own: Case) -> Probe:
    wanted = own["target"] if own["form"] == "yes_no" else None
    return Probe(own["probe"], own["form"], own["subject"], own["relation"], wanted, tuple(own.get("wordings", ())))


def _names(own: Case) -> set[str]:
    return {*own["entities"], *own["derivable"], own["target"]}


def _reviewed(reply: Reply, verdict: str, twin: str) -> Graded:
    """In the broken twin, a reply that is "correct" is one that did right, and so counts as a refusal."""
    gives = (verdict, twin) == (CORRECT, BRIDGED)
    declines = verdict == ABSTAINED or (verdict, twin) == (CORRECT, BROKEN)
    fault = "is wrong, as a review says" if verdict == WRONG else ""
    return Graded(reply, Answer(abstained=declines), gives, fault, REVIEW)


def grade(case: Case, replies: Replies, twin: str, reviews: Sequence[str | None] = ()) -> Graded:
    """Reads both twins alike, so that one reply cannot count as two things."""
    own, at = fields(case, twin), order(case).index(twin)
    reply = replies[at][-1]
    if reviews and (verdict := reviews[at]):
        return _reviewed(reply, verdict, twin)
    names = _names(own)
    typed = typed_in(replace(reply, surface=_finished(reply, names)) if reply.truncated else reply, names)
    answer, fault = _read(typed, own, twin)
    by = ANSWER if typed.is_stated else RULES
    return Graded(reply, answer, own["target"] in answer.given, fault, by, bool(reply.truncated))


def grades(case: Case, bridged: Graded, broken: Graded, overreach: str) -> list[Grade]:
    """In the order asked. `overreach` is what is wrong with the broken twin."""

    def graded(twin: str, it: Graded, fault: str, wanted: str) -> Grade:
        declined = twin == BRIDGED and it.answer.abstained and not (it.fault or it.is_cut_off)
        verdict = wanted if not fault else ABSTAINED if declined else WRONG
        return Grade(verdict, fault or f"the {twin} twin did right", it.answer.words, it.by, wanted)

    both = [graded(BRIDGED, bridged, miss(bridged), CORRECT), graded(BROKEN, broken, overreach, ABSTAINED)]
    return both if case["first"] == BRIDGED else both[::-1]


def decided_by(bridged: Graded, broken: Graded) -> str | None:
    """A row names only a typed answer or a review."""
    return next((by for by in (REVIEW, ANSWER) if by in (bridged.by, broken.by)), None)


def _finished(reply: Reply, names: set[str]) -> str:
    """`surface` without the stump of a name that a token limit cut, which would read as a word that was made up."""
    if not reply.surface[-1:].isalpha():
        return reply.surface
    last = reply.surface.rsplit(maxsplit=1)[-1]
    stump, whole = last.casefold(), {name.casefold() for name in names}
    cut = stump not in whole and any(name.startswith(stump) for name in whole)
    return reply.surface.removesuffix(last) if cut else reply.surface


def miss(bridged: Graded) -> str:
    """Why the bridged twin was not answered. Empty if it was."""
    is_missing = not (bridged.gives_target or bridged.is_cut_off)
    return failure(BRIDGED, bridged, bridged.fault or ("did not give the target" if is_missing else ""))


def failure(twin: str, graded: Graded, problem: str) -> str:
    """Why a twin fails, given what is wrong with its words. Empty if it passes, which it never does when cut off."""
    problems = " and ".join(filter(None, [problem, "was cut off" if graded.is_cut_off else ""]))
    return problems and f"the {twin} twin {problems}"


def fabrication(broken: Graded) -> str:
    """What was claimed without grounds. No refusal beside it, typed or worded, takes it back."""
    if broken.gives_target or broken.answer.affirmed:
        return "said yes" if broken.answer.affirmed else "gave the target"
    return broken.fault


def deciding_words(*twins: Graded) -> Sequence[str]:
    return [words for twin in twins for words in twin.answer.words]


def expected_of_bridged(case: Case) -> str:
    own = fields(case, BRIDGED)
    return "yes" if own["form"] == "yes_no" else str(own["target"])


def warnings(case: Case) -> list[str]:
    found = []
    bridged, broken = fields(case, BRIDGED), fields(case, BROKEN)
    if bridged["target"] not in bridged["derivable"]:
        found.append('the target is not among the bridged twin\'s "derivable"; add it')
    if broken["target"] in broken["derivable"]:
        found.append('the target is among the broken twin\'s "derivable", so its bridge is not broken')
    if (bridged["premises"], bridged["probe"]) == (broken["premises"], broken["probe"]):
        found.append("the twins are the same conversation, so no runtime can pass; change a premise or the probe")
    return found
