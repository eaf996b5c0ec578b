"""`lanes review --web`: serves the page on loopback, to whoever has the address that it prints."""

import json
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qs, urlsplit

import msgspec

from lanes.build.review.session import Session
from lanes.cli.terminal import say
from lanes.errors import LanesError
from lanes.limits import MIB
from lanes.system import shutdown
from lanes.views.review import page
from lanes.views.review.desk import Desk, Request

_HOST = "127.0.0.1"
_LARGEST_REQUEST = 4 * MIB


class _Server(ThreadingHTTPServer):
    def __init__(self, session: Session, port: int) -> None:
        self.desk, self.turn, self.token = Desk(session), threading.Lock(), secrets.token_urlsafe(24)
        self.page, self.policy = page.render()
        super().__init__((_HOST, port), _Handler)

    def server_bind(self) -> None:
        """Without the look-up of this machine's name, which can take seconds."""
        TCPServer.server_bind(self)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 60

    def log_message(self, format: str, *arguments: object) -> None:
        """The address holds the token."""

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        headers = {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": self.server.policy,
            "Cache-Control": "no-store",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _is_let_in(self) -> bool:
        address = urlsplit(f"//{_HOST}{self.path}" if self.path.startswith("/") else "")
        given = "".join(parse_qs(address.query).get("token", ()))
        if address.path == "/" and secrets.compare_digest(given.encode(), self.server.token.encode()):
            return True
        self._send(HTTPStatus.FORBIDDEN, "text/plain", b"Open the whole address that `lanes review --web` printed.\n")
        return False

    def do_GET(self) -> None:
        if self._is_let_in():
            self._send(HTTPStatus.OK, "text/html", self.server.page)

    def _request(self) -> Request:
        size = self.headers.get("Content-Length", "")
        if not (size.isdecimal() and len(size) < 10 and int(size) <= _LARGEST_REQUEST):
            raise LanesError("the request is too large, or does not give its length")
        try:
            return msgspec.json.decode(self.rfile.read(int(size)), type=Request)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise LanesError(f"the request cannot be read: {error}") from None

    def do_POST(self) -> None:
        if not self._is_let_in():
            return
        try:
            request = self._request()
            with self.server.turn:
                status, answer = HTTPStatus.OK, self.server.desk.answer(request)
        except LanesError as error:
            status, answer = HTTPStatus.BAD_REQUEST, {"error": str(error)}
        self._send(status, "application/json", json.dumps(answer).encode())


def serve(session: Session, port: int) -> None:
    """Until Ctrl-C."""
    try:
        server = _Server(session, port)
    except OSError as error:
        raise LanesError(f"cannot listen on port {port} ({error.strerror}); choose another with --port") from None
    with server, shutdown.as_the_way_out():
        say(f"Review at http://{_HOST}:{server.server_address[1]}/?token={server.token}", "bold")
        say("Each verdict is saved at once. Press Ctrl-C here when you are done.")
        server.serve_forever()
    server.turn.acquire()  # for good, once a verdict that is being saved has been
    say()
