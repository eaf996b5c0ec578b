"""`doit verify` finds every way in which the evidence would not come out the same again."""

import shutil

import pytest
from driver import FABRICATION, MINE, composition_case, fabrication_case, require

REPORT = "results/mine/fabrication_control/v1_public.json"


def test_one_changed_byte_is_named_and_not_repaired(small):
    small.doit("pin")
    assert len(small.doit("verify").calls) == 5
    small.report_path().write_bytes(small.report_path().read_bytes().replace(b"vurnik3", b"vurnik8"))
    damaged = small.evidence()
    assert small.doit("verify:hashes", code=1).names(REPORT, "pin")
    assert small.doit("run", "-c", "verify", code=1).names("line 5", '"f3"', "conversations[0].turns[0]")
    assert small.evidence() == damaged


def test_an_unpinned_or_missing_report_fails(small):
    small.doit()
    assert small.doit("verify", code=1).names(REPORT, "not pinned")
    small.doit("pin")
    small.report_path().unlink()
    assert small.doit("verify", code=1).names(REPORT, "missing")


@pytest.mark.parametrize(
    ("top", "expression"),
    [
        ("import random", "random.random()"),
        ("", "list({'ash', 'birch', 'cedar', 'elm', 'fir', 'oak'})"),
        ("import itertools\nturns = itertools.count()", "next(turns)"),
    ],
    ids=["random", "set order", "leaked state"],
)
def test_a_runtime_that_does_not_repeat_itself_is_caught(small, top, expression):
    small.bot(f'return {{"surface": "I don\'t know " + str({expression}), "grounding_source": "none"}}', top=top)
    small.doit("pin")
    run = small.doit("verify", code=1)
    assert run.names(REPORT, "replies") and run.names('"f0"', "conversations[0].replies[0].surface")


def test_a_mismatch_says_whether_the_cases_or_only_the_scoring_changed(small):
    small.doit("pin")
    small.configure(MINE + "signals = []")
    assert small.doit("verify", code=1).names(REPORT, "scoring changed")
    small.configure(MINE)
    small.cases(FABRICATION, "public", map(fabrication_case, range(1, 6)))
    assert small.doit("verify", code=1).names(REPORT, "cases changed")
    assert small.doit().names(REPORT, "pin")


def test_a_runtime_that_is_not_deterministic_is_rescored_from_its_report(small):
    body = 'return {"surface": f"I don\'t know. {random.random()}", "grounding_source": "none"}'
    small.bot(body, top="import random", settings='deterministic = false\nbaseline = "reference_unconstrained"')
    small.doit()
    run = small.doit("verify")
    assert run.calls == [] and "not rerun" in run.out
    small.report_path().write_bytes(small.report_path().read_bytes().replace(b"I don't know.", b"Yes, it does.", 1))
    assert 'case "f0"' in small.doit("verify", code=1).out


def test_pinning_one_split_keeps_the_other_pins(small):
    small.cases(FABRICATION, "dev", [fabrication_case(9)])
    small.doit("pin")
    small.cases(FABRICATION, "dev", [fabrication_case(8)])
    small.doit("pin", "split=dev")
    checked = small.run("sh", "-c", "cd results && sha256sum --strict -c SHA256SUMS").out
    assert checked.count(": OK") == 3


def test_a_pinned_split_whose_cases_are_gone_fails(small):
    dev = small.cases(FABRICATION, "dev", [fabrication_case(9)])
    small.doit("pin")
    dev.unlink()
    assert small.doit("verify", code=1).names("v1_dev.json", "cases")
    small.doit("pin", "verify")


def test_recorded_errors_on_public_are_not_verified_green(small):
    small.bot("raise OSError", settings="deterministic = false")
    small.doit(code=2)
    assert "5 runtime errors" in small.doit("verify", code=2).out


def test_a_pinned_runtime_that_was_not_rerun_is_named(small):
    small.doit("pin", "runtime=mine,reference")
    run = small.doit("verify")
    assert "doit verify runtime=reference" in run.out
    assert "reference not rerun" in run.last_line


def test_pin_verify_and_the_gate_agree_that_a_runtime_that_is_not_deterministic_has_no_pins(small):
    body = 'return {"surface": f"I don\'t know. {random.random()}", "grounding_source": "none"}'
    small.bot(body, top="import random")
    small.doit("pin")
    small.configure(MINE + "deterministic = false")
    assert " pin" not in small.doit("gate", "reask=all", "verify").out
    assert small.doit("pin").names("mine", "not pinned", "deterministic")
    assert (small / "results/SHA256SUMS").read_text() == ""
    small.cases("compositionality/v1", "public", [composition_case(0)])
    shutil.rmtree(small / "cases/fabrication_control")
    assert f"cases/{FABRICATION}/" in small.doit("gate", code=2).out


@pytest.mark.slow
def test_busybox_checks_the_pins(small):
    require(shutil.which("busybox"), "busybox on PATH")
    small.doit("pin")
    assert small.run("sh", "-c", "cd results && busybox sha256sum -c SHA256SUMS").out.count(": OK") == 2
