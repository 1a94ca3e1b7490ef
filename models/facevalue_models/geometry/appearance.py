"""Fits nearness and pitch to the face's embedding."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from facevalue.arrays import Floats
from facevalue.geometry.appearance import Appearance, blend
from facevalue_models.geometry.fit import held_out_misses, nearness_error, zero_of
from facevalue_models.geometry.sources import PosedHeads, Source

_PENALTY = 0.5  # relative to a kernel whose diagonal averages 1
_FREE_OFFSET = 100.0


def fit_appearance(sources: Sequence[Source], posed: PosedHeads, template: Floats) -> Appearance:
    """The first source must be level portraits."""
    to_nearness, missed = _fit_nearness(sources, posed)
    zero = zero_of(sources, [each.features.embeddings[:, 0] @ to_nearness for each in sources])
    to_pitch, level, _ = fit_pitch(sources[0], posed)
    error = nearness_error(sources, blend(held_out_misses(sources, template), missed))
    return Appearance(np.stack([to_nearness, to_pitch]), np.array([zero, level]), error)


def fit_pitch(level: Source, posed: PosedHeads) -> tuple[Floats, float, Floats]:
    """Weights, bias, and each posed photo's pitch as read with its person left out."""
    sightings, count = level.sightings, len(posed.true)
    embeddings = np.vstack(
        [*posed.embeddings.swapaxes(0, 1), sightings.embeddings, level.features.embeddings[:, 0]]
    )
    pitch = np.concatenate(
        [np.tile(posed.true[:, 0], 2), sightings.angles[:, 0], np.zeros(len(level.people))]
    )
    people = np.concatenate([posed.people, posed.people, level.sighted_people, level.people])
    weights, held_out = _ridge(embeddings, pitch, np.zeros(len(pitch), int), people)
    return weights, float((pitch - embeddings @ weights).mean()), held_out[:count]


def _fit_nearness(sources: Sequence[Source], posed: PosedHeads) -> tuple[Floats, Floats]:
    """Weights, and the sightings' misses with each person left out.

    The real photos take part too, so that no artefact, crop or turn reads as near.
    """
    parts = [
        (each.sightings.embeddings, each.sightings.nearness, each.sighted_people, number)
        for number, each in enumerate(sources)
    ]
    parts += [
        (view, np.full(len(view), 1 / each.assumed_m), list(each.people), number)
        for number, each in enumerate(sources)
        for view in each.features.embeddings.swapaxes(0, 1)
    ]
    parts.append((posed.embeddings[:, 0], np.zeros(len(posed.true)), list(posed.people), -1))
    *columns, numbers = zip(*parts, strict=True)
    embeddings, nearness, people = map(np.concatenate, columns)
    sets = np.repeat(numbers, [len(part[0]) for part in parts])
    weights, held_out = _ridge(embeddings, nearness, sets, people)
    sighted = slice(sum(len(each.sightings.source) for each in sources))
    gain = np.polyfit(nearness[sighted], held_out[sighted], 1)[0]
    return weights / gain, (held_out / gain - nearness)[sighted]


def _ridge(
    embeddings: Floats, target: Floats, sets: NDArray[np.int_], people: NDArray[np.str_]
) -> tuple[Floats, Floats]:
    """Weights, and predictions with each person left out. Each set has a free offset."""
    rows = embeddings.astype(np.float32)
    rows -= rows.mean(axis=0)
    scale = 1 / (rows.std(axis=0) * np.sqrt(rows.shape[1]) + 1e-6)
    rows *= scale
    kernel = rows @ rows.T + _FREE_OFFSET * (sets[:, None] == sets)
    kernel[np.diag_indices_from(kernel)] += _PENALTY
    inverse = linalg.inv(kernel, overwrite_a=True, assume_a="pos")
    dual, held_out = inverse @ target, target.astype(float)
    for own in (np.flatnonzero(people == each) for each in np.unique(people)):
        held_out[own] -= np.linalg.solve(inverse[np.ix_(own, own)], dual[own])
    return dual.astype(np.float32) @ rows * scale.astype(float), held_out
