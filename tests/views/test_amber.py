"""A pass that rests on an unseen runtime's cached replies, or on replies that were cut off, is amber in every view."""

import shutil

import pytest
from runtimes.chat_server import completion
from views.written import Views

import lanes

pytestmark = pytest.mark.slow

AMBER = "passed on cached replies; the runtime was not contacted"


@pytest.fixture
def hosted(project, server):
    project.write("cases/faq/v1/contract.toml", 'format = 1\nlike = "answers"\nthresholds.refusal_recall = false')
    project.cases("faq/v1", "public", [{"id": city, "question": f"{city}?", "answer": ["Paris"]} for city in "ab"])
    project.configure(server.settings("deterministic = false\n"))
    server.respond = lambda exchange: exchange.send(completion("Paris"))
    return project


def test_cached_replies_are_amber_until_the_runtime_is_asked_again(hosted, server):
    assert "Gate passed. " in hosted.doit("gate").out and Views(hosted).tone == "pass"
    shutil.copytree(hosted / "results", hosted / "before")
    assert f"Gate {AMBER}. " in hosted.doit("gate").out and len(server.heard) == 2
    views = Views(hosted)
    assert (views.tone, views.headline) == ("unsure", f"Gate {AMBER}") and 'pill pass"' not in views.html
    assert views.named("skipped") == ["not contacted"] and AMBER in views.xml
    assert all("not contacted" in hosted.lanes(*words).text for words in (["table"], ["diff", "before"]))
    assert "Gate passed. " in hosted.doit("gate", "reask=unseen").out and len(server.heard) == 4
    assert Views(hosted).tone == "pass"


def test_a_build_that_could_not_ask_again_leaves_amber_and_every_reply(hosted, server):
    hosted.doit("gate")
    server.respond = lambda exchange: exchange.send({"error": {"message": "bad key"}}, 401)
    hosted.doit("gate", "reask=unseen", code=2)
    assert Views(hosted).tone == "unsure"
    outcome = lanes.run("gate", root=hosted.root)
    assert outcome.passed and AMBER in str(outcome)


def test_one_new_case_does_not_vouch_for_the_others(hosted):
    hosted.doit("gate")
    hosted.cases("faq/v1", "public", [{"id": city, "question": f"{city}?", "answer": ["Paris"]} for city in "abc"])
    out = hosted.doit("gate").out
    assert AMBER in out and "not contacted for 2 of 3 replies" in out and Views(hosted).tone == "unsure"


def test_replies_that_this_very_command_asked_for_are_not_amber(hosted, server):
    shutil.copytree(hosted / "cases/faq/v1", hosted / "cases/faq/v2")
    for variables in ([], ["reask=unseen"]):
        assert "Gate passed. " in hosted.doit("gate", *variables).out and Views(hosted).tone == "pass"
    assert len(server.heard) == 4


def test_a_version_makes_a_server_seen(hosted, server):
    hosted.configure(server.settings('version = "march"\n'))
    hosted.doit("gate")
    assert "Gate passed. " in hosted.doit("gate", "reask=unseen").out and len(server.heard) == 2
    assert Views(hosted).tone == "pass"


def test_a_pass_on_replies_that_were_cut_off_says_so_everywhere(hosted, server):
    server.respond = lambda exchange: exchange.send(completion("Paris", "length"))
    assert "2 replies were cut off" in hosted.doit("gate").out.splitlines()[-1]
    shutil.copytree(hosted / "results", hosted / "before")
    views = Views(hosted)
    assert (views.tone, views.headline) == ("unsure", "Gate passed, but with replies cut off")
    others = [hosted.lanes(*words).text for words in (["table"], ["diff", "before"])]
    assert all("2 replies were cut off" in text for text in (views.html, views.xml, views.md, *others))
