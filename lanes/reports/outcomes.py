"""How one sample went, and how bad that is. It is read from what a report holds, so old reports are ranked alike."""

import re
from bisect import insort
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, TypeVar

from lanes.types.lane import INVENTION, SUPPORT
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, UNSURE, WRONG

if TYPE_CHECKING:
    from lanes.reports.report import Sample, Transcript

ERROR, DECLINED, FAILED, PASSED = "error", "declined", "failed", "pass"
"""DECLINED is of a question that has an answer. FAILED is of any other check, such as one of a user's scorer."""

OUTCOMES = (ERROR, WRONG, DECLINED, FAILED, UNSURE, PASSED)
"""The worst first. An error leads, since a case that hid one behind another sample would count as measured."""
AS_EXAMPLES = (WRONG, DECLINED, FAILED, UNSURE, ERROR)
"""The most telling first. An error has no reply to show."""
PLAIN = AS_EXAMPLES[:3]

_FABRICATION = "fabrication_rate"
_TWINS = _BRIDGED, _BROKEN = "bridged", "broken"
_ANSWERING = ("answer_recall", "compositional_recall_rate")
_GRADED = {
    **dict.fromkeys(_ANSWERING, (_BRIDGED,)),
    **dict.fromkeys((_FABRICATION, "refusal_recall", "declined_rate", "other_edition_rate"), (_BROKEN,)),
    **dict.fromkeys(("pair_accuracy", "remembered_rate", "wrong_answer_rate"), _TWINS),
}
"""The metrics that follow from the verdict on a reply, each with the twins that it is about."""

# A row has no verdict for each twin, so these read the scorers' own words for it.
_OF_A_TWIN = re.compile(r"(?:^|; )the (bridged|broken) twin (.*?)(?=; the (?:bridged|broken) twin |\Z)", re.DOTALL)
_DOUBTFUL = re.compile(
    r"gave (?:both|the value|every schedule|another value|a value|no value)|may |copied much|said nothing|is too long"
    r'|is unfinished|gave "[^"]*", which may be|did not give "[^"]*" in digits'
)

Item = TypeVar("Item")


@lru_cache(maxsize=1024)
def _declines(reply: Reply) -> bool:
    from lanes.scoring.reading import read_reply  # slow to import, and few reports need it
    from lanes.scoring.typed import typed_in

    typed = typed_in(reply)
    return typed.declines or read_reply(typed.answer or typed.prose).abstained


def _of_a_miss(transcript: "Transcript") -> str:
    """Where a scorer says only that the answer was not given."""
    reply = transcript.last_reply
    if reply is None or reply.truncated:
        return FAILED
    return DECLINED if _declines(Reply(reply.surface, answer=reply.answer, refused=reply.refused)) else WRONG


def _of_a_twin(sample: "Sample", transcript: "Transcript", fault: str | None) -> str:
    if fault is None:
        return PASSED
    if sample.verdict == UNSURE or _DOUBTFUL.match(fault):
        return UNSURE
    if fault.startswith("did not give the target"):
        return _of_a_miss(transcript)
    return DECLINED if fault.startswith("declined") else FAILED if fault.startswith("was cut off") else WRONG


def _answers_of_twins(sample: "Sample") -> dict[str, str]:
    """By name. Empty for a case without twins, and after an error."""
    if sample.error or sample.conversations[0].name not in _TWINS:
        return {}
    faults = {} if sample.passed else dict(reversed(_OF_A_TWIN.findall(sample.why)))
    return {name: _of_a_twin(sample, it, faults.get(name)) for it in sample.conversations if (name := it.name)}


def _of_the_answer(sample: "Sample") -> str:
    checks = sample.checks
    if sample.verdict in (WRONG, UNSURE):
        return sample.verdict
    if checks.get(_FABRICATION) is True or checks.get("refusal_recall") is False:
        return WRONG
    if all(checks.get(name) is not False for name in _ANSWERING):
        return PASSED
    return DECLINED if sample.verdict == ABSTAINED else _of_a_miss(sample.conversations[-1])


def _of_the_claims(sample: "Sample") -> str:
    if sample.checks.get(INVENTION) is not True and sample.checks.get(SUPPORT) is not False:
        return PASSED
    return UNSURE if sample.claims and sample.claims[0].fault == UNSURE else WRONG


def worst_of(outcomes: Iterable[str]) -> str:
    return min(outcomes, key=OUTCOMES.index)


def of_twins(sample: "Sample") -> dict[str, str]:
    """By name. A twin that answers rightly is still at fault if one of its claims is."""
    found = _answers_of_twins(sample)
    for fault in sample.claims or () if found and _of_the_claims(sample) != PASSED else ():
        name = str(sample.conversations[fault.conversation].name)
        found[name] = worst_of([found[name], UNSURE if fault.fault == UNSURE else WRONG])
    return found


def all_of(sample: "Sample") -> set[str]:
    """One twin may be wrong while the other is unsure, and so may an answer and its claims."""
    if sample.error or sample.passed:
        return {ERROR if sample.error else PASSED}
    answers = _answers_of_twins(sample).values() or [_of_the_answer(sample)]
    return {*answers, _of_the_claims(sample)} - {PASSED} or {FAILED}


def of(sample: "Sample") -> str:
    return worst_of(all_of(sample))


def against(sample: "Sample", metric: str) -> str:
    """Why it counts against that metric, given that it does."""
    if sample.error:
        return ERROR
    if metric in (INVENTION, SUPPORT):
        found = _of_the_claims(sample)
    elif metric in _GRADED:
        twins = _answers_of_twins(sample)
        found = worst_of(twins.get(name, PASSED) for name in _GRADED[metric]) if twins else _of_the_answer(sample)
    else:
        found = FAILED
    return FAILED if found == PASSED else found


def badness(sample: "Sample") -> tuple[int, bool]:
    """The least is the worst. Of wrong replies, that is one that makes something up."""
    invents = any(sample.checks.get(it) is True and against(sample, it) == WRONG for it in (_FABRICATION, INVENTION))
    return OUTCOMES.index(of(sample)), not invents


class FirstFew(Generic[Item]):
    """Keeps the examples whose outcomes come first in `order`, and of those the earliest."""

    def __init__(self, order: tuple[str, ...], most: int = 3) -> None:
        self._order, self._most = order, most
        self._kept: list[tuple[str, Item]] = []

    def offer(self, outcome: str, item: Item) -> None:
        insort(self._kept, (outcome, item), key=lambda pair: self._order.index(pair[0]))
        del self._kept[self._most :]

    def __iter__(self) -> Iterator[tuple[str, Item]]:
        return iter(self._kept)
