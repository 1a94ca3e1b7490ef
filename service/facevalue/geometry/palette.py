"""The elements from which a face's edit is mixed, and how much each mix would show."""

from collections.abc import Iterable, Sequence

import numpy as np

from facevalue.arrays import Floats
from facevalue.faces.mesh import MOUTH_CORNERS
from facevalue.geometry.chart import CHART_PX_PER_METRE, CHART_SIZE
from facevalue.geometry.edits import Edit
from facevalue.geometry.field import ramp

# Heights in the template, in metres, over which the upper face gives way to the lower.
_UPPER_SHAPE, _UPPER_LIGHT = (-0.025, 0.005), (-0.02, 0.0)
_MOUTH_M, _MOUTH_ASPECT = (0.022, 0.045), 1.5
# Each of these, as a root mean square over the face, shows about as much as the others.
_STRAIN, _MOVE_M, _LIGHT, _RELIEF = 0.08, 0.0055, 0.024, 0.17
_EYES_SHOW = 1.6  # times as much as the rest: enlarged eyes and lifted brows soon look drawn
_NOSE_SHOWS = 1.8  # no expression changes a nose much, so a new one is a new person
_NOSE_CENTRE, _NOSE_M = (0, -0.008), (0.018, 0.03)
_NEIGHBOURS = [8, 15, 22, 29]  # by rank of nearness, so that strain is taken over 5 to 20 mm
_EVERY_OTHER = slice(None, None, 2)


class Palette:
    """Each element has a size of 1, at which an edit is plain to see and still looks natural."""

    def __init__(self, elements: Sequence[Edit], template: Floats) -> None:
        shown = _shown(elements, template)
        sizes = np.linalg.norm(shown, axis=1)
        self._elements, self.sizes = elements, sizes
        self.overlaps: Floats = shown @ shown.T / np.outer(sizes, sizes)
        left, right = MOUTH_CORNERS
        self.widening_m = np.array([(e.move[right, 0] - e.move[left, 0]) for e in elements]) / sizes
        upper = _upper(template)[:, 0] > 0
        self.moves_eyes_only = np.array(
            [each.move.any() and not each.move[~upper].any() for each in elements]
        )

    def __len__(self) -> int:
        return len(self._elements)

    def mixed(self, shares: Floats) -> Edit:
        return Edit.mixed(zip(shares / self.sizes, self._elements, strict=True))

    def size(self, shares: Floats) -> float:
        return float(np.sqrt(max(shares @ self.overlaps @ shares, 0)))


def elements_of(edits: Iterable[Edit], template: Floats) -> list[Edit]:
    """Of each edit: its whole move, the mouth's and the eyes', and three parts of its shading."""
    heights = (np.arange(CHART_SIZE) - (CHART_SIZE - 1) / 2) / CHART_PX_PER_METRE
    lower = ramp(heights, *_UPPER_LIGHT)[:, None, None]
    masks = [
        each.astype(np.float32) for each in ((1 - lower) * [1, 0], lower * [1, 0], np.eye(2)[1])
    ]
    elements = []
    for edit in edits:
        elements += [Edit.of_shape(each) for each in (edit.move, *parts_of(edit.move, template))]
        elements += [Edit(np.zeros_like(edit.move), edit.shading * mask) for mask in masks]
    return elements


def parts_of(move: Floats, template: Floats) -> list[Floats]:
    """The move of the mouth alone, and that of the eyes and brows."""
    away = (template[:, :2] - template[MOUTH_CORNERS, :2].mean(axis=0)) / [_MOUTH_ASPECT, 1]
    mouth = 1 - ramp(np.linalg.norm(away, axis=1, keepdims=True), *_MOUTH_M)
    return [move * mouth, move * _upper(template)]


def _upper(template: Floats) -> Floats:
    return 1 - ramp(template[:, 1:2], *_UPPER_SHAPE)


def _shown(edits: Sequence[Edit], template: Floats) -> Floats:
    """For each edit, a vector whose length is how much it shows."""
    points = template[:, :2]
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    near = apart.argsort(axis=1)[:, _NEIGHBOURS]
    nose = 1 - ramp(np.linalg.norm(points - _NOSE_CENTRE, axis=1, keepdims=True), *_NOSE_M)
    attention = 1 + np.maximum((_EYES_SHOW - 1) * _upper(template), (_NOSE_SHOWS - 1) * nose)
    weights = attention / np.take_along_axis(apart, near, 1)
    moves = np.array([each.move[:, :2] for each in edits])
    strains = (moves[:, near] - moves[:, :, None]) * weights[..., None]
    shadings = np.array([each.shading[_EVERY_OTHER, _EVERY_OTHER] for each in edits])
    kinds = (strains / _STRAIN, moves / _MOVE_M, shadings / np.array([_LIGHT, _RELIEF]))
    return np.hstack([each.reshape(len(edits), -1) / np.sqrt(each[0].size / 2) for each in kinds])
