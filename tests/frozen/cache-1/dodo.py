"""The tasks of lanes. `doit list` shows them."""

from lanes.tasks import DOIT_CONFIG, task_lanes

__all__ = ["DOIT_CONFIG", "task_lanes"]
