"""The judge `nli`: a local model of entailment. It is a runtime of its own kind, which no table configures."""

from importlib.util import find_spec
from pathlib import Path

from lanes.runtimes.kinds import in_a_worker
from lanes.runtimes.protocol import RuntimeStopped
from lanes.runtimes.settings import Kind, Launch
from lanes.types.runtime import Runtime

_MODEL = {
    "model": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "revision": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
}
_IN_FLIGHT = 128
"""Enough to sort into batches of like length."""

RUNTIME = Runtime("nli", "nli", _MODEL, signals=frozenset(), timeout=600)


def _launch(runtime: Runtime, root: Path) -> Launch:
    if not (find_spec("torch") and find_spec("transformers")):
        raise RuntimeStopped("this judge needs lanes' `judge` extra; install it, as in pip install '.[judge]'")
    launch = in_a_worker(runtime, root, runtime.own, _IN_FLIGHT)
    return launch._replace(environment={"HF_HUB_DISABLE_PROGRESS_BARS": "1", "OMP_WAIT_POLICY": "PASSIVE"})


# The revision is its whole version, so cached verdicts serve on a machine that has no torch.
KIND = Kind(shapes={}, defaults={}, launch=_launch, ingredients=lambda runtime, observer: {})
