"""Starts an engine and serves conversations until the build closes the pipe."""

import os
import sys
import threading
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from lanes.runtimes.worker.channel import Channel
from lanes.runtimes.worker.engine import Awaiting, Batching, Blocking, Engine, Failed, Turns
from lanes.runtimes.worker.metering import Tab, hold_to
from lanes.versions.digests import FileDigests
from lanes.versions.observer import Observer
from lanes.versions.outputs import Outputs
from lanes.versions.tracer import Tracer

_LINGER_SECONDS = 0.25


def _requests(channel: Channel) -> Iterator[tuple[str, Turns]]:
    while messages := channel.receive():
        for message in messages:
            yield message["id"], message["turns"]


def _serve_blocking(channel: Channel, engine: Blocking, in_flight: int) -> None:
    def serve(id: str, turns: Turns) -> None:
        tab = Tab()
        try:
            replies = engine.converse(turns)
        except BaseException as error:  # sys.exit() in a runtime fails one conversation, like any exception
            channel.fail(id, error, tab)
        else:
            channel.answer(id, replies, tab)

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


async def _serve_awaiting(channel: Channel, engine: Awaiting, in_flight: int, timeout: float) -> None:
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
            deadline, tab = asyncio.timeout(timeout), Tab()
            try:
                async with deadline:
                    replies = await engine.converse(request[1])
            except BaseException as error:
                late = Failed("timeout", f"no reply within {timeout:g} s; raise `timeout` if it needs longer")
                channel.fail(request[0], late if deadline.expired() else error, tab)
            else:
                channel.answer(request[0], replies, tab)

    threading.Thread(target=listen, daemon=True).start()
    await asyncio.gather(*(serve() for _ in range(in_flight)))


def main() -> None:
    channel = Channel(sys.argv.pop().split())
    (hello,) = channel.receive() or sys.exit()
    try:
        start = import_module(hello["engine"]).start
        channel.meters = "budget" in hello
        if hello.get("budget"):
            hold_to(hello["budget"])
        if hello["traced"]:
            sys.path.insert(0, hello["root"])
            outputs = Outputs(*hello["outputs"]) if "outputs" in hello else None
            observer = Observer(hello["root"], FileDigests(hello["digests"].encode()), outputs)
            channel.tracer = Tracer(observer, channel.send_trace, hello["settings"]["target"])
            channel.tracer.install()
        engine: Engine = start(hello["settings"])
    except BaseException as error:
        channel.send_variables()
        channel.send({"fatal": channel.explain(error)})
        os._exit(1)
    channel.send_variables()
    channel.send({"ready": True, "keeps_time": isinstance(engine, Awaiting)})
    if isinstance(engine, Blocking):
        _serve_blocking(channel, engine, hello["in_flight"])
    elif isinstance(engine, Batching):
        _serve_batches(channel, engine, hello["in_flight"])
    else:
        import asyncio

        asyncio.run(_serve_awaiting(channel, engine, hello["in_flight"], hello["timeout"]))
