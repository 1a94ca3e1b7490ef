"""The public data sets, read as their makers publish them."""

import re
from pathlib import Path

import pandas as pd

from facevalue_models.data.ratings import Study, on_100
from facevalue_models.errors import DataError

_3DSK_TRAITS = {"trust": "trustworthy", "dom": "dominant", "att": "attractive", "health": "healthy"}


def required(path: Path) -> Path:
    if not path.exists():
        raise DataError(f"{path} is missing. docs/training.md says where to get each data set.")
    return path


def read_omi(folder: Path) -> Study:
    photos = sorted(required(folder / "images").glob("*.jpg"), key=lambda path: int(path.stem))
    places = {int(path.stem): place for place, path in enumerate(photos)}
    table = pd.read_csv(required(folder / "attribute_ratings.zip"))
    table = table[table["stimulus"].isin(places)]
    ratings = pd.DataFrame(
        {
            "face": table["stimulus"].map(places),
            "trait": table["attribute"],
            "rating": table["rating"],
        }
    )
    people = [path.stem for path in photos]
    return Study("omi", photos, people, ["omi"] * len(photos), ratings.reset_index(drop=True))


def read_london(folder: Path) -> Study:
    """The neutral photos, which are the ones that were rated."""
    photos = sorted(required(folder / "neutral_front").glob("*.jpg"))
    people = [f"X{path.name[:3]}" for path in photos]
    wide = pd.read_csv(required(folder / "london_faces_ratings.csv"))
    wide = wide.rename(columns={"rater_sex": "gender", "rater_age": "age"})
    ratings = wide.melt(["gender", "age"], people, "person", "rating", ignore_index=False)
    ratings = ratings.dropna(subset="rating").reset_index(names="rater")
    ratings = ratings.assign(
        face=ratings.pop("person").map({person: place for place, person in enumerate(people)}),
        trait="attractive",
        rating=on_100(ratings["rating"], 1, 7),
    )
    return Study("london", photos, people, ["london"] * len(photos), ratings)


def london_smiling(folder: Path) -> list[Path]:
    """In the order of `read_london`'s photos."""
    return sorted(required(folder / "smiling_front").glob("*.jpg"))


def london_sitters(folder: Path) -> pd.DataFrame:
    return pd.read_csv(required(folder / "london_faces_info.csv"), index_col="face_id")


def read_3dsk(folder: Path) -> Study:
    """Without `sexdim`, which means one thing for men's faces and the opposite for women's."""
    table = pd.read_csv(required(folder / "raw_3dsk_info.csv"))
    photos = sorted(folder.glob("*male/*.jpg"))
    places = {path.stem: place for place, path in enumerate(photos)}
    table = table[table["trait"].isin(_3DSK_TRAITS) & table["face_id"].isin(places)]
    ratings = pd.DataFrame(
        {
            "face": table["face_id"].map(places),
            "trait": table["trait"].map(_3DSK_TRAITS),
            "rating": on_100(table["rating"], 1, 7),
            "rater": table["rater_id"],
            "gender": table["rater_gender"],
            "age": table["rater_age"],
        }
    )
    groups = [f"3dsk-{path.parent.name}" for path in photos]
    return Study("3dsk", photos, list(places), groups, ratings)


def read_psa(folder: Path) -> pd.DataFrame:
    """Mean ratings on 0-100, indexed by region and face."""
    table = pd.read_csv(required(folder / "psa001_agg.csv"), index_col=["region", "stim_id"])
    return table.apply(on_100, args=(1, 9))


def read_pointing(folder: Path) -> pd.DataFrame:
    """`path`, `person`, and `tilt` and `pan` in degrees."""
    rows = [
        (path, found[1], int(found[2]), int(found[3]))
        for path in sorted(required(folder).rglob("*.jpg"))
        if (found := re.fullmatch(r"personn?e?(\d\d)\d+([+-]\d+)([+-]\d+)", path.stem))
    ]
    return pd.DataFrame(rows, columns=["path", "person", "tilt", "pan"])
