"""Warps: alters a face, then analyses the result like any new photo."""

from facevalue.geometry.warp import shift_field
from facevalue.imaging.decode import decode_upright, memory_to_decode
from facevalue.imaging.encode import encode_altered
from facevalue.impressions.scale import Scale
from facevalue.metrics import Metrics
from facevalue.pipeline.analyser import Analyser
from facevalue.pipeline.analysis import Analysis
from facevalue.pipeline.memory_gate import MemoryGate
from facevalue.pipeline.second_look import Scoring, found_again
from facevalue.pipeline.selection import centre_of
from facevalue.pipeline.shifter import Plan, Shifter
from facevalue.pipeline.sweep import DistanceWarper
from facevalue.schema import Warp, WarpOptions


class Warper:
    def __init__(
        self,
        shifter: Shifter,
        distances: DistanceWarper,
        analyser: Analyser,
        memory: MemoryGate,
        metrics: Metrics,
    ) -> None:
        self._shifter = shifter
        self._distances = distances
        self._analyser = analyser
        self._memory = memory
        self._metrics = metrics

    def can_shift(self, scale: Scale) -> bool:
        return self._shifter.can_shift(scale)

    def plan(self, warp: WarpOptions) -> Plan:
        return Plan(warp, self._shifter.total_shift(warp))

    def warp(
        self,
        image: bytes,
        analysis: Analysis,
        index: int,
        plan: Plan,
        from_m: float,
        score: Scoring,
    ) -> Warp:
        face, warp = analysis.faces[index], plan.options
        self._shifter.check_face(face, warp)
        others = [each.landmarks() for each in analysis.faces if each is not face]
        with (
            self._memory.holding(memory_to_decode(image, full_size=True)),
            self._metrics.stage("warp"),
        ):
            picture, landmarks = decode_upright(image, analysis.turns), face.landmarks()
            if warp.distance_m:
                landmarks = self._distances.warp(
                    picture, face, others, from_m, warp.distance_m
                ).landmarks
            if face.has_mesh and plan.shift is not None:
                shift_field(
                    self._shifter.geometry, plan.shift, landmarks, picture.size, others
                ).apply(picture)
            altered = encode_altered(picture, warp.format, image)
            del picture
        after = found_again(self._analyser, altered, face, *centre_of(face.box))
        return Warp(altered, f"image/{warp.format}", score(after))
