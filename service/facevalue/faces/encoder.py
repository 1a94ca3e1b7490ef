"""Aligned crops to face embeddings."""

from pathlib import Path

import numpy as np

from facevalue.arrays import Floats, Pixels
from facevalue.faces.align import portrait_region
from facevalue.imaging.photo import Photo
from facevalue.runtime import Session
from facevalue_exporter.manifest import Crop


def crop_face(photo: Photo, landmarks: Floats, crop: Crop) -> Pixels:
    to_photo = portrait_region(landmarks, crop.framing).to_photo(crop.size)
    return photo.sample(to_photo, (crop.size, crop.size), smooth=True)


class FaceEncoder:
    """One core per run is fastest under load; a request that is alone gets all of them."""

    def __init__(self, model: Path | bytes, crop: Crop, threads: int = 1) -> None:
        self._crop = crop
        self._one_core = Session(model)
        self._all_cores = Session(model, threads) if threads > 1 else self._one_core

    def crop(self, photo: Photo, landmarks: Floats) -> Pixels:
        return crop_face(photo, landmarks, self._crop)

    def embed(self, crop: Pixels, *, alone: bool = False) -> Floats:
        session = self._all_cores if alone else self._one_core
        # Rounded here to what the cache holds, so cached and fresh answers are identical.
        return session.run(pixels=crop)[0].astype(np.float16)
