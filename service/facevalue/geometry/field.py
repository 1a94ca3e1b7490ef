"""Turns moved points into a smooth displacement of pixels, and applies it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from facevalue.arrays import Floats, Pixels
from facevalue.faces.mesh import region_around
from facevalue.faces.region import Region

_CELLS_PER_REACH = 14
_CONTROL_SPACING = 0.08  # of the reach
_STRIP_PIXELS = 400_000
# Of another face's size: nothing moves within the first, and nothing is held beyond the second.
_HELD_RADIUS, _FREE_RADIUS = 0.58, 0.95
# Where following the points closely would smear or fold the picture, they are followed loosely.
_SMOOTHINGS = (0.004, 0.1, 1.0, 5.0, 25.0)
_LEAST_STRETCH = 0.25


@dataclass(frozen=True)
class Field:
    """For each square cell of a grid, how far away its new pixels are to be fetched from."""

    left: int
    top: int
    cell: int
    offsets: Floats  # (rows, columns, 2)
    light: Floats | None = None  # a gain for the pixels before they move, over the same box

    def least_stretch(self) -> float:
        """The smallest ratio of source area to output area. At 0 the picture folds."""
        (x_down, y_down), (x_across, y_across) = (
            np.moveaxis(np.gradient(self.offsets, self.cell, axis=axis), 2, 0) for axis in (0, 1)
        )
        return float(((1 + x_across) * (1 + y_down) - x_down * y_across).min())

    def folds(self) -> bool:
        return self.least_stretch() < _LEAST_STRETCH

    def apply(self, picture: Image.Image) -> None:
        """In place, and in strips, so that memory stays near the size of the head."""
        rows, columns = self.offsets.shape[:2]
        right = min(self.left + columns * self.cell, picture.width)
        bottom = min(self.top + rows * self.cell, picture.height)
        source = _pixels_of(picture, self.left, self.top, right, bottom)
        if self.light is not None:
            _relight(source, self.light, self.light.shape[1] / (columns * self.cell))
        strip_rows = max(_STRIP_PIXELS // (columns * self.cell**2), 2)
        for row in range(0, math.ceil(len(source) / self.cell), strip_rows):
            first, y = max(row - 1, 0), row * self.cell
            coarse = self.offsets[first : row + strip_rows + 1] + np.array([0, y], np.float32)
            fine = cv2.resize(coarse, None, fx=self.cell, fy=self.cell)[(row - first) * self.cell :]
            fine = fine[: min(strip_rows * self.cell, len(source) - y), : source.shape[1]]
            flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
            strip = cv2.remap(source, fine, None, flags, borderMode=cv2.BORDER_REPLICATE)
            picture.paste(Image.fromarray(strip), (self.left, self.top + y))


def _relight(pixels: Pixels, gain: Floats, step: float) -> None:
    """In place. Each colour gets the same gain, and none is let clip, so hues stay as they are."""
    height, width = pixels.shape[:2]
    rows = max(_STRIP_PIXELS // (4 * width), 1)
    for top in range(0, height, rows):
        strip = pixels[top : top + rows, :, :3]
        to_gain = np.array([[step, 0, step / 2 - 0.5], [0, step, step * (top + 0.5) - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        fine = cv2.warpAffine(gain, to_gain, (width, len(strip)), None, flags, cv2.BORDER_REPLICATE)
        colours = cv2.split(strip)
        brightest = np.maximum(np.maximum(colours[0], colours[1]), np.maximum(colours[2], 1))
        fine = np.minimum(fine, np.float32(255) / brightest)
        strip[:] = cv2.merge([cv2.multiply(each, fine, dtype=cv2.CV_8U) for each in colours])


def _pixels_of(picture: Image.Image, left: int, top: int, right: int, bottom: int) -> Pixels:
    """In one piece, Pillow would hold three copies on the way."""
    pixels = np.empty((bottom - top, right - left, len(picture.getbands())), np.uint8)
    step = max(_STRIP_PIXELS // (right - left), 1)
    for y in range(top, bottom, step):
        strip = picture.crop((left, y, right, min(y + step, bottom)))
        pixels[y - top : y - top + step] = np.asarray(strip)
    return pixels


def unfolded_field(
    before: Floats, after: Floats, reach: float, size: tuple[int, int], others: Sequence[Floats]
) -> Field:
    """The closest fit that does not fold, or the loosest. `others` are the faces to hold."""
    held = [region_around(each) for each in others]
    for smoothing in _SMOOTHINGS:
        field = fit_field(before, after, reach, smoothing, size, held)
        if not field.folds():
            break
    return field


def fit_field(
    before: Floats,
    after: Floats,
    reach: float,
    smoothing: float,
    size: tuple[int, int],
    held: Sequence[Region],
) -> Field:
    spread = Spread(after, reach, smoothing, size, held)
    return Field(spread.left, spread.top, spread.cell, spread.over_grid(before - after))


class Spread:
    """Spreads the moves of some points smoothly over a grid that covers them.

    Nothing further than `reach` from a point moves, and neither do the `held` faces.
    """

    def __init__(
        self,
        points: Floats,
        reach: float,
        smoothing: float,
        size: tuple[int, int],
        held: Sequence[Region],
    ) -> None:
        self.cell = cell = max(round(reach / _CELLS_PER_REACH), 1)
        low = np.clip(points.min(axis=0) - reach - cell, 0, np.array(size) - 1).astype(int)
        high = np.minimum(points.max(axis=0) + reach + cell, size)
        columns, rows = np.maximum(np.ceil((high - low) / cell).astype(int), 2)
        self.left, self.top = low.tolist()
        self.centres = (np.dstack(np.indices((rows, columns))[::-1]) + 0.5) * cell + low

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
        for face in held:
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
