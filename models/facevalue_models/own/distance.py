"""Checks the distance model on a user's photos with measured distances, and adapts it to them."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.model import GeometryModel
from facevalue_exporter.build import copy_bundle
from facevalue_exporter.manifest import verify
from facevalue_models.errors import DataError
from facevalue_models.features import Extractor
from facevalue_models.folds import by_person, correlation
from facevalue_models.geometry.fit import features_of
from facevalue_models.markdown import table
from facevalue_models.own.tables import PERSON_COLUMNS, UserTable

_METRES_PER = {"distance_m": 1.0, "distance_cm": 0.01, "distance_ft": 0.3048}
_FEWEST_PEOPLE = 4
_MOST_FOLDS = 10
# In people's worth of evidence: with few sitters, the shipped weights mostly stand.
_PRIOR_STRENGTH = 3.0


def fit_distance(
    folder: Path, path: Path, base: Path, out: Path | None, *, skip_missing: bool
) -> str:
    """Returns the report."""
    measured = UserTable(path)
    photos = measured.photos(folder, skip_missing=skip_missing)
    unit = next((key for key in _METRES_PER if measured.column(key)), None)
    if unit is None or not measured.column(*PERSON_COLUMNS):
        raise DataError(f"{path} needs a `person` column, and one of {', '.join(_METRES_PER)}.")
    column, metres = measured.column(unit) or unit, _METRES_PER[unit]
    measured.refuse(measured.cells[column].isna(), column, "blank")
    true = 1 / (measured.numbers(column, 0.08 / metres, 20 / metres).to_numpy() * metres)
    people = np.array(measured.people(photos, list(photos)))
    if (count := len(set(people))) < _FEWEST_PEOPLE or len(set(true)) < 2:
        raise DataError(f"{path} needs at least {_FEWEST_PEOPLE} people, and two distances.")

    verify(base)
    model, landmarks = GeometryModel.load(base), Extractor(base, keep=False).landmarks(list(photos))
    if faceless := list(photos[np.isnan(landmarks[:, 0, 0])]):
        raise DataError(f"No face was found in {', '.join(map(str, faceless))}.")
    features = features_of(landmarks, model.template)
    before, folds = features @ model.nearness_weights, by_person(people, min(count, _MOST_FOLDS))
    after = np.zeros(len(true))
    for held in (folds == fold for fold in np.unique(folds)):
        after[held] = features[held] @ _adapted(
            model, features[~held], true[~held], len(true) / count
        )

    if out:
        # The error is itself estimated from few people, so the shipped one still has a say.
        variance = np.average(
            [np.mean((after - true) ** 2), model.nearness_error[0] ** 2],
            weights=[count, _PRIOR_STRENGTH],
        )
        weights = _adapted(model, features, true, len(true) / count)
        with TemporaryDirectory() as scratch:
            errors = np.array([np.sqrt(variance), model.nearness_error[1]])
            replace(model, nearness_weights=weights, nearness_error=errors).save(Path(scratch))
            copy_bundle(base, out, [Path(scratch)])
    rows = [
        [name, *_measures(each, true, people)]
        for name, each in (("as it is", before), ("adapted, held-out people", after))
    ]
    header = ["model", "r in 1/distance", "RMSE per metre", "mean within-person r"]
    return table(f"Distance: {len(true)} photos of {count} people", header, rows)


def _adapted(model: GeometryModel, features: Floats, true: Floats, photos_each: float) -> Floats:
    """The model's weights plus a ridge fit to its misses, with a free offset."""
    missed, centred = true - features @ model.nearness_weights, features - features.mean(axis=0)
    kernel = centred @ centred.T
    penalty = _PRIOR_STRENGTH * photos_each * np.diag(kernel).mean() / 10
    weights = model.nearness_weights + centred.T @ np.linalg.solve(
        kernel + penalty * np.eye(len(kernel)), missed
    )
    weights[-1] += (true - features @ weights).mean()
    return np.asarray(weights)


def _measures(predicted: Floats, true: Floats, people: Floats) -> list[object]:
    sitters = (people == each for each in set(people))
    within = [correlation(predicted[its], true[its]) for its in sitters if len(set(true[its])) > 1]
    return [
        correlation(predicted, true),
        float(np.sqrt(np.mean((predicted - true) ** 2))),
        float(np.mean(within)) if within else "",
    ]
