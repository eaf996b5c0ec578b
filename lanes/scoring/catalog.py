"""The built-in lanes. Each is a module of that name with a `LANE`, imported only when something must be scored."""

from importlib import import_module

from lanes.types.lane import Lane

BUILT_IN = ("compositionality/v1", "compositionality/v2", "fabrication_control/v1", "fabrication_control/v2")

GRADED = ("answers/v2", "squad")
"""The lanes of questions, whose verdicts come from a review, a typed answer, the rules or a judge."""
DOCUMENTS = "documents/v1"
JUDGED = (*GRADED, DOCUMENTS)
"""Those that take a judge, and hold each reply against its grounds."""
MODELS = (*BUILT_IN, *JUDGED)
"""What a contract can be `like`."""
TWINNED = ("compositionality/v2", "fabrication_control/v2")
REVIEWED = (*TWINNED, *JUDGED)
"""Those that take reviews, known without importing them."""


def model(name: str) -> Lane:
    lane: Lane = import_module(f"lanes.scoring.{name.replace('/', '_')}").LANE
    return lane
