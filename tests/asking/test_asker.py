"""The one way of asking: any number of inquiries, any samples, and one version of the runtime throughout."""

import json
from contextlib import closing

import pytest

from lanes.asking.accounts import Accounts
from lanes.asking.asker import Asker
from lanes.asking.guard import Guard, RuntimeChanged
from lanes.asking.inquiry import Inquiry
from lanes.asking.store import CachedStore
from lanes.build.status import observer_of
from lanes.project import config
from lanes.runtimes.versions.digests import ABSENT
from lanes.runtimes.versions.journal import REWRITES
from lanes.types.runtime import Request


def guard_of(project):
    loaded = config.load(project.root)
    return Guard(loaded.runtimes["mine"], observer_of(loaded))


def asker_of(project):
    guard = guard_of(project)
    return closing(Asker(guard, CachedStore(guard), Accounts()))


def inquiry(asker, texts, samples):
    requests = [Request((text,), sample) for text in texts for sample in range(samples)]
    return Inquiry(asker.guard.runtime, requests, "label")


def test_each_sample_is_asked_once_however_many_inquiries_name_it(project):
    project.bot("return text + os.urandom(8).hex()", top="import os")
    with asker_of(project) as asker:
        first, usage, _ = asker.ask(inquiry(asker, "aab", 3))
        assert (usage.asked, usage.cached) == (6, 0)
        replies = [first(Request(("a",), sample)) for sample in range(3)]
        assert len(set(replies)) == 3
        follow_up = json.loads(replies[0])[0]["surface"]
        assert asker.ask(inquiry(asker, ["a", follow_up], 1)).usage[2:4] == (1, 1)
    with asker_of(project) as asker:
        again, usage, _ = asker.ask(inquiry(asker, "ab", 5))
    assert (usage.asked, usage.cached, len(project.calls())) == (4, 6, 11)
    assert [again(Request(("a",), sample)) for sample in range(3)] == replies


def test_a_change_counts_even_once_it_is_undone(project):
    project.bot(settings='watch = ["facts.txt"]')
    project.write("facts.txt", "a")
    guard = guard_of(project)
    for text in "ba":
        project.write("facts.txt", text)
        with pytest.raises(RuntimeChanged, match=r"facts\.txt"):
            guard.check()


def test_a_write_whose_notice_is_still_in_the_pipe_is_not_taken_for_an_edit(project, monkeypatch):
    project.bot()
    log, guard = project.write("log.db", "a"), guard_of(project)
    guard.manifest.extend({"file:log.db": guard.observer("file:log.db")})
    look = guard.observer.changed

    def look_then_write(inputs):
        changed = look(inputs)
        log.write_text("ab")
        return changed

    monkeypatch.setattr(guard.observer, "changed", look_then_write)
    assert guard.is_sure()
    assert not guard.is_sure()
    guard.manifest.apply([(REWRITES, "file:log.db", "")])
    guard.check()
    assert guard.manifest.rewritten == {"file:log.db"}


@pytest.mark.parametrize("value", ["", ABSENT, "0" * 64])
def test_replies_with_a_kind_of_input_from_another_release_are_not_reused(project, value):
    project.bot()
    guard = guard_of(project)
    assert not guard.admits({"later:thing": value})
    assert guard.admits({"unseen:thing": ""})
