"""Rebuilds the shipped weights from the public data sets."""

from collections.abc import Collection
from pathlib import Path

from facevalue.bundle.shipped import networks_bundle
from facevalue_exporter.encoders import ENCODERS
from facevalue_models.encoder.calibration import calibrate_towers
from facevalue_models.encoder.distillation import distil
from facevalue_models.errors import required
from facevalue_models.features import Extractor
from facevalue_models.geometry.train import train_appearance, train_geometry
from facevalue_models.impressions.edit_effects import train_edits
from facevalue_models.impressions.train import train_impressions
from facevalue_models.impressions.word_lists import rebuild_text
from facevalue_models.quality.retakes import train_retakes
from facevalue_models.quality.train import train_quality

_BY_ENCODER = {
    "appearance": train_appearance,
    "impressions": train_impressions,
    "quality": train_quality,
}


def rebuild(data: Path, weights: Path, encoders: Collection[str], parts: Collection[str]) -> None:
    chosen = {name: each for name, each in ENCODERS.items() if name in encoders}
    if "text" in parts:
        rebuild_text(weights / "text")
    for name, encoder in chosen.items() if "encoder" in parts else ():
        if encoder.teacher:
            distil(encoder, data, weights / "encoders" / name)
        else:
            # London alone, which is CC BY: these towers go into commercial bundles too.
            portraits = sorted(required(data / "london").glob("*_front/*.jpg"))
            calibrate_towers(encoder, portraits, weights / "encoders" / name)
    if "geometry" in parts:
        train_geometry(data, Extractor(networks_bundle("fast")), weights)
    for name, encoder in chosen.items():
        for part, train in _BY_ENCODER.items():
            if part in parts and (part == "impressions" or not encoder.extends):
                train(data, Extractor(networks_bundle(name)), weights, weights / part / name)
    # These two run the shipped bundles, and so come last.
    if "edits" in parts:
        train_edits(data, weights)
    for name in chosen if "retakes" in parts else ():
        train_retakes(data, name, weights / "encoders" / name)
