"""The built-in runtime: a small reasoner that is the lanes' positive control. It knows nothing of the cases.

It reads simple statements and questions. It learns no rules, and nothing that is negated, hedged or conditional, and it
never retracts. It does not split "A and B cause C", match plurals or answer "What causes B?".
"""

from lanes.reference.conversation import Reference

__all__ = ["Reference"]
