"""Trains the two shipped geometry models: one on every set, one on freely licensed sets only."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from facevalue_models.data import public
from facevalue_models.features import Extractor
from facevalue_models.geometry.depth import with_fitted_depth
from facevalue_models.geometry.fit import AngleData, Source, fit_geometry
from facevalue_models.geometry.heads import IctHeads
from facevalue_models.geometry.simulation import simulate

# None of these sets records its camera distance. These are usual for a studio, and for snapshots.
_STUDIO_M = 2.0
_SNAPSHOT_M = 1.2


def train_geometry(data: Path, extractor: Extractor, weights: Path) -> None:
    heads, finder = IctHeads.load(data / "heads"), extractor.networks.finder

    def source(photos: list[Path], people: list[str], metres: float, shots: int) -> Source:
        sightings = simulate(photos, metres, shots, heads, finder)
        return Source(extractor.landmarks(photos), people, metres, metres == _STUDIO_M, sightings)

    london, dsk = public.read_london(data / "london"), public.read_3dsk(data / "3dsk")
    omi = public.read_omi(data / "omi")
    sources = [
        source(
            london.photos + public.london_smiling(data / "london"), london.people * 2, _STUDIO_M, 16
        ),
        source(dsk.photos, dsk.people, _STUDIO_M, 16),
        source(omi.photos, omi.people, _SNAPSHOT_M, 5),
    ]
    angles = pointing_angles(data, extractor)
    open_model = with_fitted_depth(
        fit_geometry(sources[:1], angles), london.photos, _STUDIO_M, heads, finder
    )
    open_model.save(weights / "geometry-open")
    replace(fit_geometry(sources, angles), depth=open_model.depth).save(weights / "geometry")


def pointing_angles(data: Path, extractor: Extractor) -> AngleData:
    """Of the photos in which a face is found. Their pan is positive to the picture's left."""
    table = public.read_pointing(data / "pointing04")
    landmarks = extractor.landmarks(list(table["path"]))
    found = ~np.isnan(landmarks[:, 0, 0])
    true = table[["tilt", "pan"]].to_numpy(float) * [1, -1]
    return AngleData(landmarks[found], true[found], list(table["person"][found]))
