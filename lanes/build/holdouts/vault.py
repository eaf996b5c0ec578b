"""Opens a holdout, and lets only totals out."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from msgspec.structs import replace

from lanes.asking.guard import RuntimeChanged
from lanes.asking.loading import LoadFailed
from lanes.cases import loading
from lanes.cases.loading import BadCases, Cases
from lanes.errors import LanesError, ScorerFailed, StaleCases
from lanes.project.folders import SEALED_ENDING
from lanes.project.selection import Job
from lanes.reports import stored
from lanes.reports.report import Report
from lanes.reports.writing import Rendered
from lanes.runtimes.meter import BudgetReached
from lanes.runtimes.protocol import RuntimeStopped
from lanes.system import events
from lanes.system.confinement import CONFINED
from lanes.system.disk import shown
from lanes.system.spool import Spool
from lanes.system.text import count
from lanes.types.lane import Lane

_WITHHELD = "since it may quote the holdout; try it on another split"
_CAUSES: dict[type, str] = {
    RuntimeStopped: "a runtime stopped",
    RuntimeChanged: "a runtime changed while it was running, so run again",
    ScorerFailed: "the scorer failed on a holdout case",
    LoadFailed: "`load` failed, so the index may hold false facts until the real documents are loaded",
}


class _Discreet(events.Listener):
    """Lets only progress through, which holds nothing but counts."""

    def __init__(self, outside: events.Listener) -> None:
        super().__init__()
        self._outside = outside

    def progress(self, label: str, total: int) -> AbstractContextManager[Callable[[int], object]]:
        return self._outside.progress(label, total)


def _without_text(bad: BadCases, lane: Lane) -> BadCases:
    """Line numbers and the schema's own names give no holdout away."""
    sayable = [f'"{field}" is missing' for field in lane.schema["required"]]
    problems = {line: "it is not a valid case" for line, _ in bad.faults}
    problems |= {line: start for line, text in reversed(bad.faults) for start in sayable if text.startswith(start)}
    remedy = "check the plain file (a holdout's text is withheld)"
    return BadCases(bad.places, [(line, f"{problem}; {remedy}") for line, problem in problems.items()], bad.unshown)


@contextmanager
def _confined(job: Job, lane: Lane) -> Iterator[None]:
    listener, token = _Discreet(events.listener()), CONFINED.set(True)
    try:
        with events.heard_by(listener):
            yield
    except BadCases as bad:
        raise _without_text(bad, lane) from None
    except BudgetReached:
        raise
    except StaleCases:
        remedy = (
            f"put its plain file in place of the sealed one, run `lanes generate {job.lane.id} --renew`, and seal it"
        )
        raise LanesError(f"{job.name}: the documents have changed under some of its cases; {remedy}") from None
    except Exception as error:
        cause = _CAUSES.get(type(error), f"it met a {type(error).__name__}")
        raise LanesError(f"{job.name}: {cause}; its message is withheld, {_WITHHELD}") from None
    finally:
        CONFINED.reset(token)
    if listener.warnings:
        events.warn(f"{job.name}: the text of {count(len(listener.warnings), 'warning')} is withheld, {_WITHHELD}")


def _cases(job: Job, lane: Lane) -> Cases:
    if job.source.suffix != SEALED_ENDING:
        with _confined(job, lane):
            return loading.load(job.source, lane.schema)
    from lanes.build.holdouts import keys

    stream = keys.unseal(job.source)
    with _confined(job, lane):
        cases = loading.parse(stream, job.source, lane.schema, ending=job.source.with_suffix("").suffix)
        plain = [] if job.external else job.lane.left_plain
        others = [path for path in plain if loading.load(path, lane.schema).sha256() != cases.sha256()]
    if others:
        raise LanesError(
            f"{shown(others[0])} has other cases than {shown(job.source)}; remove the plain file or, "
            "to keep its cases, delete the sealed one and run `lanes seal` again"
        )
    return cases


@contextmanager
def opened(job: Job, lane: Lane) -> Iterator[Cases]:
    cases = _cases(job, lane)
    with _confined(job, lane):
        yield cases


def sealed_report(report: Report) -> bytes:
    return stored.OPEN_CASES + stored.ending(replace(report, sealed=True))


def totals_only(rendered: Rendered) -> Rendered:
    """Built from the fields that may leave, so that one which is added later stays in."""
    content = Spool()
    content.append(sealed_report(rendered.report))
    return Rendered(content, replace(rendered.report, sealed=True), rendered.metrics, rendered.baseline_errors)


def warn_of_plain_text(job: Job) -> None:
    for path in job.lane.left_plain:
        events.warn(f"{shown(path)} is not scored, since the holdout is sealed; move it out of the project")
    if (report := stored.read_if_intact(job.path)) and not report.sealed:
        events.warn(f"{shown(job.path)} is from before the holdout was sealed, and holds its cases; delete it")
