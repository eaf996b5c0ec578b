import pytest

from lanes.asking.store import Store
from lanes.errors import LanesError
from lanes.runtimes.protocol import Failure
from lanes.types.runtime import Request


def test_replies_come_back_whether_held_or_spilled():
    replies = {Request((str(number),)): b"%d" % number * 2000 for number in range(3000)}
    store, results = Store(), list(replies.items())
    assert list(store.backlog([*replies, *replies]).requests("", 0, backwards=True)) == list(replies)[::-1]
    for at in range(0, len(results), 100):
        store.add(results[at : at + 100])
    assert {request: store.get(request) for request in replies} == replies
    assert store.backlog(replies).cached == 3000


def test_requests_that_break_off_leave_nothing_expected():
    def requests():
        yield Request(("a",))
        raise LanesError("the scorer failed")

    store = Store()
    with pytest.raises(LanesError):
        store.backlog(requests())
    assert store.backlog([Request(("a",))]).missing == 1


def test_what_failed_or_never_came_is_an_error_and_is_asked_again():
    store, requests = Store(), [Request(("a",)), Request(("b",)), Request(("c",))]
    store.backlog(requests)
    store.add([(requests[0], b"[]"), (requests[1], Failure("timeout", ""))])
    store.give_up("incomplete")
    assert list(map(store.get, requests)) == [b"[]", "timeout", "incomplete"]
    assert list(store.backlog(requests).requests("", 0)) == requests[1:]
