"""The straight-line change over time, and the means by week, month or year."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from facevalue.arrays import Floats, Indices
from facevalue.report.inference import ALPHA, FEWEST_TO_TEST, Estimate, slope
from facevalue.report.options import Period
from facevalue.report.sample import Sample, columns_at

FEWEST_DATES = 3
FEWEST_FOR_TREND = 10
# Photos of one event or story are alike, so errors are clustered by this many stretches of time.
STRETCHES = 24
_FEWEST_STRETCHES = 12
# People are compared with themselves if this much of the dates' variance lies within them.
_WITHIN_PEOPLE = 1 / 3
_MOST_PERIODS = 60
_FREQUENCIES = {Period.WEEK: "W", Period.MONTH: "M", Period.YEAR: "Y"}
DAYS_IN = {Period.WEEK: 7, Period.MONTH: 365.25 / 12, Period.YEAR: 365.25}


@dataclass(frozen=True)
class Trend:
    """Changes are from the first date to the last."""

    change: Estimate
    adjusted: Estimate | None
    effect_size: float | None  # the change, in standard deviations
    first: pd.Timestamp
    last: pd.Timestamp
    within_people: bool


def trend_of(
    sample: Sample, days: Floats, values: Floats, covariates: list[Floats]
) -> Trend | None:
    """None if there is too little to test. `days` count from 1970."""
    table = columns_at([days, values, *covariates], sample.rows)
    if len(pd.unique(table[:, 0])) < FEWEST_DATES:
        return None
    first, last = table[:, 0].min(), table[:, 0].max()
    units, blocks, within = sample.picture, np.zeros(len(table), int), False
    if sample.person is not None:
        people = pd.DataFrame(table).groupby(sample.person)
        within = (table[:, 0] - people[0].transform("mean")).var(ddof=0) >= _WITHIN_PEOPLE * table[
            :, 0
        ].var()
        if within:
            blocks = sample.person
            units = sample.person if people.ngroups >= FEWEST_FOR_TREND else sample.picture
        else:
            table = people.mean().to_numpy()
            units, blocks = np.arange(len(table)), np.zeros(len(table), int)
    if len(pd.unique(units)) < FEWEST_FOR_TREND:
        return None
    x, y = (table[:, 0] - first) / (last - first), table[:, 1]
    stretches = _stretches(x)
    if not (change := slope(y, x, table[:, :0], blocks, units, stretches)):
        return None
    spread = (y - change.value * x).std(ddof=2)
    return Trend(
        change,
        slope(y, x, table[:, 2:], blocks, units, stretches),
        float(change.value / spread) if spread > 1e-9 else None,
        pd.Timestamp(int(first), unit="D"),
        pd.Timestamp(int(last), unit="D"),
        bool(within),
    )


def _stretches(x: Floats) -> Indices | None:
    stretches = np.searchsorted(np.quantile(x, np.arange(1, STRETCHES) / STRETCHES), x)
    return stretches if len(pd.unique(stretches)) >= _FEWEST_STRETCHES else None


def suitable_period(days: pd.Series) -> Period:
    """The shortest that the dates are exact enough for and that has photos enough to draw."""
    if (days.dt.day == 1).all():
        periods = [Period.YEAR] if (days.dt.month == 1).all() else [Period.MONTH, Period.YEAR]
    else:
        periods = list(Period)
    span = (days.max() - days.min()).days
    most = min(_MOST_PERIODS, max(len(days) / FEWEST_TO_TEST, 12))
    return next((each for each in periods if span / DAYS_IN[each] <= most), Period.YEAR)


def period_starts(days: pd.Series, period: Period) -> pd.Series:
    return days.dt.to_period(_FREQUENCIES[period]).dt.start_time


def by_period(sample: Sample, starts: pd.Series, values: Floats) -> pd.DataFrame:
    """Indexed by the period's start: the `count` of units, their `mean` and its 95% `margin`."""
    keys = [starts.to_numpy()[sample.rows], sample.unit]
    units = pd.Series(values[sample.rows]).groupby(keys, sort=False).mean()
    found = units.groupby(level=0).agg(["count", "mean", "sem"])
    margin = -special.stdtrit(found["count"] - 1, ALPHA / 2) * found["sem"]
    return found.assign(margin=margin.where(found["count"] >= FEWEST_TO_TEST))
