"""Learns each trait's edit from pairs of pictures of one person, with no encoder involved.

The pairs are Peterson et al.'s StyleGAN edits, whose effect on people's ratings is known.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy import stats

from facevalue.arrays import Floats, Indices
from facevalue.faces.mesh import LEFT_EYE, RIGHT_EYE
from facevalue.geometry.chart import CHART_PX_PER_METRE, CHART_SIZE, lookup_table, on_chart
from facevalue.geometry.edits import Edit, blurred, log_light, relief_of
from facevalue.geometry.procrustes import aligned
from facevalue_models import augment
from facevalue_models.geometry.fit import mirror_of
from facevalue_models.geometry.shifts import LIP_ROWS, without_parting

_PARTED_M = 0.002  # a warp cannot show teeth, so pairs whose lips part by more are left out
_TRIMMED = 0.2  # of each tail: glasses and fringes come and go between a few pairs
_EYE_RIMS = (
    (33, 160, 159, 158, 133, 153, 145, 144),
    (263, 387, 386, 385, 362, 380, 374, 373),
)
_RIM_PX, _EDGE_PX = 2, 14
_GRAIN_PX, _PATCH_PX, _TONE_PX = 0.8, 4, 14
_LEAST_RELIEF = 0.01


@dataclass(frozen=True)
class _Laid:
    """A face with its pose and size taken out, and its light laid out on the chart."""

    shape: Floats
    light: Floats

    @property
    def parting(self) -> float:
        return float(self.shape[14, 1] - self.shape[13, 1])


def learn_edits(faces: dict[Path, Floats], template: Floats, triangles: Indices) -> dict[str, Edit]:
    """`faces` gives the landmarks of photos named PERSON_TRAIT_LEVEL."""
    series: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for photo in sorted(faces):
        person, trait, _ = photo.stem.rsplit("_", 2)
        series[trait][person].append(photo)
    edits = {}
    for trait, people in sorted(series.items()):
        pairs = [
            (low, high)
            for photos in people.values()
            for low, high in pairwise(
                _laid(each, faces[each], template, triangles) for each in photos
            )
            if abs(high.parting - low.parting) < _PARTED_M
        ]
        edits[trait] = Edit(_move(pairs, template), _shading(pairs, template))
    return edits


def _laid(photo: Path, landmarks: Floats, template: Floats, triangles: Indices) -> _Laid:
    light = log_light(np.asarray(augment.picture_of(photo.read_bytes())))
    size = (CHART_SIZE, CHART_SIZE)
    table = lookup_table(on_chart(template), landmarks[:, :2] - 0.5, triangles, size)
    return _Laid(
        aligned(landmarks, template),
        cv2.remap(light, table, None, cv2.INTER_LINEAR).astype(np.float32),
    )


def _move(pairs: Sequence[tuple[_Laid, _Laid]], template: Floats) -> Floats:
    """Symmetric, and with the eyes left in their place."""
    move = stats.trim_mean([high.shape - low.shape for low, high in pairs], _TRIMMED)
    move = (move + move[mirror_of(template)] * [-1, 1, 1]) / 2
    eyes = LEFT_EYE + RIGHT_EYE
    move -= template * (move[eyes, 0] @ template[eyes, 0]) / (template[eyes, 0] ** 2).sum()
    return without_parting(move - move[eyes].mean(axis=0), template)


def _shading(pairs: Sequence[tuple[_Laid, _Laid]], template: Floats) -> Floats:
    skin = _skin(template)

    def around(values: Floats, sigma: float) -> Floats:
        return blurred(values * skin, sigma) / (blurred(skin, sigma) + 1e-6)

    def relief(face: _Laid) -> Floats:
        energy = around(relief_of(face.light, CHART_PX_PER_METRE) ** 2, _PATCH_PX)
        return np.asarray(np.log(energy + _LEAST_RELIEF**2) / 2)

    light = stats.trim_mean([high.light - low.light for low, high in pairs], _TRIMMED)
    # The broad part of the change is the skin's tone, which a warp leaves alone.
    light = around(light - around(light, _TONE_PX), _GRAIN_PX)
    contrast = stats.trim_mean([relief(high) - relief(low) for low, high in pairs], _TRIMMED)
    shading = np.dstack([light, contrast]) * skin[..., None]
    return np.asarray((shading + shading[:, ::-1]) / 2)


def _skin(template: Floats) -> Floats:
    """1 on the face, fading to 0 at its edge, the eyes and the mouth's opening."""
    points = on_chart(template).round().astype(np.int32)
    face, closed = np.zeros((2, CHART_SIZE, CHART_SIZE), np.uint8)
    cv2.fillConvexPoly(face, cv2.convexHull(points), [1])
    for rim in (*_EYE_RIMS, (61, 291, *LIP_ROWS[1], *LIP_ROWS[2])):
        cv2.fillConvexPoly(closed, cv2.convexHull(points[list(rim)]), [1])
    within, beside = (cv2.distanceTransform(each, cv2.DIST_L2, 5) for each in (face, 1 - closed))
    fades = np.clip(within / _EDGE_PX, 0, 1) * np.clip(beside / _RIM_PX - 0.5, 0, 1)
    return blurred(fades, _GRAIN_PX)
