"""The 3D heads, in the service's axes: metres, y down, z away, the origin between the eyes."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import trimesh
from PIL import Image

from facevalue.arrays import Floats, Indices, Pixels
from facevalue_models.errors import required
from facevalue_models.simulation.raster import Shot, rasterise, textured

_TO_SERVICE_AXES = np.array([1, -1, -1])
_EYE_CORNERS_OF_68 = [36, 39, 42, 45]
# The scan has no unit. This one puts its outer eye corners 90 mm apart, a usual figure for men.
_SCAN_EYES = np.array([-0.127, -1.724, -1.825])
_SCAN_METRES_PER_UNIT = 0.0511
_LIGHT = np.array([0.15, 0.35, 0.92])


@dataclass(frozen=True)
class IctHeads:
    neutral: Floats
    modes: Floats
    triangles: Indices
    landmarks68: Indices

    @classmethod
    def load(cls, folder: Path) -> "IctHeads":
        stored = np.load(required(folder / "ict_facekit.npz"))
        neutral, modes = (
            (stored[name] * _TO_SERVICE_AXES / 100).astype(np.float32)
            for name in ("neutral", "identity")
        )
        return cls(
            neutral, modes, _with_holes_closed(neutral, stored["triangles"]), stored["landmarks68"]
        )

    def person(self, random: np.random.Generator | None = None) -> Floats:
        """A random head, or without a generator the average one."""
        weights = random.normal(size=len(self.modes)) if random else np.zeros(len(self.modes))
        head = self.neutral + np.tensordot(weights.astype(np.float32), self.modes, 1)
        return np.asarray(head - head[self.landmarks68[_EYE_CORNERS_OF_68]].mean(axis=0))


@dataclass(frozen=True)
class SolidHead:
    """A whole head with its texture, lit from the front, before a grey wall."""

    vertices: Floats
    triangles: Indices
    texels_and_light: Floats
    texture: Pixels

    @classmethod
    def lit(cls, vertices: Floats, triangles: Indices, texels: Floats, texture: Pixels) -> Self:
        light = 0.45 + 0.55 * lighting(vertices, triangles)
        return cls(vertices, triangles, np.column_stack([texels, light]), texture)

    def photograph(self, shot: Shot) -> Pixels:
        seen = rasterise(
            shot.project(self.vertices), self.triangles, self.texels_and_light, shot.size
        )
        grey = np.full((shot.size, shot.size, 3), 120, np.uint8)
        lit = textured(seen[..., :2], self.texture, grey) * np.nan_to_num(seen[..., 2:], nan=1)
        return np.asarray(cv2.GaussianBlur(lit.astype(np.uint8), (0, 0), 0.6))


class Scan(SolidHead):
    """A scan of one real head. It is used to check models, never to fit them."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        (mesh,) = trimesh.load_scene(required(folder / "scan.glb"), process=False).geometry.values()
        texture = np.asarray(Image.open(folder / "scan_color.jpg").convert("RGB"))
        vertices = (
            np.asarray(mesh.vertices) * _TO_SERVICE_AXES - _SCAN_EYES
        ) * _SCAN_METRES_PER_UNIT
        texels = np.asarray(mesh.visual.uv) * texture.shape[1::-1]
        return cls.lit(vertices, np.asarray(mesh.faces), texels, texture)


def _with_holes_closed(vertices: Floats, triangles: Indices) -> Indices:
    """The model has no eyeballs or teeth, and a draped photo needs a surface to show its own on."""
    rims = [
        each.points
        for each in trimesh.Trimesh(vertices, triangles, process=False).outline().entities
    ]
    small = [rim for rim in rims if np.ptp(vertices[rim], axis=0).max() < 0.08]
    fans = [[rim[0], *pair] for rim in small for pair in pairwise(rim[1:-1])]
    return np.vstack([triangles, fans])


def lighting(vertices: Floats, triangles: Indices) -> Floats:
    return np.asarray(
        abs(trimesh.Trimesh(vertices, triangles, process=False).vertex_normals @ _LIGHT)
    )
