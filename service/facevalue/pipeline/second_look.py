"""Analyses an altered face like any new photo."""

from collections.abc import Callable

from msgspec.structs import replace

from facevalue.errors import UnsupportedWarpError
from facevalue.pipeline.analyser import Analyser
from facevalue.pipeline.analysis import AnalysedFace, Analysis, Wanted
from facevalue.pipeline.selection import at_point
from facevalue.schema import Impression, Options

Scoring = Callable[[AnalysedFace], list[Impression]]


def found_again(
    analyser: Analyser, image: bytes, before: AnalysedFace, x: float, y: float
) -> AnalysedFace:
    """It keeps the warnings that it had: a warp cannot make a child an adult."""

    def same_face(analysis: Analysis) -> list[int]:
        return at_point(analysis, list(range(len(analysis.faces))), x, y)

    smallest = min(Options().min_face_px, before.box.width, before.box.height)
    analysis = analyser.analyse(image, Wanted(smallest, same_face))
    if not (found := same_face(analysis)):
        raise UnsupportedWarpError("This face is too unclear to be scored after a warp.")
    after = analysis.faces[found[0]]
    assert after.findings
    warnings = tuple(dict.fromkeys(before.warnings + after.warnings))
    return replace(after, findings=after.findings._replace(warnings=warnings))
