"""What the manual's reader is taken to have: their own code, services and data."""

import json
import runpy
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

from runtimes.chat_server import Exchange

QUESTIONS = "question,answer\nWhere is the depot?,Leeds\nWho owns it?,UNANSWERABLE\n"
REPLIES = ["It is in Leeds.", "I don't know."]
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
AGENT = "from runtimes.stream_app import make_graph\n\ngraph = make_graph()\n"
INGEST = """
import shutil, sys

shutil.rmtree("../index", ignore_errors=True)
shutil.copytree(sys.argv[1], "../index")
"""
FACTS = "".join(f"Town_{n}\tlocatedIn\tTown_{n // 2}\n" for n in range(4, 128))
FACTS += "".join(f"Town_{n}\tneighborOf\tTown_{n + 1}\n" for n in range(64, 127, 3))


@contextmanager
def shop_as_a_service(project):
    """The README's assistant, which answers from what INGEST has loaded. Gives its address."""
    answer = runpy.run_path(project / "app.py")["answer"]

    class Chat(Exchange):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send({"answer": answer(body["message"], project / "../index")})

    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
