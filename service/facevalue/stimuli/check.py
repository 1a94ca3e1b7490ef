"""The manipulation check: how each level changed each trait, face by face."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from facevalue.files.score_columns import Row
from facevalue.report.inference import mean_of
from facevalue.stimuli.design import Level

Role = Literal["wanted", "held", "other"]

# Of the amount asked for. A version that got less is counted as short.
_ENOUGH = 0.8
_DISTANCE_TOLERANCE = 0.01


class Change(NamedTuple):
    """From the original, in points, with its 95% interval."""

    level: str
    trait: str
    role: Role
    faces: int
    mean: float
    low: float | None
    high: float | None
    right_way: int | None  # faces, for a wanted trait


def changes(level: Level, rows: Sequence[Row], traits: list[str], held: list[str]) -> list[Change]:
    found = []
    for trait in traits:
        cells = (row[f"change_{trait}"] for row in rows)
        values = np.array([each for each in cells if each is not None], float)
        if not len(values):
            continue
        low, high = np.round(mean_of(values).interval(), 2) if len(values) > 1 else (None, None)
        amount = level.shifts.get(trait)
        role: Role = "wanted" if amount else "held" if trait in held else "other"
        right_way = int((values * amount > 0).sum()) if amount else None
        mean = round(float(values.mean()), 2)
        found.append(Change(level.name, trait, role, len(values), mean, low, high, right_way))
    return found


def shortfall(level: Level, shifts: dict[str, float], metres: float | None) -> str | None:
    """What was reached, in words, if it is clearly less than the level."""
    parts = [
        f"{trait} {shifts[trait]:+.1f}"
        for trait, amount in level.shifts.items()
        if amount and trait in shifts and shifts[trait] / amount < _ENOUGH
    ]
    if level.distance_m and metres and abs(metres - level.distance_m) > _DISTANCE_TOLERANCE:
        parts.append(f"{metres:.2f} m")
    return f"reached {', '.join(parts)}" if parts else None
