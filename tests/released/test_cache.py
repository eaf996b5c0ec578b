"""An upgrade keeps the replies that users paid for.

Every value here, and tests/frozen/cache-1, is what the released code gave. The settings are those that it was asked
under, with the steps of CHANGELOG.md. If a hash here has to change, users' caches miss.
"""

import importlib.util
import shutil
import sys

import pytest
from driver import REPOSITORY

from lanes.cache import blobs, packs
from lanes.cache.packs import key_of
from lanes.project import config
from lanes.runtimes import openai
from lanes.runtimes.declared import declared
from lanes.runtimes.settings import SWITCH
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.observer import Observer
from lanes.types.runtime import Request

PYTHON = 'kind = "python"\ntarget = "bot:Bot"\n'
COMMAND = 'kind = "command"\ncommand = ["./program", "--facts=facts.txt"]\nversion = "1"\n'
OPENAI = 'kind = "openai"\nbase_url = "http://127.0.0.1:8080/v1"\nmodel = "tiny"\n'
TRANSFORMERS = 'kind = "transformers"\nmodel = "./model"\n'
CORE = 'kind = "core"\npath = "checkout"\npython = "./program"\n'

PLAIN = "answer_line = false\n"
SHARED = 'watch = ["*.txt"]\nenv = ["FROZEN_*"]\n'
CHAT = 'system_prompt = "Be brief."\nturn_by_turn = true\nmax_tokens = 50\n'
INERT = (
    'timeout = 5\nretries = 2\nworkers = 2\ndeterministic = false\nsignals = []\ngate = false\nbaseline = "reference"'
)

HASHES = {
    "python": (PYTHON, "58065cd7d142d444d84074041cd0dbee"),
    "python, all set": (
        PYTHON + SHARED + 'version = "2"\noptions = { top_k = 3, on = 2026-01-02 }\n',
        "b64d35e3a4de0dd97222829135b8fa37",
    ),
    "command": (COMMAND, "59e280c7074c5c070ab64634dc6d1238"),
    "command, all set": (COMMAND + SHARED + "concurrency = 4\n", "c307fc1cbbb12a30e7cedba44493d25c"),
    "openai": (OPENAI + PLAIN, "729fbca2fd1c8f8e91a8116ab7c5ff9e"),
    "openai, all set": (
        OPENAI + SHARED + CHAT + 'api_key_env = "KEY"\nparameters = { top_p = 0.5 }\nunset = ["temperature"]\n',
        "e8c74613f37e3bf9b3620121283dfcb5",
    ),
    "transformers": (TRANSFORMERS + PLAIN, "19fc71ffc3802aa9ac51c3ac2588a961"),
    "transformers, all set": (
        TRANSFORMERS + SHARED + CHAT + 'device = "cuda"\nbatch_size = 2\n',
        "815a28f14f9ccc9d239c7c8aca1dee6a",
    ),
    "core": (CORE, "ec9f097cad57ed0e44e9a214bde6a8d8"),
}


@pytest.fixture
def declared_hash(project, monkeypatch):
    """On a machine that is the same everywhere: its Python, its packages, its variables and its files."""
    project.write("program", "#!/bin/sh\necho '[[3, 12, 0], []]'\n").chmod(0o755)
    for name in ("facts.txt", "model/config.json", "checkout/chat/runtime.py"):
        project.write(name, "{}")
    for package in ("torch", "transformers", "tokenizers"):
        project.write(f"site-packages/{package}-1.dist-info/RECORD", f"{package}/__init__.py,sha256=0,0\n")
    monkeypatch.setattr("lanes.runtimes.transformers.find_spec", lambda name: importlib.util.find_spec("lanes"))
    monkeypatch.setenv("FROZEN_MOOD", "calm")
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def hashed(settings):
        project.configure(f"[tool.lanes.runtimes.mine]\n{settings}")
        runtime, observer = config.load(project.root).runtimes["mine"], Observer(str(project.root), FileDigests())
        observer.sites = [str(project / "site-packages")]
        with monkeypatch.context() as patch:
            patch.setattr(sys, "version_info", (3, 11, 7))
            return packs.version_hash(declared(runtime, observer))

    return hashed


@pytest.mark.parametrize("name", HASHES)
def test_each_kind_keeps_its_declared_hash(declared_hash, name):
    settings, released = HASHES[name]
    assert declared_hash(settings) == released
    assert declared_hash(settings + INERT) == released


def test_a_new_setting_stays_out_of_the_hash_until_it_is_set(declared_hash, monkeypatch):
    kind = openai.KIND
    later = kind._replace(shapes={**kind.shapes, "echo": SWITCH}, defaults={**kind.defaults, "echo": False})
    monkeypatch.setattr(openai, "KIND", later)
    assert declared_hash(OPENAI + PLAIN) == declared_hash(OPENAI + PLAIN + "echo = false") == HASHES["openai"][1]
    assert declared_hash(OPENAI + PLAIN + "echo = true") != HASHES["openai"][1]


def test_a_new_default_counts_as_the_setting_that_it_stands_for(declared_hash):
    assert declared_hash(OPENAI) == declared_hash(OPENAI + "answer_line = true") != HASHES["openai"][1]
    assert declared_hash(OPENAI + "samples = 3") == declared_hash(OPENAI + 'unset = ["temperature"]')
    assert declared_hash(OPENAI + PLAIN + "samples = 3\nunset = []") == HASHES["openai"][1]


KEYS = [
    (["Hello."], 0, "0c45a7a02d861a9c7539e156058ffee5"),
    (["Hello."], 1, "b1fa4e0b0beacae024a251df7c6fbbd9"),
    (['“Zoë”\u2028\n"', "😀"], 0, "36c5ab52a3a66ca5e1ddc4819dcb023b"),
]


@pytest.mark.parametrize(("turns", "sample", "released"), KEYS)
def test_a_request_keeps_its_key(turns, sample, released):
    assert (blobs.FORMAT, key_of(Request(tuple(turns), sample)).hex()) == (1, released)


@pytest.mark.parametrize("gone", ["nothing", "results", "cache/v1/stamps"])
def test_a_released_cache_is_hit_with_nothing_asked(project, gone):
    """Its server is not there and its key is not set, so a miss could only be an error."""
    shutil.copytree(REPOSITORY / "tests/frozen/cache-1", project.root, dirs_exist_ok=True)
    stored = project.evidence()
    shutil.rmtree(project / gone, ignore_errors=True)
    settings = (project / "pyproject.toml").read_text()
    project.write(
        "pyproject.toml", settings.replace('baseline = "unconstrained"', f'baseline = "unconstrained"\n{PLAIN}')
    )
    run = project.doit("score", "pin", "reask=none", env={"FROZEN_MOOD": "calm"})
    assert "Asked 0 conversations; 13 came from the cache." in run.out
    now = project.evidence()
    if gone == "results":  # pins are now written without a comment, and not for a runtime that is not deterministic
        lines = stored["results/SHA256SUMS"].splitlines(keepends=True)[1:]
        stored["results/SHA256SUMS"] = b"".join(line for line in lines if b" tuned/" not in line)
    assert run.calls == [] and now == stored
