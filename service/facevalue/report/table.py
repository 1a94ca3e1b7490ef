"""Reads the wanted columns of a results table, a block of rows at a time."""

import csv
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet

from facevalue.errors import SetupError
from facevalue.files.score_columns import Cell, Columns
from facevalue.files.score_formats import column_names, format_of, restored
from facevalue.files.tables import MISSING_WORDS, parse_number

# From a table's header to the columns to read, each as `str` or `float`.
Chooser: TypeAlias = Callable[[list[str]], Columns]

_BLOCK_BYTES = 4 << 20
_BLOCK_ROWS = 20_000
_LONGEST_HEADER = 1 << 20
_PATHS = ("path", "duplicate_of")


def read_columns(path: Path, choose: Chooser) -> pd.DataFrame:
    """Empty cells are missing. Text comes as categories, except for paths."""
    format_of(path)
    try:
        try:
            return _joined(_as_written(path, choose))
        except (pa.ArrowException, csv.Error, UnicodeError):
            # A spreadsheet saved it, or it is damaged: the slow reader copes, or says where.
            return _joined(_as_edited(path, choose))
    except (msgspec.DecodeError, ValueError, pa.ArrowException) as error:
        raise SetupError(f"{path} is not a readable results table ({error}).") from None


def _as_written(path: Path, choose: Chooser) -> Iterator[pa.RecordBatch]:
    if path.suffix.lower() == ".parquet":
        file = pyarrow.parquet.ParquetFile(path)
        schema = _schema(choose(file.schema_arrow.names))
        for block in file.iter_batches(_BLOCK_ROWS, columns=schema.names):
            yield block.select(schema.names).cast(schema)
        return
    with path.open(encoding="utf-8-sig") as text:
        first_line = text.readline(_LONGEST_HEADER)
    if path.suffix.lower() != ".csv":
        names = list(msgspec.json.decode(first_line.strip() or "{}", type=dict))
    else:
        names = column_names(map(str.strip, next(csv.reader([first_line], strict=True), [])))
    if "model_version" not in names or len(set(names)) < len(names):
        raise pa.ArrowInvalid("not our header")
    schema = _schema(choose(names))
    if path.suffix.lower() != ".csv":
        yield from pyarrow.json.open_json(
            path,
            pyarrow.json.ReadOptions(block_size=_BLOCK_BYTES),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
        )
        return
    for block in pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(block_size=_BLOCK_BYTES, column_names=names, skip_rows=1),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=schema, include_columns=schema.names),
    ):
        yield pa.record_batch([_without_apostrophes(each) for each in block.columns], schema)


def _as_edited(path: Path, choose: Chooser) -> Iterator[pa.RecordBatch]:
    rows = format_of(path).read(path)
    if (first := next(rows, None)) is None:
        return
    kinds, rows = choose(list(first)), chain([first], rows)

    def parsed(cell: Cell, column: str) -> Cell:
        if cell is None or kinds[column] is str:
            return None if cell is None else str(cell)
        try:
            return None if str(cell).casefold() in MISSING_WORDS else parse_number(str(cell))
        except ValueError as error:
            raise SetupError(f"{path}, column {column}: {error}.") from None

    while some := list(islice(rows, _BLOCK_ROWS)):
        cells = [[parsed(row.get(name), name) for row in some] for name in kinds]
        yield pa.record_batch(cells, _schema(kinds))


def _schema(kinds: Columns) -> pa.Schema:
    return pa.schema(
        [(name, pa.string() if kind is str else pa.float64()) for name, kind in kinds.items()]
    )


def _without_apostrophes(column: pa.Array) -> pa.Array:
    if column.type == pa.string() and pc.any(pc.starts_with(column, "'")).as_py():
        return pa.array(map(restored, column.to_pylist()), pa.string())
    return column


def _joined(blocks: Iterable[pa.RecordBatch]) -> pd.DataFrame:
    compact = [
        pa.record_batch({name: _compact(name, block[name]) for name in block.schema.names})
        for block in blocks
    ]
    if not compact:
        return pd.DataFrame()
    table = pa.Table.from_batches(compact)
    del compact  # so that each column is freed once it is converted
    return table.to_pandas(self_destruct=True, split_blocks=True).dropna(
        how="all", ignore_index=True
    )


def _compact(name: str, column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return column
    text = column if name in _PATHS else pc.utf8_trim_whitespace(column)
    text = pc.if_else(pc.equal(text, ""), None, text)
    return text if name in _PATHS else text.dictionary_encode()
