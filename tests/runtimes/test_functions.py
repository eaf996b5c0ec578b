"""Python targets that are no factories, and factories that look as if they were."""

import json
import shutil
from types import SimpleNamespace

import pytest
from driver import COMPOSITION, FABRICATION, composition_case, fabrication_case
from runtimes.plugging import DEPOT, HISTORY, OWNER, faq, needs, replies, table

from lanes.errors import LanesError
from lanes.project import config
from lanes.runtimes.wiring import paths_of
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.exchange import reply_in

slow = pytest.mark.slow

PRELUDE = """
import functools

def say(text):
    with open("calls.log", "a") as log:
        log.write(repr(text) + "\\n")
    return "I don't know."

def passing(function):
    return lambda *given, **named: function(*given, **named)
"""


def plug(project, source, settings=""):
    project.write("app.py", PRELUDE + source)
    project.configure(table("python", f'target = "app:answer"\n{settings}'))


@pytest.fixture
def taught(project):
    project.cases(COMPOSITION, "public", [composition_case(1)])
    return project


JOINED = repr("Actually dusk1 is twilight.\nActually twilight precedes night.\n\nWhat does dusk1 precede?")

FUNCTIONS = {
    "plain": "def answer(question): return say(question)",
    "async": "async def answer(question): return say(question)",
    "partial": "answer = functools.partial(lambda k, question: say(question), 3)",
    "wrapped": "answer = functools.lru_cache(lambda question: say(question))",
    "wrapped without its name": "answer = passing(lambda question: say(question))",
    "instance": "class A:\n    def __call__(self, question): return say(question)\nanswer = A()",
    "its own loop": "import asyncio\ndef answer(question): return asyncio.run(asyncio.sleep(0, say(question)))",
    "invoke": "class A:\n    def invoke(self, question): return say(question)\nanswer = A()",
    "ainvoke": "class A:\n    async def ainvoke(self, question): return say(question)\nanswer = A()",
    "a class with invoke": "class answer:\n    def invoke(self, question): return say(question)",
    "a message": "import types\ndef answer(question): return types.SimpleNamespace(content=say(question))",
}


@pytest.mark.parametrize("form", [pytest.param(name, marks=[slow] * (name != "plain")) for name in FUNCTIONS])
def test_it_gets_a_conversation_as_one_message_and_gives_no_signals(taught, form):
    plug(taught, FUNCTIONS[form], "concurrency = 2")
    assert taught.doit(code=1).calls == [JOINED] * 2
    report = taught.report(COMPOSITION)
    assert set(report["not_measured"].values()) == {"proposals"}
    assert [it["surface"] for it in report["cases"][0]["conversations"][0]["replies"]] == ["", "", "I don't know."]


FACTORIES = {
    "a default": "def answer(prompt='Be brief.'): return say",
    "wrapped": "answer = passing(lambda: say)",
    "given its argument by a decorator": (
        "def inject(make):\n    return functools.wraps(make)(lambda *given: make('index', *given))\n"
        "@inject\ndef answer(index): return say"
    ),
    "with invoke too": "class A:\n    invoke = print\n    def __call__(self): return say\nanswer = A()",
}


@slow
@pytest.mark.parametrize("form", FACTORIES)
def test_a_factory_still_gets_each_turn_and_is_held_to_its_signals(taught, form):
    plug(taught, FACTORIES[form])
    assert len(taught.doit(code=1).calls) == 6
    assert taught.report(COMPOSITION)["not_measured"] == {}


@slow
def test_a_factory_that_fails_is_never_given_a_case_as_its_argument(taught):
    plug(taught, "def answer(path='index'): raise OSError(say(path))")
    failed = taught.doit(code=2)
    assert set(failed.calls) == {"'index'"} and 'set input = "{text}"' in failed.text


@slow
def test_an_optional_text_is_found_out_by_one_call_that_input_prevents(taught):
    plug(taught, "def answer(question=''): return say(question)", "deterministic = false")
    assert taught.doit(code=1).calls == ["''", JOINED]
    plug(taught, "def answer(question=''): return say(question)", 'deterministic = false\ninput = "{text}"')
    assert taught.doit(code=1).calls == [JOINED]


@slow
def test_a_function_that_retries_for_ever_is_never_called_wrongly(taught):
    needs("tenacity")
    plug(taught, "import tenacity\n@tenacity.retry\ndef answer(question): return say(question)", "timeout = 10")
    assert taught.doit(code=1).calls == [JOINED] * 2


@slow
@pytest.mark.parametrize("deterministic", ["true", "false"])
def test_the_cache_and_the_report_remember_that_it_is_a_function(project, deterministic):
    project.cases(FABRICATION, "public", [fabrication_case(1)])
    plug(project, FUNCTIONS["plain"], f"deterministic = {deterministic}")
    assert "passed on text only" in project.doit("pin", "gate").text
    first = project.evidence()
    shutil.rmtree(project / "results")
    assert not project.doit("pin").calls and project.evidence() == first
    project.doit("verify")
    plug(project, FUNCTIONS["plain"], f'deterministic = {deterministic}\nsignals = ["grounding_source", "proposals"]')
    assert not project.doit(code=1).calls
    plug(project, FUNCTIONS["plain"], f"deterministic = {deterministic}")
    project.doit()
    shutil.rmtree(project / "cache")
    project.doit("report")
    assert "out of date" not in (project / "results/summary.md").read_text()
    plug(project, FACTORIES["wrapped"], f"deterministic = {deterministic}")
    project.doit(code=1)


@slow
def test_input_gives_keyword_arguments_and_a_history_as_messages(project):
    faq(project, {**OWNER, "history": HISTORY, "context": 'A "{text}" {env:HOME}'})
    settings = 'input = { message = "{text}", history = "{history}" }\noptions = { k = 3 }'
    plug(project, "def answer(message, history, k): return say([message, history, k])", settings)
    assert project.doit("build").calls == [repr(['A "{text}" {env:HOME}\n\nWho owns it?', HISTORY, 3])]


LANGCHAIN = """
import sqlite3
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda

prompt = ChatPromptTemplate.from_template("Answer: {question}")
model = GenericFakeChatModel(messages=iter(lambda: "I don't know.", None))
index = sqlite3.connect(":memory:")

async def later(text):
    return text
"""


@slow
@pytest.mark.parametrize(
    "source",
    [
        "answer = prompt | model",
        "answer = prompt | model | StrOutputParser()",
        "answer = RunnableLambda(later) | prompt | model",
        "answer = RunnableLambda(lambda text: index.execute('select ?', [text]).fetchone()[0]) | model",
        "def answer(): return prompt | model",
    ],
)
def test_langchain(project, source):
    needs("langchain_core")
    faq(project, OWNER)
    plug(project, LANGCHAIN + source)
    project.doit("build")
    assert replies(project) == [{"surface": "I don't know."}]


@slow
def test_a_langchain_message_that_did_not_finish_is_not_taken_for_whole():
    needs("langchain_core")
    from langchain_core.messages import AIMessage

    parts = [{"type": "reasoning", "reasoning": "Bath?"}, {"type": "text", "text": "Leeds."}]
    cut = AIMessage(parts, response_metadata={"finish_reason": "length"})
    for value, path in [(cut, ""), (cut, "content"), (cut, "text"), ({"messages": [cut]}, "messages[-1]")]:
        steps = {} if value is cut else {"steps": []}
        assert reply_in(value, paths_of(path)) == {"surface": "Leeds.", "truncated": True, **steps}
    calling = AIMessage("", tool_calls=[{"name": "search", "args": {}, "id": "1"}])
    for message in (calling, AIMessage("I do", response_metadata={"finish_reason": "content_filter"})):
        with pytest.raises(Failed) as caught:
            reply_in(message, {})
        assert caught.value.word == "incomplete"


@slow
def test_a_shape_that_is_not_known_is_shown(project):
    faq(project, DEPOT)
    plug(project, "def answer(question): return {'result': {'text': 'Leeds', 'hits': [1, 2]}}")
    assert "it returned: {result: {text: text, hits: [number, ...]}}" in project.lanes("try", "faq", code=2).text


@pytest.mark.parametrize(
    ("value", "reply", "fields"),
    [
        (SimpleNamespace(result=SimpleNamespace(text="a")), "result.text", {"surface": "a"}),
        (("a", ("b", "c")), {"surface": "[0]", "sources": "[1]"}, {"surface": "a", "sources": ["b", "c"]}),
        ({"n": 42}, "n", {"surface": "42"}),
        ({"text": ""}, "text", {"surface": ""}),
        ([{"text": "a"}, {"image": "x"}, {"text": "b"}], "[].text", {"surface": "a\nb"}),
        ({"a": "a", "docs": None}, {"surface": "a", "sources": "docs[].text"}, {"surface": "a"}),
        ({"a": "a"}, {"surface": "a", "sources": "docs[].text || `null`"}, {"surface": "a"}),
        ({"a": None, "no": True}, {"surface": "a", "refused": "no"}, {"surface": "", "refused": True}),
        ({"c": [{"text": "a", "finish_reason": "length"}]}, "c[0].text", {"surface": "a", "truncated": True}),
        ({"a": "a", "stop_reason": "mine"}, {"surface": "a", "truncated": "`null`"}, {"surface": "a"}),
    ],
)
def test_a_path_finds_the_reply(value, reply, fields):
    assert {name: it for name, it in reply_in(value, paths_of(reply)).items() if it is not None} == fields


@pytest.mark.parametrize(
    ("value", "reply"),
    [
        ({"a": "private"}, "b"),
        ({"a": None}, "a"),
        ({"a": []}, "a"),
        ({"a": "private"}, "a.title"),
        ({"a": {"b": "private"}}, "a"),
        ({"a": [{"b": "private"}]}, "a[].c"),
        ({"a": [{"b": "private"}]}, "join('', a)"),
        ({"a": "private", "docs": [{"b": "c"}]}, {"surface": "a", "sources": "docs[].text"}),
        ({"a": "private", "docs": [{"b": "c"}]}, {"surface": "a", "steps": "docs"}),
        ({"a": "private"}, {"surface": "a", "truncated": "cut"}),
    ],
)
def test_a_path_that_finds_nothing_shows_the_shape_and_no_value(value, reply):
    with pytest.raises(Failed, match=r"it returned: \{a: ") as caught:
        reply_in(value, paths_of(reply))
    assert caught.value.word == "protocol" and "private" not in str(caught.value)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ('reply = "$.data"', "is not JMESPath"),
        ('reply = { text = "a" }', 'a reply has no field "text"'),
        ('reply = { sources = "a" }', "has no path for the text"),
        ('input = { q = "{question}" }', "takes no {question}"),
        ('input = { q = "{{text}}" }', "would never send the question"),
        (f"input = {json.dumps('Said: {messages}')}", "make it a whole value"),
    ],
)
def test_bad_settings_are_refused(project, settings, says):
    plug(project, "", settings)
    with pytest.raises(LanesError, match=says):
        config.load(project.root)


UNSURE_AI = {"type": "ai", "content": "I don't know."}


@pytest.mark.parametrize(
    ("value", "reply", "word"),
    [
        ({"answer": "No idea.", "error": "down"}, "answer", "exception"),
        ({"answer": "No idea.", "status": "failed"}, "answer", "exception"),
        ({"surface": "No idea.", "error": "down"}, "", "exception"),
        ({"data": {"answer": "No idea.", "error": "down"}}, "data.answer", "exception"),
        ({"data": {"answer": "No idea."}, "errors": [{"message": "down"}]}, "data.answer", "exception"),
        (
            {"a": "No idea.", "error": "down", "n": {"errors": 0}},
            {"surface": "a", "proposals": "n.errors"},
            "exception",
        ),
        ({**UNSURE_AI, "tool_calls": [{"name": "search"}]}, "content", "incomplete"),
        ({**UNSURE_AI, "invalid_tool_calls": [{"name": "search"}]}, "", "incomplete"),
        ({"messages": [UNSURE_AI, {"type": "tool", "content": "Not found."}]}, "messages[-1]", "incomplete"),
        ({"messages": [{"role": "user", "content": "Who?"}]}, "messages[-1].content", "incomplete"),
        ({**UNSURE_AI, "response_metadata": {"status": "incomplete"}}, "", "incomplete"),
        ({"answer": float("nan")}, "answer", "protocol"),
    ],
)
def test_a_text_beside_a_fault_is_no_reply(value, reply, word):
    with pytest.raises(Failed) as failure:
        reply_in(value, paths_of(reply))
    assert failure.value.word == word


def test_an_error_that_a_path_reads_is_the_users_to_interpret():
    value = {"answer": "", "error": "no_answer", "errors": [], "status": "ok"}
    assert reply_in(value, {"surface": "answer", "refused": "error == 'no_answer'"})["refused"] is True


@slow
@pytest.mark.parametrize("start", ["def", "async def"])
def test_the_texts_that_a_function_streams_are_one_reply(project, start):
    faq(project, DEPOT)
    plug(project, f'{start} answer(question):\n    yield "In Le"\n    yield "eds."')
    project.doit("build")
    assert replies(project) == [{"surface": "In Leeds."}]
