"""`doit lint`: faults that stop a build are errors, and what weakens the evidence is a warning."""

from collections.abc import Iterable, Iterator, Mapping

from lanes.build import exporting, gate, omissions
from lanes.build.omissions import Omission
from lanes.cache.packs import key_of
from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.errors import LanesError
from lanes.project import git
from lanes.project.folders import SEALED_ENDING, LaneFolder
from lanes.project.resolve import lane_of, reviews_of
from lanes.project.review_keys import of_case
from lanes.project.reviews import FILE, Review
from lanes.project.selection import Selection
from lanes.reports.rows import not_measured, offered
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.text import clip
from lanes.types.lane import Lane
from lanes.types.runtime import Request

_WARNINGS_SHOWN = 200


def _warnings(
    folder: LaneFolder, lane: Lane, splits: dict[str, Cases], reviewed: Mapping[str, Review]
) -> Iterator[str]:
    first_seen: dict[bytes, str] = {}
    for split, cases in splits.items():
        for line, case in zip(cases.lines, cases, strict=True):
            problems = list(lane.warnings(case))
            if flag := reviewed.get(of_case(case)) if reviewed else None:
                note = f': "{clip(str(flag["note"]))}"' if flag.get("note") else ""
                problems.append(f"a reviewer flagged it{note}; mend the case, or delete that line of {FILE}")
            keys = [key_of(Request(it.turns)) for it in lane.conversations(case)]
            for other in sorted({first_seen.setdefault(key, split) for key in keys} - {split}):
                problems.append(f"its conversation is also in {other}; keep it in one split")
            yield from (f'{shown(folder.splits[split])}:{line}: case "{case["id"]}": {text}' for text in problems)


def _omissions(selection: Selection, folder: LaneFolder, lane: Lane, splits: dict[str, Cases]) -> Iterator[Omission]:
    for split, cases in splits.items():
        yield from omissions.of_fields(folder, split, cases.unread)
    if lane.cluster and "public" in splits:
        is_filled = any(case.get(lane.cluster) not in (None, "") for case in splits["public"])
        yield from omissions.of_cluster(folder, is_filled=is_filled)
    measurable = set(folder.contract.ungated)
    if measurable:
        measurable.difference_update(lane.built_in_metrics)
        checks = map(lane.checks_on_error, splits.get("public", ()))
        measurable |= {metric for it in checks for metric, check in it.items() if check is not None}
    yield from omissions.of_thresholds(folder, has_any=bool(lane.thresholds or lane.floors), measurable=measurable)
    for runtime in (runtime for runtime, paired in selection.pairs if paired == folder):
        for metric, lacks in not_measured(lane, offered(runtime)).items():
            if metric in lane.thresholds:
                text = gate.unmeasured_text(runtime, metric, lacks)
                yield Omission(f"{runtime.name} on {folder.id}", text, deliberate=True)


def lint(selection: Selection) -> tuple[int, int]:
    """How many cases it checked, and how many warnings it found."""
    errors: list[str] = []
    checked = warnings = 0

    def warn(text: str) -> None:
        nonlocal warnings
        warnings += 1
        if warnings <= _WARNINGS_SHOWN:
            events.warn(text)

    def name(left_out: Iterable[Omission]) -> None:
        for it in left_out:
            (events.note if it.deliberate else warn)(f"{it.subject}: {it.text}")

    name(omissions.of_project(selection))
    for text in git.ignored_evidence(
        selection.project.layout, (path for lane in selection.lanes for path in lane.splits.values())
    ):
        warn(text)
    for folder in selection.lanes:
        lane, splits, reviewed = lane_of(folder), {}, {}
        try:
            reviewed = reviews_of(folder, lane)
        except LanesError as bad:
            errors.append(str(bad))
        for split, path in folder.splits.items():
            if split in selection.splits and path.suffix == SEALED_ENDING:
                events.note(f"{shown(path)}: sealed, and not checked.")
            elif split in selection.splits:
                try:
                    splits[split] = loading.load(path, lane.schema)
                except LanesError as bad:
                    errors.append(str(bad))
        if "public" in selection.splits and not splits.get("public", "public" in folder.splits):
            errors.append(f"{shown(folder.path)}: the public split is missing or empty; add cases to public.jsonl")
        if folder.contract.documents and not errors:
            try:
                exporting.editions_of(folder)
            except LanesError as bad:
                errors.append(str(bad))
        checked += sum(map(len, splits.values()))
        name(_omissions(selection, folder, lane, splits))
        for text in _warnings(folder, lane, splits, reviewed):
            warn(text)
    if errors or not checked:
        remedy = f"add a lane under {shown(selection.project.layout.cases)}/"
        raise LanesError("\n".join(errors) or f"there are no cases to check; {remedy}")
    return checked, warnings
