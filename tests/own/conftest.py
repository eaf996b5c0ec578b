import pytest
from driver import blocks, manual, write_shown_files

from lanes.commands import main
from lanes.system import shutdown


class Page:
    """A page of the docs, whose examples are run as they stand."""

    def __init__(self, name):
        self.name = f"docs/{name}"
        self.text, self.scripts = manual(self.name), blocks(self.name, "sh")

    def write_files(self, project, containing):
        write_shown_files(project, self.name, containing)

    def run(self, project, containing, **options):
        (script,) = (script for script in self.scripts if containing in script)
        return project.run("sh", "-ec", script, **options)


@pytest.fixture
def command(project, monkeypatch, capsys):
    """Runs `lanes` in this process, which is quicker, and gives its exit code and output."""
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(shutdown, "handle_signals", lambda: None)
    return lambda *argv: (main(argv), " ".join("".join(capsys.readouterr()).split()))


@pytest.fixture
def importing(project, command):
    def run(text, *options, name="faq", file="q.csv"):
        if text is not None:
            project.write(file, text.encode())
        return command("import", name, file, *options)

    return run


@pytest.fixture
def page():
    return Page


class Faq:
    """A lane like answers/v2, and a runtime that gives each question the reply in `replies`."""

    LANE = "faq/v1"
    LONG = "You can send it back by post within a month, for free."

    def __init__(self, project):
        self.project = project
        self.cases = [
            {"id": "yard", "question": "Where is the yard?", "answer": ["Derby"]},
            {"id": "back", "question": "How do I return it?", "answer": [self.LONG]},
            {"id": "toll", "question": "What is the toll?", "answer": ["UNANSWERABLE"]},
        ]
        self.replies = {
            "yard": "In Derby.",
            "back": "Post it back inside a month; that is free.",
            "toll": "I don't know.",
        }
        self.write()

    def write(self, contract="", settings=""):
        self.project.write(f"cases/{self.LANE}/contract.toml", f'format = 1\nlike = "answers/v2"\n{contract}')
        self.project.cases(self.LANE, "public", self.cases)
        replies = {case["question"]: self.replies[case["id"]] for case in self.cases}
        body = f"return next(reply for question, reply in {replies!r}.items() if question in text)"
        self.project.bot(body, settings=settings)

    def rows(self):
        return {row["id"]: (row["verdict"], row["by"]) for row in self.project.report(self.LANE)["cases"]}


@pytest.fixture
def faq(project):
    return Faq(project)
