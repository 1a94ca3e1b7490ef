"""Alters one face of a picture."""

from collections.abc import Sequence

from facevalue.arrays import Floats
from facevalue.faces.mesh import region_around
from facevalue.geometry.field import Field, unfolded_field
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import shifted

REACH = 0.4  # of the face's size


def shift_field(
    model: GeometryModel,
    shift: Floats,
    landmarks: Floats,
    size: tuple[int, int],
    others: Sequence[Floats] = (),
) -> Field:
    before, after = landmarks[:, :2].astype(float), shifted(model, landmarks, shift)[:, :2]
    return unfolded_field(before, after, REACH * region_around(landmarks).side, size, others)
