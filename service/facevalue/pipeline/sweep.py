"""Distance warps of an analysed face: to one distance, or a sweep over several."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image

from facevalue.arrays import Floats
from facevalue.bundle.contents import SEGMENTER_FILE
from facevalue.bundle.manifest import read_manifest
from facevalue.faces.align import portrait_region
from facevalue.faces.encoder import FaceEncoder
from facevalue.faces.segmenter import FRAMING, Segmenter
from facevalue.geometry.head import Head, measure_head
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.reprojection import Reprojection, reproject
from facevalue.imaging.decode import memory_to_decode
from facevalue.imaging.encode import encode_plain
from facevalue.imaging.photo import Photo
from facevalue.pipeline.analysis import AnalysedFace, Analysis
from facevalue.pipeline.memory_gate import MemoryGate
from facevalue.pipeline.second_look import Scoring
from facevalue.schema import DistanceSweep, SweepPoint

SWEEP_METRES = (0.3, 0.45, 0.6, 0.9, 1.35, 2.0, 3.0)
_SWEEP_SIZE = 512
_LEAST_SPAN = 0.1  # of nearness, for a curve to be drawn through it
# As a share of a score's 90% interval: the spread that resampling and rounding alone can cause.
_NOISE = 0.1


class DistanceWarper:
    def __init__(
        self, bundle: Path, geometry: GeometryModel, encoder: FaceEncoder, memory: MemoryGate
    ) -> None:
        has_segmenter = SEGMENTER_FILE in read_manifest(bundle).files
        self._segmenter = Segmenter(bundle / SEGMENTER_FILE) if has_segmenter else None
        self._geometry = geometry
        self._encoder = encoder
        self._memory = memory

    def warp(
        self,
        picture: Image.Image,
        face: AnalysedFace,
        others: Sequence[Floats],
        from_m: float,
        to_m: float,
    ) -> Reprojection:
        """In place, on the whole upright picture."""
        reprojection = reproject(self._head(picture, face.landmarks(), others), from_m, to_m)
        reprojection.field(picture.size).apply(picture)
        return reprojection

    def swept(
        self, image: bytes, analysis: Analysis, index: int, from_m: float, score: Scoring
    ) -> DistanceSweep:
        """An embedding changes smoothly with nearness. So only two warps are encoded, and every
        point is read off the parabola through those and the photo itself."""
        face = analysis.faces[index]
        with self._memory.holding(memory_to_decode(image, full_size=False)):
            picture, others = _cut_around(Photo(image, analysis.turns), analysis, index)
        landmarks = others.pop(index)
        head = self._head(picture, landmarks, others)
        ends = [reproject(head, from_m, each) for each in (SWEEP_METRES[0], SWEEP_METRES[-1])]
        nearest, furthest = min(ends[0].reached_m, from_m), max(ends[1].reached_m, from_m)

        embeddings = {1 / from_m: face.embedding()}
        if 1 / nearest - 1 / furthest > _LEAST_SPAN:
            nodes = np.linspace(1 / furthest, 1 / nearest, 3).tolist()
            for nearness in sorted(nodes, key=lambda each: abs(each - 1 / from_m))[1:]:
                warp = reproject(head, from_m, 1 / nearness)
                embeddings[1 / warp.reached_m] = self._embed(picture, landmarks, warp)
        powers = np.linalg.solve(
            np.vander(list(embeddings)), np.array([*embeddings.values()], float)
        )

        points = []
        for metres in SWEEP_METRES:
            reached_m = min(max(metres, nearest), furthest)
            embedding = np.polyval(powers, 1 / reached_m).astype("<f2")
            impressions = score(replace(face, embedding_bytes=embedding.tobytes()))
            points.append(SweepPoint(metres, impressions, reached_m))
        return DistanceSweep(points, best_distance(points))

    def _head(self, picture: Image.Image, landmarks: Floats, others: Sequence[Floats]) -> Head:
        person = self._segmenter.around(picture, landmarks) if self._segmenter else None
        return measure_head(self._geometry, landmarks, picture.size, person, others)

    def _embed(self, picture: Image.Image, landmarks: Floats, warp: Reprojection) -> Floats:
        picture = picture.copy()
        warp.field(picture.size).apply(picture)
        photo = Photo(encode_plain(picture))
        return self._encoder.embed(self._encoder.crop(photo, warp.moved(landmarks)))


def best_distance(points: Sequence[SweepPoint]) -> float | None:
    """Of the distances that were reached, where the first trait is highest, if that is clear."""
    scores, noise = {}, 0.0
    for point in points:
        first = point.impressions[0]
        if first.score is None or first.low is None or first.high is None:
            return None
        if point.reached_distance_m == point.distance_m:
            scores[point.distance_m] = first.score
            noise = max(noise, _NOISE * (first.high - first.low))
    if not scores or max(scores.values()) - min(scores.values()) <= noise:
        return None
    return max(scores, key=scores.__getitem__)


def _cut_around(photo: Photo, analysis: Analysis, index: int) -> tuple[Image.Image, list[Floats]]:
    """The part of the photo around one head, reduced, and each face's landmarks in it."""
    region = portrait_region(analysis.faces[index].landmarks(), FRAMING)
    low, high = (np.clip(region.centre + way * region.side / 2, 0, photo.size) for way in (-1, 1))
    step = region.side / _SWEEP_SIZE
    width, height = np.maximum((high - low) // step, 1).astype(int).tolist()
    pixels = photo.sample(np.column_stack([step * np.eye(2), low]), (width, height))
    placed = [(each.landmarks() - [*low, 0]) / step for each in analysis.faces]
    return Image.fromarray(pixels), placed
