"""Things in plain sight, such as glasses: 0 where they are absent, and 100 where they are plain.

visible.tsv is model-labelled. The SigLIP towers' text ranked the training photos for each thing,
and a model looked through each ranking for where it is surely present and surely absent.
"""

import zlib
from importlib.resources import files

import numpy as np
import pandas as pd

from facevalue.arrays import Floats
from facevalue_models.impressions.corpus import Corpus
from facevalue_models.impressions.maps import Curved
from facevalue_models.regression import leave_group_out_ridge

_PENALTY = 0.5
# The scores that these quantiles of the absent faces get, and then those of the present ones.
_ABSENT = {0.02: 0.0, 0.5: 1.0, 0.97: 5.0}
_PRESENT = {0.3: 85.0, 0.98: 100.0}


def visible_labels(corpus: Corpus) -> pd.DataFrame:
    """(faces, traits): 1, 0, or NaN where in doubt. A photo is known by its set and its name."""
    with (files(__package__) / "visible.tsv").open() as file:
        labels = pd.read_csv(file, sep="\t", index_col="photo")
    names = zip(corpus.study, corpus.photos, strict=True)
    return labels.reindex([zlib.crc32(f"{study}/{path.name}".encode()) for study, path in names])


def visible_traits(corpus: Corpus) -> tuple[Curved, pd.DataFrame, Floats]:
    """The model, each face's scores with its person left out, and the typical error of each."""
    labels = visible_labels(corpus)
    targets, level = labels.to_numpy(), labels.mean().to_numpy()
    dual, left_out = np.zeros(targets.shape), np.zeros(targets.shape)
    people = pd.factorize(np.char.add(corpus.study, corpus.people))[0]
    for trait, rows in enumerate(~np.isnan(targets.T)):
        kernel = corpus.space.kernel[np.ix_(rows, rows)]
        dual[rows, trait], left_out[rows, trait] = leave_group_out_ridge(
            kernel, targets[rows, trait] - level[trait], people[rows], _PENALTY
        )
    readings = np.where(np.isnan(targets), corpus.space.kernel @ dual, left_out) + level

    inner = np.array([_knots(*each) for each in zip(readings.T, targets.T, strict=True)])
    heights = np.array([*_ABSENT.values(), *_PRESENT.values()])
    model = Curved.through(corpus.space.linear(dual, level), inner, heights)
    scores = np.array([np.interp(*each, heights) for each in zip(readings.T, inner, strict=True)]).T
    errors = np.sqrt(np.nanmean((scores - 100 * targets) ** 2, axis=0))
    return model, pd.DataFrame(scores, columns=labels.columns), errors


def _knots(reading: Floats, label: Floats) -> Floats:
    absent, present = reading[label == 0], reading[label == 1]
    return np.append(np.quantile(absent, list(_ABSENT)), np.quantile(present, list(_PRESENT)))
