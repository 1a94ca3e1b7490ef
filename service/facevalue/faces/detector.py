"""MediaPipe's full-range face detector, run at a chosen scale."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facevalue.faces.region import Region, angle_of
from facevalue.imaging.photo import Photo
from facevalue.runtime import Session

_ANCHOR_STRIDE = 4
_SIZE_MULTIPLE = 32
_SMALL_PIXELS = 320**2
_LOWEST_LOGIT = -0.4


@dataclass(frozen=True)
class Detection:
    region: Region
    confidence: float


class Detector:
    def __init__(self, model: Path | bytes) -> None:
        # Keeping memory between runs halves a small one's time, but a large one's would never go.
        self._for_small = Session(model)
        self._for_large = Session(model, fixed_shapes=False)

    def detect(self, photo: Photo, long_side: int, margin: int = 0) -> list[Detection]:
        """Faces in the photo scaled to `long_side` pixels, most confident first."""
        step = max(photo.size) / long_side
        width, height = (
            math.ceil((side / step + 2 * margin - 0.01) / _SIZE_MULTIPLE) * _SIZE_MULTIPLE
            for side in photo.size
        )
        origin = (np.array(photo.size) - np.array([width, height]) * step) / 2
        pixels = photo.sample(np.column_stack([np.eye(2) * step, origin]), (width, height))
        # The network was trained with black bars around pictures.
        left, top = np.rint(-origin / step).astype(int)
        pixels[:top] = pixels[height - top :] = pixels[:, :left] = pixels[:, width - left :] = 0
        session = self._for_small if width * height <= _SMALL_PIXELS else self._for_large
        boxes, logits = session.run(pixels=pixels[None])

        anchors = np.flatnonzero(logits[:, 0] > _LOWEST_LOGIT)
        rows, columns = np.divmod(anchors, width // _ANCHOR_STRIDE)
        centres = (np.column_stack([columns, rows]) + 0.5) * _ANCHOR_STRIDE + boxes[anchors, :2]
        sides = boxes[anchors, 2:4].mean(axis=1)
        eye_lines = boxes[anchors, 6:8] - boxes[anchors, 4:6]
        scores = 1 / (1 + np.exp(-logits[anchors, 0]))

        detections = []
        left_over = sides > 1
        while left_over.any():
            best = np.argmax(scores * left_over)
            near = np.linalg.norm(centres - centres[best], axis=1) < sides[best] / 2
            weights = scores * (near & left_over)
            weights /= weights.sum()
            region = Region(
                weights @ centres * step + origin,
                float(weights @ sides) * step,
                angle_of(weights @ eye_lines),
            )
            detections.append(Detection(region, float(scores[best])))
            left_over &= ~near
        return detections
