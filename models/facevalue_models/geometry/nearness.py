"""Fits a linear reading of 1/distance, to landmarks or to embeddings.

A regression that is free to will learn the marks that simulation leaves, in place of perspective.
Real close-ups lack those marks, and so read too far. Three things prevent that: the renders are
made in several ways, the gain is measured on a way that was left out, and the embedding is not
told that photos from unknown distances, real close-ups among them, are all equally far.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from facevalue.arrays import Floats
from facevalue_models.folds import by_person
from facevalue_models.geometry.least_squares import Term, between_groups, solve, within_set
from facevalue_models.geometry.sources import POSED_M, STUDIO_M, WILD_M, Sources
from facevalue_models.regression import less_group_means
from facevalue_models.simulation.renders import METHODS

_FOLDS = 5
# Against 1 for the renders.
_STUDIO_WEIGHT = _WILD_WEIGHT = 0.3
_POSED_WEIGHT = 0.2
_SLIP_WEIGHT = 2
_SET_MEAN_WEIGHT = 6
# What another camera and another light do to a reading, per metre. One studio cannot show it.
_SET_ERROR = 0.35

_People = NDArray[np.str_] | tuple[()]


@dataclass(frozen=True)
class Rows:
    """Features of each of the sources' pictures."""

    renders: Floats  # (looks, renders, size)
    studio: Floats
    wild: Floats
    posed: Floats
    slips: Floats | None = None  # how the features of one picture differ when it is seen again


@dataclass(frozen=True)
class NearnessFit:
    """`penalty` is a share of the renders' variance. `wild_nearness` is another reading of the
    photos from unknown distances, if there is one."""

    sources: Sources
    rows: Rows
    penalty: float
    wild_nearness: Floats | float = 1 / WILD_M

    def reading(self) -> tuple[Floats, float]:
        """Weights and bias. The zero comes from real photos, which have no artefacts."""
        weights = self._weights() / self._gain_on_unseen_method
        taken = (self.sources.studio.labels["view"] == 0).to_numpy()
        return weights, 1 / STUDIO_M - float((self.rows.studio[taken] @ weights).mean())

    def held_out(self) -> tuple[Floats, Floats]:
        """Readings of the studio's photos and of the renders, each with its person left out."""
        people = self.sources.studio.people
        studio, renders = np.zeros(len(people)), np.zeros(len(self.sources.rendered_people))
        folds = by_person(list(people), _FOLDS)
        for held in (folds == fold for fold in range(_FOLDS)):
            weights = self._weights(without=people[held]) / self._gain_on_unseen_method
            bias = 1 / STUDIO_M - (self.rows.studio[~held] @ weights).mean()
            rendered = np.isin(self.sources.rendered_people, people[held])
            studio[held] = self.rows.studio[held] @ weights + bias
            renders[rendered] = self.rows.renders[-1, rendered] @ weights + bias
        return studio, renders

    @cached_property
    def _gain_on_unseen_method(self) -> float:
        gains = [
            _gain(self._weights(methods=set(METHODS) - {each}), [self._rendered(each, ())])
            for each in METHODS
        ]
        return float(np.mean(gains))

    def _weights(self, methods: Collection[int] = METHODS, without: _People = ()) -> Floats:
        """They rise one for one with the nearness of the renders that they were fitted to."""
        rendered = [
            self._rendered(each, without)._replace(weight=1 / len(methods)) for each in methods
        ]
        variance = self.rows.renders[0].var(axis=0).sum()
        weights = solve([*rendered, *self._real(without)], self.penalty * variance)
        return weights / _gain(weights, rendered)

    def _rendered(self, method: int, without: _People) -> Term:
        renders = self.sources.renders
        kept = (renders.method == method) & ~np.isin(self.sources.rendered_people, without)
        looks = self.rows.renders[:, kept]
        return within_set(np.concatenate(looks), np.tile(renders.nearness[kept], len(looks)), 1)

    def _real(self, without: _People) -> list[Term]:
        sources, wild, posed = self.sources, self.rows.wild, self.rows.posed
        kept = ~np.isin(sources.studio.people, without)
        studio = self.rows.studio[kept]
        # A set's look, such as its light or its tight crops, must not pass for nearness.
        apart = np.array([wild.mean(axis=0), posed.mean(axis=0)]) - studio.mean(axis=0)
        slips = [] if self.rows.slips is None else [self.rows.slips]
        return [
            *(Term(each, np.zeros(len(each)), _SLIP_WEIGHT) for each in slips),
            within_set(studio, 0, _STUDIO_WEIGHT),
            within_set(posed, 0, _POSED_WEIGHT),
            within_set(wild, self.wild_nearness, _WILD_WEIGHT),
            Term(apart, 1 / np.array([WILD_M, POSED_M]) - 1 / STUDIO_M, _SET_MEAN_WEIGHT),
            *between_groups(studio, 0, sources.studio.labels[kept]),
            *between_groups(wild, 0, sources.wild.labels),
        ]


def _gain(weights: Floats, terms: Collection[Term]) -> float:
    return float(np.mean([(y @ x @ weights) / (y @ y) for x, y, _ in terms]))


def nearness_error(sources: Sources, studio: Floats, renders: Floats) -> Floats:
    """From held-out readings: the standard deviation when frontal, and more per radian of turn."""
    frontal = studio[(sources.studio.labels["view"] == 0).to_numpy()].var()
    missed = less_group_means(renders - sources.renders.nearness, sources.renders.method)
    turn = np.radians(np.hypot(*sources.renders.angles.T))
    per_turn = np.polyfit(turn**2, missed**2, 1)[0]
    return np.sqrt([frontal + _SET_ERROR**2, max(per_turn, 0)])
