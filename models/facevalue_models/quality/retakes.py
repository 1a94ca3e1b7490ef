"""Learns what each cue of a photo does to the embedding, from pairs of photos of one person.

It uses London and Pointing'04 and no ratings, so the result may go into any bundle.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from facevalue.arrays import Floats
from facevalue.bundle.shipped import shipped_bundle
from facevalue.errors import NoFaceError
from facevalue.files.arrays import save_arrays
from facevalue.imaging.encode import encode_plain
from facevalue.pipeline.cues import CUES, nearness, off_level
from facevalue.pipeline.ranking import Entry
from facevalue.pipeline.retakes import RETAKES_FILE, Seen
from facevalue.predictor import Predictor
from facevalue.settings import Settings
from facevalue_models import augment, parallel
from facevalue_models.datasets.pointing import read_pointing
from facevalue_models.quality.photos import studio_photos
from facevalue_models.simulation.alterations import ALTERATIONS

_EDITED_PHOTOS = 24
_STUDIO_M, _SELFIE_M = 2.0, 0.35
# Tilt and pan.
_POSES = {
    "turned": [(0, -30), (0, 30)],
    "from_below": [(15, 0), (30, 0)],
    "from_above": [(-15, 0), (-30, 0)],
}
# On average. The estimates of these would be rough, and are fitted to non-commercial photos.
_KNOWN_AMOUNTS = {"near": nearness(_SELFIE_M)} | {
    cue: fmean(off_level(abs(tilt + pan)) for tilt, pan in poses) for cue, poses in _POSES.items()
}
_DRAWN = {"shut_eyes": "eyes_closed", "sunglasses": "sunglasses", "glare": "overexposed"}


class Pair(NamedTuple):
    """One person, without the cue and with it."""

    cue: str
    before: Seen
    after: Seen

    @property
    def amount(self) -> float | None:
        if self.cue in _KNOWN_AMOUNTS:
            return _KNOWN_AMOUNTS[self.cue]
        before, after = (CUES[self.cue].amount(each.face) for each in (self.before, self.after))
        return None if before is None or after is None else after - before


def train_retakes(data: Path, encoder: str, out: Path) -> None:
    settings = Settings(model_dir=shipped_bundle(encoder), threads=1, redis_url=None)
    with Predictor(settings) as predictor:
        pairs = studio_pairs(predictor, data, held_out=False) + pose_pairs(predictor, data)
    save_arrays(out / RETAKES_FILE, {cue: _change(cue, pairs) for cue in CUES}, np.float16)


def _change(cue: str, pairs: Sequence[Pair]) -> Floats:
    """A ratio of means, which unlike a regression is not flattened by noise in the measure."""
    own = [each for each in pairs if each.cue == cue and each.amount is not None]
    moved = sum(each.after.embedding.astype(float) - each.before.embedding for each in own)
    return np.asarray(moved / sum(each.amount or 0 for each in own))


def studio_pairs(predictor: Predictor, data: Path, *, held_out: bool) -> list[Pair]:
    """Real smiles, and edited copies for the other cues."""
    photos = studio_photos(data, held_out=held_out)
    neutral, smiling = (list(photos.loc[photos["smiling"] == each, "path"]) for each in (0, 1))
    work = [
        partial(_pairs, predictor, before.read_bytes(), [("smile", after.read_bytes())])
        for before, after in zip(neutral, smiling, strict=True)
    ]
    edited = neutral[: _EDITED_PHOTOS // 2] + smiling[-_EDITED_PHOTOS // 2 :]
    work += [partial(_edited_pairs, predictor, path, seed) for seed, path in enumerate(edited)]
    return _gathered(work, "Retakes")


def pose_pairs(predictor: Predictor, data: Path) -> list[Pair]:
    work = []
    for _, own in read_pointing(data / "pointing04").groupby("person"):
        paths = dict(zip(zip(own["tilt"], own["pan"], strict=True), own["path"], strict=True))
        posed = [(cue, paths[each].read_bytes()) for cue in _POSES for each in _POSES[cue]]
        work.append(partial(_pairs, predictor, paths[0, 0].read_bytes(), posed))
    return _gathered(work, "Poses")


def _gathered(work: Sequence[Callable[[], list[Pair]]], title: str) -> list[Pair]:
    return [pair for pairs in parallel.each(lambda do: do(), work, title) for pair in pairs]


def _edited_pairs(predictor: Predictor, path: Path, seed: int) -> list[Pair]:
    original, random = path.read_bytes(), np.random.default_rng(seed)
    picture = augment.picture_of(original)
    face = predictor.predict(original, include=["landmarks"]).faces[0]
    landmarks = np.array([(each.x, each.y, each.z) for each in face.landmarks or ()], "f4")
    side = face.box.height
    edits: dict[str, Image.Image] = {
        "dark": ImageEnhance.Brightness(picture).enhance(random.uniform(0.2, 0.45)),
        "soft": picture.filter(ImageFilter.GaussianBlur(side * random.uniform(0.008, 0.02))),
        "small": augment.scaled(picture, random.uniform(36, 64) / side),
    } | {cue: ALTERATIONS[name](picture, landmarks, random) for cue, name in _DRAWN.items()}
    nearer = {"from_distance_m": _STUDIO_M, "distance_m": _SELFIE_M}
    warp = predictor.predict(original, warp=nearer).warp
    assert warp
    copies = [(cue, encode_plain(each)) for cue, each in edits.items()]
    return _pairs(predictor, original, [*copies, ("near", warp.image)])


def _pairs(predictor: Predictor, original: bytes, copies: list[tuple[str, bytes]]) -> list[Pair]:
    def seen(image: bytes) -> Seen | None:
        try:
            return Entry.of(predictor.predict(image, max_faces=1, include=["embedding"])).seen
        except NoFaceError:
            return None

    before = seen(original)
    return [Pair(cue, before, after) for cue, image in copies if before and (after := seen(image))]
