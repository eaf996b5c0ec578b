"""What a lane is. The build does everything else: asking, replays, baselines, errors, rates and thresholds."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from lanes import limits
from lanes.types.reply import Reply
from lanes.types.verdict import Grade, Judge

Case = dict[str, Any]
"""One case, already valid under its lane's schema."""

Checks = dict[str, bool | float | None]
"""Metric name to this case's part in it: a bool for a rate, a float for a mean, or None to leave the case out."""

Replies = Sequence[Sequence[Reply]]
"""For each conversation of a case, one reply for each turn."""

REPLAY = "replay"
"""What a deterministic runtime offers beside its signals: a second, real run to compare with."""

COINCIDENCE = "coincidence_rate"

TEXT: Mapping[str, Any] = {"type": "string", "pattern": r"\S"}
TEXTS: Mapping[str, Any] = {"type": "array", "minItems": 1, "maxItems": limits.TURNS - 1, "items": TEXT}
COMMAS_ARE_TEXT = "x-commas-are-text"
"""Marks a list in a schema whose items often hold commas, so that a comma is no sign of several."""
NEVER_MISSPELT = "x-never-misspelt"
"""Marks an optional field in a schema without which a case is easier to pass, so a near spelling of it is a fault."""
ONE_OR_MANY = "x-one-or-many"
"""Marks a text in a schema that may also be a list, which a sheet's cell then holds as JSON."""
FAULTS = "x-faults"
"""Holds a schema's function from a case that fits it to what else is wrong with that case."""


class Heard(NamedTuple):
    """What a runtime said for one case."""

    replies: Replies
    signals: frozenset[str]
    """Which of "grounding_source" and "proposals" it declares. A check that needs another is None."""
    replay_agrees: bool | None = None
    """Whether a second run gave the same text and trace hashes. None when there was no second run."""
    reviews: Sequence[str | None] = ()
    """For each conversation, a person's verdict on its last reply. Empty when the lane has no reviews."""
    judge: Judge | None = None


class Score(NamedTuple):
    passed: bool
    checks: Checks
    why: str
    """One short phrase for people: why the case passed or failed."""
    words: Sequence[str] = ()
    """The words that decided the verdict, as they stand in the replies."""
    more: Mapping[str, Any] = {}
    """Further fields of the report's row."""
    hoped: Checks | None = None
    """For a case that is unsure: its checks, had it gone well."""


class Threshold(NamedTuple):
    bound: Literal["min", "max"]
    value: Fraction

    def met(self, count: int | Fraction, of: int) -> bool:
        """Compared as exact fractions. A rate over nothing meets no threshold."""
        if not of:
            return False
        return Fraction(count, of) >= self.value if self.bound == "min" else Fraction(count, of) <= self.value


def counts_against(check: float | None, threshold: Threshold | None, *, lower_is_better: bool = False) -> bool:
    """A number does so only when it lies on the wrong side of its metric's threshold."""
    if type(check) is float:
        return threshold is not None and not threshold.met(Fraction(str(check)), 1)
    return check is (lower_is_better or (threshold is not None and threshold.bound == "max"))


def at_least(value: str) -> Threshold:
    return Threshold("min", Fraction(value))


def at_most(value: str) -> Threshold:
    return Threshold("max", Fraction(value))


class Lane(NamedTuple):
    schema: Mapping[str, Any]
    """JSON Schema of one case. Every case has a string `id`."""
    conversations: Callable[[Case], list[list[str]]]
    score: Callable[[Case, Heard], Score]
    """Called only when every conversation of the case has its replies."""
    metrics: tuple[str, ...]
    """In the order shown. Empty when only the scorer knows them."""
    thresholds: Mapping[str, Threshold]
    expected: Callable[[Case], str] = lambda case: ""
    """What a passing reply would be, for people."""
    needs: Mapping[str, frozenset[str]] = {}
    """Metric name to the signals, or REPLAY, without which it is not measured. Needing REPLAY asks everything twice."""
    lower_is_better: frozenset[str] = frozenset()
    groupings: tuple[str, ...] = ()
    """Case fields by which results are broken down."""
    floors: Mapping[str, Threshold] = {}
    """Thresholds that every group of every grouping must meet."""
    labels: Callable[[Case], Sequence[str]] | None = None
    """A name for each conversation of a case that has several, such as "bridged" and "broken"."""
    refuses: Callable[[Case, Replies], bool | None] | None = None
    """Judges the baseline's replies, for COINCIDENCE. None when the lane uses no baseline."""
    unanswered: Callable[[Case], Checks] | None = None
    """The checks of a case with a runtime error, where they are not simply False."""
    warnings: Callable[[Case], Sequence[str]] = lambda case: ()
    """What `doit lint` has to say about a valid case."""
    known_holes: str = ""
    """Why cheats can pass, for a lane whose frozen contract allows it. `doit audit` prints it instead of failing."""
    reads: frozenset[str] = frozenset()
    """Which of a reply's `answer` and `sources` it uses. Others stay out of its reports, whose bytes are frozen."""
    grades: Callable[[Case, Heard], Sequence[tuple[Grade, str]]] | None = None
    """For each conversation, its grade and the verdict that passes. None for a lane that takes no reviews."""
    may_be_unsure: bool = False
    has_numbers: bool = False
    """Whether a check may be a float."""
    cluster: str | None = None
    """The field within which cases are not independent."""
    messages: Callable[[Case], Sequence[Mapping[str, str]]] = lambda case: ()
    """For a case with a history: its one conversation as messages, the last of which is the user's."""
    about: str = ""
    """What the lane asks, for a reader of the page."""
    meanings: Mapping[str, str] = {}
    """What each metric counts, for the same reader."""
