"""The separate pictures in a collage, a screenshot or a padded frame.

A recursive X-Y cut: the image is split along straight seams that cross no face, and so is each
part. A scene's own edges are seldom both exactly level and unbroken from side to side.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from facevalue.arrays import Floats, Indices, Pixels
from facevalue.imaging.photo import Photo
from facevalue.schema import Box

_THUMBNAIL_SIDE = 224
# A seam is blurred over two of the thumbnail's pixels. Its sides are looked at from this far.
_ASIDE = 3
_NOISE_LEVELS = 4
# How much of a line must be a step. Padding may match much of the picture that it borders.
_SEAM_SHARE = 0.7
_SEAM_SHARE_BY_PADDING = 0.6
# A face's box may reach this far over the edge of a tightly cropped picture.
_OVERHANG = 0.15
# Of the photo. A thin border makes no difference.
_LARGEST_SHARE = 0.9
_MOST_BLANK = 0.25


def panels_of(photo: Photo, faces: Sequence[Box]) -> list[Box | None]:
    """The picture that each face is in, or None if that is the whole photo."""
    step = max(max(photo.size) / _THUMBNAIL_SIDE, 1)
    width, height = (max(int(side / step), 1) for side in photo.size)
    thumbnail = photo.sample(step * np.eye(2, 3), (width, height))
    grey = np.asarray(cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY), np.uint8)
    boxes = np.array([[each.x, each.y, each.width, each.height] for each in faces]) / step
    inset = _OVERHANG * boxes[:, 2:]
    spans = np.stack([boxes[:, :2] + inset, boxes[:, :2] + boxes[:, 2:] - inset], axis=2)
    whole = np.array([[0, width], [0, height]])
    panels: list[Box | None] = [None] * len(faces)
    for part, inside in _parts(grey, whole, spans, np.arange(len(faces))):
        if np.diff(part).prod() < _LARGEST_SHARE * grey.size and _is_closed(grey, part):
            (left, right), (top, bottom) = (part * step).round().astype(int).tolist()
            for index in inside:
                panels[index] = Box(left, top, right - left, bottom - top)
    return panels


def _is_closed(grey: Pixels, part: Indices) -> bool:
    """A bust on a plain ground has one straight edge too, but the ground runs on past it."""
    (left, right), (top, bottom) = (part + np.array([-_ASIDE, _ASIDE])).clip(0)
    around = grey[top:bottom, left:right]
    blank = (np.ptp(around, axis=axis) <= _NOISE_LEVELS for axis in (0, 1))
    return all(each.mean() < _MOST_BLANK for each in blank)


def _parts(
    grey: Pixels, part: Indices, spans: Floats, inside: Indices
) -> Iterator[tuple[Indices, Indices]]:
    """`part` and each face's span are (x or y, start or end). `inside` are the part's faces."""
    pixels = grey[slice(*part[1]), slice(*part[0])]
    for axis, lines in enumerate((pixels.T, pixels)):
        starts, ends = spans[inside, axis].T
        rows, by_padding = _seams(lines)
        seams = part[axis, 0] + rows
        # A door's edge can be as straight, but seldom parts two faces or has a mirror image.
        between = (ends.min() <= seams) & (seams <= starts.max())
        mirrored = (abs(rows[:, None] + rows - len(lines)) <= 2).any(axis=1)
        crossing = ((starts < seams[:, None]) & (seams[:, None] < ends)).any(axis=1)
        seams = seams[(by_padding | between | mirrored) & ~crossing]
        if len(seams):
            for start, end in pairwise([part[axis, 0], *seams, part[axis, 1]]):
                if (within := (start <= (starts + ends) / 2) & ((starts + ends) / 2 < end)).any():
                    smaller = part.copy()
                    smaller[axis] = start, end
                    yield from _parts(grey, smaller, spans, inside[within])
            return
    yield part, inside


def _seams(grey: Pixels) -> tuple[Indices, NDArray[np.bool_]]:
    """The rows at which a picture may end, and whether each has padding beside it."""
    # Padding at the ends of a row is no part of its seam.
    grey = np.ascontiguousarray(grey[:, np.ptp(grey, axis=0) > _NOISE_LEVELS])
    if min(grey.shape) < 4 * _ASIDE:
        return np.zeros(0, int), np.zeros(0, bool)
    steps = cv2.absdiff(grey[2:], grey[:-2])
    beside = cv2.min(steps[: -2 * _ASIDE], steps[2 * _ASIDE :])
    is_step = steps[_ASIDE:-_ASIDE] > cv2.addWeighted(beside, 2, beside, 0, _NOISE_LEVELS)
    blank = np.ptp(grey, axis=1)[1:-1] <= _NOISE_LEVELS
    by_padding = np.zeros(len(is_step), bool)
    for offset in (1, 2, 2 * _ASIDE - 2, 2 * _ASIDE - 1):
        by_padding |= blank[offset : offset + len(is_step)]
    needed = np.where(by_padding, _SEAM_SHARE_BY_PADDING, _SEAM_SHARE) * grey.shape[1]
    rows = np.flatnonzero(np.count_nonzero(is_step, axis=1) > needed)
    return rows + _ASIDE + 1, by_padding[rows]
