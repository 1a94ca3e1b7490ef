"""The distance warp: a head as it would look from another distance."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from facevalue.arrays import Floats
from facevalue.errors import UnsupportedWarpError
from facevalue.faces.mesh import LEFT_EYE, RIGHT_EYE, region_around
from facevalue.geometry.field import Field, unfolded_field
from facevalue.geometry.model import GeometryModel

# Of the face's size. A new distance moves the whole head, and needs room to fade out.
_REACH = 0.55
_LEAST_GAP = 0.04
_REACH_PER_MOVE = 4.5
# Per metre. Nearer estimates are rare and rough, and undoing them would tear the background.
_NEAREST_START = 5.0


class Reprojection(NamedTuple):
    landmarks: Floats  # (468, 3), where they now are
    reached_m: float


def reproject(
    picture: Image.Image,
    model: GeometryModel,
    landmarks: Floats,
    from_m: float,
    to_m: float,
    others: Sequence[Floats] = (),
) -> Reprojection:
    """In place. The faces whose landmarks are `others` stay as they are."""
    field = distance_field(model, landmarks, from_m, to_m, picture.size, others)
    if field.folds():
        raise UnsupportedWarpError(
            "This warp would fold the picture: the head is too turned, or too close to another. "
            "Ask for a smaller change."
        )
    field.apply(picture)
    points = np.vstack([landmarks[:, :2], outline_of(model, landmarks)])
    after = reprojected(model, landmarks, points, from_m, to_m)[: len(landmarks)]
    return Reprojection(np.column_stack([after, landmarks[:, 2]]), to_m)


def distance_field(
    model: GeometryModel,
    landmarks: Floats,
    from_m: float,
    to_m: float,
    size: tuple[int, int],
    others: Sequence[Floats] = (),
) -> Field:
    side = region_around(landmarks).side
    before = np.vstack([landmarks[:, :2], outline_of(model, landmarks)])
    after = reprojected(model, landmarks, before, from_m, to_m)
    seen = _clear_of_face(before, len(landmarks), side)
    seen &= _clear_of_face(after, len(landmarks), side)
    before, after = before[seen], after[seen]
    reach = max(_REACH * side, _REACH_PER_MOVE * np.hypot(*(after - before).T).max())
    return unfolded_field(before, after, reach, size, others)


def _clear_of_face(points: Floats, face_points: int, side: float) -> NDArray[np.bool_]:
    """The face's own points, and those of the outline that it does not hide."""
    hull = cv2.convexHull(points[:face_points].astype(np.float32))
    gaps = [-cv2.pointPolygonTest(hull, each, True) for each in points[face_points:].tolist()]
    return np.concatenate([np.ones(face_points, bool), np.array(gaps) > _LEAST_GAP * side])


def outline_of(model: GeometryModel, landmarks: Floats) -> Floats:
    """Hair and ears are a silhouette, which keeps its place when the face turns within it."""
    placement = model.place(landmarks)
    behind = np.array([0, 0, model.outline[:, 2].mean()])
    across = placement.rotation[:2, 0] / np.hypot(*placement.rotation[:2, 0])
    level = np.array([across, [-across[1], across[0]]])
    return np.asarray(placement.place(behind)[:2] + placement.scale * model.outline[:, :2] @ level)


def reprojected(
    model: GeometryModel, landmarks: Floats, points: Floats, from_m: float, to_m: float
) -> Floats:
    """`points` (the landmarks, then the outline) as from another distance, at the same size."""
    turned = model.place(landmarks).rotation[2]
    count = len(landmarks)
    face_depth = np.column_stack([model.template[:, :2], model.depth]) @ turned
    depth = np.concatenate([face_depth, model.outline[:, 2] * turned[2]])
    growth = (1 + depth * min(1 / from_m, _NEAREST_START)) / (1 + depth / to_m)
    # The camera moves along its line of sight to the eyes.
    eyes, centre = points[LEFT_EYE + RIGHT_EYE].mean(axis=0), points[:count].mean(axis=0)
    before, after = points - centre, (points - eyes) * growth[:, None]
    after -= after[:count].mean(axis=0)
    size = (before[:count] * after[:count]).sum() / (after[:count] ** 2).sum()
    return np.asarray(centre + after * size)
