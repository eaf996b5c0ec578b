"""A lane of questions, and the real libraries that users plug in."""

from contextlib import contextmanager
from importlib.util import find_spec

from driver import require

FAQ = "faq/v1"
DEPOT = {"id": "q1", "question": "Where is the depot?", "answer": ["Leeds"]}
OWNER = {"id": "q2", "question": "Who owns it?", "answer": ["UNANSWERABLE"]}
HISTORY = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]


def faq(project, *cases, split="public"):
    project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "answers/v2"')
    project.cases(FAQ, split, cases or [DEPOT, OWNER])


def table(kind, settings):
    return f'[tool.lanes.runtimes.mine]\nkind = "{kind}"\n{settings}\n'


def replies(project, lane=FAQ, **where):
    """The last reply of each case, or the word for its error."""
    rows = project.report(lane, **where)["cases"]
    return [row["error"] or row["conversations"][0]["replies"][-1] for row in rows]


def files_that_hold(project, text):
    return [path for path in project.root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def needs(*modules):
    require(all(map(find_spec, modules)), "the assistants extra")


@contextmanager
def serving_app(**options):
    needs("fastapi", "uvicorn")
    from runtimes.service_app import running

    with running(**options) as service:
        yield service
