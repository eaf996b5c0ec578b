"""A chat completions server on loopback that does what a test tells it to."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content="I don't know.", finish_reason="stop", **fields):
    choice = {"message": {"role": "assistant", "content": content, **fields}, "finish_reason": finish_reason}
    return {"id": f"chat-{time.time_ns()}", "choices": [choice]}


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.prompt = self.body["messages"][-1]["content"]
        self.server.heard.append((self.prompt, self.body, time.time()))
        self.server.respond(self)

    def send(self, body, status=200, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.heard = []
        self.respond = lambda exchange: exchange.send(completion())
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def settings(self, more=""):
        return f'[tool.lanes.runtimes.mine]\nkind = "openai"\nbase_url = "{self.url}"\nmodel = "tiny"\n{more}'

    def times(self, prompt):
        return [at for heard, _, at in self.heard if heard == prompt]


@contextmanager
def running():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
