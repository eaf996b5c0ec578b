"""The settings that `lanes init --kind` writes."""

import pytest

from lanes.project import config

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", ["python", "http", "openai", "transformers", "recorded"])
def test_init_writes_a_table_that_loads_and_only_once(project, kind):
    project.bot()
    project.lanes("init", "--no-cases", "--kind", kind)
    before = (project / "pyproject.toml").read_text()
    assert "kept pyproject.toml" in project.lanes("init", "--no-cases", "--kind", kind).text
    assert (project / "pyproject.toml").read_text() == before
    assert {it.kind for it in config.load(project.root).runtimes.values()} == {"python", kind}
    project.write("pyproject.toml", before.replace("\n# ", "\n"))
    assert config.load(project.root).runtimes["mine"].own["target"] == "bot:Bot"
