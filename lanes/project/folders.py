"""The lanes under cases/: one folder for each lane and version."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lanes.errors import LanesError, suggest
from lanes.project import contract, toml
from lanes.project.contract import SPLITS, Contract
from lanes.project.layout import Layout
from lanes.scoring.catalog import BUILT_IN
from lanes.system.disk import shown

CONTRACT = "contract.toml"
SEALED_ENDING = ".age"
_ENDINGS = (".jsonl", ".json", ".csv", ".tsv")


class LaneFolder(NamedTuple):
    layout: Layout
    name: str
    version: str
    contract: Contract
    """For a built-in lane, one that is `like` itself."""
    splits: Mapping[str, Path]

    @property
    def id(self) -> str:
        return f"{self.name}/{self.version}"

    @property
    def path(self) -> Path:
        return self.layout.cases / self.id

    @property
    def unsealed(self) -> list[str]:
        return [split for split, path in self.splits.items() if path.suffix != SEALED_ENDING]

    @property
    def left_plain(self) -> list[Path]:
        """Plain holdouts that a sealed one has replaced."""
        holdout, named = self.splits.get("holdout"), self.contract.splits.get("holdout")
        if holdout is None or holdout.suffix != SEALED_ENDING:
            return []
        elsewhere = [self.layout.root / named] if named and not named.endswith(SEALED_ENDING) else []
        return [path for path in (*plain_files(self.path, "holdout"), *elsewhere) if os.path.isfile(path)]


def _folders(parent: Path) -> list[Path]:
    try:
        return sorted(path for path in parent.iterdir() if path.is_dir() and not path.name.startswith((".", "__")))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise LanesError(f"{shown(parent)}: cannot list it ({error.strerror})") from None


def lane_ids(layout: Layout) -> list[str]:
    """Every "lane/version" under cases/."""
    ids = []
    for lane in _folders(layout.cases):
        toml.check_name(shown(lane), "lane", lane.name)
        versions = _folders(lane)
        if not versions and any(path.stem in (*SPLITS, "contract") for path in lane.iterdir()):
            raise LanesError(f"{shown(lane)}: a lane's files go in a folder for each version; move them into v1/")
        for version in versions:
            toml.check_name(shown(version), "version", version.name)
            ids.append(f"{lane.name}/{version.name}")
    return ids


def _contract(folder: Path, id: str) -> Contract:
    if not (folder / CONTRACT).exists():
        if id not in BUILT_IN:
            raise LanesError(
                f"{shown(folder)}: a lane of your own needs a {CONTRACT} here; for a built-in one, "
                f"{suggest(id, BUILT_IN)}"
            )
        return Contract(shown(folder), like=id)
    found = contract.read(folder / CONTRACT)
    if id in BUILT_IN:
        if found.thresholds or found.ungated or found.scorer or found.like not in (None, id):
            raise LanesError(
                f"{found.where}: {id} is frozen, so its contract may only give [splits]; "
                f'for other thresholds make a lane with another name and like = "{id}"'
            )
        return Contract(found.where, like=id, splits=found.splits)
    if found.like is None and found.scorer is None:
        raise LanesError(f'{found.where}: give like = "LANE/VERSION", scorer = "MODULE", or both')
    return found


def plain_files(folder: Path, split: str) -> list[Path]:
    return [path for ending in _ENDINGS if (path := folder / f"{split}{ending}").exists() or path.is_symlink()]


def _split_file(root: Path, folder: Path, found: Contract, split: str) -> Path | None:
    files = plain_files(folder, split)
    sealed = folder / f"{split}.jsonl{SEALED_ENDING}"
    if split == "holdout" and (sealed.exists() or sealed.is_symlink()):
        return sealed
    if split in found.splits:
        elsewhere = root / found.splits[split]
        if not os.path.isfile(elsewhere):
            raise LanesError(
                f'{found.where}: [splits] {split} is "{found.splits[split]}", and there is no such file; '
                "give its path from the project's root"
            )
        files += [elsewhere] if elsewhere not in files else []
    if len(files) > 1:
        raise LanesError(f"{shown(files[0])} and {shown(files[1])} are both the {split} split; keep one")
    return files[0] if files else None


def load(layout: Layout, id: str) -> LaneFolder:
    folder = layout.cases / id
    found = _contract(folder, id)
    splits = {split: path for split in SPLITS if (path := _split_file(layout.root, folder, found, split))}
    name, version = id.split("/")
    return LaneFolder(layout, name, version, found, splits)
