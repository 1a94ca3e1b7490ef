"""What users' tables have in common: a column of photos, and columns of numbers."""

import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from facevalue.files.listing import make_plan
from facevalue.files.locations import locate
from facevalue.files.tables import MISSING_WORDS, PATH_COLUMNS, column_key, parse_number, read_table
from facevalue.impressions.viewer import ViewerField
from facevalue_models.errors import DataError

PHOTO_COLUMNS = (*PATH_COLUMNS, "stimulus", "face", "face_id")
PERSON_COLUMNS = ("person", "person_id", "identity", "sitter")
TRAIT_COLUMNS = ("trait", "attribute")
RATER_COLUMNS = ("rater", "rater_id", "participant", "participant_id", "viewer_id")
_MOST_NAMED = 12


class NoPhotoNamedError(DataError):
    """Not one row of the table names a photo that is there."""


class Ratings(NamedTuple):
    """What a table of any layout comes to."""

    photos: list[Path]
    people: list[str]
    rows: pd.DataFrame  # as `Study.ratings`, but on the user's scale and with NaN for blanks
    fields: list[ViewerField]
    unused_columns: list[str]


def photos_in(folder: Path) -> tuple[Path, list[Path]]:
    """The folder's absolute path, and its photos'."""
    return Path(locate(str(folder))), [
        Path(item.location) for item in make_plan([str(folder)]).items
    ]


class UserTable:
    """Cells are text, or NaN where blank. The index is the file's line numbers."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], bool] | None = None) -> None:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                data = archive.read(
                    next(each for each in archive.namelist() if each.endswith(".csv"))
                )
        else:
            data = path.read_bytes()
        self.name, table = (
            str(path),
            read_table(data, str(path), PHOTO_COLUMNS, is_header=is_header),
        )
        if not (rows := dict(table.rows())):
            raise DataError(f"{path} has no rows under its header.")
        self.cells = pd.DataFrame(list(rows.values()), list(rows), table.columns, dtype="category")
        for name, column in self.cells.items():
            blank = [each for each in column.cat.categories if each.casefold() in MISSING_WORDS]
            self.cells[name] = column.cat.remove_categories(blank)

    def column(self, *keys: str) -> str | None:
        by_key = {column_key(name): name for name in self.cells}
        return next((by_key[key] for key in keys if key in by_key), None)

    def refuse(
        self, rows: pd.Series, column: str, problem: str, kind: type[DataError] = DataError
    ) -> None:
        """Stops if any of `rows` is true, naming their lines and what `column` has there."""
        if rows.any():
            found = (
                self.cells.loc[rows[rows].index, column].astype(object).fillna("").drop_duplicates()
            )
            named = ", ".join(
                f"line {line} ({value!r})" for line, value in found.head(_MOST_NAMED).items()
            )
            more = f", and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
            raise kind(f"{self.name}, column {column}: {problem}: {named}{more}.")

    def parsed(self, column: str) -> pd.Series:
        """NaN where a cell is blank or no number."""

        def number(text: str) -> float:
            try:
                return parse_number(text)
            except ValueError:
                return np.nan

        cells = self.cells[column]
        return pd.Series(
            np.array([*map(number, cells.cat.categories), np.nan])[cells.cat.codes], cells.index
        )

    def numbers(self, column: str, lowest: float, highest: float) -> pd.Series:
        values = self.parsed(column)
        bad = self.cells[column].notna() & ~values.between(lowest, highest)
        self.refuse(bad, column, f"not a number from {lowest:g} to {highest:g}")
        return values

    def photos(self, folder: Path, *, skip_missing: bool) -> pd.Series:
        """Each row's photo. It may be named with or without its folder and ending, in any case."""
        by_name: dict[str, set[Path]] = defaultdict(set)
        root, present = photos_in(folder)
        for photo in present:
            relative = photo.relative_to(root)
            for name in (
                relative,
                relative.with_suffix(""),
                Path(photo.name),
                Path(photo.stem),
                root.name / relative,
                photo,
            ):
                by_name[_plain(str(name))].add(photo)
        column = self.column(*PHOTO_COLUMNS) or ""
        matches = {name: by_name[_plain(name)] for name in self.cells[column].cat.categories}
        cells = self.cells[column].astype(object)
        self.refuse(
            cells.isin([name for name, found in matches.items() if len(found) > 1]),
            column,
            "more than one photo fits",
        )
        photos = cells.map({name: min(found) for name, found in matches.items() if found})
        if not skip_missing or photos.isna().all():
            self.refuse(
                photos.isna(),
                column,
                f"no such photo in {folder} (--skip-missing passes them over)",
                NoPhotoNamedError if photos.isna().all() else DataError,
            )
        self.cells = self.cells[photos.notna()]
        return photos.dropna()

    def people(self, photos: pd.Series, order: Sequence[Path]) -> list[str]:
        """Without a person column, each photo is taken to show someone else."""
        if (column := self.column(*PERSON_COLUMNS)) is None:
            return [str(each) for each in order]
        self.refuse(self.cells[column].isna(), column, "blank")
        return list(self.cells[column].astype(str).groupby(photos).first()[list(order)])


def _plain(name: str) -> str:
    return normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")
