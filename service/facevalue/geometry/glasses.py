"""Looks for the bridge of a pair of glasses, for bundles that have no better way to tell."""

import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.edits import blurred, log_light
from facevalue.geometry.portrait import cut_portrait
from facevalue.imaging.photo import Photo

_FRAMING, _SIZE = 0.6, 192
_RIDGE_OF_NOSE = [8, 168, 6, 197, 195]
_HALF_WIDTH = 5
_LEAST_EDGE = 0.07


def shows_glasses(photo: Photo, landmarks: Floats) -> bool:
    """Whether an edge runs right across the top of the nose. Skin has none."""
    portrait, points = cut_portrait(photo, landmarks, _FRAMING, _SIZE)
    across, down = points[_RIDGE_OF_NOSE, :2].T
    rows = np.arange(down[0], down[-1]).astype(int)[:, None]
    columns = np.interp(rows, down, across).astype(int) + np.arange(-_HALF_WIDTH, _HALF_WIDTH + 1)
    light = blurred(log_light(portrait), 0.7)
    edges = np.gradient(light, axis=0)[rows.clip(0, _SIZE - 1), columns.clip(0, _SIZE - 1)]
    return bool((abs(np.median(edges, axis=1)) > _LEAST_EDGE).any())
