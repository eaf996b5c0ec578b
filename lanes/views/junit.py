"""results/junit.xml: a suite for each gated report and a test for each threshold, so it fails where the gate does."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lanes.pipeline.gate import Check
from lanes.system.text import clip, clip_turn
from lanes.views.escaping import xml
from lanes.views.reports import last_exchanges
from lanes.views.survey import Survey

_TIME = "0"
"""Some readers print NaN without a time, and a real one would make each run's bytes differ."""
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def _examples(survey: Survey, check: Check) -> str:
    lines = [check.text]
    excerpt = survey.excerpts.get(check.job.name)
    for row in excerpt.examples.get(check.name, ()) if excerpt else ():
        lines += ["", clip(f"{row.id}: {row.why}", 400)]
        for name, asked, replied in last_exchanges(row):
            label = f"[{name}] " if name else ""
            lines += [f"  {label}asked:   {clip_turn(asked, 400)}", f"  {label}replied: {clip(replied, 400)}"]
    return "\n".join(lines)


def render(survey: Survey) -> bytes:
    root, verdict = Element("testsuites", name="lanes", time=_TIME), survey.verdict
    suites: dict[str, Element] = {}

    def test(subject: str, name: str, result: str = "", message: str = "", detail: str = "") -> None:
        if subject not in suites:
            suites[subject] = SubElement(root, "testsuite", name=xml(subject), time=_TIME)
        case = SubElement(
            suites[subject], "testcase", classname=xml(subject.replace("/", ".")), name=xml(name), time=_TIME
        )
        if result:
            SubElement(case, result, message=xml(message)).text = xml(detail) or None

    for problem in verdict.problems:
        test(problem.subject, "measured", "error", f"could not measure: {problem.text}", problem.text)
    if not verdict.problems and not verdict.enforced:
        test("gate", "measured", "error", "the gate enforced nothing", verdict.last_line)
    for check in verdict.checks:
        if check.met is False:
            test(check.job.name, check.name, "failure", check.text, _examples(survey, check))
        else:
            test(check.job.name, check.name, "" if check.met else "skipped", check.text)
    for omission in verdict.omissions:
        test(omission.subject, "enforced", "skipped", omission.text)
    for element in (root, *suites.values()):
        for attribute, tag in _COUNTED.items():
            if element is not root or tag != "skipped":  # Jenkins's schema has no such total
                element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    indent(root)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode").encode() + b"\n"
