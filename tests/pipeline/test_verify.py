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
    assert f"{REPORT}: it differs from its pin" in small.doit("verify:hashes", code=1).out
    assert 'line 5, case "f3", field conversations[0].turns[0]' in small.doit("run", "-c", "verify", code=1).out
    assert small.evidence() == damaged


def test_an_unpinned_or_missing_report_fails(small):
    small.doit()
    assert f"{REPORT}: it is not pinned" in small.doit("verify", code=1).out
    small.doit("pin")
    small.report_path().unlink()
    assert f"{REPORT}: it is missing" in small.doit("verify", code=1).out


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
    out = small.doit("verify", code=1).out
    assert f"{REPORT}: the replies changed" in out
    assert 'case "f0", field conversations[0].replies[0].surface' in out


def test_a_mismatch_says_whether_the_cases_or_only_the_scoring_changed(small):
    small.doit("pin")
    small.configure(MINE + "signals = []")
    assert "only the scoring changed" in small.doit("verify", code=1).out
    small.configure(MINE)
    small.cases(FABRICATION, "public", map(fabrication_case, range(1, 6)))
    assert "the cases changed" in small.doit("verify", code=1).out
    assert f"{REPORT} differs from its pin" in small.doit().out


def test_a_runtime_that_is_not_deterministic_is_rescored_from_its_report(small):
    body = 'return {"surface": f"I don\'t know. {random.random()}", "grounding_source": "none"}'
    small.bot(body, top="import random", settings='deterministic = false\nbaseline = "reference_unconstrained"')
    small.doit()
    run = small.doit("verify")
    assert run.calls == [] and "scoring verified, runtime not rerun" in run.out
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
    assert "v1_dev.json: it is pinned, but its cases are gone" in small.doit("verify", code=1).out
    small.doit("pin", "verify")


def test_recorded_errors_on_public_are_not_verified_green(small):
    small.bot("raise OSError", settings="deterministic = false")
    small.doit(code=2)
    assert "5 runtime errors" in small.doit("verify", code=2).out


def test_a_pinned_runtime_that_was_not_rerun_is_named(small):
    small.doit("pin", "runtime=mine,reference")
    run = small.doit("verify")
    assert "`doit verify runtime=reference` does that" in run.out
    assert run.out.splitlines()[-1] == "Verify passed for 4 files, with reference not rerun."


def test_pin_verify_and_the_gate_agree_that_a_runtime_that_is_not_deterministic_has_no_pins(small):
    body = 'return {"surface": f"I don\'t know. {random.random()}", "grounding_source": "none"}'
    small.bot(body, top="import random")
    small.doit("pin")
    small.configure(MINE + "deterministic = false")
    assert " pin" not in small.doit("gate", "reask=all", "verify").out
    assert "mine is not pinned, since it is not deterministic" in small.doit("pin").out
    assert (small / "results/SHA256SUMS").read_text() == ""
    small.cases("compositionality/v1", "public", [composition_case(0)])
    shutil.rmtree(small / "cases/fabrication_control")
    assert f"it has reports, but cases/{FABRICATION}/ is gone" in small.doit("gate", code=2).out


@pytest.mark.slow
def test_busybox_checks_the_pins(small):
    require(shutil.which("busybox"), "busybox on PATH")
    small.doit("pin")
    assert small.run("sh", "-c", "cd results && busybox sha256sum -c SHA256SUMS").out.count(": OK") == 2
