"""The columns of a ratings table that describe its viewers, as the fields of a bundle."""

import re
from collections.abc import Sequence
from fnmatch import fnmatch

import numpy as np
import pandas as pd

from facevalue.files.tables import column_key
from facevalue.impressions.viewer import ViewerField
from facevalue_models.custom.tables import UserTable
from facevalue_models.errors import DataError
from facevalue_models.impressions.viewers import category_field, number_field

VIEWER_PREFIX = re.compile(r"^(viewer|rater|participant)_")
MOST_CATEGORIES = 60


def asked_for(table: UserTable, columns: Sequence[str], patterns: Sequence[str]) -> list[str]:
    """Those that --demographics names."""

    def fits(name: str, pattern: str) -> bool:
        key, wanted = column_key(name), column_key(pattern)
        return key == wanted or fnmatch(key, wanted)

    for pattern in patterns:
        if not any(fits(name, pattern) for name in columns):
            raise DataError(f"{table.name} has no column {pattern!r} for --demographics.")
    return [name for name in columns if any(fits(name, pattern) for pattern in patterns)]


def add_viewer_fields(
    table: UserTable, columns: Sequence[str], rows: pd.DataFrame
) -> dict[str, ViewerField]:
    """By column, for those in which viewers differ."""
    fields = {column: _add_viewer_field(table, column, rows) for column in columns}
    return {column: field for column, field in fields.items() if field}


def _add_viewer_field(table: UserTable, column: str, rows: pd.DataFrame) -> ViewerField | None:
    """Copies the column to `rows`. None if every viewer has the same value."""
    name, cells, numbers = (
        VIEWER_PREFIX.sub("", column_key(column)),
        table.cells[column],
        table.parsed(column),
    )
    if not cells.count():
        return None
    if name in (*rows, "face", "trait", "rating"):
        raise DataError(f"{table.name}: the column {column} would be a second {name!r}. Rename it.")
    if numbers.count() > 0.9 * cells.count() and name not in ("gender", "sex"):
        rows[name] = table.numbers(column, *((0, 125) if name == "age" else (-np.inf, np.inf)))
        viewers = rows.drop_duplicates("rater") if "rater" in rows else rows
        knots = np.unique(np.nanquantile(viewers[name], [0, 0.5, 1], method="nearest")).tolist()
        return number_field(name, viewers[name], knots) if len(knots) > 1 else None
    if cells.nunique() > MOST_CATEGORIES:
        raise DataError(
            f"{table.name}: {column} has too many values to describe viewers. Choose columns "
            "with --demographics."
        )
    rows[name] = cells.astype(object)
    field = category_field(name, (rows.drop_duplicates("rater") if "rater" in rows else rows)[name])
    return field if len(field.values) > 1 else None
