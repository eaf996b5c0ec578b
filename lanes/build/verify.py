"""`doit verify`: audits results/ against the pins, and against asking everything again. Writes nothing."""

from itertools import count as counter

from lanes.asking.accounts import Accounts
from lanes.asking.asker import Order, ask_afresh
from lanes.asking.inquiry import Answers, Inquiry
from lanes.build import rescoring
from lanes.build.measure import measure, prepared
from lanes.build.problems import Problem, empty_public, judge_errors, missing_cases
from lanes.project import git
from lanes.project.contract import SPLITS
from lanes.project.selection import Job, Selection, report_name
from lanes.reports import mismatch, pins, stored, summary
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.observer import Observer
from lanes.system import disk, events
from lanes.system.text import count
from lanes.types.runtime import Runtime


class Verification:
    """What `hashes` and `rerun` have found."""

    def __init__(self, selection: Selection, accounts: Accounts) -> None:
        self._selection, self._project, self._accounts = selection, selection.project, accounts
        self.results = selection.project.results
        self._pins = pins.read(self._project.results)
        self._seeds = counter(3, 2)  # the build uses 1 and 2; each further seed is another chance to expose set order
        self._observer = Observer(str(self._project.root), FileDigests(), self._project.layout.outputs)
        self.problems = missing_cases(selection)
        self.compared: set[str] = set()
        self.mismatches: dict[str, list[str]] = {}
        """By path under results/."""
        self.notes: dict[str, None] = {}
        self.not_rerun: dict[str, None] = {}
        """The runtimes that have a report for which they were not asked again."""

    @property
    def exit_code(self) -> int:
        return 2 if self.problems or not self.compared else 1 if self.mismatches else 0

    def _differs(self, name: str, text: str) -> None:
        self.mismatches.setdefault(name, []).append(text)

    def _note_sealed(self, job: Job) -> None:
        hashed = job.report in self.compared and job.path.exists()
        checked = "only its hash was checked" if hashed else "it was not checked"
        self.notes[f"{job.name}: sealed and not rerun; {checked}."] = None

    def _jobs(self) -> list[Job]:
        """A sealed holdout that has never been scored leaves nothing to check without its key."""
        jobs = self._selection.jobs
        return [job for job in jobs if not job.locked or job.path.exists() or job.report in self._pins]

    def _needs_pin(self, runtime: str) -> bool:
        known = self._project.runtimes.get(runtime)
        return known is None or known.deterministic

    def _hash(self, name: str, *, needs_pin: bool) -> None:
        path, pin = self._project.results / name, self._pins.get(name)
        if not name.endswith("_summary.json"):
            stored.read_if_intact(path)  # refuses a newer format by name
        digest = stored.sha256(path)
        if needs_pin and (digest or pin):
            self.compared.add(name)
        if digest is None and any(job.locked and job.report == name for job in self._selection.jobs):
            self._differs(name, "it is missing; restore it, or run `doit` with the holdout's key")
        elif digest is None:
            self._differs(name, "it is missing; `doit` builds it")
        elif needs_pin and pin is None:
            self._differs(name, "it is not pinned; `doit pin` accepts it")
        elif needs_pin and pin and pin.sha256 != digest:
            self._differs(name, "it differs from its pin; `doit` rebuilds it, and `doit pin` accepts a change")

    def _chosen_pins(self) -> dict[str, pins.Pin]:
        """Those of runtimes that are not run by default count too, as they do for `sha256sum -c`."""
        selection = self._selection
        return {
            name: pin
            for name, pin in self._pins.items()
            if pin.runtime in selection.narrowed.get("runtime", [pin.runtime]) and selection.covers(pin.lane_id)
            if len(selection.splits) == len(SPLITS) or pin.split in selection.splits
        }

    def hashes(self) -> None:
        selection, jobs = self._selection, self._jobs()
        needs_pin = {job.report: job.runtime.deterministic for job in jobs}
        whole = len(selection.splits) == len(SPLITS)
        for runtime, lane in selection.pairs if whole else ():
            name = report_name(runtime.name, lane.id, "summary")
            needs_pin[name] = runtime.deterministic
            content = disk.read(self._project.results / name)
            unpinned = content is not None and not runtime.deterministic
            if unpinned and content != summary.render(self._project.results, runtime.name, lane.id):
                self._differs(name, "it does not agree with the reports beside it; `doit` rebuilds it")
        for name, pin in self._chosen_pins().items():
            needs_pin.setdefault(name, self._needs_pin(pin.runtime))
        for name in sorted(needs_pin):
            self._hash(name, needs_pin=needs_pin[name])
        for runtime, lane in selection.pairs:
            for split in set(selection.splits) - {"public", *lane.splits}:
                if (name := report_name(runtime.name, lane.id, split)) in self._pins and name not in self.mismatches:
                    remedy = "restore them, or delete it and run `doit pin`"
                    self._differs(name, f"it is pinned, but its cases are gone; {remedy}")
        for job in jobs:
            if job.locked:
                self._note_sealed(job)
            elif job.split == "public" and not job.source.stat().st_size:
                self.problems += empty_public(job, 0)
            elif report := stored.read_if_intact(job.path):
                self.problems += empty_public(job, report.n)
        for text in git.ignored_evidence(self._project.layout, (job.path for job in jobs)):
            events.warn(text)
        events.note(
            f"Checked {count(sum(needs_pin.values()), 'file')} against {disk.shown(self._project.results / pins.FILE)}."
        )

    def _note_judge(self, judge: Runtime) -> None:
        did = "was asked again" if judge.deterministic else "is not deterministic, so its recorded verdicts were reused"
        self.notes[f"The judge {judge.name} {did}."] = None

    def _rerun(self, job: Job) -> None:
        def ask(inquiry: Inquiry) -> Answers:
            if inquiry.judges or (job.runtime.deterministic and inquiry.runtime.deterministic):
                order = Order(next(self._seeds), backwards=True)
                inquiry = inquiry._replace(subject=f"{job.name}, again")  # it is no part of the report's cost
                return ask_afresh(inquiry, self._observer, self._accounts, self._selection.scheduler, order)
            self.notes[f"{inquiry.runtime.name}: scoring verified, runtime not rerun."] = None
            self.not_rerun[inquiry.runtime.name] = None
            return rescoring.replies(stored.rows(job.path), inquiry, is_function=bool(report and report.is_text_only))

        report = stored.read_if_intact(job.path)  # refuses a newer format by name
        with prepared(self._project, job) as work:
            self.problems += empty_public(job, len(work.cases))
            if not job.path.exists():
                self.mismatches.setdefault(job.report, ["it is missing; `doit` builds it"])
                return
            self.compared.add(job.report)
            try:
                is_recorded = work.judge and not work.judge.deterministic
                again = measure(work, ask, rescoring.rulings(stored.rows(job.path)) if is_recorded else None).rendered
            except stored.DamagedReport as error:
                self._differs(job.report, error.problem)
                return
        if job.split == "public" and again.report.errors:
            self.problems.append(Problem(job.name, f"it has {count(again.report.errors, 'runtime error')}"))
        if work.judge and again.report.judged:
            self._note_judge(work.judge)
        if job.split == "public":
            self.problems += judge_errors(job, again.report.judge_errors)
        if again.sha256() == stored.sha256(job.path):
            events.note(f"ok {job.name}: {count(again.report.n, 'case')}, the same bytes")
        else:
            pin = self._pins.get(job.report)
            self._differs(job.report, mismatch.explain(job.path, again, pin.sha256 if pin else None))

    def _note_unselected(self) -> None:
        selected = {(runtime.name, lane.id) for runtime, lane in self._selection.pairs}
        for pin in self._chosen_pins().values():
            runtime = self._project.runtimes.get(pin.runtime)
            if (pin.runtime, pin.lane_id) not in selected:
                why = "no such runtime is set up" if runtime is None else "its `lanes` leaves that lane out"
                if runtime and runtime.runs(pin.lane_id):
                    why = f"`doit verify runtime={pin.runtime}` does that"
                self.notes[f"{pin.runtime} on {pin.lane_id}: pinned, and not rerun; {why}."] = None
                self.not_rerun[pin.runtime] = None

    def rerun(self) -> None:
        self._note_unselected()
        for job in self._jobs():
            baseline = self._project.runtimes[job.runtime.baseline or job.runtime.name]
            asked = (job.runtime, baseline, job.judge(self._project) or baseline)
            if job.locked or (job.private and not all(runtime.deterministic for runtime in asked)):
                self._note_sealed(job)
            else:
                self._rerun(job)
