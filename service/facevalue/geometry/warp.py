"""Alters one face of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from facevalue.arrays import Floats
from facevalue.errors import UnsupportedWarpError
from facevalue.faces.mesh import region_around
from facevalue.geometry.field import Field, fit_field
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import outline_of, reprojected, shifted

# Of the face's size. A new distance moves the whole head, and needs more room to fade out.
_SHIFT_REACH = 0.4
_DISTANCE_REACH = 0.55
_LEAST_GAP = 0.04
_REACH_PER_MOVE = 4.5
# Where following the points closely would smear or fold the picture, they are followed loosely.
_SMOOTHINGS = (0.004, 0.1, 1.0, 5.0, 25.0)
_LEAST_STRETCH = 0.25


@dataclass(frozen=True)
class Alteration:
    shift: Floats | None = None  # (468, 3), in the template's axes
    from_m: float = 1.0
    to_m: float = 1.0


def field_for(
    model: GeometryModel,
    alteration: Alteration,
    landmarks: Floats,
    size: tuple[int, int],
    others: Sequence[Floats] = (),
) -> Field:
    side = region_around(landmarks).side
    before, reach = landmarks[:, :2].astype(float), _SHIFT_REACH * side
    after = (
        before if alteration.shift is None else shifted(model, landmarks, alteration.shift)[:, :2]
    )
    if alteration.from_m != alteration.to_m:
        outline = outline_of(model, landmarks)
        before, after = np.vstack([before, outline]), np.vstack([after, outline])
        after = reprojected(model, landmarks, after, alteration.from_m, alteration.to_m)
        seen = _clear_of_face(before, len(landmarks), side) & _clear_of_face(
            after, len(landmarks), side
        )
        before, after = before[seen], after[seen]
        reach = max(_DISTANCE_REACH * side, _REACH_PER_MOVE * np.hypot(*(after - before).T).max())
    held = [region_around(each) for each in others]
    for smoothing in _SMOOTHINGS:
        field = fit_field(before, after, reach, smoothing, size, held)
        if field.least_stretch() > _LEAST_STRETCH:
            break
    return field


def _clear_of_face(points: Floats, face_points: int, side: float) -> NDArray[np.bool_]:
    """The face's own points, and those of the outline that it does not hide."""
    hull = cv2.convexHull(points[:face_points].astype(np.float32))
    gaps = [-cv2.pointPolygonTest(hull, each, True) for each in points[face_points:].tolist()]
    return np.concatenate([np.ones(face_points, bool), np.array(gaps) > _LEAST_GAP * side])


def alter(
    picture: Image.Image,
    model: GeometryModel,
    alteration: Alteration,
    landmarks: Floats,
    others: Sequence[Floats] = (),
) -> None:
    """In place. The faces whose landmarks are `others` stay as they are."""
    field = field_for(model, alteration, landmarks, picture.size, others)
    if field.least_stretch() < _LEAST_STRETCH:
        raise UnsupportedWarpError(
            "This warp would fold the picture: the head is too turned, or too close to another. "
            "Ask for a smaller change."
        )
    field.apply(picture)
