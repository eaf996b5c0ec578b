"""The user's tasks in dodo.py work as under plain doit, and ours stay as strict beside them."""

import re

import pytest
from driver import FABRICATION, MINE, REPOSITORY, fabrication_case
from views.written import Views

pytestmark = pytest.mark.slow

BUILD = "build:mine/fabrication_control/v1/public"
CASES = f"cases/{FABRICATION}/public.jsonl"
REPORT = "results/mine/fabrication_control/v1_public.json"

ANY_REPORTER = pytest.mark.parametrize("reporter", [[], ["-r", "zero"]], ids=["our reporter", "another"])

THEIRS = """
from doit import get_var

def task_copy():
    return {"actions": ["cp in.txt out.txt"], "file_dep": ["in.txt"], "targets": ["out.txt"], "clean": True}

def task_docs():
    for name in "ab":
        yield {"name": name, "actions": [f"echo {name}-{get_var('mode')}-{get_var('version')}"]}

def task_find():
    return {"actions": ["echo '%(patterns)s'"], "pos_arg": "patterns"}
"""


def add_tasks(project, text):
    project.write("dodo.py", (REPOSITORY / "dodo.py").read_text() + text)


def task(name, fields):
    return f"\ndef task_{name}():\n    return {fields!r}\n"


@pytest.fixture
def shared(small):
    add_tasks(small, THEIRS)
    small.write("in.txt", "one")
    return small


def test_their_tasks_print_and_exit_as_they_do_without_lanes(shared):
    def session():
        shared.write("in.txt", "one")
        commands = ["copy", "copy", "forget copy", "copy", "ignore copy", "copy", "forget copy", "clean copy"]
        commands += ["info copy", "docs:* mode=fast", "find *.md", "fail", "-n 2 -P process docs:a"]
        runs = [shared.run("doit", *words.split(), code=None) for words in commands]
        runs[-1].out = sorted(runs[-1].out.splitlines())  # two processes write it
        return [(run.code, run.out) for run in runs]

    theirs = THEIRS + task("fail", {"actions": ["exit 3"]})
    shared.write("dodo.py", "DOIT_CONFIG = {'verbosity': 2}\n" + theirs)
    plain = session()
    assert plain[:2] == [(0, ".  copy\n"), (0, "-- copy\n")]
    for path in shared.root.glob(".doit.db*"):
        path.unlink()
    add_tasks(shared, theirs)
    assert session() == plain


def test_their_state_is_where_they_configured_it_and_without_tasks_of_theirs_there_is_none(small):
    small.doit("score", "pin", "verify")
    assert not list(small.root.glob(".doit*")) and not (small / ":memory:").exists()
    add_tasks(small, THEIRS)
    small.write("in.txt", "one")
    small.configure(f'{MINE}\n[tool.doit]\nbackend = "json"\ndep_file = "state.json"')
    small.doit("copy", "gate")
    assert "copy" in (small / "state.json").read_text()


def test_what_doit_has_on_record_never_stands_for_a_report(shared):
    shared.doit("gate")
    shared.bot('return "Yes."')
    assert len(shared.doit(BUILD).calls) == 5 and shared.report()["passed"] is False


@ANY_REPORTER
def test_a_variable_is_theirs_only_beside_a_task_of_theirs(shared, reporter):
    assert "a-fast-None" in shared.doit(*reporter, "docs", "gate", "mode=fast").out
    assert "a-None-1.2" in shared.doit(*reporter, "docs", "version=1.2").out
    assert '"mode"' in shared.doit(*reporter, "gate", "mode=fast", code=2).out
    assert '"mode"' in shared.doit(*reporter, "--single", BUILD, "mode=fast", code=2).out
    assert '"runtime"' in shared.doit(*reporter, "docs", "gate", "runtme=mine", code=2).out
    assert '"1.2"' in shared.doit(*reporter, "docs", "gate", "version=1.2", code=2).out


def test_a_misspelt_variable_cleans_nothing_and_one_of_theirs_is_listed(shared):
    shared.doit()
    shared.doit("clean", "runtme=other", code=2)
    assert shared.report_path().exists() and "copy" in shared.doit("list", "mode=fast").out


@pytest.mark.parametrize(
    "words",
    [
        "gate:*",
        "-r zero gate:*",
        "bild:*",
        "-r zero gaet*",
        "-r zero biuld:*",
        "docs build:other/*",
        "ignore gate",
        f"ignore copy {BUILD}",
    ],
)
def test_ours_are_still_never_left_undone(shared, words):
    assert shared.doit(*words.split(), code=2).calls == []


def test_an_ignore_that_doit_has_on_record_does_not_reach_ours(small):
    small.write("dodo.py", task("gate", {"actions": None}))
    small.doit("ignore", "gate")
    small.write("dodo.py", "from lanes.tasks import task_lanes\n")
    small.bot('return "Yes."')
    small.doit("gate", code=1)
    small.doit("-n", "2", "-P", "thread", "gate", code=1)


@pytest.mark.parametrize("flags", [["-P", "process"], []], ids=["asked for", "without our DOIT_CONFIG"])
def test_ours_refuse_to_run_in_processes_of_doits(small, flags):
    if not flags:
        small.write("dodo.py", "from lanes.tasks import task_lanes\n")
    run = small.run("doit", "-n", "2", *flags, "gate", code=2)
    assert "-P thread" in run.out and run.calls == []


@pytest.mark.parametrize("name", ["lint", "build", "report"])
def test_a_task_with_one_of_our_names_keeps_it_and_ours_moves_aside(small, name):
    add_tasks(small, f"\ndef task_mine():\n    return {{'basename': '{name}', 'actions': ['echo theirs']}}\n")
    run = small.doit(name)
    assert "\ntheirs" in run.out and f"doit lanes:{name}" in run.text and not run.calls
    assert "\ntheirs" not in small.doit(f"lanes:{name}").out
    assert small.doit().last_line.startswith("Gate passed")


@pytest.mark.parametrize("name", ["gate", "verify", "score"])
def test_another_task_never_answers_for_what_ci_runs(small, name):
    add_tasks(small, task(name, {"actions": ["true"]}) + task("ci", {"actions": None, "task_dep": [name]}))
    for asked in (name, "ci"):
        assert f"doit lanes:{name}" in small.doit(asked, code=2).text
    small.doit("-r", "zero", name, code=2)
    small.doit(f"{name}:*", code=2)
    small.doit("pin", f"lanes:{name}")
    small.bot('return "Yes."')
    small.doit(code=1)


def test_a_task_that_is_created_later_keeps_its_name_too(small):
    creator = "def task_later():\n    yield dict(basename='li' + 'nt', actions=['echo theirs'])\n"
    add_tasks(small, f"\nfrom doit import create_after\n\n@create_after(creates=['lint'])\n{creator}")
    assert "\ntheirs" in small.doit("lint").out


def test_a_pattern_that_matches_nothing_fails_where_doit_is_called_from_python(small):
    code = "import sys; from doit.doit_cmd import DoitMain; sys.exit(DoitMain().run(['build:zz*']))"
    assert small.run("python", "-c", code, code=2).calls == []


def test_a_default_task_of_theirs_stays_theirs(small):
    add_tasks(small, "DOIT_CONFIG['default_tasks'].append('lint')" + task("lint", {"actions": ["false"]}))
    assert len(small.doit(code=1).calls) == 5 and small.report()["passed"]


def test_info_shows_what_a_report_depends_on_and_content_decides(small):
    small.write(f"cases/{FABRICATION}/contract.toml", "format = 1")
    small.doit("info", BUILD, code=1)
    small.doit()
    (small / CASES).touch()
    info = small.doit("info", BUILD).text
    targets, inputs = info.partition("targets :")[2].split("'inputs':")
    assert CASES in inputs and "contract.toml" in inputs and REPORT in targets
    (shelf,) = (small / "cache/v1/replies").iterdir()
    (traced,) = re.findall(rf"'runtime version hash': declared {shelf.name}, traced (\w+)", info)
    assert (shelf / f"{traced}.manifest").exists()
    small.write("bot.py", "# edited\n" + (small / "bot.py").read_text())
    assert "bot.py" in small.doit("info", BUILD, code=1).out
    assert len(small.doit(REPORT).calls) == 5


@ANY_REPORTER
def test_their_tasks_can_feed_ours_and_feed_on_ours(small, reporter):
    small.cases("../source", "all", map(fabrication_case, range(7)))
    write = {"actions": [f"cp source/all.jsonl {CASES}"], "file_dep": ["source/all.jsonl"], "targets": [CASES]}
    publish = {"actions": ["lanes cache stats", f"cp {REPORT} published"], "file_dep": [REPORT]}
    add_tasks(small, task("write", write) + task("publish", publish))
    assert len(small.doit(*reporter, "publish", timeout=60).calls) == 7
    assert (small / "published").read_bytes() == (small / REPORT).read_bytes()
    assert small.doit("publish").out == "-- write\n-- publish\n"
    small.doit("ignore", "write")
    assert "doit forget write" in small.doit(*reporter, "gate", code=2).text
    assert small.doit("write").out == "!! write\n"


def test_what_their_task_changes_between_two_of_ours_is_seen(small):
    small.doit()
    add_tasks(small, task("train", {"actions": ["echo \"Bot = lambda: lambda text: 'Yes.'\" > bot.py"]}))
    small.doit("build", "train", "gate", code=1)


def test_a_task_of_theirs_may_write_a_contract_or_a_whole_lane(small):
    contract = 'format = 1\nlike = "answers/v2"\nthresholds.refusal_recall = false\nthresholds.answer_recall.min = '
    small.write("faq/contract.toml", contract + "0")
    small.write("faq/public.csv", "id,question,answer\n1,Who?,Ada\n")
    copy = {"actions": ["mkdir -p cases/faq/v1", "cp faq/* cases/faq/v1"], "file_dep": ["faq/contract.toml"]}
    add_tasks(small, task("generate", {**copy, "targets": ["cases/faq/v1/contract.toml"]}))
    small.doit("generate", "gate")
    assert small.report("faq/v1")["passed"]
    small.write("faq/contract.toml", contract + "0.9")
    assert [small.doit("gate", code=None).code for _ in range(2)] == [1, 1]


def test_a_result_of_ours_is_its_report(small):
    add_tasks(
        small,
        "from doit.tools import result_dep\n"
        "def task_publish():\n    return {'actions': ['true'], 'uptodate': [result_dep('build')]}",
    )
    assert [small.doit("publish").last_line for _ in range(2)] == [".  publish", "-- publish"]
    small.cases(FABRICATION, "public", [fabrication_case(9)])
    small.doit()
    assert small.doit("publish").out == ".  publish\n"


def test_a_dependency_that_is_known_only_later_skips_no_check(small):
    late = "\nfrom doit import create_after\n\n@create_after()" + task("ci", {"actions": None, "task_dep": ["gate"]})
    add_tasks(small, task("write", {"actions": None, "targets": [CASES]}) + late)
    assert len(small.doit("ci").calls) == 5
    assert '"runtime"' in small.doit("ci", "runtme=mine", code=2).out
    small.doit("ignore", "write")
    assert "doit forget write" in small.doit("ci", code=2).out


def test_a_fault_of_ours_stops_only_what_needs_ours(shared):
    add_tasks(shared, THEIRS + task("ship", {"actions": ["touch shipped"], "task_dep": ["build"]}))
    shared.configure(MINE + "timout = 1")
    assert '"timeout"' in shared.doit("copy").out
    for name in ("ship", BUILD):
        assert '"timeout"' in shared.doit(name, code=2).out
    assert not (shared / "shipped").exists()


@ANY_REPORTER
def test_pin_takes_the_last_replies_of_an_unseen_runtime_only_where_nothing_else_needs_them(small, reporter):
    small.bot(top="import os\nos.system('true')")
    add_tasks(small, task("publish", {"actions": None, "file_dep": [REPORT]}))
    small.doit()
    asked = [len(small.doit(*reporter, "pin", *more).calls) for more in ([], ["gate"], ["publish"], [REPORT])]
    assert asked == [0, 5, 5, 5]


@pytest.mark.parametrize(
    "words",
    ["gate runtme=mine", "-n 2 runtme=mine", "-r zero gate lane=none", "gaet gate", "fail gate", "-r zero fail gate"],
)
def test_after_a_gate_that_could_not_run_no_view_shows_the_earlier_pass(small, words):
    small.doit("gate", "report")
    if "fail" in words:
        add_tasks(small, task("fail", {"actions": ["false"]}))
        small.bot('return "Yes."')
    assert small.doit(*words.split(), code=None).code
    assert not (small / "results/summary.md").exists()
    assert Views(small).tone == "error"


def test_their_creators_are_called_once(small):
    add_tasks(
        small,
        "NAMES = iter('ab')\ndef task_docs():\n    yield from ({'name': it, 'actions': ['true']} for it in NAMES)",
    )
    assert small.doit("docs").out == ".  docs:a\n.  docs:b\n"


def test_planning_leaves_the_asking_to_the_build(small):
    assert len(small.doit("plan", "score").calls) == 5
