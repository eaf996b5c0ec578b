"""Code that knows nothing of holdouts still cannot let one out."""

import tempfile

import pytest
from driver import FABRICATION, fabrication_case

from lanes.asking.accounts import Accounts
from lanes.asking.asker import Asker, ask_afresh
from lanes.asking.guard import Guard
from lanes.asking.store import CachedStore
from lanes.build.measure import measure, prepared
from lanes.build.status import observer_of
from lanes.errors import LanesError
from lanes.limits import MIB
from lanes.project import config
from lanes.project.selection import select
from lanes.system import disk, events
from lanes.system.spool import Spool

MARKER = "zorblatt"


@pytest.fixture
def holdout(small):
    """The project, its job, and an observer."""
    small.bot("raise OSError(text, os.path.exists(text))", top="import os")
    path = small.cases("../../secret", "holdout", [fabrication_case(0, MARKER)])
    project = config.load(small.root)
    (job,) = select(project, {"lane": FABRICATION, "holdout": str(path)}).jobs
    return project, job, observer_of(project)


def cached_asker(job, observer):
    guard = Guard(job.runtime, observer)
    return Asker(guard, CachedStore(guard), Accounts())


@pytest.mark.parametrize("slip", ["raise", "write", "cache", "shared processes"])
def test_a_slip_is_an_error_that_quotes_nothing(small, holdout, slip):
    project, job, observer = holdout
    shared = cached_asker(job, observer)
    with pytest.raises(LanesError, match="withheld") as error, prepared(project, job) as work:
        (case,) = work.cases
        if slip == "raise":
            raise KeyError(case["prompt"])
        if slip == "write":
            disk.publish(small / "results/notes.txt", [case["prompt"].encode()])
        measure(work, (shared if slip == "shared processes" else cached_asker(job, observer)).ask)
    assert MARKER not in str(error.value) and error.value.__suppress_context__
    assert not (small / "results").exists() and not (small / "cache").exists()


def test_only_totals_come_out(holdout, monkeypatch, tmp_path):
    project, job, observer = holdout
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with events.heard_by(listener := events.Listener()), prepared(project, job) as work:
        Spool().append(bytes(9 * MIB))
        events.warn(MARKER)
        measured = measure(work, lambda inquiry: ask_afresh(inquiry, observer, Accounts(), "tcp://127.0.0.1:1"))
    assert measured.rendered.report.errors == 1 and "2 warnings is withheld" in listener.warnings[0]
    assert MARKER not in repr([measured, listener.warnings, *measured.rendered.content.chunks()])
    with pytest.raises(LanesError, match="temporary folder"):
        Spool().append(bytes(9 * MIB))
