"""Whether a report is current, from content alone, and why not.

A build that stops leaves the last good report in place, and a fresh clone has the committed one. So nothing takes a
report's own verdict on trust. Nothing here asks a runtime or imports a scorer of the user's.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from lanes.build import stamps, unfinished
from lanes.build.stamps import RuntimeVersion, Stamp
from lanes.cache import dates, packs, records
from lanes.cases import loading
from lanes.project import reviews
from lanes.project.config import Project
from lanes.project.folders import CONTRACT
from lanes.project.resolve import like_lane
from lanes.project.scorer import ANY_CASE
from lanes.project.selection import Job
from lanes.reports import stored
from lanes.reports.report import Report
from lanes.reports.rows import not_measured, offered
from lanes.runtimes.declared import declared, differing
from lanes.runtimes.kinds import is_reasked
from lanes.runtimes.versions import digests
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.observer import Observer, summarise
from lanes.types.runtime import Reask


class Cause(Enum):
    CASES = auto()
    """The case file has changed."""
    REVIEWS = auto()
    """So has the file of reviews."""
    CHANGED = auto()
    """So has something else that the report was made from, or the report itself."""
    NEVER_BUILT = auto()
    """The cache has no stamp for it."""
    LEFT_OVER = auto()
    """Its runtime or its cases are gone, so no build makes it again."""
    UNCHECKED = auto()
    """The cache cannot vouch for its replies."""
    LOCKED = auto()
    """It is a sealed holdout's, and the key is not here."""
    UNSEEN = auto()
    """Its runtime is unseen, and this command would ask it again."""
    DUE = auto()
    """Nothing stands against it, and yet a build makes it again."""


class Reason(NamedTuple):
    cause: Cause
    text: str


class State(StrEnum):
    """How far a reader can trust a report."""

    CURRENT = ""
    NOT_CHECKED = "not checked"
    NOT_RERUN = "not rerun"
    OUT_OF_DATE = "out of date"


_STATES = {
    State.OUT_OF_DATE: (Cause.CASES, Cause.REVIEWS, Cause.CHANGED),
    State.NOT_RERUN: (Cause.LOCKED,),
    State.NOT_CHECKED: (Cause.NEVER_BUILT, Cause.LEFT_OVER, Cause.UNCHECKED),
}
_CHANGED_INPUTS = {
    "cases": "the case file changed",
    "contract": f"{CONTRACT} changed",
    "scoring": "`signals`, `deterministic` or `baseline` changed",
    "lanes": "lanes itself changed",
    "samples": "`samples` changed",
    "scorer": "the scorer changed",
    "documents": "the documents or their edits changed",
    "reviews": f"{reviews.FILE} changed",
}


class Status(NamedTuple):
    reasons: Sequence[Reason] = ()
    """Why a build would make the report again. Empty when it is fresh."""
    stamp: Stamp | None = None

    @staticmethod
    def because(cause: Cause, text: str = "") -> "Status":
        return Status([Reason(cause, text)])

    def has(self, *causes: Cause) -> bool:
        return any(reason.cause in causes for reason in self.reasons)

    def has_only(self, cause: Cause) -> bool:
        return {reason.cause for reason in self.reasons} == {cause}

    def without(self, cause: Cause) -> "Status":
        return self._replace(reasons=[reason for reason in self.reasons if reason.cause is not cause])

    @property
    def state(self) -> State:
        return next((state for state, causes in _STATES.items() if self.has(*causes)), State.CURRENT)

    @property
    def why(self) -> str:
        """The reasons for its state, or else why it is due."""
        causes = _STATES.get(self.state, tuple(Cause))
        return "; ".join(dict.fromkeys(reason.text for reason in self.reasons if reason.cause in causes))

    def with_cases(self, text: str) -> "Status":
        """With more to say of how they changed."""
        return self._replace(reasons=[Reason(it.cause, text) if it.cause is Cause.CASES else it for it in self.reasons])


def observer_of(project: Project) -> Observer:
    remembered = FileDigests(records.read(project.cache, records.DIGESTS))
    return Observer(str(project.root), remembered, project.layout.outputs)


def _contradictions(job: Job, report: Report) -> list[Reason]:
    """What the report itself shows to have changed, with no stamp to go by."""
    lane = like_lane(job.lane)
    now = {**(lane.thresholds if lane else {}), **job.lane.contract.thresholds}
    then = {name: it.threshold for name, it in report.thresholds.items() if name in report.metrics}
    resting = {metric.name for metric in lane.metrics if metric.rests_on} if lane else set()
    now = {name: it for name, it in now.items() if name in report.metrics or name not in resting}
    lacking = {name: it for name, it in report.not_measured.items() if name not in resting}
    cases = loading.load(job.source, lane.schema if lane else ANY_CASE)
    is_function = job.runtime.signals_assumed and report.is_text_only  # or a factory, which only a build can tell
    gives = offered(job.runtime._replace(signals=frozenset()) if is_function else job.runtime)
    changed = {
        "the cases changed": cases.sha256() != report.cases_sha256,
        "the thresholds changed": {name: (it.bound, float(it.value)) for name, it in now.items()}
        != {name: (it.bound, float(it.value)) for name, it in then.items()},
        "`risk` changed": report.sample and report.sample.risk != job.lane.contract.risk,
        "`samples` changed": report.samples != job.runtime.samples,
        "`signals` or `deterministic` changed": lane and not_measured(lane, gives) != lacking,
    }
    return [Reason(Cause.CHANGED, text) for text, holds in changed.items() if holds]


class Freshness:
    """Looks at each runtime once. Make a new one to look again."""

    def __init__(self, project: Project, observer: Observer | None = None, exempt: Collection[str] = ()) -> None:
        """`exempt` names the inputs that the runtimes themselves have written during this command."""
        self.project, self._observer, self._exempt = project, observer or observer_of(project), exempt
        self._declared: dict[str, dict[str, str]] = {}
        self._changes: dict[tuple[str, str, str], Reason | None] = {}

    def inputs(self, job: Job) -> dict[str, str]:
        """The digests of all that a report is made from, apart from its replies."""
        runtime, digest, reviewed = job.runtime, self._observer.files.of, job.lane.path / reviews.FILE
        scoring = [sorted(runtime.signals), runtime.signals_assumed, runtime.deterministic, runtime.baseline]
        inputs = {
            "cases": job.source.suffix + digest(str(job.source)),
            "contract": digest(str(job.lane.path / CONTRACT)),
            "scoring": digests.of_value(scoring),
            "lanes": self._observer.own_code(""),
            "samples": str(runtime.samples),
            "reviews": digest(str(reviewed)) if reviewed.exists() else "",
            "scorer": "",
        }
        if scorer := job.lane.contract.scorer:  # a build always runs it, but a view must be able to tell
            module = self.project.root / scorer.replace(".", "/")
            inputs["scorer"] = digest(f"{module}.py") + digest(f"{module}/__init__.py")
        if folder := job.lane.contract.documents:
            from lanes.documents.folder import Documents

            edits = [digest(str(job.lane.splits[split])) for split in job.lane.unsealed if not job.private]
            inputs["documents"] = digests.of_value([Documents(self.project.layout, folder).digest, edits])
        return inputs

    def _runtime_change(self, name: str, version: RuntimeVersion) -> Reason | None:
        cache = self.project.cache
        if name not in self._declared:
            self._declared[name] = declared(self.project.runtime(name), self._observer)
        if packs.version_hash(self._declared[name]) != version.declared:
            before = packs.recall(cache, version.declared, f"{version.declared}.declared")
            what = f": {summarise(differing(before, self._declared[name]))}" if before else ""
            return Reason(Cause.CHANGED, f"changed{what}")
        traced = packs.recall(cache, version.declared, f"{version.manifest}.manifest")
        if traced is None:
            return Reason(Cause.UNCHECKED, "has no replies in the cache")
        changed = [name for name in self._observer.changed(traced) if name not in self._exempt]
        return Reason(Cause.CHANGED, f"changed: {summarise(changed)}") if changed else None

    def version(self, job: Job) -> str:
        """The declared hash of the job's runtime, and the traced one if its report was made under that."""
        stamp, name = stamps.read(job), job.runtime.name
        used = stamp and stamp.runtimes.get(name)
        traced = used.manifest if used and not self._runtime_change(name, used) else "when it is next asked"
        return f"declared {packs.version_hash(declared(job.runtime, self._observer))}, traced {traced}"

    def changes(self, job: Job, inputs: Mapping[str, str], versions: Mapping[str, RuntimeVersion]) -> Iterator[Reason]:
        """What is different now from when these were recorded."""
        now = self.inputs(job)
        changed = [name for name in now if inputs.get(name) != now[name]]
        if "lanes" in changed:  # another version may record other inputs, and digest the same settings otherwise
            changed = [name for name in changed if name == "lanes" or (name in inputs and name != "scoring")]
        for name in changed:
            yield Reason(
                {"cases": Cause.CASES, "reviews": Cause.REVIEWS}.get(name, Cause.CHANGED), _CHANGED_INPUTS[name]
            )
        roles = {job.lane.contract.judge: "judge", job.runtime.baseline: "baseline", job.runtime.name: "runtime"}
        for name, version in versions.items():
            if name in roles and version.manifest:
                key = name, version.declared, version.manifest
                if key not in self._changes:
                    self._changes[key] = self._runtime_change(name, version)
                if change := self._changes[key]:
                    yield Reason(change.cause, f"{roles[name]} {change.text}")

    def _outlived(self, job: Job, stamp: Stamp, reask: Reask) -> Iterator[Reason]:
        """Why replies will not do, though their runtime seems the same."""
        cache = self.project.cache
        for name in filter(job.runtimes.__contains__, stamp.runtimes):
            runtime, version = self.project.runtime(name), stamp.runtimes[name]
            if not dates.is_within(version.oldest, runtime.max_age):
                yield Reason(Cause.UNCHECKED, f"replies of {name} are older than its `max_age`")
            if is_reasked(runtime, version.unseen, reask, is_measured=name == job.runtime.name):
                unseen = Reason(Cause.UNSEEN, "its runtime is unseen, so every build asks it again")
                yield Reason(Cause.DUE, f"reask={reask}") if reask else unseen
            elif stamp.made < packs.last_replaced(cache, version.declared):
                yield Reason(Cause.DUE, f"{name} has been asked again since")
            elif version.oldest < packs.runs(cache, version.declared).get(job.name, dates.UNDATED):
                yield Reason(Cause.DUE, "its latest run was cut short")

    def status(self, job: Job, reask: Reask = None, stamp: Stamp | None = None) -> Status:
        """By this stamp, or else by the one in the cache."""
        if job.locked and not stamp:
            return Status.because(Cause.LOCKED)
        if job.private and not stamp:
            return Status.because(Cause.UNCHECKED, "a holdout's replies are never cached")
        if not (stamp := stamp or stamps.read(job)):
            return Status.because(Cause.NEVER_BUILT, "not in the cache")
        reasons = list(self.changes(job, stamp.inputs, stamp.runtimes))
        if stored.sha256(job.path) != stamp.sha256:
            reasons.append(
                Reason(Cause.CHANGED, "the report was edited" if job.path.exists() else "the report is missing")
            )
        if stamp.incomplete:
            reasons.append(Reason(Cause.DUE, stamp.incomplete))
        return Status([*reasons, *self._outlived(job, stamp, reask)], stamp)

    def status_of_report(self, job: Job, report: Report) -> Status:
        """For a reader. A build needs less, since it makes again whatever it cannot vouch for."""
        status = self.status(job, "none")
        if status.has(Cause.NEVER_BUILT):
            unknown = Reason(Cause.NEVER_BUILT, "the cache has no record of the runtime that made it")
            status = Status([*_contradictions(job, report), unknown])
        if status.state is not State.OUT_OF_DATE and job.name in unfinished.jobs(self.project.cache):
            return Status.because(Cause.CHANGED, "the last build stopped before it had made it again")
        return status
