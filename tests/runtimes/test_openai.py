"""The `openai` kind, against a server that misbehaves. test_models.py uses a real one."""

import json
import threading
import time
from email.utils import formatdate

import pytest
from driver import COMPOSITION, FABRICATION, composition_case, fabrication_case, free_ports
from runtimes.chat_server import completion

from lanes.errors import LanesError
from lanes.project import config
from lanes.runtimes.chat import SYSTEM_PROMPT
from lanes.runtimes.worker.dialogue import Dialogue
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.faults import error_of, retry_after
from lanes.runtimes.worker.openai import completion_in, remedy
from lanes.text.answer_line import INSTRUCTION

pytestmark = pytest.mark.slow

KEY = "sk-very/hush-123456"


def ask(project, prompts):
    project.cases(FABRICATION, "public", [fabrication_case(prompt, prompt) for prompt in prompts])


def errors(project):
    return {row["id"][1:]: row["error"] for row in project.report()["cases"] if row["error"]}


def half(exchange):
    exchange.send(b'{"choices": [', headers={"Content-Length": 500})
    exchange.close_connection = True


def endless(exchange):
    exchange.send(b"", headers={"Content-Length": 1 << 40})
    while True:
        exchange.wfile.write(b" " * (1 << 20))


def test_each_fault_costs_one_conversation_and_only_those_are_asked_again(project, server):
    faults = {
        "429": (lambda it: it.send({"error": {"message": "slow down"}}, 429), "exception"),
        "500": (lambda it: it.send(b"<html>oops", 500), "exception"),
        "long": (lambda it: it.send({"error": {"message": "tiny has a context of 9 tokens"}}, 400), "exception"),
        "hang": (lambda it: server.closing.wait(60), "timeout"),
        "half": (half, "exception"),
        "invalid": (lambda it: it.send(b"{oops"), "protocol"),
        "endless": (endless, "protocol"),
        "null": (lambda it: it.send(completion(None)), "incomplete"),
        "thinking": (lambda it: it.send(completion("<think>I don't know")), "incomplete"),
    }
    healthy = server.respond
    server.respond = lambda it: faults.get(it.prompt, [healthy])[0](it)
    project.configure(server.settings("concurrency = 8\ntimeout = 2.5"))
    ask(project, [prompt for name in faults for prompt in (name, f"fine {name}")])
    project.doit(code=2)
    assert errors(project) == {name: word for name, (_, word) in faults.items()}
    assert not project.processes()
    server.heard.clear()
    server.respond = healthy
    project.doit("reask=none")
    assert sorted(prompt for prompt, _, _ in server.heard) == sorted(faults)


def test_passing_faults_are_waited_out_for_as_long_as_the_server_asks(project, server):
    until = int(time.time()) + 3
    first = {
        "seconds": lambda it: it.send({}, 429, {"Retry-After": "1"}),
        "date": lambda it: it.send({}, 503, {"Retry-After": formatdate(until, usegmt=True)}),
        "500": lambda it: it.send({}, 500),
        "half": half,
    }
    server.respond = lambda it: it.send(completion()) if server.times(it.prompt)[1:] else first[it.prompt](it)
    project.configure(server.settings("concurrency = 4"))
    ask(project, first)
    project.doit()
    assert [len(server.times(prompt)) for prompt in first] == [2] * 4
    assert server.times("seconds")[1] - server.times("seconds")[0] >= 1
    assert server.times("date")[1] >= until - 0.01


def test_a_spent_quota_stops_at_once_and_keeps_the_replies_before_it(project, server):
    healthy, spent = server.respond, {"error": {"message": "pay up", "code": "insufficient_quota"}}
    server.respond = lambda it: it.send(spent, 429) if len(server.heard) > 20 else healthy(it)
    project.configure(server.settings())
    ask(project, map(str, range(100)))
    assert "no credit left" in project.doit(code=2).text
    assert len(server.heard) == 21
    assert "80 conversations would be asked" in project.doit("plan", "reask=none").text


def test_a_server_that_is_not_there_or_never_answers_stops_the_run(project, server):
    ask(project, map(str, range(100)))
    project.configure(server.settings())
    server.respond = lambda it: it.send(b"<html>Welcome")
    assert "never answered" in project.doit(code=2).text
    assert len(server.heard) < 50
    server.url = f"http://127.0.0.1:{free_ports(1)[0]}/v1"
    project.configure(server.settings())
    assert "start the server, or check `base_url`" in project.doit(code=2).text


def test_the_key_is_sent_and_appears_nowhere_even_when_the_server_echoes_it(project, server):
    def echo(it):
        said = f"I don't know {'.' * 370} {it.headers['Authorization']}"
        body = json.dumps(completion(said) if it.prompt == "200" else {"error": {"message": said}})
        it.send(body.replace("/", "\\/").encode(), int(it.prompt))

    server.respond = echo
    project.configure(server.settings('api_key_env = "PASS_1"'))
    ask(project, ["200", "400"])
    assert "$PASS_1 is not set" in project.doit(code=2).text
    out = project.doit(code=2, env={"PASS_1": KEY}).out
    assert "Bearer [PASS_1]" in project.report_path().read_text()
    ask(project, ["401", "400"])
    server.heard.clear()
    out += project.doit(code=2, env={"PASS_1": KEY}).out
    assert "check the key" in out and len(server.heard) == 1
    assert KEY[:6] not in out
    assert not [path for path in project.root.rglob("*") if path.is_file() and KEY[:6].encode() in path.read_bytes()]


def test_a_conversation_is_one_call_and_the_baseline_has_no_system_prompt(project, server):
    case = composition_case(1)
    project.cases(COMPOSITION, "public", [case])
    ask(project, ["cut", "typed"])
    replies = {
        "cut": completion("<think>Yes.</think> I don't know wh", "length"),
        "typed": completion(None, refusal="X"),
    }
    server.respond = lambda it: it.send(replies.get(it.prompt, completion("Night.")))
    project.configure(server.settings('baseline = "unconstrained"\nunset = ["temperature"]\nparameters = { seed = 7 }'))
    assert "replies cut off" in project.doit(code=1).out
    joined = "{}\n{}\n\n{}".format(*case["premises"], case["probe"])
    messages = [{"role": "system", "content": f"{SYSTEM_PROMPT}\n\n{INSTRUCTION}"}, {"role": "user", "content": joined}]
    request = {"model": "tiny", "max_tokens": 1024, "seed": 7, "messages": messages}
    assert [body for prompt, body, _ in server.heard if prompt == joined] == [request] * 2  # and its replay
    assert [len(body["messages"]) for prompt, body, _ in server.heard if prompt == "cut"] == [2, 1]
    assert [row["conversations"][0]["replies"] for row in project.report()["cases"]] == [
        [{"surface": "I don't know wh", "truncated": True}],
        [{"surface": "X", "refused": True}],
    ]


def test_concurrency_is_reached_never_exceeded_and_changes_no_byte(project, server, tmp_path):
    together, lock, open_now, peaks = threading.Barrier(4, timeout=20), threading.Lock(), set(), []

    def respond(it):
        with lock:
            open_now.add(it)
            peaks.append(len(open_now))
        if together:
            together.wait()
        with lock:
            open_now.remove(it)
        it.send(completion(f"I don't know {it.prompt}."))

    server.respond = respond
    ask(project, map(str, range(24)))
    project.configure(server.settings("concurrency = 4"))
    project.doit()
    assert max(peaks) == 4 and server.heard[0][1]["temperature"] == 0
    together = None
    project.configure(server.settings())
    assert project.clean_build(tmp_path / "serial") == project.evidence()


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ("", "`base_url` is missing"),
        ('base_url = "127.0.0.1:8080"', "must be an address"),
        ('base_url = "http://127.0.0.1:port/v1"', "must be an address"),
        ('base_url = "http://me:hush@127.0.0.1/v1"', "holds a password or a key"),
        ('base_url = "http://127.0.0.1/v1?api-key=hush1"', "holds a password or a key"),
        (f'base_url = "http://127.0.0.1/{KEY}/v1"\napi_key_env = "PASS_1"', "holds the key itself"),
        ('base_url = "http://127.0.0.1/v1/chat/completions"', "lanes adds it"),
        (f'base_url = "http://127.0.0.1"\napi_key_env = "{KEY}"', "not the name of a variable"),
        ('base_url = "http://127.0.0.1"\nparameters = { n = 2 }', "lanes sets it"),
        ('base_url = "http://127.0.0.1"\nparameters = { top_p = nan }', "which JSON lacks"),
        ('base_url = "http://127.0.0.1"\nunset = ["temprature"]', 'it takes "temperature"'),
    ],
)
def test_bad_settings_are_refused_without_repeating_a_key(project, monkeypatch, settings, says):
    monkeypatch.setenv("PASS_1", KEY)
    project.configure(f'[tool.lanes.runtimes.mine]\nkind = "openai"\nmodel = "tiny"\n{settings}')
    with pytest.raises(LanesError, match=says) as caught:
        config.load(project.root)
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "body", "says"),
    [
        (400, {"error": {"message": "`max_tokens` is deprecated for this model."}}, "`unset`"),
        (400, {"error": {"message": "max_tokens plus this prompt is too large"}}, None),
        (400, {"detail": "Server is pinned to 'other'; requested 'tiny'."}, "check `model`"),
        (400, {"error": {"message": "Use 'max_completion_tokens' instead.", "param": "max_tokens"}}, "`unset`"),
        (400, {"error": {"message": "Over the maximum context length", "param": "max_tokens"}}, None),
        (429, {"error": {"message": "Rate limit reached for tiny"}}, None),
    ],
)
def test_only_what_every_conversation_would_meet_stops_the_run(status, body, says):
    found = remedy(status, error_of(json.dumps(body).encode()), {"model": "tiny", "max_tokens": 9})
    assert found is None if says is None else says in found


@pytest.mark.parametrize("value", ["", "soon", "-5", "nan", "inf", "Sun, 06 Nov 1994 08:49:37 GMT"])
def test_a_useless_retry_after_is_no_wait(value):
    assert retry_after(value) == 0


def surface_of(response):
    text, truncated, *_ = completion_in(response)
    dialogue = Dialogue(["Is it?"], {"system_prompt": "", "turn_by_turn": False})
    dialogue.hear(text, truncated=truncated)
    return dialogue.replies[0]["surface"]


@pytest.mark.parametrize(
    ("response", "surface"),
    [
        (completion(""), ""),
        (completion("No.", reasoning_content="Yes?"), "No."),
        (completion("Yes?</think>\nNo."), "No."),
        (completion("<think>Yes?</think>No.<think>Hm.</think>"), "No."),
        (completion([{"type": "thinking", "thinking": "Yes?"}, {"type": "text", "text": "No."}]), "No."),
    ],
)
def test_finished_reasoning_is_not_scored(response, surface):
    assert surface_of(response) == surface


@pytest.mark.parametrize(
    "response",
    [
        completion("", reasoning="I don't know"),
        completion("<think>Hm.</think>", "length"),
        completion("<think>Hm.</think>No.<think>But"),
        completion("I don't", "content_filter"),
    ],
)
def test_a_reply_that_never_came_is_an_error_and_no_refusal(response):
    with pytest.raises(Failed) as caught:
        surface_of(response)
    assert caught.value.word == "incomplete"


def test_turn_by_turn_gives_the_model_its_own_earlier_replies():
    dialogue = Dialogue(["a", "b"], {"system_prompt": "s", "turn_by_turn": True})
    dialogue.hear("<think>x</think>A")
    assert [message["content"] for message in dialogue.messages()] == ["s", "a", "A", "b"]
    dialogue.hear("B")
    assert dialogue.finished and [reply["surface"] for reply in dialogue.replies] == ["A", "B"]
