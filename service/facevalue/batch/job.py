"""What a run asks of every file, and the table that results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from facevalue.schema import Demographics, Options

Cell: TypeAlias = str | float | int | None
Row: TypeAlias = dict[str, Cell]
Columns: TypeAlias = dict[str, type]

_LEADING: Columns = {"path": str, "face": int, "audience": str, "error": str}
_MEASURES: Columns = {
    **dict.fromkeys(("distance_m", "distance_low_m", "distance_high_m"), float),
    **dict.fromkeys(("distance_method", "distance_zone"), str),
    **dict.fromkeys(("pitch", "yaw", "roll", "confidence"), float),
    **dict.fromkeys(("box_x", "box_y", "box_width", "box_height", "rotation", "faces_found"), int),
    **dict.fromkeys(("error_detail", "source", "model_version"), str),
}
_PER_TRAIT: Columns = {"score": float, "low": float, "high": float, "percentile": int}


@dataclass(frozen=True)
class Job:
    options: Options
    audiences: dict[str, Demographics] = field(default_factory=lambda: {"": {}})
    warp_dir: str | None = None
    model_dir: str | None = None  # as the workers see it
    encoder: str | None = None


def own_columns(job: Job, traits: Sequence[str]) -> Columns:
    scores = {f"{part}_{trait}": kind for trait in traits for part, kind in _PER_TRAIT.items()}
    warped = {"warped_path": str, **{f"warped_score_{trait}": float for trait in traits}}
    return _LEADING | scores | (warped if job.warp_dir else {}) | _MEASURES


def passed_through(name: str, own: Columns) -> str:
    """A manifest's column keeps its name, unless that would read as one of ours."""
    return f"manifest_{name}" if name in own or name.startswith("score_") else name


def is_own_column(name: str) -> bool:
    prefixes = (*(f"{part}_" for part in _PER_TRAIT), "warped_")
    return name in _LEADING or name in _MEASURES or name.startswith(prefixes)
