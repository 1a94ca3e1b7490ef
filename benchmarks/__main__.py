import argparse
import platform
import tempfile
from pathlib import Path

from benchmarks import (
    batch,
    ceiling,
    encoders,
    footprint,
    memory,
    parity,
    report,
    resilience,
    scaling,
    shapes,
    throughput,
)
from benchmarks.inputs import Inputs
from facevalue.bundle.shipped import shipped_bundle
from facevalue.runtime import usable_cores

PARTS = {
    "uncached": throughput.uncached,
    "cached": throughput.cached,
    "groups": throughput.groups,
    "ceiling": ceiling.ceiling,
    "shapes": shapes.shapes,
    "landmarks": parity.landmark_speed,
    "footprint": footprint.footprint,
    "overload": resilience.overload,
    "memory": memory.worst_cases,
    "encoders": encoders.encoder_times,
    "redis": resilience.redis_faults,
    "soak": resilience.soak,
    "archive": batch.archive,
    "report": report.million_rows,
    "endpoints": scaling.endpoints,
    "training": scaling.training,
    "parity": parity.parity,
}
USUAL = ["uncached", "cached", "groups", "shapes", "encoders", "landmarks", "footprint"]

parser = argparse.ArgumentParser("benchmarks")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
asked = parser.parse_args()
shipped_bundle()
print(f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}\n")
for part in asked.parts or USUAL:
    with tempfile.TemporaryDirectory() as scratch:
        print(PARTS[part](Inputs(asked.data, Path(scratch))), flush=True)
