"""Fits the geometry model to simulated sightings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from facevalue.arrays import Floats, Indices
from facevalue.geometry.model import GeometryModel, raw_angles, shape_features
from facevalue.geometry.procrustes import placement_of
from facevalue_models.folds import by_person
from facevalue_models.geometry.depth import head_outline
from facevalue_models.geometry.raster import Shot
from facevalue_models.geometry.simulation import Sightings

_RIDGE = 1e-5  # of the features' total variance
_FOLDS = 5
# How wrong a set's assumed distance may be, per metre. Within a set this cannot be seen.
_SET_DISTANCE_ERROR = 0.35


@dataclass(frozen=True)
class Source:
    """A set of photos, their own landmarks, and the sightings simulated from them."""

    landmarks: Floats
    people: Sequence[str]
    assumed_m: float
    studio: bool  # all taken from one distance, so the scatter of their readings is the error
    sightings: Sightings


def fit_geometry(sources: Sequence[Source], angles: "AngleData") -> GeometryModel:
    """The first source must be level, frontal portraits: it defines the template."""
    template = _template(sources[0].sightings)
    weights, error = _fit_nearness(sources, template)
    return GeometryModel(
        template,
        template[:, 2],
        head_outline(template),
        weights,
        error,
        _fit_lens(sources, template),
        fit_angles(angles.raw(template), angles.true),
    )


def mirror_of(template: Floats) -> Indices:
    """Each landmark's twin on the other side of the face."""
    return np.asarray(
        linear_sum_assignment(cdist(template, template * [-1, 1, 1], "sqeuclidean"))[1]
    )


def _template(sightings: Sightings) -> Floats:
    far = sightings.landmarks[sightings.straight == 1].astype(float)
    centred = (far - far.mean(axis=1, keepdims=True)).mean(axis=0) / Shot(1).px_per_metre
    return np.asarray((centred + centred[mirror_of(centred)] * [-1, 1, 1]) / 2)


def regress_nearness(features: Floats, nearness: Floats, sets: Indices) -> Floats:
    """Ridge weights, rescaled so that the reading rises one for one with true 1/distance.

    Each set has its own mean taken out, since its real distance is unknown. An unknown distance
    that varies within a set only shrinks the weights, which the rescaling undoes.
    """
    features, nearness = features.copy(), nearness.astype(float)
    for each in np.unique(sets):
        features[sets == each] -= features[sets == each].mean(axis=0)
        nearness[sets == each] -= nearness[sets == each].mean()
    scatter = features.T @ features
    scatter[np.diag_indices_from(scatter)] += _RIDGE * np.trace(scatter)
    weights = linalg.solve(scatter, features.T @ nearness, assume_a="pos")
    return np.asarray(weights * (nearness @ nearness) / (nearness @ features @ weights))


def features_of(landmarks: Floats, template: Floats) -> Floats:
    return np.array([shape_features(each, template) for each in landmarks])


def _fit_nearness(sources: Sequence[Source], template: Floats) -> tuple[Floats, Floats]:
    features = np.concatenate([features_of(each.sightings.landmarks, template) for each in sources])
    nearness = np.concatenate([each.sightings.nearness for each in sources])
    turn = np.concatenate([each.sightings.turn for each in sources])
    sets = np.concatenate(
        [np.full(len(each.sightings.source), n) for n, each in enumerate(sources)]
    )
    people = np.concatenate([np.array(each.people)[each.sightings.source] for each in sources])

    misses, folds = np.zeros(len(nearness)), by_person(people, _FOLDS)
    for fold in range(_FOLDS):
        held = folds == fold
        weights = regress_nearness(features[~held], nearness[~held], sets[~held])
        misses[held] = features[held] @ weights - nearness[held]
    for each in np.unique(sets):
        misses[sets == each] -= misses[sets == each].mean()
    studio = np.array([each.studio for each in sources])[sets]
    per_turn, frontal = np.polyfit(turn[studio] ** 2, misses[studio] ** 2, 1)

    weights = regress_nearness(features, nearness, sets)
    # The zero comes from the photos themselves, which have none of the simulation's artefacts.
    weights[-1] = np.mean(
        [
            1 / each.assumed_m - (features_of(each.landmarks, template) @ weights).mean()
            for each in sources
        ]
    )
    return weights, np.sqrt([frontal + _SET_DISTANCE_ERROR**2, max(per_turn, 0)])


def _fit_lens(sources: Sequence[Source], template: Floats) -> Floats:
    landmarks = np.concatenate([each.sightings.landmarks for each in sources if each.studio])
    metres = 1 / np.concatenate([each.sightings.nearness for each in sources if each.studio])
    scales = np.array([placement_of(each, template).scale for each in landmarks])
    apparent = metres * Shot(1).px_per_metre / scales
    gain, offset = np.polyfit(apparent, metres, 1, w=1 / metres)
    return np.array([gain, offset, np.log((gain * apparent + offset) / metres).std()])


@dataclass(frozen=True)
class AngleData:
    landmarks: Floats
    true: Floats  # (photos, 2) pitch and yaw
    people: Sequence[str]

    def raw(self, template: Floats) -> Floats:
        return np.array(
            [raw_angles(placement_of(each, template).rotation)[:2] for each in self.landmarks]
        )


def fit_angles(raw: Floats, true: Floats) -> Floats:
    """Gains only: the labels' zero depends on where the markers hung, and the template's does
    not."""
    return np.array([np.polyfit(raw[:, axis], true[:, axis], 1)[0] for axis in range(2)])
