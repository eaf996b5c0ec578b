"""What `doit stress` asks of a lane: each trial is the public cases, changed in one way."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from lanes.authoring.dice import Dice
from lanes.stress import variants
from lanes.stress.fresh import MAKERS, fresh
from lanes.stress.grounds import Grounds, grounds_of
from lanes.stress.names import renamed
from lanes.stress.scores import CONTEXT, DEPTH, Trial
from lanes.types.lane import Case

_ON_A_CURVE = 100
"""Cases for each point. A curve decides nothing, and its conversations are the long ones."""

_Vary = Callable[[Case, Grounds, Dice], Case | None]


class Made(NamedTuple):
    trial: Trial
    cases: list[Case]
    """Each has the id of the public case that it is compared with."""
    skipped: str
    """Why there are none."""


def _kinds(lane: str) -> Iterator[tuple[Trial, _Vary, str]]:
    if lane in MAKERS:
        yield Trial("fresh cases"), lambda case, _, dice: fresh(lane, case, dice), "no case is of a built-in shape"
    else:
        yield Trial("fresh cases"), lambda *_: None, "only a built-in lane can make them"
    yield Trial("new names"), lambda case, _, dice: renamed(case, dice), "its names cannot be found in its questions"
    yield Trial("shuffled"), variants.shuffled, ""
    yield Trial("proof's order"), variants.in_proof_order, ""
    yield Trial("reversed"), partial(variants.in_proof_order, backwards=True), ""
    for count in (10, 100):
        yield Trial(f"{count} unrelated", CONTEXT, count), partial(variants.padded, count=count), "it has no room"
    for depth in range(6, 11):
        reason = "it has no chain that can be made longer"
        yield Trial(f"depth {depth}", DEPTH, depth), partial(variants.deepened, depth=depth), reason


def understood(cases: Sequence[Case]) -> list[tuple[Case, Grounds]]:
    return [(case, grounds) for case in cases if (grounds := grounds_of(case))]


def trials(lane: str, cases: Sequence[tuple[Case, Grounds]], seed: str) -> Iterator[Made]:
    """Each case has dice of its own, so a higher `limit=` asks all that a lower one did."""
    for trial, vary, reason in _kinds(lane):
        varied = (vary(case, grounds, Dice(ascii([seed, lane, trial.name, case["id"]]))) for case, grounds in cases)
        made = list(islice(filter(None, varied), _ON_A_CURVE if trial.curve else None))
        yield Made(trial, made, "" if made else reason)
