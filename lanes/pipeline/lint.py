"""`doit lint`: faults that stop a build are errors, and what weakens the evidence is a warning."""

from collections.abc import Iterator

from lanes.cache.shelf import key_of
from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.errors import LanesError
from lanes.project import reviews
from lanes.project.contract import SPLITS
from lanes.project.folders import CONTRACT, SEALED_ENDING, LaneFolder
from lanes.project.resolve import lane_of, reviews_of
from lanes.project.selection import Selection
from lanes.system import events
from lanes.system.disk import shown
from lanes.types.lane import Lane
from lanes.types.runtime import Request

_WARNINGS_SHOWN = 200


def _stray_files(folder: LaneFolder, lane: Lane) -> Iterator[str]:
    own = (CONTRACT, reviews.FILE) if lane.grades else (CONTRACT,)
    for path in sorted(folder.path.iterdir()):
        unused = path not in folder.splits.values() and path.name not in own and not path.name.startswith(".")
        if unused and path.suffix.lower() in (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".toml", SEALED_ENDING):
            if path.stem == "holdout" and folder.splits.get("holdout", path).suffix == SEALED_ENDING:
                yield f"{shown(path)}: this plain holdout lies beside the sealed one; move it out of the project"
            else:
                yield f"{shown(path)}: this file is not read; a split is named {', '.join(SPLITS)}"


def _warnings(folder: LaneFolder, lane: Lane, splits: dict[str, Cases]) -> Iterator[str]:
    yield from _stray_files(folder, lane)
    first_seen: dict[bytes, str] = {}
    for split, cases in splits.items():
        for line, case in zip(cases.lines, cases, strict=True):
            problems = list(lane.warnings(case))
            keys = [key_of(Request(tuple(turns))) for turns in lane.conversations(case)]
            for other in sorted({first_seen.setdefault(key, split) for key in keys} - {split}):
                problems.append(f"its conversation is also in {other}; keep it in one split")
            yield from (f'{shown(folder.splits[split])}:{line}: case "{case["id"]}": {text}' for text in problems)


def lint(selection: Selection) -> tuple[int, int]:
    """How many cases it checked, and how many warnings it found."""
    errors: list[str] = []
    checked = warnings = 0
    for folder in selection.lanes:
        lane, splits = lane_of(folder), {}
        try:
            reviews_of(folder, lane)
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
        checked += sum(map(len, splits.values()))
        for text in _warnings(folder, lane, splits):
            warnings += 1
            if warnings <= _WARNINGS_SHOWN:
                events.warn(text)
    if errors or not checked:
        raise LanesError("\n".join(errors) or "there are no cases to check; add a lane under cases/")
    return checked, warnings
