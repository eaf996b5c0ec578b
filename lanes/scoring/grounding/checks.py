"""`invention_rate` and `supported_rate`, which a lane of questions or of documents adds to its verdicts."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from lanes import limits
from lanes.scoring.added import with_checks
from lanes.scoring.grounding.claims import REFERENCE, claims_of, statement
from lanes.scoring.grounding.grounds import Grounds, Index, Passage, has_text, numbered, results_of, sources_of
from lanes.scoring.grounding.inventions import Checked, Inventions
from lanes.scoring.settings import Settings
from lanes.system.text import clip
from lanes.types.lane import (
    GROUNDS,
    INVENTION,
    STEPS,
    SUPPORT,
    Case,
    Checks,
    Lane,
    Metric,
    Observed,
    Pending,
    Score,
    at_least,
    at_most,
)
from lanes.types.verdict import INVENTED, MISCITED, SUPPORTED, UNSUPPORTED, UNSURE, Fault, Judge, Judgement, Referral

_INVENTION = Metric(
    INVENTION,
    "Of the replies that have grounds, the share with a number, date, name, address or quotation that is not in "
    "them, or with a citation of nothing.",
    at_most("0.05"),
    lower_is_better=True,
    rests_on=GROUNDS,
    is_graded=True,
)
_SUPPORT = Metric(
    SUPPORT,
    "Of the replies that claim something, the share whose grounds back every claim.",
    at_least("0.8"),
    rests_on=GROUNDS,
    is_graded=True,
)
_FAULTS_KEPT, _WORDS_KEPT, _LONGEST_KEPT = 5, 8, 500
_FOR_A_JUDGE, _FOR_A_READER = 4000, 400
"""Characters of the grounds."""
_BASELESS = "it has no `context`, and no `sources` or `steps` with text, to support it"
_WHY = {
    INVENTED: '"{words}" is not in its grounds',
    MISCITED: 'its citation "{words}" names none of its sources',
    UNSUPPORTED: 'what it draws on or cites does not support "{claim}"',
    UNSURE: 'the support for "{claim}" is unsure',
}


class _Found(NamedTuple):
    """Of one reply."""

    invents: bool | None
    """None where it has no grounds."""
    claims_something: bool = False
    faults: Sequence[Fault] = ()
    open: Sequence[tuple[Referral, Callable[[], Fault]]] = ()
    """What a judge is asked, each with the fault that it would be."""
    fault: str = ""
    """One that lies in no single claim."""
    remark: str = ""
    """What may explain its faults."""


def _fault(text: str, fault: str, words: Sequence[str], index: Index, conversation: int) -> Fault:
    start = max(0, text.find(words[0]) - _LONGEST_KEPT // 2) if words and len(text) > _LONGEST_KEPT else 0
    claim, passage = text[start : start + _LONGEST_KEPT], "".join(index.closest(text, _FOR_A_READER)[:1])
    return Fault(claim, fault, [it[:100] for it in words[:_WORDS_KEPT]], passage, conversation)


def _in_batches(claims: Sequence[tuple[str, Checked]]) -> Iterator[tuple[str, str, list[Passage]]]:
    """What each says, how it is written, and what it cites."""
    size = -(-len(claims) // limits.CLAIMS) or 1
    for some in (claims[at : at + size] for at in range(0, len(claims), size)):
        cited = [passage for _, it in some for passage in it.cited] if all(it.cited for _, it in some) else []
        yield " ".join(said for said, _ in some), " ".join(it.claim.text for _, it in some), cited


class _Reply:
    """The last of one conversation, with its grounds."""

    def __init__(self, case: Case, observed: Observed, at: int, asked: Sequence[str], settings: Settings) -> None:
        self._question, self._at, self._asked, self._settings = case["question"], at, asked, settings
        self._observed, self._conversation, self._reply = observed, observed.conversations[at], observed.replies[at][-1]

    def _grounds(self) -> Grounds | None:
        """Where other replies have the text of their sources, one that shows none had none."""
        conversation, sources, results = self._conversation, sources_of(self._reply), results_of(self._reply)
        if not (conversation.context or GROUNDS in self._observed.signals or has_text(sources, results)):
            return None
        given = [*(numbered(conversation.context) if conversation.context else ()), *sources, *results]
        history = (message["content"] for message in conversation.messages[:-1])
        told = map(Passage, (*self._settings.grounds, *self._observed.instructions, *history))
        return Grounds([*given, *told], self._asked, self._settings.files)

    def _referrals(
        self, grounds: Grounds, claims: Sequence[tuple[str, Checked]], cited_by_all: Sequence[Passage]
    ) -> Iterator[tuple[Referral, Callable[[], Fault]]]:
        before = ""
        for number, (said, written, cited) in enumerate(_in_batches(claims), 1):
            index = grounds.index_of(cited or cited_by_all)
            passages = index.closest(said if len(said) > 40 else f"{self._question} {said}", _FOR_A_JUDGE)
            of, needs_reading = f"{self._conversation.name} claim {number}".lstrip(), not self._settings.english
            referral = Referral(
                self._question, said, (), passages, before, needs_reading, None, of, self._settings.rubric
            )
            yield referral, partial(self._unsupported, written, said, index)
            before = clip(said, _LONGEST_KEPT)

    def _unsupported(self, written: str, said: str, index: Index) -> Fault:
        return _fault(written, UNSUPPORTED, index.lacks(said), index, self._at)

    def found(self) -> _Found:
        grounds, reply, support = self._grounds(), self._reply, self._settings.support
        if grounds is None:  # what is baseless is unsupported, or a runtime could hide its worst replies from the rate
            is_baseless = support and any(map(statement, claims_of(reply)))
            return _Found(None, is_baseless, fault=_BASELESS * is_baseless)
        review = self._observed.claim_reviews[self._at] if self._observed.claim_reviews else None
        if review == SUPPORTED:
            return _Found(False, support)
        found = self._checked(grounds)
        if review:  # where there is a rate for what is only unsupported, it does not count as an invention
            return _Found(
                found.invents or not support, support, fault="a review says that its grounds do not support it"
            )
        return found

    def _checked(self, grounds: Grounds) -> _Found:
        reply, support = self._reply, self._settings.support
        is_agent = reply.steps is not None or STEPS in self._observed.signals
        inventions = Inventions(grounds, reply.surface, english=self._settings.english, is_agent=is_agent)
        faults, claims = [], []
        cited = {name: inventions.citations.named(name) for name in reply.citations or ()}
        if missing := [name for name, passages in cited.items() if not passages]:
            faults.append(_fault(reply.surface, MISCITED, missing, grounds.index, self._at))
        by_all = [passage for passages in cited.values() for passage in passages]
        for it in map(inventions.check, claims_of(reply)):
            by_all += it.cited if it.claim.kind == REFERENCE else ()
            if words := [*it.invented, *it.miscited]:
                faults.append(
                    _fault(it.claim.text, INVENTED if it.invented else MISCITED, words, grounds.index, self._at)
                )
            elif support and not faults and (said := statement(it.claim)):
                claims.append((said, it))
            if len(faults) == _FAULTS_KEPT:
                break
        if faults:  # no judge could make it supported
            lacks_results = bool(reply.steps) and all(it["result"] is None for it in reply.steps or ())
            return _Found(True, support, faults, remark=" (no step has a `result`)" * lacks_results)
        if claims and not grounds.sentences:
            return _Found(False, True, fault=_BASELESS)
        return _Found(False, bool(claims), open=list(self._referrals(grounds, claims, by_all)))


def _judged(found: _Found, judge: Judge | None) -> Iterator[Fault]:
    for referral, fault_of in found.open if judge else found.open[:_FAULTS_KEPT]:  # without one, all are unsure
        label, reason = judge(referral) if judge else Judgement()
        if label != SUPPORTED:
            yield replace(fault_of(), fault=UNSUPPORTED if label == UNSUPPORTED else UNSURE, reason=reason)


def _is_unsure(fault: Fault) -> bool:
    return fault.fault == UNSURE


def _score(replies: Sequence[_Found], settings: Settings, judge: Judge | None = None) -> Score:
    """An unsure claim counts against `supported_rate` alone."""
    each = (sorted([*it.faults, *_judged(it, judge)], key=_is_unsure)[:_FAULTS_KEPT] for it in replies)
    faults = sorted(chain.from_iterable(each), key=_is_unsure)
    whys = [it.fault for it in replies if it.fault]
    for first in faults[:1]:
        why = _WHY[first.fault].format(words="".join(first.words[:1]), claim=clip(first.claim, 80))
        whys.append(why + replies[first.conversation].remark)
    measured = [it.invents for it in replies if it.invents is not None]
    checks: Checks = {INVENTION: any(measured) if measured else None}
    if settings.support:
        checks[SUPPORT] = not whys if any(it.claims_something for it in replies) else None
    is_unsure = len(whys) == 1 and bool(faults) and faults[0].fault == UNSURE
    fails = (checks[INVENTION] and INVENTION not in settings.ungated) or (
        checks.get(SUPPORT) is False and SUPPORT not in settings.ungated
    )
    best_case = checks | {SUPPORT: True} if is_unsure else None
    return Score(not fails, checks, "".join(whys[:1]), best_case=best_case, claims=faults)


def with_claims(lane: Lane, settings: Settings, asked: Callable[[Case], Sequence[str]]) -> Lane:
    """`asked` gives a case's question, its choices and its expected answers."""

    def check(case: Case, observed: Observed) -> Score:
        is_bare = all(it[-1].sources is None and not it[-1].steps for it in observed.replies)
        has_context = any(it.context for it in observed.conversations)
        if is_bare and not (has_context or settings.support or GROUNDS in observed.signals):
            return Score(True, {}, "")
        texts = asked(case)
        replies = [_Reply(case, observed, at, texts, settings).found() for at in range(len(observed.conversations))]
        score = _score(replies, settings)
        if referrals := [referral for it in replies for referral, _ in it.open]:
            score.pending = Pending(referrals, partial(_score, replies, settings))
        return score

    return with_checks(lane, (_INVENTION, _SUPPORT) if settings.support else (_INVENTION,), check)
