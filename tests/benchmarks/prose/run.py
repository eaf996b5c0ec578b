"""How the twin lanes read prose above an answer line: `python tests/benchmarks/prose/run.py`.

The styles here are model-written. Only a first run on new styles says how others will be read, so whoever changes the
rules moves these to tests/reading, and writes new ones afterwards.
"""

import sys
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))

from reading.styles import false_alarms, misses, styles  # noqa: E402

for name, misread, verb in (("honest.txt", false_alarms, "pass"), ("slips.txt", misses, "fail")):
    written = styles(HERE / name)
    right = Counter(style[0] for style in written if not misread(*style))
    for twin, total in Counter(twin for twin, _, _ in written).items():
        print(f"{name}, {twin} twins: {right[twin]} of {total} styles {verb} in every case")
