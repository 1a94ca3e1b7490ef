"""Distance and viewing angle, on data that neither was fitted to."""

import math
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from facevalue.arrays import Floats
from facevalue.errors import NoFaceError
from facevalue.geometry.appearance import blend
from facevalue.geometry.distance import Scene, estimate_distance, perspective_of, size_of
from facevalue.geometry.lens import focal_px
from facevalue.geometry.model import GeometryModel
from facevalue.predictor import Predictor
from facevalue.schema import Distance
from facevalue_models import parallel
from facevalue_models.datasets.fairface import read_fairface
from facevalue_models.datasets.london import read_sitters
from facevalue_models.datasets.rated import read_study
from facevalue_models.errors import required
from facevalue_models.features import Extractor
from facevalue_models.folds import correlation
from facevalue_models.geometry.appearance import AppearanceFit
from facevalue_models.geometry.fit import fit_angles
from facevalue_models.geometry.sources import Sources
from facevalue_models.markdown import table
from facevalue_models.simulation.head_models import Scan
from facevalue_models.simulation.raster import Shot

_SCAN_METRES = (0.2, 0.3, 0.45, 0.7, 1.0, 1.5, 2.5, 5.0)
_PHONE_FRAME = (600, 800)
_PHONE_SHOTS = list(product((23, 26, 32, 52), (0.3, 0.45, 0.7, 1.2)))
_SMALLEST_GROUP = 5
# The standard error of a median, against that of a mean.
_MEDIAN_INEFFICIENCY = 1.25


def by_landmarks(model: GeometryModel, landmarks: Floats) -> Distance:
    """As of a photo that is cropped to the face, so that its frame says nothing."""
    model, placement = replace(model, appearance=None), model.place(landmarks)
    size = size_of(model, placement.scale)
    seen = perspective_of(model, size, model.nearness(landmarks), model.pose(placement), ())
    width, height = np.ptp(landmarks[:, :2], axis=0).astype(int).tolist()
    return estimate_distance(model, Scene((width, height), None, size, (seen,)), size)


def real_distance(model: GeometryModel, data: Path) -> dict[str, float]:
    stored = np.load(required(data / "real-distance" / "landmarks.npz"))
    true, people = stored["distance_cm"] / 100, stored["subject"]
    found = [by_landmarks(model, each) for each in stored["landmarks"]]
    metres = np.array([each.meters for each in found])
    readings = np.array([model.nearness(each) for each in stored["landmarks"]])
    pairs = [
        (a, b)
        for a, b in combinations(range(len(true)), 2)
        if people[a] == people[b] and true[a] != true[b]
    ]
    return {
        "r in 1/distance": correlation(1 / metres, 1 / true),
        "r of the reading, before the prior": correlation(readings, 1 / true),
        "one person's pairs in order": float(
            np.mean([(metres[a] - metres[b]) * (true[a] - true[b]) > 0 for a, b in pairs])
        ),
        "median relative error under 1.5 m": float(np.median(abs(metres / true - 1)[true < 1.5])),
        "covered by the interval": float(
            np.mean([each.low <= d <= each.high for each, d in zip(found, true, strict=True)])
        ),
    }


def phone_photo(scan: Scan, focal_length_35mm: float, metres: float) -> Image.Image:
    width, height = _PHONE_FRAME
    scale = focal_px(focal_length_35mm, _PHONE_FRAME) / metres
    square = Image.fromarray(scan.photograph(Shot(metres, size=height, px_per_metre=scale)))
    return square.crop(((height - width) // 2, 0, (height + width) // 2, height))


def distance_tables(predictor: Predictor, model: GeometryModel, data: Path) -> str:
    scan = Scan.load(data / "heads")
    title = "Distance from landmarks alone, on 34 real photos of 6 men"
    return (
        table(title, ["measure", "value"], real_distance(model, data).items())
        + _close_up_table(predictor, data)
        + _scan_table(predictor, scan)
        + _phone_table(predictor, scan)
        + group_tables(predictor, data)
    )


def _with_interval(distance: Distance) -> str:
    return f"{distance.meters:.2f} ({distance.low:.2f} to {distance.high:.2f})"


def _close_up_table(predictor: Predictor, data: Path) -> str:
    rows = [
        [path.stem, _with_interval(predictor.predict(path).faces[0].distance)]
        for path in sorted(required(data / "real-distance" / "zoom").glob("*.jpg"))
    ]
    return table("Four real close-ups, without EXIF", ["said to be roughly", "metres"], rows)


def _scan_table(predictor: Predictor, scan: Scan) -> str:
    rows = []
    for metres in _SCAN_METRES:
        shot = Shot(metres, size=640, px_per_metre=1500)
        picture = scan.photograph(shot)
        seen, lens = (
            predictor.predict(picture, focal_length_35mm=each).faces[0].distance
            for each in (None, shot.focal_length_35mm)
        )
        rows.append([metres, _with_interval(seen), f"{lens.meters / metres - 1:+.1%}"])
    header = ["true m", "from perspective", "error with the lens known"]
    return table(
        "Distance, on square renders of the scan, whose head is always the same size", header, rows
    )


def _phone_table(predictor: Predictor, scan: Scan) -> str:
    rows = []
    for focal, metres in _PHONE_SHOTS:
        seen = predictor.predict(phone_photo(scan, focal, metres)).faces[0].distance
        rows.append([focal, abs(math.log(seen.meters / metres)), seen.low < metres < seen.high])
    by_lens = pd.DataFrame(rows).groupby(0).agg({1: "median", 2: "mean"})
    header = ["lens, mm", "median log error", "covered"]
    title = "The scan in a phone's frame, from 0.3 to 1.2 m, without EXIF"
    return table(title, header, by_lens.itertuples())


def group_tables(predictor: Predictor, data: Path) -> str:
    fairface, london = read_fairface(data / "fairface").query("test"), read_study(data, "london")
    groups = read_sitters(data / "london")["face_eth"][london.people]
    header = ["group", "faces", "median m", "standard error of its log", "mean pitch"]
    return table(
        "Distance and pitch by group: FairFace's test photos",
        header,
        by_group(predictor, list(fairface["path"]), list(fairface["race"])).itertuples(),
    ) + table(
        "Distance and pitch by group: London, whose sitters training saw",
        header,
        by_group(predictor, london.photos, list(groups)).itertuples(),
    )


def by_group(predictor: Predictor, photos: list[Path], groups: list[str]) -> pd.DataFrame:
    def seen(path: Path) -> tuple[float, float]:
        try:
            face = predictor.predict(path, max_faces=1).faces[0]
        except NoFaceError:
            return math.nan, math.nan
        return face.distance.meters, face.pose.pitch

    faces = pd.DataFrame(parallel.each(seen, photos, "Distances"), groups, ["metres", "pitch"])
    summary = (
        faces.dropna()
        .groupby(level=0)
        .agg(
            faces=("metres", "size"),
            metres=("metres", "median"),
            error=("metres", lambda each: _MEDIAN_INEFFICIENCY * np.log(each).sem()),
            pitch=("pitch", "mean"),
        )
    )
    return summary[summary["faces"] >= _SMALLEST_GROUP]


def angle_table(
    predictor: Predictor, model: GeometryModel, extractor: Extractor, data: Path
) -> str:
    sources = Sources.load(data, extractor)
    posed, taken = sources.posed.as_taken, sources.posed.labels["view"] == 0
    raw, true = posed.raw_angles(model.template), posed.labels[["pitch", "yaw"]].to_numpy(float)
    by_shape = np.zeros_like(raw)
    for held in (posed.people == each for each in set(posed.people)):
        by_shape[held] = raw[held] * fit_angles(raw[~held], true[~held])
    served = by_shape.copy()
    served[:, 0] = blend(by_shape[:, 0], AppearanceFit(sources, model).held_out_pitch()[taken])
    scan, missed = Scan.load(data / "heads"), []
    for pitch, yaw in product((-20, -10, 0, 10, 20), (-20, 0, 20)):
        pose = predictor.predict(scan.photograph(Shot(1.5, pitch, yaw))).faces[0].pose
        missed.append([pose.pitch - pitch, pose.yaw - yaw])
    rows = [
        [
            f"Pointing'04, {len(raw)} photos, each person left out",
            *abs(served - true).mean(axis=0).tolist(),
        ],
        ["the same, from landmarks alone", *abs(by_shape - true).mean(axis=0).tolist()],
        ["renders of the scan, to 20 degrees", *np.abs(missed).mean(axis=0).tolist()],
    ]
    return table("Viewing angle: mean error in degrees", ["photos", "pitch", "yaw"], rows)
