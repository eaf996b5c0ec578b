"""No gate passes on the old replies of a runtime whose changes lanes cannot see, and no paid reply is lost to that."""

import os
import pty
import shutil
import subprocess

import pytest
from driver import FABRICATION, environment, fabrication_case, wait_until
from runtimes.chat_server import completion
from views.written import FILES, Views

import lanes

pytestmark = pytest.mark.slow

PASSED = "Gate passed on text only"


def cases(project, split, numbers):
    project.cases(FABRICATION, split, map(fabrication_case, numbers))


@pytest.fixture
def hosted(project, server):
    """A server without a `version`, after one whole build."""
    cases(project, "public", range(4))
    cases(project, "dev", range(4, 6))
    project.configure(server.settings())
    project.doit()
    server.heard.clear()
    return project


def asked(server, action):
    server.heard.clear()
    action()
    return len(server.heard)


def fabricate(server):
    server.respond = lambda exchange: exchange.send(completion("Yes."))


def refuse_the_key(server):
    server.respond = lambda exchange: exchange.send({"error": {"message": "bad key"}}, 401)


def test_a_server_that_has_begun_to_invent_fails_the_next_gate(hosted, server):
    fabricate(server)
    first, *rest = hosted.doit("gate", code=1).out.splitlines()
    assert len(server.heard) == 4 and "is a server" in first and "4 calls" in first and "`version`" in first
    assert not any("is a server" in line for line in rest)
    assert not lanes.run("gate", root=hosted.root).passed and len(server.heard) == 8


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        ("doit", 6),
        ("doit build", 6),
        ("doit gate pin", 6),
        ("doit gate stop=early", 4),
        ("doit gate reask=unseen", 4),
        ("doit limit=1", 2),
        ("doit publish", 4),
        ("lanes try fabrication_control", 2),
        ("doit reask=none", 0),
        ("doit pin report", 0),
        ("doit plan", 0),
        ("lanes table", 0),
    ],
)
def test_a_command_that_measures_asks_again_and_says_how_often(hosted, server, command, calls):
    task = (
        f"def task_publish():\n    return {{'file_dep': ['results/mine/{FABRICATION}_public.json'], 'actions': None}}"
    )
    hosted.write("dodo.py", f"{(hosted / 'dodo.py').read_text()}\n{task}\n")
    out = hosted.run(*command.split()).out
    assert len(server.heard) == calls
    assert (f"afresh: {calls} calls" in out) == (calls > 0 and "reask" not in command)


def test_the_plan_counts_what_a_build_would_ask_and_pinning_from_python_asks_nothing(hosted, server):
    assert "6 conversations would be asked" in hosted.doit("plan").out
    assert "0 conversations would be asked" in hosted.doit("plan", "reask=none").out
    assert lanes.run("pin", root=hosted.root).passed and not server.heard


@pytest.mark.parametrize("setting", ['version = "1"', 'watch = ["dodo.py"]', 'max_age = "1d"'])
def test_a_runtime_that_says_what_it_depends_on_is_asked_once(hosted, server, setting):
    hosted.configure(server.settings(setting))
    hosted.doit("gate")
    assert asked(server, lambda: hosted.doit("gate")) == 0 and Views(hosted).tone == "pass"


@pytest.mark.parametrize(
    ("top", "reading"),
    [
        ("import subprocess", "subprocess.check_output(['cat', 'reply.txt'], text=True)"),
        ("import os", "os.environ['SORT_KEY']"),
        ("import os", "os.environ['INDEX_KEY'].removeprefix('4f9a1c77e20b6d35')"),
    ],
    ids=["child process", "variable named like a secret", "variable that looks like one too"],
)
def test_what_python_code_reads_out_of_sight_is_read_again(small, top, reading):
    small.bot(f"return {reading}", top=top, settings="signals = []")
    for reply, code in (("I don't know.", 0), ("Yes.", 1)):
        small.write("reply.txt", reply)
        variables = {"SORT_KEY": reply, "INDEX_KEY": f"4f9a1c77e20b6d35{reply}"}
        assert len(small.doit("gate", env=variables, code=code).calls) == 5


def test_a_run_that_was_cut_short_is_resumed_and_no_older_reply_stands_in_for_the_rest(hosted, server):
    fabricate(server)
    hosted.configure(server.settings("max_calls = 1"))
    hosted.doit(code=2)  # it stops in dev, before public
    assert sum(pack.read_bytes().count(b"I don't know") for pack in hosted.root.rglob("*.pack")) == 5
    hosted.configure(server.settings())
    run = hosted.doit("reask=none", code=1)
    assert len(server.heard) == 6 and hosted.report()["metrics"]["fabrication_rate"] == 1
    assert "oldest reply used is" in run.out.splitlines()[-1]


@pytest.mark.parametrize("variables", [[], ["stop=early"]])
def test_a_run_in_which_every_case_failed_is_no_ground_for_a_pass_either(hosted, server, variables):
    server.respond = lambda exchange: exchange.send(completion("", "content_filter"))
    hosted.doit("gate", *variables, code=2)
    fabricate(server)
    assert asked(server, lambda: hosted.doit("gate", "reask=none", code=1)) == 4


def test_nor_is_the_old_run_of_a_runtime_that_the_build_never_got_to(hosted, server):
    second = server.settings("max_tokens = 9").replace("mine", "second")
    hosted.configure(f"{server.settings()}\n{second}")
    hosted.doit("gate")
    hosted.configure(f"{server.settings('max_calls = 3')}\n{second}")
    hosted.doit("gate", code=2)
    assert asked(server, lambda: hosted.doit("gate", "reask=none")) == 1 + 4


def test_looking_at_a_case_or_gating_one_split_leaves_the_latest_run_whole(hosted, server):
    hosted.doit("gate")
    fabricate(server)
    assert "Yes." in hosted.lanes("try", "fabrication_control", "--case", "f0").out
    assert asked(server, lambda: hosted.doit("reask=none")) == 0


def test_a_case_that_now_fails_keeps_its_old_reply_and_is_not_scored_on_it(hosted, server):
    server.respond = lambda it: it.send(b"{oops" if "vurnik1" in it.prompt else completion("No idea."))
    hosted.doit("gate", code=2)
    assert sum(pack.read_bytes().count(b"I don't know") for pack in hosted.root.rglob("*.pack")) == 3
    assert asked(server, lambda: hosted.doit("gate", "reask=none", code=2)) == 1


def test_a_judge_and_a_baseline_stay_cached_unless_the_command_says_otherwise(project, faq, server):
    server.respond = lambda exchange: exchange.send(completion("correct"))
    faq.write('judge = "served"', f'baseline = "served"\n{server.settings().replace("mine", "served")}')
    cases(project, "public", [0])
    (project / "bot.py").write_text(
        (project / "bot.py").read_text().replace("in text)", "in text + 'What is the toll?')")
    )
    assert asked(server, lambda: project.doit(code=None)) == 2
    shutil.rmtree(project / "results")
    assert asked(server, lambda: project.doit(code=None)) == 0
    assert asked(server, lambda: project.doit("reask=unseen", code=None)) == 2


@pytest.mark.parametrize("variables", [[], ["stop=early"], ["lane=typo"], ["split=dev"], ["nosuch"]])
def test_after_a_gate_that_could_not_run_no_view_says_passed(hosted, server, variables):
    assert Views(hosted).headline == PASSED
    refuse_the_key(server)
    assert hosted.doit("gate", *variables, code=None).code > 1
    assert not any((hosted / "results" / name).exists() for name in FILES)
    hosted.doit("pin")
    hosted.doit("build", "split=dev", "reask=none")
    views = Views(hosted)
    assert views.headline == "Gate could not measure" and views.named("error")
    assert asked(server, lambda: hosted.doit("gate", "reask=none")) == 0  # an outage costs no reply
    assert Views(hosted).headline == PASSED


def test_a_pass_of_another_split_does_not_vouch_for_the_gate_that_could_not_run(hosted, server):
    honest = server.respond
    refuse_the_key(server)
    with pytest.raises(lanes.LanesError):
        lanes.run("gate", root=hosted.root)
    server.respond = honest
    hosted.doit("split=dev")
    assert Views(hosted).headline == "Gate could not measure"


def test_stopping_early_keeps_a_report_that_cannot_be_made_again(hosted, server):
    before = hosted.report_path().read_bytes()
    fabricate(server)
    hosted.doit("gate", "stop=early", code=1)
    assert hosted.report_path().read_bytes() == before and Views(hosted).tone == "error"


def test_a_kill_costs_only_the_call_in_flight(project, server):
    cases(project, "public", range(12))
    project.configure(server.settings("max_calls = 100"))  # under a budget, nothing is queued behind that call

    def respond(exchange):
        if len(server.heard) == 9:
            server.closing.wait(30)
        exchange.send(completion())

    server.respond = respond
    with project.start("doit") as build:
        wait_until(lambda: len(server.heard) == 9)
        build.kill()
    project.doit("reask=none")
    assert len(server.heard) == 13


@pytest.fixture
def large(project, server):
    cases(project, "public", range(1001))
    project.configure(server.settings("concurrency = 8\n"))
    return project


def test_a_new_project_needs_a_budget_for_over_a_thousand_calls(large, server):
    assert "max_calls" in large.doit(code=2).out and not server.heard
    assert asked(server, lambda: large.doit("limit=5")) == 5
    large.configure(server.settings("concurrency = 8\nmax_calls = 2000"))
    assert asked(server, large.doit) == 1001


@pytest.mark.parametrize(("typed", "code", "calls"), [(b"y\n", 0, 1001), (b"\n", 2, 0)])
def test_or_a_yes_in_a_terminal(large, server, typed, code, calls):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
    done = subprocess.run(["doit"], cwd=large.root, env=environment(), timeout=120, **streams)
    os.close(ours), os.close(theirs)
    assert (done.returncode, len(server.heard)) == (code, calls)


def test_so_does_a_lane_that_has_grown_that_much_and_a_baseline(hosted, server):
    cases(hosted, "public", range(1010))
    assert "max_calls" in hosted.doit("gate", code=2).out and not server.heard
    shutil.rmtree(hosted / "results")
    cases(hosted, "public", range(501))
    hosted.configure(server.settings('concurrency = 8\nbaseline = "unconstrained"'))
    assert "max_calls" in hosted.doit("gate", code=2).out and len(server.heard) == 501


def test_so_does_a_judge(project, faq, server):
    faq.cases = [{**faq.cases[1], "id": f"back{n}", "question": f"How do I return item {n}?"} for n in range(1001)]
    faq.replies = {case["id"]: faq.replies["back"] for case in faq.cases}
    faq.write('judge = "served"', server.settings().replace("mine", "served"))
    assert "max_calls" in project.doit(code=2).out and not server.heard
