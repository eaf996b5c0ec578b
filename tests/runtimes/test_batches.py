"""The worker's batches, which decide a local model's speed."""

import json

from lanes.runtimes import python
from lanes.runtimes.pool import Pool
from lanes.types.runtime import Request, Runtime
from lanes.versions.digests import FileDigests
from lanes.versions.observer import Observer

MINE = Runtime("mine", "python", {})

ENGINE = """
import time
from lanes.runtimes.worker.engine import Batching

def start(settings):
    return Batching(lambda batch: time.sleep(0.1) or [[str(len(batch))] for _ in batch])
"""


ROWS = """
import time
from lanes.runtimes.worker.engine import Stepping

def start(settings):
    rows = {}

    def step(arrived):
        rows.update({id: [turns[0], int(turns[0])] for id, turns in arrived})
        time.sleep(600 if any(text == "-1" for text, _ in rows.values()) else 0.02)
        for row in rows.values():
            row[1] -= 1
        return [(id, [str(len(arrived))]) for id in list(rows) if not rows[id][1] and rows.pop(id)]

    return Stepping(lambda: 4 - len(rows), step)
"""
"""A conversation is the number of steps that it takes, or -1 to hang. Its reply counts its last step's arrivals."""


def send(project, monkeypatch, engine, texts, in_flight, runtime=MINE):
    """Each text with its reply, or the word for its error, in the order in which they came back."""
    project.write("counting.py", engine)
    monkeypatch.setenv("PYTHONPATH", str(project.root))
    monkeypatch.setattr(
        python, "KIND", python.Kind({}, {}, lambda *at: python.worker(*at, "counting", in_flight=in_flight), None)
    )
    pool = Pool(runtime, Observer(str(project.root), FileDigests()), lambda events: None)
    try:
        results = [it for some in pool.send((Request((text,)) for text in texts), 1) for it in some]
    finally:
        pool.close()
    return [(request.turns[0], getattr(it, "word", None) or json.loads(it)[0]["surface"]) for request, it in results]


def test_every_batch_but_the_last_is_full(project, monkeypatch):
    assert send(project, monkeypatch, ENGINE, ["a"] * 67, 16) == [("a", "16")] * 64 + [("a", "3")] * 3
    assert send(project, monkeypatch, ROWS, ["1"] * 19, 8) == [("1", "4")] * 16 + [("1", "3")] * 3


def test_a_runtime_with_batches_gets_conversations_by_length_and_backwards_in_the_other_order(project, monkeypatch):
    texts, runtime = ["aa", "aaaa", "a", "aaa"], MINE._replace(own={"batch_size": 2})
    assert [text for text, _ in send(project, monkeypatch, ENGINE, texts, 2, runtime)] == sorted(texts)
    assert [text for text, _ in send(project, monkeypatch, ENGINE, texts[::-1], 2, runtime)] == sorted(texts)[::-1]


def test_a_long_conversation_holds_up_no_other_and_is_not_timed_out_while_they_finish(project, monkeypatch):
    results = send(project, monkeypatch, ROWS, ["150"] + ["5"] * 87, 8, MINE._replace(timeout=2))
    assert [text for text, _ in results] == ["5"] * 87 + ["150"]
    assert "timeout" not in {reply for _, reply in results}


def test_an_engine_that_stops_between_steps_is_timed_out(project, monkeypatch):
    results = send(project, monkeypatch, ROWS, ["1"] * 4 + ["-1", "2"], 8, MINE._replace(timeout=1))
    assert results == [("1", "4")] * 4 + [("-1", "timeout"), ("2", "0")]
