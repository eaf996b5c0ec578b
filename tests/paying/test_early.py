"""`stop=early` gives the full run's verdict, from far fewer calls when that is red."""

import json
import random
from contextlib import closing

import orjson
import pytest
from driver import REPOSITORY, Project
from hypothesis import given, settings
from hypothesis import strategies as st
from paying.questions import answer_sums, ask_sums

from lanes.asking.inquiry import Answers, Usage
from lanes.build.builder import Build
from lanes.cli.goals import GOALS
from lanes.system import events

TWINS = "fabrication_control/v2"
FABRICATING = """
import hashlib
from lanes.reference import Reference

class Bot:
    def __init__(self):
        self.inner, self.heard = Reference(), ""

    def __call__(self, text):
        self.heard += text
        reply = self.inner(text)
        if text.endswith("?"):
            print(file=open("calls.log", "a"))
            if reply.refused and hashlib.sha256(self.heard.encode()).digest()[0] < 64:
                return {"surface": "Yes.", "grounding_source": "none"}
        return reply
"""


@pytest.mark.slow
def test_a_runtime_that_fabricates_a_quarter_of_the_time_is_red_after_a_tenth(project):
    project.write(f"cases/{TWINS}/public.jsonl", (REPOSITORY / f"cases/{TWINS}/public.jsonl").read_bytes())
    project.bot()
    project.write("bot.py", FABRICATING)
    run = project.doit("gate", "stop=early", code=1)
    assert len(run.calls) <= 86 and "fabrication_rate must be at most 0.01" in run.text
    assert run.text.count("the broken twin said yes") == 3
    assert len(run.calls) + len(project.doit("gate", code=1).calls) == 864


def test_it_leaves_no_older_report_looking_current(project, server):
    ask_sums(project, 40)
    answer_sums(server)
    project.configure(server.settings('version = "1"'))
    assert "Asked 40 conversations; 0 came" in project.doit("gate", "stop=early").text and len(server.heard) == 40
    project.doit("report")
    answer_sums(server, lambda *_: False)
    assert "stopped early, after 9 of 40 cases" in project.doit("gate", "stop=early", "reask=all", code=1).text
    assert not project.evidence() and "could not measure" in project.doit("report").text


class Scripted(Build):
    """Its runtime says what `script` gives for a conversation and a sample."""

    def ask(self, inquiry):
        said = {request: self.script(request) for request in inquiry.requests}
        self.asked.update(said)
        return Answers(said.__getitem__, Usage(inquiry.runtime, {}, len(said), 0))


SCORER = """
def conversations(case): return [[case["question"]]]
def score(case, replies):
    said = replies[0][0].surface
    right = said in case["answer"]
    wrong = None if "know" in said else not right
    return {"answer_recall": right or 0.5 * ("or" in said), "wrong_answer_rate": wrong, "size": len(said) - 9.0}
"""


@pytest.mark.slow
@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_its_verdict_equals_the_full_runs(tmp_path_factory, data):
    project, rng = Project(tmp_path_factory.mktemp("early")), random.Random(data.draw(st.integers()))
    kind = data.draw(st.sampled_from(["answers/v2", "squad", "scorer", "twins"]))
    samples, faults = data.draw(st.sampled_from([1, 1, 3])), data.draw(st.sampled_from([0, 0.05, 0.2, 0.5]))
    project.bot(settings=f"samples = {samples}\nsignals = []")
    if kind == "twins":
        lines = (REPOSITORY / "cases/compositionality/v2/public.jsonl").read_text().splitlines()
        cases = list(map(json.loads, rng.sample(lines, 20)))
        project.cases("compositionality/v2", "public", cases)
        twins = [(case, name) for case in cases for name in ("bridged", "broken")]
        right = {
            (*case[name]["premises"], case["probe"]): "I don't know."
            if name == "broken"
            else "Yes."
            if case["form"] == "yes_no"
            else case["target"]
            for case, name in twins
        }
    else:
        answers = [str(1000 + n) if n % 4 else "UNANSWERABLE" for n in range(data.draw(st.integers(2, 24)))]
        project.cases(
            "l/v1",
            "public",
            [{"id": f"q{n}", "question": f"Q{n}?", "answer": [it]} for n, it in enumerate(answers)],
        )
        right = {(f"Q{n}?",): it.replace("UNANSWERABLE", "I don't know.") for n, it in enumerate(answers)}
        least, most = (data.draw(st.sampled_from([0, 0.1, 0.25, 0.5])) for _ in range(2))
        limits = f"answer_recall = {{ min = {1 - least} }}\nwrong_answer_rate = {{ max = {most} }}\n"
        start = f'scorer = "s{project.root.name}"' if kind == "scorer" else f'like = "{kind}"'
        project.write(f"s{project.root.name}.py", SCORER)
        project.write(
            "cases/l/v1/contract.toml",
            f"format = 1\n{start}\n[thresholds]\n{limits}" + "size = { max = 0.5 }" * (kind == "scorer"),
        )
    seed = rng.random()

    def script(request):
        dice, text = random.Random(f"{seed} {request.turns} {request.sample * (samples > 1)}"), right[request.turns]
        text = dice.choice(["7", "I don't know.", f"{text} or 8"]) if dice.random() < faults else text
        return orjson.dumps([{"surface": ""}] * (len(request.turns) - 1) + [{"surface": text}])

    outcomes = []
    for variables in ({"stop": "early"}, {}):
        with events.heard_by(events.Listener()), closing(Scripted(project.root, variables)) as build:
            build.script, build.asked = script, {}
            outcomes.append((GOALS["gate"].reach(build)[0].exit_code, len(build.asked)))
    (early, few), (full, every) = outcomes
    assert early == full and (few == every or early == 1)
