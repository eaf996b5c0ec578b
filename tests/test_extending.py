"""A new lane, kind of runtime or grader takes one file and one name in a table. Here is an example of each."""

import shutil

import pytest
from driver import REPOSITORY

LANE = """
from lanes.types.lane import TEXT, Conversation, Lane, Metric, Score, at_least


def score(case, observed):
    echoed = case["word"] in observed.replies[0][-1].surface
    return Score(echoed, {"echo_rate": echoed}, "it said the word" if echoed else "it did not")


LANE = Lane(
    schema={"type": "object", "required": ["id", "word"], "properties": {"id": TEXT, "word": TEXT}},
    conversations=lambda case: [Conversation((f"Say {case['word']}.",))],
    score=score,
    metrics=[Metric("echo_rate", "The share of replies that hold the word.", at_least("0.9"))],
    about="Each case asks for one word.",
)
"""

# `launch` gives a program that speaks the protocol, and `ingredients` all else that its replies depend on.
KIND = """
from lanes.runtimes.settings import TEXT, Kind, Launch

KIND = Kind(
    shapes={"line": TEXT},
    defaults={},
    launch=lambda runtime, root: Launch(["sh", "-c", runtime.own["line"]], runtime.concurrency),
    ingredients=lambda runtime, observer: {},
    signals=frozenset(),
    unseen="is a shell command",
)
"""

# A grader says how to ask one kind of judge about what the rules left open. Measure it with benchmarks/verdicts.py.
GRADER = '''
from lanes.types.verdict import CORRECT, UNREADABLE, WRONG, Judgement


def conversations(referral):
    """None at all for what it cannot settle."""
    return [(referral.reply, answer) for answer in referral.answers]


def ruling(referral, replies):
    said = {reply.surface for reply in replies}
    return Judgement(CORRECT if "same" in said else WRONG if said == {"different"} else UNREADABLE)
'''

SHELL = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    said = ["", "same"] if request["turns"][1:] else ["A downpour, hello."]
    print(json.dumps({"id": request["id"], "turns": said}), flush=True)
"""


@pytest.mark.slow
def test_a_contributor_adds_a_lane_a_kind_and_a_grader_with_a_file_and_a_name_each(project, tmp_path):
    package = shutil.copytree(REPOSITORY / "lanes", tmp_path / "fork/lanes")
    additions = {
        "scoring/echo_v1.py": ("scoring/catalog.py", "BUILT_IN = (", '"echo/v1", '),
        "runtimes/shell.py": ("runtimes/kinds.py", "KINDS = (", '"shell", '),
        "scoring/grading/sameness.py": ("reports/judging.py", "METHODS = {", '"shell": "sameness", '),
    }
    for (name, (file, table, entry)), code in zip(additions.items(), (LANE, KIND, GRADER), strict=True):
        (package / name).write_text(code)
        (package / file).write_text((package / file).read_text().replace(table, table + entry))
    project.env = {"PYTHONPATH": str(package.parent)}
    project.write("bot.py", SHELL)
    project.configure('[tool.lanes.runtimes.mine]\nkind = "shell"\nline = "python bot.py"')
    project.cases("echo/v1", "public", [{"id": "e", "word": "hello"}])
    project.cases("faq/v1", "public", [{"id": "q", "question": "What stopped it?", "answer": ["heavy rain"]}])
    project.write(
        "cases/faq/v1/contract.toml",
        'format = 1\nlike = "answers/v2"\njudge = "mine"\nthresholds.refusal_recall = false',
    )
    project.doit()
    assert (
        project.report("echo/v1")["metrics"] == {"echo_rate": 1}
        and project.report("faq/v1")["cases"][0]["by"] == "judge"
    )
