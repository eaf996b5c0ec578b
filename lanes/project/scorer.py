"""The user's scorer module, as a lane of its own or as more checks for a built-in one."""

import re
import sys
import traceback
from collections.abc import Callable, Collection
from contextlib import nullcontext
from copy import deepcopy
from functools import cache
from importlib import import_module
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from lanes import limits
from lanes.errors import LanesError, ScorerFailed
from lanes.project.contract import Contract
from lanes.runtimes.versions.patches import compile_from_source
from lanes.scoring.added import with_checks
from lanes.system import events
from lanes.system.confinement import CONFINED, muted
from lanes.system.masking import mask
from lanes.system.text import clip, quoted
from lanes.types.lane import TEXT, Case, Conversation, Lane, Metric, Observed, Replies, Score

ANY_CASE = {"type": "object", "required": ["id"], "properties": {"id": TEXT}}


def _guarded(doing: str, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        with muted() if CONFINED.get() else nullcontext():
            return function(*arguments)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit(0) in a scorer must not end the gate as a success
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack[1:] if "importlib" not in frame.filename][-5:]
        raise ScorerFailed(f"{doing} failed; mend the scorer:\n{quoted(mask(''.join(report.format())))}") from None


@cache
def _importable_from(root: Path) -> None:
    compile_from_source()
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))


def _module(root: Path, contract: Contract, *signatures: str) -> ModuleType:
    _importable_from(root)
    module: ModuleType = _guarded(f'{contract.where}: importing "{contract.scorer}"', import_module, contract.scorer)
    for signature in signatures:
        if not callable(getattr(module, signature.partition("(")[0], None)):
            raise LanesError(f'{contract.where}: the scorer "{contract.scorer}" has no function {signature}; add it')
    return module


def _is_turn(turn: Any) -> bool:
    return type(turn) is str and (turn.isascii() or not re.search("[\ud800-\udfff]", turn))


def _is_conversation(turns: Any) -> bool:
    return isinstance(turns, list) and 0 < len(turns) <= limits.TURNS and all(map(_is_turn, turns))


def _is_name(name: Any) -> bool:
    return type(name) is str and name.isprintable() and bool(name.strip())


def _native(check: Any) -> Any:
    """NumPy's True is no bool."""
    return check.item() if type(check).__module__ == "numpy" and getattr(check, "shape", None) == () else check


def _fits(check: Any) -> bool:
    return check is None or bool(abs(check) <= limits.NUMBER if issubclass(type(check), Real) else False)


def _kept(check: Any) -> bool | float | None:
    """Rounded, since the last bits of a float may differ among machines."""
    return check if check is None or type(check) is bool else round(float(check), limits.PLACES) + 0.0


def _metrics(contract: Contract, built_in: Collection[str] = ()) -> list[Metric]:
    return [
        Metric(name, threshold=it, lower_is_better=it.bound == "max", by_scorer=True)
        for name, it in contract.thresholds.items()
        if name not in built_in
    ]


def _checker(
    module: ModuleType, contract: Contract, built_in: Collection[str] = ()
) -> Callable[[Case, Replies], Score]:
    metrics = {metric.name: metric for metric in _metrics(contract, built_in)}
    is_rate: dict[str, bool] = {}

    def checked(case: Case, replies: Replies) -> Score:
        doing = f'{contract.scorer}.score on case "{case["id"]}"'
        checks = _guarded(doing, module.score, case, replies)
        checks = {name: _native(it) for name, it in checks.items()} if isinstance(checks, dict) else checks
        if not (isinstance(checks, dict) and checks and all(_is_name(it) and _fits(checks[it]) for it in checks)):
            remedy = f"return names with True, False, a finite number or None; a number may be up to {limits.NUMBER:g}"
            raise ScorerFailed(f"{doing} returned {clip(repr(checks), 80)}; {remedy}")
        kept = {name: _kept(check) for name, check in checks.items()}
        for name, check in kept.items():
            if name in built_in:
                raise ScorerFailed(f'{doing}: "{name}" is a metric of {contract.like}; give your check another name')
            is_bool = type(check) is bool
            if (is_bool or not 0 <= (check or 0) <= 1) and is_rate.setdefault(name, is_bool) != is_bool:
                problem = f'"{name}" is True or False for some cases, and a number outside 0 to 1 for others'
                raise ScorerFailed(f"{doing}: {problem}; make it one or the other, or None to leave a case out")
        failed = [name for name, check in kept.items() if metrics.get(name, Metric(name)).counts_against(check)]
        fault = ", ".join(f"{name} is {str(kept[name]).lower().removesuffix('.0')}" for name in sorted(failed))
        return Score(not fault, kept, fault)

    return checked


def own_lane(root: Path, contract: Contract) -> Lane:
    module = _module(root, contract, "conversations(case)", "score(case, replies)")
    checked = _checker(module, contract)

    def conversations(case: Case) -> list[Conversation]:
        doing = f'{contract.scorer}.conversations on case "{case["id"]}"'
        made = _guarded(doing, module.conversations, case)
        if not (isinstance(made, list) and made and all(map(_is_conversation, made))):
            raise ScorerFailed(
                f"{doing} returned {clip(repr(made), 80)}; return a list of conversations, "
                f'each a list of 1 to {limits.TURNS:,} texts, like [["Hello."]]'
            )
        return [Conversation(tuple(turns)) for turns in made]

    def score(case: Case, observed: Observed) -> Score:
        score = checked(case, observed.replies)
        return replace(score, why=score.why or "no check failed")

    return Lane(ANY_CASE, conversations, score, _metrics(contract), groupings=("group",), is_open=True)


def with_scorer(lane: Lane, root: Path, contract: Contract) -> Lane:
    module = _module(root, contract, "score(case, replies)")
    if hasattr(module, "conversations"):
        unused = f"{contract.scorer}.conversations is not used, since {contract.like} does the asking"
        events.warn(f"{contract.where}: {unused}; remove that function, or `like`")
    checked = _checker(module, contract, lane.built_in_metrics)

    def check(case: Case, observed: Observed) -> Score:
        """On copies, since the lane reads both again when a judge settles the case."""
        return checked(deepcopy(case), deepcopy(observed.replies))

    return with_checks(lane, _metrics(contract, lane.built_in_metrics), check)._replace(is_open=True)
