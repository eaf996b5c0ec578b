"""What the conversations that one runtime has yet to be asked may take, and what that figure rests on."""

from lanes.asking.store import Backlog
from lanes.pipeline import ledger
from lanes.runtimes.worker import placeholders
from lanes.types.runtime import Runtime
from lanes.types.spending import Spending

CHARACTERS_A_TOKEN = 4
_PER_MESSAGE = 4
"""The tokens that a chat template puts around each."""


def takes_turns(runtime: Runtime) -> bool | None:
    """Whether each turn is a call. None for Python code, which shows only when it is called whether it is a factory."""
    own = runtime.own
    if "conversation" in placeholders.used(*(own.get(name, "") for name in ("url", "body", "headers", "input"))):
        return True
    if runtime.kind == "python" and not own["input"]:
        return None
    return runtime.kind == "openai" and own["turn_by_turn"]


def _longest_reply(runtime: Runtime) -> int | None:
    own = runtime.own
    sent = {"max_tokens": own.get("max_tokens")} if "max_tokens" not in own.get("unset", ()) else {}
    sent |= own.get("parameters") or (own["body"] if isinstance(own.get("body"), dict) else {})
    limits = (sent.get(name) for name in ("max_completion_tokens", "max_output_tokens", "max_tokens"))
    return next((limit for limit in limits if type(limit) is int), None)


class Estimate:
    def __init__(self, runtime: Runtime, version: str, known: ledger.Ledger) -> None:
        self.runtime, self._version, self._known = runtime, version, known
        self.longest_reply = _longest_reply(runtime)
        self.expected = Spending()
        """Of the conversations for which there are earlier ones to go by."""
        self.basis: dict[str, int] = {}
        """How many those earlier ones were, by job."""
        self.is_of_another_version = False
        self.guessed = self.least_calls = self.most_calls = self.guessed_input = 0
        """Of the other conversations, by their text."""
        self.unheard = 0
        """For a judge: how many more replies it could be asked about. All else here leaves them out."""
        self.if_all_heard = Spending()

    def _history(self, job: str) -> Spending:
        """Of this job or, failing that, of another split of its lane."""
        lane = job.rpartition("/")[0]
        entries = {of: it for (of, name), it in self._known.items() if name == self.runtime.name and it.known.answered}
        for of in sorted(entries, key=lambda of: of != job):
            if of.rpartition("/")[0] == lane:
                self.basis[of] = round(entries[of].known.answered)
                self.is_of_another_version |= entries[of].version != self._version
                return entries[of].known
        return Spending()

    def add(self, job: str, backlog: Backlog, unheard: int) -> None:
        history = self._history(job)
        self.unheard += unheard
        self.if_all_heard += history.like(unheard)
        if history.answered:
            self.expected += history.like(backlog.missing)
            return
        by_turn, system = takes_turns(self.runtime), len(self.runtime.own.get("system_prompt", ""))
        for request in (request for sample in backlog.by_sample for request in backlog.requests(sample)):
            turns = len(request.turns)
            self.guessed += 1
            self.least_calls += turns if by_turn else 1
            self.most_calls += 1 if by_turn is False else turns
            for said in range(1, turns + 1) if by_turn else [turns]:
                characters = system + sum(map(len, request.turns[:said]))
                self.guessed_input += characters // CHARACTERS_A_TOKEN + _PER_MESSAGE * (1 + bool(system))

    @property
    def calls(self) -> tuple[int, int]:
        """The least and the most, without retries."""
        return round(self.expected.calls) + self.least_calls, round(self.expected.calls) + self.most_calls

    @property
    def cost(self) -> tuple[float, float | None] | None:
        """The least and the most. There is no most where nothing limits a reply."""
        price, expected = self.runtime.price, self.expected.cost(self.runtime.price)
        if price is None or expected is None:
            return None
        least = expected + price.of(self.guessed_input, 0)
        if self.guessed and not self.longest_reply:
            return least, None
        return least, least + price.of(0, self.most_calls * (self.longest_reply or 0))
