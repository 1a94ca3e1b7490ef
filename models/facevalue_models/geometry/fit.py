"""Fits the geometry model: all that is read from landmarks."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from facevalue.arrays import Floats, Indices
from facevalue.geometry.model import GeometryModel, shape_features
from facevalue.geometry.procrustes import placement_of
from facevalue_models.geometry.depth import head_outline
from facevalue_models.geometry.nearness import NearnessFit, Rows, nearness_error
from facevalue_models.geometry.sources import Sources
from facevalue_models.simulation.raster import Shot
from facevalue_models.simulation.renders import ON_LANDMARKS, Renders

_PENALTY = 1e-7


def fit_geometry(sources: Sources) -> GeometryModel:
    template, posed = _template(sources.renders), sources.posed.as_taken
    nearness = landmark_fit(sources, template)
    return GeometryModel(
        template,
        template[:, 2],
        head_outline(template),
        np.append(*nearness.reading()),
        nearness_error(sources, *nearness.held_out()),
        _fit_lens(sources.renders, template),
        fit_angles(posed.raw_angles(template), posed.labels[["pitch", "yaw"]].to_numpy(float)),
    )


def landmark_fit(sources: Sources, template: Floats) -> NearnessFit:
    """Shapes are made symmetric, so that mirrored landmarks read alike. A render is seen both plain
    and distracted, so that the reading does not hang on one fit of the mesh."""
    twins = mirror_of(template)

    def symmetric(landmarks: Floats) -> Floats:
        shapes = features_of(landmarks, template)[:, :-1].reshape(len(landmarks), -1, 3)
        return np.asarray(shapes + shapes[:, twins] * [-1, 1, 1]).reshape(len(shapes), -1) / 2

    renders = sources.renders
    looks = np.array([symmetric(renders.plain_landmarks), symmetric(renders.landmarks)])
    real = (sources.studio, sources.wild, sources.posed)
    studio, wild, posed = (symmetric(each.landmarks) for each in real)
    rough = np.concatenate([each.rough_landmarks for each in (renders, *real)])
    slips = symmetric(rough) - np.vstack([looks[1], studio, wild, posed])
    return NearnessFit(sources, Rows(looks, studio, wild, posed, slips), _PENALTY)


def mirror_of(template: Floats) -> Indices:
    """Each landmark's twin on the other side of the face."""
    return np.asarray(
        linear_sum_assignment(cdist(template, template * [-1, 1, 1], "sqeuclidean"))[1]
    )


def _template(renders: Renders) -> Floats:
    far = renders.plain_landmarks[renders.shot == 0].astype(float)
    centred = (far - far.mean(axis=1, keepdims=True)).mean(axis=0) / Shot(1).px_per_metre
    return np.asarray((centred + centred[mirror_of(centred)] * [-1, 1, 1]) / 2)


def features_of(landmarks: Floats, template: Floats) -> Floats:
    return np.array([shape_features(each, template) for each in landmarks])


def _fit_lens(renders: Renders, template: Floats) -> Floats:
    on_head = renders.method != ON_LANDMARKS
    metres = 1 / renders.nearness[on_head]
    scales = [placement_of(each, template).scale for each in renders.plain_landmarks[on_head]]
    apparent = metres * Shot(1).px_per_metre / scales
    gain, offset = np.polyfit(apparent, metres, 1, w=1 / metres)
    return np.array([gain, offset, np.log((gain * apparent + offset) / metres).std()])


def fit_angles(raw: Floats, true: Floats) -> Floats:
    """Gains only: the labels' zero depends on where the markers hung, and the template's does
    not."""
    return np.array([np.polyfit(raw[:, axis], true[:, axis], 1)[0] for axis in range(2)])
