"""The curves of `doit stress`, as points to draw."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lanes.stress.scores import CONTEXT, DEPTH, Rate, Stressed


class Point(NamedTuple):
    label: int
    cases: int
    rates: Mapping[str, Rate]
    is_public: bool


class Curve(NamedTuple):
    title: str
    points: Sequence[Point]

    def x(self, index: int) -> float:
        """Evenly spaced, as a share of the width."""
        return (index + 0.5) / len(self.points)


def curves(stressed: Stressed) -> Iterator[Curve]:
    for curve, title in ((CONTEXT, "Unrelated premises added"), (DEPTH, "Depth of the chain")):
        if not (findings := [it for it in stressed.findings if it.trial.curve == curve and it.scores]):
            continue
        starts = [(it.trial.at, it) for it in stressed.depths] if curve == DEPTH else [(0, findings[0])]
        points = [Point(at, it.cases, {m: s.public for m, s in it.scores.items()}, True) for at, it in starts]
        points += [Point(it.trial.at, it.cases, {m: s.rate for m, s in it.scores.items()}, False) for it in findings]
        yield Curve(title, sorted(points, key=lambda point: point.label))
