"""What users stored opens whole in every later release, and what a later release stored is refused by name.

tests/frozen/ holds one small project for each released format, as that release wrote it. Never regenerate one. Add a
migration, or a project for the new format beside it. A report that a mended grader reads differently is named here.
"""

import shutil

import pytest
from driver import REPOSITORY, Project


@pytest.fixture(params=sorted(path.name for path in (REPOSITORY / "tests/frozen").glob("format-*")))
def frozen(request, tmp_path):
    project = Project(tmp_path / "frozen")
    shutil.copytree(REPOSITORY / "tests/frozen" / request.param, project.root, dirs_exist_ok=True)
    return project


def test_a_frozen_project_opens_and_rebuilds_to_the_same_verdicts_and_but_for_one_lane_the_same_bytes(frozen):
    frozen.env = {"LANES_HOLDOUT_KEY": "test-identity.txt"}
    stored, before = frozen.evidence(), frozen.report("faq/v1", runtime="frozen")
    assert "Verify passed for 15 files" in frozen.doit("verify:hashes").out
    assert "Gate passed." in frozen.doit().out
    changed = {name for name, content in frozen.evidence().items() if content != stored.get(name)}
    assert changed == {"results/frozen/faq/v1_public.json", "results/frozen/faq/v1_summary.json"}  # like = "answers"
    assert frozen.report("faq/v1", runtime="frozen")["metrics"] == before["metrics"]
    assert "Verify passed for 15 files" in frozen.doit("pin", "verify").out
    assert "transitive_chain" in frozen.lanes("table", "--by", "pattern").out


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("results/frozen/compositionality/v1_public.json", '"format":1', '"format":2'),
        ("results/SHA256SUMS", "format 1", "format 2"),
        ("cases/echo/v1/contract.toml", "format = 1", "format = 2"),
    ],
    ids=["report", "pins", "contract"],
)
def test_a_newer_format_is_refused_by_name_and_left_as_it_is(frozen, name, old, new):
    newer = (frozen / name).read_text().replace(old, new)
    frozen.write(name, newer.encode())
    for task in ("pin", "verify:hashes"):
        assert f"{name}: it has format 2" in frozen.doit(task, "version=v1", "split=public", code=2).out
    assert (frozen / name).read_text() == newer
