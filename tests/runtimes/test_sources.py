"""Sources and citations are stored in one form, the same in every run and checkout, or fail the conversation."""

import csv
import json
import sys
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from documents.shop import BY_INPUT, LANE, Shop
from runtimes.plugging import DEPOT, faq, needs, replies, table

from lanes.asking.recording import read_replies
from lanes.runtimes import protocol
from lanes.runtimes.worker.exchange import reply_in
from lanes.runtimes.worker.sources import Folders
from lanes.system.masking import Secrets

TEXT = "The depot is in Leeds."
URL = "https://example.com/depot"
FOLDERS = Folders("/shop", "/editions/1f")
UUID = str(uuid4())
FILE = {"file_path": "/shop/docs/depot.md", "file_name": "depot.md", "creation_date": "2020-01-02"}
NODE = {"id_": UUID, "text": TEXT, "metadata": FILE, "relationships": {"1": {"node_id": str(uuid4())}}}
DOCUMENT = {"id": UUID, "page_content": TEXT, "metadata": {"source": "/shop/docs/depot.md", "page": 3}}


def named(id, *names, text=TEXT):
    return {"id": id, "text": text, **({"names": list(names)} if names else {})}


def stored(mask=str, **fields):
    """Or the message of its error."""
    outcome = protocol.outcome({"turns": [{"surface": "Leeds.", **fields}]}, 1, mask, FOLDERS)
    if isinstance(outcome, protocol.Failure):
        assert outcome.word == "protocol"
        return outcome.details
    assert protocol.outcome({"turns": json.loads(outcome)}, 1, mask, FOLDERS) == outcome
    return json.loads(outcome)[0]


class ScoredDocument:
    """LlamaIndex's NodeWithScore around a Document."""

    node = SimpleNamespace(id_="depot", text_resource=SimpleNamespace(text=TEXT))

    @property
    def text(self):
        raise ValueError("Node must be a TextNode to get text.")


SHAPES = {
    "a text": (TEXT, TEXT),
    "no name": ({"snippet": TEXT, "score": 0.5}, TEXT),
    "an explicit id": ({"id": UUID, "text": TEXT, "title": "Depot"}, named(UUID, "Depot")),
    "an explicit path": (named("/shop/a.md"), named("/shop/a.md")),
    "a named tuple": (namedtuple("Hit", "doc_id body")(7, TEXT), named("7")),
    "a path": (Path("/shop/a.md"), named("a.md", text="")),
    "a path as text": ("/shop/a.md", "a.md"),
    "a file elsewhere": ({"content": TEXT, "source": "/tmp/x1/a.md", "url": "/a/b.html"}, named("a.md", "/a/b.html")),
    "LangChain": (DOCUMENT, named("docs/depot.md")),
    "LangChain, unnamed": ({**DOCUMENT, "metadata": {}}, TEXT),
    "LangChain, serialized": ({"lc": 1, "id": ["langchain", "Document"], "kwargs": DOCUMENT}, named("docs/depot.md")),
    "LangChain, scored": ((SimpleNamespace(**DOCUMENT), 0.5), named("docs/depot.md")),
    "LangChain.js": ({"pageContent": TEXT, "metadata": {"source": URL, "title": "Depot"}}, named(URL, "Depot")),
    "LlamaIndex": ({"node": NODE, "score": 0.5}, named("docs/depot.md", "depot.md")),
    "LlamaIndex, by id": ({"id_": UUID, "text": TEXT, "relationships": {"1": {"node_id": "faq"}}}, named("faq")),
    "LlamaIndex, a Document": (ScoredDocument(), named("depot")),
    "Haystack": (SimpleNamespace(id="e9" * 32, content=TEXT, meta={"title": "Depot"}), named("Depot")),
    "Azure": (
        {"content": TEXT, "title": "Depot", "url": None, "filepath": "depot.md", "chunk_id": "0"},
        named("depot.md", "Depot"),
    ),
    "Dify": ({"position": 1, "segment_id": UUID, "document_name": "depot.md", "content": TEXT}, named("depot.md")),
    "Bedrock": ({"content": {"text": TEXT}, "location": {"s3Location": {"uri": "s3://b/a"}}}, named("s3://b/a")),
    "Vercel": (
        {"type": "source-url", "sourceId": "aB3dE6gH9jK2mN5p", "url": URL, "title": "Where our one depot is"},
        named(URL, "Where our one depot is", text=""),
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_source_is_stored_in_one_form_alone_or_in_a_list(shape):
    given, expected = SHAPES[shape]
    for sources in (given, [given], (given,)):
        assert stored(sources=sources)["sources"] == [expected]


def test_nothing_retrieved_differs_from_nothing_said():
    assert stored(sources=(), citations=[]) == {"surface": "Leeds.", "sources": [], "citations": []}
    assert stored(sources=None, citations=None) == {"surface": "Leeds."}


@pytest.mark.parametrize(
    ("item", "shape"),
    [
        (3, "number"),
        (None, "null"),
        (["private", "private"], "[text, ...]"),
        ({"page": 1}, "{page: number}"),
        ({"id": "private", "text": 5}, "{id: text, text: number}"),
        ({"id": "a", "words": "A private passage, at length."}, "{id: text, words: text}"),
        ({"id": "a", "data": {"lines": ["The private fee is $4 a day."]}}, "{id: text, data: {lines: [text]}}"),
        (SimpleNamespace(id="a", words="倉庫はリーズにあり、毎日営業しています。"), "(id: text, words: text)"),
    ],
)
def test_a_wrong_source_is_an_error_that_shows_its_place_and_shape_and_no_value(item, shape):
    message = stored(sources=[TEXT, item])
    assert 'item 2 of "sources"' in message and message.endswith(shape) and "private" not in message


@pytest.mark.parametrize("citations", [True, 0.5, [None], [["a", "b"]], [{"page": 1}]])
def test_a_wrong_citation_is_an_error(citations):
    assert 'item 1 of "citations"' in stored(citations=citations)


def test_a_citation_still_names_its_source():
    other = uuid4()
    sources = [DOCUMENT, {"id": other, "content": "Other."}]
    reply = stored(sources=sources, citations=[UUID, other, "/shop/docs/depot.md", DOCUMENT, {"url": URL}, 9])
    assert reply["sources"] == [named("docs/depot.md"), named("source-2", text="Other.")]
    assert reply["citations"] == ["docs/depot.md", "source-2", "docs/depot.md", "docs/depot.md", URL, "9"]


def test_an_id_that_the_reply_itself_writes_is_kept():
    assert stored(surface=f"Leeds [{UUID}].", sources=[DOCUMENT])["sources"] == [named("docs/depot.md", UUID)]


def test_a_secret_is_masked_in_names(monkeypatch):
    monkeypatch.setenv("APP_API_KEY", "Qm47tWv0Rj8cHHdd")
    source = {"id": "a", "text": TEXT, "url": f"{URL}/Qm47tWv0Rj8cHHdd"}
    assert stored(Secrets().mask_reply, sources=source)["sources"] == [named("a", f"{URL}/[APP_API_KEY]")]


def test_a_path_picks_fields_that_are_not_known():
    value = {"a": "Leeds.", "docs": [{"key": 1, "words": TEXT}]}
    reply = reply_in(value, {"surface": "a", "sources": "docs[].{id: key, text: words}"})
    assert stored(**reply)["sources"] == [named("1")]


BOT = """
import json, sys

def answer(text):
    with open("given.json") as given:
        return json.load(given)["wrong" if "wrong" in text else "right"]

def factory():
    return answer

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        print(json.dumps({"id": request["id"], "turns": [answer(request["turns"][0])]}), flush=True)
"""
PATHS = 'reply = { surface = "surface", sources = "sources" }'
KINDS = {
    "function": ("python", 'target = "bot:answer"'),
    "factory": ("python", 'target = "bot:factory"'),
    "paths": ("python", f'target = "bot:answer"\n{PATHS}'),
    "command": ("command", f'command = ["{sys.executable}", "bot.py"]\nversion = "1"'),
    "http": ("http", f'url = "URL"\nbody = {{ messages = "{{messages}}" }}\n{PATHS}'),
    "recorded": ("recorded", 'file = "given.json"\ncolumns = { reply = "surface" }'),
}


@pytest.mark.parametrize("way", KINDS)
def test_every_kind_stores_objects_and_fails_on_a_wrong_shape(project, server, way):
    kind, settings = KINDS[way]
    path = "docs/depot.md" if kind == "recorded" else str(project / "docs/depot.md")
    given = {
        "right": {"surface": "Leeds.", "sources": [{**DOCUMENT, "metadata": {"source": path}}]},
        "wrong": {"surface": "Leeds.", "sources": [TEXT, {"page": 1}]},
    }
    server.respond = lambda it: it.send(given["wrong" if "wrong" in it.prompt else "right"])
    faq(project, {**DEPOT, "id": "right"}, {**DEPOT, "id": "wrong", "question": "What is wrong?"})
    project.write("bot.py", BOT)
    project.write("given.json", json.dumps(given))
    project.configure(table(kind, settings.replace("URL", server.url)))
    out = project.doit(code=2).text
    assert 'item 2 of "sources"' in out and "{page: number}" in out
    assert replies(project) == [{"surface": "Leeds.", "sources": [named("docs/depot.md")]}, "protocol"]


CHAIN = """
from pathlib import Path
from langchain_core.documents import Document
from langchain_core.load import dumpd
from uuid import uuid4

def answer(text):
    page = Document("The depot is in Leeds.", id=str(uuid4()), metadata={"source": str(Path("depot.md").absolute())})
    said = "Leeds." if "depot" in text else "I don't know."
    found = [page, (page, 0.5), page.model_dump(), dumpd(page)]
    return {"query": text, "result": said, "source_documents": found, "cited": [page.id]}
"""


@pytest.mark.slow
def test_langchains_own_documents_give_the_same_report_again(project):
    needs("langchain_core")
    faq(project)
    project.write("rag.py", CHAIN)
    paths = 'reply = { surface = "result", sources = "source_documents", citations = "cited" }'
    project.configure(table("python", f'target = "rag:answer"\n{paths}'))
    project.doit("score", "pin")
    assert replies(project)[0] == {"surface": "Leeds.", "sources": [named("depot.md")] * 4, "citations": ["depot.md"]}
    project.doit("verify")


@pytest.mark.slow
@pytest.mark.parametrize("is_outside", [False, True])
def test_a_file_of_an_edition_is_named_as_the_real_one(tmp_path, is_outside):
    shop = Shop(tmp_path / "shop").stock()
    if is_outside:
        shop.configure(f'cache_dir = "{tmp_path / "cache"}"\n{BY_INPUT}')
    shop.lanes("generate", "shop", "--documents", "docs")
    source = '{"page_content": "A page.", "metadata": {"source": f"{folder}/more/rentals.md"}}'
    shop.replace("app.py", "reply(question, read(folder))", f'{{"surface": "No idea.", "sources": [{source}]}}')
    shop.doit(code=1)
    assert {reply["sources"][0]["id"] for reply in replies(shop, LANE)} == {"docs/more/rentals.md"}


def logged(tmp_path, ending, row, **renamed):
    path, row = tmp_path / f"log.{ending}", {"id": "q1", "reply": "Leeds.", **row}
    with path.open("w", newline="") as file:
        if ending == "csv":
            csv.writer(file).writerows([row, row.values()])
        else:
            json.dump(row, file)
    (found,) = read_replies(path, renamed)
    return found.problem or found.reply


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (f"[1] {TEXT}", [f"[1] {TEXT}"]),
        ([], []),
        ("", None),
        ([TEXT, {"url": URL, "content": TEXT}], [TEXT, named(URL)]),
        (json.dumps([[{"id": 1, "text": TEXT}, 0.5]]), [named("1")]),
        ({"id": "a", "text": TEXT}, [named("a")]),
    ],
)
def test_a_log_holds_texts_or_objects(tmp_path, ending, cell, expected):
    assert logged(tmp_path, ending, {"sources": cell}).get("sources") == expected


@pytest.mark.parametrize("column", ["contexts", "Retrieved Contexts", "retrieval_context", "source_documents"])
def test_a_logs_usual_column_is_read_unless_another_is(tmp_path, column):
    assert logged(tmp_path, "csv", {column: ["a"]})["sources"] == ["a"]
    assert logged(tmp_path, "csv", {column: ["a"], "sources": ["b"]})["sources"] == ["b"]
    assert logged(tmp_path, "jsonl", {column: ["a"], "hits": ["b"]}, sources="hits")["sources"] == ["b"]


@pytest.mark.parametrize("cell", ['["cut off', "[Document(page_content='a')]", "[1, 2]"])
def test_a_cell_that_cannot_be_read_is_not_taken_for_a_passage(tmp_path, cell):
    assert isinstance(logged(tmp_path, "csv", {"sources": cell}), str)


def test_a_log_holds_citations(tmp_path):
    row = {"sources": [{"id": UUID, "content": TEXT, "url": URL}], "citations": f"{UUID} | b"}
    assert logged(tmp_path, "csv", row)["citations"] == [URL, "b"]
