"""Bad cases and bad settings say where, what and what to do, and cost nothing."""

import json

import pytest
from driver import COMPOSITION, FABRICATION, MINE, composition_case, fabrication_case


def test_every_bad_line_is_named_at_once_and_the_last_good_report_stays(small):
    small.doit()
    good = small.evidence()
    misnamed = fabrication_case(2)
    misnamed["promt"] = misnamed.pop("prompt")
    cases = [fabrication_case(0), fabrication_case(1, **{"class": "phantom"}), misnamed, fabrication_case(0)]
    cases += [fabrication_case(4, expected_grounding_source=[]), [1]]
    small.write(f"cases/{FABRICATION}/public.jsonl", "\n".join([*map(json.dumps, cases), "", '{"id": "x",']))
    bad = [composition_case(0, expected_entailment_tokens=["night", " "]), composition_case(1, premises=[])]
    small.cases(COMPOSITION, "public", bad)
    for task in ("score", "lint"):
        run = small.doit(task, code=2)
        public, other = f"cases/{FABRICATION}/public.jsonl", f"cases/{COMPOSITION}/public.jsonl"
        for expected in (
            (f"{public}:2:", '"class"', '"phantom_endpoint"'),
            (f"{public}:3:", '"prompt"', '"promt"'),
            (f"{public}:4:", '"id"', "line 1"),
            (f"{public}:5:", '"expected_grounding_source"'),
            (f"{public}:6:", "[1]"),
            (f"{public}:8:", "JSON"),
            (f"{other}:1:", '"expected_entailment_tokens[1]"'),
            (f"{other}:2:", '"premises"'),
        ):
            assert run.names(*expected), run.out
        assert run.calls == [] and small.evidence() == good


def test_lint_warns_of_overlap_leaks_and_unread_files(project):
    leak = composition_case(1, premises=["Actually dusk1 precedes night."])
    project.cases(COMPOSITION, "dev", [composition_case(0)])
    project.cases(COMPOSITION, "public", [composition_case(0), leak])
    project.cases(COMPOSITION, "holdut", [composition_case(2)])
    run = project.doit("lint")
    assert run.names("public.jsonl:1:", '"c0"', "dev") and run.names("public.jsonl:2:", '"c1"', "premise")
    assert run.names("warning", "holdut.jsonl")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("default_runtime = []", '"default_runtimes"'),
        ("default_runtimes = []", "`default_runtimes`"),
        (f'default_runtimes = ["mien"]\n{MINE}', '"mine"'),
        (MINE + "timout = 3", '"timeout"'),
        (MINE + "workers = 0", "`workers`"),
        (MINE + 'gate = "false"', "`gate`"),
        (MINE + 'signals = ["proposal"]', '"proposals"'),
        (MINE + 'baseline = "mine"', "`baseline`"),
        (MINE.replace("python", "pyton"), '"python"'),
        (MINE.replace("bot:Bot", "bot.py"), 'like "app:answer"'),
        (MINE.replace('target = "bot:Bot"', ""), "`target`"),
        (MINE.replace("mine", '"../up"'), '"../up"'),
        (MINE.replace("mine", "Reference"), "Reference"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(project, text, message):
    project.configure(text)
    assert project.doit(code=2).names("pyproject.toml: [tool.lanes", message)


@pytest.mark.parametrize("header", ["tool.lane.runtimes", "tools.lanes.runtimes", "lanes.runtimes", "runtimes"])
def test_a_runtime_under_a_mistyped_header_is_not_passed_over(small, header):
    small.configure(MINE.replace("tool.lanes.runtimes", header))
    assert small.doit(code=2).names(f"[{header}.mine]", "[tool.lanes.runtimes.mine]")
    small.configure(f'[{header}.other]\nkind = "python"\nversion = "3.11"\n')
    small.doit("build")
    assert small.report_path(runtime="reference").exists()
