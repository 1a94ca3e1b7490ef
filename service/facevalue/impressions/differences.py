"""How sure a difference between scores is, given that like photos have like errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np
from safetensors.numpy import load_file

from facevalue.arrays import Floats
from facevalue.impressions.scorer import Z_90
from facevalue.schema import Gap, Impression

# (size, draws): ways in which the ridge's weights may be wrong, drawn from its posterior. The mean
# square by which they part two embeddings is 1 for strangers in one studio.
DRAWS_FILE = "differences.safetensors"

# The error that no likeness cancels: the luck of the few dozen viewers who see each photo.
_OWN_POINTS = 3.0
_MOST_OWN_SHARE = 0.7
_LEAST_VARIANCE = 0.01  # scores are rounded to tenths
_SIMULATED_PANELS = 2**14
_MOST_CONTENDERS = 100


@dataclass(frozen=True)
class Standing:
    """What viewers' mean ratings of some faces may be: a normal distribution."""

    scores: Floats
    covariance: Floats

    def gap(self, one: int, other: int) -> Gap:
        """One face's score less the other's."""
        points, error = self._difference(one, other)
        return Gap(*(round(points + side * Z_90 * error, 1) + 0.0 for side in (0, -1, 1)))

    def chance_ahead(self, one: int, other: int) -> float:
        points, error = self._difference(one, other)
        return NormalDist().cdf(points / error)

    def chances_best(self) -> list[float]:
        """By simulation, which is seeded and does not depend on the order of the faces."""
        order = np.argsort(-self.scores, kind="stable")[:_MOST_CONTENDERS]
        variances, axes = np.linalg.eigh(self.covariance[np.ix_(order, order)])
        root = axes * np.sqrt(variances.clip(0)) @ axes.T
        errors = np.random.default_rng(0).standard_normal((_SIMULATED_PANELS, len(order))) @ root
        winners = order[(self.scores[order] + np.vstack([errors, -errors])).argmax(axis=1)]
        wins = np.bincount(winners, minlength=len(self.scores))
        return [round(each / len(winners), 3) for each in wins.tolist()]

    def _difference(self, one: int, other: int) -> tuple[float, float]:
        c = self.covariance
        variance = float(c[one, one] + c[other, other] - 2 * c[one, other])
        return float(self.scores[one] - self.scores[other]), max(variance, _LEAST_VARIANCE) ** 0.5


class Differences:
    def __init__(self, bundle: Path) -> None:
        """An older bundle has no draws, so nothing is taken to cancel."""
        file = bundle / DRAWS_FILE
        self._draws = load_file(file)["draws"].astype(np.float32) if file.exists() else None

    def standing(self, embeddings: Sequence[Floats], impressions: Sequence[Impression]) -> Standing:
        """The impressions are of one trait, and none is withheld."""
        scores, low, high = np.array([(x.score, x.low, x.high) for x in impressions], float).T
        # An interval may be cut short by one end of the scale.
        errors = np.maximum(scores - low, high - scores) / Z_90
        return Standing(scores, covariance(errors, self.correlation(embeddings)))

    def correlation(self, embeddings: Sequence[Floats]) -> Floats:
        """Of the model's errors on these faces."""
        if self._draws is None:
            return np.eye(len(embeddings))
        drawn = np.array([each.astype(np.float32) @ self._draws for each in embeddings], float)
        products = drawn @ drawn.T / drawn.shape[1]
        apart = products.diagonal() + products.diagonal()[:, None] - 2 * products
        return np.asarray(1 - apart.clip(0, 1))


def covariance(errors: Floats, correlation: Floats) -> Floats:
    """Each face keeps its whole error, of which only the model's part is shared."""
    own = np.minimum(_OWN_POINTS, _MOST_OWN_SHARE * errors)
    shared = np.sqrt(errors**2 - own**2)
    return np.asarray(correlation * np.outer(shared, shared) + np.diag(own**2))
