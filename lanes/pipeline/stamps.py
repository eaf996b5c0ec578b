"""Decides whether a report is fresh from content alone, and says why not.

A stamp records all that one report was made from, and the report's digest.
"""

import json
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lanes.asking.inquiry import Usage
from lanes.cache import dates, records, shelf
from lanes.project import reviews
from lanes.project.config import Project
from lanes.project.folders import CONTRACT
from lanes.project.selection import Job
from lanes.reports import stored
from lanes.reports.writing import Measured
from lanes.runtimes.declared import declared, differing
from lanes.runtimes.kinds import is_reasked, unseen_causes
from lanes.system.text import count
from lanes.types.runtime import Reask, Runtime
from lanes.versions import digests
from lanes.versions.digests import FileDigests
from lanes.versions.observer import Observer, summarise


class Stamp(NamedTuple):
    inputs: Mapping[str, str]
    runtimes: Mapping[str, Mapping[str, Any]]
    """For the runtime, its baseline and the judge: "declared", "manifest", "conversations", "oldest", "unseen"."""
    sha256: str
    incomplete: str
    """Why the report must be made again even if nothing changes."""
    metrics: list[str]
    failures: list[dict[str, Any]]
    made: int = dates.UNDATED
    unread: Sequence[str] = ()
    """The fields of its cases that the lane does not read."""
    flaky: Sequence[tuple[str, int]] = ()


def _name(job: Job) -> str:
    return f"stamps/{job.report.removesuffix('.json')}.record"


def versions_used(usages: Iterable[Usage]) -> dict[str, dict[str, Any]]:
    runtimes: dict[str, dict[str, Any]] = {}
    made = dates.now()
    for usage in usages:
        earlier = runtimes.get(usage.runtime.name, {})
        oldest = min(earlier.get("oldest", made), made if usage.oldest is None else usage.oldest)
        runtimes[usage.runtime.name] = {
            "declared": shelf.version_hash(usage.declared),
            "manifest": usage.manifest,
            "conversations": earlier.get("conversations", 0) + usage.asked + usage.cached,
            "oldest": oldest,
            "unseen": unseen_causes(usage.runtime, usage.traced, undated=oldest == dates.UNDATED),
        }
    return runtimes


def of(job: Job, measured: Measured, inputs: Mapping[str, str], sha256: str, unread: Sequence[str]) -> Stamp:
    report, runtimes, made = measured.report, versions_used(measured.usages), dates.now()
    incomplete = {
        "the last run had errors": bool(
            report.head["errors"] or report.baseline_errors or "judge_errors" in report.head
        ),
        "its replies could not be cached": not all(used["manifest"] for used in runtimes.values()),
        "a scorer of your own is always run": job.lane.contract.scorer is not None,
    }
    reason = next((text for text, holds in incomplete.items() if holds), "")
    return Stamp(inputs, runtimes, sha256, reason, report.metrics, report.failures, made, unread, report.flaky)


def write(job: Job, stamp: Stamp, fingerprints: "array[int]") -> None:
    if job.private:  # a fingerprint could confirm a guessed case, and an older stamp would hold failing rows
        return remove(job)
    records.write(
        job.lane.layout.cache, _name(job), json.dumps(stamp._asdict()).encode() + b"\n" + fingerprints.tobytes()
    )


def read(job: Job) -> tuple[Stamp | None, bytes]:
    """The stamp, and the fingerprints of its cases."""
    fields, _, fingerprints = (records.read(job.lane.layout.cache, _name(job)) or b"").partition(b"\n")
    try:
        return Stamp(**json.loads(fields)), fingerprints
    except (ValueError, TypeError):
        return None, b""


def unseen_causes_of(job: Job) -> list[str]:
    """Of its runtime, as far as its kind and its last report show."""
    stamp = read(job)[0]
    used = stamp.runtimes.get(job.runtime.name) if stamp else None
    return list(used["unseen"]) if used else unseen_causes(job.runtime, (), undated=False)


def is_unseen(job: Job) -> bool:
    """Whether every build asks its runtime again."""
    return is_reasked(job.runtime, unseen_causes_of(job), None)


def remove(job: Job) -> None:
    records.remove(job.lane.layout.cache, _name(job))


_SCORING, _UPGRADED = "`signals`, `deterministic` or `baseline` changed", "lanes itself changed"
CASES_CHANGED = "the case file changed"
NEVER_BUILT = "not in the cache"
UNSEEN = "its runtime is unseen, so every build asks it again"
UNCACHED = "has no replies in the cache"


def cases_changed(before: bytes, now: "array[int]") -> str:
    old = array("I", before)
    start = next((at for at, pair in enumerate(zip(old, now, strict=False)) if pair[0] != pair[1]), 0)
    stop = next(
        (at for at, pair in enumerate(zip(old[:start:-1], now[:start:-1], strict=False)) if pair[0] != pair[1]), 0
    )
    gone, new = set(old[start : len(old) - stop]), set(now[start : len(now) - stop])
    changed = max(len(gone - new), len(new - gone))
    return f"{count(changed, 'case')} changed" if changed else "the case file changed, but no case did"


def observer_of(project: Project) -> Observer:
    return Observer(
        str(project.root), FileDigests(records.read(project.cache, records.DIGESTS)), project.layout.outputs
    )


class Freshness:
    """Looks at each runtime once. Make a new one to look again."""

    def __init__(self, project: Project, observer: Observer | None = None, exempt: Collection[str] = ()) -> None:
        """`exempt` names the inputs that the runtimes themselves have written during this command."""
        self.project, self._observer, self._exempt = project, observer or observer_of(project), exempt
        self._declared: dict[str, dict[str, str]] = {}
        self._verdicts: dict[tuple[str, str, str], str] = {}

    def inputs(self, job: Job) -> dict[str, str]:
        """By what to say when each differs."""
        runtime, reviewed = job.runtime, job.lane.path / reviews.FILE
        scoring = [sorted(runtime.signals), runtime.signals_assumed, runtime.deterministic, runtime.baseline]
        inputs = {
            CASES_CHANGED: job.source.suffix + self._observer.files.of(str(job.source)),
            f"{CONTRACT} changed": self._observer.files.of(str(job.lane.path / CONTRACT)),
            _SCORING: digests.of_value(scoring),
            _UPGRADED: self._observer.own_code(""),
        }
        if runtime.samples > 1:
            inputs["`samples` changed"] = str(runtime.samples)
        if scorer := job.lane.contract.scorer:  # a build always runs it, but a view must be able to tell
            module = self.project.root / scorer.replace(".", "/")
            sources = (f"{module}.py", f"{module}/__init__.py")
            inputs["the scorer changed"] = "".join(map(self._observer.files.of, sources))
        if reviewed.exists():
            inputs[f"{reviews.FILE} changed"] = self._observer.files.of(str(reviewed))
        return inputs

    def version(self, job: Job) -> str:
        """The declared hash of the job's runtime, and the traced one if its report was made under that."""
        now, (stamp, _) = shelf.version_hash(declared(job.runtime, self._observer)), read(job)
        used = stamp.runtimes.get(job.runtime.name, {}) if stamp else {}
        is_traced = used.get("declared") == now and not self._runtime_changed(job.runtime.name, now, used["manifest"])
        return f"declared {now}, traced {used['manifest'] if is_traced else 'when it is next asked'}"

    def _runtime_changed(self, name: str, shelf_name: str, manifest: str) -> str:
        if name not in self._declared:
            self._declared[name] = declared(self.project.runtime(name), self._observer)
        if shelf.version_hash(self._declared[name]) != shelf_name:
            before = shelf.recall(self.project.cache, shelf_name, f"{shelf_name}.declared")
            return f"changed: {summarise(differing(before, self._declared[name]))}" if before else "changed"
        traced = shelf.recall(self.project.cache, shelf_name, f"{manifest}.manifest")
        if traced is None:
            return UNCACHED
        changed = [name for name in self._observer.changed(traced) if name not in self._exempt]
        return f"changed: {summarise(changed)}" if changed else ""

    def changes_since(self, job: Job, inputs: Mapping[str, str], runtimes: Mapping[str, Any]) -> list[str]:
        reasons = differing(inputs, self.inputs(job))
        if _UPGRADED in reasons and _SCORING in reasons:  # another version may digest the same settings otherwise
            reasons.remove(_SCORING)
        roles = {job.lane.contract.judge: "judge", job.runtime.baseline: "baseline", job.runtime.name: "runtime"}
        for name, used in runtimes.items():
            if name in roles and used["manifest"]:
                version = (name, used["declared"], used["manifest"])
                if version not in self._verdicts:
                    self._verdicts[version] = self._runtime_changed(*version)
                if self._verdicts[version]:
                    reasons.append(f"{roles[name]} {self._verdicts[version]}")
        return reasons

    def changes(self, job: Job, stamp: Stamp) -> list[str]:
        """What is different now from when the report was made."""
        reasons = self.changes_since(job, stamp.inputs, stamp.runtimes)
        if stored.sha256(job.path) != stamp.sha256:
            reasons.append("the report was edited" if job.path.exists() else "the report is missing")
        return reasons

    def _used(self, job: Job, stamp: Stamp) -> Iterator[tuple[Runtime, Mapping[str, Any]]]:
        names = (job.runtime.name, job.runtime.baseline, job.lane.contract.judge)
        return ((self.project.runtime(name), used) for name, used in stamp.runtimes.items() if name in names)

    def expired(self, job: Job, stamp: Stamp) -> list[str]:
        return [
            f"replies of {runtime.name} are older than its `max_age`"
            for runtime, used in self._used(job, stamp)
            if not dates.is_within(used["oldest"], runtime.max_age)
        ]

    def _asked_again(self, job: Job, stamp: Stamp, reask: Reask) -> Iterator[str]:
        for runtime, used in self._used(job, stamp):
            if is_reasked(runtime, used["unseen"], reask, is_measured=runtime.name == job.runtime.name):
                yield f"reask={reask}" if reask else UNSEEN
            elif stamp.made < shelf.last_replaced(self.project.cache, used["declared"]):
                yield f"{runtime.name} has been asked again since"
            elif used["oldest"] < shelf.runs(self.project.cache, used["declared"]).get(job.name, dates.UNDATED):
                yield "its latest run was cut short"

    def reasons(self, job: Job, stamp: Stamp | None, reask: Reask = None) -> list[str]:
        """Why the job must run. Empty when its report is fresh."""
        if job.private:
            return ["a holdout's replies are never cached"]
        if stamp is None:
            return [NEVER_BUILT]
        if changes := self.changes(job, stamp):
            return changes
        due = [stamp.incomplete, *self.expired(job, stamp), *self._asked_again(job, stamp, reask)]
        return list(filter(None, dict.fromkeys(due)))
