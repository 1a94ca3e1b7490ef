"""Drapes a photo over a 3D head, so that the face can be photographed again from anywhere.

The photo gives the face's look and proportions, and a random ICT head its real size. Depth comes
from that head or from the landmarks: each way has its own artefacts, which the other lacks.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image
from scipy.interpolate import RBFInterpolator
from scipy.spatial import Delaunay, KDTree

from facevalue.arrays import Floats, Indices, Pixels
from facevalue.faces.finder import FaceFinder
from facevalue.faces.mesh import LEFT_EYE, RIGHT_EYE
from facevalue.geometry.portrait import cut_portrait
from facevalue.geometry.procrustes import placement_of
from facevalue.imaging.encode import encode_plain
from facevalue.imaging.photo import Photo
from facevalue_models.simulation.head_models import IctHeads, SolidHead, lighting
from facevalue_models.simulation.raster import Shot, rasterise, textured

_TEXTURE_SIZE = 512
# Wide enough that the card's edge stays out of the encoder's crop as it shrinks behind a near face.
_FRAMING = 1.5
_FEATHER_PX = 6
# Hair and background stand as a flat card this far behind the eyes, about where the ears are.
_CARD_DEPTH = 0.085
_CARD = np.array([[x, y, _CARD_DEPTH] for x in (-0.08, 0.08) for y in (-0.08, 0.08)])


def landmarks_in(finder: FaceFinder, pixels: Pixels) -> Floats | None:
    faces = finder.find(Photo(encode_plain(Image.fromarray(pixels))))
    return faces[0].landmarks if faces else None


def landmark_vertices(heads: IctHeads, finder: FaceFinder) -> Indices:
    """The ICT vertex under each of the 468 landmarks, found by landmarking the average head."""
    head, shot = heads.person(), Shot(3, size=640, px_per_metre=2000)
    values = np.column_stack([head, lighting(head, heads.triangles)])
    seen = rasterise(shot.project(head), heads.triangles, values, shot.size)
    skin = (np.nan_to_num(seen[..., 3:], nan=0.15) * [225, 180, 155]).astype(np.uint8)
    landmarks = landmarks_in(finder, skin)
    assert landmarks is not None
    # The face only: a landmark on the jaw's edge must not land on the neck or an ear behind it.
    on_face = np.argwhere(seen[..., 2] < 0.06 - 0.5 * np.maximum(seen[..., 1] - 0.04, 0))
    rows, columns = on_face[KDTree(on_face).query(landmarks[:, 1::-1])[1]].T
    return np.asarray(KDTree(head).query(seen[rows, columns, :3])[1])


@dataclass(frozen=True)
class DrapedHead:
    vertices: Floats
    triangles: Indices
    texels: Floats
    card_texels: Floats
    texture: Pixels

    def photograph(self, shot: Shot) -> Pixels:
        source, target = (
            each.astype(np.float32) for each in (self.card_texels, shot.project(_CARD)[:, :2])
        )
        card = cv2.warpPerspective(
            self.texture,
            cv2.getPerspectiveTransform(source, target),
            (shot.size, shot.size),
            borderMode=cv2.BORDER_REPLICATE,
        )
        seen = rasterise(shot.project(self.vertices), self.triangles, self.texels, shot.size)
        return textured(seen, self.texture, np.asarray(card))


def drape(
    photo: Photo, landmarks: Floats, from_m: float, head: Floats, triangles: Indices, under: Indices
) -> DrapedHead:
    """Seen straight on from `from_m`, the result is the photo again, in the photo's own pose."""
    texture, marks = cut_portrait(photo, landmarks, _FRAMING, _TEXTURE_SIZE)
    flat = marks[:, :2]
    posed = head @ placement_of(marks, head[under] - head[under].mean(axis=0)).rotation.T
    shrink = 1 + posed[:, 2:] / from_m
    seen = posed[:, :2] / shrink
    # Only size and place are matched from here on: the pose is already the photo's.
    middle = seen[under].mean(axis=0)
    scale = ((flat - flat.mean(axis=0)) * (seen[under] - middle)).sum() / (
        (seen[under] - middle) ** 2
    ).sum()
    origin = flat.mean(axis=0) - scale * middle
    missing = (flat - origin) / scale - seen[under]
    bend = RBFInterpolator(
        seen[under][::3], missing[::3], kernel="gaussian", epsilon=25, smoothing=0.05, degree=0
    )
    seen = seen + bend(seen)

    vertices = np.column_stack([seen * shrink, posed[:, 2]])
    in_front = triangles[vertices[triangles, 2].min(axis=1) < _CARD_DEPTH]
    card_texels = _CARD[:, :2] / (1 + _CARD_DEPTH / from_m) * scale + origin
    return DrapedHead(vertices, in_front, seen * scale + origin, card_texels, texture)


def drape_on_landmarks(photo: Photo, landmarks: Floats, from_m: float, face: Floats) -> DrapedHead:
    """As `drape`, with the landmarks' own depths. `face`, in metres, gives only the size."""
    texture, marks = cut_portrait(photo, landmarks, _FRAMING, _TEXTURE_SIZE)
    scale = placement_of(marks, face - face.mean(axis=0)).scale
    eyes = marks[LEFT_EYE + RIGHT_EYE].mean(axis=0)
    seen, around = (marks - eyes) / scale, np.linspace(0, 2 * np.pi, 24, endpoint=False)
    rim = np.column_stack([0.13 * np.cos(around), 0.16 * np.sin(around)]) + seen[:, :2].mean(axis=0)
    seen = np.vstack([seen, np.pad(rim, ((0, 0), (0, 1)), constant_values=_CARD_DEPTH)])
    texels = seen[:, :2] * scale + eyes[:2]
    vertices = np.column_stack([seen[:, :2] * (1 + seen[:, 2:] / from_m), seen[:, 2]])
    card_texels = _CARD[:, :2] / (1 + _CARD_DEPTH / from_m) * scale + eyes[:2]
    return DrapedHead(vertices, Delaunay(texels).simplices, texels, card_texels, texture)


def solid(draped: DrapedHead, triangles: Indices, under: Indices) -> SolidHead:
    """Only the face is the photo's. The scalp, ears and neck are the bare head's own, so they go
    out of sight as real ones do, with no card and no seam."""
    face = np.zeros(draped.texture.shape[:2], np.float32)
    cv2.fillConvexPoly(face, cv2.convexHull(draped.texels[under].round().astype(np.int32)), 1)
    skin = np.median(draped.texture[face > 0], axis=0)
    share = (2 * cv2.GaussianBlur(face, (0, 0), _FEATHER_PX) - 1).clip(0)[..., None]
    texture = (skin + share * (draped.texture - skin)).astype(np.uint8)
    return SolidHead.lit(draped.vertices, triangles, draped.texels, texture)
