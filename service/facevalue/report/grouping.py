"""Turns a column into groups, in the order that a reader expects."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

import numpy as np
import pandas as pd
from natsort import natsorted, ns

from facevalue.arrays import Indices
from facevalue.files.tables import MISSING_WORDS, parse_number

MOST_GROUPS = 30
_BANDS = 4
_CALENDAR = [
    name.casefold()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for name in names
]


@dataclass(frozen=True)
class Grouping:
    name: str
    labels: list[str]
    codes: Indices  # each row's place in `labels`
    compared: int  # the labels after this many gather the rows that are in no group
    notes: list[str] = field(default_factory=list)

    @classmethod
    def whole(cls, rows: int) -> "Grouping":
        return cls("", ["All photos"], np.zeros(rows, int), 1)


def group_by(name: str, cells: pd.Series) -> Grouping:
    codes, values = pd.factorize(cells)
    # An accent can be stored in two ways.
    spelt = [f"{n:g}" if isinstance(n, float) else normalize("NFC", n) for n in values.tolist()]
    same, names = pd.factorize(pd.Series(spelt))
    codes, labels = np.append(same, -1)[codes], names.tolist()
    numbers = _numbers(labels)
    if numbers is not None:  # 3 and 3.0 are one group, and NA is none
        merged, distinct = pd.factorize(np.array(numbers), sort=True)
        codes = np.append(merged, -1)[codes]
        if len(distinct) > MOST_GROUPS:
            return _in_bands(name, np.append(distinct, np.nan)[codes])
        return _with_blanks(name, [labels[numbers.index(each)] for each in distinct], codes)

    sizes = np.bincount(codes[codes >= 0], minlength=len(labels))
    kept = np.argsort(-sizes, kind="stable")[:MOST_GROUPS].tolist()
    if all(labels[each].casefold() in _CALENDAR for each in kept):
        kept.sort(key=lambda each: _calendar_place(labels[each]))
    else:
        kept = natsorted(kept, labels.__getitem__, alg=ns.IGNORECASE | ns.COMPATIBILITYNORMALIZE)
    places = np.append(np.full(len(labels), len(kept)), -1)
    places[kept] = range(len(kept))
    shown = [labels[each] for each in kept]
    if not (others := len(labels) - len(kept)):
        return _with_blanks(name, shown, places[codes])
    note = f"Only the {MOST_GROUPS} largest of the {len(labels):,} groups of {name} are compared."
    return _with_blanks(name, shown, places[codes], [f"({others:,} more)"], [note])


def _numbers(labels: list[str]) -> list[float] | None:
    try:
        numbers = [
            np.nan if each.casefold() in MISSING_WORDS else parse_number(_without_thousands(each))
            for each in labels
        ]
    except ValueError:
        return None
    return None if np.isnan(numbers).all() else numbers


def _without_thousands(text: str) -> str:
    whole, *threes = text.partition(".")[0].split(",")
    grouped = threes and whole.lstrip("-") != "0" and all(len(each) == 3 for each in threes)
    return text.replace(",", "") if grouped else text


def _calendar_place(label: str) -> int:
    return next(n for n, name in enumerate(_CALENDAR) if name[:3] == label.casefold()[:3])


def _in_bands(name: str, numbers: np.ndarray) -> Grouping:
    cuts = np.nanquantile(numbers, np.arange(1, _BANDS) / _BANDS)
    band = np.where(np.isnan(numbers), np.nan, np.searchsorted(cuts, numbers))
    codes = pd.factorize(band, sort=True)[0]
    ends = pd.Series(numbers).groupby(band).agg(["min", "max"]).to_numpy()
    labels = [" to ".join(dict.fromkeys(f"{end:,.12g}" for end in its)) for its in ends]
    note = f"There are too many numbers in {name} to compare each, so it is cut at its quartiles."
    return _with_blanks(name, labels, codes, notes=[note])


def _with_blanks(
    name: str,
    labels: list[str],
    codes: Indices,
    rest: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Grouping:
    blank = ["(blank)"] * bool((codes < 0).any())
    codes = np.where(codes < 0, len(labels) + len(rest), codes)
    return Grouping(name, [*labels, *rest, *blank], codes, len(labels), list(notes))
