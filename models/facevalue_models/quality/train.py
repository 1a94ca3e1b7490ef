"""Writes one encoder's quality weights."""

from pathlib import Path

import msgspec
import numpy as np

from facevalue.geometry.model import GeometryModel
from facevalue.impressions.fusion_info import FusionInfo
from facevalue.impressions.scorer import Scorer
from facevalue.quality.widening import MOMENTS_FILE, SHARES_FILE
from facevalue_exporter.encoders import ENCODERS
from facevalue_models.errors import required
from facevalue_models.features import Extractor
from facevalue_models.impressions.prompts import TextTower
from facevalue_models.quality.examples import animal_examples, gather_examples
from facevalue_models.quality.photos import photos_to_fit, studio_photos
from facevalue_models.quality.prompts import prompt_directions
from facevalue_models.quality.readings import fit_readings
from facevalue_models.quality.widening import moments_of, shares_for_any_trait


def train_quality(data: Path, extractor: Extractor, weights: Path, out: Path) -> None:
    """Run it after the encoder's impressions are trained: MOMENTS_FILE is about their scores.
    The other files come from freely licensed data alone, so any bundle may hold them."""
    impressions = required(weights / "impressions" / extractor.encoder_name)
    geometry = GeometryModel.load(weights / "geometry")
    distilled = ENCODERS[extractor.encoder_name].teacher is not None
    examples = gather_examples(photos_to_fit(data, distilled=distilled), extractor, geometry)
    animals, prompts = animal_examples(extractor, geometry), prompt_directions(TextTower())
    fit_readings(examples, animals, extractor.part("pooled"), prompts).save(out)

    if distilled:  # it was taught to see through altered copies of the other sitters
        examples = gather_examples(studio_photos(data, held_out=True), extractor, geometry)
    (out / SHARES_FILE).write_bytes(msgspec.json.encode(shares_for_any_trait(examples)))

    fusion_info = FusionInfo.load(impressions)
    scorer = Scorer(impressions, fusion_info)
    scores = np.array([scorer.outputs(each) for each in examples.embeddings])
    outputs = [output.name for output in fusion_info.card.outputs]
    (out / MOMENTS_FILE).write_bytes(msgspec.json.encode(moments_of(examples, scores, outputs)))
