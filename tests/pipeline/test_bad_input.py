"""Bad cases and bad settings say where, what and what to do, and cost nothing."""

import json

import pytest
from driver import COMPOSITION, FABRICATION, MINE, composition_case, fabrication_case

from lanes.errors import LanesError
from lanes.project import config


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
            f'{public}:2: "class" is "phantom"; did you mean "phantom_endpoint"?',
            f'{public}:3: "prompt" is missing; rename "promt"',
            f'{public}:4: "id" is "f0", as on line 1; give each case its own',
            f'{public}:5: "expected_grounding_source" is empty; give at least one',
            f"{public}:6: the case is [1]; make it an object",
            f"{public}:8: it is not JSON",
            f'{other}:1: "expected_entailment_tokens[1]" is blank; fill it in',
            f'{other}:2: "premises" is empty',
        ):
            assert expected in run.out
        assert run.calls == [] and small.evidence() == good


def test_lint_warns_of_overlap_leaks_and_unread_files(project):
    leak = composition_case(1, premises=["Actually dusk1 precedes night."])
    project.cases(COMPOSITION, "dev", [composition_case(0)])
    project.cases(COMPOSITION, "public", [composition_case(0), leak])
    project.cases(COMPOSITION, "holdut", [composition_case(2)])
    out = project.doit("lint").out
    assert 'public.jsonl:1: case "c0": its conversation is also in dev' in out
    assert 'public.jsonl:2: case "c1": a premise states the answer' in out
    assert "holdut.jsonl: this file is not read" in out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("default_runtime = []", 'did you mean "default_runtimes"?'),
        ("default_runtimes = []", "is empty"),
        (f'default_runtimes = ["mien"]\n{MINE}', 'did you mean "mine"?'),
        (MINE + "timout = 3", 'did you mean "timeout"?'),
        (MINE + "workers = 0", "`workers` must be a whole number"),
        (MINE + 'gate = "false"', "`gate` must be true, false or a list"),
        (MINE + 'signals = ["proposal"]', 'did you mean "proposals"?'),
        (MINE + 'baseline = "mine"', "must name another runtime"),
        (MINE.replace("python", "pyton"), 'did you mean "python"?'),
        (MINE.replace("bot:Bot", "bot.py"), 'like "app:answer"'),
        (MINE.replace('target = "bot:Bot"', ""), "`target` is missing"),
        (MINE.replace("mine", '"../up"'), "cannot name a runtime"),
        (MINE.replace("mine", "Reference"), "already in use"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(project, text, message):
    project.configure(text)
    with pytest.raises(LanesError) as error:
        config.load(project.root)
    assert str(error.value).startswith("pyproject.toml: [tool.lanes") and message in str(error.value)


@pytest.mark.parametrize("header", ["tool.lane.runtimes", "tools.lanes.runtimes", "lanes.runtimes", "runtimes"])
def test_a_runtime_under_a_mistyped_header_is_not_passed_over(tmp_path, header):
    path = tmp_path / "pyproject.toml"
    path.write_text("[tool.lanes]\n" + MINE.replace("tool.lanes.runtimes", header))
    with pytest.raises(LanesError, match=rf"\[{header}.mine\] .* as \[tool.lanes.runtimes.mine\]"):
        config.load(tmp_path)
    path.write_text(f'[tool.lanes]\n[{header}.other]\nkind = "python"\nversion = "3.11"\n')
    assert config.load(tmp_path).defaults == ["reference"]
