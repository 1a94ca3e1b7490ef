"""Each face's distance from the camera."""

from facevalue.geometry.distance import distance_by_size, estimate_distance
from facevalue.geometry.lens import stated_lens
from facevalue.geometry.model import GeometryModel
from facevalue.pipeline.analysis import AnalysedFace, Analysis
from facevalue.schema import Distance, Options


def camera_distance(
    model: GeometryModel, analysis: Analysis, face: AnalysedFace, options: Options
) -> Distance:
    stated = options.focal_length_35mm
    lens = stated_lens(stated, analysis.size) if stated else analysis.lens
    if not face.has_mesh:
        return distance_by_size(model, face.px_per_metre, lens, analysis.size)
    return estimate_distance(model, face.nearness, face.pose, face.px_per_metre, lens)
