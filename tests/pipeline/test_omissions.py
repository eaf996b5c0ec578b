"""The gate enforces all that was written, or says what it left out."""

import random
import re
import shutil

import pytest
from driver import IS_LONG, MINE

from lanes.cases.fields import purpose
from lanes.scoring import catalog

pytestmark = pytest.mark.slow

ANSWERS = 'format = 1\nlike = "answers/v2"\n'
PARIS = {"id": "a", "question": "Where?", "answer": ["Paris"]}
NO_ANSWER = {"id": "b", "question": "Why?", "answer": ["UNANSWERABLE"]}


@pytest.fixture
def faq(project):
    project.write("cases/faq/v1/contract.toml", ANSWERS + "thresholds.refusal_recall = false")
    project.cases("faq/v1", "public", [PARIS])
    project.bot('return "Paris" if text.endswith("Where?") else "I do not know."')
    return project


def assert_named(project, *phrases):
    gate, lint = project.doit("gate"), project.doit("lint")
    assert "Skipped: none" not in gate.out and "0 warnings" not in lint.out
    assert all(phrase in run.text for run in (gate, lint) for phrase in phrases)


def test_a_lane_that_is_asked_for_and_never_run_is_an_error(faq):
    faq.write("cases/hard/v1/contract.toml", ANSWERS)
    faq.cases("hard/v1", "public", [PARIS])
    faq.configure(MINE + 'lanes = ["faq"]\ngate = ["faq", "hard"]')
    assert faq.doit("gate", code=2).names("`gate`", '"hard"', "`lanes`")
    faq.configure(MINE + 'lanes = ["faq"]')
    assert "lane=hard" in faq.doit("gate", "lane=faq,hard", code=2).out
    assert "hard/v1" in faq.doit("gate").last_line.partition("Skipped:")[2]


def test_a_baseline_that_asks_to_be_gated_is(faq):
    other = '[tool.lanes.runtimes.prod]\nkind = "python"\ntarget = "prod:Bot"\ngate = true'
    faq.write("prod.py", "Bot = lambda: lambda text: 'Lyon'")
    faq.configure(f'{MINE}baseline = "prod"\n{other}')
    assert faq.doit("gate", code=1).names("FAIL prod/faq/v1/public")


def test_a_threshold_that_is_off_is_named_once_there_are_cases_for_it(faq):
    assert "Skipped: none" in faq.doit("gate").out and "0 warnings" in faq.doit("lint").out
    faq.cases("faq/v1", "public", [PARIS, NO_ANSWER])
    assert_named(faq, "refusal_recall = { min = 0.95 }")


def test_a_field_that_would_have_failed_the_case_is_an_error_or_named(faq):
    faq.cases("faq/v1", "public", [{**PARIS, "Must not contain": ["Paris"]}])
    assert '"must_not_say"' in faq.doit("gate", code=2).out
    faq.write("sheet.csv", "question,answer,Must not contain\nWhere?,Paris,Lyon\n")
    assert "and not *Lyon*" in faq.lanes("import", "new", "sheet.csv").out
    shutil.rmtree(faq / "cases/new")
    faq.cases("faq/v1", "public", [{**PARIS, "regex": "^P", "owner": "Ada", "skip": "", "mood": 1}])
    assert_named(faq, '"regex"')
    again = faq.doit("gate")
    skipped = again.last_line.partition("Skipped:")[2]
    assert "regex" in skipped and "mood" not in skipped and "mood" in again.out and "owner" not in again.out


@pytest.mark.parametrize(
    "field",
    ["chatHistory", "expected_output", "must contain", "not_contains", "weight", "system", "contexts", "aliases"],
)
def test_a_field_that_is_meant_to_do_something_is_told_from_a_note(field):
    assert (purpose(field), purpose(f"_{field}")) == ("instruction", "note")
    assert set(map(purpose, ["notes", "source", "tags", "ticket_id"])) == {"note"}
    assert set(map(purpose, ["banned_topics", "gold_label", "mood"])) == {"unknown"}


def test_case_files_in_the_wrong_place_are_named(faq):
    strays = ["other.jsonl", "faq/public.jsonl", "faq/v1/Public.CSV", "faq/v1/more/a.yaml", "new/questions.xlsx"]
    for name in [*strays, "README.md", "faq/v1/.public.jsonl.swp"]:
        faq.write(f"cases/{name}", "")
    faq.cases("faq", "dev_cases", [NO_ANSWER])
    faq.write(
        "cases/faq/v1/contract.toml",
        ANSWERS + 'thresholds.refusal_recall = false\nsplits.dev = "cases/faq/dev_cases.jsonl"',
    )
    assert_named(faq, *(f"cases/{name}:" for name in strays))
    assert "5 warnings" in faq.doit("lint").out


def test_the_lanes_that_take_reviews_are_known_without_importing_them():
    assert {name for name in catalog.MODELS if catalog.model(name).takes_reviews} == set(catalog.REVIEWED)


LANES = ("faq", "hard", "own")
BOTS = (
    "Good = lambda: lambda text: 'Paris' if text == 'Where?' else 'I do not know.'\nBad = lambda: lambda text: 'Lyon'"
)
SCORER = (
    "conversations = lambda case: [['Where?']]\nscore = lambda case, heard: {'right': heard[0][0].surface == 'Paris'}"
)


def random_lane(project, rng, lane):
    """Its metrics that have cases, each with whether a threshold is in force. The bad runtime violates them all."""
    if lane == "own":
        gated = {"right": rng.random() < 0.5}
        project.write(
            "cases/own/v1/contract.toml",
            'format = 1\nscorer = "scorer"\n' + "thresholds.right.min = 1" * gated["right"],
        )
    else:
        gated = {metric: rng.random() < 0.7 for metric in ("answer_recall", "wrong_answer_rate", "refusal_recall")}
        off = "".join(f"thresholds.{metric} = false\n" for metric, is_on in gated.items() if not is_on)
        project.write(f"cases/{lane}/v1/contract.toml", ANSWERS + off)
    project.cases(f"{lane}/v1", "public", [PARIS, NO_ANSWER])
    return gated


def random_runtime(rng, other):
    def some():
        return rng.sample(LANES, rng.randint(1, 2))

    choices = {
        "lanes": [None, None, some()],
        "gate": [None, None, True, False, some()],
        "baseline": [None, None, other],
    }
    return {"target": rng.choice(["bots:Good", "bots:Bad"])} | {
        key: value for key, options in choices.items() if (value := rng.choice(options)) is not None
    }


@pytest.mark.parametrize("seed", range(12 if IS_LONG else 5))
def test_the_gate_exits_0_only_if_each_threshold_is_met_or_named_as_not_enforced(project, seed):
    rng, codes = random.Random(seed), []
    project.write("bots.py", BOTS)
    project.write("scorer.py", SCORER)
    while len(codes) < 8 or 0 not in codes:
        thresholds = {lane: random_lane(project, rng, lane) for lane in LANES}
        runtimes = {"one": random_runtime(rng, "two"), "two": random_runtime(rng, "one")}
        text = rng.choice(["", "", 'default_runtimes = ["one"]\n'])
        for name, settings in runtimes.items():
            lines = [
                f"{key} = {str(value).lower() if key == 'gate' else repr(value)}" for key, value in settings.items()
            ]
            text += "\n".join([f"[tool.lanes.runtimes.{name}]", 'kind = "python"', *lines, ""])
        project.configure(text)
        variables = rng.choice([[], [], [f"lane={rng.choice(LANES)}"], ["lane=faq,own"], ["runtime=two"]])
        run = project.doit("gate", *variables, code=None)
        codes.append(run.code)
        assert run.code in (0, 1, 2) and len(codes) < 60, run.out
        if run.code:
            continue
        skipped = run.out.rpartition("Skipped: ")[2].partition(". ")[0].split(", ")
        named = [line for line in run.out.splitlines() if line.startswith("Not enforced: ")]
        scored = {
            *re.findall(r"(?m)^(\w+) on (\w+)/v1$", run.out),
            *re.findall(r"(?m)^ok  (\w+) on (\w+)/v1:", run.out),
        }
        unselected = "".join(line for line in named if "left out by lane=" in line)
        for name, settings in runtimes.items():
            is_only_a_baseline = any(it.get("baseline") == name for it in runtimes.values()) and not settings.get(
                "gate"
            )
            if name in skipped or (is_only_a_baseline and not re.search(f"(?m)^(ok  )?{name} on ", run.out)):
                continue
            for lane, gated in thresholds.items():
                if f"{lane}/v1" in unselected or any(f" {name} on {lane}/v1: " in line for line in named):
                    continue
                about_it = "".join(line for line in named if f"cases/{lane}/v1/" in line)
                for metric, is_on in gated.items():
                    is_met = is_on and settings["target"] == "bots:Good" and (name, lane) in scored
                    is_named = not is_on and (f"{metric} = false" in about_it or "no thresholds" in about_it)
                    assert is_met or is_named, f"{name}, {lane}, {metric}\n{text}\n{run.out}"
