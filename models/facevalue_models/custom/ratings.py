"""A user's ratings table: a row per rating, per photo or per rater."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from facevalue.files.tables import HeaderError, column_key
from facevalue.impressions.viewer import ViewerField
from facevalue.traits.wording import words_of
from facevalue_models.custom.by_rater import read_by_rater
from facevalue_models.custom.tables import (
    PERSON_COLUMNS,
    PHOTO_COLUMNS,
    RATER_COLUMNS,
    TRAIT_COLUMNS,
    NoPhotoNamedError,
    Ratings,
    UserTable,
)
from facevalue_models.custom.viewer_columns import VIEWER_PREFIX, add_viewer_fields, asked_for
from facevalue_models.datasets.study import Study, on_100
from facevalue_models.errors import DataError

_RATING_COLUMNS = ("rating", "score", "value", "response")
_USUAL_DEMOGRAPHICS = ("age", "gender", "sex", "region", "country")


def read_ratings(
    folder: Path,
    path: Path,
    scale: tuple[float, float],
    demographics: Sequence[str],
    *,
    skip_missing: bool,
    traits: Sequence[str] = (),
) -> tuple[Study, list[ViewerField], list[str]]:
    """The study, its viewer fields, and the columns that were not used. `traits` replace the
    table's own names for them, in order."""
    try:
        read = _read_by_photo(
            UserTable(path), folder, scale, demographics, skip_missing=skip_missing
        )
    except (HeaderError, NoPhotoNamedError) as error:
        by_rater = read_by_rater(folder, path, scale, demographics, skip_missing=skip_missing)
        if by_rater is None:
            raise DataError(
                f"{error} Nor are its columns named after the photos in {folder}."
            ) from None
        read = by_rater
    rows = read.rows.dropna(subset="rating").reset_index(drop=True)
    rows = rows.assign(rating=on_100(rows["rating"], *scale), trait=_named(rows["trait"], traits))
    study = Study("ratings", read.photos, read.people, [""] * len(read.photos), rows)
    # A photo that nobody rated would only be work.
    return (
        study.only(study.cells().notna().any(axis=1).to_numpy()),
        read.fields,
        read.unused_columns,
    )


def _named(written: pd.Series, asked: Sequence[str]) -> pd.Series:
    first_spelling: dict[tuple[str, ...], str] = {}
    spelt = written.map(
        {
            each: first_spelling.setdefault(words_of(each) or (each,), each)
            for each in written.unique()
        }
    )
    if not asked:
        return spelt
    if len(asked) != len(first_spelling):
        raise DataError(
            f"--trait must name each of the table's traits: {', '.join(first_spelling.values())}."
        )
    return spelt.map(dict(zip(first_spelling.values(), asked, strict=True)))


def _read_by_photo(
    table: UserTable,
    folder: Path,
    scale: tuple[float, float],
    demographics: Sequence[str],
    *,
    skip_missing: bool,
) -> Ratings:
    """Long (a `trait` and a `rating` column) or wide (a column per trait)."""
    photos = table.photos(folder, skip_missing=skip_missing)
    face, order = pd.factorize(photos, sort=True)
    trait, rating, rater = (
        table.column(*each) for each in (TRAIT_COLUMNS, _RATING_COLUMNS, RATER_COLUMNS)
    )
    is_long = bool(trait and rating)
    claimed = {
        table.column(*PHOTO_COLUMNS),
        table.column(*PERSON_COLUMNS),
        rater,
        *([trait, rating] * is_long),
    }
    rest = [name for name in table.cells if name not in claimed]
    viewer_columns = asked_for(table, rest, demographics) or [
        name for name in rest if _describes_viewer(table, name, rater, is_long=is_long)
    ]

    rows = pd.DataFrame({"face": face}, table.cells.index)
    if rater:
        table.refuse(table.cells[rater].isna(), rater, "blank")
        rows["rater"] = table.cells[rater]
    fields = add_viewer_fields(table, viewer_columns, rows)
    if trait and rating:
        table.refuse(table.cells[trait].isna(), trait, "blank")
        traits = []
        ratings = rows.assign(
            trait=table.cells[trait].astype(str), rating=table.numbers(rating, *scale)
        )
    else:
        traits = [
            name
            for name in rest
            if name not in viewer_columns
            and table.parsed(name).notna().sum() > table.cells[name].count() / 2
        ]
        if not traits:
            raise DataError(
                f"{table.name} needs `trait` and `rating` columns, or numbers under each trait."
            )
        ratings = pd.concat(
            rows.assign(trait=name, rating=table.numbers(name, *scale)) for name in traits
        )
    unused = [name for name in rest if name not in (*traits, *fields)]
    return Ratings(list(order), table.people(photos, order), ratings, list(fields.values()), unused)


def _describes_viewer(table: UserTable, column: str, rater: str | None, *, is_long: bool) -> bool:
    key = column_key(column)
    if VIEWER_PREFIX.match(key):
        return True
    if rater:  # what never changes within a rater, who gave several ratings
        by_rater = table.cells.groupby(rater, observed=True)[column]
        return bool(by_rater.nunique().max() == 1 and by_rater.size().median() > 1)
    return is_long and key in _USUAL_DEMOGRAPHICS
