"""Pictures made from photos, as the service sees them.

The pictures and their landmarks stay on disk whatever the encoder, so a new one only embeds them.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from facevalue.arrays import Floats
from facevalue.faces.mesh import region_around
from facevalue.faces.region import Region
from facevalue.imaging.photo import Photo
from facevalue_models import disk_cache, parallel
from facevalue_models.features import Extractor

# From a photo's bytes and a generator that they seed: image files, each with its labels.
Maker = Callable[[bytes, np.random.Generator], Iterable[tuple[bytes, Mapping[str, ArrayLike]]]]


def sightings(
    photos: Sequence[Path], make: Maker, title: str, extractor: Extractor
) -> disk_cache.Arrays:
    """A row for each picture with a face: its labels, `source`, `landmarks`, `embeddings`, and
    `rough_landmarks`, which are one fit of the mesh from a box as loose as a detector's.

    `title` must tell this maker from the others in its module.
    """
    mesh, *_ = extractor.version
    recipe = (disk_cache.code_version(sightings), disk_cache.code_version(make), title, mesh)

    def rows_of(source: int) -> list[disk_cache.Arrays]:
        data = photos[source].read_bytes()
        digest = hashlib.sha256(data).digest()
        random = np.random.default_rng(list(digest[:4]))
        kept = disk_cache.cached((recipe, digest), lambda: _found(make(data, random), extractor))
        rows: dict[int, disk_cache.Arrays] = {}
        for key, array in kept.items():
            number, name = key.split()
            rows.setdefault(int(number), {"source": np.array(source)})[name] = array
        jitter = np.random.default_rng(list(digest[4:8]))
        for row in rows.values():
            photo = Photo(row.pop("file").tobytes(), int(row.pop("turns")))
            crop = extractor.networks.encoder.crop(photo, row["landmarks"])
            row["embeddings"] = extractor.embed(crop, 0)
            row["rough_landmarks"] = extractor.mesh.fit(photo, _loose(row["landmarks"], jitter))[0]
        return [rows[number] for number in sorted(rows)]

    rows = [row for made in parallel.each(rows_of, range(len(photos)), title) for row in made]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _loose(landmarks: Floats, random: np.random.Generator) -> Region:
    box = region_around(landmarks)
    return Region(
        box.centre + random.normal(0, 0.04, 2) * box.side,
        box.side * np.exp(random.normal(0, 0.08)),
        box.angle + random.normal(0, 0.05),
    )


def _found(
    pictures: Iterable[tuple[bytes, Mapping[str, ArrayLike]]], extractor: Extractor
) -> disk_cache.Arrays:
    arrays = {}
    for number, (file, labels) in enumerate(pictures):
        if faces := extractor.networks.finder.find(photo := Photo(file)):
            row = {"file": np.frombuffer(file, np.uint8), "landmarks": faces[0].landmarks}
            for name, value in {**row, **labels, "turns": photo.turns}.items():
                arrays[f"{number} {name}"] = np.array(value, order="C")
    return arrays
