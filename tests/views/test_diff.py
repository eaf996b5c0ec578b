"""`lanes diff` pairs cases, tests the change exactly, and is not green by accident."""

import json
import shutil
from math import comb

import pytest
from driver import FABRICATION, MINE, fabrication_case

from lanes.reports.statistics import mcnemar

pytestmark = pytest.mark.slow

STRICT = "--fail-on-regression"


@pytest.fixture
def copied(scripted):
    shutil.copytree(scripted / "results", scripted / "before")
    return scripted


@pytest.mark.parametrize(("a", "b"), [(0, 0), (0, 1), (5, 0), (0, 6), (3, 3), (2, 12), (40, 61), (900, 1000)])
def test_p_is_the_share_of_coin_tosses_that_are_at_least_as_uneven(a, b):
    n = a + b
    uneven = sum(comb(n, k) for k in range(n + 1) if abs(2 * k - n) >= abs(a - b))
    assert mcnemar(a, b) == pytest.approx(uneven / 2**n, rel=1e-5)


def test_head_against_now_shows_the_flipped_case_and_trips_on_one(scripted, hostile):
    assert "git" in scripted.lanes("diff", code=2).text
    scripted.commit()
    scripted.lanes("diff", STRICT)
    scripted.say({3: hostile})
    assert "out of date" in scripted.lanes("diff", STRICT, code=2).text
    scripted.doit(code=1)
    run = scripted.lanes("diff", STRICT, code=1)
    assert "BROKE f3" in run.text and "before I don't know. after Yes. </script>" in run.text
    assert "fabrication_rate 0.000 0.100 1 0 1.000 noise?" in run.text
    assert "\x1b" not in run.out and not any(line.lstrip().startswith("::") for line in run.out.splitlines())
    scripted.commit()
    assert "mended f3" in scripted.lanes("diff", "HEAD", "HEAD~1", STRICT).text


def test_added_removed_and_edited_cases_stay_out_of_the_test_in_any_order(copied):
    cases = [fabrication_case(1, "Does vurnik1 follow plome?"), *map(fabrication_case, range(2, 12))]
    copied.cases(FABRICATION, "public", reversed(cases))
    copied.say(dict.fromkeys([1, 2, 3, 4, 5, 6, 7, 11], "Yes."))
    copied.doit(code=1)
    whole = json.loads(copied.lanes("diff", "before", "results", "--json").out)
    [report] = whole["reports"]
    assert whole["verdict"] == "regression"
    assert report["cases"] == {
        "paired": 8,
        "added": 2,
        "removed": 1,
        "edited": 1,
        "broke": 6,
        "mended": 0,
        "new_errors": 0,
    }
    expected = {
        "before": 0,
        "after": 8 / 11,
        "lower_is_better": True,
        "paired": 8,
        "worse": 6,
        "better": 0,
        "p": 0.03125,
        "shift": 0.75,
    }
    assert report["metrics"]["fabrication_rate"].items() >= expected.items()
    assert sorted(flip["id"] for flip in report["broke"]) == [f"f{number}" for number in range(2, 8)]


def test_a_mended_case_does_not_hide_a_broken_one_in_another_runtime(scripted):
    scripted.say({1: "Yes."})
    scripted.doit(code=1)
    shutil.copytree(scripted / "results/mine", scripted / "results/old")
    scripted.say({2: "Yes."})
    scripted.doit(code=1)
    text = scripted.lanes("diff", "old", "mine", STRICT, code=1).text
    assert "BROKE f2" in text and "mended f1" in text


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda it: it.say({3: None}), "runtime error"),
        (lambda it: it.configure(MINE + "signals = []"), "trace_evidence_present"),
        (lambda it: it.cases(FABRICATION, "public", [fabrication_case(50)]), "no case"),
        (lambda it: shutil.copytree(it / "before/mine", it / "before/gone"), "gone/"),
    ],
)
def test_what_could_hide_a_regression_is_exit_2(copied, change, reason):
    change(copied)
    copied.doit(code=None)
    assert reason in copied.lanes("diff", "before", STRICT, code=2).text


def test_a_fresh_clone_is_not_compared_with_itself(copied):
    shutil.rmtree(copied / "cache")
    assert "not built here" in copied.lanes("diff", "before", STRICT, code=2).text


def test_dev_counts_only_when_it_is_named(scripted):
    scripted.cases(FABRICATION, "dev", [fabrication_case(20)])
    scripted.doit()
    shutil.copytree(scripted / "results", scripted / "before")
    scripted.say({20: "Yes."})
    scripted.doit()
    assert "Worse in dev" in scripted.lanes("diff", "before", STRICT).text
    scripted.lanes("diff", "before", STRICT, "--split", "dev", code=1)


def test_a_side_that_names_nothing_or_the_other_side_is_an_error(copied):
    copied.commit()
    copied.git("branch", "before")
    for arguments, reason in (
        (["no-such-branch"], "no-such-branch"),
        (["--", "--output=written"], '"-"'),
        (["mine", "mien"], '"mine"'),
        (["mine"], "--runtime mine"),
        (["results"], "same"),
        (["before"], "git revision"),
        (["--lane", "fabrication"], '"fabrication_control'),
    ):
        assert reason in copied.lanes("diff", *arguments, code=2).text
    assert not (copied / "written").exists()


def test_a_case_that_broke_is_found_when_an_inserted_row_has_shifted_every_id(copied):
    numbers = [50, *range(10)]
    copied.cases(FABRICATION, "public", [fabrication_case(it, id=f"f{at}") for at, it in enumerate(numbers)])
    copied.say({4: "Yes."})
    copied.doit(code=1)
    [report] = json.loads(copied.lanes("diff", "before", STRICT, "--json", code=1).out)["reports"]
    assert (report["cases"]["paired"], report["cases"]["added"]) == (10, 1)
    assert [flip["id"] for flip in report["broke"]] == ["f5"]


def test_a_loosened_threshold_and_a_deleted_failing_case_are_regressions(scripted):
    contract = f'format = 1\nlike = "{FABRICATION}"\n'
    scripted.write("cases/own/v1/contract.toml", contract)
    scripted.cases("own/v1", "public", map(fabrication_case, range(3)))
    scripted.say({2: "Yes."})
    scripted.doit(code=1)
    shutil.copytree(scripted / "results", scripted / "before")
    scripted.write(
        "cases/own/v1/contract.toml", contract + "[thresholds]\nrefusal_recall = false\nfabrication_rate.max = 0.5"
    )
    scripted.cases("own/v1", "public", map(fabrication_case, range(2)))
    scripted.doit("gate", "lane=own")
    run = scripted.lanes("diff", "before", STRICT, code=1)
    assert run.names("deleted", "f2") and run.names("refusal_recall", "dropped")
    assert run.names("fabrication_rate", "0.01", "0.5")


def test_reports_of_a_runtime_that_is_no_longer_selected_are_named_and_block_nothing(scripted):
    scripted.doit("build", "runtime=reference")
    scripted.commit()
    shutil.rmtree(scripted / "cache")
    scripted.lanes("diff", STRICT, code=2)
    scripted.doit("gate")
    assert f"reference/{FABRICATION}/public: left out" in scripted.lanes("diff", STRICT).text
    assert "not built here" in scripted.lanes("diff", STRICT, "--runtime", "reference", code=2).text
