"""The engine of the `http` kind."""

import json
import re
from collections.abc import Mapping
from typing import Any

import httpx

from lanes.runtimes.worker import faults, gathering, placeholders
from lanes.runtimes.worker.engine import Awaiting, Engine, Failed, RawReplies, Turns
from lanes.runtimes.worker.exchange import Calls, reply_in
from lanes.runtimes.worker.metering import meter
from lanes.runtimes.worker.returned import field
from lanes.runtimes.worker.web import Advice, Response, Web

_ADVICE = Advice("url", "check the key, and that `headers` sends it as the service wants", "check `url` and `method`")
_ISSUED = '. If the service issues its own ids, add their path to `reply`, like conversation = "conversation_id"'


def _paths(settings: Mapping[str, Any]) -> Mapping[str, str]:
    """A service that answers with another id, in the field that carried ours, has not heard of ours."""
    paths: Mapping[str, str] = settings["reply"]
    for name, text in placeholders.texts(settings["body"]):
        if paths and text == placeholders.CONVERSATION and re.search("(?i)conversation|session|thread|chat", name):
            return {"conversation": f"{json.dumps(name)} || `null`", **paths}
    return paths


class _Service:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings, self._paths = settings, _paths(settings)
        self._used = placeholders.used(settings["url"], settings["body"], settings["headers"])
        self._reads_errors = any(re.search(r"(?<![\w.'])error(?!\w)", path) for path in self._paths.values())
        url = placeholders.filled_url(settings["url"], {"text": "", "conversation": ""})
        sends_our_id = "conversation" in self._used and "conversation" not in settings["reply"]
        advice = _ADVICE._replace(address=_ADVICE.address + _ISSUED * sends_our_id)
        self._web = Web(url, settings["timeout"], advice, gathering.as_test(settings["until"]))

    def _plain(self, response: Response) -> str:
        """Only where the settings expect bare text. Otherwise a proxy's or a sign-in page would pass for a reply."""
        sort = response.headers.get("content-type", "no type").partition(";")[0]
        if sort == "text/plain" and self._paths.get("surface") == "@":
            return httpx.Response(response.status, headers=response.headers, content=response.body).text
        remedy = '; if that text is the reply, set reply = "@"' if sort == "text/plain" else ""
        problem = f"the response is not JSON, but {sort}{remedy}"
        raise Failed("protocol", f"{problem}\n{self._web.said(response)}")

    async def _call(self, client: httpx.AsyncClient, values: Mapping[str, Any]) -> object:
        settings = self._settings
        content, response = await self._web.send(
            client,
            settings["method"],
            placeholders.filled_url(settings["url"], values),
            reads_errors=self._reads_errors,
            json=placeholders.filled(settings["body"], values) or None,
            headers={name: str(it) for name, it in placeholders.filled(settings["headers"], values).items()},
        )
        reply: object
        if stream := response.stream:
            reply = gathering.reply_of(stream.events, self._paths, settings["replace"], stream.check_is_whole)
            content = stream.events[-1].data
        else:
            is_plain = response.headers.get("content-type", "").startswith("text/plain")
            if content is None or (is_plain and isinstance(content, (int, float))):  # the text 1.50 is JSON too
                content = self._plain(response)
            reply = reply_in(content, self._paths)
        faults.check_prompt_was_read(field(content, "prompt_eval_count"), [values["text"]])
        return reply

    async def converse(self, turns: Turns) -> RawReplies:
        async def attempt() -> RawReplies:
            """Always from the start, since a service may have stored a turn before any fault, even a 429."""
            calls = Calls(turns, self._used, self._settings)
            client.cookies.clear()
            while not calls.finished:
                meter().call(calls.calls_left)
                calls.hear(await self._call(client, calls.values()))
            return calls.replies

        with self._web.client() as client:
            return await self._web.persist(attempt, self._web.deadline())


def start(settings: Mapping[str, Any]) -> Engine:
    return Awaiting(_Service(settings).converse)
