"""Decides which traits a warp may shift."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import shift_field
from facevalue.imaging.encode import encode_plain
from facevalue_models import augment, parallel
from facevalue_models.features import Extractor, Features
from facevalue_models.geometry.shifts import ShiftFitter, within_reason
from facevalue_models.impressions.corpus import Corpus
from facevalue_models.impressions.maps import Curved

_LEAST_SHAPE_R2 = 0.2
_SHAPE_FOLDS = 5
_TRIAL_FACES = 40
_LEAST_ACHIEVED = 0.3
_LEAST_SHARE_RISING = 0.75
_LEAST_RISE = 0.09  # from -1 to +1, in spreads between faces


def shift_directions(
    corpus: Corpus,
    traits: Sequence[str],
    model: Curved,
    geometry: GeometryModel,
    extractor: Extractor,
) -> dict[str, Floats]:
    """Shape must predict the ratings, and moving it must move the image model's score.

    The first alone would admit "long-haired", which shape predicts only because it predicts sex.
    """
    rows = np.flatnonzero(corpus.in_first_study)
    fitter = ShiftFitter(corpus.features.landmarks[rows], geometry.template)
    trial = rows[:: max(len(rows) // _TRIAL_FACES, 1)]
    photos, spreads = (
        [corpus.photos[each] for each in trial],
        model(corpus.as_served[corpus.posed]).std(axis=0),
    )
    landmarks, directions = corpus.features.landmarks[trial], {}
    for column, trait in enumerate(traits):
        if corpus.means[trait].iloc[rows].isna().all():
            continue
        shift = fitter.fit(corpus.means[trait].to_numpy()[rows], corpus.folds[rows] % _SHAPE_FOLDS)
        if shift.held_out_r2 < _LEAST_SHAPE_R2:
            continue
        tried = within_reason(shift.direction)
        low, high = (
            _warped(photos, landmarks, sign * tried, geometry, extractor, trait) for sign in (-1, 1)
        )
        found = low.found & high.found
        rise = (model(high.embeddings[found, 0]) - model(low.embeddings[found, 0]))[
            :, column
        ] / spreads[column]
        if (rise > 0).mean() >= _LEAST_SHARE_RISING and rise.mean() >= _LEAST_RISE:
            # The landmarker sees only part of a move, and the unit is what it measures afresh.
            moved = fitter.shapes(high.landmarks[found]) - fitter.shapes(low.landmarks[found])
            achieved = float((moved @ shift.weights).mean()) / 2
            directions[trait] = within_reason(tried / max(achieved, _LEAST_ACHIEVED))
    return directions


def _warped(
    photos: Sequence[Path],
    landmarks: Floats,
    shift: Floats,
    geometry: GeometryModel,
    extractor: Extractor,
    trait: str,
) -> Features:
    def look(number: int) -> Features:
        picture = augment.picture_of(photos[number].read_bytes())
        shift_field(geometry, shift, landmarks[number], picture.size).apply(picture)
        return extractor.largest_face(encode_plain(picture))

    return Features.joined(parallel.each(look, range(len(photos)), f"Trying the {trait} warp"))
