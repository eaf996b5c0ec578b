"""The transport of the `openai` and `http` kinds: requests, and retries within `timeout`."""

import asyncio
import random
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import certifi
import httpx
import truststore

import lanes
from lanes import limits
from lanes.runtimes.worker import faults, streaming
from lanes.runtimes.worker.engine import Failed, Fatal
from lanes.runtimes.worker.metering import meter
from lanes.system.credentials import shortened

_ATTEMPTS = 5
"""For a fault. A rate limit, or a model that is loading, is waited out for as long as `timeout` allows."""
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30
_LOADING_WAIT_SECONDS = 1
_CONNECT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

T = TypeVar("T")


class Advice(NamedTuple):
    """What to tell the user, in the names of one kind's settings."""

    url: str
    """The name of the setting that holds it."""
    key: str
    address: str
    other: Callable[[int, Mapping[str, str]], str | None] = lambda status, error: None
    """For any other error that every request would meet."""


class Response(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes
    stream: streaming.Stream | None = None
    """Instead of a body."""


class TransientFault(Exception):
    """A fault that may be gone at the next attempt."""

    def __init__(self, message: str, state: str = "faulty", wait: float = 0) -> None:
        """`state` is the server's: "faulty", "absent", "busy" or "loading"."""
        super().__init__(message)
        self.state, self.wait = state, wait


def _trusted() -> ssl.SSLContext:
    """The system's authorities, which include a company's own, and the public ones, which a bare system lacks."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    return context


def _is_untrusted(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError) or _is_untrusted(error.__cause__ or error.__context__)
    )


def _shown(text: str) -> str:
    return shortened(text, 400)


async def _within_the_limit(response: httpx.Response) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        if (size := size + len(chunk)) > limits.MESSAGE_BYTES:
            raise Failed(
                "protocol", f"the response is longer than the limit of {limits.MESSAGE_BYTES // limits.MIB} MiB"
            )
        yield chunk


class Web:
    def __init__(self, url: str, timeout: float, advice: Advice, until: streaming.Test | None = None) -> None:
        self._timeout, self._advice, self._until = timeout, advice, until
        parts = urlsplit(url)
        self._place = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self._options: dict[str, Any] = {
            "headers": {"User-Agent": f"lanes/{lanes.__version__}", "Accept-Encoding": "identity"},
            "timeout": httpx.Timeout(None, connect=min(_CONNECT_SECONDS, self._timeout / 2)),
            "verify": _trusted(),
            "trust_env": parts.hostname not in _LOOPBACK,  # a proxy cannot reach our own machine
        }
        # One client for each conversation in flight: a shared pool looks through all its connections at each request.
        self._idle = [httpx.AsyncClient(**self._options)]
        self._reached = self._answered = False

    def said(self, response: Response) -> str:
        return _shown(faults.error_of(response.body)["message"]) or "(nothing more)"

    @contextmanager
    def client(self) -> Iterator[httpx.AsyncClient]:
        """For one conversation, whose cookies no other may see."""
        client = self._idle.pop() if self._idle else httpx.AsyncClient(**self._options)
        try:
            yield client
        finally:
            client.cookies.clear()
            self._idle.append(client)

    async def _fetch(self, client: httpx.AsyncClient, method: str, url: str, **request: Any) -> Response:
        try:
            async with client.stream(method, url, **request) as response:
                self._reached = True
                chunks = _within_the_limit(response)
                if streaming.is_a_stream(response):
                    stream = await streaming.read(response, chunks, self._until)
                    return Response(response.status_code, response.headers, b"", stream)
                return Response(response.status_code, response.headers, b"".join([it async for it in chunks]))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            meter().waive()
            reason = _shown(str(error)) or "no answer"
            if _is_untrusted(error):
                remedy = "add its authority to this system's trust store, or name that certificate in SSL_CERT_FILE"
                raise Fatal(f"the certificate of {self._place} is not trusted; {remedy}\n{reason}") from None
            if "WRONG_VERSION_NUMBER" in reason or "RECORD_LAYER" in reason:
                raise Fatal(f"{self._place} does not speak TLS; begin `{self._advice.url}` with http://") from None
            raise TransientFault(f"cannot connect to {self._place} ({reason})", "absent") from None
        except httpx.RequestError as error:
            raise TransientFault(f"the connection broke ({_shown(str(error)) or type(error).__name__})") from None
        except httpx.InvalidURL as error:
            meter().waive()
            raise Failed("exception", f"`{self._advice.url}` is no address ({_shown(str(error))})") from None

    def _remedy(self, status: int, error: Mapping[str, str]) -> str | None:
        """What the user must do, when every other conversation would fail in the same way."""
        advice, cause = self._advice, faults.cause(status, error)
        if 300 <= status < 400:
            return f"lanes follows no redirect; set `{advice.url}` to the final address"
        if status == 407:
            return "check the proxy's settings"
        if self._answered and not cause and status in (400, 403, 404, 422):
            return None  # the settings have worked, and some services forbid single prompts, or have nothing for them
        remedies = {
            faults.KEY: advice.key,
            faults.ADDRESS: advice.address,
            faults.ACCOUNT: "the account has no credit left; run again when it has",
            faults.QUOTA: "the account's quota is spent; run again when it is renewed",
        }
        cause = cause or faults.usual_cause(status)
        return remedies[cause] if cause else advice.other(status, error)

    def _fault(self, status: int, error: Mapping[str, str], response: Response) -> Exception:
        if not faults.may_be_billed(status):
            meter().waive()
        said = _shown(error["message"]) or "(nothing more)"
        answered = f"the server answered {response.status}"
        if status != response.status:
            answered += f" with the error {status}"
        if faults.is_flagged(status, error):
            return Failed("incomplete", f"{answered}, as a filter refused this prompt: {said}")
        if faults.is_too_large(status, error):
            remedy = "shorten the case or the limit on its reply, or have the rate limit raised"
            return Failed("exception", f"{answered}, and no wait would help; {remedy}\n{said}")
        if for_all := self._remedy(status, error):
            return Fatal(f"{answered}; {for_all}\n{said}")
        if (status not in (408, 409, 429) and status < 500) or response.headers.get("x-should-retry") == "false":
            return Failed("exception", f"{answered}{' with an error' if status < 300 else ''}: {said}")
        if (wait := faults.wait_asked(status, response.headers, error)) > self._timeout:
            return Fatal(
                f"{answered} and asks for a wait of {wait:,.0f} s, which is longer than `timeout`; "
                f"run again then, or raise `timeout`\n{said}"
            )
        state = "busy" if status == 429 else "loading" if faults.is_loading(status, error) else "faulty"
        return TransientFault(f"{answered}: {said}", state, wait)

    async def send(
        self, client: httpx.AsyncClient, method: str, url: str, *, reads_errors: bool = False, **request: Any
    ) -> tuple[Any, Response]:
        """One attempt, and its JSON. With `reads_errors`, an `error` in a successful response is the caller's."""
        response = await self._fetch(client, method, url, **request)
        if not 200 <= response.status < 300:
            raise self._fault(response.status, faults.error_of(response.body), response)
        content = faults.decoded(response.body)
        parts = [it.data for it in response.stream.events if not it.is_of_a_tool] if response.stream else [content]
        if not reads_errors and (error := next(filter(None, map(faults.inside, parts)), None)):
            meter().charge(*reversed(parts))
            raise self._fault(faults.status_of(error) or response.status, error, response)
        self._answered = True
        if response.status == 202:
            raise Failed("incomplete", "the server answered 202, so its reply is yet to come; have it wait for that")
        return content, response

    def deadline(self) -> float:
        """For a conversation that begins now."""
        return float(time.monotonic() + self._timeout)

    async def persist(self, attempt: Callable[[], Awaitable[T]], deadline: float) -> T:
        attempts, failures, backoff = 0, 0, _FIRST_WAIT_SECONDS
        while True:
            attempts += 1
            try:
                return await attempt()
            except TransientFault as fault:
                meter().write_off()
                failures += fault.state not in ("busy", "loading")
                longest = _LOADING_WAIT_SECONDS if fault.state == "loading" else _LONGEST_WAIT_SECONDS
                wait = max(fault.wait, min(backoff, longest) * random.uniform(0.5, 1))
                spent = failures == _ATTEMPTS or time.monotonic() + wait >= deadline
                if fault.state == "absent" and (spent or not self._reached):
                    raise Fatal(f"{fault}; start the server, or check `{self._advice.url}`") from None
                if fault.state == "loading" and spent:
                    remedy = "run again when it is ready, or raise `timeout`"
                    raise Fatal(f"the server is still loading after {self._timeout:g} s; {remedy}\n{fault}") from None
                if spent:
                    raise Failed("exception", f"{fault}\ngave up after attempt {attempts}") from None
            await asyncio.sleep(wait)
            backoff = min(2 * backoff, _LONGEST_WAIT_SECONDS)
