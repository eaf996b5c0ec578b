"""The `command` kind: whatever the program does, the build goes on and keeps every good reply."""

import shutil
import sys
import textwrap

import pytest
from driver import COMPOSITION, FABRICATION, REPOSITORY, composition_case, fabrication_case, require
from manual.pages import shown

pytestmark = pytest.mark.slow

PROGRAM = """\
#!{python} -Su
import json, os, subprocess, sys, time
for line in sys.stdin:
    request = json.loads(line)
    id, (text,) = request["id"], request["turns"]
    with open("calls.log", "a") as log:
        log.write(text + "\\n")
{body}
    print(json.dumps({{"id": id, "turns": ["I don't know."]}}))
"""


def program(project, body="", command='["./bot"]', settings='version = "1"'):
    project.write("bot", PROGRAM.format(python=sys.executable, body=textwrap.indent(body, "    "))).chmod(0o755)
    project.configure(f'[tool.lanes.runtimes.mine]\nkind = "command"\ncommand = {command}\nsignals = []\n{settings}')


def test_the_example_runs_as_the_docs_configure_it(project):
    require(shutil.which("node"), "node")
    shutil.copy(REPOSITORY / "docs/examples/bot.js", project.root)
    project.configure(shown("docs/connect-your-assistant.md", 'kind = "command"'))
    project.cases(FABRICATION, "public", [fabrication_case(1, "Does vürnik\u2028cause plome?")])
    project.cases(COMPOSITION, "public", [composition_case(1, probe="What comes with night?")])
    project.doit()
    assert project.report(COMPOSITION)["metrics"]["all_pass_rate"] == 1


@pytest.mark.parametrize("concurrency", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_each_fault_costs_one_conversation_and_only_those_are_asked_again(project, concurrency):
    faults = {
        "exit": ("subprocess.Popen(['sleep', '60']); sys.exit('last words')", "exception"),
        "error": ("print(json.dumps({'id': id, 'error': 'no index'})); continue", "exception"),
        "hang": ("time.sleep(60)", "timeout"),
        "half": ("print('{\"id\": ', end=''); sys.exit()", "protocol"),
        "invalid": ("print('loading...'); continue", "protocol"),
        "id": ("id = 'other'", "protocol"),
        "count": ("print(json.dumps({'id': id, 'turns': []})); continue", "protocol"),
        "flood": ("sys.stderr.write('noise\\n' * 2_000_000)", None),
        "torrent": ("[sys.stderr.write('noise\\n' * 1000) for _ in range(10**7)]", "timeout"),
    }
    body = "\n".join(f"if text == {name!r} and os.path.exists('ill'): {code}" for name, (code, _) in faults.items())
    program(project, body, settings=f'version = "1"\ntimeout = 1\nconcurrency = {concurrency}')
    prompts = [prompt for name in faults for prompt in (f"fine {name}", name)]
    project.cases(FABRICATION, "public", [fabrication_case(prompt, prompt) for prompt in prompts])
    project.write("ill", "")
    out = project.doit(code=2).out
    failed = {name: word for name, (_, word) in faults.items() if word}
    assert {row["id"][1:]: row["error"] for row in project.report()["cases"] if row["error"]} == failed
    assert "last words" in out + (project / "results/mine/provenance.json").read_text() and len(out) < 10_000
    assert not project.processes()
    (project / "ill").unlink()
    assert sorted(project.doit().calls) == sorted(failed)


def test_the_version_covers_the_program_its_file_arguments_and_watch(small):
    program(small, command='["./bot", "a.txt", "--facts=b.txt", ""]', settings='watch = ["src/**"]')
    inputs = [small / "bot", *(small.write(name, "") for name in ("a.txt", "b.txt", "src/c.txt"))]
    small.doit()
    small.write("README.md", "")
    assert small.doit().calls == [] and len(small.calls()) == 5
    for path in inputs:
        before = path.read_text()
        path.write_text(f"{before}#")
        assert "5 conversations would be asked" in small.doit("plan").text, path
        path.write_text(before)


def test_a_miswired_command_says_what_is_wrong(small):
    program(small, settings="")
    assert "cannot see what a command reads" in small.doit(code=2).text
    program(small, command='["no-such-program"]')
    assert "cannot start no-such-program" in small.doit(code=2).text
    small.cases(FABRICATION, "public", map(fabrication_case, range(100)))
    program(small, command='["sh", "-c", "echo no licence >&2"]')
    out = small.doit(code=2).text
    assert "never answered" in out and "no licence" in out
