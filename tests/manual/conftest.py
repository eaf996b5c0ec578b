import shutil

import pytest
from driver import Project
from manual.reader import Reader, new_folder


@pytest.fixture(scope="session")
def tutorial(tmp_path_factory):
    """The folder that the README's example and the tutorial leave behind."""
    project = new_folder(tmp_path_factory.mktemp("tutorial") / "project")
    Reader(project, "README.md").finish()
    Reader(project, "docs/tutorial.md").finish()
    return project.root


@pytest.fixture
def after_the_tutorial(tutorial, tmp_path):
    """Gives a new copy of that folder each time."""

    def copy(name="shop"):
        project = Project(tmp_path / name / "project")
        shutil.copytree(tutorial, project.root, dirs_exist_ok=True)
        return project

    return copy
