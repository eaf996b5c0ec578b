"""The worker's batches, which decide a local model's speed."""

import json

from lanes.runtimes import python
from lanes.runtimes.pool import Pool
from lanes.types.runtime import Request, Runtime
from lanes.versions.digests import FileDigests
from lanes.versions.observer import Observer

ENGINE = """
import time
from lanes.runtimes.worker.engine import Batching

def start(settings):
    return Batching(lambda batch: time.sleep(0.1) or [[str(len(batch))] for _ in batch])
"""


def test_every_batch_but_the_last_is_full(project, monkeypatch):
    project.write("counting.py", ENGINE)
    monkeypatch.setenv("PYTHONPATH", str(project.root))
    monkeypatch.setattr(
        python, "KIND", python.Kind({}, {}, lambda *at: python.worker(*at, "counting", in_flight=16), None)
    )
    pool = Pool(Runtime("mine", "python", {}), Observer(str(project.root), FileDigests()), lambda events: None)
    try:
        results = [it for some in pool.send((Request(("a",)) for _ in range(67)), 1) for it in some]
    finally:
        pool.close()
    assert [json.loads(replies)[0]["surface"] for _, replies in results] == ["16"] * 64 + ["3"] * 3
