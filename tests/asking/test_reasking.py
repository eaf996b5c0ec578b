"""`reask=` and `max_age` put new replies in place of the old, and lose none to an outage."""

import shutil

import pytest
from driver import FABRICATION, fabrication_case
from runtimes.chat_server import completion

from lanes.cache import dates

pytestmark = pytest.mark.slow

VERSION = 'version = "1"\n'


@pytest.fixture
def hosted(project, server):
    project.cases(FABRICATION, "public", map(fabrication_case, range(3)))
    project.configure(server.settings(VERSION))
    project.doit("gate")
    server.heard.clear()
    return project


def fabricate(server):
    server.respond = lambda exchange: exchange.send(completion("Yes."))


def age(project, days):
    for pack in (project / "cache").rglob("*.pack"):
        given, date = dates.latest(path.name for path in pack.parent.iterdir())[pack.name]
        pack.with_name(date).unlink()
        dates.write(pack, given - days * 86_400_000)


def test_the_new_replies_take_the_place_of_the_old(hosted, server):
    fabricate(server)
    assert "3 conversations would be asked; 0 cached" in hosted.doit("plan", "reask=all").out
    assert "public: reask=all" in hosted.doit("gate", "reask=all", code=1).out
    shutil.rmtree(hosted / "results")
    hosted.doit("gate", code=1)
    assert len(server.heard) == 3
    assert not any(b"know" in pack.read_bytes() for pack in hosted.root.rglob("*.pack"))


def test_a_runtime_that_is_seen_is_asked_again_only_with_all(small):
    small.doit()
    assert small.doit("reask=unseen").calls == []
    assert len(small.doit("reask=all").calls) == 5
    shutil.rmtree(small / "results")
    assert small.doit().calls == []  # the same replies came again, and so did the same pack
    assert sorted(path.suffix for path in small.root.rglob("*-*.*") if "replies" in path.parts) == [".date", ".pack"]
    assert 'did you mean "unseen"' in small.doit("reask=unsen", code=2).out


def test_only_the_selected_replies_are_replaced_and_every_report_that_shares_them_follows(hosted, server):
    hosted.write("cases/copy/v1/contract.toml", f'format = 1\nlike = "{FABRICATION}"')
    hosted.cases("copy/v1", "public", [fabrication_case(0)])
    hosted.doit("gate")
    fabricate(server)
    hosted.doit("gate", "lane=copy", "reask=all", code=1)
    assert "fabrication_rate is 0.3333" in hosted.doit("gate", "lane=fabrication_control", code=1).text
    assert len(server.heard) == 1


def test_a_case_that_now_fails_is_not_served_its_old_reply(hosted, server):
    server.respond = lambda it: it.send(b"{oops" if "vurnik1" in it.prompt else completion())
    hosted.doit("gate", "reask=all", code=2)
    assert "1 case had a runtime error" in hosted.doit("gate", code=2).out and len(server.heard) == 4


def test_the_later_reply_stands_in_a_shared_cache(hosted, server, tmp_path):
    hosted.configure(f'remote_cache = "{tmp_path / "shared"}"\n{server.settings(VERSION)}')
    hosted.doit("gate")
    for code in (1, 0, 1):
        server.respond = lambda it, code=code: it.send(completion("Yes.") if code else completion())
        hosted.doit("gate", "reask=all", code=code)
        shutil.rmtree(hosted / "cache")
        assert "Asked 0" in hosted.doit("gate", code=code).out


def test_older_replies_are_a_miss(hosted, server):
    hosted.configure(server.settings('max_age = "7d"'))
    hosted.doit("gate")
    server.heard.clear()
    fabricate(server)
    age(hosted, 6)
    hosted.cases(FABRICATION, "public", map(fabrication_case, range(2)))
    assert "Asked 0" in hosted.doit("gate").out
    hosted.configure(server.settings('max_age = "5d"'))
    assert "older than its `max_age`" in hosted.doit("gate", code=1).out
    assert "Asked 0" in hosted.doit("gate", code=1).out and len(server.heard) == 2
    hosted.configure(server.settings("max_age = 7"))
    assert 'like "7d"' in hosted.doit("gate", code=2).out


def test_replies_of_an_earlier_release_are_kept_but_have_no_age_and_were_traced_less(small):
    small.bot(settings='watch = ["bot.py"]\n')
    small.doit()
    for path in [*small.root.rglob("*.date"), *small.root.rglob("*.record")]:
        path.unlink()
    kept = small.doit("gate", "reask=none")
    assert kept.calls == [] and kept.out.endswith("The oldest reply used is of unknown age.\n")
    small.write("pyproject.toml", (small / "pyproject.toml").read_text() + 'max_age = "9999w"')
    assert "5 conversations would be asked" in small.doit("plan").out
    small.bot(settings='watch = ["bot.py"]')
    once = small.doit("gate")
    assert len(once.calls) == 5 and "traced by an earlier release" in once.out
    again = small.doit("gate")
    assert again.calls == [] and "Gate passed. " in again.out
