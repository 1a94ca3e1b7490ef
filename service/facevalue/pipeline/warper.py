"""Warps: alters a face, then analyses the result like any new photo."""

from msgspec.structs import replace

from facevalue.errors import UnsupportedWarpError
from facevalue.imaging.decode import decode_upright, memory_to_decode
from facevalue.imaging.encode import encode_altered
from facevalue.imaging.photo import Photo
from facevalue.impressions.scale import Scale
from facevalue.metrics import Metrics
from facevalue.pipeline.analyser import Analyser
from facevalue.pipeline.analysis import AnalysedFace, Analysis
from facevalue.pipeline.memory_gate import MemoryGate
from facevalue.pipeline.second_look import Scoring, found_again
from facevalue.pipeline.selection import centre_of
from facevalue.pipeline.shifter import Move, Rendered, Shifter
from facevalue.pipeline.sweep import DistanceWarper
from facevalue.pipeline.warp_plan import Plan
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
        return self._shifter.planner.can_shift(scale)

    def plan(self, warp: WarpOptions) -> Plan:
        return self._shifter.planner.plan(warp)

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
        _check_face(face, plan)
        others = [each.landmarks() for each in analysis.faces if each is not face]

        def render(move: Move | None) -> Rendered:
            with (
                self._memory.holding(memory_to_decode(image, full_size=True)),
                self._metrics.stage("warp"),
            ):
                picture, moved, reached_m = decode_upright(image, analysis.turns), face, None
                if move:
                    move.field.apply(picture)
                    moved = replace(face, landmark_bytes=move.landmarks.astype("<f4").tobytes())
                if warp.distance_m:
                    reached_m = self._distances.warp(
                        picture, moved, others, from_m, warp.distance_m
                    ).reached_m
                altered = encode_altered(picture, warp.format, image)
                del picture
            after = found_again(self._analyser, altered, face, *centre_of(face.box))
            return Rendered(altered, after, reached_m)

        if not plan.moving:
            rendered, reached = render(None), plan.shifts
        elif warp.method == "shape" and not warp.hold:
            move = self._shifter.by_thesis(plan, face, analysis.size, others)
            rendered, reached = render(move), plan.shifts
        else:
            with self._memory.holding(memory_to_decode(image, full_size=False)):
                canvas = self._shifter.canvas(Photo(image, analysis.turns), face, others)
            rendered, reached = self._shifter.fitted(plan, face, canvas, render)
        return Warp(
            rendered.image,
            f"image/{warp.format}",
            score(rendered.face),
            reached_shifts={text: float(reached.get(text, 0)) for text in plan.shifts},
            from_distance_m=from_m if warp.distance_m else None,
            reached_distance_m=rendered.reached_m,
        )


def _check_face(face: AnalysedFace, plan: Plan) -> None:
    for text, scale in plan.scales.items():
        if scale.adults_only and "child" in face.warnings:
            raise UnsupportedWarpError(
                f"This face looks like a child's, so it is not altered along {text!r}."
            )
    if not face.has_mesh and (plan.moving or plan.options.distance_m):
        raise UnsupportedWarpError("This face is too turned or hidden to be warped.")
