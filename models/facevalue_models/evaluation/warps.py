"""What trait warps do to the scores of people they were not tuned on, and sheets to look at."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from facevalue.arrays import Floats
from facevalue.bundle.shipped import shipped_bundle
from facevalue.errors import NoFaceError
from facevalue.predictor import Predictor
from facevalue.schema import Box, Impression
from facevalue.settings import Settings
from facevalue_models import parallel
from facevalue_models.datasets.pointing import read_pointing
from facevalue_models.datasets.rated import read_study
from facevalue_models.impressions.edit_effects import real_portraits
from facevalue_models.markdown import table

_LEVELS = (-2, -1, 1, 2)
_OTHER_TRAITS = ("dominant", "attractive", "outgoing", "smart", "age", "weight")
_TRAITS = ["trustworthy", "happy", *_OTHER_TRAITS]
_HOLDS = (["happy"], ["happy", "dominant"])
_EVERY = 3  # the other traits and the holds are tried on this fraction of the photos
_TILE, _FACES_A_SHEET, _FACES_A_KIND = 176, 12, 6
_HARD_KINDS = ["wearing-glasses", "bearded", "old"]


def warp_tables(predictor: Predictor, data: Path, out: Path) -> str:
    sets = real_portraits(data, held_out=True)
    some = [each for start, photos in enumerate(sets.values()) for each in photos[start::_EVERY]]
    other = "fast" if predictor.model().encoder in ("accurate", "best") else "accurate"
    with Predictor(Settings(model_dir=shipped_bundle(other), threads=1, redis_url=None)) as judge:
        rows = [
            [f"trustworthy: {name}", *_row(predictor, judge, photos, "trustworthy", _LEVELS)]
            for name, photos in sets.items()
        ]
        rows += [[each, *_row(predictor, judge, some, each, (-1, 1))] for each in _OTHER_TRAITS]
    contact_sheets(predictor, data, out)
    header = [
        "",
        "photos",
        "mean changes",
        "right way",
        "rising",
        f"confirmed by {other}",
        "colour",
    ]
    note = (
        "Changes are at shifts of -2, -1, 1 and 2, or of -1 and 1. Rising is the share of faces "
        "whose score rose at each level. Confirmed is the other encoder's change over this one's, "
        "at -1 and at 1. Colour is the largest change in a face's mean colour at those shifts "
        "(CIE76; about 2 is just visible). The contact sheets are warps-*.png."
    )
    return table("Trait warps", header, rows, note) + hold_table(predictor, some)


def hold_table(predictor: Predictor, photos: Sequence[Path]) -> str:
    rows = []
    for held in ([], *_HOLDS):
        tried = partial(_warped, predictor, warp={"trust_shift": 1, "hold": held})
        changes = np.array([each for _, each in parallel.each(tried, photos, "Holding")])
        drift = abs(changes[:, [_TRAITS.index(each) for each in held]]).max(axis=1, initial=0)
        kept = float((drift < changes[:, 0] / 3).mean()) if held else ""
        rows.append(
            [", ".join(held) or "nothing", *(f"{x:+.1f}" for x in changes.mean(0)[:3]), kept]
        )
    return table("Trust +1 with traits held", ["held", *_TRAITS[:3], "within a third"], rows)


def _row(
    predictor: Predictor,
    judge: Predictor,
    photos: Sequence[Path],
    trait: str,
    levels: Sequence[int],
) -> list[object]:
    column = _TRAITS.index(trait)

    def tried(photo: Path) -> list[float]:
        warps = {level: _warped(predictor, photo, {"shifts": {trait: level}}) for level in levels}
        low, middle, high = (
            _scores(judge.predict(each, traits=_TRAITS).faces[0].impressions)[column]
            for each in (warps[-1][0], photo, warps[1][0])
        )
        colours = [
            _colour(predictor, each) for each in (photo.read_bytes(), warps[-1][0], warps[1][0])
        ]
        recoloured = max(float(np.linalg.norm(each - colours[0])) for each in colours)
        return [
            *(each[1][column] for each in warps.values()),
            low - middle,
            high - middle,
            recoloured,
        ]

    results = np.array(parallel.each(tried, photos, f"Warping {trait}"))
    results = results[~np.isnan(results).any(axis=1)]
    changes, half = results[:, : len(levels)], len(levels) // 2
    means = changes.mean(axis=0)
    confirmed = results[:, -3:-1].mean(axis=0) / means[half - 1 : half + 1]
    return [
        len(results),
        ", ".join(f"{each:+.1f}" for each in means),
        float((changes * levels > 0).mean(axis=0).min()),
        float((np.diff(np.insert(changes, half, 0, axis=1)) > 0).all(axis=1).mean()),
        ", ".join(f"{each:.0%}" for each in confirmed),
        f"{results[:, -1].max():.1f}",
    ]


def _warped(predictor: Predictor, photo: Path, warp: dict[str, Any]) -> tuple[bytes, Floats]:
    """The file, and the change in each trait. An adult who is taken for a child is left out."""
    before = _scores(predictor.predict(photo, traits=_TRAITS).faces[0].impressions)
    if any(np.isnan(before[_TRAITS.index(each)]) for each in warp.get("shifts", ())):
        return photo.read_bytes(), before * np.nan
    after = predictor.predict(photo, traits=_TRAITS, warp=warp).warp
    assert after
    return after.image, _scores(after.impressions) - before


def _scores(impressions: Sequence[Impression]) -> Floats:
    return np.array([each.score for each in impressions], float)


def _colour(predictor: Predictor, image: bytes) -> Floats:
    """The mean within the face's outline, in CIELAB."""
    points = predictor.predict(image, include=["landmarks"]).faces[0].landmarks or []
    pixels = np.asarray(Image.open(io.BytesIO(image)).convert("RGB"))
    face = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(face, cv2.convexHull(np.array([[p.x, p.y] for p in points], np.int32)), [1])
    mean = np.array([[cv2.mean(pixels, face)[:3]]], np.float32) / 255
    return np.asarray(cv2.cvtColor(mean, cv2.COLOR_RGB2Lab)[0, 0])


def contact_sheets(predictor: Predictor, data: Path, out: Path) -> None:
    """Each face at a trust shift of -2, -1, 0, 1 and 2."""
    photos, levels = _varied_photos(predictor, data), sorted([0, *_LEVELS])
    for start in range(0, len(photos), _FACES_A_SHEET):
        sheet = Image.new("RGB", (2 * len(levels) * _TILE, _FACES_A_SHEET // 2 * _TILE))
        for number, photo in enumerate(photos[start : start + _FACES_A_SHEET]):
            box = predictor.predict(photo).faces[0].box
            for column, level in enumerate(levels, number % 2 * len(levels)):
                image, _ = _warped(predictor, photo, {"trust_shift": level})
                sheet.paste(_tile(image, box), (column * _TILE, number // 2 * _TILE))
        sheet.save(out / f"warps-{start // _FACES_A_SHEET}.png")


def _varied_photos(predictor: Predictor, data: Path) -> list[Path]:
    sets = real_portraits(data, held_out=True).values()
    photos = [each for start, group in enumerate(sets) for each in group[2 * start :: 7]]
    poses = read_pointing(data / "pointing04")
    turned = poses[poses["pan"].abs().between(25, 45) & (poses["tilt"].abs() <= 15)]["path"]
    photos += list(turned[:: len(turned) // _FACES_A_KIND])
    everyday = read_study(data, "mebeauty").photos[::15] + read_study(data, "omi").photos[::15]
    faces = {each: _face_of(predictor, each) for each in [*photos, *everyday]}
    for kind in range(len(_HARD_KINDS)):
        others = [each for each in everyday if each not in photos]
        photos += sorted(others, key=lambda each: -faces[each][kind])[:_FACES_A_KIND]
    return [each for each in photos if faces[each].any()]


def _face_of(predictor: Predictor, photo: Path) -> Floats:
    """How much it is of each hard kind; zeros if it cannot be warped."""
    try:
        face = predictor.predict(photo, traits=_HARD_KINDS, include=["landmarks"]).faces[0]
    except NoFaceError:
        return np.zeros(len(_HARD_KINDS))
    return _scores(face.impressions) * bool(face.landmarks)


def _tile(image: bytes, box: Box) -> Image.Image:
    x, y, reach = box.x + box.width / 2, box.y + box.height * 0.46, box.height * 0.7
    tile = Image.open(io.BytesIO(image)).crop((x - reach, y - reach, x + reach, y + reach))
    return tile.resize((_TILE, _TILE), Image.Resampling.LANCZOS)
