"""The chart: a square, frontal map of the average face, on which any face can be laid out."""

import cv2
import numpy as np

from facevalue.arrays import Floats, Indices

CHART_SIZE = 160
CHART_PX_PER_METRE = 800


def on_chart(template: Floats) -> Floats:
    """Each landmark's place, in pixels. The chart is symmetric about its middle."""
    return np.asarray(template[:, :2] * CHART_PX_PER_METRE + (CHART_SIZE - 1) / 2)


def lookup_table(
    points: Floats, places: Floats, triangles: Indices, size: tuple[int, int]
) -> Floats:
    """For `cv2.remap`: it fetches each of `points` from its one of `places`, and is linear within
    each triangle. Later triangles hide earlier ones. Pixels in none are fetched from outside."""
    corners = points[triangles]
    owner = np.zeros(size[::-1], np.uint16)
    for number, each in enumerate(corners.round().astype(np.int32), 1):
        cv2.fillConvexPoly(owner, each, [number])
    # A little ridge keeps a triangle that is seen edge-on from being singular.
    middles, targets = corners.mean(axis=1, keepdims=True), places[triangles]
    spans = (corners - middles).transpose(0, 2, 1)
    slopes = np.linalg.solve(spans @ spans.transpose(0, 2, 1) + 0.01 * np.eye(2), spans @ targets)
    maps = np.concatenate([slopes, targets.mean(axis=1, keepdims=True) - middles @ slopes], axis=1)
    rows, columns = np.nonzero(owner)
    own = maps.astype(np.float32)[owner[rows, columns] - 1]
    table = np.full((*owner.shape, 2), -2, np.float32)
    table[rows, columns] = own[:, 0] * columns[:, None] + own[:, 1] * rows[:, None] + own[:, 2]
    return table
