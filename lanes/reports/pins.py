"""results/SHA256SUMS, in the format of `sha256sum`.

A comment may give its format number. Format 1 needs none, and is written without: BusyBox takes it for a mismatch.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lanes.errors import LanesError
from lanes.reports.stored import NewerFormat
from lanes.runtimes.versions.outputs import PINS
from lanes.system import disk

FORMAT = 1
FILE = PINS

_HEADING = re.compile(r"# lanes pins, format (\d{1,9})")
_NAME = r"\w[\w.-]*"
_LINE = re.compile(rf"([0-9a-f]{{64}}) [ *](({_NAME})/({_NAME})/({_NAME})_(dev|public|holdout|summary)\.json)")


class Pin(NamedTuple):
    sha256: str
    runtime: str
    lane_id: str
    split: str
    """Or "summary"."""


def read(results: Path) -> dict[str, Pin]:
    """By path under results/."""
    path, pins = results / FILE, {}
    data = disk.read(path)
    if data is None and path.exists():
        raise LanesError(f"{disk.shown(path)}: cannot read it; check its permissions")
    for number, line in enumerate((data or b"").decode("utf-8-sig", "replace").splitlines(), 1):
        heading, pin = _HEADING.fullmatch(line), _LINE.fullmatch(line)
        if heading and int(heading[1]) > FORMAT:
            raise NewerFormat(path, int(heading[1]), FORMAT)
        if pin and pin[2] not in pins:
            pins[pin[2]] = Pin(pin[1], pin[3], f"{pin[4]}/{pin[5]}", pin[6])
        elif line.strip() and not line.startswith("#"):
            raise LanesError(
                f"{disk.shown(path)}:{number}: this is not a pin, or repeats one; restore the file from git, or delete "
                "it and run `doit pin`. If the file is your own, set `results_dir` in [tool.lanes]"
            )
    return pins


def write(results: Path, digests: Mapping[str, str]) -> None:
    """Pins that have not changed keep their bytes, and so make no commit."""
    if not (results / FILE).exists() or {name: pin.sha256 for name, pin in read(results).items()} != digests:
        disk.publish(results / FILE, [f"{digests[name]}  {name}\n".encode() for name in sorted(digests)], durable=True)
