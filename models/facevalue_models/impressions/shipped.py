"""Trains the shipped impression heads on OMI, London, 3DSK and PSA001."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg

from facevalue.arrays import Floats
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import save_shift_directions
from facevalue.impressions.heads import FUSION_FILE, Degradation, Heads, HeadsCard, Output
from facevalue.impressions.traits import INFERRED_CENTRE, INFERRED_SPREAD, mixed_error
from facevalue.impressions.viewer import ViewerField
from facevalue.impressions.vocabulary import Vocabulary
from facevalue.impressions.wording import slug
from facevalue_models.data import public
from facevalue_models.features import Extractor
from facevalue_models.impressions import uncertainty, unrated, viewers
from facevalue_models.impressions.corpus import Corpus
from facevalue_models.impressions.maps import Linear
from facevalue_models.impressions.prompts import TextTower
from facevalue_models.impressions.ridge import CrossValidated, FaceSpace
from facevalue_models.impressions.tensor import TensorFusion
from facevalue_models.impressions.warpable import shift_directions

_DESCRIPTIONS = {
    "age": "Apparent age, in years.",
    "gender": "From feminine to masculine.",
    "weight": "From skinny to fat.",
    "hair-color": "From light to dark.",
    "outdoors": "Whether the photo seems taken outdoors.",
    "looks-like-you": "How much the average rater thought the face resembled their own.",
}
_ADULT_AGE = 18
# 3DSK's raters stop at 40, so its traits get no slope beyond that.
_AGE_KNOTS = (18, 41, 65)
# Regions also differ in language and in how they use a scale, and their means hide rater noise.
REGION_SHRINKAGE = 0.5
_VISIBLE_ERROR = 0.5 * INFERRED_SPREAD


@dataclass(frozen=True)
class PublicFit:
    """A cross-validated fit to all 34 of OMI's traits, helped by the real sets."""

    corpus: Corpus
    targets: Floats
    held_out: CrossValidated

    @classmethod
    def of(cls, data: Path, extractor: Extractor) -> "PublicFit":
        omi = public.read_omi(data / "omi")
        studies = [omi, public.read_london(data / "london"), public.read_3dsk(data / "3dsk")]
        corpus = Corpus.of(studies, extractor, sorted(omi.ratings["trait"].unique()))
        targets = corpus.means.to_numpy()
        return cls(
            corpus,
            targets,
            CrossValidated.fit(corpus.features.embeddings, targets, corpus.groups, corpus.folds),
        )

    def scores(self) -> pd.DataFrame:
        return pd.DataFrame(self.held_out(self.corpus.as_served), columns=self.corpus.traits)

    def misses(self) -> Floats:
        return uncertainty.misses(self.targets, self.scores().to_numpy(), self.corpus.groups)


def errors_by_domain(missed: Floats, synthetic: NDArray[np.bool_]) -> Floats:
    """Traits that no real set rates are taken to suffer as much as those that one does."""
    on_omi, on_real = (
        uncertainty.error_of(missed[synthetic]),
        uncertainty.error_of(missed[~synthetic]),
    )
    return np.array(
        [on_omi, np.where(np.isnan(on_real), on_omi * np.nanmean(on_real / on_omi), on_real)]
    )


def unlike_omi(space: FaceSpace, synthetic: NDArray[np.bool_]) -> Linear:
    """Stretched, so that a face only partly like the real sets' already gets their wider
    interval."""
    realness, _ = space.ridge((~synthetic)[:, None].astype(float), np.full(len(synthetic), ""))
    return realness.then(np.array([[2.5]]), -0.15)


def viewer_fields(corpus: Corpus, psa: pd.DataFrame) -> list[ViewerField]:
    raters = pd.concat([each.ratings.drop_duplicates("rater") for each in corpus.studies[1:]])
    regions = sorted(map(slug, psa.index.unique("region")))
    return [
        viewers.number_field("age", raters["age"], _AGE_KNOTS),
        viewers.category_field("gender", raters["gender"]),
        ViewerField("region", [1 / len(regions)] * len(regions), values=regions),
    ]


def rater_deviations(
    corpus: Corpus, scores: pd.DataFrame, trait: str, fields: list[ViewerField]
) -> tuple[dict[str, viewers.Deviations], list[str]]:
    """For each study whose raters judged this trait; and the scores that make the face's
    profile."""
    profile, parts = [trait, "gender"], {}
    for number, study in enumerate(corpus.studies[1:]):
        if len(ratings := study.ratings[study.ratings["trait"] == trait]):
            faces = scores.loc[corpus.study == study.name, profile].to_numpy()
            parts[study.name] = viewers.deviations_in(ratings, fields, faces, number * 10**6)
    return parts, profile


def region_deviations(
    psa: pd.DataFrame, trait: str, fields: list[ViewerField]
) -> tuple[viewers.Deviations, list[str]]:
    """With no photos, a face is known only by its mean ratings over all regions."""
    table, profile = (
        unrated.psa_in_our_terms(psa),
        list(dict.fromkeys([trait, "attractive", "dominant"])),
    )
    means = table.groupby("stim_id").mean()
    faces = means.index.get_indexer(table.index.get_level_values("stim_id"))
    regions = table.index.get_level_values("region")
    ratings = pd.DataFrame(
        {"face": faces, "rater": faces, "region": regions, "rating": table[trait].to_numpy()}
    )
    return viewers.deviations_in(ratings, fields, means[profile].to_numpy()), profile


def train_impressions(data: Path, extractor: Extractor, weights: Path, out: Path) -> None:
    fit, psa = PublicFit.of(data, extractor), public.read_psa(data / "psa001")
    corpus, vocabulary = fit.corpus, Vocabulary.load(weights / "text")
    rated = [trait for trait in corpus.traits if not vocabulary.restricts(trait)]
    served = [corpus.traits.index(trait) for trait in rated]
    space, synthetic = FaceSpace(corpus.features.embeddings), corpus.in_first_study
    rated_model = space.scorer(corpus.means[rated].to_numpy(), corpus.groups)
    adult = ~synthetic | (corpus.means["age"] >= _ADULT_AGE).to_numpy()
    scores = fit.scores()[rated]

    spreads = scores[adult].std().to_numpy()
    mixes = unrated.psa_mixes(psa, vocabulary, scores[adult])
    to_mixed = mixes / spreads[:, None]
    visible = unrated.visible_traits(TextTower())
    raw = np.hstack([scores.to_numpy() @ to_mixed, visible(corpus.as_served)])
    stretch = INFERRED_SPREAD / raw[adult].std(axis=0)
    offset = INFERRED_CENTRE - raw[adult].mean(axis=0) * stretch
    to_inferred = linalg.block_diag(to_mixed, np.eye(len(unrated.VISIBLE))) * stretch
    model = rated_model.beside(visible).then(
        np.hstack([np.eye(len(to_inferred), len(rated)), to_inferred]),
        np.append(np.zeros(len(rated)), offset),
    )
    scores[[*unrated.PSA_INFERRED, *unrated.VISIBLE]] = raw * stretch + offset

    errors = errors_by_domain(fit.misses(), synthetic)[:, served]
    mixed_errors = mixed_error(errors, to_mixed) * stretch[: to_mixed.shape[1]]
    errors = np.hstack([errors, mixed_errors, np.full((2, len(unrated.VISIBLE)), _VISIBLE_ERROR)])
    fields = viewer_fields(corpus, psa)
    width = sum(len(field.centre) for field in fields)
    fusion = TensorFusion.for_average_viewer(model, width, errors, unlike_omi(space, synthetic))
    outputs = [
        Output(
            name,
            "rated" if name in rated else "inferred",
            _add_viewer_effects(fusion, name, corpus, scores, psa, fields),
            _DESCRIPTIONS.get(name, ""),
        )
        for name in scores
    ]

    degradation = Degradation(
        uncertainty.size_curve(extractor, corpus.studies[1].photos, rated_model, spreads),
        uncertainty.turn_curve(
            extractor, public.read_pointing(data / "pointing04"), rated_model, spreads
        ),
    )
    card = HeadsCard(
        fusion="tensor",
        licence="CC BY-NC-SA 4.0 (non-commercial), inherited from One Million Impressions",
        percentile_population=f"{adult.sum()} adult training faces, as the average viewer sees "
        f"them: {(adult & synthetic).sum()} synthetic (OMI) and {(~synthetic).sum()} real",
        outputs=outputs,
        viewer_fields=fields,
        degradation=degradation,
    )
    out.mkdir(parents=True, exist_ok=True)
    Heads(card, scores[adult].to_numpy()).save(out)
    (out / FUSION_FILE).write_bytes(fusion.to_onnx())
    geometry = GeometryModel.load(weights / "geometry")
    save_shift_directions(out, shift_directions(corpus, rated, rated_model, geometry, extractor))


def _add_viewer_effects(
    fusion: TensorFusion,
    trait: str,
    corpus: Corpus,
    scores: pd.DataFrame,
    psa: pd.DataFrame,
    fields: list[ViewerField],
) -> list[str]:
    """Returns the fields that data backs for this trait."""
    evidence = []
    parts, profile = rater_deviations(corpus, scores, trait, fields)
    if parts:
        evidence.append((viewers.pooled(list(parts.values())), profile, 1.0))
    if trait in unrated.PSA_RATED | unrated.PSA_INFERRED:
        evidence.append((*region_deviations(psa, trait, fields), REGION_SHRINKAGE))
    backed, names = [], list(scores.columns)
    for deviations, profile, share in evidence:
        effects, used = viewers.fit_effects(deviations, fields)
        # Those studies all show neutral studio portraits, as London and 3DSK do.
        centre = scores.loc[~corpus.in_first_study, profile].mean().to_numpy()
        fusion.add_effects(
            names.index(trait), share * effects, [names.index(each) for each in profile], centre
        )
        backed += used
    return backed
