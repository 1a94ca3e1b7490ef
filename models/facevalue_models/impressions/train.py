"""Trains the shipped fusion model on the public sets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from facevalue.arrays import Floats
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import load_shift_directions, save_shift_directions
from facevalue.impressions.fusion_info import (
    FUSION_FILE,
    Degradation,
    FusionCard,
    FusionInfo,
    Output,
)
from facevalue.impressions.scale import mixed_error
from facevalue.traits.reader import INFERRED_CENTRE, INFERRED_SPREAD
from facevalue.traits.vocabulary import Vocabulary
from facevalue_exporter.encoders import ENCODERS
from facevalue_models.datasets.pointing import read_pointing
from facevalue_models.datasets.psa import read_psa
from facevalue_models.features import Extractor
from facevalue_models.impressions import public_viewers, uncertainty, unrated
from facevalue_models.impressions.corpus import Corpus
from facevalue_models.impressions.differences import save_draws
from facevalue_models.impressions.maps import Curved
from facevalue_models.impressions.public_fit import PublicFit, realness
from facevalue_models.impressions.tensor import TensorFusion
from facevalue_models.impressions.visible import visible_traits
from facevalue_models.impressions.warpable import shift_directions

_DESCRIPTIONS = {
    "age": "Apparent age, in years.",
    "gender": "From feminine to masculine.",
    "weight": "From skinny to fat.",
    "hair-color": "From light to dark.",
    "outdoors": "Whether the photo seems taken outdoors.",
    "looks-like-you": "How much the average rater thought the face resembled their own.",
}
_VISIBLE = "From absent to plain to see."
_LICENCE = "CC BY-NC-SA 4.0 (non-commercial), inherited from One Million Impressions"
_ADULT_AGE = 18


@dataclass(frozen=True)
class Traits:
    """A model of some traits, with its held-out scores and its errors."""

    model: Curved
    scores: pd.DataFrame  # (faces, traits)
    errors: Floats  # (2, traits): on synthetic faces, and on real ones


def train_impressions(data: Path, extractor: Extractor, weights: Path, out: Path) -> None:
    fit, psa = PublicFit.of(data, extractor), read_psa(data / "psa001")
    corpus, vocabulary = fit.corpus, Vocabulary.load(weights / "text")
    population = percentile_population(corpus)
    rated = _rated_traits(fit, vocabulary)
    traits = with_inferred_traits(rated, corpus, psa, vocabulary)

    fields = public_viewers.viewer_fields(corpus, psa)
    fusion = TensorFusion.for_average_viewer(
        traits.model,
        sum(len(field.centre) for field in fields),
        traits.errors,
        realness(corpus.space, corpus.in_first_study),
    )
    visible = set(traits.scores) - {*rated.scores, *unrated.PSA_INFERRED}
    outputs = [
        Output(
            name,
            "rated" if name in rated.scores else "inferred",
            public_viewers.add_viewer_effects(fusion, name, corpus, traits.scores, psa, fields),
            _DESCRIPTIONS.get(name, _VISIBLE if name in visible else ""),
        )
        for name in traits.scores
    ]
    degradation, directions = _trials_on_altered_photos(rated, corpus, extractor, data, weights)
    synthetic = (population & corpus.in_first_study).sum()
    described = (
        f"{population.sum()} adult training faces, as the average viewer sees them: "
        f"{synthetic} synthetic (OMI) and {population.sum() - synthetic} real"
    )
    card = FusionCard("tensor", _LICENCE, described, outputs, fields, degradation)

    out.mkdir(parents=True, exist_ok=True)
    FusionInfo(card, traits.scores[population].to_numpy()).save(out)
    (out / FUSION_FILE).write_bytes(fusion.to_onnx())
    save_shift_directions(out, directions)
    save_draws(corpus, out)


def percentile_population(corpus: Corpus) -> NDArray[np.bool_]:
    """Adults in posed photos. The everyday sets were picked for their looks or their ages."""
    return np.asarray(corpus.posed & ~(corpus.means["age"] < _ADULT_AGE).to_numpy())


def _rated_traits(fit: PublicFit, vocabulary: Vocabulary) -> Traits:
    corpus = fit.corpus
    served = [not vocabulary.restricts(trait) for trait in corpus.traits]
    model = corpus.space.scorer(corpus.means.to_numpy()[:, served], corpus.groups)
    return Traits(model, fit.scores.loc[:, served], fit.errors_by_domain()[:, served])


def with_inferred_traits(
    rated: Traits, corpus: Corpus, psa: pd.DataFrame, vocabulary: Vocabulary
) -> Traits:
    """Adds PSA001's traits, as mixes of the rated ones, and the visible ones."""
    population, count = percentile_population(corpus), rated.scores.shape[1]
    known = rated.scores[population]
    to_mixed = unrated.psa_mixes(psa, vocabulary, known) / known.std().to_numpy()[:, None]
    raw = rated.scores.to_numpy() @ to_mixed
    stretch = INFERRED_SPREAD / raw[population].std(axis=0)
    offset = INFERRED_CENTRE - raw[population].mean(axis=0) * stretch
    model = rated.model.then(
        np.hstack([np.eye(count), to_mixed * stretch]), np.append(np.zeros(count), offset)
    )
    mixed = pd.DataFrame(raw * stretch + offset, columns=list(unrated.PSA_INFERRED))
    visible, seen, errors = visible_traits(corpus)
    return Traits(
        model.beside(visible),
        pd.concat([rated.scores, mixed, seen], axis=1),
        np.hstack([rated.errors, mixed_error(rated.errors, to_mixed) * stretch, [errors, errors]]),
    )


def _trials_on_altered_photos(
    rated: Traits, corpus: Corpus, extractor: Extractor, data: Path, weights: Path
) -> tuple[Degradation, dict[str, Floats]]:
    """How much smaller and turned faces cost, and the warps that move the scores."""
    if base := ENCODERS[extractor.encoder_name].extends:
        folder = weights / "impressions" / base
        return FusionInfo.load(folder).card.degradation, load_shift_directions(folder)
    spreads = rated.scores[percentile_population(corpus)].std().to_numpy()
    degradation = Degradation(
        uncertainty.size_curve(extractor, corpus.studies["london"].photos, rated.model, spreads),
        uncertainty.turn_curve(extractor, read_pointing(data / "pointing04"), rated.model, spreads),
    )
    geometry = GeometryModel.load(weights / "geometry")
    return degradation, shift_directions(
        corpus, list(rated.scores), rated.model, geometry, extractor
    )
