"""The set's table: a row for each picture, and one for each photo that was left out."""

from facevalue.files.score_columns import WARNING_SEPARATOR, Columns, Row
from facevalue.stimuli.check import shortfall
from facevalue.stimuli.design import Design
from facevalue.stimuli.versions import Version


def columns_of(design: Design, traits: list[str]) -> Columns:
    numbers = [f"{kind}_{trait}" for trait in design.shifts for kind in ("shift", "reached")]
    if design.distances:
        numbers += ["distance_m", "from_distance_m", "reached_distance_m"]
    numbers += [f"{kind}_{trait}" for trait in traits for kind in ("score", "change")]
    if design.crop_px:
        numbers.append("padding")
    last = ("shortfall", "warnings", "path", "error", "error_detail", "model_version")
    columns: Columns = dict.fromkeys(("face", "level", "file"), str)
    return columns | dict.fromkeys(numbers, float) | dict.fromkeys(last, str)


def row_of(version: Version, original: Version) -> Row:
    level, warp = version.level, version.warp
    row: Row = {
        "level": level.name,
        "distance_m": level.distance_m,
        "from_distance_m": warp.from_distance_m,
        "reached_distance_m": warp.reached_distance_m,
        "padding": version.padding,
        "shortfall": shortfall(level, warp.reached_shifts, warp.reached_distance_m),
        "warnings": WARNING_SEPARATOR.join(version.face.warnings),
    }
    for trait, amount in level.shifts.items():
        row[f"shift_{trait}"] = amount
        row[f"reached_{trait}"] = warp.reached_shifts.get(trait) if amount else 0.0
    for now, before in zip(warp.impressions, original.warp.impressions, strict=True):
        row[f"score_{now.trait}"] = now.score
        row[f"change_{now.trait}"] = (
            None
            if now.score is None or before.score is None
            else round(now.score - before.score, 1)
        )
    return row
