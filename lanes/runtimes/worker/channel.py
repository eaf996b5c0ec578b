"""A worker's end of the runtime protocol."""

import json
import operator
import os
import select
import sys
import threading
from collections.abc import KeysView, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from lanes import limits
from lanes.runtimes.worker.engine import Failed, Fatal, Replies, notices, sendable
from lanes.runtimes.worker.metering import OverBudget, Tab
from lanes.versions.tracer import Tracer

_encode = json.JSONEncoder(default=operator.index, check_circular=False, separators=(",", ":")).encode


def _plain(reply: object, names: KeysView[str]) -> object:
    """The build checks the fields. This only gets them into JSON."""
    fields: object
    surface: object
    if isinstance(reply, str):
        surface = fields = reply
    elif type(reply) is dict and names >= reply.keys() and "answer" not in reply and "sources" not in reply:
        surface, fields = reply.get("surface"), reply
    elif isinstance(reply, Mapping):
        surface, fields = reply.get("surface"), sendable({name: reply[name] for name in names if name in reply})
    elif hasattr(reply, "surface"):
        surface, fields = reply.surface, sendable({name: getattr(reply, name, None) for name in names})
    else:
        raise Failed("protocol", f"it returned {type(reply).__name__}; return a string, a lanes.Reply or a mapping")
    if isinstance(surface, str) and len(surface) > limits.REPLY_CHARACTERS:
        raise Failed("protocol", f"a reply is longer than the limit of {limits.REPLY_CHARACTERS:,} characters")
    return fields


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
        self.meters = False
        """Each outcome is to say what it took."""
        self.tracer: Tracer | None = None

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

    def _spent(self, tab: Tab | None) -> dict[str, list[int]]:
        return {"spent": tab.closed()} if tab and self.meters else {}

    def answer(self, id: str, replies: Replies, tab: Tab | None = None) -> None:
        if len(os.environ) != len(self._variables):  # comparing them all would take longer than a fast reply
            self.send_variables()
        try:
            turns = [_plain(reply, self._reply_fields) for reply in replies]
            line = _encode({"id": id, "turns": turns, **self._spent(tab)})
        except Failed as failure:
            self.fail(id, failure, tab)
        except (TypeError, ValueError, RecursionError) as error:
            self.fail(id, Failed("protocol", f"a field of the reply is not text, a count or a switch ({error})"), tab)
        else:
            self._write(line)

    def fail(self, id: str, error: BaseException, tab: Tab | None = None) -> None:
        if tab:
            tab.write_off()
        spent = self._spent(tab)
        self.send_variables()
        if isinstance(error, Fatal):
            self.stopped = True
            self.send({"fatal": str(error), **spent})
        elif isinstance(error, OverBudget):
            self.send({"id": id, "over_budget": str(error), **spent})
        else:
            word = error.word if isinstance(error, Failed) else "exception"
            self.send({"id": id, "error": self.explain(error), "kind": word, **spent})

    def explain(self, error: BaseException) -> str:
        """The user's part of the traceback."""
        if isinstance(error, (Failed, Fatal)):
            return str(error)
        with self.tracer.paused() if self.tracer else nullcontext():
            import traceback

            report = traceback.TracebackException.from_exception(error)
            ours = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
            machinery = (f"{ours}/runtimes/", f"{ours}/versions/", "<frozen importlib")
            report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(machinery)][-8:]
            return "".join(report.format())[-limits.MIB :]
