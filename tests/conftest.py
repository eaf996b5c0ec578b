import shutil

import pytest
from driver import FABRICATION, Project, fabrication_case, require
from runtimes.chat_server import running

from lanes.cli.commands import main
from lanes.system import shutdown


@pytest.fixture
def project(tmp_path):
    """No cases and no runtime yet."""
    return Project(tmp_path / "project")


@pytest.fixture
def small(project):
    """Five public fabrication cases, and a runtime that refuses them all."""
    project.cases(FABRICATION, "public", map(fabrication_case, range(5)))
    project.bot()
    return project


@pytest.fixture
def command(project, monkeypatch, capsys):
    """Runs `lanes` in this process, which is quicker, and gives its exit code and output."""
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(shutdown, "handle_signals", lambda: None)
    return lambda *argv: (main(argv), " ".join("".join(capsys.readouterr()).split()))


@pytest.fixture
def server():
    with running() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        require(False, "playwright")
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a project's page offline. The test fails if the page logs anything or makes a request."""
    noise, pages = [], []

    def open_page(project, fragment="", **options):
        page, address = browser.new_page(offline=True, **options), (project / "results/report.html").as_uri()
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: request.url.startswith(address) or noise.append(request.url))
        page.goto(address + fragment)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not noise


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
