"""Steers a mix of edits toward the changes in score that were asked for."""

import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.palette import Palette

POINTS_PER_SHIFT = 5.0
# A file scores a little above or below its preview, so the aim is past what is promised.
_AIM, _FURTHEST = 1.14, 1.45
_NEAR_AIM = 0.07
_NOISE_POINTS = 0.3  # an overshoot so small is not worth another try
_LEAST_POINTS = 0.1  # scores are given to a tenth
_HELD_SHARE = 1 / 3  # of the wanted change
_HELD_SHARE_OF_PREVIEW = 0.15
# The largest edit allowed for a shift of 1. It grows with the shift, so that on a face with
# little room each level still goes further than the last.
_LARGEST_SIZE, _GROWTH = 1.85, 0.3
_RIDGE = 0.1  # keeps elements from cancelling one another, which would leave only their noise
_DAMPING = 0.05  # lets traits that are nearly the same be asked for together
_LEAST_RESPONSE = 0.3  # of what was expected; less is put down to noise
_WIDENING_M = 0.004  # widening a broad smile by this much shows as much as a whole edit
_SHUNNED = 1e3


class Steering:
    """Each step is the least visible mix that should give the changes, by a linear model of the
    scores. Each result then corrects that model, as in Broyden's method."""

    def __init__(
        self,
        palette: Palette,
        effects: Floats,
        shifts: Floats,
        room: float,
        smile: float,
        *,
        glasses: bool,
    ) -> None:
        """`effects` is (elements, traits), in points. `shifts` is 0 for a trait to be held.
        `room` scales the largest edit allowed."""
        self._palette, self._effects = palette, effects.astype(float)
        self._wanted, self._moved = shifts * POINTS_PER_SHIFT, shifts != 0
        self._largest = room * _LARGEST_SIZE * min(float(np.linalg.norm(shifts)), 2) ** _GROWTH
        self._cost = palette.overlaps + np.diag(
            _RIDGE + _SHUNNED * glasses * palette.moves_eyes_only
        )
        if palette.widening_m @ self._solved() > 0:
            widening = smile * palette.widening_m / _WIDENING_M
            self._cost += np.outer(widening, widening)

    def step(self) -> Floats:
        """The share of each element."""
        shares = self._solved()
        return np.asarray(shares * self._largest / max(self._palette.size(shares), self._largest))

    def limit_to(self, shares: Floats) -> None:
        self._largest = self._palette.size(shares)

    def learn(self, shares: Floats, changes: Floats) -> None:
        """A shifted trait that responds more or less than expected keeps its direction. For a held
        one, it is the direction that was wrong."""
        expected = shares @ self._effects
        rescaled = expected * self._wanted > 0
        response = changes[rescaled] / expected[rescaled]
        self._effects[:, rescaled] *= response.clip(_LEAST_RESPONSE, 1 / _LEAST_RESPONSE)
        along, surprise = self._cost @ shares, np.where(rescaled, 0, changes - expected)
        self._effects += np.outer(along, surprise) / (along @ shares + 1e-9)

    def on_course(self, shares: Floats, changes: Floats) -> bool:
        """Whether another preview would be wasted."""
        return self._settled(
            shares, changes, (_AIM - _NEAR_AIM, _AIM + _NEAR_AIM), _HELD_SHARE_OF_PREVIEW
        )

    def arrived(self, shares: Floats, changes: Floats) -> bool:
        """Whether a file with these changes is as good as this face allows."""
        return self._settled(shares, changes, (1, _FURTHEST), _HELD_SHARE)

    def acceptable(self, changes: Floats) -> bool:
        """Whether a file with these changes is better than the photo as it is."""
        drift = abs(changes[~self._moved]).max(initial=0) + _LEAST_POINTS
        allowed = max(_HELD_SHARE * abs(self._wanted).max(), 2 * _NOISE_POINTS)
        return self._right_way(changes) and bool(drift < allowed)

    def _right_way(self, changes: Floats) -> bool:
        return bool(((changes * np.sign(self._wanted))[self._moved] >= _LEAST_POINTS).all())

    def miss(self, changes: Floats) -> float:
        """For choosing between files. To break a hold is worse than any shortfall."""
        drift = self._drift(changes)
        return float(abs(self.progress(changes) - _AIM).mean()) + (drift > _HELD_SHARE) * (
            1 + drift
        )

    def progress(self, changes: Floats) -> Floats:
        """For each shifted trait, the share of its change that was made."""
        return np.asarray(changes[self._moved] / self._wanted[self._moved])

    def _drift(self, changes: Floats) -> float:
        made = np.minimum(abs(changes), abs(self._wanted)).max()
        return float((abs(changes[~self._moved]) + _LEAST_POINTS).max(initial=0) / (made + 1e-9))

    def _settled(
        self, shares: Floats, changes: Floats, bounds: tuple[float, float], drift: float
    ) -> bool:
        progress, (least, most) = self.progress(changes), bounds
        no_room = self._palette.size(shares) > 0.98 * self._largest
        far_enough = no_room or progress.min() >= least
        too_far = (abs(changes) > most * abs(self._wanted) + _NOISE_POINTS)[self._moved].any()
        level = self._drift(changes) < drift
        return bool(self._right_way(changes) and far_enough and not too_far and level)

    def _solved(self) -> Floats:
        cheapest = np.linalg.solve(self._cost, self._effects)
        response = self._effects.T @ cheapest + _DAMPING * np.eye(len(self._wanted))
        return np.asarray(cheapest @ np.linalg.solve(response, _AIM * self._wanted))
