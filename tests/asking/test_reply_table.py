from lanes.cache import table
from lanes.types.runtime import Request


def test_replies_come_back_whether_held_or_spilled():
    replies = {table.key(Request((str(number),))): b"%d" % number * 2000 for number in range(3000)}
    kept, keys = table.ReplyTable(), list(replies)
    assert all(map(kept.expect, keys)) and kept.get(keys[0]) is None
    for at in range(0, len(keys), 100):
        kept.add(keys[at : at + 100], [replies[key] for key in keys[at : at + 100]])
    assert {key: kept.get(key) for key in keys} == replies
    assert {kept.expect(key) for key in keys} == {False}
