"""A head in a picture, measured along rays that start between its eyes.

When the camera moves along its line of sight to the eyes, every point moves along such a ray.
Lengths are metres in the plane of the eyes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facevalue.arrays import Floats
from facevalue.faces.mesh import LEFT_EYE, RIGHT_EYE, region_around
from facevalue.faces.region import Region
from facevalue.faces.segmenter import Mask
from facevalue.geometry.model import GeometryModel

RAYS = 128
RADII = np.linspace(0, 0.28, 141)
_ANGLES = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])

# The Gaussian bumps that make up the depth map: their width, and the spacing of their centres.
_DEPTH_DETAIL, _DEPTH_SPACING = 0.016, 0.011
_DEPTH_SMOOTHING = 0.02
_DEPTH_BLUR_DEGREES = 13
_OUTLINE_BLUR_DEGREES = 6
# By degrees from the crown: how far behind the eyes the outline lies (hair, temples, ears, neck,
# throat; after ICT-FaceKit's heads), and how far beyond the face it can be.
_FROM_CROWN = (0, 60, 95, 150, 180)
_OUTLINE_DEPTH = (0.05, 0.075, 0.09, 0.11, 0.07)
_OUTLINE_WITHIN = (0.08, 0.06, 0.03, 0.02, 0.03)
_SKULL_DEGREES = (65, 100)
# A head is longer than it is wide, so its outline is nearer on the side that it turns to.
_DEPTH_PER_TURN = 0.05
_SURELY_PERSON = 0.7
_WIDEST_BODY = 0.06
# Of another face's size: nothing moves within the first, and nothing is held beyond the second.
_HELD_RADIUS, _FREE_RADIUS = 0.58, 0.85


@dataclass(frozen=True)
class Head:
    """The arrays have a row for each ray, and a column for each of `RADII` or just one."""

    eyes: Floats  # in pixels
    px_per_metre: float
    depth: Floats  # behind the eyes; beyond the face, that of its edge
    outline_depth: Floats
    edge: Floats  # how far out the face ends
    outline: Floats  # the hair, ears or hat
    body: Floats  # long hair and shoulders
    frame: Floats  # the picture
    skull: Floats  # 1 above the ears, and 0 below them
    freedom: Floats  # 0 on other people's faces, and 1 away from them


def measure_head(
    model: GeometryModel,
    landmarks: Floats,
    size: tuple[int, int],
    person: Mask | None = None,
    others: Sequence[Floats] = (),
) -> Head:
    """Without the `person` mask, the outline is that of an average head."""
    placement = model.place(landmarks)
    eyes = landmarks[LEFT_EYE + RIGHT_EYE, :2].mean(axis=0, dtype=float)
    seen = (landmarks[:, :2] - eyes) / placement.scale
    edge = around(_hull_radii(seen), _OUTLINE_BLUR_DEGREES)
    samples = eyes + DIRECTIONS[:, None] * (RADII * placement.scale)[:, None]

    away = placement.rotation[2]
    depths = np.column_stack([model.template[:, :2], model.depth]) @ away
    eye_depth = depths[LEFT_EYE + RIGHT_EYE].mean()
    reach: Floats
    if person:
        empty = (person.at(samples) < _SURELY_PERSON) & (edge < RADII)
        empty[:, -1] = True
        reach = RADII[empty.argmax(axis=1), None]
    else:
        reach = _hull_radii((placement.place(model.outline)[:, :2] - eyes) / placement.scale)
    level = DIRECTIONS @ Region(eyes, 1, region_around(landmarks).angle).to_photo(1)[:, :2]
    from_crown = np.degrees(np.arccos(np.clip(-level[:, 1:], -1, 1)))
    hair = np.clip(reach - edge, 0, np.interp(from_crown, _FROM_CROWN, _OUTLINE_WITHIN))
    outline = edge + around(hair, _OUTLINE_BLUR_DEGREES)
    body = outline + around(np.clip(reach - edge - hair, 0, _WIDEST_BODY), _OUTLINE_BLUR_DEGREES)
    outline_depth = np.interp(from_crown, _FROM_CROWN, _OUTLINE_DEPTH) * away[2]
    outline_depth -= _DEPTH_PER_TURN * level @ away[:2, None]

    walls = np.where(DIRECTIONS > 0, size, 0) - eyes
    frame = (walls / np.where(DIRECTIONS == 0, -1e-9, DIRECTIONS)).min(axis=1, keepdims=True)
    freedom = np.ones(samples.shape[:2])
    for face in map(region_around, others):
        apart = np.linalg.norm(samples - face.centre, axis=2) / face.side
        freedom *= eased((apart - _HELD_RADIUS) / (_FREE_RADIUS - _HELD_RADIUS))
    return Head(
        eyes,
        placement.scale,
        _depth_map(seen, depths - eye_depth, edge),
        around(outline_depth, _DEPTH_BLUR_DEGREES),
        edge,
        outline,
        body,
        np.maximum(frame / placement.scale, RADII[1]),
        1 - eased(np.interp(from_crown, _SKULL_DEGREES, (0, 1))),
        freedom,
    )


def around(by_ray: Floats, degrees: float) -> Floats:
    """Blurred from ray to ray."""
    circles = cv2.GaussianBlur(np.vstack([by_ray] * 3), (1, 0), 0, sigmaY=degrees * RAYS / 360)
    return np.asarray(circles[RAYS:-RAYS])


def eased(share: Floats) -> Floats:
    """From 0 to 1 with no corner at either end."""
    share = np.clip(share, 0, 1)
    return np.asarray(share**2 * (3 - 2 * share))


def _hull_radii(points: Floats) -> Floats:
    corners = cv2.convexHull(points.astype(np.float32))[:, 0] @ [1, 1j]
    shares = np.linspace(0, 1, 16, endpoint=False)[:, None]
    rim = (corners + shares * (np.roll(corners, 1) - corners)).ravel()
    return np.interp(_ANGLES, np.angle(rim), abs(rim), period=2 * np.pi)[:, None]


def _depth_map(seen: Floats, depths: Floats, edge: Floats) -> Floats:
    """A ridge regression of depth on position, on top of a bowl."""
    centres = seen[np.unique(np.floor(seen / _DEPTH_SPACING) @ [1, 1j], return_index=True)[1]]

    def features(points: Floats) -> Floats:
        x, y = (points.T / _DEPTH_DETAIL).astype(np.float32)
        across, down = (centres.T / _DEPTH_DETAIL).astype(np.float32)
        apart = np.square(x[:, None] - across) + np.square(y[:, None] - down)
        bumps = np.exp(np.minimum(apart, 50) / -2)  # smaller numbers are slow to compute with
        return np.column_stack([bumps, np.ones_like(x), x, y, x * x, x * y, y * y])

    known = features(seen).astype(float)
    normal = known.T @ known + _DEPTH_SMOOTHING * np.eye(known.shape[1])
    weights = np.linalg.solve(normal, known.T @ depths).astype(np.float32)

    shares = np.linspace(0, 1, 22)
    points = DIRECTIONS[:, None] * (edge * shares)[..., None]
    inside = (features(points.reshape(-1, 2)) @ weights).reshape(RAYS, -1)
    # Any unevenness of depth along the face's edge would show as a lump in the cheek.
    inside += (around(inside, _DEPTH_BLUR_DEGREES) - inside) * eased((shares - 0.5) / 0.35)
    return np.array(
        [np.interp(RADII, shares * end, row) for end, row in zip(edge, inside, strict=True)]
    )
