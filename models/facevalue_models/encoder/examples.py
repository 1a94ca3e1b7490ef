"""The faces that the student is taught on, with the teacher's embedding of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import skimage.data
from PIL import Image

from facevalue.arrays import Floats, Indices, Pixels
from facevalue.bundle.manifest import Crop
from facevalue.faces.encoder import crop_face
from facevalue.faces.region import Region
from facevalue.imaging.encode import encode_plain
from facevalue.imaging.photo import Photo
from facevalue_models import augment, disk_cache, parallel
from facevalue_models.datasets import london, omi
from facevalue_models.datasets.fairface import read_fairface
from facevalue_models.datasets.held_out import is_held_out
from facevalue_models.datasets.rated import RATED_SETS, read_study
from facevalue_models.encoder.blended_examples import Blender
from facevalue_models.features import Extractor
from facevalue_models.simulation.alterations import ALTERATIONS
from facevalue_models.simulation.draping import drape, landmark_vertices
from facevalue_models.simulation.head_models import IctHeads
from facevalue_models.simulation.raster import Shot

# Portraits are kept this much wider than the crop, so that training can move the crop about.
MARGIN = 8 / 7
_COPIES_AN_ALTERATION = 260
_DISTANCE_COPIES = 250
_NON_FACES = 200
_BLENDS = 9000
_CLUTTER = ("coffee", "rocket", "clock", "coins", "grass", "gravel", "moon", "text")
_ASSUMED_M = 1.5
_NEAR_M = (0.2, 1.0)
_EDITED_EVERY = 4  # of near duplicates, only every so many go through the whole teacher

# Gives the file to teach in place of a photo's own, from that and its landmarks.
_Copy = Callable[[bytes, Floats, np.random.Generator], Image.Image]


@dataclass(frozen=True)
class Examples:
    """A row per example. `table` has its `set`, and the `path` of the photo that it is made from.
    Those of the set `altered` should score as that photo does."""

    table: pd.DataFrame
    portraits: Pixels
    # The teacher's slow networks see only some faces. For the others their part is NaN.
    embeddings: Floats


def gather_examples(data: Path, teacher: Extractor, crop: Crop) -> Examples:
    photos = _photos(data)
    photos = photos[~is_held_out(photos["set"], photos["person"])]
    framed = photos[photos["set"].isin(["omi", "london", "3dsk", "mebeauty"])]
    batches: list[tuple[str, pd.DataFrame, _Copy | None]] = [
        (str(name), rows, None) for name, rows in photos.groupby("set")
    ]
    for seed, (name, alteration) in enumerate(ALTERATIONS.items()):
        rows = framed.sample(_COPIES_AN_ALTERATION, random_state=seed)
        rows = rows.assign(set="altered", whole_teacher=False)
        batches.append((name, rows, partial(_altered, alteration)))
    heads = IctHeads.load(data / "heads")
    closer = partial(_from_closer, heads, landmark_vertices(heads, teacher.networks.finder))
    rows = framed.sample(_DISTANCE_COPIES, random_state=len(ALTERATIONS))
    batches.append(("close-ups", rows.assign(set="close-ups"), closer))

    made = [_examples_of(rows, copy, teacher, crop, name) for name, rows, copy in batches]
    made += [_non_faces(teacher, crop), _blends(Blender(photos, teacher, MARGIN), teacher, crop)]
    return Examples(
        pd.concat([each.table for each in made], ignore_index=True),
        np.concatenate([each.portraits for each in made]),
        np.concatenate([each.embeddings for each in made]),
    )


def _photos(data: Path) -> pd.DataFrame:
    def listed(
        name: str, paths: Sequence[Path], people: Sequence[str], whole: object
    ) -> pd.DataFrame:
        return pd.DataFrame({"set": name, "path": paths, "person": people, "whole_teacher": whole})

    studies = {name: read_study(data, name) for name in RATED_SETS}
    edited = [each for each in omi.edited_faces(data / "omi") if not each.stem.endswith("_1")]
    sometimes = np.arange(len(edited)) // 2 % _EDITED_EVERY == 0
    unrated = list(read_fairface(data / "fairface").query("not test")["path"])
    tables = [listed(name, each.photos, each.people, True) for name, each in studies.items()]
    tables += [
        listed("london", london.smiling_photos(data / "london"), studies["london"].people, True),
        listed("edited", edited, [each.stem.split("_")[0] for each in edited], sometimes),
        listed("fairface", unrated, [each.stem for each in unrated], False),
    ]
    return pd.concat(tables).drop_duplicates("path")


def _examples_of(
    rows: pd.DataFrame, copy: _Copy | None, teacher: Extractor, crop: Crop, title: str
) -> Examples:
    wider = Crop(round(crop.size * MARGIN), crop.framing * MARGIN)
    jobs = list(zip(rows["path"], rows["whole_teacher"], strict=True))

    def example(number: int) -> tuple[int, Pixels, Floats] | None:
        path, whole_teacher = jobs[number]
        photo = Photo(path.read_bytes())
        if not (faces := teacher.networks.finder.find(photo)):
            return None
        landmarks = faces[0].landmarks
        if copy:
            picture = copy(photo.data, landmarks, np.random.default_rng(number))
            photo = Photo(encode_plain(picture))
            # An altered face that is no longer found is still where it was.
            if faces := teacher.networks.finder.find(photo):
                landmarks = faces[0].landmarks
            elif whole_teacher:
                return None
        seen = teacher.networks.encoder.crop(photo, landmarks)
        networks = len(teacher.networks.encoder.networks) if whole_teacher else 1
        return number, crop_face(photo, landmarks, wider), _embedding(teacher, seen, networks)

    def compute() -> disk_cache.Arrays:
        found = filter(None, parallel.each(example, range(len(jobs)), f"Labelling {title}"))
        columns = map(np.array, zip(*found, strict=True))
        return dict(zip(("rows", "portraits", "embeddings"), columns, strict=True))

    key = (disk_cache.code_version(_examples_of), teacher.version, wider, title, jobs)
    made = disk_cache.cached(key, compute)
    return Examples(rows.iloc[made["rows"]], made["portraits"], made["embeddings"])


def _blends(blender: Blender, teacher: Extractor, crop: Crop) -> Examples:
    wider = round(crop.size * MARGIN)

    def example(number: int) -> tuple[Pixels, Floats]:
        portrait = blender(number)
        edge = (len(portrait) - teacher.crop.size) // 2
        seen = np.ascontiguousarray(portrait[edge:-edge, edge:-edge])
        small = cv2.resize(portrait, (wider, wider), interpolation=cv2.INTER_AREA)
        return np.asarray(small), _embedding(teacher, seen, 1)

    made = parallel.each(example, range(_BLENDS), "Labelling blends")
    table = pd.DataFrame({"set": "blends"}, range(_BLENDS))
    return Examples(table, *map(np.array, zip(*made, strict=True)))


def _non_faces(teacher: Extractor, crop: Crop) -> Examples:
    """What a detector may take for a face, so that the embedding can tell: a cat, and clutter."""
    cat, others = skimage.data.chelsea(), [getattr(skimage.data, each)() for each in _CLUTTER]
    photos = [Photo(encode_plain(Image.fromarray(each))) for each in (cat, *others)]
    random, wider = np.random.default_rng(0), round(crop.size * MARGIN)
    portraits, embeddings = [], []
    for number in range(_NON_FACES):
        photo = photos[number % 2 * random.integers(1, len(photos))]
        centre, side = (
            random.uniform(0.35, 0.6, 2) * photo.size,
            random.uniform(0.4, 1.4) * min(photo.size),
        )
        angle = random.normal(0, 0.3)
        seen, portrait = (
            photo.sample(
                Region(centre, side * margin, angle).to_photo(size), (size, size), smooth=True
            )
            for margin, size in ((1, teacher.crop.size), (MARGIN, wider))
        )
        portraits.append(portrait)
        embeddings.append(_embedding(teacher, seen, 1))
    table = pd.DataFrame({"set": "non-faces"}, range(_NON_FACES))
    return Examples(table, np.array(portraits), np.array(embeddings))


def _embedding(teacher: Extractor, crop: Pixels, networks: int) -> Floats:
    known = np.concatenate([teacher.embed(crop, each) for each in range(networks)])
    return np.pad(known, (0, teacher.width - len(known)), constant_values=np.nan)


def _altered(
    alteration: Callable[[Image.Image, Floats, np.random.Generator], Image.Image],
    data: bytes,
    landmarks: Floats,
    random: np.random.Generator,
) -> Image.Image:
    return alteration(augment.picture_of(data), landmarks, random)


def _from_closer(
    heads: IctHeads, under: Indices, data: bytes, landmarks: Floats, random: np.random.Generator
) -> Image.Image:
    head = drape(Photo(data), landmarks, _ASSUMED_M, heads.person(random), heads.triangles, under)
    metres = float(np.exp(random.uniform(*np.log(_NEAR_M))))
    return Image.fromarray(head.photograph(Shot(metres, *random.normal(0, 6, 2))))
