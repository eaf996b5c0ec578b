"""Replies and build records on disk. Knows nothing of lanes or runtimes, and treats all damage as a miss."""
