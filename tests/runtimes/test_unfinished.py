"""A reply that its server marks as unfinished is not whole."""

from enum import Enum
from types import SimpleNamespace

import pytest
from runtimes.chat_server import completion
from runtimes.plugging import OWNER, faq, replies, table

from lanes.runtimes.wiring import paths_of
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.exchange import reply_in
from lanes.runtimes.worker.openai import completion_in

Reason = Enum("Reason", ["STOP", "MAX_TOKENS", "SAFETY"])
OUTPUT = "output[0].content[0].text"


def response(status, **fields):
    """Of OpenAI's Responses API."""
    return {"status": status, "output": [{"status": status, "content": [{"text": "No"}]}], **fields}


def gemini(reason):
    return SimpleNamespace(text="No", candidates=[SimpleNamespace(finish_reason=reason)])


def outcome(read):
    try:
        return "truncated" if read() else "whole"
    except Failed as failure:
        return failure.word


@pytest.mark.parametrize(
    ("value", "path", "expected"),
    [
        ({"response": "No", "done": True, "done_reason": "stop"}, "response", "whole"),
        ({"message": {"content": "No"}, "done": False}, "message.content", "incomplete"),
        ([{"response": "N", "done": False}, {"response": "o", "done": True}], "join('', [].response)", "whole"),
        ([{"response": "N", "done": False}, {"response": "o", "done": False}], "join('', [].response)", "incomplete"),
        (response("completed", incomplete_details=None), OUTPUT, "whole"),
        (response("incomplete", incomplete_details={"reason": "max_output_tokens"}), OUTPUT, "truncated"),
        (response("incomplete", incomplete_details={"reason": "content_filter"}), OUTPUT, "incomplete"),
        *((response(it), OUTPUT, "incomplete") for it in ("incomplete", "in_progress", "queued", "CANCELLED")),
        (response("FAILED"), OUTPUT, "exception"),
        ({"content": "No", "stop": True, "stop_type": "word", "truncated": False}, "", "whole"),
        ({"content": "No", "stop": True, "stop_type": "limit"}, "", "truncated"),
        ({"content": "No", "stop": True, "stopped_limit": True}, "content", "truncated"),
        ({"content": "No", "stop_type": "eos", "truncated": True}, "content", "truncated"),
        ({"content": "No", "stop_type": "none"}, "content", "incomplete"),
        ({"generated_text": "No", "details": {"finish_reason": "eos_token"}}, "generated_text", "whole"),
        ([{"generated_text": "No", "details": {"finish_reason": "length"}}], "[0].generated_text", "truncated"),
        ({"content": [{"type": "text", "text": "No"}], "stop_reason": "pause_turn"}, "", "incomplete"),
        (gemini(Reason.STOP), "text", "whole"),
        (gemini(Reason.MAX_TOKENS), "text", "truncated"),
        (gemini(Reason.SAFETY), "text", "incomplete"),
        ({"choices": [{"finish_reason": "length"}, {"text": "No"}]}, "choices[1].text", "whole"),
        ({"output": {"text": "No"}, "stopReason": "guardrail_intervened"}, "output.text", "incomplete"),
        ({"results": [{"outputText": "No", "completionReason": "LENGTH"}]}, "results[0].outputText", "truncated"),
        ({"text": "No", "finish_reason": "ERROR_LIMIT"}, "text", "truncated"),
        ({"content": "No", "response_metadata": {"done": False}}, "", "incomplete"),
        ({"text": "No", "generation_info": {"finish_reason": "length"}}, "text", "truncated"),
        ({"text": "No", "metadata": {"status": "pending"}, "choices": []}, "text", "whole"),
        ({"surface": "No", "finish_reason": "length"}, "", "truncated"),
        ({"text": "No", "done": False}, {"surface": "text", "truncated": "`false`"}, "whole"),
        ({"text": "No", "status": "pending"}, {"surface": "text", "refused": "status == 'no'"}, "whole"),
    ],
)
def test_each_providers_mark_is_read(value, path, expected):
    assert outcome(lambda: reply_in(value, paths_of(path)).get("truncated")) == expected


@pytest.mark.parametrize(
    ("around", "in_choice", "expected"),
    [
        ({}, {"finish_reason": "stop", "stop_reason": 128009}, "whole"),
        ({}, {"finish_reason": "stop", "native_finish_reason": "MAX_TOKENS"}, "truncated"),
        ({}, {"stop_reason": "max_tokens"}, "truncated"),
        ({"done": False}, {}, "incomplete"),
        ({"status": "in_progress"}, {}, "incomplete"),
    ],
)
def test_a_gateway_may_leave_the_mark_in_a_chat_completion(around, in_choice, expected):
    choice = completion("No", None)["choices"][0] | in_choice
    assert outcome(lambda: completion_in({"choices": [choice], **around}).truncated) == expected


@pytest.mark.slow
def test_an_unfinished_refusal_is_an_error_of_the_gate(project, server):
    faq(project, OWNER)
    server.respond = lambda it: it.send({"message": {"content": "I don't know."}, "done": False})
    project.configure(table("http", f'url = "{server.url}"\nbody = {{ messages = "{{messages}}" }}\nreply = "message"'))
    project.doit(code=2)
    assert replies(project) == ["incomplete"]
