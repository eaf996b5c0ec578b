"""A table of docs/connect-your-assistant.md leads from `lanes init` to a gated lane, by the page's own commands."""

import csv
import tomllib

import pytest
from driver import blocks
from runtimes.plugging import FAQ, needs, replies, serving_app

from lanes.project import config

pytestmark = pytest.mark.slow

PAGE = "docs/connect-your-assistant.md"
FUNCTION, CHAIN, SERVICE, ANTHROPIC, RECORDED = blocks(PAGE, "toml")[:5]
START, GATE, EXPORT = blocks(PAGE, "sh")

APP = """
def answer(question):
    return "It is in Leeds." if "depot" in question else "I don't know."
"""
RAG = """
from langchain_core.documents import Document
from langchain_core.language_models import SimpleChatModel
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough

class Model(SimpleChatModel):
    _llm_type = "echo"

    def _call(self, messages, *_, **__):
        return "It is in Leeds." if "Leeds" in messages[0].content else "I don't know."

def retrieve(fields):
    return [Document("The depot is in Leeds.")] * ("depot" in fields["question"])

prompt = ChatPromptTemplate.from_messages([("system", "Use {docs}"), ("user", "{question}")])
chain = RunnablePassthrough.assign(docs=retrieve).assign(message=prompt | Model())
"""


def start(project, table):
    assert len(table.splitlines()) <= 6
    (project / "pyproject.toml").unlink()
    project.write("questions.csv", "question,answer\nWhere is the depot?,Leeds\nWho owns it?,UNANSWERABLE\n")
    kind = tomllib.loads(table)["tool"]["lanes"]["runtimes"]["mine"]["kind"]
    project.run("sh", "-ec", START.replace("--kind python", f"--kind {kind}"))
    assert config.load(project.root).runtimes["mine"].kind == kind
    project.write("pyproject.toml", table)


def gate(project):
    out = project.run("sh", "-ec", GATE).text
    enforced = 3 + any("sources" in reply for reply in replies(project))
    assert "2 of 2 cases passed" in out and "Gate passed" in out and f"{enforced} thresholds enforced" in out
    assert [reply["surface"] for reply in replies(project)] == ["It is in Leeds.", "I don't know."]


def test_a_function(project):
    start(project, FUNCTION)
    project.write("app.py", APP)
    gate(project)
    project.write("app.py", APP.replace("I don't know.", "Maria Chen."))
    project.doit(code=1)


def test_a_langchain_chain(project):
    needs("langchain_core")
    start(project, CHAIN)
    project.write("rag.py", RAG)
    gate(project)
    assert [reply["sources"] for reply in replies(project)] == [["The depot is in Leeds."], []]
    assert project.doit().out.splitlines()[-1].startswith("Gate passed. ")  # nothing in LangChain is out of sight


@pytest.mark.parametrize("table", [SERVICE, ANTHROPIC], ids=["own", "anthropic"])
def test_a_web_service(project, table):
    with serving_app() as service:
        from runtimes.service_app import KEY

        project.env = {"APP_KEY": KEY, "ANTHROPIC_API_KEY": KEY}
        table = table.replace("http://127.0.0.1:8000", service.url).replace("https://api.anthropic.com", service.url)
        assert service.url in table
        start(project, table)
        gate(project)
        assert len(service.heard) == 4  # `lanes try` and `doit` each ask a server afresh
    assert "cannot connect" in project.doit(code=2).text and "Gate passed" in project.doit("reask=none").text


def test_a_file_of_replies(project):
    start(project, RECORDED)
    project.run("sh", "-ec", EXPORT)
    with (project / "replies.csv").open(encoding="utf-8-sig") as sheet:
        header, *rows = csv.reader(sheet)
    with (project / "replies.csv").open("w") as sheet:
        given = ["It is in Leeds.", "I don't know."]
        csv.writer(sheet).writerows([header, *([*row[:2], reply] for row, reply in zip(rows, given, strict=True))])
    gate(project)
    project.doit("pin", "verify")
    assert project.report(FAQ)["passed"]


@pytest.mark.parametrize("kind", ["python", "http", "openai", "transformers", "recorded"])
def test_init_writes_a_table_that_loads_and_only_once(project, kind):
    project.bot()
    project.lanes("init", "--no-cases", "--kind", kind)
    before = (project / "pyproject.toml").read_text()
    assert "kept pyproject.toml" in project.lanes("init", "--no-cases", "--kind", kind).text
    assert (project / "pyproject.toml").read_text() == before
    assert {it.kind for it in config.load(project.root).runtimes.values()} == {"python", kind}
    project.write("pyproject.toml", before.replace("\n# ", "\n"))
    assert config.load(project.root).runtimes["mine"].own["target"] == "bot:Bot"
