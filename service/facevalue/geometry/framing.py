"""How likely each focal length is, before any face's proportions are seen.

Distance is focal length over the face's scale, so this is also a belief about distance. The figures
are judgements of how people take photos, not fits. All densities are per unit of a natural log.
"""

import math

import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.lens import Lens, focal_px

_Lenses = tuple[tuple[float, float, float], ...]

WIDEST_MM = 13
PHONE_MM = 26.5
# A phone's frame as it was taken: share, focal length and spread of its ultra-wide camera, of its
# main and front ones, and of a little zoom or trimming.
_PHONE_LENSES: _Lenses = ((0.05, 16, 0.2), (0.82, PHONE_MM, 0.15), (0.13, 42, 0.3))
_PHONE_CHANCE_BY_SHAPE = {4 / 3: 0.7, 16 / 9: 0.6}
_SHAPE_TOLERANCE = 0.04  # a panel's edges are not found exactly
# Any other shape is mostly a crop. The rest are from wide lenses, or were padded out unseen.
_PHONE_CHANCE_OTHERWISE = 0.2
_LENSES_OTHERWISE: _Lenses = ((1, 23, 0.4),)
# The median and spread of the nearest face's distance: from a phone, and in any other photo.
_PHONE_METRES, _OTHER_METRES = (0.8, 0.9), (1.4, 0.85)
_TOO_CLOSE_M = 0.2
# Long lenses and crops are chosen to frame the face, so its size says nothing of the distance.
# This is the density of any one size.
_SIZE_DENSITY = 1 / 3
_WIDEST_CROP = 4
_MISTAKEN_CHANCE = 0.005
_EDGE_SOFTNESS = 0.2
_T_HEIGHT = 0.387


def unknown_lens(log_focal: Floats, log_metres: Floats, size: tuple[int, int]) -> Floats:
    """`log_metres` is where each focal length, in pixels, would put the nearest face."""
    shape, log_mm = max(size) / min(size), log_focal - math.log(focal_px(1, size))
    phone_chance, lenses = _PHONE_CHANCE_OTHERWISE, _LENSES_OTHERWISE
    for phone_shape, chance in _PHONE_CHANCE_BY_SHAPE.items():
        if math.isclose(shape, phone_shape, rel_tol=_SHAPE_TOLERANCE):
            phone_chance, lenses = chance, _PHONE_LENSES
    phone = sum(share * normal(log_mm, math.log(mm), spread) for share, mm, spread in lenses)
    # Cropping only ever enlarges the face, so then the camera was further away.
    longer = _SIZE_DENSITY * _beyond(log_mm, math.log(PHONE_MM), _EDGE_SOFTNESS)
    belief = phone_chance * phone * _usual(log_metres, *_PHONE_METRES)
    belief += (1 - phone_chance) * longer * _usual(log_metres, *_OTHER_METRES)
    return np.asarray(belief * _beyond(log_metres, math.log(_TOO_CLOSE_M), 1 / 6))


def known_lens(log_focal: Floats, lens: Lens, otherwise: Floats) -> tuple[Floats, Floats]:
    """That the frame is as the lens says, and that it is not. `otherwise` is `unknown_lens`."""
    longer = log_focal - math.log(lens.focal_px)
    whole = (normal(longer, 0, lens.error) + normal(longer, math.log(lens.zoom), lens.error)) / 2
    reach = math.log(_WIDEST_CROP * lens.zoom)
    cropped = _beyond(longer, 0, lens.error) * _beyond(-longer, -reach, _EDGE_SOFTNESS) / reach
    mistaken = _MISTAKEN_CHANCE * otherwise / np.trapezoid(otherwise, log_focal)
    return (1 - lens.crop_chance) * whole, lens.crop_chance * cropped + mistaken


def normal(values: Floats, mean: float, spread: float) -> Floats:
    height = 1 / (spread * math.sqrt(2 * math.pi))
    return np.asarray(height * np.exp(-(((values - mean) / spread) ** 2) / 2))


def _usual(log_metres: Floats, median: float, spread: float) -> Floats:
    """Student's t with 8 degrees of freedom, since a crowd may be very far away."""
    away = (log_metres - math.log(median)) / spread
    return np.asarray(_T_HEIGHT / spread * (1 + away**2 / 8) ** -4.5)


def _beyond(values: Floats, edge: float, softness: float) -> Floats:
    return np.asarray((1 + np.tanh((values - edge) / (2 * softness))) / 2)
