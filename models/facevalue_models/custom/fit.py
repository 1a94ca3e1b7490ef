"""Fits a bundle to a user's own ratings. Nothing in it comes from OMI or 3DSK."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from facevalue.arrays import Floats
from facevalue.bundle.locations import shipped_weights
from facevalue.bundle.shipped import networks_bundle, shared_weights
from facevalue.bundle.writing import copy_bundle
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import save_shift_directions
from facevalue.impressions.fusion_info import (
    FUSION_FILE,
    Degradation,
    FusionCard,
    FusionInfo,
    Output,
)
from facevalue.impressions.viewer import ViewerField
from facevalue.quality.widening import MOMENTS_FILE
from facevalue.traits.vocabulary import RESTRICTED_FILE, Vocabulary, save_embeddings
from facevalue.traits.wording import words_of
from facevalue_models.custom.accuracy import held_out_accuracy, save_accuracy
from facevalue_models.datasets.study import Study
from facevalue_models.errors import DataError
from facevalue_models.features import Extractor, upstream_sentence_encoder
from facevalue_models.impressions import paper_training, uncertainty, viewers
from facevalue_models.impressions.corpus import Corpus
from facevalue_models.impressions.differences import save_draws
from facevalue_models.impressions.maps import Curved
from facevalue_models.impressions.ridge import CrossValidated
from facevalue_models.impressions.tensor import TensorFusion
from facevalue_models.impressions.warpable import shift_directions
from facevalue_models.markdown import table

_FEWEST_PEOPLE = 12
_FOLDS = 5
_METHOD = f"Held-out faces, {_FOLDS}-fold by person"
# Beyond a face's score on the trait, what viewers may differ about. It grows with the faces.
_MOST_COMPONENTS = 8
_FACES_A_COMPONENT = 25


@dataclass(frozen=True)
class _Fitted:
    onnx: bytes
    held_out: Floats


def fit_bundle(
    study: Study,
    fields: list[ViewerField],
    fusion: str,
    encoder: str,
    restricted: Path | None,
    out: Path,
) -> str:
    """Returns the report."""
    weights = shipped_weights()
    with TemporaryDirectory() as scratch:
        trained = Path(
            shutil.copytree(
                weights / "text", Path(scratch) / "trained", copy_function=shutil.copyfile
            )
        )
        if restricted:
            (trained / RESTRICTED_FILE).write_bytes(restricted.read_bytes())
            save_embeddings(trained, upstream_sentence_encoder())
        traits, left_out = _usable_traits(study, Vocabulary.load(trained))

        networks = networks_bundle(encoder)
        extractor = Extractor(networks, keep=False)
        corpus = Corpus.of([study], extractor, traits, _FOLDS)
        space, means = corpus.space, corpus.means.to_numpy()
        model = space.scorer(means, corpus.groups)
        held_out = CrossValidated.fit(space, means, corpus.groups, corpus.folds)(corpus.as_served)
        tensor, backed = _tensor(study, corpus, fields, model, held_out)
        fitted = tensor if fusion == "tensor" else _paper_model(fusion, study, corpus, fields)

        accuracy = held_out_accuracy(corpus, fitted.held_out)
        save_accuracy(trained, _METHOD, accuracy)
        sizes = uncertainty.size_curve(extractor, study.photos, model, fitted.held_out.std(axis=0))
        card = FusionCard(
            fusion=fusion,
            licence="That of the ratings it was trained on. See facevalue's NOTICE for the rest.",
            percentile_population=(
                f"the {len(study.photos)} training faces, as the average viewer sees them"
            ),
            outputs=[
                Output(each.trait, "rated", backed[each.trait], each.in_words())
                for each in accuracy
            ],
            viewer_fields=fields,
            degradation=Degradation(sizes, uncertainty.ASSUMED_TURN_ERROR),
        )
        FusionInfo(card, fitted.held_out).save(trained)
        save_draws(corpus, trained)
        (trained / FUSION_FILE).write_bytes(fitted.onnx)
        geometry = GeometryModel.load(weights / "geometry")
        directions = shift_directions(corpus, traits, model, geometry, extractor)
        save_shift_directions(trained, directions)
        shutil.copytree(
            shared_weights("quality", encoder),
            trained,
            ignore=shutil.ignore_patterns(MOMENTS_FILE),  # measured on the shipped scores
            copy_function=shutil.copyfile,
            dirs_exist_ok=True,
        )
        parts = [weights / "geometry", shared_weights("appearance", encoder), trained]
        copy_bundle(networks, out, parts)

    rows = [
        [
            each.trait,
            each.faces,
            each.r,
            each.r2,
            ", ".join(backed[each.trait]),
            "yes" * (each.trait in directions),
        ]
        for each in accuracy
    ]
    note = f"Left out as restricted (see --restricted): {', '.join(left_out)}." if left_out else ""
    header = ["trait", "faces", "r", "R2", "viewer fields backed", "warp"]
    return table(_METHOD, header, rows, note)


def _usable_traits(study: Study, vocabulary: Vocabulary) -> tuple[list[str], list[str]]:
    cells = study.cells()
    left_out = [trait for trait in cells if vocabulary.restricts(trait)]
    traits = [trait for trait in cells if trait not in left_out]
    if not traits:
        raise DataError(
            "No trait is left to fit. If yours are on the restricted list, see --restricted."
        )
    for trait in traits:
        people = len(set(np.array(study.people)[cells[trait].notna()]))
        if people < _FEWEST_PEOPLE:
            raise DataError(
                f"{trait!r} is rated for {people} people; it needs {_FEWEST_PEOPLE}. Is it "
                "misspelt?"
            )
        if cells[trait].nunique() < 2 or not words_of(trait):
            raise DataError(
                f"{trait!r} needs a name in words, and ratings that differ between faces."
            )
    return traits, left_out


def _errors(corpus: Corpus, held_out: Floats) -> Floats:
    return uncertainty.error_of(corpus.means.to_numpy() - held_out)


def _tensor(
    study: Study, corpus: Corpus, fields: list[ViewerField], model: Curved, held_out: Floats
) -> tuple[_Fitted, dict[str, list[str]]]:
    count = min(_MOST_COMPONENTS, len(held_out) // _FACES_A_COMPONENT + 1)
    factors = model.beside(corpus.space.components(count).then(10 * np.eye(count)))
    known = factors(corpus.as_served)
    width = sum(len(field.centre) for field in fields)
    fusion = TensorFusion.for_average_viewer(
        factors, width, np.tile(_errors(corpus, held_out), (2, 1))
    )
    backed: dict[str, list[str]] = {trait: [] for trait in corpus.traits}
    for number, trait in enumerate(corpus.traits if fields else ()):
        ratings = study.ratings.query("trait == @trait")
        profile = [number, *range(len(corpus.traits), len(corpus.traits) + count)]
        effects, backed[trait] = viewers.fit_effects(
            viewers.deviations_in(ratings, fields, known[:, profile]), fields
        )
        fusion.add_effects(
            number, effects, profile, known[ratings["face"]][:, profile].mean(axis=0)
        )
    return _Fitted(fusion.to_onnx(), held_out), backed


def _paper_model(name: str, study: Study, corpus: Corpus, fields: list[ViewerField]) -> _Fitted:
    ratings = study.ratings
    ratings = ratings[ratings["trait"].isin(corpus.traits)]
    distinct, viewer = np.unique(
        viewers.viewer_features(fields, ratings), axis=0, return_inverse=True
    )
    ratings = ratings.assign(
        trait=pd.Index(corpus.traits).get_indexer(ratings["trait"]), viewer=viewer
    )
    channels = paper_training.Channels.of(
        corpus.features.embeddings, corpus.space, corpus.traits, distinct
    )
    held_out = np.zeros(corpus.means.shape)
    for held in (corpus.folds == fold for fold in range(_FOLDS)):
        held_out[held] = paper_training.train(
            name, channels, ratings[~held[ratings["face"]]]
        ).scores()[held]
    return _Fitted(
        paper_training.train(name, channels, ratings).to_onnx(_errors(corpus, held_out)), held_out
    )
