"""Maps from embeddings to scores, which can be joined and chained."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from facevalue.arrays import Floats

_SEGMENTS = 6
_ENDLESS = 1e6
_STIFFNESS = 3.0  # in faces' worth of evidence
# Never flat, so that a curve keeps faces in order; never so steep that it magnifies noise.
_SLOPES = (0.2, 2.0)


@dataclass(frozen=True)
class Linear:
    weights: Floats
    bias: Floats

    def __call__(self, embeddings: Floats) -> Floats:
        return np.asarray(embeddings.astype(np.float32) @ self.weights + self.bias, float)

    def beside(self, other: "Linear") -> "Linear":
        return Linear(np.hstack([self.weights, other.weights]), np.append(self.bias, other.bias))

    def then(self, matrix: Floats, offset: Floats | float = 0.0) -> "Linear":
        return Linear((self.weights @ matrix).astype(np.float32), self.bias @ matrix + offset)


@dataclass(frozen=True)
class Curved:
    """Linear readings, each through a rising curve: ratings bunch up near a scale's ends.

    A curve is a weighted sum of ramps, and a ramp is the reading held between two knots.
    """

    readings: Linear
    knots: Floats  # (readings, segments + 1)
    mix: Linear  # from all the ramps to the scores

    @classmethod
    def straight(cls, readings: Linear) -> "Curved":
        count = len(readings.bias)
        knots = np.tile([-_ENDLESS, *np.zeros(_SEGMENTS - 1), _ENDLESS], (count, 1))
        return cls(readings, knots, Linear(np.eye(count).repeat(_SEGMENTS, 0), np.zeros(count)))

    @classmethod
    def fit(cls, readings: Linear, held_out: Floats, targets: Floats) -> "Curved":
        """From held-out readings to their targets, which may have gaps."""
        knots, slopes, levels = zip(*map(_curve, held_out.T, targets.T), strict=True)
        return cls(
            readings, np.array(knots), Linear(linalg.block_diag(*slopes).T, np.array(levels))
        )

    @classmethod
    def through(cls, readings: Linear, inner: Floats, heights: Floats) -> "Curved":
        """Each reading gives `heights` at its (readings, segments - 1) knots, and is flat past."""
        slopes = np.pad(np.diff(heights) / np.diff(inner), ((0, 0), (1, 1)))
        knots = np.pad(inner, ((0, 0), (1, 1)), constant_values=(-_ENDLESS, _ENDLESS))
        levels = heights[0] - (slopes[:, 1:] * inner).sum(axis=1)
        return cls(readings, knots, Linear(linalg.block_diag(*slopes).T, levels))

    def __call__(self, embeddings: Floats) -> Floats:
        ramps = _ramps(self.readings(embeddings), self.knots)
        return self.mix(ramps.reshape(*ramps.shape[:-2], self.knots[:, 1:].size))

    def beside(self, other: "Linear | Curved") -> "Curved":
        added = other if isinstance(other, Curved) else Curved.straight(other)
        weights = linalg.block_diag(self.mix.weights, added.mix.weights)
        return Curved(
            self.readings.beside(added.readings),
            np.vstack([self.knots, added.knots]),
            Linear(weights, np.append(self.mix.bias, added.mix.bias)),
        )

    def then(self, matrix: Floats, offset: Floats | float = 0.0) -> "Curved":
        return Curved(self.readings, self.knots, self.mix.then(matrix, offset))


def _ramps(readings: Floats, knots: Floats) -> Floats:
    return np.clip(readings[..., None], knots[..., :-1], knots[..., 1:])


def _curve(reading: Floats, target: Floats) -> tuple[Floats, Floats, float]:
    reading, target = reading[~np.isnan(target)], target[~np.isnan(target)]
    low, high = np.quantile(reading, [0.02, 0.98])
    knots = np.linspace(low, high, _SEGMENTS + 1)
    knots[[0, -1]] = -_ENDLESS, _ENDLESS
    ramps = _ramps(reading, knots)
    # Each slope is drawn to its neighbour's, and the outer ones to 1.
    bends = np.diff(np.eye(_SEGMENTS), axis=0, prepend=0, append=0)
    bends *= np.sqrt(_STIFFNESS) * reading.std()
    slopes = optimize.lsq_linear(
        np.vstack([ramps - ramps.mean(axis=0), bends]),
        np.append(target - target.mean(), bends.sum(axis=1)),
        _SLOPES,
    ).x
    return knots, slopes, float((target - ramps @ slopes).mean())
