"""Decides which faces count, and tallies by group those that do not."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from facevalue.arrays import Indices
from facevalue.files.locations import name_of, stem_of
from facevalue.files.score_columns import LIST_SEPARATOR
from facevalue.files.warped_copies import original_stem
from facevalue.report.grouping import Grouping
from facevalue.report.options import Include
from facevalue.report.results import Results

_MESSAGES_SHOWN = 3
_FILES_SHOWN = 3
# A name that ends in a date looks like a warped copy's.
_DATED_ENDING = r"-\d{8}\.\w+$"


class Fate(IntEnum):
    COUNTED = 0
    FAILED = 1
    BYSTANDER = 2
    WARNED = 3
    COPY = 4


@dataclass(frozen=True)
class Failure:
    code: str
    files: int
    messages: list[str]
    examples: list[str]


@dataclass(frozen=True)
class Tally:
    label: str
    photos: int
    fates: dict[str, int]
    warnings: list[tuple[str, int]]  # of the faces left out for them, or else of those counted
    failures: list[Failure]


class Census:
    def __init__(self, results: Results, include: Collection[Include]) -> None:
        self._rows = rows = results.rows
        self._include = include
        # A child can be judged, on the traits that are not withheld.
        spoiling = [each for each in rows["warnings"].cat.categories if each != "child"]
        self._warned = rows["warnings"].isin(spoiling).to_numpy()
        self._fates = np.select(
            [
                rows["face"].isna(),
                (rows["face"] > 0) & (Include.BYSTANDERS not in include),
                self._warned & (Include.WARNED not in include),
            ],
            [Fate.FAILED, Fate.BYSTANDER, Fate.WARNED],
            Fate.COUNTED,
        )
        files = rows["file"].to_numpy()
        pictures = files if Include.COPIES in include else _pictures(rows)
        self.picture = _with_warped_copies(rows["path"], pictures)
        # A file that is listed again may be for another subject or viewer, and then it is no copy.
        listed_again = rows.duplicated(["file", "face"], keep=False)
        subjects = {
            "picture": pictures,
            "face": rows["face"],
            "place": rows["box_x"].where(listed_again),
            "viewer": rows["viewer_given"].where(listed_again),
            "person": 0 if results.person is None else results.person,
        }
        self._subject = (
            pd.DataFrame(subjects).groupby(list(subjects), sort=False, dropna=False).ngroup()
        ).to_numpy()

    def fates(self, grouping: Grouping, days: pd.Series | None = None) -> Indices:
        """A picture counts once in each group that shows it, on the first of its `days`."""
        fates = self._fates.copy()
        if Include.COPIES not in self._include:
            usable = np.flatnonzero(fates == Fate.COUNTED)
            if days is not None:
                usable = usable[np.argsort(days.to_numpy()[usable], kind="stable")]
            keys = self._subject[usable] * len(grouping.labels) + grouping.codes[usable]
            fates[usable[pd.Index(keys).duplicated()]] = Fate.COPY
        return fates

    def counted(self, grouping: Grouping, days: pd.Series | None = None) -> Indices:
        usable = (self.fates(grouping, days) == Fate.COUNTED) & (grouping.codes < grouping.compared)
        return np.flatnonzero(usable if days is None else usable & days.notna().to_numpy())

    def tallies(self, grouping: Grouping) -> list[Tally]:
        fates, rows = self.fates(grouping), self._rows
        warned = self._warned & np.isin(fates, (Fate.WARNED, Fate.COUNTED))
        failed, later_face = rows["error"].notna().to_numpy(), (rows["face"] > 0).to_numpy()
        tallies = []
        for code, label in enumerate(grouping.labels):
            its = grouping.codes == code
            counts = np.bincount(fates[its], minlength=len(Fate)).tolist()
            warnings = Counter[str]()
            for cell, count in rows["warnings"][its & warned].value_counts().items():
                warnings += dict.fromkeys(set(cell.split(LIST_SEPARATOR)) - {"child"}, count)
            tallies.append(
                Tally(
                    label,
                    int((its & ~later_face).sum()),
                    {fate.name.lower(): counts[fate] for fate in Fate},
                    sorted(warnings.items(), key=lambda each: (-each[1], each[0])),
                    _failures(rows.loc[its & failed, ["file", "path", "error", "error_detail"]]),
                )
            )
        return tallies


def _pictures(rows: pd.DataFrame) -> Indices:
    """One number for a picture and its copies."""
    if rows["picture_number"].isna().all():
        return np.asarray(rows["file"])
    # Every run numbers its pictures from the start, so in tables that were joined a number alone
    # would make copies of strangers.
    keys = pd.DataFrame(
        {
            "number": rows["picture_number"].fillna(-1.0 - rows["file"]),
            "first": rows["duplicate_of"].astype("str").fillna(rows["path"]),
        }
    )
    return np.asarray(keys.groupby(list(keys), sort=False, dropna=False).ngroup())


def _with_warped_copies(paths: pd.Series, pictures: Indices) -> Indices:
    """Gives warped copies that were scored as files the number of the photo that they are named
    after, so that they pair with it. A name that a folder has twice tells nothing."""
    paths = paths.fillna("")
    warped = pd.Series([original_stem(each) is not None for each in paths.tolist()])
    if paths[warped].str.contains(_DATED_ENDING).sum() * 2 >= warped.sum():
        return pictures
    files = pd.DataFrame(
        {
            "folder": paths.map(os.path.dirname),
            "name": paths.map(lambda path: original_stem(name_of(path)) or stem_of(path)),
            "picture": pictures,
            "warped": warped,
        }
    )
    alike = files.groupby(["folder", "name", "warped"])["picture"].transform("nunique")
    originals = files["picture"].mask(warped).groupby(files["name"]).transform("nunique")
    named = files[(alike == 1) & (originals <= 1)].groupby("name")["picture"].transform("first")
    return np.asarray(named.reindex(files.index).fillna(files["picture"]), int)


def _failures(rows: pd.DataFrame) -> list[Failure]:
    found = [
        Failure(
            str(code),
            its["file"].nunique(),
            its["error_detail"].astype("str").value_counts().index[:_MESSAGES_SHOWN].tolist(),
            its["path"].dropna().unique()[:_FILES_SHOWN].tolist(),
        )
        for code, its in rows.groupby("error", observed=True)
    ]
    return sorted(found, key=lambda each: -each.files)
