"""The built-in case files. `python -m lanes.generate.builtin` rewrites them under the current folder."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from lanes.generate import compositionality_v2, fabrication_control_v2
from lanes.types.lane import Case

_GENERATORS: dict[str, tuple[str, Callable[[str], Iterable[Case]]]] = {
    "compositionality/v1": ("c1", compositionality_v2.v1),
    "compositionality/v2": ("c2", compositionality_v2.v2),
    "fabrication_control/v1": ("f1", fabrication_control_v2.v1),
    "fabrication_control/v2": ("f2", fabrication_control_v2.v2),
}


def files() -> dict[str, bytes]:
    """Each file's path in a project, and its bytes. They depend on nothing but this package's source."""
    return {
        f"cases/{lane}/{split}.jsonl": "".join(
            json.dumps({"id": f"{prefix}-{split}-{number:03}"} | case) + "\n"
            for number, case in enumerate(cases(split), 1)
        ).encode()
        for lane, (prefix, cases) in _GENERATORS.items()
        for split in ("dev", "public", "holdout")
    }


if __name__ == "__main__":
    for name, content in files().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
