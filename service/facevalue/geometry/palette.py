"""The elements from which a face's edit is mixed, and how much each mix would show."""

from collections.abc import Iterable, Sequence

import numpy as np

from facevalue.arrays import Floats
from facevalue.faces.mesh import MOUTH_CORNERS
from facevalue.geometry.chart import CHART_PX_PER_METRE, CHART_SIZE
from facevalue.geometry.edits import Edit
from facevalue.geometry.spread import ramp

# Heights in the template, in metres, over which one region gives way to the next.
_BROWS, _UPPER_SHAPE = (-0.052, -0.036), (-0.025, 0.005)
_LIGHT_BORDERS = ((-0.034, -0.02), (0.012, 0.026))
_MOUTH_M, _MOUTH_ASPECT = (0.022, 0.045), 1.5
# Each of these, as a root mean square over the face, shows about as much as the others.
_STRAIN, _MOVE_M, _LIGHT, _RELIEF = 0.08, 0.0055, 0.03, 0.2
_EYES_SHOW = 2.7  # times as much as the rest: enlarged eyes and lifted brows soon look drawn
_NOSE_SHOWS = 1.8  # no expression changes a nose much, so a new one is a new person
_NOSE_CENTRE, _NOSE_M = (0, -0.008), (0.018, 0.03)
_STAIN_SHOWS = 2.0  # below the nose the skin is plain, and shade painted on it looks like dirt
_PLAIN_SKIN = (-0.005, 0.015)
_HEIGHTS = (np.arange(CHART_SIZE) - (CHART_SIZE - 1) / 2) / CHART_PX_PER_METRE  # of chart rows
_SHADING_LEFT = 0.6  # of a large edit's, once the canvas has limited it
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
        self._in_large_edits = np.where([each.move.any() for each in elements], 1, _SHADING_LEFT)
        upper = _upper(template)[:, 0] > 0
        self.moves_eyes_only = np.array(
            [each.move.any() and not each.move[~upper].any() for each in elements]
        )

    def __len__(self) -> int:
        return len(self._elements)

    def mixed(self, shares: Floats) -> Edit:
        return Edit.mixed(zip(shares / self.sizes, self._elements, strict=True))

    def size(self, shares: Floats) -> float:
        shown = shares * self._in_large_edits
        return float(np.sqrt(abs(shown @ self.overlaps @ shown)))


def elements_of(edits: Iterable[Edit], template: Floats) -> list[Edit]:
    """Each edit's whole move and four parts of it, and its light and its relief by region."""
    below_eyes, below_nose = (ramp(_HEIGHTS, *each)[:, None, None] for each in _LIGHT_BORDERS)
    light, relief = np.eye(2)
    masks = [each * light for each in (1 - below_eyes, below_eyes - below_nose, below_nose)]
    masks += [each * relief for each in (1 - below_eyes, below_eyes)]
    brows = 1 - ramp(template[:, 1:2], *_BROWS)
    elements = []
    for edit in edits:
        mouth, upper = parts_of(edit.move, template)
        moves = (
            edit.move,
            mouth * [1, 0, 0],
            mouth * [0, 1, 1],
            upper * brows,
            upper * (1 - brows),
        )
        elements += [Edit.of_shape(each) for each in moves]
        elements += [Edit(0 * edit.move, edit.shading * each.astype(np.float32)) for each in masks]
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
    near = apart.argsort(axis=1, kind="stable")[:, _NEIGHBOURS]
    nose = 1 - ramp(np.linalg.norm(points - _NOSE_CENTRE, axis=1, keepdims=True), *_NOSE_M)
    attention = 1 + np.maximum((_EYES_SHOW - 1) * _upper(template), (_NOSE_SHOWS - 1) * nose)
    weights = attention / np.take_along_axis(apart, near, 1)
    moves = np.array([each.move[:, :2] for each in edits])
    strains = (moves[:, near] - moves[:, :, None]) * weights[..., None]
    stains = 1 + (_STAIN_SHOWS - 1) * ramp(_HEIGHTS, *_PLAIN_SKIN)[:, None, None] * [1, 0]
    shadings = np.array([(each.shading * stains)[_EVERY_OTHER, _EVERY_OTHER] for each in edits])
    kinds = (strains / _STRAIN, moves / _MOVE_M, shadings / np.array([_LIGHT, _RELIEF]))
    return np.hstack([each.reshape(len(edits), -1) / np.sqrt(each[0].size / 2) for each in kinds])
