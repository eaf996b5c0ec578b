"""Samples are real requests, and neither they nor copies count as independent evidence."""

import csv
import io
from importlib.util import find_spec

import pytest
from driver import FABRICATION, fabrication_case, require
from paying.questions import answer_sums, ask_sums


def wobbly(number, time):
    return number > 2 or (number > 0 and time != number)


def test_each_sample_is_asked_once_and_counts_in_the_rate(project, server):
    ask_sums(project, 10)
    answer_sums(server, wobbly)
    project.configure(server.settings("samples = 3"))
    run, report = project.doit(), project.report("sums/v1")
    assert len(server.heard) == 30 and (report["n"], report["samples"], report["flaky"]) == (10, 3, 2)
    assert not any("temperature" in body for _, body, _ in server.heard)
    assert [row["passes"] for row in report["cases"]] == [0, 2, 2, *[3] * 7]
    evidence = report["evidence"]["answer_recall"]
    assert (evidence["count"], evidence["of"], evidence["clusters"], report["always_right"]["count"]) == (25, 30, 10, 7)
    assert report["cases"][2]["conversations"][0]["replies"] == [{"surface": "77777"}]
    assert "2 flaky cases in public, passed only sometimes: q1 (2/3), q2 (2/3)" in run.text
    assert "right every time 0.700" in run.text
    assert "threshold 0.8 lies inside the interval of answer_recall" in run.text and "would settle it" in run.text
    assert "scoring verified" in project.doit("verify").text
    project.doit("report")
    assert "**Within noise**" in (project / "results/summary.md").read_text()
    assert "<bdi>q1</bdi> (2/3)" in (project / "results/report.html").read_text()
    rows = list(csv.DictReader(io.StringIO(project.lanes("table", "--cases", "--format", "csv").out)))
    assert [(it["sample"], it["passed"]) for it in rows if it["id"] == "q1"] == [("1", "1"), ("2", "0"), ("3", "1")]

    project.configure(server.settings("samples = 5"))
    assert "out of date" in project.doit("report").text
    project.doit("reask=none")
    assert len(server.heard) == 50 and project.report("sums/v1")["evidence"]["answer_recall"]["of"] == 50


def test_verify_rescores_every_sample(project, server):
    ask_sums(project, 10)
    answer_sums(server, wobbly)
    project.configure(server.settings("samples = 3"))
    project.doit()
    path = project.report_path("sums/v1")
    before, _, after = path.read_text().rpartition('"surface":"1009"')
    path.write_text(f'{before}"surface":"5"{after}')
    assert "Verify failed" in project.doit("verify:rerun", code=1).text


@pytest.mark.slow
def test_the_interval_over_samples_is_that_of_statsmodels(project, server):
    require(find_spec("statsmodels"), "the readers extra")
    from scipy.stats import t
    from statsmodels.api import OLS
    from statsmodels.stats.proportion import proportion_confint

    ask_sums(project, 40)
    answer_sums(server, lambda number, time: number % 5 > 1 or (number + time) % 7 > 3)
    project.configure(server.settings("samples = 4"))
    project.doit(code=1)
    report = project.report("sums/v1")
    values = [float(sample["passed"]) for row in report["cases"] for sample in row["samples"]]
    fit = OLS(values, [1.0] * 160).fit(cov_type="cluster", cov_kwds={"groups": [at // 4 for at in range(160)]})
    rate = fit.params[0]
    worth = rate * (1 - rate) / fit.bse[0] ** 2 * (t.ppf(0.975, 159) / t.ppf(0.975, 39)) ** 2
    evidence = report["evidence"]["answer_recall"]
    expected = proportion_confint(rate * worth, worth, method="wilson")
    assert (evidence["low"], evidence["high"]) == pytest.approx(expected, abs=1e-4)


def test_copies_of_a_conversation_are_no_further_evidence(project):
    project.bot()
    project.cases(FABRICATION, "public", map(fabrication_case, range(4)))
    project.doit()
    alone = project.report()["evidence"]["refusal_recall"]
    project.cases(FABRICATION, "public", [fabrication_case(n % 4, id=f"c{n}") for n in range(40)])
    project.doit()
    assert "clusters" not in alone
    assert project.report()["evidence"]["refusal_recall"] == alone | {"count": 40, "of": 40, "clusters": 4}


def test_a_copy_joins_the_clusters_that_it_stands_in(project, server):
    cases = ask_sums(project, 8, contract='cluster = "group"')
    project.cases("sums/v1", "public", [*cases, cases[0] | {"id": "again", "group": "g1"}])
    answer_sums(server)
    project.configure(server.settings())
    project.doit()
    assert project.report("sums/v1")["evidence"]["answer_recall"]["clusters"] == 3


@pytest.mark.slow
def test_sealing_scrubs_every_sample(project, server):
    from pyrage import x25519

    ask_sums(project, 2)
    ask_sums(project, 2, "holdout")
    answer_sums(server)
    project.configure(server.settings("samples = 7"))
    project.doit()
    project.doit("report")
    assert (
        "Removed 14 cached replies"
        in project.lanes("seal", "sums", "--to", str(x25519.Identity.generate().to_public())).text
    )
    files = [path for folder in ("cache", "results") for path in (project / folder).rglob("*") if path.is_file()]
    assert not [path for path in files if b'"6001"' in path.read_bytes() or b"5001 plus" in path.read_bytes()]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("samples = 3\ndeterministic = true", "all its `samples` would be alike"),
        ("samples = 0", "a whole number, 1 to 100"),
        ("max_cost = 5", "`max_cost` needs a `price`"),
        ("price = { input = 1 }", "like { input = 2.5, output = 10 }"),
        ('price = { input = 1, output = 2 }\nmax_cost = "$5"', "no quotes or currency"),
        ("price = { input = nan, output = 2 }", "like { input = 2.5, output = 10 }"),
    ],
)
def test_settings_that_cannot_work_are_named(tmp_path, settings, message):
    from lanes.errors import LanesError
    from lanes.project import config

    (tmp_path / "pyproject.toml").write_text(f'[tool.lanes.runtimes.a]\nkind = "python"\ntarget = "a:b"\n{settings}')
    with pytest.raises(LanesError) as raised:
        config.load(tmp_path)
    assert message in str(raised.value)
