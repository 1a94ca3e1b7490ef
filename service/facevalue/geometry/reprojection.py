"""The distance warp: a head as it would look from another distance.

A point `z` behind the eyes is seen 1 / (1 + z / distance) as far from them as it is. The head is
then scaled to keep its outline where it was, so that the face changes and the background need not.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.field import Field
from facevalue.geometry.head import DIRECTIONS, RADII, RAYS, Head, around

_NEAREST_M = 0.1
# In nearness. To go further would take the sides of the head, which a close-up does not show.
_MOST_REVEALED = 3.0
# The depth that keeps its place, which sets the head's size. Where a shrinking face would need
# pixels from beyond the frame, the later ones let the head grow instead.
_STILL_GOING_NEARER = (0.075,)
_STILL_GOING_FURTHER = (0.05, 0.035, 0.02)
# A move fades out over a band this much wider than itself. An outline that grows should simply
# hide what is behind it, so that band is as narrow as it can be.
_ROOM_PER_MOVE, _ROOM_PER_COVER, _LEAST_ROOM = 2.0, 1.25, 0.005
_OUTLINE_MARGIN = 0.001
_MOST_COVERED = 0.005  # by ears and hair, beyond what the face's own edge covers
_ROOM_BLUR_DEGREES = 8
_RAMP_POWER = 1.8  # a round head falls away slowly at first
_LEAST_STRETCH, _MOST_STRETCH = 0.15, 2.3
_MOST_BENT_M = 0.003
_STEPS = 12
_CELL_M = 0.002


@dataclass(frozen=True)
class Reprojection:
    head: Head
    reached_m: float
    moves: Floats  # outwards along each ray, for each of RADII

    def moved(self, landmarks: Floats) -> Floats:
        flat = landmarks[:, :2] + self._read(self.moves, landmarks[None, :, :2])[0]
        return np.column_stack([flat, landmarks[:, 2]])

    def field(self, size: tuple[int, int]) -> Field:
        eyes, px_per_metre = self.head.eyes, self.head.px_per_metre
        ends = np.where(self.moves != 0, RADII, 0).max(axis=1, keepdims=True) + 2 * _CELL_M
        rim = eyes + DIRECTIONS * ends * px_per_metre
        low = np.clip(rim.min(axis=0), 0, np.array(size) - 1).astype(int)
        high = np.minimum(rim.max(axis=0), size)
        cell = max(round(_CELL_M * px_per_metre), 1)
        cells = np.maximum(np.ceil((high - low) / cell), 2).astype(int)
        grid = (np.indices(tuple(cells)).T + 0.5) * cell + low
        fetches = np.array([np.interp(RADII, RADII + row, -row) for row in self.moves])
        return Field(int(low[0]), int(low[1]), cell, self._read(fetches, grid))

    def _read(self, by_ray: Floats, points: Floats) -> Floats:
        """Outward moves as offsets in pixels, at (rows, columns, 2) points of the picture."""
        eyes, px_per_metre = self.head.eyes, self.head.px_per_metre
        offsets = (by_ray[..., None] * DIRECTIONS[:, None] * px_per_metre).astype(np.float32)
        across, down = cv2.split(((points - eyes) / px_per_metre).astype(np.float32))
        steps = np.array([[[RADII[1]]], [[math.tau / RAYS]]], np.float32)
        column, row = np.array(cv2.cartToPolar(across, down), np.float32) / steps
        closed = np.vstack([offsets, offsets[:1]])
        return np.asarray(cv2.remap(closed, column, row, cv2.INTER_LINEAR), np.float32)


def reproject(head: Head, from_m: float, to_m: float) -> Reprojection:
    """The most of the way to `to_m` that neither smears the picture nor bends or cuts the face."""
    start = 1 / max(from_m, _NEAREST_M)
    for share in np.linspace(1, 0, _STEPS, endpoint=False).tolist():
        end = start + share * max(1 / to_m - start, -_MOST_REVEALED)
        for still in _STILL_GOING_NEARER if end > start else _STILL_GOING_FURTHER:
            wanted = _wanted(head, start, end, still)
            moves = _within_frame(head, wanted) * head.freedom
            if _is_sound(head, wanted, moves):
                reached_m = to_m if math.isclose(end, 1 / to_m) else round(1 / end, 3)
                return Reprojection(head, reached_m, moves)
    return Reprojection(head, from_m, np.zeros_like(head.depth))


def _wanted(head: Head, start: float, end: float, still: float) -> Floats:
    """`start` and `end` are nearnesses. What lies `still` behind the eyes keeps its place."""

    def growth(depth: Floats) -> Floats:
        return (1 + depth * start) / (1 + depth * end) * (1 + still * end) / (1 + still * start) - 1

    edge_depth = head.depth[:, -1:]
    at_edge = head.edge * growth(edge_depth)
    at_outline = head.outline * growth(np.maximum(head.outline_depth, edge_depth))
    # An outline grows only a little, and beside the jaw only where there is an ear or hair to grow.
    hair = head.outline - head.edge
    most = np.minimum(hair / _ROOM_PER_MOVE + head.skull * _MOST_COVERED, _MOST_COVERED)
    at_outline = np.minimum(at_outline, np.maximum(at_edge + most, most * head.skull))
    at_outline *= end < start  # a shrinking outline would uncover what the photo does not have
    moves = np.minimum(RADII, head.edge) * growth(head.depth)

    # The hair takes up the difference. Where there is too little of it, the forehead helps; below
    # the ears that would swell the jaw, so there the neck or the background does.
    room = np.maximum(hair, _room_for(at_outline - at_edge))
    stop = head.outline + (room - hair) * (1 - head.skull)
    moves += (at_outline - at_edge) * np.clip((RADII - stop) / room + 1, 0, 1) ** _RAMP_POWER

    stop += _OUTLINE_MARGIN
    cover = _LEAST_ROOM / 2 + _ROOM_PER_COVER * at_outline
    band = np.maximum(head.body - stop, np.maximum(cover, _room_for(np.minimum(at_outline, 0))))
    moves *= np.clip(1 - (RADII - stop) / band, 0, 1)
    return np.asarray(cv2.GaussianBlur(moves, (7, 1), 1.2, borderType=cv2.BORDER_REPLICATE))


def _room_for(move: Floats) -> Floats:
    return _LEAST_ROOM + _ROOM_PER_MOVE * around(abs(move), _ROOM_BLUR_DEGREES)


def _within_frame(head: Head, moves: Floats) -> Floats:
    """Pixels may leave the picture, but there are none to come in."""
    at_frame = np.minimum(head.frame / RADII[1], len(RADII) - 1).round().astype(int)
    lack = np.maximum(-np.take_along_axis(moves, at_frame, axis=1), 0)
    lack = np.maximum(lack, around(lack, _ROOM_BLUR_DEGREES))
    room = np.maximum(head.frame - head.edge, _room_for(lack))
    return np.asarray(moves + lack * np.clip(1 - abs(RADII - head.frame) / room, 0, 1))


def _is_sound(head: Head, wanted: Floats, moves: Floats) -> bool:
    shown, face = head.frame >= RADII, head.edge >= RADII
    stretch = 1 + np.gradient(moves, RADII[1], axis=1)[shown]
    bent = abs(moves - wanted)[shown & face].max()
    # A face that the frame cuts already may lose more; one that is whole must stay so.
    cut = (RADII + moves - head.frame)[face].max() if shown[face].all() else 0
    smeared = stretch.min() < _LEAST_STRETCH or stretch.max() > _MOST_STRETCH
    return not smeared and bool(max(bent, cut) < _MOST_BENT_M)
