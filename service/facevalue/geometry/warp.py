"""Alters one face of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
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
_LEAST_STRETCH = 0.15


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
    before, reach = landmarks[:, :2].astype(float), _SHIFT_REACH
    after = (
        before if alteration.shift is None else shifted(model, landmarks, alteration.shift)[:, :2]
    )
    if alteration.from_m != alteration.to_m:
        outline, reach = outline_of(model, landmarks), _DISTANCE_REACH
        before, after = np.vstack([before, outline]), np.vstack([after, outline])
        after = reprojected(model, landmarks, after, alteration.from_m, alteration.to_m)
    held = [region_around(each) for each in others]
    return fit_field(before, after, reach * region_around(landmarks).side, size, held)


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
