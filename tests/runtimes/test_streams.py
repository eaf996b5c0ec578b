"""Streams that are cut, split, odd or failing, from a server that sends exactly the bytes it is given."""

import asyncio
import json
import time

import httpx
import pytest
from runtimes.chat_server import completion
from runtimes.plugging import DEPOT, faq, replies, table

from lanes import limits
from lanes.errors import LanesError
from lanes.project import config
from lanes.runtimes.worker import gathering, streaming
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.metering import CallMeter

SSE, LINES = "text/event-stream", "application/x-ndjson"
TEXT = "Zoë’s depot\u2028is in Leeds."
TOKENS = [{"type": "token", "text": it} for it in (TEXT[:3], TEXT[3:13], TEXT[13:])]
END = {"type": "end"}


def sse(*events, end="\n"):
    """A pair is a name and its data."""
    lines = []
    for event in events:
        name, data = event if isinstance(event, tuple) else ("", event)
        lines += [f"event: {name}"] * bool(name)
        lines += [f"data: {data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)}", ""]
    return "".join(line + end for line in lines).encode()


def jsonl(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events).encode()


def read(body, reply="text", sort=SSE, until="", replace="", framed=True):
    async def chunks():
        for chunk in body if isinstance(body, list) else [body]:
            yield chunk

    headers = {"content-type": sort} | ({"transfer-encoding": "chunked"} if framed else {})
    stream = asyncio.run(streaming.read(httpx.Response(200, headers=headers), chunks(), gathering.as_test(until)))
    paths = reply if isinstance(reply, dict) else {"surface": reply}
    found = gathering.reply_of(stream.events, paths, replace, stream.check_is_whole)
    return {name: value for name, value in found.items() if value is not None}


def chunk(finish_reason=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish_reason}]}


BODIES = {
    "plain": (SSE, sse(*TOKENS, END)),
    "crlf": (SSE, sse(*TOKENS, END, end="\r\n")),
    "comments": (SSE, b": hello\n\nretry: 5\n\n" + sse(*TOKENS, "ping", END).replace(b"data", b": tick\ndata")),
    "byte order mark": (SSE, b"\xef\xbb\xbf" + sse(*TOKENS, END)),
    "another charset": (f"{SSE}; charset=latin-1", sse(*TOKENS, END)),
    "lines": (LINES, jsonl(*TOKENS, END)),
    "lines with crlf": (LINES, b"\xef\xbb\xbf" + jsonl(*TOKENS, END).replace(b"\n", b"\r\n\r\n")),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_stream_is_the_same_wherever_its_chunks_end(name):
    sort, body = BODIES[name]
    splits = [[bytes([it]) for it in body], *([body[:at], body[at:]] for at in range(len(body)))]
    assert {read(chunks, sort=sort)["surface"] for chunks in splits} == {TEXT}


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("settings", [{"framed": False}, {"until": "type == 'end'"}], ids=["closed", "until"])
def test_a_stream_that_ends_at_any_earlier_byte_is_no_reply(name, settings):
    sort, body = BODIES[name]
    for at in range(len(body.rstrip())):
        with pytest.raises(Failed):
            read(body[:at], sort=sort, **settings)


@pytest.mark.parametrize(
    ("body", "reply"),
    [
        (sse(chunk(content="In")), "choices[0].delta.content"),
        (sse({"message": {"content": "In"}, "done": False}), "message.content"),
        (sse({"type": "text-delta", "delta": "In"}), "delta"),
        (sse(("data", '"In"')), "@"),
        (sse({"event": "message", "task_id": "t", "answer": "In"}), "answer"),
        (sse(TOKENS[0], END, TOKENS[1]), "text"),
    ],
)
def test_a_stream_that_always_says_when_it_is_over_must_say_so(body, reply):
    with pytest.raises(Failed, match="before its last event"):
        read(body, reply)


def test_a_stream_without_a_last_event_is_whole_only_if_http_says_so():
    assert read(sse(*TOKENS).rstrip()) == {"surface": TEXT}
    with pytest.raises(Failed, match="set `until`"):
        read(sse(*TOKENS), framed=False)


@pytest.mark.parametrize(
    "event",
    [
        ("error", "out of memory"),
        {"type": "error", "errorText": "out of memory"},
        {"type": "abort", "reason": "out of memory"},
        {"event": "error", "message": "out of memory"},
        {"error": "out of memory"},
        "out of memory",
        '{"text": "out of memory',
    ],
)
def test_an_error_or_a_wreck_fails_even_if_the_last_event_follows(event):
    with pytest.raises(Failed, match="out of memory"):
        read(sse(*TOKENS, event, END, "[DONE]"))


def test_bare_tokens_stay_as_they_were_sent():
    tokens = ["It costs", " ", "1.50", " ", '"so"', "[1]", " true", "null"]
    assert read(sse(*tokens, ("done", "bye")), "@") == {"surface": "".join(tokens)}
    assert read(sse(*tokens, "<END>"), "@", until="@ == '<END>'") == {"surface": "".join(tokens)}


def test_reasoning_and_what_others_say_are_left_out():
    aside = [{"type": "reasoning", "text": "Bath?"}, {"role": "user", "text": "Where?"}, {"type": "tool", "text": "x"}]
    assert read(sse(*aside, *TOKENS, END)) == {"surface": TEXT}


def test_texts_of_several_kinds_are_joined_only_as_the_path_chooses():
    body = sse({"type": "status", "text": "Searching"}, *TOKENS, END)
    with pytest.raises(Failed, match="several kinds"):
        read(body)
    assert read(body, "type == 'token' && text") == {"surface": TEXT}
    assert read(sse(("status", "Searching"), ("token", "Leeds")), "event == 'token' && data") == {"surface": "Leeds"}


@pytest.mark.parametrize("texts", [["It", "It is", "It is in Leeds."], ["It is", " in Leeds.", "It is in Leeds."]])
def test_a_text_that_repeats_the_earlier_ones_must_be_said_to_replace_them(texts):
    body = sse(*({"text": it} for it in texts))
    with pytest.raises(Failed, match="set `replace`"):
        read(body)
    assert read(body, replace=True) == read(body, replace="starts_with(text, 'It')") == {"surface": texts[-1]}
    assert read(sse(*[{"text": "very long "}] * 3)) == {"surface": "very long " * 3}


def test_lists_are_gathered_and_one_that_comes_with_every_event_counts_once():
    paths = {"surface": "text", "sources": "docs"}
    assert read(sse({"docs": ["a"]}, *TOKENS, {"docs": "b"}), paths)["sources"] == ["a", "b"]
    assert read(sse(*({**it, "docs": ["a"]} for it in TOKENS)), paths)["sources"] == ["a"]
    assert read(sse(*TOKENS), {**paths, "sources": "type == 'source' && @"})["sources"] == []
    with pytest.raises(Failed, match='"docs" finds nothing'):
        read(sse(*TOKENS), paths)


def test_how_the_last_message_ended_decides():
    path, calls = "choices[0].delta.content", [chunk(tool_calls=[{"index": 0}]), chunk("tool_calls")]
    assert read(sse(chunk(content="In"), chunk("length")), path) == {"surface": "In", "truncated": True}
    assert read(sse(*calls, chunk(content="In"), chunk("stop")), path) == {"surface": "In"}
    for ending in (calls, [calls[0], chunk("stop")], [chunk("content_filter")]):
        with pytest.raises(Failed) as failure:
            read(sse(chunk(content="Let me look."), *ending, "[DONE]"), path)
        assert failure.value.word == "incomplete"


def test_tokens_are_counted_across_events():
    opening = {"type": "message_start", "message": {"usage": {"input_tokens": 7, "output_tokens": 1}}}
    closing = {"type": "message_delta", "usage": {"output_tokens": 5}}
    meter = CallMeter()
    read(sse(opening, {"delta": {"text": "In"}}, closing, {"type": "message_stop"}), "delta.text")
    assert meter.spent()[-2:] == [7, 5]


def stream(exchange, *parts, ends=True):
    """A number among the parts is a pause."""
    exchange.send_response(200)
    exchange.send_header("Content-Type", SSE)
    exchange.send_header("Transfer-Encoding", "chunked")
    exchange.end_headers()
    for part in parts:
        if isinstance(part, bytes):
            exchange.wfile.write(b"%x\r\n%b\r\n" % (len(part), part))
        else:
            exchange.server.closing.wait(part)
    exchange.wfile.write(b"0\r\n\r\n" * ends)
    exchange.close_connection = not ends


def plug(project, server, kind, more=""):
    faq(project, DEPOT)
    http = f'url = "{server.url}"\nbody = {{ messages = "{{messages}}" }}\nreply = "choices[0].delta.content"\n'
    more += '\nversion = "1"'
    project.configure(
        table("http", http + more) if kind == "http" else server.settings(f"parameters = {{ stream = true }}\n{more}")
    )


BEGUN, ENDED = sse(chunk(content="It is in Leeds")), sse(chunk(content="."), chunk("stop"), "[DONE]")
FAULTS = {
    "dropped": (lambda it: stream(it, BEGUN, ends=False), "connection broke"),
    "silent": (lambda it: stream(it, BEGUN), "before its last event"),
    "stalled": (lambda it: stream(it, BEGUN, 30), "no reply within"),
    "dripping": (lambda it: stream(it, *[BEGUN, 0.1] * 300), "no reply within"),
    "error": (lambda it: stream(it, BEGUN, sse({"error": {"message": "no memory"}}), ENDED), "no memory"),
    "endless": (lambda it: stream(it, BEGUN, b":" * limits.MESSAGE_BYTES, ENDED), "longer than the limit"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["http", "openai"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_stream_that_fails_passes_nothing_and_is_not_cached(project, server, kind, fault):
    plug(project, server, kind, "timeout = 1.5")
    server.respond, message = FAULTS[fault]
    assert message in project.lanes("try", "faq", code=2).text
    server.respond = lambda it: stream(it, BEGUN, ENDED)
    project.doit("build")
    assert replies(project) == [{"surface": "It is in Leeds."}]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["http", "openai"])
def test_a_connection_dropped_at_each_byte_passes_nothing(project, server, kind):
    body = BEGUN + ENDED
    ends = range(body.index(b"[DONE]") + len("[DONE]"))
    plug(project, server, kind, "concurrency = 16")
    faq(project, *({**DEPOT, "id": f"q{at}", "question": f"Where is depot {at}?"} for at in [len(body), *ends]))

    def respond(exchange):
        at = int(exchange.prompt.split()[-1].rstrip("?"))
        time.sleep(0.2 * (at < len(body)))  # a runtime that has never answered is given up on
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n" + body[:at])
        exchange.close_connection = True

    server.respond = respond
    project.doit(code=2)
    found = replies(project)
    assert [it for it in found if it not in ("incomplete", "protocol")] == [{"surface": "It is in Leeds."}]
    assert len(found) == len(ends) + 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["http", "openai"])
def test_the_first_text_is_timed_outside_the_report_and_a_server_need_not_hang_up(project, server, kind):
    plug(project, server, kind)
    usage = sse({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 4}})
    server.respond = lambda it: stream(it, BEGUN, ENDED.replace(b"data: [DONE]", usage + b"data: [DONE]"), 60)
    said = project.doit("build").text
    assert "9 tokens in and 4 out" in said and "first text after" in said
    assert not any(b"first_text" in content for content in project.evidence().values())
    row = dict(zip(*(it.split(",") for it in project.lanes("table", "--format", "csv").out.splitlines()), strict=True))
    assert 0 < float(row['"first_text_median"']) < float(row['"latency_median"'])
    assert server.heard[0][1].get("stream_options") == ({"include_usage": True} if kind == "openai" else None)


@pytest.mark.slow
def test_try_shows_the_events_when_a_path_finds_nothing(project, server):
    plug(project, server, "http")
    server.respond = lambda it: stream(it, sse(("meta", {"run": 1}), *TOKENS, END))
    run = project.lanes("try", "faq", code=2)
    assert run.names('event meta: {"run": 1}') and run.names('{"type": "token", "text": "Zoë"}')


@pytest.mark.slow
@pytest.mark.parametrize("streams", [True, False])
def test_azures_citations_are_sources(project, server, streams):
    plug(project, server, "openai")
    context = {"citations": [{"content": "The depot is in Leeds.", "filepath": "depot.md"}]}
    whole = {"choices": [{"message": {"content": "It is in Leeds.", "context": context}}]}
    first = sse({"choices": []}, chunk(context=context))
    server.respond = lambda it: stream(it, first, BEGUN, ENDED) if streams else it.send(whole)
    project.doit("build")
    assert replies(project)[0]["sources"] == [{"id": "depot.md", "text": "The depot is in Leeds."}]


@pytest.mark.parametrize("start", ["def answer(question):", "async def answer(question):"])
@pytest.mark.parametrize("sources", ['{"sources": ["It is in Leeds."]}', 'Reply("", sources=["It is in Leeds."])'])
@pytest.mark.slow
def test_a_generator_yields_sources_beside_its_texts(project, start, sources):
    faq(project, DEPOT)
    project.configure(table("python", 'target = "app:answer"'))
    app = f'from lanes import Reply\n{start}\n    yield "In Le"\n    yield {sources}\n    yield "eds."\n'
    project.write("app.py", app)
    assert "first text after" in project.doit("build").text
    assert replies(project) == [{"surface": "In Leeds.", "sources": ["It is in Leeds."]}]
    project.write("app.py", app + '    yield {"docs": []}\n')
    assert "no shape that lanes knows" in project.lanes("try", "faq", code=2).text
    project.write("app.py", app + '    raise OSError("index lost")\n')
    assert "index lost" in project.lanes("try", "faq", code=2).text


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('until = "$.done"', "`until`.*not JMESPath"),
        ("until = true", "a test for a stream's last event"),
        ('replace = "a ="', "`replace`.*not JMESPath"),
        ('reply = { surface = "a", conversation = "id" }', "never be sent back"),
    ],
)
def test_a_wrong_setting_is_named(project, setting, message):
    project.configure(table("http", f'url = "http://127.0.0.1:1"\nbody = {{ q = "{{text}}" }}\n{setting}'))
    with pytest.raises(LanesError, match=message):
        config.load(project.root)


def test_what_follows_a_tool_is_a_new_paragraph():
    body = sse({"type": "token", "text": "Let me look."}, {"type": "tool"}, *TOKENS, END)
    assert read(body) == {"surface": f"Let me look.\n\n{TEXT}"}


@pytest.mark.slow
def test_a_chat_servers_calls_are_steps_once_they_have_their_results(project, server):
    plug(project, server, "openai")
    call = {"id": "c1", "function": {"name": "find", "arguments": "{}"}}
    server.respond = lambda it: it.send(completion("Leeds", tool_calls=[call]))
    assert "not yet an answer" in project.lanes("try", "faq", code=2).text
    server.respond = lambda it: it.send(completion("Leeds", tool_calls=[{**call, "result": "Leeds"}]))
    project.doit("build")
    assert replies(project)[0]["steps"] == [{"name": "find", "arguments": {}, "result": "Leeds"}]


def node(name, text):
    return "messages", [{"content": text}, {"langgraph_node": name}]


@pytest.mark.parametrize(
    ("events", "reply", "message"),
    [
        ([{"type": "token", "text": "Leeds"}, {"type": "complete", "text": "Leeds"}], "text", "repeats"),
        ([{"text": "Lee"}, {"text": "ds"}, {"text": "Leeds", "done": True}], "text", "repeats"),
        ([{"text": "It is"}, {"text": "It is in Leeds."}], "text", "repeats"),
        ([*TOKENS, {"type": "done", "text": "Stream finished"}], "text", "several kinds"),
        ([{"event_type": "status", "text": "Searching"}, {"event_type": "token", "text": "Leeds"}], "text", "several"),
        ([node("grade", "yes"), node("agent", "Leeds")], "data[0]", "nodes agent, grade"),
        ([*TOKENS, ("server_error", {"message": "boom"})], "text", "boom"),
        ([*TOKENS, {"type": "timeout"}, "[DONE]"], "text", "carries an error"),
        ([{"type": "text-delta", "delta": "In"}, "[DONE]"], "delta", "before its last event"),
        ([{"candidates": [{"text": "In"}]}], "candidates[0].text", "before its last event"),
    ],
)
def test_a_reply_that_may_be_doubled_mixed_or_short_is_refused(events, reply, message):
    with pytest.raises(Failed, match=message):
        read(sse(*events), reply)


def test_a_list_that_grows_and_an_id_that_is_given_once():
    body = sse({"docs": ["a"], "id": "s1"}, *TOKENS, {"docs": ["a", "b"], "id": ""})
    found = read(body, {"surface": "text", "sources": "docs", "conversation": "id"})
    assert found == {"surface": TEXT, "sources": ["a", "b"], "conversation": "s1"}
