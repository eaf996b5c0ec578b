"""The built-in lanes. Each is a module with a `LANE`, imported only when something must be scored."""

from importlib import import_module

from lanes.types.lane import Lane

BUILT_IN = {
    "compositionality/v1": "lanes.scoring.compositionality_v1",
    "compositionality/v2": "lanes.scoring.compositionality_v2",
    "fabrication_control/v1": "lanes.scoring.fabrication_control_v1",
    "fabrication_control/v2": "lanes.scoring.fabrication_control_v2",
}

MODELS = {**BUILT_IN, "answers": "lanes.scoring.answers"}
"""What a contract can be `like`."""


def model(name: str) -> Lane:
    lane: Lane = import_module(MODELS[name]).LANE
    return lane
