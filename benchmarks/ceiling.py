"""Where one process stops scaling: at the rate that keeps Python's global lock always held."""

import itertools
import subprocess

from benchmarks.inputs import FRAMEWORKS_BIN, Inputs
from benchmarks.load import Http, closed_loop, json_body
from benchmarks.throughput import cached_bodies
from facevalue.runtime import usable_cores
from facevalue_models.markdown import table
from tests.support.processes import serving

_SECONDS = 6
_SAMPLES_A_SECOND = 200


def ceiling(inputs: Inputs) -> str:
    loads = {
        "uncached": map(json_body, inputs.fresh()),
        "cached": itertools.cycle(cached_bodies(inputs)),
    }
    samples, rows = inputs.scratch / "samples.txt", []
    spy = [FRAMEWORKS_BIN / "py-spy", "record", "--gil", "--nonblocking", "--format", "raw"]
    spy += ["--rate", _SAMPLES_A_SECOND, "--duration", _SECONDS, "--output", samples]
    for name, bodies in loads.items():
        with serving(processes=1) as server:
            closed_loop(Http(server.http_port), bodies, 1, 1)
            words = map(str, [*spy, "--pid", server.process.pid])
            with subprocess.Popen(list(words), stdout=subprocess.DEVNULL):
                rate = closed_loop(
                    Http(server.http_port), bodies, 6 * usable_cores(), _SECONDS
                ).rate
        holding = sum(int(line.split()[-1]) for line in samples.read_text().splitlines())
        held = holding / (_SECONDS * _SAMPLES_A_SECOND)
        rows.append([name, f"{rate:.0f}", f"{held:.0%}", f"{rate / held:.0f}"])
    header = ["", "requests/s", "time that the lock is held", "ceiling, requests/s"]
    return table("One process", header, rows)
