"""`facevalue score` and `facevalue report` as the archive grows."""

import time

import numpy as np

from benchmarks.footprint import timed
from benchmarks.inputs import Inputs
from benchmarks.load import resident_mb
from facevalue import Predictor, Settings
from facevalue.batch.duplicates import Originals
from facevalue.batch.fingerprints import fingerprint_of_cells
from facevalue.files.listing import make_plan
from facevalue.metrics import Metrics
from facevalue.runtime import usable_cores
from facevalue_models import parallel
from facevalue_models.markdown import table
from tests.support.processes import BIN, running


def finding_copies(count: int) -> float:
    """Microseconds a picture. Each is noise, and none is a copy, so the index grows throughout."""
    random, prints = np.random.default_rng(0), []
    for _ in range(count):
        cells = random.integers(0, 256, (48, 48)).astype(np.float32)
        prints.append(fingerprint_of_cells((1024, 1024), cells))
    originals, started = Originals(count, prints.__getitem__), time.process_time()
    for number, each in enumerate(prints):
        originals.first_like(number, each)
    return 1e6 * (time.process_time() - started) / count


def archive(inputs: Inputs) -> str:
    metrics, photos = Metrics(), inputs.portraits * 8
    with Predictor(Settings(threads=1, cache_ttl_s=0), metrics) as predictor:
        started = time.perf_counter()
        parallel.each(predictor.predict, photos, "In process")
        whole = len(photos) / (time.perf_counter() - started)
    encoding = metrics.registry.get_sample_value("facevalue_stage_seconds_sum", {"stage": "embed"})
    encoder = usable_cores() * len(photos) / encoding

    rows = []
    for count in (1000, 10_000):
        folder, memory, started = inputs.folder_of(count), 0, time.perf_counter()
        with running([BIN / "facevalue", "score", folder, "--out", f"{folder}.csv"]) as process:
            while process.poll() is None:
                memory = max(memory, resident_mb(process.pid))
                time.sleep(0.25)
        rate = count / (time.perf_counter() - started)
        rows.append(
            [
                count,
                f"{rate:.1f}",
                f"{rate / whole:.0%}",
                f"{rate / encoder:.0%}",
                memory,
                timed("score", folder, "--out", f"{folder}.csv")[0],
                timed("report", f"{folder}.csv")[0],
            ]
        )

    lines = (f"photos/{number}.jpg,outlet {number % 9},34\n" for number in range(10**6))
    (manifest := inputs.scratch / "million.csv").write_text(
        "path,outlet,viewer_age\n" + "".join(lines)
    )
    started = time.perf_counter()
    make_plan([str(manifest)])
    header = [
        "files",
        "files/s",
        "of the pipeline in process",
        "of the encoder alone",
        "MB, all processes",
        "running again, s",
        "report, s",
    ]
    return table(
        "Archives",
        header,
        rows,
        f"Planning a million-row manifest takes {time.perf_counter() - started:.1f} s. "
        f"Finding copies takes {finding_copies(10**3):.0f} \u00b5s a picture among a thousand, and "
        f"{finding_copies(10**5):.0f} \u00b5s among 100,000.",
    )
