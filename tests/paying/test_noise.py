"""`lanes diff --alpha` passes noise and fails a real fall, and the gate says when it cannot tell."""

import json
import random
import shutil

import pytest
from paying import simulation
from paying.questions import answer_sums, ask_sums

from lanes.reports.statistics import holm, sign_flip_p, times_as_many, wilson

slow = pytest.mark.slow


@slow
@pytest.mark.parametrize("how", [{}, {"samples": 3, "cluster": 1}, {"cluster": 10, "together": True}])
def test_an_unchanged_runtime_trips_it_in_at_most_one_run_of_twenty(how):
    assert wilson(200 * simulation.trips(200, **how), 200)[0] <= 0.05  # so few runs have noise of their own


@slow
def test_a_fall_of_a_tenth_trips_it_in_four_runs_of_five():
    assert simulation.trips(400, fall=0.1) >= 0.8


@slow
def test_the_smallest_fall_that_it_states_is_seen_about_four_times_in_five():
    rng = random.Random(1)
    (change,) = simulation.diffed(*(simulation.report(rng, [0.8] * 400) for _ in range(2)))
    assert 0.72 <= simulation.trips(300, fall=change.metrics["right"].smallest_visible) <= 0.9


@slow
@pytest.mark.parametrize(("samples", "cluster"), [(5, 1), (1, 10)])
def test_clustered_intervals_hold_the_true_rate(samples, cluster):
    assert 0.91 <= simulation.coverage(200, samples, cluster) <= 0.99


def test_the_test_and_its_correction_equal_sums_on_paper():
    assert sign_flip_p([2, 2, 2, 2, 2, 0, -2]) == pytest.approx(7 / 64)
    assert sign_flip_p([9, 8, 7]) == 1 / 8 and sign_flip_p([-3, 1]) == sign_flip_p([]) == 1
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize(("count", "of", "limit"), [(42, 50, 0.8), (2, 432, 0.01), (0, 100, 0.01), (74, 100, 0.8)])
def test_the_cases_that_would_settle_a_threshold_put_it_at_the_intervals_end(count, of, limit):
    end = limit > count / of
    needed = of * times_as_many(count / of, wilson(count, of)[end], limit, is_rate=True)
    assert wilson(count / of * needed, needed)[end] == pytest.approx(limit)


@slow
def test_alpha_forgives_noise_but_not_a_fall_or_a_deleted_case(project, server):
    cases, rng = ask_sums(project, 150), random.Random(0)
    project.configure(server.settings("deterministic = false"))

    def rerun(rate, *flags, code):
        answer_sums(server, lambda *_: rng.random() < rate)
        project.doit("build", "reask=all")
        return project.lanes("diff", "before", "--fail-on-regression", *flags, code=code)

    answer_sums(server, lambda *_: rng.random() < 0.8)
    project.doit("build")
    shutil.copytree(project / "results", project / "before")
    rerun(0.8, code=1)
    text = rerun(0.8, "--alpha", "0.05", code=0).text
    assert "No regression in public beyond noise" in text and "smallest worsening that it could have seen" in text
    (report,) = json.loads(rerun(0.5, "--alpha", "0.05", "--json", code=1).out)["reports"]
    assert (
        report["metrics"]["answer_recall"]["beyond_noise"] and report["metrics"]["answer_recall"]["corrected_p"] < 0.001
    )
    project.cases("sums/v1", "public", cases[:100])
    assert "deleted or replaced" in rerun(0.8, "--alpha", "0.05", code=1).text
    assert "give the share of false alarms" in project.lanes("diff", "before", "--alpha", "5", code=2).text


def test_too_few_cases_to_see_any_fall_is_no_pass():
    rng = random.Random(0)
    (change,) = simulation.diffed(simulation.report(rng, [1] * 4), simulation.report(rng, [0] * 4))
    assert "too few independent cases" in change.problems[0]
