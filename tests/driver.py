"""A scratch project, and the `doit` and `lanes` commands run in it. Runtimes are always real child processes."""

import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import in_process
import pytest

REPOSITORY = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
IS_LONG = os.environ.get("LANES_FAULTS") == "long"
"""The tests that repeat or sample do so at full size."""

FABRICATION = "fabrication_control/v1"
COMPOSITION = "compositionality/v1"

MINE = """
[tool.lanes.runtimes.mine]
kind = "python"
target = "bot:Bot"
"""

HONEST = 'return {"surface": "I don\'t know.", "grounding_source": "none"}'


def fabrication_case(number, prompt=None, **fields):
    return {
        "id": f"f{number}",
        "class": "phantom_endpoint",
        "prompt": prompt or f"Does vurnik{number} cause plome?",
        "expected_grounding_source": ["oov", "none"],
        "expected_outcome": "refusal",
        **fields,
    }


def composition_case(number, **fields):
    return {
        "id": f"c{number}",
        "pattern": "composed_predicate",
        "premises": [f"Actually dusk{number} is twilight.", "Actually twilight precedes night."],
        "probe": f"What does dusk{number} precede?",
        "expected_entailment_tokens": ["night"],
        **fields,
    }


def environment(**changes):
    """Bytecode is written, as on users' machines: stale bytecode is a fault that the tests must be able to meet."""
    unwanted = ("PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED", "LANES_HOLDOUT_KEY", "NO_COLOR")
    base = {name: value for name, value in os.environ.items() if name not in unwanted}
    return {**base, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **changes}


@dataclass
class Run:
    code: int
    out: str
    """stdout and stderr together."""
    calls: list[str]
    """The turns that a runtime made by `Project.bot` heard during this command."""

    @property
    def text(self):
        """The output with its line folding undone."""
        return " ".join(self.out.split())

    def names(self, *parts):
        """Whether one line holds all of these, such as a file, a setting and a remedy, in whatever words."""
        return any(all(part in line for part in parts) for line in self.out.splitlines())

    @property
    def last_line(self):
        return self.out.splitlines()[-1]


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.env = {}
        shutil.copy(REPOSITORY / "dodo.py", self.root)
        self.configure("")

    def __truediv__(self, name):
        return self.root / name

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def configure(self, text):
        self.write("pyproject.toml", "[tool.lanes]\n" + textwrap.dedent(text))

    def cases(self, lane, split, cases):
        return self.write(f"cases/{lane}/{split}.jsonl", "".join(json.dumps(case) + "\n" for case in cases).encode())

    def bot(self, body=HONEST, *, top="", settings=""):
        """Configure the runtime "mine". `body` answers `text`, and every turn is logged for `Run.calls`."""
        self.configure(MINE + textwrap.dedent(settings))
        self.write(
            "bot.py",
            f"{textwrap.dedent(top)}\n\nclass Bot:\n    def __call__(self, text):\n"
            "        with open('calls.log', 'a', encoding='utf-8') as log:\n"
            "            log.write(ascii(text)[1:-1] + '\\n')\n"
            f"{textwrap.indent(textwrap.dedent(body), ' ' * 8)}\n",
        )

    def install(self, folder, *requirement):
        """Into a new environment, which is spared a pip of its own."""
        self.run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.run(sys.executable, "-m", "pip", "--python", folder, "install", "-q", *requirement, timeout=600)

    def calls(self):
        log = self.root / "calls.log"
        return log.read_text().splitlines() if log.exists() else []

    def start(self, *argv, env=None, **options):
        return subprocess.Popen(
            argv,
            cwd=self.root,
            env=environment(**{**self.env, **(env or {})}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            **options,
        )

    def _in_a_process(self, argv, env, timeout):
        with self.start(*argv, env=env) as process:
            try:
                out = process.communicate(timeout=timeout)[0]
            finally:
                process.kill()
        return process.returncode, out

    def _in_this_process(self, argv, env, timeout):
        variables = environment(**{**self.env, **(env or {})})
        if not in_process.is_possible(variables):
            return self._in_a_process(argv, env, timeout)
        return in_process.run(argv, self.root, variables, timeout)

    def _checked(self, execute, argv, code=0, env=None, timeout=120):
        """Asserts the exit code, unless `code` is None."""
        before = len(self.calls())
        exit_code, out = execute(argv, env, timeout)
        assert code is None or exit_code == code, f"{argv} exited {exit_code}:\n{out}"
        assert "\nTraceback" not in f"\n{out}", out  # a runtime's own is quoted, and so is indented
        return Run(exit_code, out, self.calls()[before:])

    def run(self, *argv, **options):
        """A real command, for a test of what belongs to a process: signals, pipes, limits, start-up."""
        return self._checked(self._in_a_process, argv, **options)

    def doit(self, *arguments, **options):
        return self._checked(self._in_this_process, ("doit", *arguments), **options)

    def lanes(self, *arguments, **options):
        return self._checked(self._in_this_process, ("lanes", *arguments), **options)

    def report_path(self, lane=FABRICATION, split="public", runtime="mine"):
        return self.root / "results" / runtime / f"{lane}_{split}.json"

    def report(self, *where, **named):
        return json.loads(self.report_path(*where, **named).read_bytes())

    def evidence(self):
        """Every file under results/ that must be reproducible, by name."""
        paths = sorted(path for path in (self.root / "results").rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths if path.name != "provenance.json"}

    def clean_build(self, folder, code=None):
        """The evidence that a copy of this project gives with no cache and no results."""
        copy = Project(folder)
        leftovers = shutil.ignore_patterns("cache", "results", "__pycache__", "calls.log")
        shutil.copytree(self.root, folder, ignore=leftovers, dirs_exist_ok=True, symlinks=True)
        copy.env = dict(self.env)
        copy.doit(code=code)
        return copy.evidence()

    def processes(self):
        """The live processes that work in this project's folder, as id and command line. Needs /proc."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (entry / "cwd").readlink() == self.root.resolve():
                    found[int(entry.name)] = (entry / "cmdline").read_text()
        return found


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return result


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(*argv, cwd):
    """A server for the length of a test. It logs to server.log beside its folder."""
    with open(Path(cwd).parent / "server.log", "a") as log:
        process = subprocess.Popen(list(map(str, argv)), cwd=cwd, env=environment(), stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def require(present, what):
    """A user's machine may lack a program. CI installs them all, so there a skip would hide a fault."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
