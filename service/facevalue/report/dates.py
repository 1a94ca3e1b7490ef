"""Tells whether a column holds dates, and reads them."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
from dateutil import parser

from facevalue.errors import SetupError
from facevalue.files.tables import MISSING_WORDS
from facevalue.report.options import DateOrder

_TIME = r"(T|,? +(at )?)\d{1,2}:\d\d.*$"
_YEAR_FIRST = re.compile(r"(\d{4})([-/.:])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH = re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)|(?P<month2>\d\d?)/(?P<year2>\d{4})")
_MONTH_NAME = re.compile("|".join(calendar.month_abbr[1:]), re.IGNORECASE)
_ANY_YEAR = re.compile(r"\d{4}|\d\d?[- ]\w+[- ]\d\d")
# Only under such a name is a bare number a date.
_DATE_NAME = re.compile(r"(?<![a-z])(date|year|published|taken)(?![a-z])", re.IGNORECASE)
_YEARS = range(1800, 2200)
_SPREADSHEET_DAYS, _SPREADSHEET_EPOCH = range(10_000, 80_000), date(1899, 12, 30)
_CELLS_TRIED = 200


@dataclass(frozen=True)
class Dates:
    name: str
    days: pd.Series  # NaT where blank or unreadable
    notes: list[str]


def read_dates(name: str, cells: pd.Series, order: DateOrder | None) -> Dates | None:
    """None unless most cells are dates. Raises SetupError if day and month could be either way."""
    given = cells.dropna().astype("str")
    given = given[~given.str.lower().isin(MISSING_WORDS)]
    bare_numbers = bool(_DATE_NAME.search(name))
    tried = given.iloc[:: len(given) // _CELLS_TRIED + 1].str.replace(_TIME, "", regex=True)
    found = sum(any(_date(text, each, bare_numbers) for each in DateOrder) for text in tried)
    if found * 2 <= len(tried):
        return None

    codes, texts = pd.factorize(given.str.replace(_TIME, "", regex=True))
    notes = []
    if year_last := [text for text in texts if _YEAR_LAST.fullmatch(text)]:
        order = order or _order_of(name, year_last)
        notes.append(
            f"In “{name}”, {year_last[0]} and its like were read {order.replace('-', ' ')}."
        )
    read = np.array([_date(text, order, bare_numbers) for text in texts], "datetime64[D]")[codes]
    if (unread := np.isnat(read)).any():
        notes.append(
            f"Some cells of “{name}” are not dates, such as “{given[unread].iloc[0]}”, and are "
            "left out of the trend."
        )
    return Dates(name, pd.Series(read, given.index).reindex(cells.index), notes)


def _order_of(name: str, texts: list[str]) -> DateOrder:
    readings = {
        text: (_date(text, DateOrder.DAY_FIRST), _date(text, DateOrder.MONTH_FIRST))
        for text in texts
    }
    day_first = next((text for text, (one, other) in readings.items() if one and not other), None)
    month_first = next((text for text, (one, other) in readings.items() if other and not one), None)
    if day_first and month_first:
        raise SetupError(
            f"The dates in “{name}” are mixed: {day_first} has its day first, and {month_first} "
            "its month. Write them all as year-month-day."
        )
    if not day_first and not month_first:
        for text, (one, other) in readings.items():
            if one and other and one != other:
                raise SetupError(
                    f"The dates in “{name}” are ambiguous: {text} could be in {one:%B} or in "
                    f"{other:%B}. Add --dates day-first or --dates month-first."
                )
    return DateOrder.MONTH_FIRST if month_first else DateOrder.DAY_FIRST


def _date(text: str, order: DateOrder | None, bare_numbers: bool = False) -> date | None:
    try:
        day = _parsed(text, order, bare_numbers)
    except (ValueError, OverflowError):
        return None
    return day if day and day.year in _YEARS else None


def _parsed(text: str, order: DateOrder | None, bare_numbers: bool) -> date | None:
    if parts := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, parts.group(1, 3, 4)))
    if parts := _YEAR_LAST.fullmatch(text):
        day, month = parts.group(1, 3) if order is DateOrder.DAY_FIRST else parts.group(3, 1)
        return date(parser.parserinfo().convertyear(int(parts[4])), int(month), int(day))
    if parts := _MONTH.fullmatch(text):
        return date(int(parts["year"] or parts["year2"]), int(parts["month"] or parts["month2"]), 1)
    if _MONTH_NAME.search(text) and _ANY_YEAR.search(text):
        moment: datetime = parser.parse(text, default=datetime(2000, 1, 1), ignoretz=True)
        return moment.date()
    if not bare_numbers:
        return None
    number = int(float(text))
    if number in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(number)
    return date(number, 1, 1) if number in _YEARS else date.fromisoformat(text)
