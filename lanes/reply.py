"""Users' pickles of a `Reply` may name this module."""

from lanes.types.reply import Reply

__all__ = ["Reply"]
