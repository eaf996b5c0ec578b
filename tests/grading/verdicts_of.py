"""Reads the tables of replies beside the tests. Every reply and label in them is model-written.

A line that opens with "?" is a case: its question, " => ", its answers joined by "|", and perhaps " => " and a context.
The lines below it are replies, each after the mark of the verdicts that it may get. "\\n" stands for a line break.
"""

from pathlib import Path

import pytest

from lanes import Reply
from lanes.scoring import answers_v2
from lanes.scoring.settings import Settings
from lanes.types.lane import Observed
from lanes.types.verdict import Judgement

MARKS = {
    "+": {"correct"},
    "-": {"wrong"},
    "0": {"abstained"},
    "!": {"wrong", "unsure"},
    "~": {"correct", "unsure"},
    "*": {"unsure"},
}


def rows(name):
    found = []
    for number, line in enumerate((Path(__file__).parent / name).read_text(encoding="utf-8").splitlines(), 1):
        mark, _, text = line.replace("\\n", "\n").partition(" ")
        if mark == "?":
            question, answers, *context = text.split(" => ")
            case = {"id": "q", "question": question, "answer": answers.split("|"), "context": context}
        elif mark in MARKS:
            found.append(pytest.param(case, text, MARKS[mark], id=f"{name}:{number}"))
    return found


def verdict(case, reply, language="en", judge=None):
    score = answers_v2.lane(Settings(english=language == "en")).score(
        case, Observed([[Reply(reply) if isinstance(reply, str) else reply]])
    )
    return (score.pending.settle(lambda it: Judgement(judge(it))) if judge and score.pending else score).verdict
