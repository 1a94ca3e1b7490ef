"""Faces of people who do not exist. The rated sets alone have too few for the student to learn
what its teacher sees in a face, above all in a studio."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from facevalue.arrays import Floats, Pixels
from facevalue.faces.align import portrait_region
from facevalue.imaging.photo import Photo
from facevalue_models import parallel
from facevalue_models.features import Extractor
from facevalue_models.simulation.blends import Portrait, blend

# How often each set gives the head, and the features that go into it.
_HOSTS = {"omi": 0.40, "london": 0.20, "3dsk": 0.16, "edited": 0.12, "mebeauty": 0.12}
_DONORS = {"omi": 0.50, "london": 0.10, "3dsk": 0.07, "edited": 0.10, "mebeauty": 0.23}
# The donor is the one of these whose pose and expression are most like the host's.
_CANDIDATES = 6


class Blender:
    """`photos` has each one's `set`, `path` and `person`. Its portraits are `margin` times as
    wide as the teacher's crop, at the same scale."""

    def __init__(self, photos: pd.DataFrame, teacher: Extractor, margin: float) -> None:
        side, framing = round(teacher.crop.size * margin), teacher.crop.framing * margin

        def portrait(path: Path) -> Portrait | None:
            photo = Photo(path.read_bytes())
            if not (faces := teacher.networks.finder.find(photo)):
                return None
            to_photo = portrait_region(faces[0].landmarks, framing).to_photo(side)
            points = cv2.transform(faces[0].landmarks[None, :, :2], _inverse(to_photo))[0]
            return Portrait(photo.sample(to_photo, (side, side), smooth=True), points)

        photos = photos[photos["set"].isin(_HOSTS)]
        portraits = parallel.each(portrait, list(photos["path"]), "Aligning faces to blend")
        self._portraits = [each for each in portraits if each]
        photos = photos[[each is not None for each in portraits]]
        self._people = (photos["set"] + photos["person"]).to_numpy()
        self._host_chances = chances_by_set(photos["set"], _HOSTS)
        self._donor_chances = chances_by_set(photos["set"], _DONORS)

    def __call__(self, number: int) -> Pixels:
        random, count = np.random.default_rng(number), len(self._portraits)
        host = random.choice(count, p=self._host_chances)
        others = self._donor_chances * (self._people != self._people[host])
        donors = random.choice(count, _CANDIDATES, p=others / others.sum())
        own = self._portraits[host]
        donor = min(
            (self._portraits[each] for each in donors),
            key=lambda each: float(np.square(each.landmarks - own.landmarks).sum()),
        )
        return blend(own, donor, random)


def chances_by_set(sets: "pd.Series[str]", shares: dict[str, float]) -> Floats:
    """Each row's chance of being drawn, if each set is to come up at its share."""
    chances = (sets.map(shares) / sets.map(sets.value_counts())).to_numpy()
    return np.asarray(chances / chances.sum())


def _inverse(affine: Floats) -> Floats:
    return np.asarray(cv2.invertAffineTransform(affine))
