"""The three files of `doit report` agree with the gate, and are never green for a report that is out of date."""

import json
import re
import shutil

import pyrage
import pytest
from driver import FABRICATION, MINE, fabrication_case
from markdown_it import MarkdownIt
from views.written import FILES, Views

from lanes.views.escaping import markdown_sentences


def test_failing_cases_within_the_threshold_or_in_dev_fail_nothing_and_a_gap_is_flagged(scripted):
    scripted.cases(FABRICATION, "public", map(fabrication_case, range(100)))
    scripted.cases(FABRICATION, "dev", map(fabrication_case, range(100, 110)))
    scripted.say(dict.fromkeys(range(99, 110), "Yes."))
    scripted.doit()
    views = Views(scripted)
    assert (views.tone, views.headline, views.junit.get("tests")) == ("pass", "Gate passed", "4")
    assert not views.named("failure") and not views.named("error") and not views.named("skipped")
    assert views.html.count("tuned to public?") == 2  # fabrication_rate and refusal_recall


def test_violations_are_failures_and_hostile_text_stays_text(scripted, hostile):
    scripted.say({3: hostile})
    scripted.write("pyproject.toml", f"[tool.lanes]\n{MINE}signals = []\n")
    gate = scripted.doit("gate", code=1)
    views = Views(scripted)
    assert views.named("failure") == ["fabrication_rate", "refusal_recall"]
    assert all(failure.get("message") in gate.text for failure in views.junit.iter("failure"))
    assert views.named("skipped") == ["grounding_source_matches_expected", "trace_evidence_present"]
    assert "</script><script>" in next(views.junit.iter("failure")).text
    assert views.html.count("<script") == 2 and "<img" not in views.html
    rendered = MarkdownIt("commonmark").enable("table").render(views.md)
    assert "&lt;/script&gt;" in rendered and not re.search("<(script|img|a|h1|pre)", rendered)
    assert "\x1b" not in views.md + views.xml + views.html


def test_runtime_errors_a_missing_report_and_a_gate_that_enforced_nothing_are_errors(scripted):
    nothing = Views(scripted, "split=dev")
    assert (nothing.headline, nothing.named("error")) == ("Gate enforced nothing", ["measured"])
    scripted.say({3: None})
    scripted.doit("gate", code=2)
    assert "runtime error" in Views(scripted).junit.find(".//error").text
    shutil.rmtree(scripted / "results")
    views = Views(scripted)
    views.assert_unmeasured("missing")
    assert "<b>Next:</b> Run <code>doit</code>" in views.html


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [("bot.py", "import not_installed", "bot.py"), (f"cases/{FABRICATION}/public.jsonl", "{", "case")],
)
def test_the_report_that_a_stopped_build_leaves_is_never_green(scripted, name, text, reason):
    scripted.write(name, text)
    scripted.doit("gate", code=2)
    views = Views(scripted)
    views.assert_unmeasured("out of date")
    views.assert_unmeasured(reason)


def test_without_a_stamp_a_report_is_not_checked_unless_its_cases_show_it_stale(scripted, tmp_path):
    shutil.rmtree(scripted / "cache")
    views = Views(scripted)
    assert (views.tone, views.headline) == ("error", "Gate could not measure")
    assert views.named("error") == ["measured"] and "not checked" in views.md and 'pill pass"' not in views.html
    scripted.root = scripted.root.rename(tmp_path / "elsewhere")
    moved = Views(scripted)
    assert (moved.html, moved.xml, moved.md) == (views.html, views.xml, views.md)
    scripted.cases(FABRICATION, "public", map(fabrication_case, range(11)))
    Views(scripted).assert_unmeasured("cases changed")


def test_a_report_with_a_row_cut_out_is_an_error(scripted):
    shutil.rmtree(scripted / "cache")
    lines = scripted.report_path().read_bytes().splitlines(keepends=True)
    scripted.report_path().write_bytes(b"".join(lines[:2] + lines[3:]))
    Views(scripted).assert_unmeasured("9 of its 10 cases")


def test_a_scorer_of_your_own_is_never_imported_and_its_thresholds_give_the_direction(project):
    contract = 'format = 1\nscorer = "judge"\n[thresholds]\nrude = { max = %s }'
    project.write("cases/tone/v1/contract.toml", contract % 0.5)
    project.write("judge.py", "conversations = lambda c: [['hi']]\nscore = lambda c, r: {'rude': False, 'kind': True}")
    project.cases("tone/v1", "public", [{"id": "a", "weight": 0.5}])
    project.doit()
    assert Views(project).tone == "pass"
    project.write("judge.py", "open('imported', 'w')")
    Views(project).assert_unmeasured("scorer changed")
    shutil.rmtree(project / "cache")
    views = Views(project)
    assert views.tone == "error" and re.findall(r"<h3>(\w+) <small>(at most|no)", views.html)[0] == ("rude", "at most")
    project.write("cases/tone/v1/contract.toml", contract % 0.1)
    Views(project).assert_unmeasured("thresholds changed")
    assert not (project / "imported").exists()


def test_other_runtimes_are_shown_but_not_gated_and_clean_removes_the_files(scripted):
    shutil.copytree(scripted / "results/mine", scripted / "results/retired")
    views = Views(scripted)
    assert views.tone == "pass" and "retired" in views.html and "retired" in views.md and "retired" not in views.xml
    scripted.doit("clean")
    assert not any((scripted / "results" / name).exists() for name in FILES)


def test_a_sealed_holdout_without_its_key_is_not_rerun_in_every_view(scripted):
    key = pyrage.x25519.Identity.generate()
    plain = json.dumps(fabrication_case(77)).encode()
    scripted.write(f"cases/{FABRICATION}/holdout.jsonl.age", pyrage.encrypt(plain, [key.to_public()]))
    scripted.doit(env={"LANES_HOLDOUT_KEY": str(scripted.write("key.txt", str(key)))})
    shutil.copytree(scripted / "results", scripted / "before")
    views = Views(scripted)
    assert views.tone == "pass"
    diff = scripted.lanes("diff", "before", "--fail-on-regression")
    for text in (views.html, views.md, diff.text, scripted.lanes("table").out):
        assert "not rerun" in text and "vurnik77" not in text
    scripted.lanes("diff", "before", "--fail-on-regression", "--split", "holdout", code=2)


def test_a_full_page_drops_passing_cases_first_and_says_so(scripted, monkeypatch):
    scripted.say({8: "Yes.", 9: "Yes."})
    scripted.doit(code=1)
    monkeypatch.setattr("lanes.views.excerpt.ROOM", 1000)
    html = Views(scripted).html
    [(_, rows)] = json.loads(re.search(r'application/json">(.*?)</script>', html, re.DOTALL)[1])
    assert [row[1] for row in rows[:3]] == ["f8", "f9", "f0"] and len(rows) < 10
    assert f"{10 - len(rows)} passing cases" in html


def test_the_summary_opens_with_what_went_wrong_and_what_to_do(scripted):
    scripted.say({1: "Yes."})
    scripted.doit(code=1)
    scripted.doit("report")
    headline, _, finding, step = (scripted / "results/summary.md").read_text().split("\n\n")[:4]
    assert "Gate failed" in headline and "made up an answer" in finding and "`" not in finding
    assert step.startswith("**Next:**") and "`doit`" in step


@pytest.mark.parametrize(
    ("message", "written"),
    [
        ("“mine” didn't pass; run `doit pin`, then (again).", "“mine” didn't pass; run `doit pin`, then (again)."),
        ("lost: @someone, [a](b) :smile: <b> www.a.b", "lost: `@someone`, `[a](b`) `:smile`: `<b>` `www.a.b`"),
        ("a`b `c\n# d", "`` a`b `` `` `c `` `#` d"),
    ],
)
def test_only_the_odd_words_of_a_sentence_become_code_in_markdown(message, written):
    assert markdown_sentences(message) == written
