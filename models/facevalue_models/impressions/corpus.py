"""Several studies side by side, with their faces' features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from facevalue.arrays import Floats, Indices
from facevalue_models.data.ratings import Study
from facevalue_models.features import Extractor, Features
from facevalue_models.folds import by_person

VIEWS = 6


@dataclass(frozen=True)
class Corpus:
    """Everything has a row per face. The first study's scale is the one that scores are on."""

    studies: Sequence[Study]
    features: Features
    means: pd.DataFrame
    study: NDArray[np.str_]
    groups: NDArray[np.str_]
    folds: Indices

    @classmethod
    def of(
        cls, studies: Sequence[Study], extractor: Extractor, traits: Sequence[str], folds: int = 10
    ) -> "Corpus":
        return cls(
            studies,
            Features.joined(
                [extractor.features(each.photos, VIEWS, each.name) for each in studies]
            ),
            pd.concat([each.cells() for each in studies], ignore_index=True)[list(traits)],
            np.concatenate([[each.name] * len(each.photos) for each in studies]),
            np.concatenate([each.groups for each in studies]),
            np.concatenate([by_person(each.people, folds) for each in studies]),
        )

    @property
    def traits(self) -> list[str]:
        return list(self.means.columns)

    @property
    def photos(self) -> list[Path]:
        return [photo for each in self.studies for photo in each.photos]

    @property
    def as_served(self) -> Floats:
        return self.features.embeddings[:, 0]

    @property
    def in_first_study(self) -> NDArray[np.bool_]:
        return np.asarray(self.study == self.studies[0].name)
