"""Fits nearness and pitch to the face's embedding."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import randomized_svd

from facevalue.arrays import Floats
from facevalue.geometry.appearance import APPEARANCE_SHARE, Appearance, blend
from facevalue.geometry.model import GeometryModel
from facevalue_models.geometry.fit import landmark_fit
from facevalue_models.geometry.least_squares import between_groups, solve, within_set
from facevalue_models.geometry.nearness import NearnessFit, Rows, nearness_error
from facevalue_models.geometry.sources import Sources

_COMPONENTS = 1200
# Shares of the embeddings' variance.
_NEARNESS_PENALTY = 1e-3
_PITCH_PENALTY = 1e-4


class AppearanceFit:
    """Works on the embeddings' main components, so that a fit costs the same for any encoder."""

    def __init__(self, sources: Sources, model: GeometryModel) -> None:
        self._sources, self._model = sources, model
        sets = (sources.renders, sources.studio, sources.wild, sources.posed)
        rows = np.vstack([each.embeddings for each in sets], dtype=np.float32)
        self._mean, scale = rows.mean(axis=0), rows.std(axis=0) * np.sqrt(rows.shape[1]) + 1e-6
        rows -= self._mean
        rows /= scale
        *_, axes = randomized_svd(rows, _COMPONENTS, n_iter=1, random_state=0)
        ends = np.cumsum([len(each.embeddings) for each in sets])[:-1]
        renders, *real = np.split((rows @ axes.T).astype(float), ends)
        self._axes, self._rows = axes / scale, Rows(renders[None], *real)
        by_landmarks = np.array([model.nearness(each) for each in sources.wild.landmarks])
        self._nearness = NearnessFit(sources, self._rows, _NEARNESS_PENALTY, by_landmarks)

    def appearance(self) -> Appearance:
        on_components, bias = zip(self._nearness.reading(), self._pitch(), strict=True)
        weights = np.array(on_components) @ self._axes
        error = nearness_error(self._sources, *self.held_out_nearness())
        return Appearance(weights, bias - weights @ self._mean, error)

    def held_out_nearness(self) -> list[Floats]:
        """As `NearnessFit.held_out`, of the blend that is served."""
        by_landmarks = landmark_fit(self._sources, self._model.template).held_out()
        return list(map(blend, by_landmarks, self._nearness.held_out()))

    def held_out_pitch(self) -> Floats:
        """Of each posed photo, with its person left out."""
        people = self._sources.posed.people
        pitch = np.zeros(len(people))
        for person in np.unique(people):
            weights, bias = self._pitch(without=[person])
            pitch[people == person] = self._rows.posed[people == person] @ weights + bias
        return pitch

    def _pitch(self, without: Sequence[str] = ()) -> tuple[Floats, float]:
        sources, rows = self._sources, self._rows
        kept = ~np.isin(sources.posed.people, without)
        known = np.vstack([rows.posed[kept], rows.renders[0], rows.studio])
        posed = sources.posed.labels["pitch"][kept]
        pitch = np.concatenate([posed, sources.renders.angles[:, 0], np.zeros(len(rows.studio))])
        # The landmarks' angle differs between groups, and the embedding's share makes up for it.
        against = -self._wild_pitch * (1 - APPEARANCE_SHARE) / APPEARANCE_SHARE
        groups = between_groups(rows.wild, against, sources.wild.labels[["race"]])
        weights = solve([within_set(known, pitch, 1), *groups], _PITCH_PENALTY)
        return weights, float((pitch - known @ weights).mean())

    @cached_property
    def _wild_pitch(self) -> Floats:
        angles = self._sources.wild.raw_angles(self._model.template)
        return np.asarray(angles[:, 0] * self._model.angle_gains[0])
