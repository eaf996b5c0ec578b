"""A retrieval assistant as a FastAPI app, which notes every request."""

import socket
import threading
from collections import defaultdict
from contextlib import contextmanager
from uuid import UUID

import uvicorn
from driver import wait_until
from fastapi import FastAPI, Header, HTTPException
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from lanes.reference import Reference

KEY = "app/hush-123456"
PASSAGE = "The depot is in Leeds."


def answer(text):
    return "It is in Leeds." if "depot" in text else "I don't know."


class Chat(BaseModel):
    message: str
    session_id: UUID | None = None


class Message(BaseModel):
    role: str
    content: str


class Messages(BaseModel):
    model: str
    max_tokens: int
    system: str
    messages: list[Message]


def make_app():
    app = FastAPI()
    heard = app.state.heard = []
    sessions = app.state.sessions = defaultdict(Reference)

    @app.post("/chat")
    def chat(body: Chat, authorization: str = Header("")):
        if authorization != f"Bearer {KEY}":
            raise HTTPException(401, f"{authorization} is not known")
        heard.append(body)
        docs = [{"text": PASSAGE, "score": 0.9}] * ("depot" in body.message)
        return {"data": {"answer": answer(body.message), "docs": docs}}

    @app.post("/sessions")
    def in_session(body: Chat):
        heard.append(body)
        return {"answer": sessions[body.session_id](body.message).surface}

    @app.get("/ask", response_class=PlainTextResponse)
    def ask(q: str):
        heard.append(q)
        return answer(q)

    @app.post("/v1/messages")
    def messages(body: Messages, x_api_key: str = Header(), anthropic_version: str = Header()):
        heard.append(body)
        text = body.messages[-1].content
        parts = [{"type": "thinking", "thinking": "Bath?"}, {"type": "text", "text": answer(text)}]
        return {"type": "message", "content": parts, "stop_reason": "max_tokens" if "long" in text else "end_turn"}

    return app


@contextmanager
def running(**options):
    """`options` are uvicorn's."""
    app = make_app()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", **options))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        app.state.url = f"http{'s' * bool(options)}://127.0.0.1:{listener.getsockname()[1]}"
        try:
            yield app.state
        finally:
            server.should_exit = True
            thread.join()
