"""Reads a project's past from git's own objects: the working tree, the index and git's filters play no part."""

import os
import subprocess
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from lanes.errors import LanesError
from lanes.project import config, git
from lanes.project.layout import Layout, layout_of

_PLAIN = ("-c", "log.follow=false", "-c", "log.showSignature=false", "-c", "diff.relative=false", "--literal-pathspecs")
"""Whatever the user's own settings make of `git log`."""
_FORMAT = ("--format=%H %cs %s", "--encoding=UTF-8", "--no-color")


class Commit(NamedTuple):
    id: str
    date: str
    subject: str

    @property
    def short_id(self) -> str:
        return self.id[:8]


class Revision(NamedTuple):
    """What a commit made of one file."""

    commit: Commit
    path: str
    """From the project's root."""
    blob: str | None
    """None if it was deleted."""


def _commit(line: bytes) -> Commit:
    return Commit(*line.decode(errors="replace").split(" ", 2))


def resolve(root: Path, revision: str) -> Commit:
    if revision.startswith(("-", "^")):  # git would take the one for an option, and the other for a range
        raise LanesError(f'a revision cannot begin with "{revision[0]}"')
    id = git.run(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()
    return _commit(git.run(root, *_PLAIN, "log", "-1", *_FORMAT, id, "--").rstrip(b"\n"))


def lack_of_commits(root: Path) -> str:
    """Why git has no past of this folder. Empty if it has one."""
    try:
        git.run(root, "rev-parse", "--git-dir")
    except LanesError as error:
        is_in_repository = any((folder / ".git").exists() for folder in (root, *root.parents))
        return str(error) if is_in_repository else "this folder is not in a git repository"
    try:
        resolve(root, "HEAD")
    except LanesError:
        return "git has no commit yet"
    return ""


def is_shallow(root: Path) -> bool:
    return git.run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def can_hold(root: Path, path: str) -> bool:
    """Whether it lies in the repository."""
    way_up = os.fsdecode(git.run(root, "rev-parse", "--show-cdup")).strip()
    return (root / path).resolve().is_relative_to((root / way_up).resolve())


def branches(root: Path) -> list[str]:
    return os.fsdecode(git.run(root, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")).split()


def revisions(root: Path, paths: Iterable[str]) -> Iterator[Revision]:
    """Of the files at or under these paths, newest first.

    It follows first parents, so a merge is one step. Branches that took turns would look like flips to and fro.
    """
    prefix = os.fsdecode(git.run(root, "rev-parse", "--show-prefix")).rstrip("\n")
    options = ("--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev", "--no-renames")
    fields = iter(git.run(root, *_PLAIN, "log", *options, *_FORMAT, "HEAD", "--", *paths).split(b"\0"))
    for field in filter(None, (it.lstrip(b"\n") for it in fields)):
        if not field.startswith(b":"):
            commit = _commit(field)
            continue
        *_, blob, status = field.decode().split()
        path = os.path.relpath(os.path.join("/", os.fsdecode(next(fields))), os.path.join("/", prefix))
        yield Revision(commit, path, None if status == "D" else blob)


def _lines(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (line := stream.readline(size)):
        size -= len(line)
        yield line


def contents(root: Path, blobs: Iterable[str]) -> Iterator[tuple[int, Iterator[bytes]]]:
    """The size and the lines of each, which can be read until the next is taken. One that the clone lacks is empty."""
    with TemporaryFile() as wanted:
        wanted.write("".join(f"{blob}\n" for blob in blobs).encode())
        wanted.seek(0)
        with subprocess.Popen(
            ["git", "cat-file", "--batch", "--buffer"],
            cwd=root,
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1"},  # a partial clone would download them one by one
            stdin=wanted,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=1 << 20,
        ) as process:
            assert process.stdout
            while header := process.stdout.readline().split():
                if header[1] == b"missing":
                    yield 0, iter(())
                    continue
                yield int(header[2]), (lines := _lines(process.stdout, int(header[2])))
                for _ in lines:
                    pass
                process.stdout.readline()


def results_in(layout: Layout, pyproject: bytes) -> str:
    """Where a past pyproject.toml put the results, from the project's root."""
    with suppress(LanesError, ValueError):
        table = config.settings_in(tomllib.loads(pyproject.decode()))
        layout = layout if table is None else layout_of(layout.root, table)
    return f"{layout.relative(layout.results)}/"
