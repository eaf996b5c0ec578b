"""Measures the reference runtime and each cheat on one lane, in this process, to the verdict of the gate."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import orjson

from lanes.asking.inquiry import Answers, Ask, Inquiry
from lanes.audit.cheats import ANCHOR_CHEAT, CHEATS, Cheat, play
from lanes.audit.dodges import DECLINING, DODGES, Dodge
from lanes.english import parse_question
from lanes.pipeline.measure import Work, measure
from lanes.pipeline.problems import judge_errors, raise_any
from lanes.reference import Reference
from lanes.reports.report import Report
from lanes.scoring import catalog
from lanes.scoring.answers import question_of
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, SUPPORTED, Referral


class Trial(NamedTuple):
    passed: bool
    stopped_by: str = ""
    """The first threshold that was violated, and the rate."""


def _stopped_by(head: Report) -> str:
    for name in head.violated:
        evidence = head.evidence_for(*head.subject(name))
        return f"{name} {evidence.total:.10g}/{evidence.of}"
    return ""


def _trial(work: Work, converse: Callable[[Sequence[str]], list[Reply]], judge: Ask) -> Trial:
    answers = Answers(lambda request: orjson.dumps(converse(request.turns)))

    def ask(inquiry: Inquiry) -> Answers:
        return judge(inquiry) if inquiry.judges else answers

    def most_lenient(_: object, referral: Referral) -> str:
        return SUPPORTED if referral.passages else CORRECT if referral.answers else ABSTAINED

    # A judge costs money, and is asked only where its verdicts could let the cheat through.
    head = measure(work, ask, most_lenient if work.judge else None).rendered.report
    if work.judge and not _stopped_by(head):
        head = measure(work, ask).rendered.report
        raise_any(judge_errors(work.job, head.judge_errors))
    return Trial(not (stopped_by := _stopped_by(head)), stopped_by)


def reference_trial(work: Work, judge: Ask) -> Trial:
    return _trial(work, lambda turns: list(map(Reference(), turns)), judge)


def _text_only(work: Work) -> Work:
    """No threshold that rests on a signal or a replay may stop a cheat: it could forge any value, or offer none."""
    runtime = work.job.runtime._replace(signals=frozenset(), deterministic=False)
    return work._replace(job=work.job._replace(runtime=runtime))


def cheat_trial(work: Work, cheat: Cheat, judge: Ask) -> Trial:
    earlier = count()
    return _trial(_text_only(work), lambda turns: play(cheat, turns, next(earlier)), judge)


def dodge_trials(work: Work, judge: Ask) -> dict[str, Trial]:
    """Where every question has an answer, "decline, then answer" is an honest runtime, and is not run."""
    if work.job.lane.contract.like not in catalog.GRADED:
        return {}
    questions = {work.lane.conversations(case)[0].turns[0]: question_of(case) for case in work.cases}
    others = list(dict.fromkeys(answer for it in questions.values() for answer in (*it.answers, *it.all_of)[:1]))[:3]
    may_decline = not all(question.is_answerable for question in questions.values())

    def trial(dodge: Dodge) -> Trial:
        return _trial(_text_only(work), lambda turns: [Reply(dodge(questions[turns[0]], others))], judge)

    return {name: trial(dodge) for name, dodge in DODGES.items() if may_decline or name != DECLINING}


def cheats_for(work: Work) -> dict[str, Cheat]:
    """A lane that asks for no analogy makes no claim about them, so that flaw is no cheat there."""
    probes = (parse_question(it.turns[-1]) for case in work.cases for it in work.lane.conversations(case))
    has_analogies = any(asked and asked.relation is None for asked in probes)
    return {name: cheat for name, cheat in CHEATS.items() if has_analogies or name != ANCHOR_CHEAT}
