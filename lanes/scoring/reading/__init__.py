"""Reads replies: whether one declines, affirms or denies, and what it gives as its answer."""

from lanes.scoring.reading.stance import Reading, read_reply

__all__ = ["Reading", "read_reply"]
