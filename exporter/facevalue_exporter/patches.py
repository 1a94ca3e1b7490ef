"""Which patches of a crop the tower sees, and the position embedding of each."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

_TRAINED_GRID = 14
_REGISTER_SIZE = 3  # times the median position embedding's


@dataclass(frozen=True)
class Patches:
    kept: NDArray[np.intp]  # their places in the grid, row by row
    positions: NDArray[np.float32]


def patches_of(trained: NDArray[np.float32], grid: int, *, round_crop: bool) -> Patches:
    """`trained` is the tower's own position embeddings. A round crop has no corner patches.

    Four of those embeddings are many times larger than the rest, and mark tokens in which the
    tower gathers what it knows of the whole picture. Blurring or dropping these registers harms
    every other token, so they move to the new grid whole and always stay.
    """
    sizes = np.linalg.norm(trained, axis=1)
    registers = np.flatnonzero(sizes > _REGISTER_SIZE * np.median(sizes))
    smooth = trained.copy()
    smooth[registers] = trained[registers - 1]
    planes = smooth.T.reshape(-1, _TRAINED_GRID, _TRAINED_GRID)
    resized = [cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC) for plane in planes]
    positions = np.reshape(resized, (len(planes), -1)).T.astype(np.float32)

    rows, columns = (
        ((each + 0.5) * grid / _TRAINED_GRID).astype(int)
        for each in np.divmod(registers, _TRAINED_GRID)
    )
    moved = rows * grid + columns
    positions[moved] = trained[registers]
    from_centre = np.hypot(*(np.indices((grid, grid)) - (grid - 1) / 2))
    kept = np.union1d(np.flatnonzero(from_centre < (grid / 2 if round_crop else grid)), moved)
    return Patches(kept, positions[kept])
