"""Makes a lane's folder whole or not at all, and never over anything."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from lanes import canonical
from lanes.errors import LanesError
from lanes.project import contract, toml
from lanes.project.folders import CONTRACT
from lanes.scoring import catalog
from lanes.system import disk, shutdown
from lanes.system.disk import shown
from lanes.types.lane import Case


def refuse_built_in(name: str) -> None:
    if name.casefold() in {known.partition("/")[0] for known in catalog.BUILT_IN}:
        raise LanesError(f'"{name}" is a built-in lane; choose another name')


def vacant(cases: Path, name: str) -> Path:
    """The folder for a new lane of that name."""
    toml.check_name("NAME", "lane", name)
    refuse_built_in(name)
    folder = cases / name / "v1"
    if os.path.lexists(folder):
        raise LanesError(f"{shown(folder)} is already there; choose another name, or move it away")
    return folder


def lines(cases: Iterable[Case]) -> bytes:
    text = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
    return canonical.escape_line_breaks(text.encode())


def write(folder: Path, like: str, splits: Mapping[str, bytes], **settings: str) -> None:
    """The files gather in a hidden folder, which no command takes for a lane, and appear with one rename."""
    cases = folder.parent.parent
    staged = cases / f".{os.urandom(4).hex()}.new"
    had_cases = cases.exists()

    def discard() -> None:
        shutil.rmtree(staged, ignore_errors=True)
        if not had_cases:
            with suppress(OSError):
                cases.rmdir()

    shutdown.register(discard)
    try:
        disk.replace(staged / folder.name / CONTRACT, [contract.render(like, (), **settings)], durable=True)
        for split, content in splits.items():
            disk.replace(staged / folder.name / f"{split}.jsonl", [content], durable=True)
        # A rename replaces no folder that has anything in it.
        if folder.parent.is_dir():
            (staged / folder.name).rename(folder)
        else:
            staged.rename(folder.parent)
    except OSError as error:
        raise LanesError(f"{shown(folder)}: cannot write it ({error.strerror}); nothing was changed") from None
    finally:
        discard()
        shutdown.unregister(discard)
