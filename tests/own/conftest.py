import re

import pytest
from driver import REPOSITORY

from lanes.commands import main
from lanes.system import shutdown


class Page:
    """A page of the docs, whose examples are run as they stand."""

    def __init__(self, name):
        self.text = (REPOSITORY / "docs" / name).read_text()
        self.scripts = re.findall(r"```sh\n(.*?)```", self.text, re.DOTALL)

    def write_files(self, project, containing):
        """Each block that follows a line with just its file's name."""
        for name, content in re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", self.text, re.DOTALL | re.MULTILINE):
            if containing in name:
                project.write(name, content.encode())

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
def page():
    return Page
