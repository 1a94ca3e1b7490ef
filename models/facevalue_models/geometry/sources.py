"""The photos that geometry is learned from. All are freely licensed, so any bundle may have it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from facevalue.arrays import Floats
from facevalue.geometry.model import raw_angles
from facevalue.geometry.procrustes import placement_of
from facevalue.imaging.photo import Photo
from facevalue_models.augment import picture_of
from facevalue_models.datasets.fairface import read_fairface
from facevalue_models.datasets.london import read_sitters, smiling_photos
from facevalue_models.datasets.pointing import read_pointing
from facevalue_models.datasets.rated import read_study
from facevalue_models.features import Extractor
from facevalue_models.simulation.distractions import as_jpeg, distracted, with_eyes_shut
from facevalue_models.simulation.head_models import IctHeads
from facevalue_models.simulation.renders import Renders, simulate
from facevalue_models.simulation.sightings import sightings

# No set records its camera distances. These are usual for a studio and, on average, for snapshots.
STUDIO_M = POSED_M = 2.0
WILD_M = 1.2
_PHOTOS_A_GROUP = 400
_CHILD_AGES = ("0-2", "3-9")

_Change = Callable[[Image.Image, Floats, np.random.Generator], Image.Image]


@dataclass(frozen=True)
class Photos:
    """Real photos: a row for each view in which a face was found."""

    labels: pd.DataFrame  # `person`; `view`, which is 0 for the photo as taken; the set's own
    landmarks: Floats
    rough_landmarks: Floats
    embeddings: Floats

    @property
    def people(self) -> NDArray[np.str_]:
        return np.asarray(self.labels["person"].to_numpy(str))

    @property
    def as_taken(self) -> "Photos":
        rows = (self.labels["view"] == 0).to_numpy()
        return Photos(**{name: each[rows] for name, each in vars(self).items()})

    def raw_angles(self, template: Floats) -> Floats:
        """(rows, 2): pitch and yaw."""
        return np.array(
            [raw_angles(placement_of(each, template).rotation)[:2] for each in self.landmarks]
        )


@dataclass(frozen=True)
class Sources:
    studio: Photos  # level portraits, all from one distance
    renders: Renders  # of those
    rendered_people: NDArray[np.str_]
    wild: Photos  # people of every group, from unknown distances
    posed: Photos  # heads at a known `pitch` and `yaw`

    @classmethod
    def load(cls, data: Path, extractor: Extractor) -> "Sources":
        london = read_study(data, "london")
        paths = london.photos + smiling_photos(data / "london")
        portraits = pd.DataFrame({"path": paths, "person": london.people * 2})
        sitters = read_sitters(data / "london")[["face_eth", "face_sex"]]
        portraits = portraits.join(sitters.set_axis(["race", "gender"], axis=1), on="person")
        renders = simulate(paths, STUDIO_M, IctHeads.load(data / "heads"), extractor)
        fairface = read_fairface(data / "fairface").query("not test")
        fairface = fairface.groupby("race").head(_PHOTOS_A_GROUP)
        # A child's proportions are too unlike an adult's to be evened out. Serving discounts them.
        adult_age = fairface["age"].mask(fairface["age"].isin(_CHILD_AGES))
        pointing = read_pointing(data / "pointing04")
        # Its pan is positive to the picture's left.
        pointing = pointing.assign(pitch=pointing["tilt"], yaw=-pointing["pan"])
        return cls(
            photos_of(portraits, extractor, distracted),
            renders,
            portraits["person"].to_numpy(str)[renders.source],
            photos_of(fairface.assign(person=fairface["path"], age=adult_age), extractor),
            photos_of(pointing, extractor, _blinking),
        )


def photos_of(table: pd.DataFrame, extractor: Extractor, change: _Change | None = None) -> Photos:
    """Each `path` as it is, and after the change."""

    def make(
        data: bytes, random: np.random.Generator
    ) -> Iterator[tuple[bytes, Mapping[str, ArrayLike]]]:
        yield data, {"view": 0}
        if change and (faces := extractor.networks.finder.find(Photo(data))):
            yield as_jpeg(change(picture_of(data), faces[0].landmarks, random)), {"view": 1}

    title = f"Photos, also {change.__name__.strip('_')}" if change else "Photos"
    seen = sightings(list(table["path"]), make, title, extractor)
    labels = table.iloc[seen["source"]].assign(view=seen["view"]).reset_index(drop=True)
    return Photos(labels, seen["landmarks"], seen["rough_landmarks"], seen["embeddings"])


def _blinking(picture: Image.Image, landmarks: Floats, _: np.random.Generator) -> Image.Image:
    return with_eyes_shut(picture, landmarks)
