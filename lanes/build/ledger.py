"""What each report's replies took, kept in the cache for `doit plan` and the views. Losing it loses only estimates."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from lanes.asking.accounts import Accounts
from lanes.cache import records
from lanes.project.config import NLI
from lanes.runtimes.meter import Spending
from lanes.runtimes.versions.places import is_built_in
from lanes.types.runtime import Runtime

_RECORD = "spending.record"


class LedgerEntry(NamedTuple):
    """One runtime's part in one job."""

    version: str
    """Its declared version. Another one starts the entry afresh."""
    earlier: Spending
    """All that earlier commands asked."""
    last: Spending
    """What the last build asked."""
    cached: int | None
    """How many conversations that took from the cache. None until this version has a whole build."""

    @property
    def known(self) -> Spending:
        return self.earlier + self.last

    @property
    def saved(self) -> Spending:
        return (self.earlier if self.earlier.answered else self.last).like(self.cached or 0)


Key = tuple[str, str]
"""A job's name, and the name of its runtime, baseline or judge."""
Ledger = dict[Key, LedgerEntry]


def is_free(runtime: Runtime) -> bool:
    """What is built in, or read from a file, has nothing to account for."""
    return runtime.kind in (NLI, "recorded") or is_built_in(runtime.own.get("target", ""))


def _spending(stored: dict[str, Any]) -> Spending:
    for name, value in stored.items():
        if isinstance(value, dict):
            stored[name] = Counter({int(step): times for step, times in value.items()})
    return Spending(**stored)


def read(cache: Path) -> Ledger:
    return {
        (job, name): LedgerEntry(version, _spending(earlier), _spending(last), cached)
        for job, name, version, earlier, last, cached in json.loads(records.read(cache, _RECORD) or b"[]")
    }


def _write(cache: Path, ledger: Ledger) -> None:
    rows = [[*key, it.version, vars(it.earlier), vars(it.last), it.cached] for key, it in sorted(ledger.items())]
    if (data := json.dumps(rows).encode()) != (records.read(cache, _RECORD) or b"[]"):
        records.write(cache, _RECORD, data)


class Books:
    """The ledger, as one command changes it."""

    def __init__(self, cache: Path, accounts: Accounts) -> None:
        self._cache, self._accounts, self._before = cache, accounts, read(cache)
        self.built: Ledger = {}
        self._others: Ledger = {}

    def enter(self, key: Key, version: str, needed: int | None) -> None:
        """`needed` is how many conversations its report took, or None if this command stopped short of one."""
        before, spent = self._before.get(key), self._accounts.spent.get(key, Spending())
        if not before or before.version != version:
            before = LedgerEntry(version, Spending(), Spending(), None)
        if needed is None:
            self._others[key] = before._replace(earlier=before.earlier + spent)
        else:
            self.built[key] = LedgerEntry(version, before.known, spent, max(0, needed - self._accounts.asked[key]))

    def save(self) -> None:
        jobs = {job for job, _ in self.built}
        kept = {key: entry for key, entry in (self._before | self._others).items() if key[0] not in jobs}
        _write(self._cache, kept | self.built)
