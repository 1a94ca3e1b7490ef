"""The shape in which every source of ratings reaches the models."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Study:
    """`ratings` has a row per rating: `face` (a place in `photos`), `trait`, `rating` (0-100),
    and, where the study has them, `rater` and a column for each viewer field."""

    name: str
    photos: list[Path]
    people: list[str]  # who each photo shows; folds never split a person
    groups: list[str]  # faces were rated relative to others of the same group
    ratings: pd.DataFrame
    unfitted_traits: tuple[str, ...] = ()  # kept as a test of traits that are inferred
    # Everyday photos vary enough as they are, and may hide the face; posed ones do neither.
    posed: bool = True
    weight: float = 1.0  # of each of its faces, in a fit to several studies

    @property
    def has_raters(self) -> bool:
        return "rater" in self.ratings

    @property
    def fitted_traits(self) -> set[str]:
        return set(self.ratings["trait"].unique()) - set(self.unfitted_traits)

    def cells(self, statistic: str = "mean") -> pd.DataFrame:
        """A face x trait table, with NaN where nobody rated."""
        grouped = self.ratings.groupby(["face", "trait"], observed=True)["rating"]
        return grouped.agg(statistic).unstack().reindex(range(len(self.photos)))

    def only(self, kept: NDArray[np.bool_]) -> "Study":
        ratings = self.ratings[kept[self.ratings["face"]]]
        return replace(
            self,
            photos=list(compress(self.photos, kept)),
            people=list(compress(self.people, kept)),
            groups=list(compress(self.groups, kept)),
            ratings=ratings.assign(face=(kept.cumsum() - 1)[ratings["face"]]),
        )


def on_100(ratings: pd.Series, lowest: float, highest: float) -> pd.Series:
    return (ratings - lowest) / (highest - lowest) * 100
