"""What `runtime=`, `lane=`, `version=`, `split=` and the other variables select, as jobs."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lanes.errors import LanesError, suggest
from lanes.project import folders
from lanes.project.config import NLI, Project
from lanes.project.contract import SPLITS
from lanes.project.folders import SEALED_ENDING, LaneFolder
from lanes.types.runtime import Reask, Runtime, names_lane

HOLDOUT_KEY = "LANES_HOLDOUT_KEY"
OPTIONS = ("limit", "stop", "seed", "against")
"""The variables that only some tasks take. A task of the user's may have one of the same name."""
VARIABLES = ("runtime", "lane", "version", "split", "holdout", "scheduler", "reask", *OPTIONS)
_REASKS: Mapping[str, Reask] = {"none": "none", "unseen": "unseen", "all": "all"}


def report_name(runtime: str, lane_id: str, split: str) -> str:
    """A path under results/. `split` may also be "summary"."""
    return f"{runtime}/{lane_id}_{split}.json"


class Job(NamedTuple):
    """One runtime on one split of one lane."""

    runtime: Runtime
    lane: LaneFolder
    split: str
    source: Path
    external: bool = False
    """The cases come from `holdout=PATH`, and the report stays outside the pins and the summary."""

    @property
    def name(self) -> str:
        return f"{self.runtime.name}/{self.lane.id}/{'external' if self.external else self.split}"

    @property
    def place(self) -> str:
        """Where its cases are, whatever the runtime."""
        return f"{self.lane.id}/{self.split}"

    @property
    def report(self) -> str:
        return report_name(self.runtime.name, self.lane.id, "external" if self.external else self.split)

    @property
    def path(self) -> Path:
        return self.lane.layout.results / self.report

    @property
    def private(self) -> bool:
        """No text of its cases or replies may reach a file or the screen."""
        return self.external or self.source.suffix == SEALED_ENDING

    @property
    def locked(self) -> bool:
        """It is sealed and we have no key, so its earlier report stands, not rerun."""
        return not self.external and self.private and not os.environ.get(HOLDOUT_KEY)

    @property
    def runtimes(self) -> list[str]:
        """The names of all that it may ask."""
        return sorted({self.runtime.name, *filter(None, [self.runtime.baseline, self.lane.contract.judge])})

    def judge(self, project: Project) -> Runtime | None:
        """A holdout reaches only a model in our own process, unless the contract allows more."""
        contract = self.lane.contract
        judge = project.runtime(contract.judge) if contract.judge else None
        is_local = judge is not None and judge.kind in (NLI, "transformers")
        return judge if is_local or not self.private or contract.judge_holdout else None


def is_gated(runtime: Runtime, lane: LaneFolder) -> bool:
    return runtime.gate if isinstance(runtime.gate, bool) else names_lane(runtime.gate, lane.id)


class Selection(NamedTuple):
    project: Project
    narrowed: Mapping[str, Sequence[str]]
    """The variables that were given."""
    runtimes: Sequence[Runtime]
    lanes: Sequence[LaneFolder]
    splits: Sequence[str]
    external: Path | None = None
    scheduler: str | None = None
    """The address of a Dask cluster that does the asking."""
    reask: Reask = None
    options: Mapping[str, str] = {}
    """As typed. They are checked when they are read."""

    @property
    def limit(self) -> int | None:
        text = self.options.get("limit")
        if text is not None and not (text.isdecimal() and len(text) < 12 and int(text)):
            raise LanesError(f'limit= is "{text}"; give a number of cases, like limit=20')
        return None if text is None else int(text)

    @property
    def stops_early(self) -> bool:
        if self.options.get("stop", "early") != "early":
            raise LanesError(f'stop= is "{self.options["stop"]}"; write stop=early, or leave it out')
        return "stop" in self.options

    @property
    def seed(self) -> str | None:
        if not self.options.get("seed", "none").strip():
            raise LanesError("seed= is empty; give any text, like seed=1, or leave it out to have one drawn")
        return self.options.get("seed")

    @property
    def against(self) -> str | None:
        if not self.options.get("against", "none").strip():
            raise LanesError("against= is empty; give a git revision, like against=main")
        return self.options.get("against")

    @property
    def pairs(self) -> list[tuple[Runtime, LaneFolder]]:
        return [(runtime, lane) for runtime in self.runtimes for lane in self.lanes if runtime.runs(lane.id)]

    @property
    def jobs(self) -> list[Job]:
        if self.external:
            return [Job(runtime, lane, "holdout", self.external, external=True) for runtime, lane in self.pairs]
        return [
            Job(runtime, lane, split, lane.splits[split])
            for runtime, lane in self.pairs
            for split in self.splits
            if split in lane.splits
        ]

    @property
    def gated(self) -> list[Job]:
        return [job for job in self.jobs if job.split == "public" and is_gated(job.runtime, job.lane)]

    @property
    def never_run(self) -> list[str]:
        """What `lane=` or `version=` asks for, and the `lanes` of every selected runtime leaves out."""
        ids = [lane.id for _, lane in self.pairs]
        asked = [(key, name) for key in ("lane", "version") for name in self.narrowed.get(key, ())]
        return [f"{key}={name}" for key, name in asked if not any(_covers({key: [name]}, id) for id in ids)]

    def covers(self, lane_id: str) -> bool:
        """Whether `lane=` and `version=` let this lane through, whether or not it exists."""
        return _covers(self.narrowed, lane_id)


def _covers(narrowed: Mapping[str, Sequence[str]], id: str) -> bool:
    version = id.partition("/")[2]
    return names_lane(narrowed.get("lane", [id]), id) and version in narrowed.get("version", [version])


def check_known(what: str, names: Iterable[str], known: Collection[str], where: str = "") -> None:
    for name in names:
        if name not in known:
            raise LanesError(f'{where}there is no {what} "{name}"; {suggest(name, known)}')


def _check_gate(runtime: Runtime, ids: Sequence[str]) -> None:
    for name in () if isinstance(runtime.gate, bool) else runtime.gate:
        if not any(runtime.runs(id) for id in ids if names_lane([name], id)):
            raise LanesError(
                f'{runtime.where}: `gate` names "{name}", which `lanes` leaves out, so it would never be run; '
                "add it to `lanes`, or remove it from `gate`"
            )


def _external(path: str, narrowed: Mapping[str, Sequence[str]], ids: Sequence[str]) -> Path:
    if len(ids) != 1 or list(narrowed.get("split", ["holdout"])) != ["holdout"]:
        raise LanesError("holdout=PATH scores one lane's holdout; give lane=NAME and version=V with it, and no split=")
    file = Path(path).expanduser().absolute()
    if not file.is_file():
        raise LanesError(f"holdout={path}: there is no such file; give its path from the project's root")
    return file


def default_runtimes(project: Project, ids: Sequence[str]) -> Sequence[str]:
    """A runtime that is only there to judge is not measured, and so does not cost a call for every case."""
    judges = set()
    for id in ids if len(project.defaults) > 1 else ():
        with suppress(LanesError):  # a lane that is not selected may be broken
            judges.add(folders.load(project.layout, id).contract.judge)
    return [name for name in project.defaults if name in project.chosen or name not in judges] or project.defaults


def select(project: Project, variables: Mapping[str, str]) -> Selection:
    check_known("variable", variables, VARIABLES)
    narrowed = {
        name: list(dict.fromkeys(part.strip() for part in value.split(",")))
        for name, value in variables.items()
        if name in ("runtime", "lane", "version", "split")
    }
    if not variables.get("scheduler", "tcp://").startswith(("tcp://", "tls://")):
        raise LanesError("scheduler= takes the address of a Dask scheduler, like scheduler=tcp://127.0.0.1:8786")
    if "reask" in variables and variables["reask"] not in _REASKS:
        raise LanesError(f'reask= is "{variables["reask"]}"; {suggest(variables["reask"], _REASKS)}')
    ids = folders.lane_ids(project.layout)
    known = {*ids, *(id.partition("/")[0] for id in ids)}
    for runtime in project.runtimes.values():
        check_known("lane", runtime.lanes or (), known, f"{runtime.where}: `lanes`: ")
        check_known("lane", () if isinstance(runtime.gate, bool) else runtime.gate, known, f"{runtime.where}: `gate`: ")
        _check_gate(runtime, ids)
    check_known("runtime", narrowed.get("runtime", ()), project.runtimes)
    check_known("lane", narrowed.get("lane", ()), known)
    check_known("split", narrowed.get("split", ()), SPLITS)
    versions = {id.partition("/")[2] for id in ids if names_lane(narrowed.get("lane", [id]), id)}
    check_known("version", narrowed.get("version", ()), versions)
    runtimes = narrowed.get("runtime") or default_runtimes(project, ids)
    ids = [id for id in ids if _covers(narrowed, id)]
    for name in narrowed.get("lane", ()):
        if not any(names_lane([name], id) for id in ids):
            raise LanesError(f'lane "{name}" has no version {" or ".join(narrowed["version"])}; leave one of them out')
    external = _external(variables["holdout"], narrowed, ids) if "holdout" in variables else None
    lanes = [folders.load(project.layout, id) for id in ids]
    for contract in (lane.contract for lane in lanes if lane.contract.judge):
        check_known("runtime", [str(contract.judge)], {NLI, *project.runtimes}, f"{contract.where}: `judge`: ")
    return Selection(
        project,
        narrowed,
        [project.runtimes[name] for name in runtimes],
        lanes,
        ["holdout"] if external else [split for split in SPLITS if split in narrowed.get("split", SPLITS)],
        external,
        variables.get("scheduler"),
        _REASKS.get(variables.get("reask", "")),
        {name: variables[name] for name in OPTIONS if name in variables},
    )
