"""A results table as one row for each face or failed file, with its audiences side by side."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from facevalue.arrays import Floats, Indices
from facevalue.errors import SetupError
from facevalue.files.score_columns import (
    LIST_SEPARATOR,
    Columns,
    manifest_columns,
    own_columns,
    traits_of,
)
from facevalue.files.tables import MISSING_WORDS, column_key
from facevalue.impressions.spelling import slug
from facevalue.report.table import read_columns

_PERSON_COLUMNS = ("person", "person_id", "person_name")
_IN_YEARS = ("age", "age in years")
_DISTANCES = ["distance_m", "distance_low_m", "distance_high_m"]
_NEEDED = ("path", "model_version", "face", "error", *_DISTANCES)
_NUMBERS = (
    *_DISTANCES,
    *"face box_x box_y box_width box_height rotation smile frame_share".split(),
    *"image_width image_height picture_number".split(),
)
_TEXTS = (
    "path source audience error error_detail model_version warnings withheld distance_method "
    "duplicate_of viewer_given warped_shift"
).split()
_NUMBERS_OF_TRAIT = ("score", "warped_score")
_TEXTS_OF_TRAIT = ("read_as", "basis", "viewer_used")


@dataclass(frozen=True)
class Trait:
    name: str
    read_as: str | None
    basis: str | None
    viewer_used: list[str]
    scores: Floats  # (rows, audiences); NaN where there is none
    warped: Floats

    @property
    def unit(self) -> str:
        return "years" if (self.read_as or self.name).casefold() in _IN_YEARS else "points"

    @property
    def reading(self) -> str | None:
        """How it was read, if not as it was typed."""
        return self.read_as if self.read_as and slug(self.read_as) != slug(self.name) else None


@dataclass(frozen=True)
class Results:
    name: str
    rows: pd.DataFrame  # our columns, empty where the table lacks them; `file` and `usual_shift`
    recorded: frozenset[str]  # which of ours it has
    asked: Sequence[str]
    columns: dict[str, pd.Series]  # to compare by
    person_column: str | None
    person: Indices | None  # -1 where the manifest names nobody
    traits: list[Trait]
    viewers: dict[str, list[str]]  # for each audience, the viewers that its rows were scored for

    @property
    def files(self) -> int:
        return int(self.rows["file"].max()) + 1

    @property
    def shifts(self) -> list[str]:
        """What the warps were. A photo can allow less, and its row then says how much."""
        usual = _distinct(self.rows["usual_shift"])
        others = set(_distinct(self.rows["warped_shift"])) - set(usual)
        return usual + ["other amounts for some photos"] * bool(others)

    @classmethod
    def read(cls, path: Path, by: Sequence[str] = (), person: str | None = None) -> "Results":
        """With no `by`, `columns` holds all of the manifest's, and `source`."""
        layout = _Layout(path, by, person)
        table = read_columns(path, layout.choose)
        if table.empty:
            raise SetupError(f"{path} has no rows.")
        ours = _ours(table, layout)
        _check(ours, path)

        ours["file"] = ours.groupby(["path", "source"], sort=False, dropna=False).ngroup()
        audience, audiences = pd.factorize(
            ours["audience"].astype("str").fillna("").where(ours["face"].notna())
        )
        # A manifest may list a file again, for another viewer or subject.
        keys = pd.DataFrame({"file": ours["file"], "face": ours["face"].fillna(-1)})
        keys["listing"] = keys.groupby(["file", "face", audience], sort=False).cumcount()
        ours["usual_shift"] = _commonest(ours["warped_shift"], keys["listing"])
        row = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
        first = np.unique(row, return_index=True)[1]

        def side_by_side(column: str) -> Floats:
            values, scored = np.full((len(first), len(audiences)), np.nan), audience >= 0
            values[row[scored], audience[scored]] = ours.pop(column).to_numpy()[scored]
            return values

        traits = [
            Trait(
                name,
                next(iter(_distinct(ours[f"read_as_{name}"])), None),
                next(iter(_distinct(ours[f"basis_{name}"])), None),
                items_in(_distinct(ours[f"viewer_used_{name}"])),
                side_by_side(f"score_{name}"),
                side_by_side(f"warped_score_{name}"),
            )
            for name in layout.traits
        ]
        given = ours["viewer_given"].cat.add_categories("").fillna("")
        viewers = {name: _distinct(given[audience == n]) for n, name in enumerate(audiences)}

        def once(column: str) -> pd.Series:
            return table[column].iloc[first].reset_index(drop=True)

        return cls(
            path.name,
            ours.iloc[first].reset_index(drop=True),
            frozenset(layout.recorded),
            by,
            # Audiences are compared whether asked for or not.
            {name: once(column) for name, column in layout.by.items() if column != "audience"},
            layout.person,
            _people(once(layout.manifest[layout.person])) if layout.person else None,
            traits,
            viewers,
        )


class _Layout:
    """Which of a table's columns are what. It is known once `choose` has seen the header."""

    def __init__(self, path: Path, by: Sequence[str], person: str | None) -> None:
        self._path, self._asked_by, self._asked_person = path, by, person

    def choose(self, header: list[str]) -> Columns:
        self.manifest, self.traits = manifest_columns(header), traits_of(header)
        if missing := [name for name in _NEEDED if name not in header]:
            raise SetupError(
                f"{self._path} has no {missing[0]} column. Did `facevalue score` write it?"
            )
        if not self.traits:
            raise SetupError(f"{self._path} has no score columns.")
        self.recorded = [name for name in header if name not in self.manifest.values()]
        self.kinds: Columns = dict.fromkeys(_NUMBERS, float) | dict.fromkeys(_TEXTS, str)
        for parts, kind in ((_NUMBERS_OF_TRAIT, float), (_TEXTS_OF_TRAIT, str)):
            self.kinds |= {f"{part}_{trait}": kind for part in parts for trait in self.traits}

        # The manifest's `source` comes before ours.
        others = [name for name in header if name not in self.manifest]
        columns = self.manifest | dict(zip(others, others, strict=True))
        by = [self._find(name, columns, "--by") for name in self._asked_by]
        self.by = {
            name: columns[name] for name in by or [*self.manifest, "source"] if name in columns
        }
        if self._asked_person:
            self.person: str | None = self._find(self._asked_person, self.manifest, "--person")
        else:
            named = (name for name in self.manifest if column_key(name) in _PERSON_COLUMNS)
            self.person = next(named, None)

        texts = [*self.by.values(), *([self.manifest[self.person]] if self.person else [])]
        own = own_columns(self.traits, warped=True)
        numbers = [
            name for name in texts if name in self.recorded and own.get(name, str) is not str
        ]
        wanted: Columns = dict.fromkeys(texts, str) | dict.fromkeys(numbers, float)
        return wanted | {name: kind for name, kind in self.kinds.items() if name in self.recorded}

    def _find(self, asked: str, names: Iterable[str], option: str) -> str:
        alike = [name for name in names if column_key(name) == column_key(asked)]
        if alike:
            return asked if asked in alike and asked in self.manifest else alike[0]
        offered = dict.fromkeys([*self.manifest, *(["source", "audience"] * (option == "--by"))])
        raise SetupError(
            f"{self._path.name} has no column {asked!r}. "
            + (f"Try {option} with one of: {', '.join(offered)}." if offered else "")
        )


def _ours(table: pd.DataFrame, layout: _Layout) -> pd.DataFrame:
    def column(name: str, kind: type) -> pd.Series:
        if name not in layout.recorded:
            return pd.Series(np.nan, table.index, dtype="category" if kind is str else float)
        cells = table[name]
        if kind is not str or name in ("path", "source", "audience"):
            return cells
        return cells.mask(cells.isin(("NA", "NaN", "NULL", "#N/A")))  # as R and others save none

    return pd.DataFrame(
        {name: column(name, kind) for name, kind in layout.kinds.items()}, copy=False
    )


def _check(ours: pd.DataFrame, path: Path) -> None:
    foreign = ours["model_version"].isna() | (ours["face"].isna() & ours["error"].isna())
    if foreign.any():
        raise SetupError(
            f"{path} has a row that `facevalue score` did not write "
            f"({ours['path'][foreign].iloc[0]!r}). Remove it."
        )
    for name, cells in ours.select_dtypes(float).items():
        wrong = np.isinf(cells)
        if name in _DISTANCES:
            wrong |= ours["face"].notna() & ~(cells > 0)
        if wrong.any():
            raise SetupError(
                f"{path}, column {name}: {ours['path'][wrong].iloc[0]!r} has no usable number."
            )


def _people(cells: pd.Series) -> Indices:
    codes, names = pd.factorize(cells)
    keys = pd.Series([" ".join(unicodedata.normalize("NFC", n).casefold().split()) for n in names])
    people = np.append(pd.factorize(keys.mask(keys.isin(MISSING_WORDS)))[0], -1)
    return np.asarray(people[codes])


def _commonest(cells: pd.Series, keys: pd.Series) -> pd.Series:
    """For each row, among those with its key."""
    given = cells.dropna()
    found = {key: _distinct(its)[0] for key, its in given.groupby(keys[given.index])}
    return keys.map(found).astype("category")


def _distinct(cells: pd.Series) -> list[str]:
    """The commonest first."""
    return [str(name) for name, count in cells.value_counts().items() if count]


def items_in(cells: Iterable[str]) -> list[str]:
    """The distinct items of cells that hold lists."""
    return list(dict.fromkeys(item for cell in cells for item in cell.split(LIST_SEPARATOR)))
