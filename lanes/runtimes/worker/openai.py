"""The engine of the `openai` kind: asks a chat completions server, and reads what it sends back."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from lanes.runtimes.worker import agents, faults, placeholders, returned
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.runtimes.worker.engine import Awaiting, Engine, Failed, RawReplies, Turns, notices
from lanes.runtimes.worker.events import check_for_errors, failure
from lanes.runtimes.worker.metering import meter
from lanes.runtimes.worker.returned import field
from lanes.runtimes.worker.streaming import Stream
from lanes.runtimes.worker.web import Advice, Web
from lanes.text.reasoning import MORE_TOKENS

_MODEL = "check `model`, and `base_url`, which usually ends in /v1"
_KEY = "check the key, and that `api_key_env` or `headers` names its variable"
_PARAMETER = "change it in `parameters`, or leave it out with `unset`"
_REJECTS = r"deprecated|unsupported|not support|unknown|unrecogni[sz]ed|not (permitted|allowed)|cannot both"


class Completion(NamedTuple):
    text: str
    truncated: bool = False
    refused: bool = False
    sources: object = None
    steps: object = None


def remedy(status: int, error: Mapping[str, str], request: Mapping[str, Any]) -> str | None:
    """What the user must do, when the server rejects a setting that every request has."""
    if status not in (400, 422) or "context" in error["message"].lower():  # one case may be too long
        return None
    if error["param"] == "model":
        return _MODEL
    if error["param"] in request:
        return _PARAMETER
    if error["param"] == "messages":
        return None
    words = {word.strip("'\"`.,:()") for word in error["message"].split()}
    named = sorted(words.intersection(request) - {"model"})
    if named and re.search(_REJECTS, error["message"].lower()):
        return f"it rejects `{named[0]}`; {_PARAMETER}"
    return _MODEL if request["model"] in words else None


def completion_in(content: Any) -> Completion | None:
    """None when it is no chat completion."""
    match content:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return _completion(message, choice, content)
    return None


def _completion(message: dict[str, Any], choice: dict[str, Any], response: object) -> Completion | None:
    content, refusal = message.get("content"), message.get("refusal")
    is_refusal = isinstance(refusal, str) and bool(refusal.strip())
    is_explained = is_refusal and choice.get("finish_reason") == "content_filter"
    truncated = not is_explained and returned.is_cut_off([response, choice, message], remedy="")
    if is_refusal:
        return Completion(str(refusal), truncated, refused=True)
    text = returned.text_of(content)
    steps = agents.steps_of_message(message)  # some servers end a reply that awaits a tool with "stop"
    if not isinstance(content, (str, list, type(None))):
        return None
    reasoned = message.get("reasoning_content") or message.get("reasoning")
    if text is None or (reasoned and not text.strip()):
        problem = "the reply has reasoning and no answer" if reasoned else "the reply's content is null"
        raise Failed("incomplete", f"{problem}; {MORE_TOKENS}" if truncated else problem)
    citations = field(message.get("context"), "citations")  # Azure's, which are all the passages that it was given
    return Completion(text, truncated, sources=citations, steps=steps)


def _add(message: dict[str, Any], delta: Mapping[str, Any]) -> None:
    for name, value in delta.items():
        if isinstance(value, dict) and isinstance(message.setdefault(name, {}), dict):
            _add(message[name], value)
        elif isinstance(value, (str, list)) and isinstance(message.setdefault(name, []), list):
            message[name].append(value)
        elif isinstance(value, (dict, str, list)):
            raise Failed("protocol", f'the stream is not of a chat completion: its "{name[:80]}" changes its type')


def _joined(parts: Any) -> Any:
    if isinstance(parts, dict):
        return {name: _joined(it) for name, it in parts.items()}
    if all(isinstance(it, str) for it in parts):
        return "".join(parts)
    return [item for it in parts for item in (it if isinstance(it, list) else [it])]


def _unstreamed(stream: Stream) -> dict[str, Any]:
    """The response that the server would have sent in one piece."""
    check_for_errors(stream.events)
    response: dict[str, Any] = {}
    choice: dict[str, Any] = {}
    deltas: dict[str, Any] = {}
    with_text = []
    for at, event in enumerate(stream.events):
        if isinstance(event.data, dict):
            response |= {name: it for name, it in event.data.items() if it is not None}
        match event.data:
            case {"choices": [dict(part), *_]}:
                choice |= {name: it for name, it in part.items() if it is not None}
                if isinstance(delta := part.get("delta"), dict):
                    _add(deltas, delta)
                    with_text += [at] * bool(delta.get("content") or delta.get("refusal"))
    meter().charge(response)
    if not choice:
        raise failure("protocol", "the stream is not of a chat completion", stream.events)
    stream.check_is_whole(with_text[-1] if with_text else 0)
    if with_text:
        meter().note_first_text(stream.events[with_text[0]].at)
    return {**response, "choices": [{**choice, "message": _joined(deltas)}]}


class _Server:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings, self._headers = settings, placeholders.filled(settings["headers"], {})
        url = urlsplit(settings["base_url"])
        self._url = url._replace(path=f"{url.path.rstrip('/')}/chat/completions").geturl()
        advice = Advice("base_url", _KEY, _MODEL, partial(remedy, request=settings["body"]))
        self._web = Web(self._url, settings["timeout"], advice)
        self._has_warned = False

    async def _attempt(self, client: httpx.AsyncClient, dialogue: Dialogue) -> Completion:
        messages = dialogue.messages()
        body = {**self._settings["body"], "messages": messages}
        meter().call(dialogue.calls_left)
        content, response = await self._web.send(client, "POST", self._url, json=body, headers=self._headers)
        if response.stream:
            content = _unstreamed(response.stream)
        else:
            meter().charge(content)
        answer = completion_in(content)
        if answer is None:
            raise Failed("protocol", f"the response is not a chat completion: {self._web.said(response)}")
        if (warning := faults.check_completion_prompt(content, messages)) and not self._has_warned:
            notices.append({"warning": warning})
            self._has_warned = True
        return answer

    async def converse(self, turns: Turns) -> RawReplies:
        web, dialogue, deadline = self._web, Dialogue(turns, self._settings), self._web.deadline()
        with web.client() as client:
            while not dialogue.finished:
                answer = await web.persist(partial(self._attempt, client, dialogue), deadline)
                dialogue.hear(**answer._asdict())
        return dialogue.replies


def start(settings: Mapping[str, Any]) -> Engine:
    return Awaiting(_Server(settings).converse)
