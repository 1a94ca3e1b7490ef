"""The distributions of the counted faces' scores and distances."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from facevalue.arrays import Floats
from facevalue.report.inference import FEWEST_TO_TEST, mean_of
from facevalue.report.sample import Outcome, Sample
from facevalue.report.study import Study

_METRES_SHOWN = (0.1, 10.0)
_PERSONAL_SPACE_M = 1.2
_MOST_POINTS = 1500
_MOST_WHISKERS = 60
_DISTANCE_BANDS = (0.45, 0.8, 1.2, 2.0)


def overview(study: Study) -> dict[str, Any]:
    faces = study.results.rows.iloc[study.sample.rows]
    metres = faces["distance_m"].to_numpy()
    traits = [each for each in study.outcomes if not each.is_distance]
    trait = min(traits, key=lambda each: not each.name.casefold().startswith("trust"), default=None)
    return {
        "scores": {
            each: _histogram(*[each.values[study.sample.with_values(each.values).rows]] * 2)
            for each in traits
        },
        "distance": _histogram(across(metres), metres),
        "surely_near": int((faces["distance_high_m"] < _PERSONAL_SPACE_M).sum()),
        "surely_far": int((faces["distance_low_m"] > _PERSONAL_SPACE_M).sum()),
        "by_lens": int((faces["distance_method"] == "lens").sum()),
        "against": trait and _against_distance(trait, study.sample, study.results.rows),
    }


def across(metres: Any) -> Any:
    """A distance's place, 0 to 100, on the logarithmic axis."""
    return np.interp(np.log(metres), np.log(_METRES_SHOWN), (0, 100))


def _histogram(places: Floats, values: Floats) -> dict[str, Any]:
    counts = np.histogram(places.clip(0, 100), 25, (0, 100))[0]
    return {"counts": counts.tolist(), "quartiles": np.quantile(values, [0.25, 0.5, 0.75]).tolist()}


def _against_distance(trait: Outcome, sample: Sample, rows: pd.DataFrame) -> dict[str, Any]:
    sample = sample.with_values(trait.values)
    faces = rows[["distance_m", "distance_low_m", "distance_high_m"]].assign(score=trait.values)
    faces = faces.iloc[sample.rows]
    units = faces.assign(log=np.log(faces["distance_m"])).groupby(sample.unit, sort=False).mean()
    bands = units.groupby(np.digitize(units["log"], np.log(_DISTANCE_BANDS)))
    related = len(units) >= FEWEST_TO_TEST and (units[["log", "score"]].std() > 1e-6).all()
    return {
        "trait": trait,
        "points": faces.sample(min(len(faces), _MOST_POINTS), random_state=0).to_numpy().tolist(),
        "whiskers": _MOST_WHISKERS,
        "bands": [
            (np.exp(its["log"].median()), mean_of(its["score"].to_numpy()))
            for _, its in bands
            if len(its) >= FEWEST_TO_TEST
        ],
        "correlation": stats.pearsonr(units["log"], units["score"]) if related else None,
    }
