"""`contract.toml`, which makes a folder under cases/ a lane of the user's own."""

import json
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from lanes import limits
from lanes.errors import LanesError
from lanes.project import toml
from lanes.runtimes.settings import SWITCH, TABLE, TEXT, Shape, whole_number
from lanes.scoring import catalog
from lanes.system.disk import shown
from lanes.types.lane import RISK, SUPPORT, Threshold

FORMAT = 1
SPLITS = ("dev", "public", "holdout")

_SHAPES: Mapping[str, Shape] = {
    "format": whole_number(1, FORMAT),
    "like": TEXT,
    "scorer": Shape(
        lambda value: isinstance(value, str) and bool(re.fullmatch(r"\w+(\.\w+)*(?<!\.py)", value)),
        'the name of a module at the project\'s root, like "my_scorer", without .py',
    ),
    "cluster": TEXT,
    "thresholds": TABLE,
    "splits": TABLE,
}
_TEXTS = Shape(
    lambda value: all(map(TEXT.accepts, value if isinstance(value, list) else [value])),
    'a list of texts, like ["Acme Cloud", "help@acme.example"]',
)
_RISK = Shape(
    lambda value: type(value) in (int, float) and (value == 0 or 1e-9 <= value < 0.5),
    "a share below 0.5, like 0.05 for 5%, or 0 to ask for every review",
)
_OF_SOME: Mapping[str, tuple[Shape, Sequence[str]]] = {
    "judge": (TEXT, catalog.JUDGED),
    "language": (TEXT, catalog.GRADED),
    "support": (SWITCH, catalog.JUDGED),
    "grounds": (_TEXTS, catalog.JUDGED),
    "rubric": (TEXT, catalog.JUDGED),
    "judge_holdout": (SWITCH, catalog.JUDGED),
    "risk": (_RISK, catalog.JUDGED),
    "documents": (TEXT, [catalog.DOCUMENTS]),
    "writer": (TEXT, [catalog.DOCUMENTS]),
}
"""The settings that only some lanes have, each with what those are `like`."""
_JUDGE_HINT = '# judge = "nli"  # settles what the rules leave unsure; it needs the `judge` extra'


class Contract(NamedTuple):
    where: str
    like: str | None = None
    scorer: str | None = None
    thresholds: Mapping[str, Threshold] = {}
    splits: Mapping[str, str] = {}
    """Case files kept elsewhere, relative to the project's root."""
    ungated: tuple[str, ...] = ()
    """Metrics whose threshold is given as false, which drops the one that `like` would bring."""
    judge: str | None = None
    language: str = "en"
    support: bool = False
    grounds: Sequence[str] = ()
    """Texts that every reply may draw on."""
    rubric: str = ""
    judge_holdout: bool = False
    """A sealed holdout may be sent to a judge that is not local."""
    risk: float = RISK
    cluster: str | None = None
    documents: str = ""
    """Their folder, from the project's root."""
    writer: str | None = None
    """The runtime that worded the questions."""


def _threshold(where: str, metric: str, given: Any, *, is_share: bool) -> Threshold:
    match list(given.items()) if isinstance(given, dict) else None:
        case [("min" | "max" as bound, int() | float() as value)] if not isinstance(value, bool):
            if 0 <= value <= 1 or (not is_share and abs(value) <= limits.NUMBER):
                return Threshold(bound, Fraction(str(value)))  # the decimal as written, not its binary neighbour
    shape = "like { min = 0.9 } or { max = 0.01 }" + (", 0 to 1" if is_share else "")
    raise LanesError(f'{where}: the threshold for "{metric}" must be {shape}')


def _optional(where: str, table: Mapping[str, Any]) -> dict[str, Any]:
    for name in (*_OF_SOME, "cluster"):
        misplaced = table.get("thresholds", {}).get(name)
        if misplaced is True or isinstance(misplaced, str | list) or type(misplaced) in (int, float):
            raise LanesError(f"{where}: `{name}` stands under [thresholds]; move it above that line")
        if name in _OF_SOME and name in table and table.get("like") not in (likes := _OF_SOME[name][1]):
            raise LanesError(f'{where}: `{name}` is only for a lane with like = "{likes[0]}"; write that, or remove it')
        if table.get(name) is True and "judge" not in table:
            raise LanesError(f'{where}: `{name}` needs a judge; add judge = "nli", or the name of a runtime')
    if "rubric" in table and table.get("judge", "nli") == "nli":
        raise LanesError(f"{where}: only a chat model can read a `rubric`; name one as the `judge`, or remove it")
    if isinstance(table.get("grounds"), str):
        table = {**table, "grounds": [table["grounds"]]}
    if table.get("like") == catalog.DOCUMENTS and "documents" not in table:
        raise LanesError(f'{where}: `documents` is missing; name their folder, like documents = "docs"')
    return {name: table[name] for name in (*_OF_SOME, "cluster") if name in table}


def read(path: Path) -> Contract:
    where, table = shown(path), toml.read(path)
    number = table.get("format")
    if isinstance(number, int) and number > FORMAT:
        raise LanesError(f"{where}: it has format {number}, and this lanes reads up to {FORMAT}; upgrade lanes")
    toml.check(where, table, {**_SHAPES, **{name: shape for name, (shape, _) in _OF_SOME.items()}})
    if table.get("like") == "answers":  # its name in the first release; the cases are the same
        table = {**table, "like": "answers/v2"}
    optional = _optional(where, table)
    if number is None:
        raise LanesError(f"{where}: `format` is missing; begin the file with format = {FORMAT}")
    toml.check(f"{where}: [splits]", table.get("splits", {}), dict.fromkeys(SPLITS, TEXT))
    for split, file in table.get("splits", {}).items():
        if split != "holdout" and file.endswith(".age"):  # without the key, the gate would pass on an old report
            raise LanesError(f"{where}: [splits] {split} is sealed, and only a holdout can be; give its plain file")
    given = table.get("thresholds", {})
    is_share = "scorer" not in table
    thresholds = {name: _threshold(where, name, it, is_share=is_share) for name, it in given.items() if it is not False}
    ungated = tuple(name for name in given if name not in thresholds)
    return Contract(
        where, table.get("like"), table.get("scorer"), thresholds, table.get("splits", {}), ungated, **optional
    )


def threshold_line(like: str, metric: str) -> str:
    threshold = catalog.model(like).thresholds[metric]
    return f"{metric} = {{ {threshold.bound} = {float(threshold.value)} }}"


def render(like: str, without: Collection[str] = (), insisting: Collection[str] = (), **settings: str) -> bytes:
    """It never holds the seed, which would give the holdout away."""
    lines = [f"format = {FORMAT}", f'like = "{like}"']
    lines += [f"{name} = {json.dumps(text, ensure_ascii=False)}" for name, text in settings.items() if text]
    if like in catalog.GRADED:
        lines.append(_JUDGE_HINT)
    lines += ["", "[thresholds]"]
    for metric in (it for it in catalog.model(like).metrics if it.threshold and it.name != SUPPORT):
        line = threshold_line(like, metric.name)
        lines += [f"# {it}" for it in textwrap.wrap(metric.meaning, 118)]
        if metric.name in without:
            line = f"# No case measures it. Once one does, write: {line}\n{metric.name} = false"
        elif metric.asked_by and metric.name not in insisting:
            line = f"# It is gated once a case has that field, as if this were written: {line}"
        elif metric.rests_on and metric.name not in insisting:
            line = f"# It is gated where it can be measured. To insist that it is, write: {line}"
        lines.append(line)
    return "\n".join([*lines, ""]).encode()
