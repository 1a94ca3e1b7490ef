"""The direction in face shape along which a rating rises: the thesis's `w`."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from facevalue.arrays import Floats, Indices
from facevalue.geometry.procrustes import aligned
from facevalue_models.folds import r_squared
from facevalue_models.geometry.fit import mirror_of

_RIDGE = 0.01  # of the shapes' total variance
_SMOOTHNESS_M = 0.011
_LARGEST_MOVE_M = 0.004  # for one unit of shift; twice this still looks like a photograph
# Across the mouth, from top to bottom: the upper lip's two edges, then the lower lip's.
_LIP_ROWS = (
    (185, 40, 39, 37, 0, 267, 269, 270, 409),
    (191, 80, 81, 82, 13, 312, 311, 310, 415),
    (95, 88, 178, 87, 14, 317, 402, 318, 324),
    (146, 91, 181, 84, 17, 314, 405, 321, 375),
)


@dataclass(frozen=True)
class Shift:
    direction: Floats  # (468, 3)
    held_out_r2: float
    deviations: float  # of the landmark model's score that one unit moves; 1 unless that is too far


class ShiftFitter:
    def __init__(self, landmarks: Floats, template: Floats) -> None:
        shapes = np.array([aligned(each, template)[:, :2] for each in landmarks])
        # Averaging each face with its mirror image makes w symmetric, as in the thesis.
        symmetric = (shapes + shapes[:, mirror_of(template)] * [-1, 1]) / 2
        self._shapes = symmetric.reshape(len(shapes), -1)
        self._allowed = _allowed_moves(template)

    def fit(self, ratings: Floats, folds: Indices) -> Shift:
        rated = ~np.isnan(ratings)
        shapes, ratings, folds = self._shapes[rated], ratings[rated], folds[rated]
        held_out = np.zeros(len(ratings))
        for fold in np.unique(folds):
            train = folds != fold
            weights = _ridge(shapes[train], ratings[train])
            held_out[~train] = (shapes[~train] - shapes[train].mean(axis=0)) @ weights + ratings[
                train
            ].mean()
        weights = _ridge(shapes, ratings)
        move = self._allowed @ weights
        move = (move * (shapes @ weights).std() / (move @ weights)).reshape(-1, 2)
        deviations = min(1.0, _LARGEST_MOVE_M / np.linalg.norm(move, axis=1).max())
        direction = np.column_stack([move * deviations, np.zeros(len(move))])
        return Shift(direction, r_squared(held_out, ratings), deviations)


def _ridge(shapes: Floats, ratings: Floats) -> Floats:
    centred = shapes - shapes.mean(axis=0)
    scatter = centred.T @ centred
    scatter[np.diag_indices_from(scatter)] += _RIDGE * np.trace(scatter)
    return np.asarray(linalg.solve(scatter, centred.T @ ratings, assume_a="pos"))


def _allowed_moves(template: Floats) -> Floats:
    """The covariance of smooth moves that do not open the mouth or change the lips' thickness.

    A warp cannot show teeth, so the opening part of a smile would come out as swollen lips.
    """
    smooth = np.exp(
        -cdist(template[:, :2], template[:, :2], "sqeuclidean") / (2 * _SMOOTHNESS_M**2)
    )
    covariance = np.kron(smooth, np.eye(2))
    heights = np.eye(len(covariance))[2 * np.array(_LIP_ROWS) + 1]
    gaps = np.diff(heights, axis=0).reshape(-1, len(covariance))
    coupling = covariance @ gaps.T
    return np.asarray(
        covariance - coupling @ linalg.solve(gaps @ coupling + 1e-3 * np.eye(len(gaps)), coupling.T)
    )
