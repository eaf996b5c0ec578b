"""What each conversation takes: its tokens, calls and time. No call is made that the budget does not allow."""

import fcntl
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter
from typing import NamedTuple

from lanes.runtimes.worker.returned import field

TokenCounts = tuple[int, int]
"""In, and out."""
_FILE_BYTES = 128


class _CountNames(NamedTuple):
    input: str
    output: str
    more_input: tuple[str, ...] = ()
    """What `input` leaves out."""
    more_output: tuple[str, ...] = ()


_OLLAMA = _CountNames("prompt_eval_count", "eval_count")
_PROVIDERS = (
    _CountNames("prompt_tokens", "completion_tokens"),  # OpenAI's, which hold the cached tokens already
    _CountNames(
        "input_tokens", "output_tokens", ("cache_creation_input_tokens", "cache_read_input_tokens")
    ),  # Anthropic's
    _CountNames("inputTokens", "outputTokens", ("cacheWriteInputTokens", "cacheReadInputTokens")),  # Bedrock's
    _CountNames("promptTokens", "completionTokens"),
    _CountNames("promptTokenCount", "candidatesTokenCount", ("toolUsePromptTokenCount",), ("thoughtsTokenCount",)),
    _CountNames(
        "prompt_token_count", "candidates_token_count", ("tool_use_prompt_token_count",), ("thoughts_token_count",)
    ),
    _CountNames("prompt_token_count", "generation_token_count"),  # Llama on Bedrock
    _CountNames("tokens_evaluated", "tokens_predicted"),  # llama.cpp's
    _OLLAMA,
)
_BARE = _CountNames("input", "output")
"""Only inside a `usage` do these count tokens."""
_TOTALS = ("total_tokens", "totalTokens", "totalTokenCount", "total_token_count")
_USAGES = ("usage", "usage_metadata", "usageMetadata", "token_usage")


def _number(usage: object, name: str) -> int | None:
    value = field(usage, name)
    is_count = isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 1 << 53
    return int(value) if is_count else None


def _tokens(usage: object, names: _CountNames) -> TokenCounts | None:
    input, output = _number(usage, names.input), _number(usage, names.output)
    if input is None and names is _OLLAMA:  # it leaves out a zero, for a prompt that it had cached
        input = 0
    if input is None or (output is None and not any(_number(usage, name) for name in names.more_output)):
        return None
    output = (output or 0) + sum(_number(usage, name) or 0 for name in names.more_output)
    more = sum(_number(usage, name) or 0 for name in names.more_input)
    total = next(filter(None, (_number(usage, name) for name in _TOTALS)), 0)
    if total != input + output:  # or a gateway has counted them in `input` too
        input += more
    # A total may hold reasoning that `output` leaves out. Some servers send zeros where they do not count.
    return (input, max(output, total - input)) if input + output else None


def _places(holder: object) -> Iterator[tuple[object, Iterable[_CountNames]]]:
    for usage in (field(holder, name) for name in _USAGES):
        if usage is not None:
            for place in (usage, field(usage, "billed_units"), field(usage, "tokens")):
                yield place, (*_PROVIDERS, _BARE)
    if field(holder, "surface") is None:  # lanes' own replies have nothing more, and may come by the million
        yield field(field(holder, "meta"), "billed_units"), _PROVIDERS  # Cohere's
        yield holder, _PROVIDERS


def tokens_in(holders: Iterable[object]) -> TokenCounts | None:
    """By the first of these that tells. LangChain keeps the provider's own figures in `response_metadata`."""
    for holder in holders:
        for inner in (holder, field(holder, "response_metadata"), field(holder, "llm_output")):
            if inner is not None and not isinstance(inner, str):
                found = (_tokens(place, it) for place, names in _places(inner) if place is not None for it in names)
                if tokens := next(filter(None, found), None):
                    return tokens
    return None


class OverBudget(Exception):
    """Its message is the setting that was reached. The conversation has not failed, and is left for a later command."""


class _Drawn:
    def __init__(self, calls: float = 0, cost: float = 0, dearest: float = -1, unpriced: float = 0) -> None:
        """`dearest` is below 0 until a call has been priced."""
        self.calls, self.cost, self.dearest, self.unpriced = calls, cost, dearest, unpriced


class Budget:
    """Several processes draw on it. The calls and the cost so far are in a nameless file that they inherit."""

    def __init__(
        self, file: int, max_calls: int | None, max_cost: float | None, price: Sequence[float], assumed: float
    ) -> None:
        """A call whose cost is not known counts as the dearest so far, or as `assumed` while there is none."""
        self.file, self.arguments = file, (file, max_calls, max_cost, list(price), assumed)
        self._max_calls, self._max_cost, self._price, self._assumed = max_calls, max_cost, price, assumed
        self._lock = threading.Lock()

    @contextmanager
    def _drawn(self) -> Iterator[_Drawn]:
        with self._lock:
            fcntl.lockf(self.file, fcntl.LOCK_EX)
            try:
                drawn = _Drawn(*map(float, os.pread(self.file, _FILE_BYTES, 0).split()))
                yield drawn
                os.pwrite(self.file, " ".join(map(repr, vars(drawn).values())).encode().ljust(_FILE_BYTES), 0)
            finally:
                fcntl.lockf(self.file, fcntl.LOCK_UN)

    def take(self, calls: int) -> str:
        """Sets these calls aside, or gives the name of the setting that forbids them."""
        with self._drawn() as drawn:
            cost = drawn.cost + drawn.unpriced * (self._assumed if drawn.dearest < 0 else drawn.dearest)
            if self._max_cost is not None and cost >= self._max_cost * (1 - 1e-9):
                return "max_cost"
            if self._max_calls is not None and drawn.calls + calls > self._max_calls:
                return "max_calls"
            drawn.calls += calls
            return ""

    def pay(self, tokens: Sequence[int]) -> None:
        """For one call."""
        cost = (tokens[0] * self._price[0] + tokens[1] * self._price[1]) / 1e6
        with self._drawn() as drawn:
            drawn.cost += cost
            drawn.dearest = max(drawn.dearest, cost)

    def pay_unpriced(self, calls: int) -> None:
        with self._drawn() as drawn:
            drawn.unpriced += calls


class CallMeter:
    """Of one conversation, from when it begins."""

    def __init__(self, budget: Budget | None = None) -> None:
        self._budget, self._began = budget, perf_counter()
        self._called = self._began
        self._calls = self._set_aside = self._unpriced = 0
        self._first_text: int | None = None
        self._tokens: TokenCounts | tuple[()] = ()
        self._is_open = False
        """The last call may be billed, and its tokens are not known."""
        _current.set(self)

    def call(self, to_come: int = 1) -> None:
        """Before each call and retry. All that are `to_come` are set aside at once, so none is paid for in vain."""
        self._is_open = False
        if self._budget:
            wanted = max(0, to_come - self._set_aside)
            if reached := self._budget.take(wanted):
                raise OverBudget(reached)
            self._set_aside += wanted - 1
        self._calls += 1
        self._is_open, self._called = True, perf_counter()

    def note_first_text(self, at: float) -> None:
        """Of a streamed reply to the last call, by `perf_counter`."""
        self._first_text = int((at - self._called) * 1e6)

    def charge(self, *holders: object) -> None:
        """After each call, with what may hold its `usage`."""
        if tokens := tokens_in(holders):
            before, self._is_open = self._tokens or (0, 0), False
            self._tokens = before[0] + tokens[0], before[1] + tokens[1]
            if self._budget:
                self._budget.pay(tokens)

    def waive(self) -> None:
        """The last call never reached a model."""
        self._is_open = False

    def write_off(self) -> None:
        """After a failure. A call that timed out or broke may well have been billed."""
        if self._is_open:
            self._unpriced, self._is_open = self._unpriced + 1, False
            if self._budget:
                self._budget.pay_unpriced(1)

    def spent(self) -> list[int | None]:
        """Microseconds in all and to the last reply's first text, calls and those written off, then any tokens."""
        return [int((perf_counter() - self._began) * 1e6), self._first_text, self._calls, self._unpriced, *self._tokens]


_current: ContextVar[CallMeter] = ContextVar("meter")


def meter() -> CallMeter:
    """That of the conversation in hand."""
    return _current.get(None) or CallMeter()
