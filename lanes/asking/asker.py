"""Asks a runtime what its store lacks. Every request to a configured runtime goes through here."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Generic, NamedTuple, TypeVar

from lanes.asking.accounts import Accounts
from lanes.asking.guard import Guard
from lanes.asking.inquiry import Answers, Inquiry, Usage
from lanes.asking.loading import LoadFailed
from lanes.asking.shelf import Shelf
from lanes.asking.store import Backlog, Store
from lanes.runtimes.child import Result
from lanes.runtimes.handover import takes_a_folder
from lanes.runtimes.kinds import calls_a_server
from lanes.runtimes.meter import BudgetReached, Meter
from lanes.runtimes.pool import Pool, Transport
from lanes.runtimes.protocol import Failure, RuntimeStopped
from lanes.runtimes.versions.observer import FUNCTION, Observer
from lanes.system import events, shutdown
from lanes.system.confinement import CONFINED
from lanes.system.text import clip_turn, quoted
from lanes.types.runtime import Request

_SAVE_SECONDS = 0.25
_SAVE_BYTES = 1 << 21
_SLOW_LOOK_SECONDS = 0.1
_FAILURES_SHOWN = 3
_FAILURES_KEPT = 100


class Order(NamedTuple):
    """What must not matter to a reply, and `doit verify` therefore varies."""

    seed: int = 1
    """The hash seed of the processes for every sample. A replay has the next."""
    backwards: bool = False


_USUAL = Order()


def _transport(guard: Guard, meter: Meter, scheduler: str | None, echo: bool) -> Transport:
    """Processes here, or a Dask cluster. With `echo`, what they print is shown. Nothing starts before it is needed."""
    if guard.runtime.kind == "recorded":
        from lanes.asking.recording import Playback

        return Playback(guard.runtime, guard.observer)
    if scheduler and not CONFINED.get():
        from lanes.asking.cluster import Cluster

        return Cluster(scheduler, guard, meter)
    return Pool(guard.runtime, guard.observer, guard.manifest.apply, meter=meter, echo=echo)


_S = TypeVar("_S", bound=Store)


class Asker(Generic[_S]):
    def __init__(
        self,
        guard: Guard,
        store: _S,
        accounts: Accounts,
        scheduler: str | None = None,
        order: Order = _USUAL,
        *,
        echo: bool = False,
    ) -> None:
        self.guard, self.store, self._accounts, self._order = guard, store, accounts, order
        self._echo = echo
        self._shelf = Shelf(guard, self._restart) if takes_a_folder(guard.runtime) else None
        self._transport = _transport(guard, accounts.meter(guard.runtime), None if self._shelf else scheduler, echo)
        self._confined = CONFINED.get()
        self._stopped: RuntimeStopped | None = None
        self._last_sample = 0
        self.has_replied = False
        self._shown: set[str] = set()

    def _restart(self, folder: str) -> None:
        """Always on this machine, where the folder is."""
        assert self._shelf
        self._transport.close()
        guard, on_trace = self.guard, self._shelf.on_trace
        self._transport = Pool(
            guard.runtime, guard.observer, on_trace, meter=self._transport.meter, echo=self._echo, documents=folder
        )

    def visit(self) -> AbstractContextManager[None]:
        """Inquiries inside one visit leave an edition loaded for the next."""
        return self._shelf.visit() if self._shelf else nullcontext()

    def ask(self, inquiry: Inquiry, approve: Callable[[int], None] | None = None) -> Answers:
        """`approve` hears how many conversations must be asked, and may raise LanesError."""
        if self._confined != CONFINED.get():
            raise RuntimeError("processes that hear a holdout must hear nothing else")
        backlog = self.store.begin(inquiry)
        failures: list[dict[str, str]] = []
        asked = 0
        try:
            if approve:
                approve(backlog.missing)
            with self.visit(), events.listener().progress(inquiry.label, backlog.missing) as advance:
                for results in self._results(backlog, inquiry):
                    shutdown.yield_if_stopping()
                    failed = self.store.add(results)
                    self._note(failed, failures)
                    self.has_replied |= len(failed) < len(results)
                    asked += len(results)
                    advance(len(results))
        except (BudgetReached, LoadFailed):
            self.settle()
            raise
        except RuntimeStopped as stopped:
            self._stopped = stopped
            self.settle()
            if not inquiry.optional:
                raise
            events.warn(f"the baseline cannot run, so coincidence_rate is null: {stopped}")
        finally:
            self._accounts.book(inquiry, self._transport.meter, asked)
            if asked < backlog.missing:
                self.store.give_up("exception")
        manifest, guard = self.settle(), self.guard
        usage = Usage(guard.runtime, guard.declared, asked, backlog.cached, guard.manifest.inputs, manifest, failures)
        # Without a case, what is known of the runtime would depend on what else has been asked.
        is_function = FUNCTION in guard.manifest.inputs and bool(asked + backlog.cached)
        return Answers(self.store.get, usage._replace(oldest=backlog.oldest), is_function)

    def _results(self, backlog: Backlog, inquiry: Inquiry) -> Iterator[list[Result]]:
        """Saves what the caller has stored, so that a killed run resumes: a server's replies at once, others soon."""
        patient = self.store.has_answered_before or (inquiry.patient and not inquiry.optional)
        due, size, is_urgent = 0.0, 0, True
        # A replay has processes of its own. Starting with those that are alive saves one start-up.
        shelf, last = self._shelf, self._last_sample
        for edition, sample in sorted(backlog.parts, key=lambda part: (part[0], part[1] != last, part[1])):
            if self._stopped:
                raise self._stopped
            if shelf:
                shelf.put(inquiry.editions[edition] if edition else None)
            self._last_sample = sample
            seed = self._order.seed + sample * (self.guard.runtime.samples == 1)
            requests = backlog.requests(edition, sample, backwards=self._order.backwards)
            for results in self._transport.send(requests, seed, patient=patient):
                yield shelf.unplaced(results) if shelf else results
                size += sum(len(outcome) for _, outcome in results)
                if (now := time.monotonic()) > due or size > _SAVE_BYTES or (results and is_urgent):
                    is_sure = self.guard.is_sure()
                    looked = time.monotonic() - now
                    if is_sure:
                        self.store.save(last=False)
                    # Looking at very many watched files must not take over the run.
                    due, size = now + max(_SAVE_SECONDS, 10 * (time.monotonic() - now)), 0
                    is_urgent = is_sure and looked < _SLOW_LOOK_SECONDS and self._is_paid_for

    @property
    def _is_paid_for(self) -> bool:
        runtime = self.guard.runtime
        return bool(runtime.price) or calls_a_server(runtime, self.guard.manifest.inputs)

    def _note(self, failed: list[tuple[Request, Failure]], failures: list[dict[str, str]]) -> None:
        for request, failure in failed[: _FAILURES_KEPT - len(failures)]:
            turn, name = clip_turn(request.turns[-1], 100), self.guard.runtime.name
            failures.append({"last_turn": turn, "error": failure.word, "details": failure.details})
            if len(failures) <= _FAILURES_SHOWN and failure.details not in self._shown:
                self._shown.add(failure.details)
                events.warn(f'runtime "{name}": {failure.word} on "{turn}"\n{quoted(failure.details)}')

    def settle(self) -> str:
        """Save all that there is, and give the name of its manifest. Raises RuntimeChanged."""
        self.guard.check()
        return self.store.save(last=True)

    def close(self) -> None:
        """End its processes. It starts new ones if it is asked again."""
        self._transport.close()


def ask_afresh(
    inquiry: Inquiry, observer: Observer, accounts: Accounts, scheduler: str | None = None, order: Order = _USUAL
) -> Answers:
    """Without the cache, in processes that are asked nothing else."""
    guard = Guard(inquiry.runtime, observer)
    with closing(Asker(guard, Store(), accounts, scheduler, order)) as asker:
        return asker.ask(inquiry)
