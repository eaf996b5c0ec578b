"""Lanes: pure functions from a case to its conversations, and from its replies to a score."""
