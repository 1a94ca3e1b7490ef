"""The direction in face shape along which a rating rises: the thesis's `w`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from facevalue.arrays import Floats, Indices
from facevalue.geometry.procrustes import aligned
from facevalue_models.folds import r_squared
from facevalue_models.geometry.fit import mirror_of
from facevalue_models.regression import relative_ridge

# Both are shares of the shapes' total variance. The best-fitting weights set the unit of shift, but
# lean on tiny contrasts that nobody sees; a stiffer fit moves a face as real faces differ.
_SCORE_RIDGE = 0.01
_DIRECTION_RIDGE = 0.025
_SMOOTHNESS_M = 0.009
_LARGEST_MOVE_M = 0.0048  # for one unit of shift; more no longer looks natural
# Across the mouth, from top to bottom: the upper lip's two edges, then the lower lip's.
LIP_ROWS = (
    (185, 40, 39, 37, 0, 267, 269, 270, 409),
    (191, 80, 81, 82, 13, 312, 311, 310, 415),
    (95, 88, 178, 87, 14, 317, 402, 318, 324),
    (146, 91, 181, 84, 17, 314, 405, 321, 375),
)


@dataclass(frozen=True)
class Shift:
    direction: Floats  # (468, 3); it adds 1 to the standard score
    weights: Floats  # on `ShiftFitter.shapes`, to the landmark model's standard score
    held_out_r2: float


def within_reason(direction: Floats) -> Floats:
    return direction * min(1.0, _LARGEST_MOVE_M / float(np.linalg.norm(direction, axis=1).max()))


class ShiftFitter:
    def __init__(self, landmarks: Floats, template: Floats) -> None:
        self._template = template
        self._mirror = mirror_of(template)
        self._shapes = self.shapes(landmarks)
        self._allowed = _allowed_moves(template)

    def shapes(self, landmarks: Floats) -> Floats:
        """Averaging each face with its mirror image makes w symmetric, as in the thesis."""
        flat = np.array([aligned(each, self._template)[:, :2] for each in landmarks])
        return np.asarray((flat + flat[:, self._mirror] * [-1, 1]).reshape(len(flat), -1) / 2)

    def fit(self, ratings: Floats, folds: Indices) -> Shift:
        rated = ~np.isnan(ratings)
        shapes, ratings, folds = self._shapes[rated], ratings[rated], folds[rated]
        scoring = relative_ridge(shapes, _SCORE_RIDGE)
        held_out = cross_val_predict(scoring, shapes, ratings, cv=PredefinedSplit(folds))
        weights = scoring.fit(shapes, ratings).coef_
        weights /= (shapes @ weights).std()
        move = self._allowed @ relative_ridge(shapes, _DIRECTION_RIDGE).fit(shapes, ratings).coef_
        direction = np.pad((move / (move @ weights)).reshape(-1, 2), ((0, 0), (0, 1)))
        return Shift(direction, weights, r_squared(held_out, ratings))


def without_parting(move: Floats, template: Floats) -> Floats:
    """The smoothest change to a (468, 3) move after which it leaves the mouth's opening alone."""
    gaps, undo = _gaps_and_undoing(_smooth_moves(template), LIP_ROWS[1:3])
    flat = move[:, :2].ravel()
    return np.column_stack([(flat - undo @ gaps @ flat).reshape(-1, 2), move[:, 2]])


def _allowed_moves(template: Floats) -> Floats:
    """The covariance of smooth moves that do not open the mouth or change the lips' thickness.

    A warp cannot show teeth, so the opening part of a smile would come out as swollen lips.
    """
    covariance = _smooth_moves(template)
    gaps, undo = _gaps_and_undoing(covariance, LIP_ROWS)
    return np.asarray(covariance - undo @ gaps @ covariance)


def _smooth_moves(template: Floats) -> Floats:
    apart = cdist(template[:, :2], template[:, :2], "sqeuclidean")
    return np.kron(np.exp(-apart / (2 * _SMOOTHNESS_M**2)), np.eye(2))


def _gaps_and_undoing(covariance: Floats, rows: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
    """The map from a move to the gaps between rows of points, and the likeliest one back."""
    heights = np.eye(len(covariance))[2 * np.array(rows) + 1]
    gaps = np.diff(heights, axis=0).reshape(-1, len(covariance))
    coupling = gaps @ covariance
    return gaps, linalg.solve(coupling @ gaps.T + 1e-3 * np.eye(len(gaps)), coupling).T
