"""The depths that the distance warp uses.

The middle of the face has its true depth. Its edge is a silhouette that slides back over the head
as the camera withdraws, so it must move as if it lay deeper: how much is fitted here, by warping
whole heads from one distance and comparing them with their photographs from another.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from facevalue.arrays import Floats, Indices, Pixels
from facevalue.faces.finder import FaceFinder
from facevalue.faces.mesh import LEFT_EYE, RIGHT_EYE
from facevalue.faces.segmenter import Mask
from facevalue.geometry.head import measure_head
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.procrustes import aligned
from facevalue.geometry.reprojection import reproject
from facevalue.imaging.photo import Photo
from facevalue_models import parallel
from facevalue_models.simulation.draping import DrapedHead, drape, landmark_vertices, landmarks_in
from facevalue_models.simulation.head_models import IctHeads, lighting
from facevalue_models.simulation.raster import Shot, rasterise, textured

_NEAR_M, _FAR_M = 0.3, 1.35
_HEADS = 50
_YAWS = (0, 0, 6, -18, 20)
_PITCH_SPREAD = 4
_SIZE = 400
_ROUNDS = 3
_REWEIGHTINGS = 10
_NEARER_WEIGHT = 0.5  # going further is the main use
_TRIAL_STEP_M = 0.012
_OUTLINE_DEPTH_M = 0.085
_CHEEK, _CHIN = 454, 152


class _View(NamedTuple):
    metres: float
    pixels: Pixels
    landmarks: Floats
    mask: Mask


def head_outline(template: Floats) -> Floats:
    """From below one ear, over the hair, to below the other; then the sides of the neck."""
    eyes = template[LEFT_EYE + RIGHT_EYE, 1].mean()
    around = np.radians(np.linspace(-112, 112, 25))
    crown = np.column_stack([0.092 * np.sin(around), eyes - 0.122 * np.cos(around)])
    neck = [[side * 0.058, eyes + below] for side in (-1, 1) for below in (0.115, 0.135)]
    return np.pad(np.vstack([crown, neck]), ((0, 0), (0, 1)), constant_values=_OUTLINE_DEPTH_M)


def with_fitted_depth(
    model: GeometryModel, photos: Sequence[Path], from_m: float, heads: IctHeads, finder: FaceFinder
) -> GeometryModel:
    under, random = landmark_vertices(heads, finder), np.random.default_rng(0)
    true_depth = heads.person()[under, 2]

    def view(head: DrapedHead, shot: Shot) -> _View:
        pixels, mask = _photograph(head, heads.triangles, under, shot)
        return _View(shot.metres, pixels, marks(pixels), mask)

    def marks(pixels: Pixels) -> Floats:
        found = landmarks_in(finder, pixels)
        assert found is not None
        return found

    trials = []
    for path, yaw in zip(photos[:: len(photos) // _HEADS], cycle(_YAWS)):
        photo, person = Photo(path.read_bytes()), heads.person(random)
        head = drape(photo, finder.find(photo)[0].landmarks, from_m, person, heads.triangles, under)
        pitch = random.normal(0, _PITCH_SPREAD)
        near, far = (view(head, Shot(each, pitch, yaw, size=_SIZE)) for each in (_NEAR_M, _FAR_M))
        trials += [(near, far), (far, near)]

    x, y = model.template[:, 0], model.template[:, 1]
    side, below = (x / x[_CHEEK]) ** 4, (y / y[_CHIN]).clip(0)
    edges = np.column_stack([side, side * below, below**4, true_depth / true_depth.max()])

    def misses(extra: Floats) -> Floats:
        tried = replace(model, depth=true_depth + edges @ extra)

        def miss(trial: tuple[_View, _View]) -> Floats:
            source, target = trial
            picture = Image.fromarray(source.pixels)
            head = measure_head(tried, source.landmarks, picture.size, source.mask)
            reproject(head, source.metres, target.metres).field(picture.size).apply(picture)
            wanted = (target.landmarks - target.landmarks.mean(axis=0))[:, :2]
            weight = _NEARER_WEIGHT if target.metres < source.metres else 1
            seen = aligned(marks(np.asarray(picture))[:, :2], wanted)
            return np.asarray(weight * (seen - wanted))

        return np.ravel(parallel.each(miss, trials, "Fitting depth"))

    extra = np.zeros(edges.shape[1])
    for _ in range(_ROUNDS):  # Gauss-Newton, with steps large enough to rise above landmark noise
        now = misses(extra)
        slopes = [
            (misses(extra + step) - now) / _TRIAL_STEP_M
            for step in _TRIAL_STEP_M * np.eye(len(extra))
        ]
        extra -= _least_distances(np.transpose(slopes), now)
    return replace(model, depth=true_depth + edges @ extra)


def _least_distances(slopes: Floats, misses: Floats) -> Floats:
    """Least squares, reweighted so that the few landmarks that jump far do not decide it."""
    step = np.zeros(slopes.shape[1])
    for _ in range(_REWEIGHTINGS):
        apart = np.hypot(*(misses - slopes @ step).reshape(-1, 2).T).repeat(2)
        weights = np.maximum(apart, np.median(apart) / 2) ** -0.5
        step = np.linalg.lstsq(slopes * weights[:, None], misses * weights)[0]
    return step


def _photograph(
    head: DrapedHead, triangles: Indices, under: Indices, shot: Shot
) -> tuple[Pixels, Mask]:
    """Bald and lit, in the face's own colour, so that the skull, ears and neck are all true."""
    face = np.zeros(head.texture.shape[:2], np.float32)
    cv2.fillConvexPoly(face, cv2.convexHull(head.texels[under].astype(np.int32)), 1)
    skin = np.median(head.texture[face > 0], axis=0)
    share = cv2.GaussianBlur(cv2.erode(face, np.ones((13, 13))), (0, 0), 4)[..., None]
    texture = (head.texture * share + skin * (1 - share)).astype(np.uint8)
    values = np.column_stack([head.texels, lighting(head.vertices, triangles)])
    seen = rasterise(shot.project(head.vertices), triangles, values, shot.size)
    grey = np.full((shot.size, shot.size, 3), 110, np.uint8)
    light = 0.45 + 0.55 * np.nan_to_num(seen[..., 2:], nan=1)
    pixels = (textured(seen[..., :2], texture, grey) * light).astype(np.uint8)
    mask = Mask(np.isfinite(seen[..., 0]).astype(np.float32), np.eye(2, 3))
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), 0.6)), mask
