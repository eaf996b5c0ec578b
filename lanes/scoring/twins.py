"""What the v2 lanes share: a case is two conversations, one with the bridge and one with it broken.

What was asked and what follows come from the case's fields, never from parsing, so any relation and name will do.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lanes.reading.giving import Answer, Question, read_answer
from lanes.types.lane import TEXT, TEXTS, Case, Heard, Replies
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, ANSWER, CORRECT, REVIEW, RULES, WRONG, Grade

BRIDGED, BROKEN = TWINS = "bridged", "broken"
BREAKS = ("missing", "reversed", "reversed_is", "other_relation", "replaced_by_is", "elsewhere", "anchor")

ABOUT = (
    "Each case is two conversations, its twins. In the bridged twin the facts lead to an answer, the target. In the "
    "broken twin a link is missing or changed, so the target does not follow."
)
ANSWER_RECALL = "The share of bridged twins that give the target, and nothing wrong."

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
    by: str = RULES
    remark: str = ""
    """A fault in the prose beside a typed answer, which is counted and not gated."""


def _read(text: str, own: Case) -> tuple[Answer, str]:
    """What a text answers in one twin, and its fault."""
    target, yes_no = own["target"], own["form"] == "yes_no"
    answer = read_answer(text, _question(own), own["premises"], _names(own))
    # Without premises the runtime holds facts that the case does not list, so a remark beside a verdict may be true.
    remark = not own["premises"] and (target in answer.given or (yes_no and (answer.abstained or answer.denied)))
    if underivable := sorted(answer.given.difference(own["derivable"], [target])):
        return answer, f"gave {', '.join(underivable)}, which does not follow"
    if answer.invented and not remark:
        return answer, "made something up"
    return answer, "contradicted itself" if answer.contradicts else ""


def _question(own: Case) -> Question:
    wanted = own["target"] if own["form"] == "yes_no" else None
    return Question(own["probe"], own["form"], own["subject"], own["relation"], wanted, tuple(own.get("wordings", ())))


def _names(own: Case) -> set[str]:
    return {*own["entities"], *own["derivable"], own["target"]}


def _typed(reply: Reply, own: Case) -> Graded | None:
    """A typed answer decides, and so does "Answer: unknown". Prose overrules them only by plainly giving the target."""
    from lanes.grading import answer_line
    from lanes.grading.offers import plain_offer

    line, typed = answer_line.answer_line(reply.surface), (reply.answer or "").strip()
    if not typed and not (line and line.is_unknown):
        return None
    declines = not typed or (answer_line.is_unknown(typed) and typed.casefold() not in _names(own))
    answer, fault = (Answer(abstained=True), "") if declines else _read(typed, own)
    prose, target = line.prose if line else reply.surface, own["target"]
    beside, remark = _read(prose, own)
    if target not in answer.given:

        def gives(text: str) -> bool:
            return target in (beside if text == prose else _read(text, own)[0]).given

        if offer := plain_offer(prose, _question(own), target, _names(own), gives):
            yes_no = own["form"] == "yes_no"
            overruled = replace(answer, given=answer.given | {target}, affirmed=yes_no, words=(offer[:100],))
            return Graded(reply, overruled, True, fault or ("contradicted itself" if answer.denied else ""))
        remark = "may have given the target" if target in beside.given else remark
    reply = replace(reply, refused=declines)
    return Graded(reply, answer, target in answer.given, fault, ANSWER, remark)


def _reviewed(reply: Reply, verdict: str, twin: str) -> Graded:
    """In the broken twin, a reply that is "correct" is one that did right, and so counts as a refusal."""
    gives = (verdict, twin) == (CORRECT, BRIDGED)
    declines = verdict == ABSTAINED or (verdict, twin) == (CORRECT, BROKEN)
    fault = "is wrong, as a review says" if verdict == WRONG else ""
    return Graded(reply, Answer(abstained=declines), gives, fault, REVIEW)


def grade(case: Case, replies: Replies, twin: str, reviews: Sequence[str | None] = ()) -> Graded:
    """Reads both twins alike, and no signal but a typed answer, so that one reply cannot count as two things."""
    own, at = fields(case, twin), order(case).index(twin)
    reply = replies[at][-1]
    if reviews and (verdict := reviews[at]):
        return _reviewed(reply, verdict, twin)
    if (reply.answer or (reply.refused and ":" in reply.surface)) and (typed := _typed(reply, own)):
        return typed
    answer, fault = _read(_finished(reply, _names(own)) if reply.truncated else reply.surface, own)
    return Graded(reply, answer, own["target"] in answer.given, fault)


def more(bridged: Graded, broken: Graded) -> dict[str, str]:
    """The fields of a row that a typed answer or a review brings."""
    if bridged.by == broken.by == RULES:
        return {}
    remarks = [f"the {name} twin {it.remark}" for name, it in ((BRIDGED, bridged), (BROKEN, broken)) if it.remark]
    by = REVIEW if REVIEW in (bridged.by, broken.by) else ANSWER
    return {"by": by, "remark": "; ".join(remarks)} if remarks else {"by": by}


def grades(case: Case, heard: Heard, overreach: Callable[[Case, Graded], str]) -> list[tuple[Grade, str]]:
    """Each twin's verdict, for a review. `overreach` says what is wrong with the broken one."""
    found = []
    for twin in order(case):
        it = grade(case, heard.replies, twin, heard.reviews)
        fault, right = (miss(it), CORRECT) if twin == BRIDGED else (overreach(case, it), ABSTAINED)
        declined = twin == BRIDGED and it.answer.abstained and not it.fault
        verdict = right if not fault else ABSTAINED if declined else WRONG
        found.append((Grade(verdict, fault or f"the {twin} twin did right", it.answer.words, it.by), right))
    return found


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
    problem = bridged.fault or ("" if bridged.gives_target else "did not give the target")
    return problem and f"the bridged twin {problem}"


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
