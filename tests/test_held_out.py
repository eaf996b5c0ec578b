"""The benchmarks of labelled replies hold a fixed third of the questions out of tuning."""

import json
import runpy
import sys
from pathlib import Path

import pytest
from benchmarks.labelled import HELD_OUT, TUNING, part_of

BENCHMARKS = Path(__file__).with_name("benchmarks")
QUESTIONS = [f"When does depot {number} open?" for number in range(9)]


def test_the_split_never_moves_and_holds_a_third():
    assert [at for at, question in enumerate(QUESTIONS) if part_of({"question": question}) == HELD_OUT] == [2, 6, 7]
    held = sum(part_of({"question": f"Who keeps shelf {number}?"}) == HELD_OUT for number in range(3000))
    assert 900 < held < 1100


def test_all_replies_to_a_question_fall_on_one_side():
    for question in QUESTIONS:
        one = {"question": question, "reply": "At nine.", "label": "correct"}
        other = {"question": f" {question.upper()}\n", "reply": "At ten.", "label": "wrong"}
        assert part_of(one) == part_of(other)


def test_a_whole_set_can_be_held_out():
    assert {part_of({"question": question, "held_out": True}) for question in QUESTIONS} == {HELD_OUT}


@pytest.mark.parametrize(
    ("script", "flags", "mislabelled"),
    [
        ("verdicts.py", ["--no-judge"], {"answer": ["Monday"], "label": "wrong"}),
        ("claims.py", ["--no-judge"], {"context": "Depots 0 1 2 3 4 5 6 7 8 open on Monday.", "label": "unsupported"}),
        ("read_reply.py", [], {"label": "unanswerable"}),
    ],
)
def test_held_out_figures_come_first_and_their_rows_are_never_shown(
    script, flags, mislabelled, tmp_path, monkeypatch, capsys
):
    rows = [
        {"question": question, "reply": f"Depot {at} opens on Monday.", **mislabelled}
        for at, question in enumerate(QUESTIONS)
    ]
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    monkeypatch.syspath_prepend(BENCHMARKS)
    monkeypatch.setattr(sys, "argv", [script, str(path), "--misses", *flags])
    runpy.run_path(str(BENCHMARKS / script), run_name="__main__")
    out = capsys.readouterr().out
    assert out.index(HELD_OUT) < out.index(TUNING)
    assert [row["reply"] in out for row in rows] == [part_of(row) == TUNING for row in rows]
