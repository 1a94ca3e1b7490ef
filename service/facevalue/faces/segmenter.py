"""MediaPipe's selfie segmenter: which pixels around a face show a person."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facevalue.arrays import Floats
from facevalue.faces.align import portrait_region
from facevalue.runtime import Session

_INPUT_SIZE = 256
FRAMING = 1.45  # room for a hat and the shoulders
_PADDING = (128, 128, 128)  # a repeated edge would pass for hair


@dataclass(frozen=True)
class Mask:
    chances: Floats
    to_picture: Floats

    def at(self, points: Floats) -> Floats:
        """The chance of a person at each of (rows, columns, 2) points of the picture."""
        to_mask = cv2.invertAffineTransform(self.to_picture)
        places = (points @ to_mask[:, :2].T + to_mask[:, 2] - 0.5).astype(np.float32)
        return np.asarray(cv2.remap(self.chances, places, None, cv2.INTER_LINEAR))


class Segmenter:
    def __init__(self, model: Path) -> None:
        self._model = model

    @cached_property
    def _session(self) -> Session:
        """Loaded on first use, since only distance warps need it."""
        return Session(self._model)

    def around(self, picture: Image.Image, landmarks: Floats) -> Mask:
        region = portrait_region(landmarks, FRAMING)
        to_picture, step = region.to_photo(_INPUT_SIZE), max(int(region.side / _INPUT_SIZE), 1)
        # Only the part around the head is copied, however large the picture.
        corners = region.centre + np.array([[-1], [1]]) * region.side / math.sqrt(2)
        left, top, right, bottom = np.clip(corners, 0, picture.size).astype(int).ravel().tolist()
        pixels = cv2.warpAffine(
            np.asarray(picture.reduce(step, (left, top, right, bottom)).convert("RGB")),
            (to_picture - [[0, 0, left], [0, 0, top]]) / step,
            (_INPUT_SIZE, _INPUT_SIZE),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=_PADDING,
        )
        return Mask(self._session.run(pixels=pixels[None])[0], to_picture)
