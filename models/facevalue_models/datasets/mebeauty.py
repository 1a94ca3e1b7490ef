"""MEBeauty (Lebedeva, Guo and Ying 2021): everyday portraits, with mean attractiveness."""

import re
from itertools import pairwise
from pathlib import Path

import pandas as pd

from facevalue_models.datasets.study import Study, on_100
from facevalue_models.errors import required

# Pixabay numbers its uploads in order, so one sitting's photos have numbers this close.
_SAME_UPLOAD = 1000
# It has more faces than the other sets together, and in full it costs them accuracy.
_WEIGHT = 0.3


def read(folder: Path) -> Study:
    """Its training part. It gives each photo's mean, which stands here as a single rating."""
    lines = required(folder / "scores" / "train_2022.txt").read_text("utf-8").splitlines()
    means = {
        folder.joinpath("original_images", *name.strip('"').split("/")[-3:]): float(mean)
        for name, mean in (line.rsplit(maxsplit=1) for line in lines if line.strip())
    }
    photos = sorted(path for path in means if path.exists())
    rating = on_100(pd.Series([means[path] for path in photos]), 1, 10)
    ratings = pd.DataFrame({"face": range(len(photos)), "trait": "attractive", "rating": rating})
    groups = ["mebeauty"] * len(photos)
    return Study(
        "mebeauty", photos, _sittings(photos), groups, ratings, posed=False, weight=_WEIGHT
    )


def _sittings(photos: list[Path]) -> list[str]:
    """The set names nobody, so photos from one photographer or upload count as one person."""
    names = {path: str(path.parent.name + path.stem) for path in photos}
    uploads = []
    for path in photos:
        if (found := re.fullmatch(r"(.+)-[\w-]{11}-unsplash.*", path.stem)) or (
            found := re.fullmatch(r"pexels-(.+)-\d+.*", path.stem)
        ):
            names[path] = found[1]
        elif found := re.fullmatch(r".+-(\d+)_\d+.*", path.stem):
            uploads.append((path.parent, int(found[1]), path))
    uploads.sort()
    for (group, number, path), (next_group, next_number, next_path) in pairwise(uploads):
        if group == next_group and next_number - number < _SAME_UPLOAD:
            names[next_path] = names[path]
    return list(names.values())
