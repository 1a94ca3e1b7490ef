"""Draws from the ridge's posterior, which say how far two faces' errors cancel.

A ridge is a Gaussian process. A draw from its prior, less the ridge's fit to that draw, is a draw
of its error: Matheron's rule, as in Wilson et al., "Efficiently sampling functions from Gaussian
process posteriors" (2020).
"""

from pathlib import Path

import numpy as np
import pandas as pd

from facevalue.arrays import Floats
from facevalue.files.arrays import save_arrays
from facevalue.impressions.differences import DRAWS_FILE
from facevalue_models.impressions.corpus import Corpus

_MOST_DRAWS = 64
_MOST_NUMBERS = 600_000  # in the file, so a wide embedding gets fewer draws
_NOISE_VARIANCE = 0.6  # the middle of the penalties that traits take


def save_draws(corpus: Corpus, out: Path) -> None:
    save_arrays(out / DRAWS_FILE, {"draws": posterior_draws(corpus)}, np.float16)


def posterior_draws(corpus: Corpus) -> Floats:
    """(size, draws), for a trait with the usual number of rated faces."""
    random, embeddings = np.random.default_rng(0), corpus.as_served
    prior = corpus.space.prior_draws(min(_MOST_DRAWS, _MOST_NUMBERS // embeddings.shape[1]), random)
    ratings = prior(embeddings)
    ratings += random.normal(0, _NOISE_VARIANCE**0.5, ratings.shape)
    by_count = corpus.means.count().sort_values().index
    ratings[corpus.means[by_count[len(by_count) // 2]].isna()] = np.nan
    draws = prior.weights - corpus.space.ridge(ratings, corpus.groups)[0].weights
    # Nothing cancels between strangers, even in the set whose photos are most alike.
    variances = pd.DataFrame(embeddings.astype(np.float32) @ draws).groupby(corpus.groups).var()
    return np.asarray(draws / np.sqrt(2 * variances.mean(axis=1).min()))
