"""Nearness and pitch as the face's embedding shows them: a second opinion beside the landmarks'."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from facevalue.arrays import Floats
from facevalue.files.arrays import save_arrays

_FILE = "appearance.safetensors"
# The embedding is the more precise on faces like those it was fitted to, and the landmarks are the
# safer on any others.
APPEARANCE_SHARE = 0.5


@dataclass(frozen=True)
class Appearance:
    weights: Floats  # (2, embedding size): to 1/distance, and to pitch in degrees
    bias: Floats
    nearness_error: Floats  # as GeometryModel's, but of the blend

    @classmethod
    def load(cls, folder: Path) -> "Appearance | None":
        """Older bundles that were trained on a user's own ratings have none."""
        return cls(**load_file(folder / _FILE)) if (folder / _FILE).exists() else None

    def save(self, folder: Path) -> None:
        save_arrays(folder / _FILE, vars(self), np.float32)

    def readings(self, embeddings: Floats) -> Floats:
        """A larger encoder shares these weights if its embedding begins with the same numbers."""
        shared = embeddings[..., : self.weights.shape[1]]
        # Not BLAS, whose threads would compete with the encoder's.
        return np.asarray(np.einsum("re,...e", self.weights, shared, dtype=float) + self.bias)

    def blended(self, nearness: float, pitch: float, embedding: Floats) -> tuple[float, float]:
        """`nearness` and `pitch` are the landmarks' readings."""
        nearness, pitch = blend(np.array([nearness, pitch]), self.readings(embedding)).tolist()
        return nearness, pitch


def blend(by_landmarks: Floats, by_appearance: Floats) -> Floats:
    return (1 - APPEARANCE_SHARE) * by_landmarks + APPEARANCE_SHARE * by_appearance
