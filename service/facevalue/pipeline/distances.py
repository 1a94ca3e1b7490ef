"""Each face's distance from the camera, by way of the lens that it shares with its neighbours."""

from itertools import islice

from facevalue.geometry.distance import Scene, Size, estimate_distance, perspective_of, size_of
from facevalue.geometry.framing import PHONE_MM
from facevalue.geometry.lens import focal_px, stated_lens
from facevalue.geometry.model import GeometryModel
from facevalue.pipeline.analysis import AnalysedFace, Analysis
from facevalue.schema import Box, Distance, Options

# A face that a phone would have seen from further away shows too little perspective to matter.
_TELLING_M = 1.5
_MOST_WITNESSES = 10


def camera_distance(
    model: GeometryModel, analysis: Analysis, face: AnalysedFace, options: Options
) -> Distance:
    panel = _panel(face, options)
    lens = None if panel else analysis.lens
    if options.focal_length_35mm:
        lens = stated_lens(options.focal_length_35mm, analysis.size)
    seen = [analysis.faces[index] for index in witnesses(analysis, face, options)]
    perspectives = tuple(
        perspective_of(model, _size(model, each), each.nearness, each.pose, each.warnings)
        for each in seen
    )
    # Whether it is a child's is left aside, since not every request has its embedding.
    largest = next(each for each in analysis.faces if _panel(each, options) == panel)
    scene = Scene(_frame(analysis, panel), lens, size_of(model, largest.px_per_metre), perspectives)
    return estimate_distance(model, scene, _size(model, face))


def witnesses(analysis: Analysis, face: AnalysedFace, options: Options) -> list[int]:
    """The faces whose perspective tells of this one's lens. A request embeds them whichever faces
    it is about, so that `max_faces`, `subject` and the cache change no distance."""
    panel = _panel(face, options)
    least_scale = focal_px(PHONE_MM, _frame(analysis, panel)) / _TELLING_M
    telling = (
        index
        for index, each in enumerate(analysis.faces)
        if each.px_per_metre > least_scale
        and each.has_mesh
        and max(each.box.width, each.box.height) >= options.min_face_px
        and _panel(each, options) == panel
    )
    return list(islice(telling, _MOST_WITNESSES))


def _panel(face: AnalysedFace, options: Options) -> Box | None:
    """A stated focal length is for the frame as it was sent."""
    return None if options.focal_length_35mm else face.panel


def _frame(analysis: Analysis, panel: Box | None) -> tuple[int, int]:
    return (panel.width, panel.height) if panel else analysis.size


def _size(model: GeometryModel, face: AnalysedFace) -> Size:
    rough = not face.has_mesh
    return size_of(model, face.px_per_metre, child="child" in face.warnings, rough=rough)
