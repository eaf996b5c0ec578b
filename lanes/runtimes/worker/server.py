"""The engine of the `openai` kind."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx

from lanes.runtimes.worker import completion, placeholders
from lanes.runtimes.worker.completion import Answer
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.runtimes.worker.engine import Awaiting, Engine, Failed, Replies, Turns, notices
from lanes.runtimes.worker.metering import tab
from lanes.runtimes.worker.web import Advice, Web

_KEY = "check the key, and that `api_key_env` or `headers` names its variable"


class _Server:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings, self._headers = settings, placeholders.filled(settings["headers"], {})
        url = urlsplit(settings["base_url"])
        self._url = url._replace(path=f"{url.path.rstrip('/')}/chat/completions").geturl()
        advice = Advice("base_url", _KEY, completion.MODEL, partial(completion.remedy, request=settings["body"]))
        self._web = Web(self._url, settings["timeout"], advice)
        self._has_warned = False

    async def _attempt(self, client: httpx.AsyncClient, dialogue: Dialogue) -> Answer:
        messages = dialogue.messages()
        body = {**self._settings["body"], "messages": messages}
        tab().call(dialogue.calls_left)
        content, response = await self._web.send(client, "POST", self._url, json=body, headers=self._headers)
        tab().charge(content)
        answer = completion.answer(content)
        if answer is None:
            raise Failed("protocol", f"the response is not a chat completion: {self._web.said(response)}")
        if (warning := completion.unread(content, messages)) and not self._has_warned:
            notices.append({"warning": warning})
            self._has_warned = True
        return answer

    async def converse(self, turns: Turns) -> Replies:
        web, dialogue, deadline = self._web, Dialogue(turns, self._settings), self._web.deadline()
        with web.client() as client:
            while not dialogue.finished:
                answer = await web.persist(partial(self._attempt, client, dialogue), deadline)
                dialogue.hear(answer.text, truncated=answer.truncated, refused=answer.refused)
        return dialogue.replies


def start(settings: Mapping[str, Any]) -> Engine:
    return Awaiting(_Server(settings).converse)
