"""95% intervals and tests. Sums are whole numbers, so that no order of cases and no machine changes a digit."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from math import erfc, exp, fsum, lgamma, log, sqrt

from lanes import limits

_Z = 1.959963984540054  # 95%, two-sided
UNIT: int = 10**limits.PLACES

Interval = tuple[float, float]


def units(value: float) -> int:
    return round(value * UNIT)


def wilson(count: float, of: float) -> Interval:
    centre = count + _Z * _Z / 2
    spread = _Z * sqrt(count * (of - count) / of + _Z * _Z / 4)
    return max(0.0, (centre - spread) / (of + _Z * _Z)), min(1.0, (centre + spread) / (of + _Z * _Z))


def log_arrangements(size: int, drawn: int) -> float:
    """The logarithm of the number of ways to draw so many in order."""
    return lgamma(size + 1) - lgamma(size - drawn + 1)


def _chance_of_at_most(found: int, seen: int, marked: int, size: int) -> float:
    """Hypergeometric, for a `found` that lies below the mean, where the terms soon vanish."""
    others = size - marked
    if seen - found > others:
        return 0.0
    orders = log_arrangements(seen, found) - lgamma(found + 1)
    ways = log_arrangements(marked, found) + log_arrangements(others, seen - found)
    total, term = 0.0, exp(orders + ways - log_arrangements(size, seen))
    while term > 1e-12 * total:
        total += term
        term *= found * (others - seen + found) / ((marked - found + 1) * (seen - found + 1))
        found -= 1
    return round(total, 9)


@lru_cache(maxsize=1024)
def most_in_all(found: int, seen: int, size: int) -> int:
    """The top of the exact 95% interval for how many of `size` are marked, if a random sample had `found` of `seen`."""

    def is_too_many(marked: int) -> bool:
        return found * size < seen * marked and _chance_of_at_most(found, seen, marked, size) <= 0.025

    return bisect_left(range(size + 1), True, lo=found, key=is_too_many) - 1


def mcnemar(one_way: int, other_way: int) -> float:
    """The exact two-sided p: how often fair coins would split the changed cases at least this unevenly."""
    n = one_way + other_way
    whole = lgamma(n + 1) - n * log(2)
    tail = fsum(exp(whole - lgamma(k + 1) - lgamma(n - k + 1)) for k in range(min(one_way, other_way) + 1))
    return min(1.0, float(f"{2 * tail:.6g}"))


def _beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its power series. SciPy has it, and weighs 100 MB."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta(1 - x, b, a)
    if x <= 0:
        return 0.0
    total, term, k = 0.0, 1.0, 0
    while term > 1e-16 * total:
        total, term, k = total + term, term * x * (a + b + k) / (a + 1 + k), k + 1
    return total / a * exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(1 - x))


_AS_NORMAL = 10_000
"""Beyond so many degrees of freedom, a bound changes by less than 0.0003."""


def student_p(t: float, freedom: int) -> float:
    """Two-sided."""
    freedom = min(freedom, _AS_NORMAL)
    return _beta(freedom / (freedom + t * t), freedom / 2, 0.5)


@cache
def student_bound(freedom: int, p: float = 0.05) -> float:
    """The t that has this two-sided p. Rounded, since the last bits of `exp` differ among machines."""
    low, high = 0.0, 2.0
    while student_p(high, freedom) > p:
        low, high = high, 2 * high
    while high - low > 1e-9 * high:
        middle = (low + high) / 2
        low, high = (middle, high) if student_p(middle, freedom) > p else (low, middle)
    return round(high, 5)


@dataclass
class Sums:
    """Over clusters, each with `n` values whose total is in `units`. An independent case is a cluster of one."""

    clusters: int = 0
    n: int = 0
    total: int = 0
    n_squared: int = 0
    total_squared: int = 0
    product: int = 0

    def add(self, n: int, total: int, times: int = 1) -> None:
        self.clusters += times
        self.n += times * n
        self.total += times * total
        self.n_squared += times * n * n
        self.total_squared += times * total * total
        self.product += times * n * total

    @property
    def mean(self) -> Fraction:
        return Fraction(self.total, self.n * UNIT)

    @property
    def variance(self) -> float:
        """Of the mean, by the cluster-robust estimator. Needs two clusters."""
        n, total, clusters = self.n, self.total, self.clusters
        residuals = n * n * self.total_squared - 2 * n * total * self.product + total * total * self.n_squared
        return residuals * clusters / ((clusters - 1) * n**4 * UNIT**2)

    def of_rate(self) -> Interval:
        """Wilson's, on as many independent cases as would give this variance (Korn and Graubard, 1998).

        Where the clusters can show no variance, the cases of each are taken to stand or fall together.
        """
        rate, worth = float(self.mean), self.n * self.n / self.n_squared
        if self.n > self.clusters > 1 and (variance := self.variance):
            doubt = student_bound(self.n - 1) / student_bound(self.clusters - 1)
            worth = min(self.n, rate * (1 - rate) / variance * doubt * doubt)
        return wilson(rate * worth, worth)

    def of_mean(self, *, is_share: bool) -> Interval | None:
        """Student's. Shares that are all alike get the interval of a rate, which is wider than none."""
        if is_share and (self.clusters < 2 or not self.variance):
            return self.of_rate()
        if self.clusters < 2:
            return None
        mean, spread = float(self.mean), student_bound(self.clusters - 1) * sqrt(self.variance)
        return (max(0.0, mean - spread), min(1.0, mean + spread)) if is_share else (mean - spread, mean + spread)

    def p_of_zero(self) -> float:
        """Of the two-sided t test that the mean is 0."""
        if self.clusters < 2 or not self.total:
            return 1.0
        if not self.variance:  # every cluster moved alike, and only their number says anything
            return mcnemar(self.clusters, 0)
        return float(f"{student_p(self.mean / sqrt(self.variance), self.clusters - 1):.6g}")


def sign_flip_p(totals: Collection[int]) -> float:
    """One-sided: how often these totals would sum to as much, if the sign of each were a fair coin's.

    Totals of one size get McNemar's exact test. Others get the normal curve, corrected for continuity.
    """
    moved = [total for total in totals if total]
    if sum(moved) <= 0:
        return 1.0
    if len(set(map(abs, moved))) == 1:
        up = sum(total > 0 for total in moved)
        return mcnemar(up, len(moved) - up) / 2
    z = (sum(moved) - min(map(abs, moved))) / sqrt(sum(total * total for total in moved))
    return float(f"{max(0.5 ** len(moved), erfc(z / sqrt(2)) / 2):.6g}")


def holm(ps: Sequence[float]) -> list[float]:
    """Each p, corrected for there being so many."""
    corrected, highest = list(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[at] = highest = max(highest, min(1.0, (len(ps) - rank) * ps[at]))
    return corrected


def smallest_visible(differences: Sums, level: float, *, is_share: bool) -> float | None:
    """About the least shift that a one-sided test at this level finds four times in five. None if it finds none."""
    from statistics import NormalDist

    if 0.5**differences.clusters > level or differences.clusters < 2:
        return None
    z = NormalDist().inv_cdf(1 - level) + NormalDist().inv_cdf(0.8)
    own = z * z / differences.clusters * is_share  # the cases that make up a fall bring noise of their own
    shift = (own + sqrt(own * own + 4 * z * z * differences.variance)) / 2
    return min(1.0, shift) if is_share else shift or None


def times_as_many(value: float, bound: float, limit: float, *, is_rate: bool) -> float:
    """By what factor the cases must grow for an interval that ends at `bound` to end at `limit` instead."""
    spread = limit * (1 - limit) / (bound * (1 - bound)) if is_rate and 0 < bound < 1 else 1
    return spread * ((value - bound) / (value - limit)) ** 2
