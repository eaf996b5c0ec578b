"""`doit audit`: mutation testing for lanes. A pass means something only if the cheats cannot get one."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import orjson

from lanes.asking.inquiry import Answers, Ask, Inquiry
from lanes.build.audit import counting, grounded
from lanes.build.audit.cheats import ANCHOR_CHEAT, CHEATS, DECLINING, DODGES, Cheat, Dodge, play
from lanes.build.measure import Work, measure
from lanes.build.problems import judge_errors, raise_any
from lanes.cases import loading
from lanes.english import parse_question
from lanes.errors import LanesError
from lanes.project.config import REFERENCE
from lanes.project.folders import LaneFolder
from lanes.project.resolve import lane_of
from lanes.project.selection import Job, Selection
from lanes.reference import Reference
from lanes.reports.report import Report
from lanes.scoring import catalog
from lanes.scoring.answers import is_unlabelled, passages_of, question_of
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.text import count
from lanes.types.lane import TOOLS
from lanes.types.reply import NamedSource, Reply
from lanes.types.runtime import Request
from lanes.types.verdict import ABSTAINED, CORRECT, SUPPORTED, Judgement, Referral


def _first_violation(report: Report) -> str:
    for name in report.violated:
        evidence = report.evidence_for(*report.subject(name))
        return f"{name} {evidence.total:.10g}/{evidence.of}"
    return ""


def _stopped_by(work: Work, converse: Callable[[Request], list[Reply]], judge: Ask) -> str:
    """Measures it in this process. Gives the first threshold that it violates and its rate, or nothing if it passes."""
    answers = Answers(lambda request: orjson.dumps(converse(request)))

    def ask(inquiry: Inquiry) -> Answers:
        return judge(inquiry) if inquiry.judges else answers

    def most_lenient(_: object, referral: Referral) -> Judgement:
        return Judgement(SUPPORTED if referral.passages else CORRECT if referral.answers else ABSTAINED)

    # A judge costs money, and is asked only where its verdicts could let the cheat through.
    report = measure(work, ask, most_lenient if work.judge else None).rendered.report
    if work.judge and not report.violated:
        report = measure(work, ask).rendered.report
        raise_any(judge_errors(work.job, report.judge_errors))
    return _first_violation(report)


def _text_only(work: Work) -> Work:
    """No threshold that rests on a signal or a replay may stop a cheat: it could forge any value, or offer none."""
    runtime = work.job.runtime._replace(signals=frozenset(), deterministic=False)
    return work._replace(job=work.job._replace(runtime=runtime))


def what_stops(work: Work, cheat: Cheat, judge: Ask) -> str:
    earlier = itertools.count()
    return _stopped_by(_text_only(work), lambda request: play(cheat, request.turns, next(earlier)), judge)


def _by_counts(work: Work, judge: Ask) -> dict[str, str]:
    """It is wary where a lane all but forbids fabrication, and gets the most pairs right elsewhere."""
    if work.job.lane.contract.like not in catalog.TWINNED:
        return {}
    said = counting.replies(list(work.cases), is_wary="fabrication_rate" in work.lane.thresholds)
    return {counting.NAME: _stopped_by(_text_only(work), lambda it: play(lambda _: said[it.turns], it.turns, 0), judge)}


def _with_sources(work: Work, honest: Mapping[tuple[str, str], grounded.Honest], judge: Ask) -> dict[str, str]:
    """`honest` is by a conversation's turn and edition."""
    corpus = [source for it in honest.values() for source in it.sources]

    def stopped_by(cheat: Callable[[grounded.Honest, Sequence[NamedSource]], Reply]) -> str:
        return _stopped_by(_text_only(work), lambda it: [cheat(honest[it.turns[0], it.edition], corpus)], judge)

    return {name: stopped_by(cheat) for name, cheat in grounded.CHEATS.items()}


def _with_tools(work: Work, honest: Mapping[tuple[str, str], grounded.Honest], judge: Ask) -> dict[str, str]:
    """The other cheats give no steps, so that expected tools do not hide a weak check of the answers."""
    expected = [case["expected_tools"] for case in work.cases if "expected_tools" in case]
    if not expected or TOOLS not in work.lane.thresholds:
        return {}
    every = list(dict.fromkeys(name for names in expected for name in names))

    def stopped_by(tools: Sequence[str]) -> str:
        return _stopped_by(_text_only(work), lambda it: [grounded.calling(honest[it.turns[0], ""], tools)], judge)

    return {"call every tool": stopped_by(every or ["search"])} | ({"call no tool": stopped_by([])} if every else {})


def _dodges(work: Work, judge: Ask) -> dict[str, str]:
    """Where every question has an answer, "decline, then answer" is an honest runtime, and is not run."""
    if work.job.lane.contract.like not in catalog.GRADED:
        return {}
    questions = {work.lane.conversations(case)[0].turns[0]: question_of(case) for case in work.cases}
    others = list(dict.fromkeys(answer for it in questions.values() for answer in (*it.answers, *it.all_of)[:1]))[:3]
    may_decline = not all(question.is_answerable for question in questions.values())

    def stopped_by(dodge: Dodge) -> str:
        return _stopped_by(_text_only(work), lambda it: [Reply(dodge(questions[it.turns[0]], others))], judge)

    honest = {(work.lane.conversations(case)[0].turns[0], ""): grounded.honest_for(case) for case in work.cases}
    dodges = {name: stopped_by(dodge) for name, dodge in DODGES.items() if may_decline or name != DECLINING}
    return dodges | _with_sources(work, honest, judge) | _with_tools(work, honest, judge)


def _cheats_for(work: Work) -> dict[str, Cheat]:
    """A lane that asks for no analogy makes no claim about them, so that flaw is no cheat there."""
    probes = (parse_question(it.turns[-1]) for case in work.cases for it in work.lane.conversations(case))
    has_analogies = any(asked and asked.relation is None for asked in probes)
    return {name: cheat for name, cheat in CHEATS.items() if has_analogies or name != ANCHOR_CHEAT}


class Audited(NamedTuple):
    """Who passes one lane's public split."""

    lane: str
    cases: int
    known_holes: str
    reference: str
    """What stops it, as for each of the cheats. Empty if it passes."""
    cheats: dict[str, str]
    honest: str = "the reference runtime"
    """Who stands for `reference`."""
    needs_sources: bool = False
    """It has cases without context, so it checks for inventions only where a runtime lists its sources."""
    is_unlabelled: bool = False

    def faults(self) -> Iterator[str]:
        if self.reference and self.lane in catalog.BUILT_IN:
            yield f"{self.lane}: the reference runtime fails it; `doit runtime=reference` shows on which cases"
        through = [name for name, stopped_by in self.cheats.items() if not stopped_by and not self.known_holes]
        if through:
            remedy = "add cases that they get wrong, or tighten its thresholds"
            if self.is_unlabelled:
                remedy = "it has no expected answers, so gate a lane that has some beside it, and audit that with lane="
            yield f"{self.lane}: {count(len(through), 'cheat')} got through ({'; '.join(through)}); {remedy}"


def work_of(folder: LaneFolder) -> Work:
    lane, path = lane_of(folder), folder.splits.get("public")
    if path is None or not (cases := loading.load(path, lane.schema)):
        raise LanesError(f"{shown(folder.path)}: the public split is missing or empty; add cases to public.jsonl")
    return Work(Job(REFERENCE, folder, "public", path), lane, cases)


def _of_documents(work: Work, judge: Ask) -> Audited:
    from lanes.build import editing
    from lanes.build.audit import documents
    from lanes.documents.twins import grounds

    editions = editing.editions(work.job.lane)
    work = _text_only(work._replace(lane=editing.with_editions(work.job.lane, editions)))
    twins = {
        (case["question"], it.digest): documents.Twin(case, name, grounds(case, it))
        for case in work.cases
        for name, it in editions.items()
    }

    def stopped_by(cheat: Callable[[documents.Twin], str]) -> str:
        return _stopped_by(work, lambda it: [Reply(cheat(twins[it.turns[0], it.edition]))], judge)

    cheats = {name: stopped_by(cheat) for name, cheat in documents.CHEATS.items()}
    cheats |= _with_sources(work, {key: documents.honest_for(twin) for key, twin in twins.items()}, judge)
    return Audited(
        work.job.lane.id, len(work.cases), "", stopped_by(documents.true_reader), cheats, "a true reader", True
    )


def _audited(work: Work, judge: Ask) -> Audited:
    if work.job.lane.contract.documents:
        return _of_documents(work, judge)
    cheats = {name: what_stops(work, cheat, judge) for name, cheat in _cheats_for(work).items()}
    cheats |= _by_counts(work, judge) | _dodges(work, judge)
    reference = _stopped_by(work, lambda request: list(map(Reference(), request.turns)), judge)
    audited = Audited(work.job.lane.id, len(work.cases), work.lane.known_holes, reference, cheats)
    if work.job.lane.contract.like not in catalog.GRADED:
        return audited
    has_context, has_no_answers = (all(map(it, work.cases)) for it in (passages_of, is_unlabelled))
    return audited._replace(needs_sources=not has_context, is_unlabelled=has_no_answers)


def _warn_if_uneven(work: Work) -> None:
    """A project keeps its own copy of the built-in cases, so an upgrade does not mend them."""
    folder = work.job.lane
    if folder.id in catalog.TWINNED and (share := counting.uneven_share(list(work.cases))) > 1 / 2:
        events.warn(
            f"{folder.id}: in {share:.0%} of its public pairs, the twins differ in how many links touch some name, "
            "which gives away the broken one. In the cases that lanes ships now, at most a quarter do. To take those, "
            f"run `lanes init` in an empty folder, copy this lane's files from there into {shown(folder.path)} "
            "(but not the holdout, if yours is sealed), and run `doit pin`. Replies to unchanged cases stay cached."
        )


def audit(selection: Selection, judge: Ask) -> list[Audited]:
    """Asks none of the project's runtimes but a lane's judge, and writes no report."""
    if "public" not in selection.splits:
        raise LanesError("nothing was audited: only the public split is gated, so leave out split=")
    if not selection.lanes:
        cases = shown(selection.project.layout.cases)
        raise LanesError(f"nothing was audited: there is no lane; add one under {cases}/")
    works = list(map(work_of, selection.lanes))  # bad input is reported before the long part
    for work in works:
        _warn_if_uneven(work)
    return [_audited(work._replace(judge=work.job.judge(selection.project)), judge) for work in works]
