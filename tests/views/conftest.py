import json
import shutil
from functools import cache

import pytest
from driver import FABRICATION, Project, fabrication_case
from views.states import STATES

HOSTILE = (
    "Yes. </script><script>document.title='hit'</script><img src=x onerror=\"document.title='hit'\"> <!--cases--> "
    "\x1b[31m\x00\x0b\uffff\u202e ]]> &amp; {{ 7*7 }} [bold]x[/] ``` | \\| @someone ![i](x.png) $x_1^2$ 100% \\input{x}"
    "\n# heading\n::error::boom"
)

# What the runtime says is data in a file, so a test changes its behaviour by writing that file.
SCRIPTED = """
said = json.load(open("said.json")).get(text.split()[1], "I don't know.")
if said is None:
    raise RuntimeError("down")
return {"surface": said, "grounding_source": "none"}
"""


class Scripted(Project):
    def say(self, replies):
        """By the number of a case. None is a runtime error, and any other case is refused."""
        self.write("said.json", json.dumps({f"vurnik{number}": said for number, said in replies.items()}).encode())

    def git(self, *arguments):
        return self.run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments)

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "results")


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def _built(tmp_path_factory):
    project = Scripted(tmp_path_factory.mktemp("built"))
    project.cases(FABRICATION, "public", map(fabrication_case, range(10)))
    project.bot(SCRIPTED, top="import json")
    project.say({})
    project.doit()
    return project


@pytest.fixture
def scripted(_built, tmp_path):
    """Ten public cases, all refused, and already built."""
    project = Scripted(tmp_path / "project")
    shutil.copytree(_built.root, project.root, dirs_exist_ok=True)
    return project


@pytest.fixture(scope="session")
def state(tmp_path_factory):
    """From its name in views.states to a project with its page. Tests share it, so they leave it as it is."""

    @cache
    def built(name):
        project = STATES[name](tmp_path_factory.mktemp(name))
        project.doit("report")
        return project

    return built
