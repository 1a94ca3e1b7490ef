"""Outputs that OMI's raters never gave, from PSA001's trait structure."""

import numpy as np
import pandas as pd
from scipy.stats import zscore
from sklearn.linear_model import Ridge

from facevalue.arrays import Floats
from facevalue.traits.lexicon import mix_of
from facevalue.traits.vocabulary import Vocabulary

# PSA001's column for each of our traits, and its sign.
PSA_RATED = {
    "trustworthy": ("trustworthy", 1),
    "attractive": ("attractive", 1),
    "dominant": ("dominant", 1),
    "smart": ("intelligent", 1),
    "outgoing": ("sociable", 1),
    "happy": ("unhappy", -1),
}
PSA_INFERRED = {
    name: (name, 1)
    for name in ("caring", "aggressive", "mean", "confident", "responsible", "weird")
} | {"emotionally-stable": ("emostable", 1)}
# PSA001's faces are all young and neutral, so its structure only refines the vocabulary's.
_PSA_SHARE = 0.4
_PSA_RIDGE = 0.15


def psa_in_our_terms(psa: pd.DataFrame) -> pd.DataFrame:
    named = PSA_RATED | PSA_INFERRED
    return pd.DataFrame(
        {
            name: psa[column] if sign > 0 else 100 - psa[column]
            for name, (column, sign) in named.items()
        }
    )


def psa_weights(psa: pd.DataFrame, trait: str, predictors: list[str]) -> pd.Series:
    """Standardised ridge weights, over faces' means across regions."""
    faces = psa_in_our_terms(psa).groupby("stim_id").mean().apply(zscore)
    ridge = Ridge(_PSA_RIDGE * len(faces)).fit(faces[predictors], faces[trait])
    return pd.Series(ridge.coef_, predictors)


def psa_mixes(psa: pd.DataFrame, vocabulary: Vocabulary, scores: pd.DataFrame) -> Floats:
    """(rated traits, PSA_INFERRED) weights on standard scores."""
    rated, columns = list(scores.columns), []
    for name in PSA_INFERRED:
        leanings = vocabulary.concepts[name].rated
        parts = np.eye(len(rated))[[rated.index(each) for each in leanings]]
        labelled = mix_of(parts, list(leanings.values()), scores.corr().to_numpy())
        measured = psa_weights(psa, name, list(PSA_RATED)).reindex(rated, fill_value=0)
        columns.append(
            (1 - _PSA_SHARE) * labelled / abs(labelled).sum()
            + _PSA_SHARE * measured / abs(measured).sum()
        )
    return np.array(columns).T
