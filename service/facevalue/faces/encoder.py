"""Aligned crops to face embeddings."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from facevalue.arrays import Floats, Pixels
from facevalue.bundle.manifest import Crop
from facevalue.faces.align import portrait_region
from facevalue.imaging.photo import Photo
from facevalue.runtime import Session


def crop_face(photo: Photo, landmarks: Floats, crop: Crop) -> Pixels:
    to_photo = portrait_region(landmarks, crop.framing).to_photo(crop.size)
    return photo.sample(to_photo, (crop.size, crop.size), smooth=True)


def embed_with(network: Session, crop: Pixels) -> Floats:
    # Rounded here to what the cache holds, so cached and fresh answers are identical.
    return np.concatenate(network.run(pixels=crop)).astype(np.float16)


class FaceEncoder:
    """One core per run is fastest under load; a request that is alone gets all of them."""

    def __init__(self, models: Sequence[Path | bytes], crop: Crop, threads: int = 1) -> None:
        self._crop = crop
        self.networks = [Session(each) for each in models]
        self._on_all_cores = (
            [Session(each, threads) for each in models] if threads > 1 else self.networks
        )
        self._working: set[int] = set()

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Counts this thread's request as under way, between its encodings too."""
        self._working.add(threading.get_ident())
        try:
            yield
        finally:
            self._working.discard(threading.get_ident())

    def crop(self, photo: Photo, landmarks: Floats) -> Pixels:
        return crop_face(photo, landmarks, self._crop)

    def embed(self, crop: Pixels, *, alone: bool = False) -> Floats:
        alone |= self._working == {threading.get_ident()}
        networks = self._on_all_cores if alone else self.networks
        return np.concatenate([embed_with(each, crop) for each in networks])
