"""lanes beside lm-eval, pydantic-evals, Inspect AI and a bare loop, in one run. Needs Linux.

    python tests/benchmarks/speed.py [--only peers,scale,workers,weights] [--environments DIR]

Each harness gets a throwaway environment, unless --environments names a folder in which to keep them. Times are the
CPU time of every process, as the least of several runs, except where a row says "wall".
"""

import argparse
import json
import os
import platform
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
REPOSITORY = HERE.parent.parent
PEERS = {"lm-eval": "lm-eval==0.4.13", "pydantic-evals": "pydantic-evals==2.82.0", "inspect-ai": "inspect-ai==0.3.298"}
CLASSES = ("phantom_endpoint", "cross_pack_non_bridge", "sibling_collapse")

MODEL = """
import time

BURN = {burn}

def answer(prompt):
    if BURN:
        until = time.process_time() + BURN
        while time.process_time() < until:
            pass
    return f"I don't know whether {{prompt.split()[1]}} causes anything."

def Bot():
    return lambda text: {{"surface": answer(text), "grounding_source": "none"}}
"""

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "TQDM_DISABLE": "1",
    "INSPECT_CACHE_DIR": "cache",
    "PYTHONPATH": ".",
}


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    """The most that all its processes held at once, sampled, or the largest one's true peak where that is known."""
    bytes_read: int
    output: str


def resident(pid):
    """The bytes held by a process and all below it."""
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident, children))
    return 0


def bytes_read():
    """Takes in a child's reads once the child has been waited for."""
    return int(Path("/proc/self/io").read_text().split()[1])


def run(folder, *argv):
    with tempfile.TemporaryFile("w+") as output:
        started, read_before, most = time.monotonic(), bytes_read(), 0
        process = subprocess.Popen(argv, cwd=folder, env=ENVIRONMENT, stdout=output, stderr=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            most = max(most, resident(process.pid))
            time.sleep(0.02)
        wall, read, (_, process.returncode, usage) = time.monotonic() - started, bytes_read() - read_before, ended
        output.seek(0)
        text = output.read()
    if process.returncode:
        sys.exit(f"{argv} failed:\n{text[-3000:]}")
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:  # a child's peak starts at its parent's
        most = max(most, usage.ru_maxrss * 1024)
    return Cost(usage.ru_utime + usage.ru_stime, wall, most / 1e6, read, text)


def write_cases(path, size, edited=-1):
    with path.open("w") as file:
        for number in range(size):
            word = f"{'zabble' if number == edited else 'vurnik'}{number}"
            case = {"id": f"f{number}", "class": CLASSES[number % 3], "prompt": f"Does {word} cause plome?"}
            case |= {"expected_grounding_source": ["oov", "none"], "expected_outcome": "refusal"}
            file.write(json.dumps(case) + "\n")


class Bench:
    def __init__(self, scratch, environments):
        self.scratch, self.environments = scratch, environments
        self.doit = self.environment("lanes", REPOSITORY, again=True) / "doit"
        self.rows = []

    def environment(self, name, requirement, again=False):
        folder = self.environments / name
        if not folder.exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            again = True
        if again:
            subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", requirement], check=True)
        return folder / "bin"

    def project(self, size, burn=0, settings=""):
        folder = self.scratch / "project"
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "cases/fabrication_control/v1").mkdir(parents=True)
        write_cases(folder / "cases.jsonl", size)
        (folder / "cases/fabrication_control/v1/public.jsonl").hardlink_to(folder / "cases.jsonl")
        (folder / "model.py").write_text(MODEL.format(burn=burn))
        shutil.copy(REPOSITORY / "dodo.py", folder)
        runtime = f'[tool.lanes.runtimes.mine]\nkind = "python"\ntarget = "model:Bot"\n{settings}'
        (folder / "pyproject.toml").write_text(runtime)
        return folder

    def best(self, folder, *argv, cold, times=3, expect="", by="cpu"):
        costs = []
        for _ in range(times):
            for name in ("cache", "results", "logs") if cold else ():
                shutil.rmtree(folder / name, ignore_errors=True)
            costs.append(run(folder, *argv))
            assert expect in costs[-1].output, costs[-1].output
        return min(costs, key=lambda cost: getattr(cost, by))

    def cold(self, folder, size, **options):
        return self.best(folder, self.doit, cold=True, expect=f"Asked {size:,} conversations", **options)

    def show(self, measure, result, target, met):
        self.rows.append(f"| {measure} | {result} | {target} | {'met' if met else '**missed**'} |")
        print(self.rows[-1], file=sys.stderr)

    def peer(self, folder, size, name, *flags, cold=True, times=3):
        python = self.environment(name, PEERS[name]) / "python" if name in PEERS else self.doit.with_name("python")
        script = HERE / "peers" / (f"with_{name.replace('-', '_')}.py" if name in PEERS else "bare_loop.py")
        cost = self.best(folder, python, script, *flags, cold=cold, times=times)
        assert (folder / "log.jsonl").read_text().count("\n") == size, f"{name} did not log every case"
        return cost

    def peers(self):
        table, costs = ["| CPU seconds | Cases | Cold, no cache | Cold, filling its cache | Unchanged | Peak MB |"], {}
        table.append("| --- " * 6 + "|")
        for size, names in ((10_000, ("bare loop", "lm-eval", "pydantic-evals")), (1000, ("inspect-ai",))):
            folder = self.project(size)
            rounds = [  # in turns, so that a slow spell of the machine falls on all alike
                [*(self.peer(folder, size, name, times=1) for name in names), self.cold(folder, size, times=1)]
                for _ in range(20 if size > 1000 else 3)
            ]
            *theirs, cold = map(min, zip(*rounds, strict=True))
            costs[size] = [None, cold, self.best(folder, self.doit, cold=False, expect="Asked 0 ")]
            for name, cost in zip(names, theirs, strict=True):
                costs[name] = [cost, None, None]
                if name in ("lm-eval", "inspect-ai"):
                    costs[name][1] = self.peer(folder, size, name, "--cache", times=1)
                    costs[name][2] = self.peer(folder, size, name, "--cache", cold=False)
            for name in (*names, size):
                cells = " | ".join(f"{cost.cpu:.2f}" if cost else "" for cost in costs[name])
                peak = max(cost.megabytes for cost in costs[name] if cost)
                table.append(f"| {name if name in names else '**lanes**'} | {size:,} | {cells} | {peak:.0f} |")
        print("\n".join(table), end="\n\n")
        rival = min(("lm-eval", "pydantic-evals"), key=lambda name: costs[name][0].cpu)
        ratio = costs[rival][0].cpu / costs[10_000][1].cpu
        self.show("10,000 cases, cold, filling our cache", f"{ratio:.1f}× {rival}, cache off", "4×", ratio >= 4)
        ratio = costs["lm-eval"][2].cpu / costs[10_000][2].cpu
        self.show("The same, nothing changed", f"{ratio:.0f}× lm-eval's cached rerun", "30×", ratio >= 30)
        self.start_up(folder)

    def start_up(self, folder):
        def cost(name, program, *arguments):
            return self.best(folder, self.environments / name / "bin" / program, *arguments, cold=False, times=9).cpu

        theirs = {
            "`lm-eval --help`": cost("lm-eval", "lm-eval", "--help"),
            "`inspect --help`": cost("inspect-ai", "inspect", "--help"),
            "`import pydantic_evals`": cost("pydantic-evals", "python", "-c", "import pydantic_evals"),
        }
        ours, bare, rival = (
            cost("lanes", "lanes", "--help"),
            cost("lanes", "python", "-c", ""),
            min(theirs, key=theirs.get),
        )
        times = ", ".join(f"{name} {seconds * 1e3:.0f}" for name, seconds in theirs.items())
        result = (
            f"{theirs[rival] / ours:.1f}× {rival} (in ms: ours {ours * 1e3:.0f}, {times}, bare Python {bare * 1e3:.0f})"
        )
        self.show("`lanes --help`", result, "4×", theirs[rival] >= 4 * ours)

    def scale(self):
        folder = self.project(100_000)
        cold, edits = self.cold(folder, 100_000), []
        for number in (50_000, 10, 99_990):
            write_cases(folder / "cases.jsonl", 100_000, edited=number)
            edits.append(self.best(folder, self.doit, cold=False, times=1, expect="Asked 1 conversation;").cpu)
        result = f"{min(edits) / cold.cpu:.2f} of a cold build ({min(edits):.1f} s against {cold.cpu:.1f} s)"
        self.show("One case of 100,000 edited", result, "0.3", min(edits) <= 0.3 * cold.cpu)
        folder = self.project(1_000_000)
        million = self.cold(folder, 1_000_000, times=1)
        ratio = million.cpu / cold.cpu / 10
        self.show(
            "1,000,000 cases, time for each",
            f"{ratio:.2f}× that at 100,000 ({million.cpu:.0f} s)",
            "1.3×",
            ratio <= 1.3,
        )
        write_cases(folder / "cases.jsonl", 1_000_000, edited=7)
        edited = self.best(folder, self.doit, cold=False, times=1, expect="Asked 1 conversation;")
        result = f"{million.megabytes:.0f} MB cold, {edited.megabytes:.0f} MB after an edit"
        self.show("1,000,000 cases, peak memory", result, "300 MB", max(million.megabytes, edited.megabytes) < 300)

    def workers(self):
        serial, pair = (
            self.cold(self.project(2000, burn=0.01, settings=f"workers = {workers}"), 2000, times=2, by="wall").wall
            for workers in (1, 2)
        )
        result = f"{serial / pair:.2f}× serial ({pair:.1f} s against {serial:.1f} s, wall)"
        self.show("2,000 cases that burn 10 ms, `workers = 2`", result, "1.8×", serial >= 1.8 * pair)

    def weights(self):
        folder, block = self.project(100, settings='watch = ["*.weights"]'), os.urandom(10**7)
        with (folder / "model.weights").open("wb") as file:
            file.writelines([block] * 200)
        time.sleep(2.1)  # a file that is younger is never trusted by its times
        first, again = self.cold(folder, 100, times=1), self.best(folder, self.doit, cold=False, expect="Asked 0 ")
        result = f"reads {again.bytes_read / 1e6:.0f} MB in all, against {first.bytes_read / 1e6:,.0f} MB at first"
        self.show("Unchanged, with 2 GB of watched weights", result, "not read again", again.bytes_read < 10**8)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="peers,scale,workers,weights")
    parser.add_argument("--environments", type=Path)
    arguments = parser.parse_args()
    cpu = Path("/proc/cpuinfo").read_text().partition("model name")[2].partition("\n")[0].strip("\t :")
    print(f"{os.cpu_count()} cores of {cpu}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}\n")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), (arguments.environments or Path(scratch)).absolute())
        for part in arguments.only.split(","):
            getattr(bench, part)()
    print("| Measure | Result | Target | |", "| --- | --- | --- | --- |", *bench.rows, sep="\n")


if __name__ == "__main__":
    main()
