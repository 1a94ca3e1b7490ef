"""Runs the fusion model, and turns its outputs into scores with intervals."""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facevalue.arrays import Floats
from facevalue.impressions.fusion_info import FUSION_FILE, FusionInfo
from facevalue.impressions.scale import Scale, mixed_error
from facevalue.impressions.viewer import Viewer, encode_viewer
from facevalue.quality.widening import Widening
from facevalue.runtime import Session
from facevalue.schema import Box, FaceWarning, Impression, Pose

Z_90 = 1.645
# As a share of the spread between faces. Five points frame a face, and give its pose, only roughly.
_ERROR_WITHOUT_MESH = 0.5


class Question(NamedTuple):
    texts: Sequence[str]
    scales: tuple[Scale, ...]
    viewer: Viewer


class Conditions(NamedTuple):
    """What about a photo makes its scores less sure, or not to be given."""

    box: Box
    pose: Pose
    warnings: Collection[FaceWarning]
    has_mesh: bool


class Scorer:
    def __init__(self, folder: Path, fusion_info: FusionInfo) -> None:
        card = fusion_info.card
        self._fusion = Session(folder / FUSION_FILE)
        self._degradation = card.degradation
        self._widening = Widening(folder, [output.name for output in card.outputs])
        self._anyone = encode_viewer(card.viewer_fields, None)
        in_years = [each.in_years for each in card.outputs]
        self.apparent_age = partial(self._output, in_years.index(True)) if any(in_years) else None

    def outputs(self, embedding: Floats) -> Floats:
        """The average viewer's score on each of the fusion model's outputs."""
        return np.asarray(self._run(embedding, self._anyone)[0][0])

    def score(
        self, embedding: Floats, conditions: Conditions, question: Question
    ) -> list[Impression]:
        texts, scales, viewer = question
        box, pose, warnings, has_mesh = conditions
        outputs, errors = self._run(embedding, viewer)
        degraded = math.hypot(
            self._degradation.by_face_px(max(box.width, box.height)),
            self._degradation.by_turn_degrees(math.hypot(pose.pitch, pose.yaw)),
            0 if has_mesh else _ERROR_WITHOUT_MESH,
        )
        impressions = []
        # One by one, so that a score does not depend on which others were asked for.
        for text, scale in zip(texts, scales, strict=True):
            if scale.adults_only and "child" in warnings:
                impressions.append(
                    Impression(text, None, None, None, None, scale.basis, [], scale.label, "child")
                )
                continue
            average, own = (each + scale.offset for each in (outputs @ scale.weights).tolist())
            used = [name for name in scale.viewer_fields if name in viewer.fields]
            score = _on_scale(own if used else average)
            margin = Z_90 * math.hypot(
                mixed_error(errors, scale.weights),
                scale.inferred_error,
                degraded * scale.spread,
                self._widening.error(warnings, scale.weights, scale.spread) if warnings else 0,
            )
            low, high = _on_scale(score - margin), _on_scale(score + margin)
            rank = bisect_left(scale.percentiles, average)
            impressions.append(
                Impression(text, score, low, high, rank, scale.basis, used, scale.label)
            )
        return impressions

    def _output(self, index: int, embedding: Floats) -> float:
        return float(self.outputs(embedding)[index])

    def _run(self, embedding: Floats, viewer: Viewer) -> tuple[Floats, Floats]:
        """The average viewer's scores above this viewer's, and the errors."""
        # A leading 1 stands for the average viewer, who is row 0.
        viewers = np.array([[1] + [0] * len(viewer.features), [1, *viewer.features]], np.float32)
        # OpenCV widens half precision ten times as fast as NumPy does.
        widened = cv2.add(embedding[None], 0, dtype=cv2.CV_32F)
        outputs, errors = self._fusion.run(face=widened, viewer=viewers)
        return outputs.astype(float), errors[0].astype(float)


def _on_scale(score: float) -> float:
    return round(min(max(score, 0.0), 100.0), 1)
