"""What a lane is. The build does everything else: asking, replays, baselines, errors, rates and thresholds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from lanes import limits
from lanes.types.reply import Reply
from lanes.types.verdict import Fault, Grade, Judge, Referral

Case = dict[str, Any]
"""One case, already valid under its lane's schema."""

Checks = dict[str, bool | float | None]
"""Metric name to this case's part in it: a bool for a rate, a float for a mean, or None to leave the case out."""

Replies = Sequence[Sequence[Reply]]
"""For each conversation of a case, one reply for each turn."""

REPLAY = "replay"
"""What a deterministic runtime offers beside its signals: a second, real run to compare with."""

GROUNDS, SOURCES = "grounds", "sources"
"""What a runtime's replies show it to offer: the text that they rest on, and a list of what it retrieved."""
STEPS, NO_STEPS = "steps", "no steps"
"""The same for a list of the tools that it called, and for an empty list where it called none."""

COINCIDENCE = "coincidence_rate"
INVENTION, SUPPORT, RECALL, TOOLS = "invention_rate", "supported_rate", "source_recall", "tool_accuracy"
RISK = 0.05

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


class Threshold(NamedTuple):
    bound: Literal["min", "max"]
    value: Fraction

    def met(self, count: int | Fraction, of: int) -> bool:
        """Compared as exact fractions. A rate over nothing meets no threshold."""
        if not of:
            return False
        return Fraction(count, of) >= self.value if self.bound == "min" else Fraction(count, of) <= self.value

    def allows(self, of: int) -> int:
        """How many of so many may count against it."""
        return int(of * (1 - self.value if self.bound == "min" else self.value))

    def __str__(self) -> str:
        return f"{'at least' if self.bound == 'min' else 'at most'} {float(self.value):g}"


def at_least(value: str) -> Threshold:
    return Threshold("min", Fraction(value))


def at_most(value: str) -> Threshold:
    return Threshold("max", Fraction(value))


class Metric(NamedTuple):
    name: str
    meaning: str = ""
    """What it counts, for a reader of the page."""
    threshold: Threshold | None = None
    floor: Threshold | None = None
    """A threshold that every group of every grouping must meet."""
    lower_is_better: bool = False
    needs: frozenset[str] = frozenset()
    """The signals, or REPLAY, without which it is not measured. Needing REPLAY asks everything twice."""
    rests_on: str = ""
    """GROUNDS, SOURCES or STEPS.

    A report leaves it out if no case has its check, and has it as not measured if all are None.
    """
    asked_by: str = ""
    """The field without which a case has no check for it, even after a runtime error."""
    is_mean: bool = False
    """Its checks are numbers."""
    by_scorer: bool = False
    """A user's scorer gives its checks, so all that is known of it is its threshold."""
    is_graded: bool = False
    """Its checks follow from verdicts, which a review can overrule."""

    def counts_against(self, check: float | None) -> bool:
        """A number does so only when it lies on the wrong side of the threshold."""
        if type(check) is float:
            return self.threshold is not None and not self.threshold.met(Fraction(str(check)), 1)
        return check is self.lower_is_better


class Conversation(Struct, frozen=True):
    """What a fresh runtime is asked."""

    turns: tuple[str, ...]
    name: str = ""
    """Where a case has several, such as "bridged" and "broken". No runtime is told it."""
    messages: Sequence[Mapping[str, str]] = ()
    """For a case with a history: the same as messages, the last of which is the user's."""
    edition: str = ""
    """The digest of the edition of the documents that the runtime must have."""
    edit: str = ""
    """For people: what its edition says of the fact."""
    context: Sequence[str] = ()
    """The passages that its last turn holds."""


class Observed(Struct):
    """What a runtime said for one case."""

    replies: Replies
    signals: frozenset[str] = frozenset()
    """The signals that it declares, and what its replies show it to offer. A check that needs another is None."""
    replay_agrees: bool | None = None
    """Whether a second run gave the same text and trace hashes. None when there was no second run."""
    reviews: Sequence[str | None] = ()
    """For each conversation, a person's verdict on its last reply. Empty where none has one."""
    claim_reviews: Sequence[str | None] = ()
    """The same, on whether its grounds support it."""
    conversations: Sequence[Conversation] = ()
    instructions: Sequence[str] = ()
    """What the runtime's settings send with every question, such as a system prompt."""


class Pending(NamedTuple):
    """What the rules left open, and how a judge's labels settle it."""

    referrals: Sequence[Referral]
    settle: Callable[[Judge], "Score"]


class Score(Struct):
    passed: bool
    checks: Checks
    why: str
    """One short phrase for people: why the case passed or failed."""
    words: Sequence[str] = ()
    """The words that decided the verdict, as they stand in the replies."""
    grades: Sequence[Grade] = ()
    """In a lane that takes reviews, the grade of each conversation's last reply."""
    verdict: str | None = None
    by: str | None = None
    """Who decided, where the report says so."""
    best_case: Checks | None = None
    """For a case that is unsure: its checks, had it gone well."""
    pending: Pending | None = None
    """All else here is the score as it stands without a judge."""
    claims: Sequence[Fault] = ()

    def settled(self, judge: Judge) -> "Score":
        return self.pending.settle(judge) if self.pending else self


class Lane(NamedTuple):
    schema: Mapping[str, Any]
    """JSON Schema of one case. Every case has a string `id`."""
    conversations: Callable[[Case], Sequence[Conversation]]
    score: Callable[[Case, Observed], Score]
    """Called only when every conversation of the case has its replies."""
    metrics: Sequence[Metric]
    """In the order shown."""
    about: str = ""
    """What the lane asks, for a reader of the page."""
    expected: Callable[[Case], str] = lambda case: ""
    """What a passing reply would be, for people."""
    sought: Callable[[Case], Sequence[str]] = lambda case: ()
    """The texts whose words a reviewer looks for in a reply. Of twins, the first is the bridged one's answer."""
    origin: Callable[[Case], str] = lambda case: ""
    """What the case was made from, for people."""
    groupings: tuple[str, ...] = ()
    """Case fields by which results are broken down."""
    cluster: str | None = None
    """The field within which cases are not independent."""
    refuses: Callable[[Case, Replies], bool | None] | None = None
    """Judges the baseline's replies, for COINCIDENCE. None when the lane uses no baseline."""
    unanswered: Callable[[Case], Checks] = lambda case: {}
    """The checks of a case with a runtime error, where they are not simply False."""
    warnings: Callable[[Case], Sequence[str]] = lambda case: ()
    """What `doit lint` has to say about a valid case."""
    diagnose: Callable[[Mapping[str, float | None], list[str]], Iterable[str]] = lambda rates, violated: ()
    """From a failing report's metrics and violated thresholds, to the faults of the runtime that they point to."""
    known_holes: str = ""
    """Why cheats can pass, for a lane whose frozen contract allows it. `doit audit` prints it instead of failing."""
    takes_reviews: bool = False
    may_be_unsure: bool = False
    risk: float = RISK
    """The most that the chance may be of a pass that a sample of reviews gives, and that all of them would not."""
    is_open: bool = False
    """A user's scorer gives some or all of its checks. Those may be numbers, and have names not among `metrics`."""

    @property
    def built_in_metrics(self) -> list[str]:
        return [metric.name for metric in self.metrics if not metric.by_scorer]

    @property
    def thresholds(self) -> dict[str, Threshold]:
        return {metric.name: metric.threshold for metric in self.metrics if metric.threshold}

    @property
    def floors(self) -> dict[str, Threshold]:
        return {metric.name: metric.floor for metric in self.metrics if metric.floor}

    @property
    def graded(self) -> list[Metric]:
        return [metric for metric in self.metrics if metric.is_graded]

    @property
    def has_numbers(self) -> bool:
        return self.is_open or any(metric.is_mean for metric in self.metrics)

    def metric(self, name: str) -> Metric:
        return next((metric for metric in self.metrics if metric.name == name), Metric(name))

    def groups(self, case: Case) -> dict[str, str]:
        return {name: str(case[name]) for name in self.groupings if case.get(name) not in (None, "")}

    def checks_on_error(self, case: Case) -> Checks:
        """They also show which built-in metrics a case can count in, before it is asked."""
        asked = (it.name for it in self.metrics if not it.by_scorer and (not it.asked_by or it.asked_by in case))
        return {**dict.fromkeys(asked, False), **self.unanswered(case)}
