"""Says where a report on disk first differs from the same report made again, and what kind of change that is."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lanes.reports import stored
from lanes.reports.writing import Rendered
from lanes.system.spool import lines_of
from lanes.system.text import clip

_NOTHING = "nothing"


def _parse(line: bytes | None) -> Any:
    """A case, or one of the fields after them."""
    text = (line or b"").removesuffix(b",")
    try:
        return json.loads(text if text.startswith(b"{") else b"{%b}" % text)
    except (ValueError, RecursionError):
        return None


def _differences(old: Any, new: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        # What was asked and replied comes first, since the checks only follow from it.
        for key in sorted({*old, *new}, key=lambda key: (key not in ("id", "turns"), key != "conversations", key)):
            yield from _differences(old.get(key, _NOTHING), new.get(key, _NOTHING), f"{path}.{key}" if path else key)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif old != new:
        yield path, old, new


def _shown(value: Any) -> str:
    return value if value is _NOTHING else clip(json.dumps(value, ensure_ascii=False), 120)


def _place(path: Path, rerun: Rendered) -> str:
    with path.open("rb") as file:
        pairs = zip_longest(lines_of(iter(lambda: file.read(1 << 20), b"")), lines_of(rerun.content.chunks()))
        number, old, new = next((at, old, new) for at, (old, new) in enumerate(pairs, 1) if old != new)
    was, now = _parse(old), _parse(new)
    place = f"line {number}" + (f', case "{now["id"]}"' if isinstance(now, dict) and "id" in now else "")
    field = next(_differences(was, now), None) if was and now else None
    if field is None:
        column = next((at for at, pair in enumerate(zip_longest(old or b"", new or b""), 1) if pair[0] != pair[1]), 1)
        return f"{place}, byte {column}"
    return f"{place}, field {field[0]}\n    on disk: {_shown(field[1])}\n    rerun:   {_shown(field[2])}"


def explain(path: Path, rerun: Rendered, pinned: str | None) -> str:
    old = stored.read_if_intact(path)
    if old is None or pinned == rerun.sha256():
        kind = "the file is not the one that was built"
    elif old.cases_sha256 != rerun.report.cases_sha256:
        kind = "the cases changed"
    elif old.replies_sha256 != rerun.report.replies_sha256:
        kind = "the replies changed"
    else:
        kind = "only the scoring changed, or the file was edited"
    return f"{kind}\n  first at {_place(path, rerun)}"
