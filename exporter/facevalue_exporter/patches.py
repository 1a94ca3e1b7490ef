"""Which patches of a crop a transformer sees, their position embeddings, and the face's regions."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

_REGISTER_SIZE = 3  # times the median position embedding's
# A region is a Gaussian (offset from the midline, height, and their spreads) in units of the
# whole portrait, and is mirror-symmetric.
_REGIONS = {
    "whole": (0.0, 0.5, 9.0, 9.0),
    "face": (0.0, 0.57, 0.15, 0.18),
    "eyes": (0.11, 0.46, 0.07, 0.05),
    "mouth": (0.0, 0.73, 0.09, 0.06),
}


def resized_positions(trained: NDArray[np.float32], grid: int) -> NDArray[np.float32]:
    """`trained` is the network's own position embeddings.

    A few of SigLIP's are many times larger than the rest, and mark tokens in which the tower
    gathers what it knows of the whole picture. Blurring these registers harms every other
    token, so they move to the new grid whole.
    """
    side, sizes = math.isqrt(len(trained)), np.linalg.norm(trained, axis=1)
    is_register = sizes > _REGISTER_SIZE * np.median(sizes)
    smooth = trained.copy()
    for register in np.flatnonzero(is_register):
        smooth[register] = smooth[register - 1 if register % side else register - side]
    planes = smooth.T.reshape(-1, side, side)
    resized = [cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC) for plane in planes]
    positions = np.reshape(resized, (len(planes), -1)).T.astype(np.float32)

    # Where two fall on one patch, the larger comes last and stays.
    registers = np.argsort(sizes)[np.count_nonzero(~is_register) :]
    rows, columns = (
        ((each + 0.5) * grid / side).astype(int) for each in np.divmod(registers, side)
    )
    positions[rows * grid + columns] = trained[registers]
    return positions


def round_patches(grid: int) -> NDArray[np.intp]:
    """Their places in the grid, row by row. The corners, which hold little of a head, are out."""
    return np.flatnonzero(np.hypot(*(np.indices((grid, grid)) - (grid - 1) / 2)) < grid / 2)


def region_weights(kept: NDArray[np.intp], grid: int, framing: float) -> NDArray[np.float32]:
    """(regions, kept patches); each row sums to 1."""
    down, across = ((np.array(np.divmod(kept, grid)) + 0.5) / grid - 0.5) * framing
    weights = np.stack(
        [
            np.exp(-(((abs(across) - x) / x_spread) ** 2 + ((down + 0.5 - y) / y_spread) ** 2) / 2)
            for x, y, x_spread, y_spread in _REGIONS.values()
        ]
    )
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
