"""Real faces at known distances and angles, made by draping and photographing them again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from facevalue.arrays import Floats, Indices
from facevalue.imaging.photo import Photo
from facevalue_models.features import Extractor
from facevalue_models.simulation.distractions import as_jpeg, distracted
from facevalue_models.simulation.draping import drape, drape_on_landmarks, landmark_vertices, solid
from facevalue_models.simulation.head_models import IctHeads
from facevalue_models.simulation.raster import Shot
from facevalue_models.simulation.sightings import sightings

# Hardly a photo is taken from nearer, and there a drape's seams would outweigh its perspective.
NEAREST_M, FURTHEST_M = 0.2, 5.0
# Ways to give a photo depth. Each has artefacts that the others lack.
ON_HEAD, ON_LANDMARKS, SOLID = METHODS = range(3)
_SHOTS = 12


@dataclass(frozen=True)
class Renders:
    """A row per simulated photo."""

    plain_landmarks: Floats
    landmarks: Floats  # after distractions, like the embeddings
    rough_landmarks: Floats
    embeddings: Floats
    source: Indices  # which photo it was made from
    shot: Indices  # a source's first is far and straight on
    method: Indices
    nearness: Floats  # true 1/distance
    angles: Floats  # degrees of pitch and yaw added to the source's pose


def simulate(
    photos: Sequence[Path], from_m: float, heads: IctHeads, extractor: Extractor
) -> Renders:
    """`from_m` is the distance at which the photos are assumed to have been taken."""
    finder = extractor.networks.finder
    under = landmark_vertices(heads, finder)

    def make(
        data: bytes, random: np.random.Generator
    ) -> Iterator[tuple[bytes, Mapping[str, ArrayLike]]]:
        photo = Photo(data)
        landmarks, head = finder.find(photo)[0].landmarks, heads.person(random)
        on_head = drape(photo, landmarks, from_m, head, heads.triangles, under)
        on_landmarks = drape_on_landmarks(photo, landmarks, from_m, head[under])
        subjects = (on_head, on_landmarks, solid(on_head, heads.triangles, under))
        for number in range(_SHOTS):
            method = number % len(METHODS)
            # Landmarks have no sides to the head, so they bear less turning.
            turning = 0.5 if method == ON_LANDMARKS else 1
            shot = _random_shot(random, turning) if number else Shot(FURTHEST_M)
            picture = Image.fromarray(subjects[method].photograph(shot))
            if faces := finder.find(Photo(as_jpeg(picture, int(random.integers(60, 96))))):
                plain = faces[0].landmarks
                labels: dict[str, ArrayLike] = {
                    "plain_landmarks": plain,
                    "shot": number,
                    "method": method,
                    "nearness": 1 / shot.metres,
                    "angles": (shot.pitch, shot.yaw),
                }
                yield as_jpeg(distracted(picture, plain, random)), labels

    return Renders(**sightings(photos, make, f"Simulating from {from_m} m", extractor))


def _random_shot(random: np.random.Generator, turning: float) -> Shot:
    metres = 1 / random.uniform(1 / FURTHEST_M, 1 / NEAREST_M)
    # Only a near camera has a lens wide enough to put the face far off its axis.
    across, down = random.normal(0, 7 * min(1, 1 / metres), 2)
    pitch, yaw = turning * random.normal(0, [8, 10])
    return Shot(metres, pitch, yaw, (down, across))
