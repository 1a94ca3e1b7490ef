"""New faces made from two photos: one's head and setting, with some of the other's features."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from facevalue.arrays import Floats, Pixels

_EVERY_NTH_LANDMARK = 4
_GRID = 48  # the warp is worked out on this many points a side
_SMOOTHING = 30.0
_FEATHER = 0.02  # of the portrait's side


@dataclass(frozen=True)
class Portrait:
    """An aligned square, and the (468, 2) landmarks in it."""

    pixels: Pixels
    landmarks: Floats


def blend(host: Portrait, donor: Portrait, random: np.random.Generator) -> Pixels:
    """Shape, the upper face and the lower face each take their own share from the donor. Shares
    lean to all or nothing, since an even mix looks smoother than real skin."""
    side = len(host.pixels)
    shape = host.landmarks + random.uniform(-0.4, 1.1) * (donor.landmarks - host.landmarks)
    own, given = (_reshaped(each, shape).astype(np.float32) for each in (host, donor))

    hull = np.zeros((side, side), np.float32)
    inset = shape + 0.1 * (shape.mean(axis=0) - shape)
    cv2.fillConvexPoly(hull, cv2.convexHull(inset.astype(np.int32)), 1)
    face = cv2.GaussianBlur(hull, (0, 0), _FEATHER * side)

    # The donor takes on the host's colour and broad lighting, or the seam would show.
    def light(pixels: Floats) -> Floats:
        small = cv2.resize(pixels * face[..., None], (32, 32), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), 3), (side, side)) + 1e-3)

    given *= light(own) / light(given)
    shares = np.interp(np.arange(side) / side, (0.5, 0.62), random.beta(0.6, 0.35, 2))
    weight = (face * shares[:, None])[..., None]
    return np.asarray((own + weight * (given - own)).clip(0, 255).round(), np.uint8)


def _reshaped(portrait: Portrait, shape: Floats) -> Pixels:
    side = len(portrait.pixels)
    steps = np.linspace(0, side, 3)
    border = np.delete(np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2), 4, axis=0)
    targets, sources = (
        np.vstack([each[::_EVERY_NTH_LANDMARK], border]) for each in (shape, portrait.landmarks)
    )
    centres = (np.arange(_GRID) + 0.5) * side / _GRID
    grid = np.stack(np.meshgrid(centres, centres), -1)
    moves = RBFInterpolator(targets, sources - targets, smoothing=_SMOOTHING)(grid.reshape(-1, 2))
    moves = cv2.resize(moves.reshape(grid.shape).astype(np.float32), (side, side))
    where = moves + np.indices((side, side), np.float32)[::-1].transpose(1, 2, 0)
    return np.asarray(
        cv2.remap(portrait.pixels, where, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    )
