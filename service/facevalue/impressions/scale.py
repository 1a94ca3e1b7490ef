"""How one trait's score follows from the fusion model's outputs."""

from dataclasses import dataclass

import numpy as np

from facevalue.arrays import Floats
from facevalue.schema import Basis


@dataclass(frozen=True, eq=False)
class Scale:
    """score = scores @ weights + offset, and its error is `mixed_error(errors, weights)`."""

    label: str
    parts: dict[str, float]  # its standard score, as a sum of the outputs' standard scores
    basis: Basis
    weights: Floats
    offset: float
    inferred_error: float
    spread: float
    viewer_fields: list[str]
    reference: Floats  # the scores of the percentile population
    percentiles: list[float]  # the score above which each one, from 1 to 100, begins
    adults_only: bool


def mixed_error(errors: Floats, weights: Floats) -> Floats:
    """The error of `scores @ weights`, taking the scores' errors to be independent."""
    return np.sqrt((errors * errors) @ (weights * weights))
