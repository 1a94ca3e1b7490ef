"""Where a warp moves the points of a head."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from facevalue.arrays import Floats
from facevalue.files.arrays import save_arrays
from facevalue.geometry.model import GeometryModel

_SHIFTS_FILE = "shifts.safetensors"


def load_shift_directions(folder: Path) -> dict[str, Floats]:
    """For each trait that shape carries, the (468, 3) move that adds one standard deviation."""
    return {name: each.astype(float) for name, each in load_file(folder / _SHIFTS_FILE).items()}


def save_shift_directions(folder: Path, directions: dict[str, Floats]) -> None:
    save_arrays(folder / _SHIFTS_FILE, directions, np.float16)


def shifted(model: GeometryModel, landmarks: Floats, shift: Floats) -> Floats:
    """The thesis's `face + shift * w`. The shift is in the head's own axes, so it turns with it."""
    placement = model.place(landmarks)
    return np.asarray(landmarks + placement.scale * shift @ placement.rotation.T)
