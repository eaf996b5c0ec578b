"""A service that remembers a conversation by an id, ours or its own."""

from itertools import count

import pytest
from runtimes.plugging import DEPOT, faq, replies, table

pytestmark = pytest.mark.slow

HISTORY = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "I mean the depot."},
    {"role": "assistant", "content": "Noted."},
    {"role": "user", "content": "The new one."},
    {"role": "assistant", "content": "Yes."},
]
TURNS = ["Be brief.\n\nI mean the depot.", "The new one.", "Where is it?"]


def plug(project, server, reply):
    faq(
        project,
        *({**DEPOT, "id": id, "question": "Where is it?", "history": HISTORY[at:]} for at, id in enumerate("ab")),
    )
    body = '{ messages = [{ content = "{text}" }], session_id = "{conversation}" }'
    project.configure(table("http", f'url = "{server.url}"\nbody = {body}\nreply = {reply}'))


def remembering(server, unknown):
    """`unknown` is what it does with an id that it did not issue: "keep", "ignore" or "refuse"."""
    sessions, ids = {}, count(1)

    def respond(exchange):
        id = exchange.body.get("session_id")
        if id not in sessions and id is not None and unknown == "refuse":
            return exchange.send({"message": "Conversation Not Exists."}, 404)
        id = id if id in sessions or unknown == "keep" else next(ids)
        sessions.setdefault(id, []).append(exchange.prompt)
        exchange.send({"answer": "Leeds" if len(sessions[id]) == 3 else "Go on.", "session_id": id})

    server.respond = respond
    return sessions


@pytest.mark.parametrize(
    ("unknown", "reply"),
    [("keep", '"answer"'), ("ignore", '"answer"'), ("refuse", '{ surface = "answer", conversation = "session_id" }')],
)
def test_a_history_is_sent_as_the_users_turns_under_one_id(project, server, unknown, reply):
    plug(project, server, reply)
    sessions = remembering(server, unknown)
    project.doit("build")
    assert sorted(sessions.values()) == [TURNS, ["I mean the depot.", *TURNS[1:]]]
    assert replies(project) == [{"surface": "Leeds"}] * 2


def test_a_service_that_refuses_our_id_gets_the_remedy(project, server):
    plug(project, server, '"answer"')
    remembering(server, "refuse")
    assert 'like conversation = "conversation_id"' in project.doit(code=2).text


def test_a_turn_is_never_sent_without_the_id_that_was_to_be_issued(project, server):
    plug(project, server, '{ surface = "answer", conversation = "thread || `null`" }')
    remembering(server, "refuse")
    assert "finds no id" in project.lanes("try", "faq", code=2).text
    assert len(server.heard) == 2
