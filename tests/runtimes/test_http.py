"""The `http` kind: against a real FastAPI app, and against a server that misbehaves."""

import json
from itertools import islice

import pytest
from driver import REPOSITORY
from manual.pages import shown
from runtimes.plugging import DEPOT, FAQ, HISTORY, OWNER, faq, files_that_hold, needs, replies, serving_app, table

from lanes.errors import LanesError
from lanes.project import config

slow = pytest.mark.slow

SERVICE, ANTHROPIC = (shown("docs/connect-your-assistant.md", key) for key in ("APP_KEY", "ANTHROPIC_API_KEY"))
AWKWARD = 'Who is "{conversation}", {env:APP_KEY} \\ Zoë?\n\u2028"}, "admin": true, "x": {" & q=1#'


@pytest.fixture
def service(project):
    with serving_app() as service:
        from runtimes.service_app import KEY

        project.env = {"APP_KEY": KEY, "ANTHROPIC_API_KEY": KEY}
        yield service


def twins(project, count=4):
    with (REPOSITORY / "cases/compositionality/v2/public.jsonl").open() as lines:
        cases = list(map(json.loads, islice(lines, count)))
    project.cases("compositionality/v2", "public", cases)
    return cases


@slow
def test_with_sessions_each_turn_is_a_request_and_each_conversation_has_a_new_id(project, service):
    cases = twins(project)
    settings = 'body = { message = "{text}", session_id = "{conversation}" }\nreply = "answer"\nconcurrency = 4'
    project.configure(table("http", f'url = "{service.url}/sessions"\n{settings}'))
    assert "passed on text only" in project.doit().text
    assert len(service.sessions) == 4 * len(cases)  # two twins, each with its replay
    assert len(service.heard) == sum(
        2 * (len(it[twin]["premises"]) + 1) for it in cases for twin in ("bridged", "broken")
    )


@slow
def test_without_sessions_a_conversation_is_one_message(project, service):
    (case,) = twins(project, 1)
    project.configure(
        SERVICE.replace("http://127.0.0.1:8000", service.url).replace(', session_id = "{conversation}"', "")
    )
    project.doit(code=1)
    asked = {"\n".join(case[twin]["premises"]) + f"\n\n{case['probe']}" for twin in ("bridged", "broken")}
    assert {body.message for body in service.heard} == asked and len(service.heard) == 4


@slow
def test_a_case_stays_text_in_a_body_and_in_a_query(project, service):
    faq(project, DEPOT, {**OWNER, "question": AWKWARD})
    project.configure(SERVICE.replace("http://127.0.0.1:8000", service.url))
    project.doit()
    project.configure(table("http", f'url = "{service.url}/ask?q={{text}}"\nmethod = "GET"\nreply = "@"'))
    project.doit()
    assert [service.heard[1].message, service.heard[3]] == [AWKWARD] * 2


@slow
def test_a_history_is_messages_where_the_body_takes_them_and_text_elsewhere(project, service):
    faq(project, {**DEPOT, "history": HISTORY}, {**OWNER, "question": "How long?"})
    project.configure(ANTHROPIC.replace("https://api.anthropic.com", service.url) + "deterministic = false")
    project.doit("build")
    assert service.heard[0].model_dump()["messages"] == [*HISTORY, {"role": "user", "content": DEPOT["question"]}]
    assert replies(project) == [{"surface": "It is in Leeds."}, {"surface": "I don't know.", "truncated": True}]
    assert "scoring verified" in project.doit("verify").text
    project.configure(
        SERVICE.replace("http://127.0.0.1:8000", service.url).replace(', session_id = "{conversation}"', "")
    )
    project.doit()
    assert service.heard[2].message == "User: Hello.\nAssistant: Hi.\n\nWhere is the depot?"


@slow
def test_a_wrong_path_body_address_or_key_says_what_to_change_and_caches_nothing(project, service):
    faq(project)
    right = SERVICE.replace("http://127.0.0.1:8000", service.url)
    mistakes = {
        ("data.answer", "data.text"): "it returned: {data: {answer: text, docs: [{text: text, score: number}]}}",
        ("message =", "query ="): "answered 422",
        ("/chat", "/chats"): "check `url` and `method`",
        ("Bearer", "Token"): "Token [APP_KEY] is not known",
        ("APP_KEY", "NO_SUCH_KEY"): "$NO_SUCH_KEY is not set",
    }
    for mistake, says in mistakes.items():
        project.configure(right.replace(*mistake))
        assert says in project.lanes("try", "faq", code=2).text
    assert not list(project.root.rglob("*.pack"))


@slow
def test_a_certificate_of_an_unknown_authority_is_named_and_a_known_one_is_trusted(project, tmp_path):
    needs("trustme")
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    faq(project)
    with serving_app(ssl_certfile=tmp_path / "server.pem") as service:
        project.configure(table("http", f'url = "{service.url}/ask?q={{text}}"\nmethod = "GET"\nreply = "@"'))
        out = project.doit(code=2).text
        assert "is not trusted; add its authority" in out and "start the server" not in out
        project.doit(env={"SSL_CERT_FILE": str(tmp_path / "authority.pem")})


def at(server, more=""):
    return table("http", f'url = "{server.url}"\nbody = {{ messages = "{{messages}}" }}\nreply = "answer"\n{more}')


def test_an_outage_is_never_a_reply(project, server):
    responses = {
        "fine": {"answer": "I don't know.", "error": None},
        "null": {"answer": None},
        "error": {"answer": "I don't know.", "error": "the index is down"},
        "page": b"<html>I don't know you. Sign in.",
        "filtered": {"answer": "I don't know", "finish_reason": "content_filter"},
    }
    faq(project, *({**OWNER, "id": name, "question": name} for name in responses))
    server.respond = lambda it: it.send(responses[it.prompt])
    project.configure(at(server))
    assert "the index is down" in project.doit(code=2).text
    assert replies(project) == [{"surface": "I don't know."}, "protocol", "exception", "protocol", "incomplete"]


@slow
def test_a_session_starts_again_after_any_fault(project, server):
    project.write("scorer.py", "conversations = lambda case: [['a', 'b']]\nscore = lambda case, replies: {'ok': True}")
    project.write("cases/own/v1/contract.toml", 'format = 1\nscorer = "scorer"\nthresholds.ok.min = 1')
    project.cases("own/v1", "public", [{"id": "a"}])
    statuses, heard = [200, 500, 200, 429, 200, 200], []

    def respond(it):
        heard.append((it.prompt, it.headers["X-Session"], it.headers["Cookie"]))
        it.send({"answer": it.prompt.upper()}, statuses.pop(0), {"Set-Cookie": "node=1"})

    server.respond = respond
    project.configure(at(server, 'headers = { X-Session = "{conversation}" }'))
    project.doit()
    prompts, ids, cookies = zip(*heard, strict=True)
    assert prompts == tuple("ababab") and [ids.index(id) for id in ids] == [0, 0, 2, 2, 4, 4]
    assert cookies == (None, "node=1") * 3
    assert [it["content"] for it in server.heard[-1][1]["messages"]] == ["a", "A", "b"]


@slow
def test_secrets_appear_nowhere_and_only_other_variables_ask_again(project, server):
    def echo(it):
        said = f"I don't know. {it.path} {it.body['login']} {it.headers['X-Pass']} {it.headers['Authorization']}"
        it.send({"answer": said, "docs": [said], "detail": said}, 400 if it.prompt == "fail" else 200)

    server.respond = echo
    faq(project, OWNER, {**DEPOT, "question": "fail"})
    settings = f"""
        url = "{server.url}?key={{env:ONE}}"
        body = {{ messages = "{{messages}}", login = "{{env:MY_TOKEN}}" }}
        headers = {{ X-Pass = "{{env:TENANT}}", Authorization = "Basic hush-written-out" }}
        reply = {{ surface = "answer", sources = "docs" }}
    """
    project.configure(table("http", settings))
    project.env = {"ONE": "hush/one+1234", "MY_TOKEN": "hush-two-1234", "TENANT": "hush-three-1234"}
    out = project.doit(code=2).out + project.doit("report").out + project.lanes("try", "faq", code=2).out
    assert "key=[ONE] [MY_TOKEN] [TENANT] Basic [Authorization]" in project.report_path(FAQ).read_text()
    assert "hush" not in out and files_that_hold(project, "hush") == [project / "pyproject.toml"]
    assert (
        "1 cached" in project.doit("plan", "reask=none", env={"ONE": "rotated-1234", "MY_TOKEN": "rotated-5678"}).text
    )
    assert "0 cached" in project.doit("plan", "reask=none", env={"TENANT": "another"}).text


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ('url = "127.0.0.1/chat"', "must be an address"),
        ('url = "http://me:hush@127.0.0.1/"', "holds a password or a key"),
        ('url = "http://127.0.0.1/?api_key=hush1"', "holds a password or a key"),
        ('url = "http://127.0.0.1/{text}"', "only in the query"),
        ('url = "http://127.0.0.1/"', "would never send the question"),
        ("""url = "http://127.0.0.1/"\nbody = '{"q": "{text}"}'""", "not JSON in quotes"),
        ('url = "http://127.0.0.1/"\nbody = { q = "{text}", at = 2026-01-01 }', "which JSON lacks"),
        ('url = "http://127.0.0.1/?q={text}"\nheaders = { A = "{text}" }', "takes no {text}"),
        ('url = "http://127.0.0.1/?q={text}"\nheaders = { A = "{env:sk-hush}" }', "the name of a variable"),
        ('url = "http://127.0.0.1/?q={text}"\nheaders = { A = "hush\\n" }', "a character that no header has"),
    ],
)
def test_bad_settings_are_refused_without_repeating_a_key(project, settings, says):
    project.configure(table("http", settings))
    with pytest.raises(LanesError, match=says) as caught:
        config.load(project.root)
    assert "hush" not in str(caught.value)


@slow
def test_a_key_written_in_the_body_is_kept_out_of_replies(project, server):
    faq(project, OWNER)
    server.respond = lambda it: it.send({"answer": "I don't know sk-literal9876543."})
    body = 'body = { message = "{text}", api_key = "sk-literal9876543" }'
    project.configure(table("http", f'url = "{server.url}"\n{body}\nreply = "answer"'))
    project.doit("build")
    assert files_that_hold(project, "sk-literal9876543") == [project / "pyproject.toml"]


def test_a_password_in_the_address_may_be_a_variable(project):
    project.configure(table("http", 'url = "http://bob:{env:APP_KEY}@example.test/?q={text}"\nmethod = "GET"'))
    assert "{env:APP_KEY}" in config.load(project.root).runtimes["mine"].own["url"]
