import pytest
from driver import FABRICATION, Project, fabrication_case
from runtimes.chat_server import running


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
def server():
    with running() as server:
        yield server
