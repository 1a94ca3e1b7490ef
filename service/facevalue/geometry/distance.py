"""Camera distance: one belief about a picture's lens, from its frame and from the perspective of
its faces by Bayes' rule. Each face's distance then follows from its size."""

import math
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.framing import WIDEST_MM, known_lens, normal, unknown_lens
from facevalue.geometry.lens import Lens, focal_px
from facevalue.geometry.model import GeometryModel
from facevalue.schema import Distance, FaceWarning, Pose, Zone

# The focal lengths that are weighed, as logs of their ratio to the widest.
_STEP = 0.02
_LONGER = np.arange(0, 7, _STEP)

# A child's head against an adult's, and errors in the log of a face's real size.
_CHILD_SIZE = 0.86
_CHILD_SIZE_ERROR = 0.09
_ROUGH_SIZE_ERROR = 0.2

# Faces differ in depth, so perspective shows more on some than on others.
_GAIN_ERROR = 0.12
# Faces in one photo share its light and often a family, and so this much of their error's variance.
_SHARED_ERROR = 0.25
# At this scale, a face some 55 px high, lack of detail doubles the variance of a reading.
_COARSE_PX_PER_METRE = 320
# How many times less a reading is worth.
_DISCOUNTS: dict[FaceWarning, float] = {
    "covered": math.inf,
    "turned": 2,
    "not_a_photo": 2,
    "child": 2.5,
    "sunglasses": 1.5,
}
_HALL_ZONES: tuple[tuple[float, Zone], ...] = (
    (0.45, "intimate"),
    (1.2, "personal"),
    (3.6, "social"),
    (math.inf, "public"),
)


class Size(NamedTuple):
    """A face's scale, and the error in its log."""

    px_per_metre: float
    error: float


class Perspective(NamedTuple):
    """A face's reading of 1/distance, and its error."""

    size: Size
    nearness: float
    error: float


class Scene(NamedTuple):
    """All that bears on one picture's lens."""

    frame: tuple[int, int]
    lens: Lens | None
    largest: Size
    perspectives: tuple[Perspective, ...]


def size_of(
    model: GeometryModel, px_per_metre: float, *, child: bool = False, rough: bool = False
) -> Size:
    """`px_per_metre` takes the face for an average adult's. A face without a mesh is `rough`."""
    gain, _, error = model.lens_fit.tolist()
    error = math.hypot(error, child * _CHILD_SIZE_ERROR, rough * _ROUGH_SIZE_ERROR)
    return Size(px_per_metre / gain / (_CHILD_SIZE if child else 1), error)


def perspective_of(
    model: GeometryModel, size: Size, nearness: float, pose: Pose, warnings: Collection[FaceWarning]
) -> Perspective:
    frontal, per_radian = (model.appearance or model).nearness_error.tolist()
    error = math.hypot(
        frontal,
        frontal * _COARSE_PX_PER_METRE / size.px_per_metre,
        per_radian * math.radians(math.hypot(pose.pitch, pose.yaw)),
    )
    return Perspective(size, nearness, error * math.prod(_DISCOUNTS.get(w, 1) for w in warnings))


def estimate_distance(model: GeometryModel, scene: Scene, size: Size) -> Distance:
    focal_lengths, by_lens = _focal_lengths(scene, size.error)
    offset = float(model.lens_fit[1])
    low, middle, high = (round(each / size.px_per_metre + offset, 3) for each in focal_lengths)
    zone = next(name for limit, name in _HALL_ZONES if middle < limit)
    return Distance(middle, low, high, "lens" if by_lens else "perspective", zone)


@lru_cache(4096)
def _focal_lengths(scene: Scene, size_error: float) -> tuple[list[float], bool]:
    """The 5th, 50th and 95th percentiles in pixels, blurred by the error in a face's size; and
    whether the lens is likely what the caller or the file says."""
    widest = focal_px(WIDEST_MM, scene.frame)
    if scene.lens:
        widest = min(widest, scene.lens.focal_px * math.exp(-4 * size_error))
    log_focal = math.log(widest) + _LONGER
    belief = unknown_lens(log_focal, log_focal - math.log(scene.largest.px_per_metre), scene.frame)
    likelihood, by_lens = _likelihood(np.exp(log_focal), scene.perspectives), False
    if scene.lens:
        whole, otherwise = known_lens(log_focal, scene.lens, belief)
        belief, by_lens = whole + otherwise, bool(whole @ likelihood > otherwise @ likelihood)
    reach = math.ceil(4 * size_error / _STEP)
    blur = normal(_STEP * np.arange(-reach, reach + 1.0), 0, size_error)
    belief = np.convolve(belief * likelihood, blur, "same")
    share_shorter = (np.cumsum(belief) - belief / 2) / belief.sum()
    return np.exp(np.interp([0.05, 0.5, 0.95], share_shorter, log_focal)).tolist(), by_lens


def _likelihood(focal: Floats, perspectives: Collection[Perspective]) -> Floats:
    usable = [each for each in perspectives if each.error < math.inf]
    log_likelihood = np.zeros(len(focal))
    for size, nearness, error in usable:
        expected = size.px_per_metre / focal
        variance = error**2 + (_GAIN_ERROR**2 + size.error**2) * expected**2
        # Student's t with 8 degrees of freedom: some faces have the proportions of a close-up.
        log_likelihood -= 4.5 * np.log1p((nearness - expected) ** 2 / variance / 8)
        log_likelihood -= np.log(variance) / 2
    log_likelihood /= 1 + _SHARED_ERROR * (len(usable) - 1)
    return np.asarray(np.exp(log_likelihood - log_likelihood.max()))
