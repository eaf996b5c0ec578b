"""What the cache files a request's replies under."""

import orjson
from blake3 import blake3

from lanes.types.runtime import Request

KEY_BYTES = 16


def key(request: Request) -> bytes:
    """The runtime's version is not in it, but in the cache's path."""
    return blake3(b"%d%b" % (request.sample, orjson.dumps(request.turns))).digest(KEY_BYTES)
