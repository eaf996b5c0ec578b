"""Times `lanes history` and `doit report` over many commits, against git's own reading of the same reports.

    python tests/benchmarks/history.py [COMMITS [CASES]]

Every commit changes the report, which is the worst case. Times are the CPU seconds of all processes.
"""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent))

from driver import FABRICATION, Project, fabrication_case

BOT = """
wrong = int(open("wrong.txt").read())
said = "Yes, it does." if int(text.split()[1].removeprefix("vurnik")) < wrong else "I don't know."
return {"surface": said + " That is all that the pages say about it." * 10, "grounding_source": "none"}
"""
BARE = "git log --raw --no-abbrev --format= | cut -d ' ' -f 4 | git cat-file --batch --buffer > /dev/null"


def commit_many(project, commits, versions):
    """Each is one of the versions with a reply reworded, so that git holds as many reports as commits."""
    name = project.report_path().relative_to(project.root)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=project.root, stdin=subprocess.PIPE) as git:
        for number in range(commits):
            report = versions[number % len(versions)].replace(b"That is all", b"That is %d" % number, 1)
            git.stdin.write(b"commit refs/heads/main\ncommitter A <a@example.invalid> %d +0000\n" % (number * 3600))
            git.stdin.write(b"data 6\nChange\nM 644 inline %b\ndata %d\n%b\n" % (bytes(name), len(report), report))
    project.run("git", "gc", "-q", timeout=1800)


def seconds(project, *argv):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    project.run(*argv, timeout=600)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(commits=1000, cases=400):
    with TemporaryDirectory() as folder:
        project, versions = Project(folder), []
        project.cases(FABRICATION, "public", map(fabrication_case, range(cases)))
        project.bot(BOT)
        for wrong in (0, 3, 1, 20, 7):
            project.write("wrong.txt", str(wrong))
            project.run("doit", code=None)
            versions.append(project.report_path().read_bytes())
        project.run("git", "init", "-q", "-b", "main")
        commit_many(project, commits, versions)
        print(f"{commits:,} commits, each with a report of {cases:,} cases and {len(versions[0]) / 1e6:.2f} MB")
        bare = seconds(project, "sh", "-c", BARE)
        print(f"{'git alone':<32}{bare:6.2f} s")
        for command in ("lanes history", "lanes history --case f2", "doit report", "doit report against=main~1"):
            took = seconds(project, *command.split())
            print(f"{command:<32}{took:6.2f} s {took / bare:5.1f}x")
        print(f"The page has {(project / 'results/report.html').stat().st_size / 1e6:.2f} MB.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
