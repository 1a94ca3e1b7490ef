"""How a column becomes groups or dates."""

import pandas as pd
import pytest

from facevalue.errors import SetupError
from facevalue.report.dates import read_dates
from facevalue.report.grouping import group_by
from facevalue.report.options import DateOrder, Period
from facevalue.report.trend import suitable_period


def cells(*values):
    return pd.Series(values, dtype="category")


@pytest.mark.parametrize(
    "ordered",
    [
        ["-10", "-2", "0.25", "0.5", "9", "10", "1,200"],
        ["alpha 2", "Alpha 10", "Écho", "post", "Zeit"],
        ["January", "Feb", "april", "December"],
        ["Monday", "Tuesday", "Friday"],
    ],
)
def test_groups_sort_naturally(ordered):
    grouping = group_by("x", cells(*ordered[::-1], None))
    assert grouping.labels == [*ordered, "(blank)"]
    assert [grouping.labels[each] for each in grouping.codes] == [*ordered[::-1], "(blank)"]


def test_one_value_is_one_group_however_it_is_written():
    assert group_by("x", cells("\u00c9cho", "E\u0301cho")).codes.tolist() == [0, 0]
    assert group_by("x", cells("3", "3.0", "NA", "4")).codes.tolist() == [0, 0, 2, 1]


def test_many_numbers_make_bands_and_many_names_keep_the_largest():
    bands = group_by("x", cells(*map(str, range(1, 101))))
    assert bands.labels == ["1 to 25", "26 to 50", "51 to 75", "76 to 100"]
    names = group_by("x", cells(*(f"n{n}" for n in range(40)), "n39"))
    assert (names.compared, names.labels[-2:]) == (30, ["n39", "(10 more)"])


@pytest.mark.parametrize(
    "text",
    [
        "2021-03-14",
        "2021/3/14",
        "2021-03-14T23:30:00-08:00",
        "2021:03:14 09:00:00",
        "14/03/2021",
        "3/14/21 9:05 PM",
        "14.03.2021",
        "14 March 2021",
        "14-Mar-21",
        "March 14, 2021",
        "Sun, 14 Mar 2021 09:00:00 GMT",
        "20210314",
        "44269",
    ],
)
def test_dates_are_read_as_they_come(text):
    assert read_dates("date", cells(text), None).days[0] == pd.Timestamp("2021-03-14")


@pytest.mark.parametrize("text", ["2021", "44269", "Daily Mail", "Market 2020", "18-24", "1.5"])
def test_other_columns_are_not_dates(text):
    assert read_dates("candidate", cells(text), None) is None


def test_day_and_month_are_never_guessed():
    unclear = cells("03/04/2021", "05/04/2021")
    with pytest.raises(SetupError, match=r"03/04/2021 could be in April or in March.*--dates"):
        read_dates("day", unclear, None)
    assert read_dates("day", unclear, DateOrder.MONTH_FIRST).days[0].month == 3
    assert read_dates("day", cells("03/04/2021", "13/04/2021"), None).days[0].month == 4
    with pytest.raises(SetupError, match="mixed"):
        read_dates("day", cells("13/04/2021", "04/13/2021"), None)


def test_a_cell_that_is_no_date_is_named():
    found = read_dates("day", cells("2021-01-01", "2021-02-30", None, "2021-05-01"), None)
    assert (found.days.isna().tolist(), "2021-02-30" in found.notes[0]) == (
        [False, True, True, False],
        True,
    )


@pytest.mark.parametrize(
    ("count", "step", "period"),
    [(200, "D", "week"), (900, "D", "month"), (5000, "D", "year"), (6, "MS", "month")],
)
def test_the_period_suits_the_dates(count, step, period):
    days = pd.Series(pd.date_range("2010-01-01", periods=count, freq=step))
    assert suitable_period(days) is Period(period)
