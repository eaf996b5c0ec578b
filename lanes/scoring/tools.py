"""`tool_accuracy`: whether a reply's steps hold the tools that its case expects."""

from collections.abc import Iterable, Sequence

from lanes.scoring.added import with_checks
from lanes.system.text import clip
from lanes.types.lane import NO_STEPS, STEPS, TOOLS, Case, Lane, Metric, Observed, Score, at_least

FIELD = "expected_tools"

_METRIC = Metric(
    TOOLS,
    f"Of the cases that have `{FIELD}`, the share that called all of them, or no tool where the list is empty.",
    at_least("0.8"),
    rests_on=STEPS,
    asked_by=FIELD,
)
_UNSAID = "it has no `steps` to say which tools it called"
_MEANS_NONE = ("none", "no tool", "no tools", "n/a", "nan", "null", "-")


def _listed(names: Iterable[str]) -> str:
    return clip(", ".join(f'"{name}"' for name in dict.fromkeys(names)), 120)


def _fault(expected: Sequence[str], observed: Observed) -> str:
    """No steps mean no call only from a runtime that never says so with an empty list."""
    reply = observed.replies[0][-1]
    if reply.steps is None and NO_STEPS in observed.signals:
        return f"{_UNSAID}; where it called none, return an empty list"
    called = [step["name"] for step in reply.steps or ()]
    if missing := [name for name in expected if name not in called]:
        return f"it did not call {_listed(missing)} (it called {_listed(called) or 'no tool'})"
    if called and not expected:
        return f"it called {_listed(called)}, and should call no tool"
    return "it was cut off, so its steps may not be all" if reply.truncated else ""


def _expected(case: Case) -> str:
    return f"; it calls {', '.join(case[FIELD]) or 'no tool'}" if FIELD in case else ""


def _warnings(case: Case) -> list[str]:
    remedy = "to expect no tool, write [], and to expect nothing, leave it blank"
    odd = (name for name in case.get(FIELD, ()) if name.lower() in _MEANS_NONE)
    return [f'"{FIELD}" asks for a tool named "{name}"; {remedy}' for name in odd]


def with_tools(lane: Lane, *, is_gated: bool) -> Lane:
    def check(case: Case, observed: Observed) -> Score:
        if FIELD not in case:
            return Score(True, {}, "")
        if STEPS not in observed.signals:
            return Score(not (is_gated and case[FIELD]), {TOOLS: None}, _UNSAID * is_gated)
        why = _fault(case[FIELD], observed)
        return Score(not (why and is_gated), {TOOLS: not why}, why)

    return with_checks(lane, [_METRIC], check)._replace(
        expected=lambda case: lane.expected(case) + _expected(case),
        warnings=lambda case: [*lane.warnings(case), *_warnings(case)],
    )
