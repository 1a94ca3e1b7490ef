"""The distance warp beside renders of a real head, and the sweep beside the warps it stands for."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.procrustes import aligned
from facevalue.imaging.inputs import ImageInput
from facevalue.predictor import Predictor
from facevalue.schema import Impression
from facevalue_models import parallel
from facevalue_models.datasets.rated import read_study
from facevalue_models.markdown import table
from facevalue_models.simulation.head_models import Scan
from facevalue_models.simulation.raster import Shot

Known = Literal["distance", "lens", "nothing"]

_KNOWN: tuple[Known, ...] = ("distance", "lens", "nothing")
_MOVES = ((0.3, 1.35), (0.45, 1.35), (1.35, 0.45))
# Pitch and yaw. The landmarks are noisy, so the straight view is followed by a mean of others.
_POSES = {
    "straight": [(0, 0)],
    "yaw 20": [(0, 20)],
    "4 more": [(6, -8), (-6, 8), (4, 12), (0, -20)],
}
_SWEPT_FACES = 30


def distance_warp_tables(predictor: Predictor, data: Path) -> str:
    scan = Scan.load(data / "heads")
    rows = [
        [
            f"{start} m to {end} m, {name}",
            *np.mean([share_removed(predictor, scan, start, end, each) for each in poses], axis=0),
        ]
        for start, end in _MOVES
        for name, poses in _POSES.items()
    ]
    header = ["renders of the scan", *(f"{each} known" for each in _KNOWN)]
    title = "Distance warp: landmark difference removed"
    return table(title, header, rows) + _sweep_table(predictor, data)


def share_removed(
    predictor: Predictor,
    scan: Scan,
    start: float,
    end: float,
    pose: tuple[int, int],
    known: tuple[Known, ...] = _KNOWN,
) -> list[float]:
    """Of the mean distance between the two renders' landmarks, for each thing that is known."""
    shots = [Shot(metres, *pose, size=640, px_per_metre=1500) for metres in (start, end)]
    source, target = scan.photograph(shots[0]), _landmarks(predictor, scan.photograph(shots[1]))
    target -= target.mean(axis=0)

    def gap(image: ImageInput) -> float:
        apart = aligned(_landmarks(predictor, image), target) - target
        return float(np.linalg.norm(apart, axis=1).mean())

    def warped(given: Known) -> bytes:
        from_m = start if given == "distance" else None
        warp = predictor.predict(
            source,
            warp={"distance_m": end, "from_distance_m": from_m, "format": "png"},
            focal_length_35mm=shots[0].focal_length_35mm if given == "lens" else None,
        ).warp
        assert warp
        return warp.image

    return [1 - gap(warped(each)) / gap(source) for each in known]


def _landmarks(predictor: Predictor, image: ImageInput) -> Floats:
    points = predictor.predict(image, include=["landmarks"]).faces[0].landmarks or []
    return np.array([[each.x, each.y] for each in points])


def _sweep_table(predictor: Predictor, data: Path) -> str:
    def scores(impressions: list[Impression]) -> Floats:
        return np.array([each.score for each in impressions], float)

    def compared(photo: Path) -> tuple[Floats, Floats, bool]:
        sweep = predictor.predict(photo, include=["distance_sweep"]).faces[0].distance_sweep
        assert sweep
        swept, warped = [], []
        for point in sweep.points[::2]:
            warp = predictor.predict(photo, warp={"distance_m": point.distance_m}).warp
            assert warp
            swept.append(scores(point.impressions))
            warped.append(scores(warp.impressions))
        return np.array(swept), np.array(warped), sweep.best_distance_m is not None

    rows: list[list[Any]] = []
    for name in ("london", "mebeauty"):
        every = read_study(data, name).photos
        photos = [
            each
            for each in every[:: len(every) // _SWEPT_FACES]
            if predictor.predict(each, include=["landmarks"]).faces[0].landmarks
        ]
        swept, warped, named = map(
            np.array, zip(*parallel.each(compared, photos, "Sweeping"), strict=True)
        )
        gain = np.nanmean(warped[:, 2, 0] - warped[:, 0, 0])
        apart = np.nanmean(abs(swept - warped))
        rows.append([name, len(photos), f"{apart:.1f}", named.mean(), f"{gain:+.1f}"])
    header = ["photos", "faces", "points from a full warp", "best named", "trust, 0.3 m to 1.35 m"]
    return table("Distance sweep", header, rows)
