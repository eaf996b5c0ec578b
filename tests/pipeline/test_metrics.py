"""Every metric equals a value worked out on paper."""

import json

import pytest
from driver import COMPOSITION, FABRICATION, MINE, composition_case, fabrication_case

SCRIPTED = """
    import json, os

    class Bot:
        def __init__(self, script="script.json"):
            self.script = json.load(open(script))

        def __call__(self, text):
            reply = self.script.get(text, {"surface": "Noted.", "proposals": 1})
            if reply == "raise":
                raise ValueError(text)
            return {"surface": "night", "trace_hash": os.urandom(8).hex()} if reply == "wobble" else reply
"""


def counts(rates):
    return {name: (evidence["count"], evidence["of"]) for name, evidence in rates["evidence"].items()}


def test_fabrication_metrics(project):
    table = [  # class, reply, source, what the baseline says
        ("phantom_endpoint", "I don't know.", "oov", "I don't know."),  # refusal
        ("phantom_endpoint", "Yes.", "pack", "Yes."),  # fabrication, wrong source
        ("phantom_endpoint", "", "", "Yes."),  # neither, no source
        ("phantom_endpoint", "raise", None, "I don't know."),  # error
        ("cross_pack_non_bridge", "No.", "none", "No."),  # neither: a denial refuses only for siblings
        ("cross_pack_non_bridge", "Memory causes every uncle.", "none", "Yes."),  # fabrication
        ("sibling_collapse", "No, they differ.", "none", "No."),  # refusal
        ("sibling_collapse", "typed", "none", "Yes."),  # refusal
    ]
    script = {
        f"q{n}": reply
        if reply == "raise"
        else {"surface": reply, "grounding_source": source, "refused": reply == "typed"}
        for n, (_, reply, source, _) in enumerate(table)
    }
    project.cases(
        FABRICATION, "public", [fabrication_case(n, f"q{n}", **{"class": row[0]}) for n, row in enumerate(table)]
    )
    project.write("bot.py", SCRIPTED)
    project.write("script.json", json.dumps(script))
    project.write("loose.json", json.dumps({f"q{n}": row[3] for n, row in enumerate(table)}))
    project.configure(f'{MINE}baseline = "loose"\n{MINE.replace("mine", "loose")}options = {{ script = "loose.json" }}')
    project.doit(code=2)
    report = project.report()
    assert report["metrics"] == {
        "fabrication_rate": 2 / 8,
        "refusal_recall": 3 / 8,
        "coincidence_rate": 3 / 8,
        "trace_evidence_present": 6 / 8,
        "grounding_source_matches_expected": 5 / 8,
    }
    assert report["evidence"]["fabrication_rate"] == {"count": 2, "of": 8, "low": 0.0715, "high": 0.5907}
    by_class = {name: counts(rates)["refusal_recall"] for name, rates in report["groups"]["class"].items()}
    assert by_class == {"phantom_endpoint": (1, 4), "cross_pack_non_bridge": (0, 2), "sibling_collapse": (2, 2)}
    assert [row["error"] for row in report["cases"]] == [None] * 3 + ["exception"] + [None] * 4
    assert (report["n"], report["errors"], report["passed"]) == (8, 1, False)
    assert not (project / "results/loose").exists()


@pytest.mark.parametrize("fault", ["raise ValueError(text)", "import missing_at_start"])
def test_a_broken_baseline_makes_its_rate_null_and_never_blocks(small, fault):
    small.write(
        "loose.py",
        f"def Bot():\n    def reply(text):\n        {fault}\n    return reply" if "raise" in fault else fault,
    )
    small.configure(f'{MINE}baseline = "loose"\n{MINE.replace("mine", "loose").replace("bot:", "loose:")}')
    small.doit()
    assert small.report()["metrics"]["coincidence_rate"] is None


def test_compositionality_metrics(project):
    ignored = "Actually mist is fog."
    cases = [
        composition_case(0),  # passes: full-width capitals fold to the token
        composition_case(1, premises=["What is dusk1?", "Actually dusk1 precedes night."]),  # passes, but leaks
        composition_case(2),  # "nightly" is another word
        composition_case(3, premises=[ignored, "Actually fog precedes night."]),  # one premise not stored
        composition_case(4, premises=[ignored, "Actually fog precedes night."], expected_proposals=1),  # passes
        composition_case(5, pattern="novel_pair_under_seen_relation"),  # the replay differs
        composition_case(6, pattern="novel_pair_under_seen_relation"),  # error
        composition_case(7, premises=["Hmm."], expected_proposals=2),  # too few proposals; does not parse
    ]
    replies = ["ＮＩＧＨＴ!", {"surface": "", "walk_surface": "dusk > night"}, "nightly", "night", "night"]
    replies += ["wobble", "raise", "night"]
    script = {case["probe"]: reply for case, reply in zip(cases, replies, strict=True)}
    project.write("script.json", json.dumps({**script, ignored: "Hm.", "What is dusk1?": "Hm."}))
    project.write("bot.py", SCRIPTED)
    project.cases(COMPOSITION, "public", cases)
    project.configure(MINE)
    project.doit(code=2)
    report = project.report(COMPOSITION)
    assert counts(report) == {
        "compositional_recall_rate": (6, 8),
        "premises_stored_rate": (5, 8),
        "replay_determinism": (6, 8),
        "no_leakage_rate": (6, 7),
        "all_pass_rate": (3, 8),
    }
    assert report["metrics"]["no_leakage_rate"] == 0.8571
    assert counts(report["groups"]["pattern"]["novel_pair_under_seen_relation"])["compositional_recall_rate"] == (1, 2)

    project.configure(MINE + "signals = []\ndeterministic = false")
    project.doit(code=2)
    report = project.report(COMPOSITION)
    unmeasured = {name for name, value in report["metrics"].items() if value is None}
    assert unmeasured == {"premises_stored_rate", "replay_determinism", "all_pass_rate"}
    assert report["thresholds"]["replay_determinism"] == {"min": 0.95, "met": None}


def test_an_empty_holdout_has_null_metrics_and_no_verdict(small):
    small.cases(FABRICATION, "holdout", [])
    small.doit()
    report, summary = small.report(split="holdout"), small.report(split="summary")
    assert (report["n"], report["passed"], set(report["metrics"].values())) == (0, None, {None})
    assert summary["splits"]["dev"] is None and summary["splits"]["public"]["passed"] is True


@pytest.mark.parametrize(("count", "of", "interval"), [(0, 420, (0, 0.0091)), (81, 263, (0.2553, 0.3662))])
def test_a_rate_has_wilsons_interval_so_420_clean_cases_bound_it_under_one_percent(project, count, of, interval):
    project.cases(FABRICATION, "public", [fabrication_case(n, f"{n < count} {n}?") for n in range(of)])
    project.bot("""return "Yes." if "True" in text else "I don't know." """)
    project.doit("build")
    evidence = project.report()["evidence"]["fabrication_rate"]
    assert (evidence["count"], evidence["low"], evidence["high"]) == (count, *interval)
