"""Fits edits to one face of a photo, and previews them on a small copy of its head."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from facevalue.arrays import Floats, Indices
from facevalue.geometry.chart import lookup_table, on_chart
from facevalue.geometry.edits import Edit, blurred, log_light, relief_of
from facevalue.geometry.field import Field
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.spread import Spread, ramp
from facevalue.imaging.photo import Photo

_PREVIEW_PX_PER_METRE = 1100
# The far side of a turned face crowds its landmarks together, so they are followed more loosely.
_SMOOTHING, _SMOOTHING_IN_PROFILE = 0.05, 6.0
_ROOM_WITH_GLASSES = 0.85  # the mouth is left to do all the work
_INVERSION_STEPS = 3
# From temple to temple. Glasses lie within the first distance of this line, in metres.
_GLASSES_LINE = [127, 33, 168, 263, 356]
_GLASSES_M, _CLEAR_OF_GLASSES_M = 0.028, 0.056
_MOST_RELIEF = 0.15  # a stronger edge is a frame or a lock of hair, and would get a halo
_MOST_RELIEF_GAIN = 0.9
# A shadow that is there can be lifted or deepened. On plain skin, more than this is a patch.
_MOST_LIGHT, _MOST_SHADE = np.float32(0.07), np.float32(0.16)
_DEEPEST_SHADOW = 0.2
_SHADOW_M, _AROUND_M = 0.0012, 0.007
_SEAM_PX = 0.6


class Canvas:
    def __init__(
        self,
        model: GeometryModel,
        triangles: Indices,
        photo: Photo,
        landmarks: Floats,
        others: Sequence[Floats],
        *,
        glasses: bool,
    ) -> None:
        """The faces whose landmarks are `others` stay as they are, and so do `glasses`."""
        self.glasses = glasses
        self._landmarks, self._placement = landmarks, model.place(landmarks)
        points, scale = landmarks[:, :2].astype(float), self._placement.scale
        facing = abs(float(self._placement.rotation[2, 2]))
        # Of the largest edit that a bare, frontal face can take.
        self.room = facing**2 * (_ROOM_WITH_GLASSES if glasses else 1)
        smoothing = _SMOOTHING + _SMOOTHING_IN_PROFILE * (1 - facing**2) ** 2
        self._spread = spread = Spread(points, landmarks, smoothing, photo.size, others)
        self._corner = np.array([spread.left, spread.top])
        self._preview_cell = max(round(spread.cell * _PREVIEW_PX_PER_METRE / scale), 1)
        self._zoom = self._preview_cell / spread.cell
        height, width = (each * self._preview_cell for each in spread.freedom.shape)
        to_photo = np.column_stack([np.eye(2) / self._zoom, self._corner])
        self._pixels = photo.sample(to_photo, (width, height), smooth=True)

        self._free = np.ones_like(spread.freedom)
        if glasses:
            away = _distance_from(points[_GLASSES_LINE], spread.centres) / scale
            self._free *= ramp(away, _GLASSES_M, _CLEAR_OF_GLASSES_M)
        far_first = triangles[np.argsort(-landmarks[triangles, 2].sum(axis=1))]
        self._to_chart = lookup_table(
            self._on_preview(points) - 0.5, on_chart(model.template), far_first, (width, height)
        )
        light, px_per_metre = log_light(self._pixels), scale * self._zoom
        self._relief = _softly_within(relief_of(light, px_per_metre), _MOST_RELIEF)
        shadow = blurred(light, _AROUND_M * px_per_metre) - blurred(light, _SHADOW_M * px_per_metre)
        self._shadow = shadow.clip(0, _DEEPEST_SHADOW)
        self._lit = cv2.resize(spread.freedom, (width, height))

    def field(self, edit: Edit) -> Field:
        """For the whole photo."""
        spread, flow = self._spread, self._flow(edit)
        # The flow says where a pixel goes, and a field needs where one comes from.
        offsets, flags = -flow, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        for _ in range(_INVERSION_STEPS):
            cells = offsets / spread.cell
            offsets = -cv2.remap(flow, cells, None, flags, None, cv2.BORDER_REPLICATE).astype(
                np.float32
            )
        light = np.exp(self._shading(edit)) if edit.shading.any() else None
        return Field(spread.left, spread.top, spread.cell, offsets, light)

    def least_stretch(self, edit: Edit) -> float:
        """The worst change of area, as a ratio below 1, whether it is a squeeze or a stretch."""
        forward = Field(0, 0, self._spread.cell, self._flow(edit))
        return min(forward.least_stretch(), self.field(Edit.of_shape(edit.move)).least_stretch())

    def landmarks(self, edit: Edit) -> Floats:
        """Where they are in the photo after the edit."""
        cells = (self._landmarks[None, :, :2] - self._corner) / self._spread.cell - 0.5
        moves = cv2.remap(
            self._flow(edit),
            cells.astype(np.float32),
            None,
            cv2.INTER_LINEAR,
            None,
            cv2.BORDER_REPLICATE,
        )
        return np.asarray(self._landmarks + np.pad(moves[0], ((0, 0), (0, 1))))

    def preview(self, edit: Edit) -> tuple[Image.Image, Floats]:
        """The edited head, and its landmarks."""
        field, picture = self.field(edit), Image.fromarray(self._pixels)
        offsets = field.offsets * self._zoom
        replace(field, left=0, top=0, cell=self._preview_cell, offsets=offsets).apply(picture)
        return picture, self._on_preview(self.landmarks(edit)[:, :2])

    def _flow(self, edit: Edit) -> Floats:
        """A move is in the head's own axes, so a turned head gets its own view of it."""
        moves = self._placement.scale * edit.move @ self._placement.rotation[:2].T
        return np.asarray(self._spread.over_grid(moves) * self._free[..., None])

    def _shading(self, edit: Edit) -> Floats:
        laid = np.asarray(
            cv2.remap(edit.shading, self._to_chart, None, cv2.INTER_LINEAR), np.float32
        )
        light, relief = laid[..., 0], laid[..., 1]
        relief = np.expm1(_softly_within(relief, _MOST_RELIEF_GAIN)) * self._relief
        change = blurred(light, _SEAM_PX) + relief
        limit = np.where(change > 0, _MOST_LIGHT, _MOST_SHADE) + self._shadow
        return np.asarray(_softly_within(change, limit) * self._lit)

    def _on_preview(self, points: Floats) -> Floats:
        return np.asarray((points - self._corner) * self._zoom)


def _softly_within(values: Floats, limit: Floats | float) -> Floats:
    return np.asarray(limit * np.tanh(values / limit))


def _distance_from(line: Floats, points: Floats) -> Floats:
    along = np.linspace(line[:-1], line[1:], 6).reshape(-1, 2)
    return np.asarray(np.linalg.norm(points[..., None, :] - along, axis=-1).min(axis=-1))
