"""The worker's batches, which decide a local model's speed."""

import json

from lanes.runtimes import python
from lanes.runtimes.kinds import in_a_worker
from lanes.runtimes.pool import Pool
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.observer import Observer
from lanes.types.runtime import Request, Runtime

MINE = Runtime("mine", "python", {})

ENGINE = """
import time
from lanes.runtimes.worker.engine import Batching

def start(settings):
    return Batching(lambda batch: time.sleep(600 if ["hang"] in batch else 0.1) or [[str(len(batch))] for _ in batch])
"""


def send(project, monkeypatch, engine, texts, in_flight, runtime=MINE):
    """Each text with its reply, or the word for its error, in the order in which they came back."""
    project.write("counting.py", engine)
    monkeypatch.setenv("PYTHONPATH", str(project.root))
    launch = in_a_worker(runtime, project.root, {}, in_flight)
    launch = launch._replace(hello={**launch.hello, "engine": "counting"})
    monkeypatch.setattr(python, "KIND", python.KIND._replace(launch=lambda *_: launch))
    pool = Pool(runtime, Observer(str(project.root), FileDigests()), lambda events: None)
    try:
        results = [it for some in pool.send((Request((text,)) for text in texts), 1) for it in some]
    finally:
        pool.close()
    return [(request.turns[0], getattr(it, "word", None) or json.loads(it)[0]["surface"]) for request, it in results]


def test_every_batch_but_the_last_is_full(project, monkeypatch):
    assert send(project, monkeypatch, ENGINE, ["a"] * 67, 16) == [("a", "16")] * 64 + [("a", "3")] * 3


def test_a_runtime_with_batches_gets_conversations_by_length_and_backwards_in_the_other_order(project, monkeypatch):
    texts, runtime = ["aa", "aaaa", "a", "aaa"], MINE._replace(own={"batch_size": 2})
    assert [text for text, _ in send(project, monkeypatch, ENGINE, texts, 2, runtime)] == sorted(texts)
    assert [text for text, _ in send(project, monkeypatch, ENGINE, texts[::-1], 2, runtime)] == sorted(texts)[::-1]


def test_a_batch_that_hangs_is_timed_out_and_the_others_in_it_are_asked_again(project, monkeypatch):
    results = send(project, monkeypatch, ENGINE, ["a", "a", "hang", "b"], 2, MINE._replace(timeout=1))
    assert results == [("a", "2"), ("a", "2"), ("hang", "timeout"), ("b", "1")]
