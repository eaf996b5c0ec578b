"""The recipes of docs/connect-a-stream-or-an-agent.md, and each row of its table, against a service on loopback."""

import re
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from driver import REPOSITORY
from manual import stand_ins
from manual.pages import shown, text_of
from runtimes.plugging import DEPOT, FAQ, OWNER, faq, needs, replies

pytestmark = pytest.mark.slow

PAGE = "docs/connect-a-stream-or-an-agent.md"
STREAM, AGENT = shown(PAGE, "until = "), shown(PAGE, "agent:graph")
ROWS = {
    name.partition(",")[0]: re.findall(r"`(.*?)`", settings)
    for name, settings in re.findall(r"(?m)^\| (.*?) \| (`.*?) \|", text_of(PAGE))
}
PATHS = {
    "FastAPI": "/chat",
    "OpenAI": "/v1",
    "Azure OpenAI": "/v1",
    "Ollama": "/api/chat",
    "Vercel AI SDK": "/vercel",
    "LangServe text": "/text/stream",
    "LangServe fields": "/fields/stream",
    "LangGraph values": "/runs/stream",
    "LangGraph messages": "/runs/stream",
    "Dify": "/v1/chat-messages",
}
SERVICES = ["FastAPI", *ROWS]
GRAPHS = ["LangGraph values", "LangGraph messages"]
PASSAGE = "The depot is in Leeds."
FIND = {"name": "find", "arguments": {"place": DEPOT["question"]}, "result": PASSAGE}


@pytest.fixture(scope="module")
def service():
    needs("fastapi", "uvicorn", "langserve", "langgraph")
    from runtimes import service_app, stream_app

    with ExitStack() as stack:
        with patch.object(service_app, "make_app", stream_app.make_app):
            service = stack.enter_context(service_app.running())
        yield service


@pytest.fixture
def connect(project, service):
    def to(name, *cases):
        faq(project, *cases)
        address = service.url + PATHS[name]
        if name == "FastAPI":
            table = STREAM.replace("http://127.0.0.1:8000/chat", address)
        else:
            is_chat = 'kind = "openai"' in ROWS[name]
            rest = [f'base_url = "{address}"', 'model = "m"'] if is_chat else ['kind = "http"', f'url = "{address}"']
            table = "\n".join(["[tool.lanes.runtimes.mine]", *ROWS[name], *rest])
        project.configure(f'{table}\nversion = "1"\n')

    return to


def depot(word):
    return {**DEPOT, "question": f"Where is the depot, {word}?"}


@pytest.mark.parametrize("name", SERVICES)
def test_the_settings_of_the_manual_lead_to_a_gate_that_verifies(project, connect, name):
    connect(name)
    assert "Gate passed" in project.doit().text
    found, unknown = replies(project)
    assert (found["surface"], unknown["surface"]) == ("It is in Leeds.", "I don't know.")
    has_sources = name in ("FastAPI", "Azure OpenAI", "LangServe fields", "Dify")
    assert (found.get("sources"), unknown.get("sources")) == (([PASSAGE], []) if has_sources else (None, None))
    has_steps = any("steps" in setting for setting in ROWS.get(name, ()))
    assert (found.get("steps"), unknown.get("steps")) == (([FIND], []) if has_steps else (None, None))
    project.doit("pin", "verify")


@pytest.mark.parametrize("name", ["FastAPI", "OpenAI", "Ollama", "Dify"])
def test_usage_in_a_later_event_is_counted(project, connect, name):
    connect(name)
    out = project.doit().text
    assert re.search(r"\b14 .{0,20}\b8 ", out), out


FAULTS = [
    *((name, "fail") for name in SERVICES),
    *((name, "quit") for name in SERVICES if not name.startswith("Lang")),
    ("Vercel AI SDK", "abort"),
]


@pytest.mark.parametrize(("name", "word"), FAULTS)
def test_a_fault_after_the_right_answer_is_an_error_and_is_not_cached(project, connect, name, word):
    connect(name, OWNER, depot(word))
    out = project.doit(code=2).text
    assert project.report(FAQ)["errors"] == 1 and not project.report(FAQ)["passed"]
    if word == "quit":
        assert "incomplete" in replies(project)
    if word == "fail" and name != "FastAPI":
        assert ("Internal Server Error" if "LangServe" in name else "the model fell over") in out
    assert re.search(r"1 conversations? would be asked", project.doit("plan").text)


@pytest.mark.parametrize("name", ["OpenAI", "Ollama", "Vercel AI SDK"])
def test_a_reply_at_the_token_limit_is_marked(project, connect, name):
    connect(name, depot("long"), OWNER)
    assert "Gate passed" not in project.doit(code=2).text
    assert [reply.get("truncated", False) for reply in replies(project)] == [True, False]


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_that_waits_before_its_tool_passes_nothing(project, connect, name):
    connect(name, OWNER, depot("approve"))
    run = project.doit(code=None)
    assert run.code and "tool" in run.text and project.report(FAQ)["errors"] == 1


def test_words_before_a_tool_call_do_not_run_into_the_answer(project, connect):
    connect("Vercel AI SDK", depot("chatty"), OWNER)
    project.doit()
    assert replies(project)[0]["surface"].splitlines()[-1] == "It is in Leeds."


def test_what_dify_moderates_is_replaced(project, connect):
    connect("Dify", depot("moderate"), OWNER)
    project.doit(code=1)
    assert replies(project)[0]["surface"] == "I cannot say."


def test_an_agent_in_dify_has_each_step_once(project, connect):
    case = depot("agent")
    connect("Dify", case, OWNER)
    (steps,) = re.findall(r"For a Dify agent, add\s`(.*?)`", text_of(PAGE))
    settings = (project / "pyproject.toml").read_text()
    project.write("pyproject.toml", settings.replace("reply = {", f"reply = {{ {steps},"))
    project.doit()
    found, unknown = replies(project)
    assert found["surface"] == "It is in Leeds." and unknown["steps"] == []
    assert found["steps"] == [{**FIND, "arguments": {"place": case["question"]}}]


def test_dify_gets_its_own_id_back_with_each_user_message_of_a_history(project, connect, service):
    history = [{"role": "user", "content": "I want the depot."}, {"role": "assistant", "content": "Gladly."}]
    connect("Dify", {**DEPOT, "question": "Where is it?", "history": history}, OWNER)
    service.conversations.clear()
    project.doit()
    assert sorted(service.conversations.values()) == [["I want the depot.", "Where is it?"], ["Who owns it?"]]
    settings = (project / "pyproject.toml").read_text()
    project.write("pyproject.toml", settings.replace(', conversation = "conversation_id"', ""))
    assert "404" in project.doit(code=2).text


def test_an_agent_fails_when_it_skips_its_tool_or_invents_a_result(project):
    needs("fastapi", "langserve", "langgraph")
    project.env = {"PYTHONPATH": str(REPOSITORY / "tests")}
    project.write("agent.py", stand_ins.AGENT)
    project.write("pyproject.toml", AGENT)
    faq(project, {**DEPOT, "expected_tools": ["find"]}, {**OWNER, "expected_tools": []})
    project.doit()
    assert [reply["steps"] for reply in replies(project)] == [[FIND], []]
    assert project.report(FAQ)["metrics"]["tool_accuracy"] == 1

    faq(project, {**depot("guess"), "expected_tools": ["find"]}, {**OWNER, "expected_tools": []})
    assert project.doit(code=1).names("FAIL", "tool_accuracy", "0.8")
    faq(project, depot("to book"), OWNER)
    project.doit()
    faq(project, depot("to book offline"), OWNER)
    assert project.doit(code=1).names("FAIL", "invention_rate")
