"""Calls, tokens, cost and latency as people read them. What is not known is never shown as 0."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lanes.asking.accounts import Accounts
from lanes.pipeline import ledger
from lanes.pipeline.estimate import CHARACTERS_A_TOKEN, Estimate
from lanes.project.config import Project
from lanes.system.text import Line, count
from lanes.types.runtime import Runtime
from lanes.types.spending import Spending

if TYPE_CHECKING:  # every build imports this, and none reads reports so
    from lanes.views.reports import ReportView

UNKNOWN = "unknown"


def money(amount: float | None) -> str:
    """In the currency of `price`, which lanes is not told."""
    if amount is None:
        return UNKNOWN
    return f"{amount:,.2f}" if amount >= 1 or not amount else f"{amount:.4f}" if amount >= 0.001 else f"{amount:.2g}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    return (
        f"{seconds:,.1f} s"
        if seconds >= 1
        else f"{seconds * 1000:.0f} ms"
        if seconds >= 0.01
        else f"{seconds * 1000:.2g} ms"
    )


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

    @property
    def is_metered(self) -> bool:
        return self.input_tokens is not None or self.cost is not None

    @property
    def texts(self) -> list[str]:
        tokens = [UNKNOWN if number is None else f"{number:,}" for number in self[:2]]
        return [*tokens, money(self.cost), money(self.saved), *map(duration, self[4:])]


NO_BILL = Bill(*[None] * len(Bill._fields))


def bills(project: Project) -> dict[str, Bill]:
    """By the name of a report."""
    parts: dict[str, dict[str, ledger.Entry]] = {}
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
        found[job] = Bill(tokens[0], tokens[1], cost, saved, latencies[0], latencies[1])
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


def _unpriced(spending: Spending, runtime: Runtime) -> str:
    sentence = f"{count(round(spending.unpriced), 'call')} failed without `usage`, and may have been billed"
    if runtime.max_cost is None:
        return f"{sentence}."
    return f"{sentence}; `max_cost` counts each as {'the dearest call' if spending.input else 'a very long call'}."


def of_command(project: Project, accounts: Accounts, entries: ledger.Ledger) -> Iterator[Line]:
    costs, is_whole = [], True
    for name in dict.fromkeys(name for _, name in (*accounts.spent, *entries)):
        runtime, sentences = project.runtime(name), []
        spent = sum((it for (_, of), it in accounts.spent.items() if of == name), Spending())
        saved = sum((it.saved for (_, of), it in entries.items() if of == name), Spending())
        if spent.calls and not ledger.is_free(runtime):
            costs.append(spent.cost(runtime.price))
            latency = (
                f"latency {duration(spent.latency(0.5))} (median), {duration(spent.latency(0.95))} (95th percentile)"
            )
            sentences.append(f"{count(round(spent.calls), 'call')}, {_tokens_and_cost(spent, runtime)}; {latency}.")
            if spent.unpriced and runtime.price:
                is_whole = False
                sentences.append(_unpriced(spent, runtime))
        if saved.answered and (saved.tokens or runtime.price):
            amount = f"about {_tokens_and_cost(saved, runtime)}" if saved.tokens else f"an {UNKNOWN} amount"
            sentences.append(f"The cache saved {amount}.")
        if sentences:
            yield Line(f"{name}: {' '.join(sentences)}", folds=True)
    if len(costs) > 1 and any(costs):
        known = money(sum(filter(None, costs)))
        is_known = is_whole and None not in costs
        yield Line(f"Cost in all: {known}." if is_known else f"Cost in all: {UNKNOWN}, and at least {known}.")


def _range(least: str, most: str | None) -> str:
    return f"at least {least}" if most is None else f"about {least}" if least == most else f"{least} to {most}"


def _basis(it: Estimate) -> str:
    grounds = []
    if it.basis:
        earlier = ", under other settings" * it.is_of_another_version
        grounds.append(f"the average of {count(sum(it.basis.values()), 'conversation')} already asked{earlier}")
    if it.guessed and it.runtime.price:
        replies = f"replies of 0 to {it.longest_reply:,} tokens" if it.longest_reply else "nothing for the replies"
        guess = f"a guess from the cases' text alone: {CHARACTERS_A_TOKEN} characters a token, and {replies}"
        grounds.append(f"{guess}. `doit limit=20` measures it")
    return f"That rests on {', and on '.join(grounds)}." if grounds else ""


def _of_estimate(it: Estimate) -> Sequence[str]:
    runtime, (least, most), cost = it.runtime, it.calls, it.cost
    amount = UNKNOWN + (", as it has given no `usage`" if runtime.price else ", as it has no `price`")
    if cost:
        amount = _range(money(cost[0]), None if cost[1] is None else money(cost[1]))
    sentences = [f"{_range(f'{least:,}', f'{most:,}')} calls, cost {amount}."] * bool(most)
    if it.unheard:
        more = money(it.if_all_heard.cost(runtime.price))
        sentences.append(f"As a judge, up to {count(it.unheard, 'more call')}, cost {more}.")
    sentences.append(_basis(it))
    for setting, needed in (("max_calls", least), ("max_cost", cost[0] if cost else 0)):
        if (limit := getattr(runtime, setting)) is not None and needed > limit:
            sentences.append(f"It is more than its {setting} = {limit:.12g} allows one command.")
    return sentences


def of_estimates(estimates: Mapping[str, Estimate]) -> Iterator[Line]:
    for name, estimate in estimates.items():
        yield Line(f"{name}: {' '.join(filter(None, _of_estimate(estimate)))}", folds=True)
