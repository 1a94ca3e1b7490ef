"""Cross-validation folds that never split a person."""

from collections.abc import Sequence

import numpy as np

from facevalue.arrays import Floats, Indices


def by_person(people: Sequence[object] | Indices, count: int) -> Indices:
    _, person = np.unique(np.asarray(people, str), return_inverse=True)
    return np.asarray(np.random.default_rng(0).permutation(person.max() + 1)[person] % count)


def correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def r_squared(predicted: Floats, observed: Floats) -> float:
    """The share of variance explained, over the places where there is an observation."""
    return float(1 - np.nanmean((observed - predicted) ** 2) / np.nanvar(observed))
