"""The thesis's warp: every face's landmarks move along one direction."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from facevalue.arrays import Floats
from facevalue.files.arrays import save_arrays
from facevalue.geometry.field import Field
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.spread import Spread

_SHIFTS_FILE = "shifts.safetensors"
# Where following the points closely would smear or fold the picture, they are followed loosely.
_SMOOTHINGS = (0.004, 0.1, 1.0, 5.0, 25.0)


def load_shift_directions(folder: Path) -> dict[str, Floats]:
    """For each trait that shape carries, the (468, 3) move that adds one standard deviation."""
    return {name: each.astype(float) for name, each in load_file(folder / _SHIFTS_FILE).items()}


def save_shift_directions(folder: Path, directions: dict[str, Floats]) -> None:
    save_arrays(folder / _SHIFTS_FILE, directions, np.float16)


def shifted(model: GeometryModel, landmarks: Floats, shift: Floats) -> Floats:
    """The thesis's `face + shift * w`. The shift is in the head's own axes, so it turns with it."""
    placement = model.place(landmarks)
    return np.asarray(landmarks + placement.scale * shift @ placement.rotation.T)


def shift_field(
    model: GeometryModel,
    shift: Floats,
    landmarks: Floats,
    size: tuple[int, int],
    others: Sequence[Floats] = (),
) -> Field:
    """The closest fit that does not fold, or the loosest. `others` are the faces to hold."""
    after = shifted(model, landmarks, shift)[:, :2]
    for smoothing in _SMOOTHINGS:
        spread = Spread(after, landmarks, smoothing, size, others)
        offsets = spread.over_grid(landmarks[:, :2] - after)
        if not (field := Field(spread.left, spread.top, spread.cell, offsets)).folds():
            break
    return field
