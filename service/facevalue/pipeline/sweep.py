"""Distance warps of an analysed face: to one distance, or a sweep over several."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from facevalue.arrays import Floats
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.portrait import cut_portrait
from facevalue.geometry.reprojection import Reprojection, distance_field, reproject
from facevalue.imaging.decode import memory_to_decode
from facevalue.imaging.encode import encode_plain
from facevalue.imaging.photo import Photo
from facevalue.pipeline.analyser import Analyser
from facevalue.pipeline.analysis import AnalysedFace, Analysis
from facevalue.pipeline.memory_gate import MemoryGate
from facevalue.pipeline.second_look import Scoring, found_again
from facevalue.schema import DistanceSweep, SweepPoint

SWEEP_METRES = (0.3, 0.45, 0.6, 0.9, 1.35, 2.0, 3.0)
_SWEEP_SIZE = 448
_SWEEP_FRAMING = 1.3


class DistanceWarper:
    def __init__(
        self, bundle: Path, geometry: GeometryModel, analyser: Analyser, memory: MemoryGate
    ) -> None:
        self._geometry = geometry
        self._analyser = analyser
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
        return reproject(picture, self._geometry, face.landmarks(), from_m, to_m, others)

    def swept(
        self, image: bytes, analysis: Analysis, index: int, from_m: float, score: Scoring
    ) -> DistanceSweep:
        swept = self.sweep(image, analysis, index, from_m)
        points = [SweepPoint(metres, score(each)) for metres, each in swept]
        return DistanceSweep(points, _best_distance(points))

    def sweep(
        self, image: bytes, analysis: Analysis, index: int, from_m: float
    ) -> Iterator[tuple[float, AnalysedFace]]:
        """Works on a small portrait cut from the photo, which is all that the encoder sees."""
        face = analysis.faces[index]
        with self._memory.holding(memory_to_decode(image, full_size=False)):
            portrait, landmarks = cut_portrait(
                Photo(image, analysis.turns), face.landmarks(), _SWEEP_FRAMING, _SWEEP_SIZE
            )
        for metres in SWEEP_METRES:
            picture = Image.fromarray(portrait)
            distance_field(self._geometry, landmarks, from_m, metres, picture.size).apply(picture)
            again = found_again(
                self._analyser, encode_plain(picture), face, *landmarks[:, :2].mean(axis=0)
            )
            # The portrait is an enlargement, so the original's size still sets the uncertainty.
            yield metres, replace(again, box=face.box)


def _best_distance(points: list[SweepPoint]) -> float | None:
    scores = {point.distance_m: point.impressions[0].score for point in points}
    given = {metres: score for metres, score in scores.items() if score is not None}
    return max(given, key=given.__getitem__, default=None)
