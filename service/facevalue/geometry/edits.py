"""Edits: how one face changes, in shape and in shading, as an impression of it rises."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load_file

from facevalue.arrays import Floats, Indices, Pixels
from facevalue.faces.mesh import LANDMARK_COUNT
from facevalue.files.arrays import save_arrays
from facevalue.geometry.chart import CHART_SIZE

EDITS_FILE = "edits.safetensors"
# Lines and shadows lie between these two blurs. Pores are finer, and lighting is broader.
_FINE_M, _BROAD_M = 0.0006, 0.005
_BLACK = 12  # added before a logarithm, so that noise in the dark does not count
_NO_SHADING = np.zeros((CHART_SIZE, CHART_SIZE, 2), np.float32)


@dataclass(frozen=True)
class Edit:
    move: Floats  # (468, 3), in the template's axes
    # (chart, chart, 2): the log of a gain in light, and of one in the face's own relief
    shading: Floats

    @classmethod
    def of_shape(cls, move: Floats) -> "Edit":
        return cls(move, _NO_SHADING)

    @classmethod
    def mixed(cls, parts: Iterable[tuple[float, "Edit"]]) -> "Edit":
        move, shading = np.zeros((LANDMARK_COUNT, 3)), _NO_SHADING.copy()
        for share, each in parts:
            move += share * each.move
            if each.shading is not _NO_SHADING:
                shading += np.float32(share) * each.shading
        return cls(move, shading)


@dataclass(frozen=True)
class LearnedEdits:
    """They come from OMI, so a bundle from `fit` has none."""

    edits: dict[str, Edit]  # by the trait whose pairs gave each, in alphabetical order
    triangles: Indices  # that join the landmarks
    effects: dict[str, Floats]  # by trait: the points that each element of the edits usually adds

    @classmethod
    def load(cls, folder: Path) -> "LearnedEdits | None":
        if not (folder / EDITS_FILE).exists():
            return None
        arrays = load_file(folder / EDITS_FILE)

        def by_trait(kind: str) -> dict[str, Floats]:
            names = sorted(name for name in arrays if name.startswith(kind))
            return {name.removeprefix(kind): arrays[name].astype(np.float32) for name in names}

        shadings = by_trait("shading.")
        edits = {name: Edit(move, shadings[name]) for name, move in by_trait("move.").items()}
        return cls(edits, arrays["triangles"].astype(int), by_trait("effect."))

    def save(self, folder: Path) -> None:
        arrays = {f"effect.{name}": each for name, each in self.effects.items()}
        for name, edit in self.edits.items():
            arrays |= {f"move.{name}": edit.move, f"shading.{name}": edit.shading}
        save_arrays(folder / EDITS_FILE, {**arrays, "triangles": self.triangles}, np.float16)


def log_light(pixels: Pixels) -> Floats:
    return np.asarray(np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) + _BLACK))


def relief_of(light: Floats, px_per_metre: float) -> Floats:
    return blurred(light, _FINE_M * px_per_metre) - blurred(light, _BROAD_M * px_per_metre)


def blurred(values: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma))
