"""Trains the trait warps: learns the edits, then measures what each of their elements does."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.spatial import Delaunay

from facevalue.arrays import Floats
from facevalue.bundle.shipped import networks_bundle
from facevalue.geometry.canvas import Canvas
from facevalue.geometry.edits import LearnedEdits
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.palette import Palette, elements_of
from facevalue.imaging.photo import Photo
from facevalue.impressions.fusion_info import FusionInfo
from facevalue.impressions.scorer import Scorer
from facevalue.pipeline.previews import Previews
from facevalue_models import parallel
from facevalue_models.datasets.held_out import is_held_out
from facevalue_models.datasets.london import smiling_photos
from facevalue_models.datasets.omi import edited_faces
from facevalue_models.datasets.rated import read_study
from facevalue_models.features import Extractor
from facevalue_models.geometry.edits import learn_edits

# The effects are only a first guess, which serving corrects with the bundle's own scorer. So one
# encoder measures them for all, and the others stay free to confirm a warp.
_GUIDE = "fast"
_FACES_A_SET = 10


def train_edits(data: Path, weights: Path) -> None:
    bundle, folder = networks_bundle(_GUIDE), weights / "impressions" / _GUIDE
    extractor, geometry = Extractor(bundle), GeometryModel.load(weights / "geometry")
    template, triangles = geometry.template, Delaunay(geometry.template[:, :2]).simplices
    edits = learn_edits(_marked(edited_faces(data / "omi"), extractor), template, triangles)

    palette, info = (
        Palette(elements_of(edits.values(), template), template),
        FusionInfo.load(folder),
    )
    previews = Previews(bundle, extractor.networks.encoder, Scorer(folder, info))
    faces = _marked(_tuning_photos(data), extractor)

    def effects_on(path: Path) -> Floats:
        canvas = Canvas(
            geometry, triangles, Photo(path.read_bytes()), faces[path], [], glasses=False
        )
        more, less = (
            np.array([previews.outputs(canvas, palette.mixed(each)) for each in shares])
            for shares in (np.eye(len(palette)), -np.eye(len(palette)))
        )
        return np.asarray((more - less) / 2)

    effects = np.mean(parallel.each(effects_on, list(faces), "Trying edits"), axis=0)
    names = [each.name for each in info.card.outputs]
    LearnedEdits(edits, triangles, dict(zip(names, effects.T * palette.sizes, strict=True))).save(
        weights / "edits"
    )


def real_portraits(data: Path, *, held_out: bool) -> dict[str, list[Path]]:
    london, three_dsk = read_study(data, "london"), read_study(data, "3dsk")
    sets = {
        "London, neutral": (london, london.photos),
        "London, smiling": (london, smiling_photos(data / "london")),
        "3DSK": (three_dsk, three_dsk.photos),
    }
    return {
        name: [*compress(photos, is_held_out([study.name] * len(photos), study.people) == held_out)]
        for name, (study, photos) in sets.items()
    }


def _tuning_photos(data: Path) -> list[Path]:
    sets = real_portraits(data, held_out=False).values()
    return [
        each
        for start, photos in enumerate(sets)
        for each in photos[start :: len(photos) // _FACES_A_SET][:_FACES_A_SET]
    ]


def _marked(photos: Sequence[Path], extractor: Extractor) -> dict[Path, Floats]:
    found = parallel.each(lambda path: extractor.crop_largest(path.read_bytes()), photos, "Marking")
    return {path: face[1] for path, face in zip(photos, found, strict=True) if face}
