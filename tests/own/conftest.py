import pytest
from driver import blocks, manual, write_shown_files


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
def importing(project, command):
    def run(text, *options, name="faq", file="q.csv"):
        if text is not None:
            project.write(file, text.encode())
        return command("import", name, file, *options)

    return run


@pytest.fixture
def page():
    return Page
