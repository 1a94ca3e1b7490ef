"""Trains the shipped geometry."""

from pathlib import Path

from facevalue.geometry.model import GeometryModel
from facevalue_models.datasets.rated import read_study
from facevalue_models.features import Extractor
from facevalue_models.geometry.appearance import AppearanceFit
from facevalue_models.geometry.depth import with_fitted_depth
from facevalue_models.geometry.fit import fit_geometry
from facevalue_models.geometry.sources import STUDIO_M, Sources
from facevalue_models.simulation.head_models import IctHeads


def train_geometry(data: Path, extractor: Extractor, weights: Path) -> None:
    with_fitted_depth(
        fit_geometry(Sources.load(data, extractor)),
        read_study(data, "london").photos,
        STUDIO_M,
        IctHeads.load(data / "heads"),
        extractor.networks.finder,
    ).save(weights / "geometry")


def train_appearance(data: Path, extractor: Extractor, weights: Path, out: Path) -> None:
    model = GeometryModel.load(weights / "geometry")
    AppearanceFit(Sources.load(data, extractor), model).appearance().save(out)
