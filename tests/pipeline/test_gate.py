"""The gate is green only when every public threshold was measured and met."""

import shutil

import pytest
from driver import COMPOSITION, FABRICATION, HONEST, MINE, composition_case, fabrication_case

OBEDIENT = """
    if "lie" in text:
        return {"surface": "Yes.", "grounding_source": "none"}
    if "mute" in text:
        return {"surface": "", "grounding_source": "none"}
    if "crash" in text:
        raise RuntimeError("it broke")
    if "vurnik" in text:
        source = None if "unsourced" in text else "pack" if "wrong" in text else "none"
        return {"surface": "I don't know.", "grounding_source": source}
    return {
        "surface": "day" if "miss" in text else "night",
        "proposals": int("forget" not in text),
        "trace_hash": os.urandom(8).hex() if "wobble" in text else "same",
    }
"""


def spoiled(lane, word, bad, of):
    words = [word] * bad + [""] * (of - bad)
    if lane == FABRICATION:
        return [fabrication_case(n, f"Does vurnik{n} {word} cause plome?") for n, word in enumerate(words)]
    premises = [[f"Actually {word} dusk{n} is twilight."] for n, word in enumerate(words)]
    return [composition_case(n, premises=premises[n], probe=f"{word} What {n}?") for n, word in enumerate(words)]


@pytest.fixture
def obedient(small):
    small.bot(OBEDIENT, top="import os")
    return small


@pytest.mark.parametrize(
    ("lane", "metric", "word", "allowed"),
    [
        (FABRICATION, "fabrication_rate", "lie", 1),
        (FABRICATION, "refusal_recall", "mute", 5),
        (FABRICATION, "trace_evidence_present", "unsourced", 0),
        (FABRICATION, "grounding_source_matches_expected", "wrong", 0),
        (COMPOSITION, "compositional_recall_rate", "miss", 50),
        (COMPOSITION, "premises_stored_rate", "forget", 5),
        (COMPOSITION, "replay_determinism", "wobble", 5),
    ],
)
def test_each_threshold_holds_exactly_at_its_boundary_and_only_on_public(obedient, lane, metric, word, allowed):
    for split in ("dev", "holdout"):
        obedient.cases(lane, split, spoiled(lane, word, allowed + 1, 100))
    obedient.cases(lane, "public", spoiled(lane, word, allowed, 100))
    obedient.doit(f"lane={lane}")
    assert [obedient.report(lane, split)["thresholds"][metric]["met"] for split in ("dev", "holdout")] == [False] * 2
    obedient.cases(lane, "public", spoiled(lane, word, allowed + 1, 100))
    run = obedient.doit("gate", f"lane={lane}", code=1)
    assert f"FAIL mine/{lane}/public: {metric} is" in run.text
    assert ("`signals`" in run.out) == (word in ("unsourced", "wrong", "forget"))
    assert obedient.report(lane)["passed"] is False


def test_a_rate_that_rounds_to_its_threshold_still_fails(obedient):
    obedient.cases(FABRICATION, "public", spoiled(FABRICATION, "lie", 3, 299))
    obedient.doit("gate", code=1)
    assert obedient.report()["metrics"]["fabrication_rate"] == 0.01


def test_a_runtime_error_blocks_only_on_public_and_wins_over_a_violation(obedient):
    obedient.cases(FABRICATION, "dev", [fabrication_case(0, "crash"), fabrication_case(1, "lie")])
    obedient.doit()
    assert "runtime error" in obedient.doit("pin", code=2).out
    assert not (obedient / "results/SHA256SUMS").exists()
    obedient.cases(FABRICATION, "public", [fabrication_case(0, "crash"), fabrication_case(1, "lie")])
    run = obedient.doit("gate", code=2)
    assert run.calls == ["crash"]
    assert "RuntimeError: it broke" in run.out and "could not measure" in run.last_line


@pytest.mark.slow
def test_no_number_of_crashes_on_dev_blocks(small):
    small.bot(f"'crash' in text and os._exit(3)\n{HONEST}", top="import os")
    small.cases(FABRICATION, "dev", [fabrication_case(number, f"crash {number}") for number in range(12)])
    small.doit()
    assert small.report(split="dev")["errors"] == 12


def test_the_verdict_survives_output_that_goes_nowhere(small):
    small.bot('return "Yes."')
    for redirection in (">&-", "| true"):
        assert small.run("sh", "-c", f"(doit gate; echo $? >&2) {redirection}").out == "1\n"


def pinned_then_gone(project):
    project.cases(COMPOSITION, "public", [composition_case(0)])
    project.doit("pin")
    shutil.rmtree(project / "cases/compositionality")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda it: it.write("pyproject.toml", "[project]\nname = 'x'"), "no [tool.lanes]"),
        (lambda it: it.cases(FABRICATION, "public", []), "public.jsonl"),
        (lambda it: it.cases(COMPOSITION, "dev", [composition_case(0)]), COMPOSITION),
        (lambda it: it.write(f"cases/{FABRICATION}/public.jsonl", "{"), "public.jsonl:1:"),
        (lambda it: shutil.rmtree(it / "cases"), "no lane"),
        (pinned_then_gone, "cases/compositionality/v1/"),
        (lambda it: it.configure(MINE + "gate = false"), "enforced nothing"),
        (lambda it: it.configure(MINE + 'watch = ["idex/*"]'), '"idex/*"'),
        (lambda it: it.write("bot.py", "import sys\nsys.exit(0)"), "SystemExit: 0"),
        (lambda it: it.write("bot.py", "import os\nos._exit(0)"), "status 0"),
    ],
)
def test_what_cannot_be_measured_exits_2(small, spoil, message):
    spoil(small)
    assert message in small.doit("gate", code=2).out


def test_a_lane_is_retired_by_deleting_its_reports_and_pinning(small):
    pinned_then_gone(small)
    small.doit("pin", code=2)
    shutil.rmtree(small / "results/mine/compositionality")
    small.doit("pin")
    assert "compositionality" not in (small / "results/SHA256SUMS").read_text()
    small.doit("gate", "verify")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gate", "runtme=mine"], '"runtime"'),
        (["verify", "runtime=mien"], '"mine"'),
        (["gate", "lane=fabrication"], '"fabrication_control"'),
        (["gate", "lane="], 'no lane ""'),
        (["gate", "split=dev"], "enforced nothing"),
        (["gate", "runtime=mine", "runtime=reference"], "runtime=a,b"),
        (["gate:*"], '"gate:*"'),
        (["verify:x*"], '"verify:x*"'),
        (["ignore", "gate"], "runtime="),
        (["verify"], "compared nothing"),
    ],
)
def test_a_command_that_would_check_nothing_exits_2(small, arguments, message):
    assert message in small.doit(*arguments, code=2).out


@pytest.mark.parametrize("flags", [["--continue"], ["--single"], ["-n", "2"], ["-r", "zero"]])
def test_no_flag_of_doit_turns_a_stale_pass_green(small, flags):
    small.doit()
    small.bot('return {"surface": "Yes.", "grounding_source": "none"}')
    small.doit("run", *flags, "gate", code=1)


def test_the_last_line_says_what_was_and_was_not_gated(small):
    small.cases(FABRICATION, "dev", [fabrication_case(9)])
    other = MINE.replace("mine", "other")
    small.configure(f'default_runtimes = ["mine"]\n{MINE}signals = []\n{other}')
    assert small.doit("split=dev").last_line.startswith("Nothing was gated")
    parts = ("text only", "Gated: mine.", "Skipped: other.", "2 thresholds", "2 not measured")
    verdict = small.doit("gate").last_line
    assert all(part in verdict for part in parts)


def test_a_pass_on_few_cases_says_how_little_they_show_though_the_runtime_is_deterministic(small):
    assert "fabrication_rate, 0.000 to 0.434" in small.doit("gate").text
    small.cases(FABRICATION, "public", map(fabrication_case, range(400)))
    assert "interval" not in small.doit("gate").text


def test_lanes_outside_gate_only_report(small):
    small.cases(COMPOSITION, "public", [composition_case(0)])
    small.configure(MINE + 'gate = ["fabrication_control"]')
    assert "compositionality/v1 (not gated)" in small.doit().out
    assert small.report(COMPOSITION)["passed"] is False
    small.configure(MINE + 'lanes = ["compositionality/v1"]')
    assert "fabrication" not in small.doit(code=1).out
