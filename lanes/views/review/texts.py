"""The words that the terminal, the sheet and the page share."""

from collections.abc import Collection, Iterator

from lanes.build.gate import by_reviews
from lanes.build.review.items import Item
from lanes.build.review.open_report import OpenReport
from lanes.build.review.session import Session
from lanes.reports.report import Requirement, largest_sample
from lanes.reports.sampling import Findings
from lanes.system.text import Line, clip, count, quoted
from lanes.types.verdict import JUDGE, SUPPORTED, UNSURE, Fault, Grade
from lanes.views.conversation import NO_CALLS, calls, marked_claim, sources
from lanes.views.figures import corrected_texts, grader_texts

LONGEST = 30_000  # Excel holds 32,767 characters in a cell
_MANY = 10


def signals(item: Item) -> list[str]:
    reply = item.reply
    marks = {
        f"typed answer: {reply.answer}": reply.answer,
        "typed refusal": reply.refused,
        "cut off": reply.truncated,
    }
    return [mark for mark, applies in marks.items() if applies]


def asked(item: Item) -> str:
    edit = item.conversation.edit
    return "\n".join([*([f"[Its edition says: {edit}]"] if edit else []), *item.conversation.turns])


def replied(item: Item) -> str:
    return "\n".join([item.reply.surface, *(f"[{mark}]" for mark in signals(item))])


def listed_sources(item: Item) -> str:
    return "\n".join(" ".join(filter(None, it)) for it in sources(item.reply))


def steps(item: Item) -> str:
    listed = "\n".join(f"{number}. {call}" for number, call in enumerate(calls(item.reply), 1))
    return "" if item.reply.steps is None else listed or NO_CALLS


def claims(item: Item) -> str:
    """Those to look at, without what a check made of them."""
    return "\n".join(
        marked_claim(fault, LONGEST) + (f"\n  closest passage: {clip(fault.passage, LONGEST)}" if fault.passage else "")
        for fault in (item.claims.faults if item.claims else ())
    )


def lines(item: Item, number: int) -> Iterator[Line]:
    """Whole, since the words that decide may be anywhere."""
    twin = f", {item.conversation.name} twin" if item.conversation.name else ""
    yield Line(f"\nReply {number:,}: {item.job.name}, {clip(item.case['id'], 60)}{twin}", "bold")
    for label, text in (("Asked", asked(item)), ("Expected", item.expected), ("Replied", replied(item))):
        yield from (Line(f"{label}:", "dim"), Line(quoted(text) or "  (nothing)"))
    earlier = ", ".join(review["verdict"] for review in item.reviews) + (f": {item.note}" if item.note else "")
    more = {"Steps": steps(item), "Sources": listed_sources(item), "Claims to check": claims(item), "Reviewed": earlier}
    for label, text in more.items():
        yield from (Line(f"{label}:", "dim"), Line(quoted(text))) if text else ()


def _said(grade: Grade) -> str:
    who = "The judge" if grade.by == JUDGE else "The rules"
    return f"{who} could not tell" if grade.verdict == UNSURE else f"{who} said {grade.verdict}"


def _fault(fault: Fault) -> str:
    return f'{fault.fault} "{", ".join(fault.words[:3]) or clip(fault.claim, 80)}"'


def by_the_graders(item: Item) -> str:
    """Only for after the reviewer's own verdict."""
    text = f"{_said(item.grade)}: {clip(item.grade.why)}." if item.has_an_answer else "No answer was expected."
    if item.claims and (item.claims.grade.verdict != SUPPORTED or item.claims.grade.by == JUDGE):
        first = item.claims.faults[:1]
        reason = "".join(f": {clip(it.reason or _fault(it))}" for it in first)
        text += f" Of its claims: {_said(item.claims.grade).lower()}{reason.rstrip('.')}."
    return text


def _failure(name: str, requirement: Requirement, findings: Findings) -> str:
    if requirement.is_estimated:
        return by_reviews(name, requirement, findings.corrected.get(name))
    return f"{name} is not {requirement.threshold}"


def _what_it_takes(report: OpenReport, passed: Collection[str]) -> str:
    if not (needed := report.count_needed(passed)):
        return "To settle the gate, review what was skipped or flagged too."
    text = f"About {count(needed, 'more review')} will settle the gate."
    if (earlier := report.draw.count_out_of_order()) >= _MANY:
        text += f" {earlier:,} reviews are out of order, or from before the unsure replies changed, and are no sample."
    return text


def _gate(report: OpenReport, passed: Collection[str]) -> Line:
    findings, failed, is_open, obstacle, mended = report.standing
    if obstacle:
        return Line(f"Reviews alone cannot settle the gate: {obstacle}.", "yellow")
    for name, requirement in failed.items():
        return Line(f"The gate is settled, and fails: {_failure(name, requirement, findings)}.", "red")
    if is_open:
        return Line(_what_it_takes(report, passed), "yellow")
    if mended:
        return Line(f"{mended:,} replies that the graders let through were mended. Check more of the rest.", "yellow")
    if report.lane.floors:
        return Line("No threshold fails. Only a build can check the floors of its groups.", "yellow")
    sample = largest_sample(findings.requirements)
    return Line(f"The gate passes, {sample}." if sample else "The gate is settled, and passes.", "green")


def gates(session: Session, passed: Collection[str] = ()) -> list[Line]:
    gated = [it for it in session.reports if it.has_a_gate]
    found = [_gate(report, passed) for report in gated]
    return (
        [it._replace(text=f"{of.job.name}: {it.text}") for of, it in zip(gated, found, strict=True)]
        if gated[1:]
        else found
    )


def graders(session: Session) -> Iterator[str]:
    """How often they are wrong, and the metrics without their errors."""
    for report in session.reports:
        findings, name = report.standing.findings, f"{report.job.name}: " if session.reports[1:] else ""
        yield from (name + text for text in (*grader_texts(findings.graders), *corrected_texts(findings.corrected)))


def summary(session: Session) -> Iterator[Line]:
    yield from (Line(text, folds=True) for text in graders(session))
    if not any(it.standing.findings.graders for it in session.reports) and any(
        it.draw.to_check() for it in session.reports
    ):
        yield Line("The graders have not been checked yet. Their sample comes after the unsure replies.", folds=True)
    yield from (it._replace(folds=True) for it in gates(session))
