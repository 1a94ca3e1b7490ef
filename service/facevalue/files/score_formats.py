"""The results table as CSV, JSON Lines or Parquet, written and read."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from facevalue.errors import SetupError
from facevalue.files.score_columns import Cell, Columns, Row, own_columns, traits_of
from facevalue.files.tables import column_key, read_table

# What a spreadsheet would run as a formula, or that with apostrophes already before it.
_FORMULA = re.compile(r"(?![+-][\d.,]+$)'*\s*[=+\-@]|'*[\t\r]")
_PARQUET_ROWS_AT_ONCE = 5000


class Format(NamedTuple):
    write: Callable[[Path, Columns, Iterable[Row]], None]
    read: Callable[[Path], Iterator[Row]]


def format_of(path: Path) -> Format:
    formats = {
        ".csv": Format(_write_csv, _read_csv),
        ".jsonl": Format(_write_lines, _read_lines),
        ".ndjson": Format(_write_lines, _read_lines),
        ".parquet": Format(_write_parquet, _read_parquet),
    }
    if path.suffix.lower() not in formats:
        raise SetupError(f"{path} must end in .csv, .jsonl or .parquet.")
    return formats[path.suffix.lower()]


def _as_text(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_csv(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, columns))
        writer.writerows([_as_text(row.get(name)) for name in columns] for row in rows)


def restored(cell: str) -> str:
    """A CSV's cell, without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def column_names(header: Iterable[str]) -> list[str]:
    """A CSV's header, with any of our columns that was retyped, as `Model version`, spelt back."""
    names = list(map(restored, header))
    as_typed = own_columns(traits_of(names), warped=True)
    ours = own_columns(traits_of(list(map(column_key, names))), warped=True)
    # A manifest's columns come after this one, and its `Smile` is not our `smile`.
    end = names.index("model_version") if "model_version" in names else len(names)
    return [
        key if n < end and name not in as_typed and key in ours and key not in names else name
        for n, (name, key) in enumerate(zip(names, map(column_key, names), strict=True))
    ]


def _read_csv(path: Path) -> Iterator[Row]:
    table = read_table(path.read_bytes(), str(path), ["path"], exact_names=True)
    names = column_names(table.columns)
    for _, cells in table.rows():
        yield {name: restored(cell) or None for name, cell in zip(names, cells, strict=True)}


def _write_lines(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    with path.open("wb") as file:
        file.writelines(
            msgspec.json.encode({name: row.get(name) for name in columns}) + b"\n" for row in rows
        )


def _read_lines(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8-sig") as file:
        yield from (msgspec.json.decode(line, type=Row) for line in file if line.strip())


def _write_parquet(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    import pyarrow as pa  # slow to load, and most runs do without
    import pyarrow.parquet as pq

    kinds = {str: pa.string(), float: pa.float64(), int: pa.int64()}
    schema, remaining = (
        pa.schema([(name, kinds[kind]) for name, kind in columns.items()]),
        iter(rows),
    )
    with pq.ParquetWriter(path, schema) as writer:
        while some := list(islice(remaining, _PARQUET_ROWS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(some, schema))


def _read_parquet(path: Path) -> Iterator[Row]:
    import pyarrow.parquet as pq

    for batch in pq.ParquetFile(path).iter_batches(_PARQUET_ROWS_AT_ONCE):
        yield from batch.to_pylist()
