"""An agent's steps are read from its messages, its events or its own objects."""

import json
from pathlib import Path

import pytest
from runtimes.plugging import FAQ, OWNER, faq, needs, replies, table

from lanes.runtimes import protocol
from lanes.runtimes.wiring import paths_of
from lanes.runtimes.worker.agents import steps_of_message
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.exchange import reply_in
from lanes.runtimes.worker.metering import CallMeter
from lanes.runtimes.worker.steps import stored_steps

slow = pytest.mark.slow


def step(result="ok", arguments=None, name="find"):
    return {"name": name, "arguments": arguments or {"q": 1}, "result": result}


def call(id="a", arguments='{"q": 1}', name="find"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def calling(*calls):
    return {"role": "assistant", "content": "Let me check.", "tool_calls": list(calls)}


def result(id="a", content="ok"):
    return {"role": "tool", "tool_call_id": id, "content": content}


def chunk(args, index=0, id=None, name=None):
    piece = {"name": name, "args": args, "id": id, "index": index}
    return {"type": "AIMessageChunk", "content": "", "tool_call_chunks": [piece], "tool_calls": [{"name": ""}]}


def thought(id, tool="", given="", seen=""):
    return {"event": "agent_thought", "id": id, "thought": "", "tool": tool, "tool_input": given, "observation": seen}


ASKED, SAID = {"role": "user", "content": "Where?"}, {"role": "assistant", "content": "Leeds."}
RUN = [ASKED, calling(call()), result(), SAID]
USE = {"type": "tool_use", "id": "a", "name": "find", "input": {"q": 1}}
USED = {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": "ok"}]}
INPUT = {"type": "tool-input-available", "toolCallId": "a", "toolName": "find", "input": {"q": 1}}
ITEM = {"type": "function_call", "id": "fc", "call_id": "a", "name": "find", "arguments": '{"q": 1}'}
FAILED = step({"error": "down"})

SHAPES = {
    "OpenAI": (RUN, [step()]),
    "results out of order": (
        [calling(call(), call("b", "{q", "add")), result("b", "2"), result()],
        [step(), step("2", "{q", "add")],
    ),
    "an id that comes again": ([*RUN[:3], calling(call()), result(content="no")], [step(), step("no")]),
    "no ids": ([calling(call(None), call(None)), result(None), result(None, "no")], [step(), step("no")]),
    "an earlier turn": ([*RUN, ASKED, SAID], []),
    "a call that was passed over": ([calling(call()), SAID], [step(None)]),
    "calls alone": ([call()], [step(None)]),
    "calls in pieces": (
        [{**call(arguments='{"q"'), "index": 0}, {"index": 0, "function": {"arguments": ": 1}"}}],
        [step(None)],
    ),
    "Anthropic": ([ASKED, {**SAID, "content": [USE]}, {**ASKED, "content": [USED]}, SAID], [step()]),
    "an error of Anthropic's": ([USE, {**USED, "content": "down", "is_error": True}], [FAILED]),
    "a call in two forms": ([{**calling(call()), "content": [USE]}, result()], [step()]),
    "Responses": (
        [{"type": "reasoning"}, ITEM, {"type": "function_call_output", "call_id": "a", "output": "ok"}],
        [step()],
    ),
    "a hosted tool": ([{"type": "web_search_call", "id": "w", "action": {"q": 1}}], [step(None, name="web_search")]),
    "pairs": ([[{"tool": "find", "tool_input": {"q": 1}, "log": "Hm."}, "ok"]], [step()]),
    "synonyms": (
        [{"toolName": "find", "args": {"q": 1}, "output": "ok"}, {"tool": "find", "input": {"q": 1}, "error": "down"}],
        [step(), FAILED],
    ),
    "Vercel": (
        [
            {"type": "tool-input-start", "toolCallId": "a", "toolName": "find"},
            {"type": "tool-input-delta", "toolCallId": "a", "inputTextDelta": "{"},
            INPUT,
            {**INPUT, "toolCallId": "b"},
            {"type": "tool-output-error", "toolCallId": "b", "errorText": "down"},
            {"type": "tool-output-available", "toolCallId": "a", "output": "soon", "preliminary": True},
            {"type": "tool-output-available", "toolCallId": "a", "output": "ok"},
            {"type": "text-delta", "delta": "Leeds."},
        ],
        [step(), FAILED],
    ),
    "Dify": (
        [
            thought("1"),
            thought("1", "find;add", '{"find": {"q": 1}, "add": {"q": 2}}'),
            thought("1", "find;add", '{"find": {"q": 1}, "add": {"q": 2}}', '{"find": "ok", "add": "2"}'),
            thought("2"),
        ],
        [step(), step("2", {"q": 2}, "add")],
    ),
    "chunks": (
        [
            chunk("", 0, "a", "find"),
            chunk('{"q": 2}', 1, "b", "add"),
            [chunk('{"q"'), {"langgraph_node": "model"}],
            chunk(": 1}"),
            {"type": "tool", "tool_call_id": "a", "content": "down", "status": "error"},
            result("b"),
        ],
        [FAILED, step("ok", {"q": 2}, "add")],
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_steps_are_read_and_then_read_as_themselves(shape):
    given, steps = SHAPES[shape]
    assert stored_steps(given) == steps == stored_steps(steps)


@pytest.mark.parametrize(
    ("steps", "number"),
    [
        ([step(), "private"], 2),
        ([{"action": "private"}], 1),
        ([step(), {"type": "file_search", "query": "private"}], 2),
        ([ASKED, result(content="private")], 2),
        ([calling({"id": "private"})], 1),
        ([{**SAID, "content": [{"toolUse": {"name": "private"}}]}], 1),
    ],
)
def test_an_item_of_an_unknown_shape_is_named(steps, number):
    failure = protocol.outcome({"turns": [{"surface": "a", "steps": steps}]}, 1)
    assert failure.word == "protocol" and f'item {number} of "steps"' in failure.details
    assert "private" not in failure.details


@pytest.mark.parametrize(
    "steps", [RUN[:2], [INPUT], [ITEM], [USE], [thought("1", "find", "{}")], [chunk("{", 0, "a", "find")]]
)
def test_steps_that_stop_at_a_call_are_incomplete(steps):
    assert protocol.outcome({"turns": [{"surface": "a", "steps": steps}]}, 1).word == "incomplete"


@pytest.mark.parametrize(
    ("value", "reply", "steps"),
    [
        (RUN, "", [step()]),
        ({"messages": RUN}, "", [step()]),
        ({"messages": [("user", "Where?"), SAID]}, "", []),
        ({"output": {"messages": RUN}}, "output.messages[-1].content", [step()]),
        ({"messages": RUN}, "messages[?role == 'assistant'] | [-1].content", [step()]),
        ({**SAID, "content": [{**USE, "input": {"town": "Leeds."}}]}, "content[0].input.town", None),
        ({"answer": "Leeds.", "messages": RUN}, "answer", [step()]),
        ({"answer": "Leeds.", "messages": RUN[:3]}, {"surface": "answer", "steps": "messages"}, [step()]),
        ({"answer": "Leeds.", "tool_calls": [step()]}, "answer", [step()]),
        ({"answer": "Leeds.", "tool_calls": []}, "answer", []),
        ({"answer": "Leeds.", "tool_calls": [call()]}, {"surface": "answer", "steps": "tool_calls"}, [step(None)]),
        ({"surface": "Leeds.", "tool_calls": [step()]}, "", [step()]),
        ({"output": "Leeds.", "intermediate_steps": SHAPES["pairs"][0]}, "output", [step()]),
        ({**SAID, "tool_calls": [{**call(), "result": "ok"}]}, "", [step()]),
        ({**SAID, "tool_calls": []}, "", None),
        ({"answer": "Leeds.", "messages": [ASKED]}, "answer", None),
        ({"answer": "Leeds.", "messages": ["Saved."]}, "answer", None),
        ({"messages": RUN}, {"surface": "messages[-1]", "steps": "`null`"}, None),
    ],
)
def test_steps_are_found_without_a_path(value, reply, steps):
    found = reply_in(value, paths_of(reply))
    assert (found["surface"], found.get("steps")) == ("Leeds.", steps)


@pytest.mark.parametrize(
    ("value", "reply"),
    [
        *(({"messages": RUN[:end]}, path) for end in (1, 2, 3) for path in ("", "messages[-1].content")),
        *(({"answer": "Wait.", "messages": RUN[:end]}, "answer") for end in (2, 3)),
        ({"messages": [*RUN[:2], {**result(), "status": "error"}]}, ""),
        ({"messages": RUN, "__interrupt__": ["Go on?"]}, ""),
        ([ASKED, SAID, ITEM], ""),
        ({"messages": RUN}, "messages[1].content"),
        ({"messages": RUN[:3]}, "messages[?role == 'assistant'] | [-1]"),
        ({**SAID, "content": [{"type": "text", "text": "Let me check."}, USE]}, ""),
        (calling({**call(), "result": "ok"}, {**call("b"), "result": None}), ""),
        (calling(call()), {"surface": "content", "steps": "tool_calls"}),
        ({"answer": "Wait.", "tool_calls": [call()]}, "answer"),
    ],
)
def test_a_reply_that_stops_at_a_tool_is_incomplete(value, reply):
    with pytest.raises(Failed) as failure:
        reply_in(value, paths_of(reply))
    assert failure.value.word == "incomplete"


def test_one_message_has_steps_only_if_each_call_has_its_result():
    assert steps_of_message(calling({**call(), "result": "ok"})) == [step()]
    assert steps_of_message(SAID) is None
    with pytest.raises(Failed, match="calls a tool"):
        steps_of_message(calling({**call(), "result": "ok"}, call("b")))


@pytest.mark.parametrize("reply", ["", "messages[-1].content"])
@pytest.mark.parametrize(("whole", "tokens"), [(None, [20, 6]), ({"input_tokens": 7, "output_tokens": 1}, [7, 1])])
def test_each_message_of_this_reply_is_charged_once(reply, whole, tokens):
    messages = [{**it, "usage": {"input_tokens": 10, "output_tokens": 3}} for it in [SAID, *RUN]]
    meter = CallMeter()
    reply_in({"messages": messages, "usage": whole}, paths_of(reply))
    assert meter.spent()[-2:] == tokens


@slow
def test_langchains_objects_and_each_of_its_forms_of_json():
    needs("langchain_core")
    from langchain_core.agents import AgentAction
    from langchain_core.load import dumpd
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, messages_to_dict

    messages = [
        HumanMessage("Where?"),
        AIMessage("", invalid_tool_calls=[{"name": "find", "args": "{q", "id": "b", "error": "not JSON"}]),
        AIMessage("", tool_calls=[{"name": "find", "args": {"q": 1}, "id": "a"}]),
        ToolMessage("down", tool_call_id="a", status="error"),
        AIMessage("Leeds."),
    ]
    for form in (messages, dumpd(messages), messages_to_dict(messages), [it.model_dump() for it in messages]):
        assert reply_in(form, {}) == {"surface": "Leeds.", "steps": [step(None, "{q"), FAILED], "truncated": None}
    pairs = [(AgentAction("find", {"q": 1}, "Hm."), ToolMessage("ok", tool_call_id="a"))]
    assert stored_steps(pairs) == [step()]


FRIDAY = {"id": "friday", "question": "Book a table for Friday. What is the number?", "answer": ["48213"]}
MONDAY = {"id": "monday", "question": "Book a table for Monday. What is the number?", "answer": ["UNANSWERABLE"]}


def plug(project, name, *cases):
    needs("langgraph")
    faq(project, *cases)
    project.write("app.py", Path(__file__).with_name("agent_app.py").read_text())
    project.configure(table("python", f'target = "app:{name}"\ninput = {{ messages = "{{messages}}" }}'))


@slow
def test_a_langgraph_agent_passes_with_its_steps_and_replays(project):
    plug(project, "agent", FRIDAY, MONDAY, OWNER)
    project.doit()
    booked, failed, unasked = (it["steps"] for it in replies(project))
    assert booked == [step("The table is booked. The booking number is 48213.", {"day": "Friday"}, "book_table")]
    assert "the restaurant is closed" in failed[0]["result"]["error"] and unasked == []
    assert "call_" not in json.dumps(project.report(FAQ))
    project.doit("pin", "verify")


@slow
def test_a_booking_number_after_the_tool_failed_is_an_invention(project):
    plug(project, "boastful", FRIDAY, MONDAY)
    out = project.doit(code=1).text
    assert '"77105" is not in its grounds' in out
    assert [row["checks"]["invention_rate"] for row in project.report(FAQ)["cases"]] == [False, True]


@slow
@pytest.mark.parametrize("name", ["stops_at_the_call", "stops_at_the_result"])
def test_a_graph_that_stops_at_its_tool_is_incomplete(project, name):
    plug(project, name, FRIDAY)
    project.doit(code=2)
    assert replies(project) == ["incomplete"]
