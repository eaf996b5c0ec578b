"""Which of a server's complaints are waited out, which fail one case, and which stop the run."""

import asyncio

import pytest
from runtimes.chat_server import completion
from runtimes.plugging import OWNER, faq, replies

from lanes.runtimes.worker.engine import Failed, Fatal
from lanes.runtimes.worker.web import Advice, TransientFault, Web


def error(message, **fields):
    return {"error": {"message": message, **fields}}


def quota(name, delay):
    details = [{"violations": [{"quotaId": name}]}, {"retryDelay": delay}]
    return [error("You exceeded your current quota; check your billing details.", code=429, details=details)]


@pytest.fixture
def fault(server):
    def meet(status, body, headers=None):
        server.respond = lambda it: it.send(body, status, headers)

        async def send():
            web = Web(server.url, 60, Advice("url", "key", "address"))
            with web.client() as client:
                async with client:
                    await web.send(client, "POST", server.url, json={"messages": [{"content": "a"}]})

        with pytest.raises((TransientFault, Failed, Fatal)) as caught:
            asyncio.run(send())
        return caught.value

    return meet


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        (quota("RequestsPerMinutePerModel", "36s"), 36),
        (error("Out of tokens per min (TPM): Limit 900, Used 800, Requested 200. Please try again in 1.5s."), 1.5),
        (error("Out of requests per min. Please try again in 250ms."), 0.25),
        (error("Over the rate limit of your tier. Please retry after 20 seconds."), 20),
        ({"error": "slow down", "retry_after": 7}, 7),
        (error("You may make 60 calls per minute and 1000 per day."), 0),
        (error("Resource exhausted. Try again later."), 0),
    ],
)
def test_a_passing_limit_is_waited_out_for_as_long_as_the_body_asks(fault, body, seconds):
    met = fault(429, body)
    assert type(met) is TransientFault and met.wait == seconds


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (429, quota("RequestsPerDayPerModel", "3s")),
        (429, error("Out of tokens per day (TPD): Limit 900, Used 800, Requested 200. Please try again in 9s.")),
        (429, error("Out of tokens. Please try again in 9m38.5s.")),
        (429, error("Rate limit exceeded: free-models-per-day")),
        (429, {"message": "Too many tokens per day"}),
        (429, {"message": "A trial key is limited to 1000 API calls / month."}),
        (429, error("Quota exceeded for a metric, limit: 0, model: m")),
        (429, error("Suspended.", type="exceeded_current_quota_error")),
        (429, error("Stopped.", code="project_spend_limit_exceeded")),
        (429, {"code": "exhausted", "error": "The team has used all available credits."}),
        (403, error("Forbidden")),
    ],
)
def test_what_no_request_can_pass_stops_the_run(fault, status, body):
    assert type(fault(status, body)) is Fatal


@pytest.mark.parametrize(
    ("status", "body", "headers"),
    [
        (429, error("Request too large for m on tokens per min.", code="rate_limit_exceeded"), {}),
        (429, error("Out of tokens per minute: Limit 700, Used 0, Requested ~1200. Try again in 5s."), {}),
        (429, error("No."), {"x-should-retry": "false"}),
        (403, error("The input was flagged.", code=403), {}),
        (403, {"code": "denied", "error": "Content violates usage guidelines."}, {}),
        (403, {"detail": "This question is blocked."}, {}),
        (400, error("Filtered.", code="content_filter", param="prompt"), {}),
        (200, error("m requires moderation.", code=403), {}),
        (202, {"answer": "Working on it."}, {}),
    ],
)
def test_what_only_this_request_cannot_pass_fails_it_without_a_retry(fault, status, body, headers):
    assert type(fault(status, body, headers)) is Failed


@pytest.mark.slow
def test_many_flagged_prompts_at_the_start_do_not_keep_the_others_from_being_asked(project, server):
    faq(project, *({**OWNER, "id": f"q{n}", "question": f"Who owns {n}?"} for n in range(16)))
    flagged = error("tiny requires moderation, and flagged this")
    responses = iter([*[(flagged, 403)] * 14, (flagged, 400), (completion(), 200)])
    server.respond = lambda it: it.send(*next(responses))
    project.configure(server.settings())
    project.doit(code=2)
    assert replies(project) == ["incomplete"] * 15 + [{"surface": "I don't know."}]
