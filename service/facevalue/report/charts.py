"""Axes for the template's charts. Places are percentages, so that a chart fits any width."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from facevalue.report.comparison import Level


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, means: Iterable[float], margins: Iterable[float]) -> "Axis":
        # A small group can have a huge interval, which should not set the axis.
        reach = 1.5 * np.median([each for each in margins if each > 0] or [0])
        shown = list(means) or [0.0]
        reach = max(reach, 0.05 * np.ptp(shown)) or 1
        return cls(min(shown) - reach, max(shown) + reach)

    def place(self, value: float) -> float:
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * 100, 1)


def axis_of_levels(levels: list[Level]) -> Axis:
    means = (each.mean for each in levels if each.mean is not None)
    return Axis.around(means, (each.margin or 0 for each in levels))


def time_chart(series: dict[str, pd.DataFrame]) -> dict[str, Any] | None:
    """Points for the means by period, with the same axes for every series."""
    every = pd.concat(series.values())
    if every.empty:
        return None
    first, last = every.index.min(), every.index.max()
    x = Axis(0, (last - first).days or 1)
    y = Axis.around(every["mean"], every["margin"])
    points = {
        label: [
            {
                "start": start,
                "count": count,
                "mean": mean,
                "x": x.place((start - first).days),
                "y": 100 - y.place(mean),
                "ends": None
                if np.isnan(margin)
                else [100 - y.place(mean + way * margin) for way in (1, -1)],
            }
            for start, count, mean, margin in periods[["count", "mean", "margin"]].itertuples()
        ]
        for label, periods in series.items()
    }
    return {"first": first, "last": last, "axis": y, "points": points}
