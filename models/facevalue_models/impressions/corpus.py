"""Several studies side by side, with their faces' features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from facevalue.arrays import Floats, Indices
from facevalue_models.datasets.rated import RATED_SETS, read_study
from facevalue_models.datasets.study import Study
from facevalue_models.features import Extractor, Features
from facevalue_models.folds import by_person
from facevalue_models.impressions.ridge import FaceSpace

VIEWS = 6


@dataclass(frozen=True)
class Corpus:
    """Everything has a row per face. The first study's scale is the one that scores are on."""

    studies: dict[str, Study]
    features: Features
    parts: list[tuple[str, int]]
    means: pd.DataFrame
    study: NDArray[np.str_]
    people: NDArray[np.str_]
    groups: NDArray[np.str_]
    folds: Indices

    @classmethod
    def public(cls, data: Path, extractor: Extractor) -> "Corpus":
        """Every rated set, on every trait that any of them has."""
        studies = [read_study(data, name) for name in RATED_SETS]
        traits = sorted({trait for each in studies for trait in each.fitted_traits})
        return cls.of(studies, extractor, traits)

    @classmethod
    def of(
        cls, studies: Sequence[Study], extractor: Extractor, traits: Sequence[str], folds: int = 10
    ) -> "Corpus":
        usable, features = zip(*(_with_features(each, extractor) for each in studies), strict=True)
        return cls(
            {each.name: each for each in usable},
            Features.joined(features),
            extractor.parts,
            pd.concat([each.cells() for each in usable], ignore_index=True)[list(traits)],
            np.concatenate([[each.name] * len(each.photos) for each in usable]),
            np.concatenate([each.people for each in usable]),
            np.concatenate([each.groups for each in usable]),
            np.concatenate([by_person(each.people, folds) for each in usable]),
        )

    @cached_property
    def space(self) -> FaceSpace:
        weights = np.array([self.studies[name].weight for name in self.study])
        return FaceSpace(self.features.embeddings, self.parts, weights)

    @property
    def traits(self) -> list[str]:
        return list(self.means.columns)

    @property
    def photos(self) -> list[Path]:
        return [photo for each in self.studies.values() for photo in each.photos]

    @property
    def as_served(self) -> Floats:
        return self.features.embeddings[:, 0]

    @property
    def in_first_study(self) -> NDArray[np.bool_]:
        return np.asarray(self.study == self.study[0])

    @property
    def posed(self) -> NDArray[np.bool_]:
        return np.array([self.studies[name].posed for name in self.study])


def _with_features(study: Study, extractor: Extractor) -> tuple[Study, Features]:
    """Less any everyday photo in which no face is found."""
    views = VIEWS if study.posed else 1
    seen = extractor.features(study.photos, views, study.name, strict=study.posed)
    embeddings = seen.embeddings[seen.found].repeat(VIEWS // views, axis=1)
    return study.only(seen.found), Features(embeddings, seen.landmarks[seen.found])
