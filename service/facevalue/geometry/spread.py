"""Turns moved points into a smooth displacement of the pixels around them."""

from collections.abc import Sequence

import numpy as np

from facevalue.arrays import Floats
from facevalue.faces.mesh import region_around

_REACH = 0.4  # of the face's size
_CELLS_PER_REACH = 14
_CONTROL_SPACING = 0.08  # of the reach
# Of another face's size: nothing moves within the first, and nothing is held beyond the second.
_HELD_RADIUS, _FREE_RADIUS = 0.58, 0.95


class Spread:
    """Spreads the moves of a face's points over a grid that covers the head."""

    def __init__(
        self,
        points: Floats,
        landmarks: Floats,
        smoothing: float,
        size: tuple[int, int],
        others: Sequence[Floats],
    ) -> None:
        """`landmarks` give the face's size. The faces whose landmarks are `others` do not move."""
        reach = _REACH * region_around(landmarks).side
        self.cell = cell = max(round(reach / _CELLS_PER_REACH), 1)
        low = np.clip(points.min(axis=0) - reach - cell, 0, np.array(size) - 1).astype(int)
        high = np.minimum(points.max(axis=0) + reach + cell, size)
        columns, rows = np.maximum(np.ceil((high - low) / cell).astype(int), 2)
        self.left, self.top = low.tolist()
        self.centres = (np.indices((columns, rows)).T + 0.5) * cell + low

        # Points crowd around eyes and lips; a control in each small square stands for those in it.
        squares = np.floor(points / (reach * _CONTROL_SPACING)) @ [1, 1j]
        controls = points[np.unique(squares, return_index=True)[1]]
        at_points = _kernel(points, controls, reach).astype(float)
        normal = at_points.T @ at_points + smoothing * (
            _kernel(controls, controls, reach) + 1e-3 * np.eye(len(controls))
        )
        self._to_controls = np.linalg.solve(normal, at_points.T)
        self._to_grid = _kernel(self.centres.reshape(-1, 2), controls, reach)
        self.freedom = np.ones((rows, columns), np.float32)
        for face in map(region_around, others):
            away = (np.linalg.norm(self.centres - face.centre, axis=2) - 1.5 * cell) / face.side
            self.freedom *= ramp(away, _HELD_RADIUS, _FREE_RADIUS)

    def over_grid(self, moves: Floats) -> Floats:
        flat = self._to_grid @ (self._to_controls @ moves).astype(np.float32)
        return np.asarray(flat.reshape(self.centres.shape) * self.freedom[..., None])


def ramp(values: Floats, start: float, end: float) -> Floats:
    """Smoothly from 0 at `start` to 1 at `end`."""
    way = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(way * way * (3 - 2 * way))


def _kernel(points: Floats, centres: Floats, reach: float) -> Floats:
    """Wendland's function: smooth like a thin plate, but exactly zero beyond `reach`."""
    first, second = ((each / reach).astype(np.float32) for each in (points, centres))
    across, down = first[:, :1] - second[:, 0], first[:, 1:] - second[:, 1]
    apart = np.sqrt(across * across + down * down)
    return np.asarray(np.square(np.square(np.maximum(1 - apart, 0))) * (4 * apart + 1))
