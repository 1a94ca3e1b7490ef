"""Each group's highest and lowest faces, so that the analyst can look at what was scored."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from PIL import Image
from tqdm import tqdm

from facevalue.errors import FaceValueError
from facevalue.files.listing import location_of
from facevalue.files.reading import read_location
from facevalue.imaging.photo import Photo
from facevalue.limits import MAX_IMAGE_BYTES
from facevalue.report.sample import Outcome, Sample

_FACES_AT_EACH_END = 3
_THUMBNAIL_PX = 112
_BOXES_ACROSS = 1.6


@dataclass(frozen=True)
class Example:
    row: int
    path: str
    value: float


def extremes(
    rows: pd.DataFrame, sample: Sample, labels: list[str], outcome: Outcome
) -> dict[str, tuple[list[Example], list[Example]]]:
    """Each end has its most extreme face first."""
    sample, found = sample.with_values(outcome.values), {}
    for code, label in enumerate(labels):
        if len(its := sample.rows[sample.group == code]):
            ranked = its[np.argsort(-outcome.values[its])].tolist()
            highest = ranked[: min(_FACES_AT_EACH_END, (len(ranked) + 1) // 2)]
            lowest = ranked[: -min(_FACES_AT_EACH_END, len(ranked) // 2) - 1 : -1]
            high, low = (
                [Example(row, rows["path"].iat[row], outcome.values[row]) for row in end]
                for end in (highest, lowest)
            )
            found[label] = high, low
    return found


def thumbnails(rows: pd.DataFrame, examples: Iterable[Example]) -> dict[int, str | None]:
    """JPEGs in base64, by row. None where the file can no longer be read."""
    by_file = defaultdict[tuple[int, int], list[int]](list)
    for row in dict.fromkeys(each.row for each in examples):
        by_file[rows["file"].iat[row], int(np.nan_to_num(rows["rotation"].iat[row]))].append(row)
    found: dict[int, str | None] = {}
    for (_, rotation), its in tqdm(by_file.items(), "Thumbnails", disable=None, leave=False):
        path, source = rows[["path", "source"]].iloc[its[0]].fillna("")
        try:
            data = read_location(location_of(path, source), MAX_IMAGE_BYTES)
            photo = Photo(data, rotation // 90)
            found |= {row: _thumbnail(photo, rows.iloc[row]) for row in its}
        except (OSError, FaceValueError):
            found |= dict.fromkeys(its)
    return found


def _thumbnail(photo: Photo, face: pd.Series) -> str | None:
    x, y, width, height = face[["box_x", "box_y", "box_width", "box_height"]].to_numpy(float)
    scored_at = face[["image_width", "image_height"]].dropna().tolist()
    if np.isnan(x + y + width + height) or scored_at not in ([], list(photo.size)):
        return None  # the box would not be on this picture's face
    side = max(width, height) * _BOXES_ACROSS
    step = side / _THUMBNAIL_PX
    to_photo = np.array([[step, 0, x + (width - side) / 2], [0, step, y + (height - side) / 2]])
    file = io.BytesIO()
    pixels = photo.sample(to_photo, (_THUMBNAIL_PX, _THUMBNAIL_PX), smooth=True)
    Image.fromarray(pixels).save(file, "JPEG", quality=80)
    return base64.b64encode(file.getvalue()).decode()
