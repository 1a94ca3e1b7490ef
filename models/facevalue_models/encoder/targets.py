"""What the student is to say of each example: the teacher's scores, and its embedding in brief."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from facevalue.arrays import Floats
from facevalue_models.datasets.fairface import read_fairface
from facevalue_models.datasets.fairface_ages import band_limits
from facevalue_models.datasets.held_out import is_held_out
from facevalue_models.encoder.examples import Examples
from facevalue_models.features import Extractor
from facevalue_models.impressions.corpus import Corpus
from facevalue_models.impressions.maps import Linear

_EMBEDDING_COMPONENTS = 128
_POOLED_COMPONENTS = 160
# Each one's part in the loss, beside the scores' 1.
_EMBEDDING_WEIGHT = _POOLED_WEIGHT = 0.25
# The default traits and age count this many times as much as the others.
_MAIN_TRAITS = ("trustworthy", "attractive", "dominant", "smart", "age")
_MAIN_TRAIT_WEIGHT = 3.0
_FILLING_PENALTY = 0.3  # relative to a kernel whose diagonal averages 1


@dataclass(frozen=True)
class Targets:
    """`values` is (examples, outputs), scaled so that the loss is the plain squared error. `parts`
    map those outputs to the parts of the student's embedding."""

    values: Floats
    parts: dict[str, Linear]


def targets_for(examples: Examples, teacher: Extractor, data: Path) -> Targets:
    embeddings, table = examples.embeddings, examples.table
    whole = ~np.isnan(embeddings[:, -1])
    scores = _teachers_scores(data, teacher, embeddings[whole])
    summary = PCA(_EMBEDDING_COMPONENTS, random_state=0).fit_transform(
        scale(embeddings[whole].astype(np.float32))
    )
    filled = _filled_in(np.hstack([scores, summary]), embeddings)
    scores = pd.DataFrame(filled[:, : scores.shape[1]], table["path"], scores.columns)
    summary = filled[:, scores.shape[1] :]

    bands = read_fairface(data / "fairface").set_index("path")["age"]
    limits = pd.DataFrame(band_limits(bands), bands.index).reindex(scores.index).to_numpy()
    scores["age"] = scores["age"].clip(*limits.T)
    altered = (table["set"] == "altered").to_numpy()
    made_up = ["altered", "close-ups", "non-faces", "blends"]
    originals = scores[~table["set"].isin(made_up).to_numpy()]
    scores.iloc[altered] = originals.loc[table["path"][altered]].to_numpy()

    on_omi = scores[(table["set"] == "omi").to_numpy()]
    emphasis = np.where(scores.columns.isin(_MAIN_TRAITS), _MAIN_TRAIT_WEIGHT, 1)
    standard = ((scores - on_omi.mean()) / on_omi.std()).to_numpy()
    ratings = PCA().fit(weighted := standard * np.sqrt(emphasis / emphasis.sum()))
    pooled = PCA(_POOLED_COMPONENTS, random_state=0)
    briefly = pooled.fit_transform(embeddings[:, teacher.part("pooled")].astype(np.float32))
    gains = _half_whitening(briefly, _POOLED_WEIGHT)
    blocks = [
        ratings.transform(weighted),
        briefly * gains,
        summary * _half_whitening(summary, _EMBEDDING_WEIGHT),
    ]
    values = np.hstack(blocks).astype(np.float32)
    to_ratings, to_pooled, _ = np.split(
        np.eye(values.shape[1]), np.cumsum([each.shape[1] for each in blocks[:-1]]), axis=1
    )
    parts = {
        "pooled": Linear(to_pooled / gains @ pooled.components_, pooled.mean_),
        "ratings": Linear(to_ratings, np.zeros(to_ratings.shape[1])),
    }
    return Targets(values, parts)


def _teachers_scores(data: Path, teacher: Extractor, embeddings: Floats) -> pd.DataFrame:
    """From a fit without the held-out people."""
    corpus = Corpus.public(data, teacher)
    taught = ~is_held_out(corpus.study, corpus.people)
    model = corpus.space.only(taught).scorer(corpus.means.to_numpy()[taught], corpus.groups[taught])
    return pd.DataFrame(model(embeddings), columns=corpus.traits)


def _filled_in(known: Floats, embeddings: Floats) -> Floats:
    """`known` has a row for each whole embedding. The others get theirs from the part they have."""
    missing = np.isnan(embeddings)
    whole = ~missing[:, -1]
    shared = scale(embeddings[:, ~missing.any(axis=0)].astype(np.float32))
    ridge = Ridge(_FILLING_PENALTY * shared.shape[1]).fit(shared[whole], known.astype(np.float32))
    filled: Floats = ridge.predict(shared)
    filled[whole] = known
    return filled


def _half_whitening(components: Floats, total_variance: float) -> Floats:
    """Gains after which each component's variance goes as its spread did, so that the first few
    do not drown the rest."""
    spreads = components.std(axis=0)
    return np.asarray(np.sqrt(total_variance / (spreads * spreads.sum())))
