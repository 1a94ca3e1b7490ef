"""Landmarks of real faces at known distances, made by draping and photographing them again."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file, save_file

from facevalue.arrays import Floats, Indices
from facevalue.faces.finder import FaceFinder
from facevalue.imaging.photo import Photo
from facevalue_exporter.locations import cache_dir
from facevalue_models import augment, parallel
from facevalue_models.geometry.draping import drape, landmark_vertices, landmarks_in
from facevalue_models.geometry.heads import IctHeads
from facevalue_models.geometry.raster import Shot

NEAREST_M, FURTHEST_M = 0.12, 5.0


@dataclass(frozen=True)
class Sightings:
    """A row per simulated photo. The first two of each source are straight on: far, then near."""

    landmarks: Floats
    source: Indices  # which photo it was made from
    nearness: Floats  # true 1/distance
    turn: Floats  # radians added to the source's pose
    straight: Indices  # 1 and 2 for those first two, else 0


def simulate(
    photos: Sequence[Path], from_m: float, shots: int, heads: IctHeads, finder: FaceFinder
) -> Sightings:
    """`from_m` is the distance at which the photos are assumed to have been taken."""
    code = b"".join(
        (Path(__file__).parent / f"{name}.py").read_bytes() for name in ("draping", "simulation")
    )
    digest = hashlib.sha256(code + repr((photos, from_m, shots)).encode()).hexdigest()
    file = cache_dir() / "features" / f"sightings-{digest[:16]}.safetensors"
    if file.exists():
        return Sightings(**load_file(file))
    under = landmark_vertices(heads, finder)

    def sight(source: int) -> list[tuple[Floats, int, float, float, int]]:
        data = photos[source].read_bytes()
        random = np.random.default_rng(list(hashlib.sha256(data).digest()[:4]))
        photo = Photo(data)
        landmarks = finder.find(photo)[0].landmarks
        head = drape(photo, landmarks, from_m, heads.person(random), heads.triangles, under)
        rows = []
        for number in range(shots):
            shot = (Shot(FURTHEST_M), Shot(0.3))[number] if number < 2 else _random_shot(random)
            picture = Image.fromarray(head.photograph(shot))
            picture = augment.compressed(picture, int(random.integers(60, 96)))
            if (found := landmarks_in(finder, np.asarray(picture))) is not None:
                turn = float(np.radians(np.hypot(shot.pitch, shot.yaw)))
                rows.append((found, source, 1 / shot.metres, turn, number + 1 if number < 2 else 0))
        return rows

    rows = [row for made in parallel.each(sight, range(len(photos)), "Simulating") for row in made]
    sightings = Sightings(*(np.array(column) for column in zip(*rows, strict=True)))
    file.parent.mkdir(parents=True, exist_ok=True)
    save_file(vars(sightings), file)
    return sightings


def _random_shot(random: np.random.Generator) -> Shot:
    metres = NEAREST_M * (FURTHEST_M / NEAREST_M) ** random.random()
    # Only a near camera has a lens wide enough to put the face far off its axis.
    across, down = random.normal(0, 7 * min(1, 1 / metres), 2)
    return Shot(metres, random.normal(0, 8), random.normal(0, 10), (down, across))
