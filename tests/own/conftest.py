import pytest


@pytest.fixture
def importing(project, command):
    def run(text, *options, name="faq", file="q.csv"):
        if text is not None:
            project.write(file, text.encode())
        return command("import", name, file, *options)

    return run
