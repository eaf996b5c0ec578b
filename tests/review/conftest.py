import io

import pytest
from review.desk import Helpdesk


@pytest.fixture
def review(command, monkeypatch):
    def run(typed="", *options, lane="faq"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return command("review", lane, *options)

    return run


@pytest.fixture
def desk(project):
    return Helpdesk(project)
