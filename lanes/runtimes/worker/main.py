"""A worker's end of the runtime protocol: starts an engine, and serves conversations until the pipe closes."""

import json
import operator
import os
import select
import sys
import threading
from collections.abc import Iterator, KeysView, Mapping, Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from lanes import limits
from lanes.runtimes.versions import tracer
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.versions.outputs import Outputs
from lanes.runtimes.worker.engine import Awaiting, Batching, Blocking, Engine, Failed, Fatal, RawReplies, Turns, notices
from lanes.runtimes.worker.metering import Budget, CallMeter, OverBudget
from lanes.runtimes.worker.returned import as_text
from lanes.runtimes.worker.sources import Folders, with_stored_sources
from lanes.runtimes.worker.steps import with_stored_steps

_LINGER_SECONDS = 0.25
_MACHINERY = (os.path.dirname(__file__), os.path.dirname(tracer.__file__), "<frozen importlib")

_encode = json.JSONEncoder(default=operator.index, check_circular=False, separators=(",", ":")).encode


def _fields_of(reply: object, names: KeysView[str], folders: Folders) -> dict[str, Any]:
    """The build checks them. This only gets them into JSON."""
    if isinstance(reply, str):
        fields: dict[str, Any] = {"surface": reply}
    elif type(reply) is dict and names >= reply.keys():
        fields = reply
    elif isinstance(reply, Mapping):
        fields = {name: value for name, value in reply.items() if name in names}
    elif hasattr(reply, "surface"):
        fields = {name: value for name in names if (value := getattr(reply, name, None)) is not None}
    else:
        raise Failed("protocol", f"it returned {type(reply).__name__}; return a string, a lanes.Reply or a mapping")
    if "answer" in fields:
        fields["answer"] = as_text(fields["answer"])
    if isinstance(surface := fields.get("surface"), str) and len(surface) > limits.REPLY_CHARACTERS:
        raise Failed("protocol", f"a reply is longer than the limit of {limits.REPLY_CHARACTERS:,} characters")
    return with_stored_sources(with_stored_steps(fields), folders)


class Channel:
    """Takes stdin and stdout for itself. The runtime's own prints go to stderr, and its reads find nothing."""

    def __init__(self, reply_fields: Sequence[str]) -> None:
        self._reply_fields = dict.fromkeys(reply_fields).keys()
        self._input, self._output = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._unfinished = b""
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._variables = dict(os.environ)
        self.stopped = False
        """After a fatal error, what is still queued must not reach a server."""
        self.tracer: tracer.Tracer | None = None
        self.folders = Folders()

    def receive(self) -> list[Any]:
        """Waits for at least one message, and returns all that have arrived. Empty at the end."""
        while chunk := os.read(self._input, 1 << 20):
            lines, _, self._unfinished = (self._unfinished + chunk).rpartition(b"\n")
            if lines:
                return list(json.loads(b"[%b]" % lines.replace(b"\n", b",")))
        return []

    def has_more(self, patience: float) -> bool:
        """Whether `receive` has something to read within that many seconds."""
        return bool(select.select([self._input], [], [], patience)[0])

    def send(self, message: dict[str, Any]) -> None:
        self._write(_encode(message))

    def send_variables(self) -> None:
        """Those that the runtime has set, from a .env file for instance, so that the build can mask them."""
        with self._lock:
            before, self._variables = self._variables, dict(os.environ)
            if changed := dict(self._variables.items() - before.items()):
                self.send({"variables": changed})

    def send_trace(self) -> None:
        if os.getpid() == self._process:  # a forked child has the pipe too, and may have the lock held for ever
            self._write("", settled=False)

    def _write(self, line: str, *, settled: bool = True) -> None:
        with self._lock:
            # What was read goes out before the reply that depends on it.
            if self.tracer and (events := self.tracer.take(settled=settled)):
                line = f"{_encode({'trace': events})}\n{line}"
            while notices:
                line = f"{_encode(notices.pop())}\n{line}"
            data = f"{line}\n".encode()
            while data:
                data = data[os.write(self._output, data) :]

    def answer(self, id: str, replies: RawReplies, meter: CallMeter | None = None) -> None:
        if len(os.environ) != len(self._variables):  # comparing them all would take longer than a fast reply
            self.send_variables()
        try:
            turns = [_fields_of(reply, self._reply_fields, self.folders) for reply in replies]
            line = _encode({"id": id, "turns": turns, "spent": meter and meter.spent()})
        except Failed as failure:
            self.fail(id, failure, meter)
        except (TypeError, ValueError, RecursionError) as error:
            self.fail(id, Failed("protocol", f"a field of the reply is not text, a count or a switch ({error})"), meter)
        else:
            self._write(line)

    def fail(self, id: str, error: BaseException, meter: CallMeter | None = None) -> None:
        if meter:
            meter.write_off()
        spent = meter and meter.spent()
        self.send_variables()
        if isinstance(error, Fatal):
            self.stopped = True
            self.send({"fatal": str(error), "spent": spent})
        elif isinstance(error, OverBudget):
            self.send({"id": id, "over_budget": str(error), "spent": spent})
        else:
            word = error.word if isinstance(error, Failed) else "exception"
            self.send({"id": id, "error": self.explain(error), "kind": word, "spent": spent})

    def explain(self, error: BaseException) -> str:
        """The user's part of the traceback."""
        if isinstance(error, (Failed, Fatal)):
            return str(error)
        with self.tracer.paused() if self.tracer else nullcontext():
            import traceback

            report = traceback.TracebackException.from_exception(error)
            report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_MACHINERY)][-8:]
            return "".join(report.format())[-limits.MIB :]


def _requests(channel: Channel) -> Iterator[tuple[str, Turns]]:
    while messages := channel.receive():
        for message in messages:
            yield message["id"], message["turns"]


def _serve_blocking(channel: Channel, engine: Blocking, budget: Budget | None, in_flight: int) -> None:
    def serve(id: str, turns: Turns) -> None:
        meter = CallMeter(budget)
        try:
            replies = engine.converse(turns)
        except BaseException as error:  # sys.exit() in a runtime fails one conversation, like any exception
            channel.fail(id, error, meter)
        else:
            channel.answer(id, replies, meter)

    if in_flight == 1:
        for request in _requests(channel):
            serve(*request)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(in_flight) as threads:
        for request in _requests(channel):
            threads.submit(serve, *request)


def _batches(channel: Channel, size: int) -> Iterator[list[Any]]:
    """The build sends a new conversation for each reply that it reads, so a full batch arrives in pieces."""
    waiting: list[Any] = []
    while waiting := waiting or channel.receive():
        while len(waiting) < size and channel.has_more(_LINGER_SECONDS) and (more := channel.receive()):
            waiting += more
        yield waiting[:size]
        del waiting[:size]


def _serve_batches(channel: Channel, engine: Batching, size: int) -> None:
    for batch in _batches(channel, size):
        try:
            results = engine.converse([message["turns"] for message in batch])
        except Exception as error:
            results = [error] * len(batch)
        for message, result in zip(batch, results, strict=True):
            if isinstance(result, Exception):
                channel.fail(message["id"], result)
            else:
                channel.answer(message["id"], result)


async def _serve_awaiting(
    channel: Channel, engine: Awaiting, budget: Budget | None, in_flight: int, timeout: float
) -> None:
    import asyncio

    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[tuple[str, Turns] | None] = asyncio.Queue()

    def listen() -> None:
        for request in _requests(channel):
            loop.call_soon_threadsafe(queue.put_nowait, request)
        for _ in range(in_flight):
            loop.call_soon_threadsafe(queue.put_nowait, None)

    async def serve() -> None:
        while (request := await queue.get()) and not channel.stopped:
            deadline, meter = asyncio.timeout(timeout), CallMeter(budget)
            try:
                async with deadline:
                    replies = await engine.converse(request[1])
            except BaseException as error:
                late = Failed("timeout", f"no reply within {timeout:g} s; raise `timeout` if it needs longer")
                channel.fail(request[0], late if deadline.expired() else error, meter)
            else:
                channel.answer(request[0], replies, meter)

    threading.Thread(target=listen, daemon=True).start()
    await asyncio.gather(*(serve() for _ in range(in_flight)))


def main() -> None:
    channel = Channel(sys.argv.pop().split())
    (hello,) = channel.receive() or sys.exit()
    channel.folders = Folders(hello["root"], hello["settings"].get("documents", ""))
    try:
        start = import_module(hello["engine"]).start
        if "outputs" in hello:
            sys.path.insert(0, hello["root"])
            observer = Observer(hello["root"], FileDigests(hello["digests"].encode()), Outputs(*hello["outputs"]))
            channel.tracer = tracer.Tracer(observer, channel.send_trace, hello["settings"]["target"])
            channel.tracer.install()
        engine: Engine = start(hello["settings"])
    except BaseException as error:
        channel.send_variables()
        channel.send({"fatal": channel.explain(error)})
        os._exit(1)
    channel.send_variables()
    channel.send({"ready": True, "keeps_time": isinstance(engine, Awaiting)})
    budget = Budget(*hello["budget"]) if "budget" in hello else None
    if isinstance(engine, Blocking):
        _serve_blocking(channel, engine, budget, hello["in_flight"])
    elif isinstance(engine, Batching):
        _serve_batches(channel, engine, hello["in_flight"])
    else:
        import asyncio

        asyncio.run(_serve_awaiting(channel, engine, budget, hello["in_flight"], hello["timeout"]))
