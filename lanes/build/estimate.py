"""What the conversations that one runtime has yet to be asked may take, and what that figure rests on."""

from itertools import accumulate

from lanes.asking.store import Backlog
from lanes.build.ledger import Ledger
from lanes.runtimes.meter import Spending
from lanes.runtimes.worker import placeholders
from lanes.types.runtime import Runtime

CHARACTERS_A_TOKEN = 4
_PER_MESSAGE = 4
"""The tokens that a chat template puts around each."""


def takes_turns(runtime: Runtime) -> bool:
    """Whether each turn is known to be a call. Python code shows only when it is called whether it is a factory."""
    own = runtime.own
    templates = (own.get(name, "") for name in ("url", "body", "headers", "input"))
    return "conversation" in placeholders.used(*templates) or (runtime.kind == "openai" and own["turn_by_turn"])


def _longest_reply(runtime: Runtime) -> int | None:
    own = runtime.own
    sent = {"max_tokens": own.get("max_tokens")} if "max_tokens" not in own.get("unset", ()) else {}
    sent |= own.get("parameters") or (own["body"] if isinstance(own.get("body"), dict) else {})
    limits = (sent.get(name) for name in ("max_completion_tokens", "max_output_tokens", "max_tokens"))
    return next((limit for limit in limits if type(limit) is int), None)


class Estimate:
    """What the conversations that one runtime has yet to be asked may take, without retries."""

    def __init__(self, runtime: Runtime, version: str, known: Ledger) -> None:
        self.runtime, self._version, self._known = runtime, version, known
        self.longest_reply = _longest_reply(runtime)
        self.measured = Spending()
        """Of the splits that this version has been asked before, at their averages."""
        self.basis = 0
        """How many conversations those averages rest on."""
        self.guessed_calls = self.guessed_input = 0
        """Of the other splits, by their text."""
        self.judging = Spending()
        """For a judge: the most that the replies which are still to come could take."""

    def add(self, job: str, backlog: Backlog, to_judge: int) -> None:
        entry = self._known.get((job, self.runtime.name))
        history = entry.known if entry and entry.version == self._version else Spending()
        self.judging += history.like(to_judge)
        if history.answered:
            self.basis += round(history.answered)
            self.measured += history.like(backlog.missing)
            return
        by_turn, system = takes_turns(self.runtime), len(self.runtime.own.get("system_prompt", ""))
        around = _PER_MESSAGE * (2 if system else 1)
        for request in (request for part in backlog.parts for request in backlog.requests(*part)):
            lengths = list(accumulate(map(len, request.turns)))
            for length in lengths if by_turn else lengths[-1:]:
                self.guessed_calls += 1
                self.guessed_input += (system + length) // CHARACTERS_A_TOKEN + around

    @property
    def cost(self) -> tuple[float, float | None] | None:
        """The least and the most. There is no most where nothing limits a reply."""
        price, measured = self.runtime.price, self.measured.cost(self.runtime.price)
        if price is None or measured is None:
            return None
        least = measured + price.of(self.guessed_input, 0)
        if self.guessed_calls and not self.longest_reply:
            return least, None
        return least, least + price.of(0, self.guessed_calls * (self.longest_reply or 0))
