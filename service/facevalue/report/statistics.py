"""Means with intervals. Faces in one photo share a camera, so photos are what is counted."""

from dataclasses import dataclass

import numpy as np

from facevalue.arrays import Floats, Indices

# Student's t for a 95% interval, by degrees of freedom.
_T_FREEDOM = (1, 2, 3, 4, 5, 7, 10, 15, 30, 120, 1000)
_T_VALUES = (12.71, 4.30, 3.18, 2.78, 2.57, 2.36, 2.23, 2.13, 2.04, 1.98, 1.96)


@dataclass(frozen=True)
class Estimate:
    label: str
    photos: int
    mean: float
    margin: float | None  # None for a single photo


def by_photo(values: Floats, photos: Indices) -> Floats:
    _, photo = np.unique(photos, return_inverse=True)
    return np.bincount(photo, values) / np.bincount(photo)


def estimate(label: str, values: Floats, photos: Indices) -> Estimate:
    means = by_photo(values, photos)
    if len(means) < 2:
        return Estimate(label, 1, float(means[0]), None)
    t = np.interp(len(means) - 1, _T_FREEDOM, _T_VALUES)
    return Estimate(
        label, len(means), float(means.mean()), float(t * means.std(ddof=1) / np.sqrt(len(means)))
    )


def extremes_differ(estimates: list[Estimate]) -> bool:
    """Whether the highest and the lowest group's intervals are apart."""
    bounded = [
        (each.mean - each.margin, each.mean + each.margin)
        for each in estimates
        if each.margin is not None
    ]
    return bool(bounded) and max(low for low, _ in bounded) > min(high for _, high in bounded)


def correlation(first: Floats, second: Floats) -> tuple[float, float, float] | None:
    """Pearson's r and its 95% interval; None where there is too little to go on."""
    if len(first) < 5 or not first.std() or not second.std():
        return None
    r = float(np.clip(np.corrcoef(first, second)[0, 1], -0.9999, 0.9999))
    low, high = np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / np.sqrt(len(first) - 3))
    return r, float(low), float(high)
