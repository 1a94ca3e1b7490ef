"""A smooth displacement of pixels, with any change of light, and how it is applied."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from facevalue.arrays import Floats, Pixels

_STRIP_PIXELS = 400_000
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
