"""Services that stream. FastAPI, LangServe and the LangGraph agent are real, and the others are stand-ins.

Each says where the depot is, and knows nothing else. Once the right answer is out, a question that says "fail" gets
the service's own error, and one that says "quit" a clean close without the last event.
"""

import json
from uuid import uuid4

from fastapi import FastAPI, HTTPException
from fastapi.encoders import jsonable_encoder
from fastapi.responses import StreamingResponse
from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.output_parsers import StrOutputParser
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langserve import add_routes
from runtimes.service_app import PASSAGE

FAULT = "the model fell over"
BOOKING = "Your booking number is 48213."
MUSING = "Perhaps it is in York."


def pieces(question):
    return ["It", " is ", "in Leeds."] if "depot" in question else ["I don't", " know."]


def passages(question):
    return [PASSAGE] * ("depot" in question)


def event(data, name=None):
    return f"event: {name}\n" * bool(name) + f"data: {json.dumps(jsonable_encoder(data))}\n\n"


class Model(BaseChatModel):
    has_tools: bool = False
    _llm_type = "scripted"

    def _stream(self, messages, *_, **__):
        question = next(message.content for message in reversed(messages) if message.type == "human")
        wants_tool = self.has_tools and "depot" in question and "guess" not in question
        if wants_tool and messages[-1].type != "tool":
            calls = [{"name": "find", "id": "call_1", "args": '{"place": '}, {"args": json.dumps(question) + "}"}]
            chunks = [AIMessageChunk("", tool_call_chunks=[{"index": 0, **call}]) for call in calls]
        else:
            chunks = map(AIMessageChunk, pieces(question) + [f" {BOOKING}"] * ("book" in question))
        yield from (ChatGenerationChunk(message=chunk) for chunk in chunks)
        if "fail" in question and (messages[-1].type == "tool" or not wants_tool):
            raise RuntimeError(FAULT)
        reason = "tool_calls" if wants_tool and messages[-1].type != "tool" else "stop"
        yield ChatGenerationChunk(message=AIMessageChunk(""), generation_info={"finish_reason": reason})

    def _generate(self, messages, *_, **__):
        return generate_from_stream(self._stream(messages))


@tool
def find(place: str) -> str:
    """Looks a place up."""
    return "The index is offline." if "offline" in place else PASSAGE + f" {BOOKING}" * ("book" in place)


def make_graph(**options):
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [Model(has_tools=True).invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([find]))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    return graph.compile(**options)


def own(body):
    question = body["message"]
    yield event({"type": "status", "text": "Searching..."})
    yield from (event({"type": "token", "text": piece}) for piece in pieces(question))
    if "fail" in question:
        raise RuntimeError(FAULT)
    if "quit" not in question:
        yield event({"type": "complete", "docs": passages(question), "usage": {"input_tokens": 7, "output_tokens": 4}})


def openai(body):
    def chunk(delta, reason=None):
        return event({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": None})

    assert body["stream"] is True
    question, is_azure = body["messages"][-1]["content"], "data_sources" in body
    if is_azure:
        assert "stream_options" not in body
        yield event({"choices": [], "prompt_filter_results": []})
        yield chunk({"role": "assistant", "context": {"citations": [{"content": it} for it in passages(question)]}})
    else:
        yield chunk({"role": "assistant", "content": None, "reasoning_content": MUSING})
    yield from (chunk({"content": piece}) for piece in pieces(question))
    if "quit" in question:
        return
    yield event({"error": {"message": FAULT}}) if "fail" in question else chunk({}, ending(question))
    if is_azure:
        yield event({"choices": [{"index": 0, "finish_reason": None, "content_filter_results": {}}]})
    if body.get("stream_options", {}).get("include_usage"):
        yield event({"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 4}})
    yield "data: [DONE]\n\n"


def ending(question):
    return "length" if "long" in question else "stop"


def ollama(body):
    def line(message, **more):
        return json.dumps({"model": body["model"], "message": {"role": "assistant", **message}, **more}) + "\n"

    question = body["messages"][-1]["content"]
    yield line({"content": "", "thinking": MUSING}, done=False)
    yield from (line({"content": piece}, done=False) for piece in pieces(question))
    if "fail" in question:
        yield json.dumps({"error": FAULT}) + "\n"
    elif "quit" not in question:
        yield line({"content": ""}, done=True, done_reason=ending(question), prompt_eval_count=7, eval_count=4)


def vercel(body):
    def part(kind, **fields):
        return event({"type": kind, **fields})

    def streamed(kind, deltas):
        middle = [part(f"{kind}-delta", id=kind, delta=delta) for delta in deltas]
        return [part(f"{kind}-start", id=kind), *middle, part(f"{kind}-end", id=kind)]

    question = body["messages"][-1]["parts"][0]["text"]
    yield from (part("start"), part("start-step"))
    if "depot" in question:
        yield from streamed("text", ["Let me look."]) if "chatty" in question else ()
        yield part("tool-input-available", toolCallId="c1", toolName="find", input={"place": question})
        yield part("tool-output-available", toolCallId="c1", output=PASSAGE)
        yield from (part("finish-step"), part("start-step"))
    yield from streamed("reasoning", [MUSING])
    yield from streamed("text", pieces(question))
    if "quit" in question:
        return
    if "fail" in question:
        yield part("error", errorText=FAULT)
    if "abort" in question:
        yield part("abort", reason="This operation was aborted")
    else:
        yield part("finish-step")
        yield part("finish", finishReason="error" if "fail" in question else ending(question))
    yield "data: [DONE]\n\n"


def langgraph(body):
    """The server sends no last event."""
    mode = body["stream_mode"].removesuffix("-tuple")
    graph = make_graph(interrupt_before=["tools"] * ("approve" in body["input"]["messages"][-1]["content"]))
    yield event({"run_id": uuid4(), "attempt": 1}, "metadata")
    try:
        yield from (event(data, mode) for data in graph.stream(body["input"], stream_mode=mode))
    except RuntimeError as error:
        yield event({"error": "RuntimeError", "message": str(error)}, "error")


def dify(question, conversation):
    def part(kind, **fields):
        return event({"event": kind, "conversation_id": conversation, "task_id": "t1", **fields})

    yield "event: ping\n\n"
    if "agent" in question:
        thought = {"id": "s1", "position": 1, "thought": "", "tool": "", "tool_input": "", "observation": ""}
        call = {"tool": "find", "tool_input": json.dumps({"find": {"place": question}})}
        seen = {"observation": json.dumps({"find": PASSAGE})}
        yield from (part("agent_thought", **it) for it in (thought, thought | call, thought | call | seen))
    kind = "agent_message" if "agent" in question else "message"
    yield from (part(kind, answer=piece) for piece in pieces(question))
    if "agent" in question:
        yield part("agent_thought", **thought | {"id": "s2", "position": 2, "thought": "".join(pieces(question))})
    if "moderate" in question:
        yield part("message_replace", answer="I cannot say.")
    if "fail" in question:
        yield part("error", status=400, code="completion_request_error", message=FAULT)
    elif "quit" not in question:
        found = [{"position": 1, "segment_id": uuid4(), "content": it} for it in passages(question)]
        usage = {"prompt_tokens": 7, "completion_tokens": 4, "total_price": "0.001"}
        yield part("message_end", metadata={"retriever_resources": found, "usage": usage})


def make_app():
    app = FastAPI()
    conversations = app.state.conversations = {}

    def serve(path, events, media_type="text/event-stream"):
        @app.post(path)
        def respond(body: dict):
            return StreamingResponse(events(body), media_type=media_type)

    serve("/chat", own)
    serve("/v1/chat/completions", openai)
    serve("/api/chat", ollama, "application/x-ndjson")
    serve("/vercel", vercel)
    serve("/runs/stream", langgraph)

    @app.post("/v1/chat-messages")
    def in_conversation(body: dict):
        assert body["response_mode"] == "streaming" and body["user"] and body["inputs"] == {}
        if (conversation := body.get("conversation_id")) and conversation not in conversations:
            raise HTTPException(404, "no such conversation")
        conversation = conversation or str(uuid4())
        conversations.setdefault(conversation, []).append(body["query"])
        said = " ".join(conversations[conversation])
        return StreamingResponse(dify(said, conversation), media_type="text/event-stream")

    chain = ChatPromptTemplate.from_template("{question}") | Model() | StrOutputParser()
    retrieving = RunnablePassthrough.assign(docs=lambda fields: list(map(Document, passages(fields["question"]))))
    add_routes(app, chain, path="/text", enabled_endpoints=["stream"])
    add_routes(
        app, retrieving.assign(answer=chain).with_types(input_type=dict), path="/fields", enabled_endpoints=["stream"]
    )
    return app
