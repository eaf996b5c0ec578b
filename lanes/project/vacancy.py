"""Finds folders for a new project in a repository that may already use the usual names."""

import os
from itertools import count
from pathlib import Path
from typing import NamedTuple

from lanes.project import git
from lanes.project.contract import SPLITS
from lanes.project.folders import CONTRACT
from lanes.project.layout import DEFAULTS, Layout, layout_of

_INSTEAD = {"cases_dir": "lanes-cases", "results_dir": "lanes-results", "cache_dir": "lanes-cache"}


class Moved(NamedTuple):
    setting: str
    folder: str
    why: str


def _holds_other_cases(cases: Path) -> bool:
    is_lane = any(path.name == CONTRACT or path.name.partition(".")[0] in SPLITS for path in cases.glob("*/v[0-9]*/*"))
    return cases.is_file() or (any(cases.glob("[!.]*")) and not is_lane and not any(cases.glob(f"*/*/{CONTRACT}")))


def _is_taken(layout: Layout, folder: Path) -> bool:
    if folder == layout.cases:
        return _holds_other_cases(folder)
    # Where no runtime has been run, a folder named scratch is the user's too.
    return layout.is_shared(folder) or list(folder.glob("*")) == [Path(layout.outputs.scratch)]


def _why_taken(layout: Layout, setting: str) -> str:
    folder: Path = getattr(layout, setting.removesuffix("_dir"))
    if _is_taken(layout, folder):
        return f"{folder.name}/ is taken"
    if folder != layout.cache and git.ignoring(layout.root, [folder / "any"]):
        return f"git ignores {folder.name}/"
    return ""


def moves(root: Path) -> list[Moved]:
    """For each usual folder that is taken, one that is not there yet."""
    found, usual = [], layout_of(root)
    for setting in DEFAULTS:
        if why := _why_taken(usual, setting):
            names = (_INSTEAD[setting] + f"-{number}" * (number > 1) for number in count(1))
            found.append(Moved(setting, next(name for name in names if not os.path.lexists(root / name)), why))
    return found
