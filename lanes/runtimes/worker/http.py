"""The engine of the `http` kind."""

import re
from collections.abc import Mapping
from typing import Any

import httpx

from lanes.runtimes.worker import faults, placeholders
from lanes.runtimes.worker.engine import Awaiting, Engine, Failed, RawReplies, Turns
from lanes.runtimes.worker.exchange import Calls, reply_in
from lanes.runtimes.worker.metering import meter
from lanes.runtimes.worker.returned import field
from lanes.runtimes.worker.web import Advice, Response, Web

_ADVICE = Advice("url", "check the key, and that `headers` sends it as the service wants", "check `url` and `method`")


class _Service:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings, self._paths = settings, settings["reply"]
        self._sessions = "conversation" in placeholders.used(settings["url"], settings["body"], settings["headers"])
        self._reads_errors = any(re.search(r"(?<![\w.'])error(?!\w)", path) for path in self._paths.values())
        url = placeholders.filled_url(settings["url"], {"text": "", "conversation": ""})
        self._web = Web(url, settings["timeout"], _ADVICE)

    def _plain(self, response: Response) -> str:
        """Only where the settings expect bare text. Otherwise a proxy's or a sign-in page would pass for a reply."""
        sort = response.headers.get("content-type", "no type").partition(";")[0]
        if sort == "text/plain" and self._paths.get("surface") == "@":
            return httpx.Response(response.status, headers=response.headers, content=response.body).text
        remedies = {
            "text/plain": '; if that text is the reply, set reply = "@"',
            "text/event-stream": "; ask the service, in `body`, not to stream",
        }
        problem = f"the response is not JSON, but {sort}{remedies.get(sort, '')}"
        raise Failed("protocol", f"{problem}\n{self._web.said(response)}")

    async def _call(self, client: httpx.AsyncClient, values: Mapping[str, Any]) -> object:
        settings = self._settings
        content, response = await self._web.send(
            client,
            settings["method"],
            placeholders.filled_url(settings["url"], values),
            reads_errors=self._reads_errors,
            json=placeholders.filled(settings["body"], values) or None,
            headers=placeholders.filled(settings["headers"], values),
        )
        is_plain = response.headers.get("content-type", "").startswith("text/plain")
        if content is None or (is_plain and isinstance(content, (int, float))):  # the text 1.50 is JSON too
            content = self._plain(response)
        reply = reply_in(content, self._paths)
        faults.check_prompt_was_read(field(content, "prompt_eval_count"), [values["text"]])
        return reply

    async def converse(self, turns: Turns) -> RawReplies:
        async def attempt() -> RawReplies:
            """Always from the start, since a service may have stored a turn before any fault, even a 429."""
            calls = Calls(turns, sessions=self._sessions, documents=self._settings.get("documents", ""))
            client.cookies.clear()
            while not calls.finished:
                meter().call(calls.calls_left)
                calls.hear(await self._call(client, calls.values()))
            return calls.replies

        with self._web.client() as client:
            return await self._web.persist(attempt, self._web.deadline())


def start(settings: Mapping[str, Any]) -> Engine:
    return Awaiting(_Service(settings).converse)
