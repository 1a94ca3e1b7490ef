"""Runs the fusion model, and turns its outputs into scores with intervals."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facevalue.analysis import AnalysedFace
from facevalue.arrays import Floats
from facevalue.impressions.heads import FUSION_FILE, Heads
from facevalue.impressions.traits import Scale
from facevalue.impressions.viewer import Viewer
from facevalue.runtime import Session
from facevalue.schema import Impression

Z_90 = 1.645


class Question(NamedTuple):
    texts: Sequence[str]
    scales: tuple[Scale, ...]
    viewer: Viewer


class Scorer:
    def __init__(self, folder: Path, heads: Heads) -> None:
        self._fusion = Session(folder / FUSION_FILE)
        self._degradation = heads.card.degradation

    def score(self, face: AnalysedFace, question: Question) -> list[Impression]:
        texts, scales, viewer = question
        # A leading 1 stands for the average viewer, who is row 0.
        viewers = np.zeros((2, 1 + len(viewer.features)), np.float32)
        viewers[:, 0], viewers[1, 1:] = 1, viewer.features
        outputs, errors = self._fusion.run(
            face=face.embedding()[None].astype(np.float32), viewer=viewers
        )
        degraded = math.hypot(
            self._degradation.by_face_px(max(face.box.width, face.box.height)),
            self._degradation.by_turn_degrees(math.hypot(face.pose.pitch, face.pose.yaw)),
        )
        used = [[name for name in each.viewer_fields if name in viewer.fields] for each in scales]

        # Summed row by row, so that a score does not depend on which others were asked for.
        table = _table(scales)
        average, own = (outputs[:, None] * table.weights).sum(axis=2) + table.offsets
        score = np.where([bool(each) for each in used], own, average).clip(0, 100)
        error = np.hypot((errors * table.error_weights).sum(axis=1), table.inferred_errors)
        margin = Z_90 * np.hypot(error, degraded * table.spreads)
        bounded = np.clip([score, score - margin, score + margin], 0, 100).round(1).tolist()
        ranks = (
            np.rint(100 * (table.quantiles < average[:, None]).mean(axis=1)).astype(int).tolist()
        )
        return [
            Impression(text, middle, low, high, rank, scale.basis, fields, scale.label)
            for text, middle, low, high, rank, scale, fields in zip(
                texts, *bounded, ranks, scales, used, strict=True
            )
        ]


class _Table(NamedTuple):
    weights: Floats
    offsets: Floats
    error_weights: Floats
    inferred_errors: Floats
    spreads: Floats
    quantiles: Floats


@lru_cache(64)
def _table(scales: tuple[Scale, ...]) -> _Table:
    rows = [
        (
            each.weights,
            each.offset,
            each.error_weights,
            each.inferred_error,
            each.spread,
            np.quantile(each.reference, np.linspace(0.005, 0.995, 100)),
        )
        for each in scales
    ]
    return _Table(*(np.array(column) for column in zip(*rows, strict=True)))
