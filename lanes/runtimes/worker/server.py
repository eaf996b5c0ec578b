"""The engine of the `openai` kind: requests, and retries within the conversation's `timeout`."""

import asyncio
import os
import random
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

import httpx

import lanes
from lanes import limits
from lanes.runtimes.chat import SHORTEST_KEY
from lanes.runtimes.worker import completion
from lanes.runtimes.worker.completion import Answer
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.runtimes.worker.engine import Awaiting, Engine, Failed, Fatal, Message, Replies, Turns
from lanes.system.masking import mask
from lanes.system.text import clip

_ATTEMPTS = 5
"""For a fault. A rate limit is waited out for as long as `timeout` allows."""
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30
_CONNECT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Passing(Exception):
    """A fault that may be gone at the next attempt."""

    def __init__(self, message: str, *, wait: float = 0, limited: bool = False, absent: bool = False) -> None:
        super().__init__(message)
        self.wait, self.limited, self.absent = wait, limited, absent


class _Server:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings, self._variable = settings, settings["api_key_env"]
        self._key = os.environ.get(self._variable, "").strip()
        url = urlsplit(settings["base_url"])
        self._url = url._replace(path=f"{url.path.rstrip('/')}/chat/completions").geturl()
        self._place = f"{url.scheme}://{url.netloc}"
        headers = {"User-Agent": f"lanes/{lanes.__version__}", "Accept-Encoding": "identity"}
        self._options: dict[str, Any] = {
            "headers": headers | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            "timeout": httpx.Timeout(None, connect=min(_CONNECT_SECONDS, settings["timeout"] / 2)),
            "verify": httpx.create_ssl_context(),
            "trust_env": url.hostname not in _LOOPBACK,  # a proxy cannot reach our own machine
        }
        # One client for each conversation in flight: a shared pool looks through all its connections at each request.
        self._idle = [httpx.AsyncClient(**self._options)]
        self._reached = self._answered = False

    def _without_key(self, text: str) -> str:
        if len(self._key) >= SHORTEST_KEY:
            for spelling in (self._key, quote(self._key, safe=""), self._key.replace("/", "\\/")):
                text = text.replace(spelling, f"[{self._variable}]")
        return text

    def _shown(self, text: str) -> str:
        """Masked before it is cut, or half a key could be left."""
        return clip(mask(self._without_key(text), (self._variable,)), 400)

    async def _post(self, request: Mapping[str, Any]) -> tuple[httpx.Response, bytes]:
        client = self._idle.pop() if self._idle else httpx.AsyncClient(**self._options)
        try:
            async with client.stream("POST", self._url, json=request) as response:
                self._reached = True
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > limits.MESSAGE_BYTES:
                        size = limits.MESSAGE_BYTES // limits.MIB
                        raise Failed("protocol", f"the response is longer than the limit of {size} MiB")
                return response, bytes(body)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            reason = self._shown(str(error)) or "no answer"
            raise _Passing(f"cannot connect to {self._place} ({reason})", absent=True) from None
        except httpx.RequestError as error:
            raise _Passing(f"the connection broke ({self._shown(str(error)) or type(error).__name__})") from None
        finally:
            client.cookies.clear()  # a conversation starts fresh
            self._idle.append(client)

    async def _attempt(self, messages: list[Message]) -> Answer:
        response, body = await self._post({**self._settings["body"], "messages": messages})
        status = response.status_code
        if response.is_success and (answer := completion.answer(body)):
            self._answered = True
            return answer
        error = completion.error_of(body)
        said = self._shown(error["message"]) or "(nothing more)"
        if response.is_success:
            raise Failed("protocol", f"the response is not a chat completion: {said}")
        remedy = completion.remedy(status, error, self._settings["body"])
        if remedy and not (status == 403 and self._answered):  # some services forbid single prompts
            raise Fatal(f"the server answered {status}; {remedy}\n{said}")
        if status not in (408, 429) and status < 500:
            raise Failed("exception", f"the server answered {status}: {said}")
        wait = completion.retry_after(response.headers.get("Retry-After", ""))
        if wait > self._settings["timeout"]:
            raise Fatal(
                f"the server answered {status} and asks for a wait of {wait:,.0f} s, which is longer than `timeout`; "
                f"run again then, or raise `timeout`\n{said}"
            )
        raise _Passing(f"the server answered {status}: {said}", wait=wait, limited=status == 429)

    async def _complete(self, messages: list[Message], deadline: float) -> Answer:
        attempt, faults, backoff = 0, 0, _FIRST_WAIT_SECONDS
        while True:
            attempt += 1
            try:
                return await self._attempt(messages)
            except _Passing as fault:
                faults += not fault.limited
                wait = max(fault.wait, backoff * random.uniform(0.5, 1))
                spent = faults == _ATTEMPTS or time.monotonic() + wait >= deadline
                if fault.absent and (spent or not self._reached):
                    raise Fatal(f"{fault}; start the server, or check `base_url`") from None
                if spent:
                    raise Failed("exception", f"{fault}\ngave up after attempt {attempt}") from None
            await asyncio.sleep(wait)
            backoff = min(2 * backoff, _LONGEST_WAIT_SECONDS)

    async def converse(self, turns: Turns) -> Replies:
        deadline = time.monotonic() + self._settings["timeout"]
        dialogue = Dialogue(turns, self._settings)
        while not dialogue.finished:
            text, truncated, refused = await self._complete(dialogue.messages(), deadline)
            dialogue.hear(self._without_key(text), truncated=truncated, refused=refused)
        return dialogue.replies


def start(settings: Mapping[str, Any]) -> Engine:
    return Awaiting(_Server(settings).converse)
