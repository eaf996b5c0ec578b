"""Damage in cache/ is a miss, and a disk that will not take a write loses nothing that was there."""

import os
import pickle
import random
import shutil
import subprocess
import time

import pytest
from driver import FABRICATION, HONEST, IS_LONG, MINE, Project, fabrication_case

pytestmark = pytest.mark.slow

KINDS = {
    "pack": "*.pack",
    "manifest": "*.manifest",
    "declared": "*.declared",
    "label": "*.runtime",
    "stamp": "v1_public.record",
    "digests": "digests.record",
}


class Bomb:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def flip(path, rng):
    data = bytearray(path.read_bytes() or b"x")
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(7)
    path.write_bytes(data)


def truncate(path, rng):
    path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size or 1)])


def delete(path, _):
    path.unlink()


def plant_a_pickle(path, _):
    path.write_bytes(pickle.dumps(Bomb()))


HARMS = [flip, truncate, delete, plant_a_pickle]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built"))
    project.cases(FABRICATION, "public", map(fabrication_case, range(5)))
    project.bot()
    project.doit()
    return project


@pytest.fixture
def copy(built, tmp_path):
    shutil.copytree(built.root, tmp_path / "copy")
    project = Project(tmp_path / "copy")
    project.configure(MINE)
    return project


@pytest.mark.parametrize("kind", KINDS)
def test_damage_to_any_kind_of_cache_file_is_a_miss(built, copy, kind):
    rng = random.Random(kind)
    for harm in HARMS * 5 if IS_LONG else [flip, rng.choice(HARMS[1:])]:
        (path,) = (copy / "cache").rglob(KINDS[kind])
        harm(path, rng)
        copy.report_path().write_text("damaged too, so that the cache is needed")
        calls = copy.doit().calls
        assert copy.evidence() == built.evidence()
        assert len(calls) == (5 if kind in ("pack", "manifest") else 0)
        assert not (copy / "unpickled").exists()
    assert sorted(path.name for path in copy.root.glob(".doit*")) == []


def test_a_pack_moved_to_another_version_is_not_believed(copy):
    (honest,) = (copy / "cache").rglob("*.pack")
    copy.bot('return {"surface": "Yes.", "grounding_source": "none"}')
    copy.doit(code=1)
    (lying,) = set((copy / "cache").rglob("*.pack")) - {honest}
    lying.unlink()
    shutil.copy(honest, lying.with_name(f"{lying.name.partition('-')[0]}-{honest.name.partition('-')[2]}"))
    copy.report_path().unlink()
    assert len(copy.doit(code=1).calls) == 5


def test_a_cache_of_another_format_is_a_miss(built, copy):
    (copy / "cache/v1").rename(copy / "cache/v2")
    assert len(copy.doit().calls) == 5 and copy.evidence() == built.evidence()


def without_root_powers():
    """Permissions do not stop root."""
    if os.geteuid() != 0:
        return []
    if not shutil.which("setpriv"):
        pytest.skip("needs setpriv, as root")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


@pytest.mark.parametrize(("folder", "code", "message"), [("cache", 0, "cache/"), ("results", 2, "results/")])
def test_a_read_only_folder_is_said_and_loses_nothing(built, copy, tmp_path, folder, code, message):
    doit = [*without_root_powers(), "doit"]
    copy.run("chmod", "-R", "a-w", folder)
    copy.run(*doit)
    copy.cases(FABRICATION, "public", map(fabrication_case, range(6)))
    assert copy.run(*doit, code=code).names("cannot write", message)
    copy.run("chmod", "-R", "u+w", folder)
    if folder == "results":
        assert copy.evidence() == built.evidence()
    assert len(copy.doit().calls) == (folder == "cache")
    assert copy.evidence() == copy.clean_build(tmp_path / "clean")


def test_a_full_disk_leaves_the_last_good_report(built, copy, tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("needs a mount namespace, for a small disk of its own")
    copy.cases(FABRICATION, "public", map(fabrication_case, range(400)))
    copy.write("bot.py", f"def Bot():\n    def reply(text):\n        {HONEST}\n    return reply")
    (tmp_path / "disk").mkdir()
    script = """
        mount -t tmpfs -o size=400k tmpfs ../disk && cp -r . ../disk && cd ../disk || exit 9
        head -c 1000000 /dev/zero > filler 2>/dev/null
        doit; status=$?
        rm filler && cp -r cache results ../copy && exit $status
    """
    assert "No space left on device" in copy.run("unshare", "-rm", "sh", "-c", script, code=2).out
    assert copy.evidence() == built.evidence()
    copy.doit()
    assert copy.evidence() == copy.clean_build(tmp_path / "clean")


def test_lanes_cache_counts_checks_prunes_and_forgets(copy):
    copy.configure(MINE + 'version = "2"')
    copy.doit()
    assert copy.lanes("cache", "stats").out.splitlines()[1].split()[:2] == ["mine", "10"]
    assert "No damage." in copy.lanes("cache", "check").out

    old, new = sorted((copy / "cache/v1/replies").iterdir(), key=os.path.getmtime)
    for folder in (old, new):
        os.utime(folder, (time.time() - 40 * 86400,) * 2)
    copy.doit()  # a build with nothing to do still counts as a use
    assert "5 conversations" in copy.lanes("cache", "prune", "--older-than", "30d").out
    assert (old.exists(), new.exists()) == (False, True)

    (pack,) = new.glob("*.pack")
    flip(pack, random.Random(1))
    assert "1 damaged" in copy.lanes("cache", "check").out and not pack.exists()

    assert '"mine"' in copy.lanes("cache", "forget", "mien", code=2).out
    copy.lanes("cache", "forget", "mine")
    assert len(copy.doit().calls) == 5
    assert "0 conversations" in copy.lanes("cache", "prune", "--max-size", "1MB").out
    assert "5 conversations" in copy.lanes("cache", "prune", "--max-size", "100B").out


def test_clean_removes_only_what_a_build_makes_again(copy):
    copy.doit("pin")
    copy.write("results/notes.txt", "mine")
    before = copy.evidence()
    copy.doit("clean", "--dry-run")
    assert copy.evidence() == before
    copy.doit("clean")
    assert sorted(copy.evidence()) == ["results/SHA256SUMS", "results/notes.txt"]
    assert copy.doit().calls == [] and copy.evidence() == before
    copy.configure(MINE + "deterministic = false")
    assert "Kept results/mine" in copy.doit("clean").out and copy.report_path().exists()
