"""Calls, tokens, cost and latency as people read them. What is not known is never shown as 0."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lanes.asking.accounts import Accounts
from lanes.build import ledger
from lanes.build.estimate import CHARACTERS_A_TOKEN, Estimate
from lanes.project.config import Project
from lanes.runtimes.meter import Spending
from lanes.system.text import Line, count
from lanes.types.runtime import Runtime

if TYPE_CHECKING:  # every build imports this, and none reads reports so
    from lanes.views.reports import ReportView

UNKNOWN = "unknown"


def _places(amounts: Iterable[float | None]) -> int:
    """The decimals that the greatest of them needs."""
    most = max(filter(None, amounts), default=1)
    return 2 if most >= 1 else 4 if most >= 0.001 else 6


def _fixed(value: float | None, places: int, unit: str = "") -> str:
    if value is None:
        return UNKNOWN
    least = 10**-places
    return f"<{least:.{places}f}{unit}" if 0 < value < least / 2 else f"{value:,.{places}f}{unit}"


def money(amount: float | None) -> str:
    """In the currency of `price`, which lanes is not told."""
    return _fixed(amount, _places([amount]))


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds >= 1:
        return f"{seconds:,.1f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.2g} ms"


def _total(amounts: Iterable[float | None]) -> float | None:
    listed = list(amounts)
    return None if None in listed or not listed else sum(filter(None, listed))


class Bill(NamedTuple):
    """What one report's replies took, whether the last build asked them or found them cached."""

    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    """With that of its judge and its baseline."""
    saved: float | None
    """The part of that which the last build took from the cache."""
    latency_median: float | None
    latency_p95: float | None
    first_text_median: float | None
    """Of replies that were streamed."""

    @property
    def is_metered(self) -> bool:
        return self.input_tokens is not None or self.cost is not None


NO_BILL = Bill(*[None] * len(Bill._fields))


def texts(table: Sequence[Bill]) -> list[list[str]]:
    """For a table, in which all amounts have the same decimals, and all times the same unit."""
    places = _places(amount for it in table for amount in (it.cost, it.saved))
    longest = max((seconds for it in table for seconds in it[4:] if seconds), default=0)
    scale, decimals, unit = (1, 2, " s") if longest >= 1 else (1000, 0 if longest >= 0.01 else 2, " ms")
    return [
        [
            *(_fixed(tokens, 0) for tokens in it[:2]),
            *(_fixed(amount, places) for amount in it[2:4]),
            *(_fixed(seconds and seconds * scale, decimals, unit) for seconds in it[4:]),
        ]
        for it in table
    ]


def bills(project: Project) -> dict[str, Bill]:
    """By the name of a report."""
    parts: dict[str, dict[str, ledger.LedgerEntry]] = {}
    for (job, name), entry in ledger.read(project.cache).items():
        if name in project.runtimes and entry.cached is not None:
            parts.setdefault(job, {})[name] = entry
    found = {}
    for job, entries in parts.items():
        priced = [(entry, project.runtime(name).price) for name, entry in entries.items()]
        cost = _total((entry.last + entry.saved).cost(price) for entry, price in priced)
        saved = _total(entry.saved.cost(price) for entry, price in priced)
        own = entries.get(job.partition("/")[0])
        tokens = (own and (own.last + own.saved).tokens) or (None, None)
        latencies = [own and own.known.latency(share) for share in (0.5, 0.95)]
        found[job] = Bill(tokens[0], tokens[1], cost, saved, latencies[0], latencies[1], own and own.known.first_text)
    return found


def bill_of(report: "ReportView", known: Mapping[str, Bill]) -> Bill:
    """What was last asked is not what a report that is out of date rests on."""
    return NO_BILL if report.state == "out of date" else known.get(report.name, NO_BILL)


def _tokens_and_cost(spending: Spending, runtime: Runtime) -> str:
    if not spending.tokens:
        return f"tokens and cost {UNKNOWN}"
    cost = f"{UNKNOWN} (it has no `price`)"
    if runtime.price:
        cost = ("at least " if spending.unpriced else "") + money(spending.cost(runtime.price))
    return "{:,} tokens in and {:,} out, cost {}".format(*spending.tokens, cost)


def of_command(project: Project, accounts: Accounts, entries: ledger.Ledger) -> Iterator[Line]:
    for name in dict.fromkeys(name for _, name in (*accounts.spent, *entries)):
        runtime, sentences = project.runtime(name), []
        spent = sum((it for (_, of), it in accounts.spent.items() if of == name), Spending())
        saved = sum((it.saved for (_, of), it in entries.items() if of == name), Spending())
        if spent.calls and not ledger.is_free(runtime):
            latency = f"{duration(spent.latency(0.5))} (median), {duration(spent.latency(0.95))} (95th percentile)"
            if spent.first_text is not None:
                latency += f"; first text after {duration(spent.first_text)} (median)"
            calls = count(round(spent.calls), "call")
            sentences.append(f"{calls}, {_tokens_and_cost(spent, runtime)}; latency {latency}.")
            if spent.unpriced and runtime.price:
                failed = count(round(spent.unpriced), "call")
                sentences.append(f"{failed} failed without `usage`, and may have been billed.")
        if saved.answered and (saved.tokens or runtime.price):
            amount = f"about {_tokens_and_cost(saved, runtime)}" if saved.tokens else f"an {UNKNOWN} amount"
            sentences.append(f"The cache saved {amount}.")
        if sentences:
            yield Line(f"{name}: {' '.join(sentences)}", folds=True)


def _estimated_cost(it: Estimate) -> str:
    if it.cost is None:
        return f"{UNKNOWN}, as it has {'given no `usage`' if it.runtime.price else 'no `price`'}"
    least, most = (_fixed(amount, _places(it.cost)) for amount in it.cost)
    if most == UNKNOWN:
        return f"at least {least}"
    return f"about {least}" if least == most else f"{least} to {most}"


def _of_estimate(it: Estimate) -> Iterator[str]:
    if calls := round(it.measured.calls) + it.guessed_calls:
        may_be_a_factory = it.guessed_calls and it.runtime.kind == "python"
        yield f"{'at least' if may_be_a_factory else 'about'} {calls:,} calls, cost {_estimated_cost(it)}."
    if more := round(it.judging.answered):
        yield f"As a judge, up to {count(more, 'more call')}, cost {money(it.judging.cost(it.runtime.price))}."
    grounds = [f"the average of {count(it.basis, 'conversation')} already asked"] if it.basis else []
    if it.guessed_calls and it.runtime.price:
        replies = f"replies of 0 to {it.longest_reply:,} tokens" if it.longest_reply else "nothing for the replies"
        guess = f"a guess from the cases' text alone: {CHARACTERS_A_TOKEN} characters a token, and {replies}"
        grounds.append(f"{guess}. `doit limit=20` measures it")
    if grounds:
        yield f"That rests on {', and on '.join(grounds)}."
    for setting, needed in (("max_calls", calls), ("max_cost", it.cost[0] if it.cost else 0)):
        if (limit := getattr(it.runtime, setting)) is not None and needed and needed > limit:
            yield f"It is more than its {setting} = {limit:.12g} allows one command."


def of_estimates(estimates: Mapping[str, Estimate]) -> Iterator[Line]:
    for name, estimate in estimates.items():
        yield Line(f"{name}: {' '.join(_of_estimate(estimate))}", folds=True)
