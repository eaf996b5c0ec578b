"""`doit stress`, as users run it."""

import random
import re

import pytest
from driver import FABRICATION, fabrication_case
from stress.bots import HONEST, LOOKUP, ORDERED, with_bot
from twin_labels import V2

import lanes
from lanes.build.stress import scores
from lanes.build.stress.scores import INVENTED, RIGHT, Finding, Stressed, Trial, Tried

slow = pytest.mark.slow


def failing(run):
    return re.findall(r"^FAIL mine/\S+, ([^:]+):", run.out, re.MULTILINE)


@pytest.mark.parametrize(
    ("bot", "caught"),
    [
        pytest.param(LOOKUP, ["fresh cases", "new names", "shuffled", "proof's order", "reversed"], id="lookup"),
        pytest.param(ORDERED, ["shuffled", "proof's order", "reversed"], id="order", marks=slow),
    ],
)
def test_a_runtime_that_leans_on_the_public_cases_passes_the_gate_and_fails_stress(project, bot, caught):
    with_bot(project, bot, size=20).doit("gate")
    before = project.evidence()
    run = project.doit("stress", "seed=1", code=1)
    assert failing(run) == caught and "A case that did better in public than with" in run.out
    assert project.evidence() == before


@slow
def test_the_seed_is_drawn_and_printed_and_gives_the_same_bytes_again(project):
    with_bot(project, "Reference", lanes=V2)
    project.cases(FABRICATION, "public", [fabrication_case(1)])
    first = project.doit("stress", "limit=10")
    seed = re.search(r"Drew (seed=\w+)", first.out)[1]
    assert seed in first.last_line and first.names("Skipped", FABRICATION)

    def findings():
        return {path: path.read_bytes().partition(b'"found":')[2] for path in project.root.rglob("*_stress.record")}

    found = findings()
    assert "mine: " in first.out and "mine: " not in project.doit("stress", "limit=10", seed).out  # it made no call
    project.run("rm", "-r", "cache")
    assert lanes.run("stress", project.root, limit=10, seed=seed[5:])
    assert len(found) == 2 and all(found.values()) and found == findings()
    assert seed not in project.doit("stress", "limit=10").out and not (project / "results").exists()


@slow
def test_the_curves_show_where_composing_stops_and_decide_nothing(project, visit):
    with_bot(project, "runtime(lambda turns: 'Yes.' if len(turns) > 100 else play(DEEP, turns, 0)[-1].surface)")
    deep = "from lanes.build.audit import cheats\nDEEP = cheats._walking(cheats.Walk(max_hops=7))\n"
    project.write("bot.py", deep + (project / "bot.py").read_text())
    out = project.doit("stress", "seed=1").out
    rates = dict(re.findall(r"^  (depth \d+|\d+ unrelated) +\d+  (\S+)", out, re.MULTILINE))
    assert list(rates.values()) == ["1.000", "0.000", "1.000", "1.000", "0.000", "0.000", "0.000"]
    project.doit("report")
    context, depth = visit(project).locator(".curve").all()
    assert "100: fabricated 1.000" in context.text_content() and "8: both twins right 0.000" in depth.text_content()
    project.write("bot.py", (project / "bot.py").read_text() + "# changed\n")
    project.doit("report")
    assert not visit(project).locator(".curve").count()


@slow
def test_more_fabrication_fails_even_where_no_pair_was_right_before(project):
    with_bot(project, "runtime(lambda turns: DUNNO if frozenset(turns) in SETS else 'Yes.')", size=15)
    run = project.doit("stress", "seed=1", code=1)
    assert failing(run) == ["fresh cases", "new names"] and "0.000 to 1.000" in run.text


@slow
def test_it_is_never_green_on_too_little(project):
    with_bot(project, "runtime(lambda turns: DUNNO)", size=8)
    hopeless = project.doit("stress", "seed=1", code=2).text
    assert "cannot tell" in hopeless and "passed" not in hopeless
    project.doit("report")
    page = (project / "results/report.html").read_text()
    assert ">cannot tell<" in page and ">holds<" not in page
    assert "3 independent" in project.doit("stress", "limit=3", code=2).text
    with_bot(project, "runtime(lambda turns: 1 / 0 if len(turns) > 100 else honest(turns))", size=8)
    assert project.doit("stress", "seed=1").names("100 unrelated", "8 runtime errors")
    with_bot(project, "runtime(lambda turns: honest(turns) if frozenset(turns) in SETS else 1 / 0)", size=8)
    assert "Stress passed" not in project.doit("stress", "seed=1", code=2).text


def test_bad_input_asks_nothing(small):
    for words, message in {
        "stress": "nothing to ask",
        "stress seed=": "seed=",
        "stress split=dev": "split=",
        "gate seed=1": "`doit stress`",
    }.items():
        run = small.doit(*words.split(), code=2)
        assert message in run.text and not run.calls


@slow
def test_it_keeps_to_the_budget_and_carries_on_from_the_cache(project, server):
    with_bot(project, HONEST, size=8).configure(server.settings("max_calls = 120"))
    assert "max_calls" in project.doit("stress", "seed=1", code=2).text
    asked = len(server.heard)
    last = project.doit("stress", "seed=1", "reask=none", code=2)  # it refuses everything
    assert asked == 120 < len(server.heard) <= 13 * 16
    assert "max_calls" not in last.text and "oldest reply" in last.last_line
    server.heard.clear()
    assert "afresh" in project.doit("stress", "seed=1", code=2).text and len(server.heard) == 120


@slow
def test_a_generated_lane_names_what_it_skips(project):
    rows = [f"Town {n}\tcauses\tTown {n // 2}\n" for n in range(2, 120)]
    project.write("facts.tsv", "".join(rows))
    with_bot(project, LOOKUP, lanes=())
    project.lanes("generate", "taught", "--facts", "facts.tsv", "--transitive", "causes", "--size", "15")
    project.lanes("generate", "held", "--facts", "facts.tsv", "--no-premises", "--size", "15")
    run = project.doit("stress", "seed=1", code=1)
    assert "new names" in failing(run) and "depth 10" in run.out
    assert "Skipped fresh cases" in run.text and "Skipped held/v1: " in run.text


def stressed(chance, *, fall=0.0, samples=1, cluster=1):
    """Two lanes of 432 cases, for a runtime that gets each pair right at random."""

    def tried(number, share):
        right = sum(chance.random() < share for _ in range(samples))
        return Tried(
            samples,
            {RIGHT: right, INVENTED: sum(chance.random() < 0.5 for _ in range(samples - right))},
            number // cluster,
        )

    found = []
    for lane in V2:
        public = [tried(number, 0.81) for number in range(432)]
        pairs = [[(it, tried(at, 0.81 - fall * (not n))) for at, it in enumerate(public)] for n in range(5)]
        findings = [Finding(Trial(str(n)), 432, scores.scored(it)) for n, it in enumerate(pairs)]
        found.append(Stressed("mine", lane, "", 432, findings[0], [], findings))
    scores.decide(found)
    return any(it.fails for it in found)


@slow
def test_noise_seldom_fails_it_and_a_fall_nearly_always_does():
    chance = random.Random(0)
    assert sum(stressed(chance) for _ in range(100)) <= 2
    assert sum(stressed(chance, samples=3, cluster=4) for _ in range(40)) <= 1
    assert sum(stressed(chance, fall=0.15) for _ in range(20)) >= 19
