"""The depths that the distance warp uses.

The middle of the face has its true depth. Its edge is a silhouette that slides back over the head
as the camera withdraws, so it must move as if it lay deeper: how much is fitted here, by warping
draped heads from one distance and comparing them with their photographs from another.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from facevalue.arrays import Floats, Pixels
from facevalue.faces.finder import FaceFinder
from facevalue.faces.mesh import LEFT_EYE, RIGHT_EYE
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.procrustes import aligned
from facevalue.geometry.reprojection import distance_field
from facevalue.imaging.photo import Photo
from facevalue_models import parallel
from facevalue_models.simulation.draping import drape, landmark_vertices, landmarks_in
from facevalue_models.simulation.head_models import IctHeads
from facevalue_models.simulation.raster import Shot

_NEAR_M, _FAR_M = 0.3, 1.35
_HEADS = 24
_ROUNDS = 3
_TRIAL_STEP_M = 0.012
_OUTLINE_DEPTH_M = 0.085
_CHEEK, _CHIN, _FOREHEAD = 454, 152, 10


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
    true_depth, trials = heads.person()[under, 2], []
    for path in photos[:: len(photos) // _HEADS]:
        photo = Photo(path.read_bytes())
        head = drape(
            photo,
            finder.find(photo)[0].landmarks,
            from_m,
            heads.person(random),
            heads.triangles,
            under,
        )
        near, far = (head.photograph(Shot(metres)) for metres in (_NEAR_M, _FAR_M))
        trials += [
            (near, far, (_NEAR_M, _FAR_M)),
            (far, near, (_FAR_M, _NEAR_M)),
        ]

    def marks(pixels: Pixels) -> Floats:
        found = landmarks_in(finder, pixels)
        assert found is not None
        return found

    known = [(marks(source), marks(target)[:, :2]) for source, target, _ in trials]
    x, y = model.template[:, 0], model.template[:, 1]
    side = (x / x[_CHEEK]) ** 4
    below, above = ((y / y[end]).clip(0) ** 2 for end in (_CHIN, _FOREHEAD))
    edges = np.column_stack([side, below**2, above**2, below * (x / x[_CHEEK]) ** 2])

    def misses(extra: Floats) -> Floats:
        tried = replace(model, depth=true_depth + edges @ extra)

        def miss(number: int) -> Floats:
            (source, _, metres), (landmarks, target) = trials[number], known[number]
            picture, target = Image.fromarray(source), target - target.mean(axis=0)
            distance_field(tried, landmarks, *metres, picture.size).apply(picture)
            return np.asarray(aligned(marks(np.asarray(picture))[:, :2], target) - target)

        return np.ravel(parallel.each(miss, range(len(trials)), "Fitting depth"))

    extra = np.zeros(edges.shape[1])
    for _ in range(_ROUNDS):  # Gauss-Newton, with steps large enough to rise above landmark noise
        now = misses(extra)
        slopes = [
            (misses(extra + step) - now) / _TRIAL_STEP_M
            for step in _TRIAL_STEP_M * np.eye(len(extra))
        ]
        extra -= np.linalg.lstsq(np.transpose(slopes), now)[0]
    return replace(model, depth=true_depth + edges @ extra)
