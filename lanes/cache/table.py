"""The replies that one command has at hand, by conversation."""

from collections.abc import Sequence
from itertools import accumulate

import orjson
from blake3 import blake3

from lanes.system.spool import Spool
from lanes.types.runtime import Request

KEY_BYTES = 16
_SIZE_BITS = 24  # a place is one small int, offset above size, to keep a million of them in little memory
_SIZE_MASK = (1 << _SIZE_BITS) - 1
_EXPECTED = -1


def key(request: Request) -> bytes:
    """The runtime's version is not in it, but in the cache's path."""
    return blake3(b"%d%b" % (request.sample, orjson.dumps(request.turns))).digest(KEY_BYTES)


class ReplyTable:
    """Holds its own copy of each reply, so nothing that happens to cache/ during a run can reach a report."""

    def __init__(self) -> None:
        self._spool = Spool()
        self._places: dict[bytes, int] = {}

    def add(self, keys: Sequence[bytes], replies: Sequence[bytes]) -> None:
        sizes = list(map(len, replies))
        offsets = accumulate(sizes, initial=self._spool.append(b"".join(replies)))
        places = [offset << _SIZE_BITS | size for offset, size in zip(offsets, sizes, strict=False)]
        self._places.update(zip(keys, places, strict=True))

    def get(self, key: bytes) -> bytes | None:
        place = self._places.get(key, _EXPECTED)
        return None if place == _EXPECTED else self._spool.read(place >> _SIZE_BITS, place & _SIZE_MASK)

    def expect(self, key: bytes) -> bool | None:
        """Whether a reply is missing. None if that has been said before, so that nothing is asked twice."""
        place = self._places.get(key)
        if place is None:
            self._places[key] = _EXPECTED
        return None if place == _EXPECTED else place is None

    def give_up(self) -> None:
        """Forget which replies were expected and never came."""
        for key in [key for key, place in self._places.items() if place == _EXPECTED]:
            del self._places[key]
