"""The shape in which every source of ratings reaches the models."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Study:
    """`ratings` has a row per rating: `face` (a place in `photos`), `trait`, `rating` (0-100),
    and, where the study has them, `rater` and a column for each viewer field."""

    name: str
    photos: list[Path]
    people: list[str]  # who each photo shows; folds never split a person
    groups: list[str]  # faces were rated relative to others of the same group
    ratings: pd.DataFrame

    def cells(self, statistic: str = "mean") -> pd.DataFrame:
        """A face x trait table, with NaN where nobody rated."""
        grouped = self.ratings.groupby(["face", "trait"], observed=True)["rating"]
        return grouped.agg(statistic).unstack().reindex(range(len(self.photos)))


def on_100(ratings: pd.Series, lowest: float, highest: float) -> pd.Series:
    return (ratings - lowest) / (highest - lowest) * 100
