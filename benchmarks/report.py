"""`facevalue report` on a million rows with every column, in each format."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.footprint import timed
from benchmarks.inputs import Inputs
from facevalue.files.score_columns import own_columns
from facevalue_models.markdown import table

_ROWS, _ROWS_AT_ONCE = 10**6, 50_000
_TRAITS = ["trustworthy", "dominant", "attractive", "smart"]


def million_rows(inputs: Inputs) -> str:
    rows = []
    for ending in ("csv", "parquet", "jsonl"):
        path = write_table(inputs.scratch / f"million.{ending}")
        rows.append([ending, *timed("report", path, "--by", "outlet", "--by", "date")])
        path.unlink()
    note = "Four traits, 12 outlets, 5,000 people, and a trend over five years for each outlet."
    return table("A report on a million rows", ["table", "seconds", "MB"], rows, note)


def write_table(path: Path) -> Path:
    if path.suffix == ".jsonl":
        for block in _blocks():
            block.to_pandas().to_json(path, orient="records", lines=True, mode="a")
        return path
    writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with writer(path, next(_blocks()).schema) as file:
        for block in _blocks():
            file.write_table(block)
    return path


def _blocks() -> Iterator[pa.Table]:
    """Every row is a photo's main subject, so nearly all of them count."""
    random, count = np.random.default_rng(0), _ROWS_AT_ONCE
    days = pd.date_range("2020-01-01", "2024-12-31").strftime("%Y-%m-%d").to_numpy(str)
    for start in range(0, _ROWS, count):
        filler = {
            float: lambda: random.normal(50, 10, count).round(1),
            int: lambda: random.integers(100, size=count),
            str: lambda: pa.nulls(count, pa.string()),
        }
        metres = random.lognormal(0, 0.5, count).round(3)
        cells = {name: filler[kind]() for name, kind in own_columns(_TRAITS, warped=False).items()}
        cells |= {f"read_as_{trait}": [trait] * count for trait in _TRAITS}
        cells |= {f"basis_{trait}": ["rated"] * count for trait in _TRAITS}
        cells |= {
            "path": [f"archive/photos/{start + n:07}.jpg" for n in range(count)],
            "picture_number": start + np.arange(count),
            "face": [0] * count,
            "source": ["list.csv"] * count,
            "model_version": ["0123456789abcdef"] * count,
            "warnings": np.where(random.random(count) < 0.05, "blurred", None),
            "distance_m": metres,
            "distance_low_m": metres / 2,
            "distance_high_m": metres * 2,
            "smile": random.random(count).round(2),
            "frame_share": random.random(count).round(3),
            "outlet": random.choice([f"Outlet {n}" for n in range(12)], count),
            "person": random.choice([f"Person {n}" for n in range(5000)], count),
            "date": random.choice(days, count),
        }
        yield pa.table(cells)
