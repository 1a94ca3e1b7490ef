"""The photos that geometry is learned from."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from facevalue.arrays import Floats
from facevalue.geometry.model import raw_angles
from facevalue.geometry.procrustes import placement_of
from facevalue_models.data import public
from facevalue_models.features import Extractor, Features
from facevalue_models.geometry import distractions
from facevalue_models.geometry.draping import landmarks_in
from facevalue_models.geometry.heads import IctHeads
from facevalue_models.geometry.simulation import Sightings, simulate

# None of these sets records its camera distance. These are usual for a studio, and for snapshots.
STUDIO_M = 2.0
_SNAPSHOT_M = 1.2

_Change = Callable[[Image.Image, Floats], Image.Image]


@dataclass(frozen=True)
class Source:
    """A set of photos, their own features, and the sightings simulated from them."""

    features: Features  # view 0 is the photo, and the others have distractions
    people: Sequence[str]
    assumed_m: float
    sightings: Sightings

    @property
    def studio(self) -> bool:
        """All taken from one distance, so the scatter of their readings is the error."""
        return self.assumed_m == STUDIO_M

    @property
    def sighted_people(self) -> list[str]:
        return [self.people[each] for each in self.sightings.source]


def london_source(data: Path, extractor: Extractor) -> Source:
    london = public.read_london(data / "london")
    photos = london.photos + public.london_smiling(data / "london")
    return _source(data, extractor, photos, london.people * 2, STUDIO_M, 16)


def all_sources(data: Path, extractor: Extractor) -> list[Source]:
    dsk, omi = public.read_3dsk(data / "3dsk"), public.read_omi(data / "omi")
    return [
        london_source(data, extractor),
        _source(data, extractor, dsk.photos, dsk.people, STUDIO_M, 16),
        _source(data, extractor, omi.photos, omi.people, _SNAPSHOT_M, 5),
    ]


def _source(
    data: Path,
    extractor: Extractor,
    photos: list[Path],
    people: list[str],
    metres: float,
    shots: int,
) -> Source:
    sightings = simulate(photos, metres, shots, IctHeads.load(data / "heads"), extractor)
    changes = {f"distractions, view {view}": partial(_distracted, view) for view in (1, 2)}
    return Source(_views(extractor, photos, changes), people, metres, sightings)


def _distracted(view: int, picture: Image.Image, landmarks: Floats) -> Image.Image:
    random = np.random.default_rng([view, zlib.crc32(picture.tobytes())])
    return distractions.distracted(picture, landmarks, random)


def _views(extractor: Extractor, photos: list[Path], changes: Mapping[str, _Change]) -> Features:
    """Each photo as it is, then after each change. One that loses the face is not made."""

    def applied(change: _Change, picture: Image.Image) -> Image.Image:
        landmarks = landmarks_in(extractor.networks.finder, np.asarray(picture))
        return picture if landmarks is None else change(picture, landmarks)

    plain = extractor.changed(photos, "as taken", lambda picture: picture)
    views = [plain.embeddings]
    # Features are cached by name, which must therefore change with the code.
    edition = zlib.crc32(Path(distractions.__file__).read_bytes())
    for name, change in changes.items():
        changed = extractor.changed(
            photos, f"{name} ({edition:x})", partial(applied, change)
        ).embeddings
        views.append(np.where(np.isnan(changed), plain.embeddings, changed))
    return Features(np.hstack(views), plain.landmarks)


@dataclass(frozen=True)
class PosedHeads:
    """Real photos of heads at known angles."""

    landmarks: Floats
    embeddings: Floats  # (photos, 2, size): as taken, and with the eyes shut
    true: Floats  # (photos, 2) pitch and yaw
    people: Sequence[str]

    def raw(self, template: Floats) -> Floats:
        return np.array(
            [raw_angles(placement_of(each, template).rotation)[:2] for each in self.landmarks]
        )


def pointing_heads(data: Path, extractor: Extractor) -> PosedHeads:
    """Of the photos in which a face is found. Their pan is positive to the picture's left."""
    table = public.read_pointing(data / "pointing04")
    seen = _views(extractor, list(table["path"]), {"eyes shut": distractions.with_eyes_shut})
    found = ~np.isnan(seen.landmarks[:, 0, 0])
    true = table[["tilt", "pan"]].to_numpy(float) * [1, -1]
    return PosedHeads(
        seen.landmarks[found], seen.embeddings[found], true[found], list(table["person"][found])
    )
