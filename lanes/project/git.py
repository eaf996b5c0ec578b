"""What git knows of a project."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from lanes.errors import LanesError
from lanes.project.layout import Layout
from lanes.runtimes.versions.outputs import PINS
from lanes.system.disk import shown
from lanes.system.text import clip


def run(root: Path, *arguments: str, into: IO[bytes] | None = None) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=into or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise LanesError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise LanesError(clip(done.stderr.decode(errors="replace")) or "git knows no such commit")
    return done.stdout or b""


def ignoring(root: Path, paths: Iterable[Path]) -> dict[Path, str]:
    """Those that `git add` would pass over, each with the rule. Empty where there is no git or no repository."""
    names = [os.path.relpath(path, root) for path in paths if path.resolve().is_relative_to(root.resolve())]
    try:
        argv = ["git", "check-ignore", "-z", "--verbose", "--stdin"]
        said = subprocess.run(argv, cwd=root, input=b"\0".join(map(os.fsencode, names)), capture_output=True).stdout
    except OSError:
        return {}
    fields = iter(os.fsdecode(said).split("\0"))
    found = zip(fields, fields, fields, fields, strict=False)
    return {root / name: f"{rule} in {file}:{line}" for file, line, rule, name in found if not rule.startswith("!")}


def ignored_in(folder: Path) -> set[str]:
    """The files and folders under it that git ignores. None if it ignores the whole, which the user has asked for."""
    try:
        said = run(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    except LanesError:  # there is no git, or no repository
        return set()
    names = {name.rstrip("/") for name in os.fsdecode(said).split("\0")}
    return set() if "." in names else names


def ignored_evidence(layout: Layout, files: Iterable[Path] = ()) -> Iterator[str]:
    """A warning for each rule that keeps the pins, or these reports and cases, from reaching CI."""
    ignored = ignoring(layout.root, [layout.results / PINS, *files])
    for rule, path in {rule: path for path, rule in reversed(ignored.items())}.items():
        if path.is_relative_to(layout.results):
            harm = "so CI would not verify it; remove that rule, or set `results_dir`"
        else:
            harm = "so CI would not gate it; remove that rule"
        yield f"git ignores {shown(path)} ({rule}), {harm}"
