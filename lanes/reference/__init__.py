"""The built-in runtime: a small reasoner that is the lanes' positive control. It knows nothing of the cases."""

from lanes.reference.conversation import Reference

__all__ = ["Reference"]
