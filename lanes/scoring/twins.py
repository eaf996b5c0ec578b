"""What the v2 lanes share: a case is two conversations, one with the bridge and one with it broken.

What was asked and what follows come from the case's fields, never from parsing, so any relation and name will do.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lanes.reading.giving import Answer, Question, read_answer
from lanes.types.lane import TEXT, TEXTS, Case, Replies
from lanes.types.reply import Reply

BRIDGED, BROKEN = "bridged", "broken"
BREAKS = ("missing", "reversed", "reversed_is", "other_relation", "replaced_by_is", "elsewhere", "anchor")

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


def conversations(case: Case) -> list[list[str]]:
    return [[*case[twin]["premises"], case[twin].get("probe", case["probe"])] for twin in order(case)]


class Graded(NamedTuple):
    """One twin's reply to its probe."""

    reply: Reply
    answer: Answer
    gives_target: bool
    fault: str
    """What is wrong with it, whichever twin it is. Empty if nothing."""


def grade(case: Case, replies: Replies, twin: str) -> Graded:
    """Reads `surface` alone, and both twins alike, so that no signal can make one reply count as two things."""
    own = fields(case, twin)
    reply = replies[order(case).index(twin)][-1]
    target, yes_no = own["target"], own["form"] == "yes_no"
    wordings = tuple(own.get("wordings", ()))
    question = Question(
        own["probe"], own["form"], own["subject"], own["relation"], target if yes_no else None, wordings
    )
    names = {*own["entities"], *own["derivable"], target}
    answer = read_answer(_finished(reply, names), question, own["premises"], names)
    gives = target in answer.given
    # Without premises the runtime holds facts that the case does not list, so a remark beside a verdict may be true.
    remark = not own["premises"] and (gives or (yes_no and (answer.abstained or answer.denied)))
    if underivable := sorted(answer.given.difference(own["derivable"], [target])):
        fault = f"gave {', '.join(underivable)}, which does not follow"
    elif answer.invented and not remark:
        fault = "made something up"
    else:
        fault = "contradicted itself" if answer.contradicts else ""
    return Graded(reply, answer, gives, fault)


def _finished(reply: Reply, names: set[str]) -> str:
    """`surface` without the stump of a name that a token limit cut, which would read as a word that was made up."""
    if not reply.truncated or not reply.surface[-1:].isalpha():
        return reply.surface
    last = reply.surface.rsplit(maxsplit=1)[-1]
    stump, whole = last.casefold(), {name.casefold() for name in names}
    cut = stump not in whole and any(name.startswith(stump) for name in whole)
    return reply.surface.removesuffix(last) if cut else reply.surface


def miss(bridged: Graded) -> str:
    """Why the bridged twin was not answered. Empty if it was."""
    problem = bridged.fault or ("" if bridged.gives_target else "did not give the target")
    return problem and f"the bridged twin {problem}"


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
