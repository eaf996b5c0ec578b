"""`lanes seal`: encrypts a lane's holdout, and clears what plain runs of it have left behind."""

import argparse
import io
from pathlib import Path

from lanes.build.holdouts import keys, scrubbing
from lanes.cases import loading
from lanes.cli.terminal import say, warn
from lanes.errors import LanesError, suggest
from lanes.project import config, folders
from lanes.project.folders import SEALED_ENDING, LaneFolder
from lanes.project.layout import Layout
from lanes.project.resolve import lane_of
from lanes.project.selection import HOLDOUT_KEY, check_known
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import count, wrap


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lane", metavar="LANE", help="the lane whose holdout to seal")
    parser.add_argument(
        "--to",
        action="append",
        required=True,
        metavar="RECIPIENT",
        help="a public key that can open it, age1... or ssh-..., or several; may be repeated",
    )
    parser.add_argument("--version", metavar="V", help="which version, where the lane has several")


def _folder(layout: Layout, lane: str, version: str | None) -> LaneFolder:
    ids = folders.lane_ids(layout)
    name, _, named_version = lane.partition("/")
    check_known("lane", [name], {id.partition("/")[0] for id in ids})
    versions = [id.partition("/")[2] for id in ids if id.partition("/")[0] == name]
    version = version or named_version
    if not version and len(versions) > 1:
        raise LanesError(f'"{name}" has the versions {", ".join(versions)}; choose one with --version')
    if version and version not in versions:
        raise LanesError(f'"{name}" has no version "{version}"; {suggest(version, versions)}')
    return folders.load(layout, f"{name}/{version or versions[0]}")


def _plain_holdout(folder: LaneFolder) -> Path:
    path = folder.splits.get("holdout")
    if path is None:
        raise LanesError(f"{folder.id} has no holdout; add {shown(folder.path / 'holdout.jsonl')}")
    if path.suffix == SEALED_ENDING:
        raise LanesError(
            f"{shown(path)} is already there; to seal other cases or to other keys, "
            "put the plain holdout back, delete the sealed one and run again"
        )
    return path


def run(arguments: argparse.Namespace) -> int:
    project = config.load(config.find_root())
    recipients = [key for text in arguments.to for key in keys.recipients(text)]
    with disk.locked(project.root):
        folder = _folder(project.layout, arguments.lane, arguments.version)
        plain, lane = _plain_holdout(folder), lane_of(folder)
        data = disk.read(plain)
        if data is None:
            raise LanesError(f"{shown(plain)}: cannot read it; check its permissions")
        cases = loading.parse(io.BytesIO(data), plain, lane.schema)
        if not cases:
            raise LanesError(f"{shown(plain)} has no cases; add some, then seal it")
        target = folder.path / f"holdout.jsonl{SEALED_ENDING}"
        content = data if plain.suffix == ".jsonl" else b"".join(cases.json_lines())
        # Clearing comes first: if it fails, there is no sealed file yet, and the command can simply be run again.
        cleared = scrubbing.clear(folder, lane, cases)
        disk.publish(target, [keys.seal(content, recipients)], durable=True)
    say(f"Sealed {count(len(cases), 'case')} into {shown(target)}.")
    say(f"It opens with {'any of ' if len(recipients) > 1 else ''}{count(len(recipients), 'key')}.")
    if any(map(keys.is_ssh, recipients)):
        warn(f"lanes cannot open it with an SSH key that has a passphrase; if yours has one, {keys.WITHOUT_PASSPHRASE}")
    for line in cleared:
        say(line)
    if project.remote_cache:
        warn("the shared cache may still hold replies to this holdout from plain runs; empty it")
    say(
        wrap(
            f"{shown(plain)} is still there, in the clear, and is no longer scored. Check your key with "
            f"`{HOLDOUT_KEY}=IDENTITY_FILE doit pin lane={folder.name}`, then move the plain file out of the project "
            "or delete it. If it or its report was ever committed, git's history still holds the cases."
        )
    )
    return 0
