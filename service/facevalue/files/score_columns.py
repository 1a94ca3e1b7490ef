"""The columns of a table of scores. Those that describe a face follow from the schema."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from msgspec import inspect

from facevalue.schema import Face, Options, Prediction, Warp, WarpOptions

Cell: TypeAlias = str | float | int | None
Row: TypeAlias = dict[str, Cell]
Columns: TypeAlias = dict[str, type]
_FieldPath: TypeAlias = tuple[str, ...]

LIST_SEPARATOR = WARNING_SEPARATOR = ";"
_CELL_KINDS: dict[type[inspect.Type], type] = {
    inspect.FloatType: float,
    inspect.IntType: int,
    inspect.StrType: str,
    inspect.LiteralType: str,
}
# A column is named for its path in `Face`, as `box_x`, but for these.
_RENAMED = {
    "distance_meters": "distance_m",
    "distance_low": "distance_low_m",
    "distance_high": "distance_high_m",
}
_WITHOUT_PREFIX = ("pose", "measures")


def _cells_in(kind: inspect.Type, path: _FieldPath = ()) -> Iterator[tuple[_FieldPath, type]]:
    """Each field that holds one value, however deep it lies."""
    if isinstance(kind, inspect.Metadata):
        yield from _cells_in(kind.type, path)
    elif isinstance(kind, inspect.UnionType) and type(kind.types[0]) in _CELL_KINDS:
        yield from _cells_in(kind.types[0], path)
    elif isinstance(kind, inspect.StructType):
        for field in kind.fields:
            yield from _cells_in(field.type, (*path, field.name))
    elif type(kind) in _CELL_KINDS:
        yield path, _CELL_KINDS[type(kind)]


def _column_name(path: _FieldPath) -> str:
    name = "_".join(part for part in path if part not in _WITHOUT_PREFIX)
    return _RENAMED.get(name, name)


_FACE_CELLS = list(_cells_in(inspect.type_info(Face)))
_FACE_PATHS = {_column_name(path): path for path, _ in _FACE_CELLS}
_FIRST_FACE_COLUMNS = (
    "distance_m distance_low_m distance_high_m distance_method distance_zone pitch yaw roll "
    "confidence box_x box_y box_width box_height"
).split()
_LEADING: Columns = {"path": str, "face": int, "audience": str, "error": str}
_FACE_COLUMNS: Columns = {_column_name(path): kind for path, kind in _FACE_CELLS}
_OF_FORMAT_1: Columns = {
    **{name: _FACE_COLUMNS[name] for name in _FIRST_FACE_COLUMNS},
    **dict.fromkeys(("rotation", "faces_found"), int),
    **dict.fromkeys(("error_detail", "source", "model_version"), str),
}
# Newer columns go last, so that the others keep their places.
_OF_QUALITY: Columns = {
    **dict.fromkeys(("warnings", "withheld"), str),
    **{name: float for name, path in _FACE_PATHS.items() if path[0] == "measures"},
    **dict.fromkeys(("image_width", "image_height"), int),
}
_OF_CONTEXT: Columns = {
    "duplicate_of": str,
    "picture_number": int,
    "frames_in_file": int,
    "viewer_given": str,
}
_PER_TRAIT: Columns = {"score": float, "low": float, "high": float, "percentile": int}
_READING: Columns = dict.fromkeys(("read_as", "basis", "viewer_used"), str)
_MANIFEST_PREFIX = "manifest_"


def own_columns(traits: Sequence[str], *, warped: bool) -> Columns:
    return _first_columns(traits, warped=warped) | _OF_QUALITY | _newest(traits, warped=warped)


def _first_columns(traits: Sequence[str], *, warped: bool) -> Columns:
    after_warp = {"warped_path": str} | _for_each(traits, {"warped_score": float})
    return _LEADING | _for_each(traits, _PER_TRAIT) | (after_warp if warped else {}) | _OF_FORMAT_1


def _newest(traits: Sequence[str], *, warped: bool) -> Columns:
    older = _OF_FORMAT_1 | _OF_QUALITY
    of_face = {name: kind for name, kind in _FACE_COLUMNS.items() if name not in older}
    shift: Columns = {"warped_shift": str, "warped_distance_m": float} if warped else {}
    return _OF_CONTEXT | _for_each(traits, _READING) | shift | of_face


def _for_each(traits: Sequence[str], parts: Columns) -> Columns:
    return {f"{part}_{trait}": kind for trait in traits for part, kind in parts.items()}


def row_of(prediction: Prediction, number: int, audience: str, options: Options) -> Row:
    face = prediction.faces[number]
    row: Row = {
        "face": number,
        "audience": audience or None,
        "rotation": prediction.frame.rotation,
        "faces_found": prediction.faces_found,
        "image_width": prediction.frame.width,
        "image_height": prediction.frame.height,
        "warnings": LIST_SEPARATOR.join(face.warnings) or None,
        "withheld": next((each.withheld for each in face.impressions if each.withheld), None),
        "viewer_given": _as_pairs(options.demographics or {}),
        **{name: _value_at(face, path) for name, path in _FACE_PATHS.items()},
    }
    for part in _PER_TRAIT:
        row |= {f"{part}_{each.trait}": getattr(each, part) for each in face.impressions}
    for each in face.impressions:
        row[f"read_as_{each.trait}"], row[f"basis_{each.trait}"] = each.read_as, each.basis
        row[f"viewer_used_{each.trait}"] = LIST_SEPARATOR.join(each.demographics_used) or None
    return row


def warp_cells(warp: Warp, asked: WarpOptions) -> Row:
    """A shift or a distance is given as far as it went, which may be less than was asked."""
    trust = {} if asked.trust_shift is None else {"trustworthy": asked.trust_shift}
    shifts = warp.reached_shifts or trust | asked.shifts
    distance_m = warp.reached_distance_m or asked.distance_m
    how = {"hold": ",".join(asked.hold), "method": asked.method} if shifts else {}
    return {
        **{f"warped_score_{each.trait}": each.score for each in warp.impressions},
        "warped_shift": _as_pairs({**shifts, "distance_m": distance_m, **how}),
        "warped_distance_m": distance_m,
    }


def _as_pairs(values: Mapping[str, str | float | None]) -> str | None:
    pairs = (
        f"{name}={value if isinstance(value, str) else format(value, 'g')}"
        for name, value in values.items()
        if value is not None and value != ""
    )
    return LIST_SEPARATOR.join(pairs) or None


def _value_at(value: Any, path: _FieldPath) -> Any:
    return _value_at(getattr(value, path[0]), path[1:]) if path else value


def passed_through(name: str, own: Collection[str]) -> str:
    """A manifest's column keeps its name, unless that would read as one of ours."""
    return _MANIFEST_PREFIX + name if _would_clash(name, own) else name


def _would_clash(name: str, own: Collection[str]) -> bool:
    if name.startswith(_MANIFEST_PREFIX):  # or `source` and `manifest_source` would meet
        return _would_clash(name.removeprefix(_MANIFEST_PREFIX), own)
    return name in own or name.startswith("score_")


def traits_of(columns: Collection[str]) -> list[str]:
    return [name.removeprefix("score_") for name in columns if name.startswith("score_")]


def manifest_columns(columns: Collection[str]) -> dict[str, str]:
    """A table's columns that are not ours, by the names that their manifest gave them.

    In a table from before we had a `smile` column, one of that name is the manifest's.
    """
    traits = traits_of(columns)
    warped = any(name.startswith("warped_score_") for name in columns)
    own = _first_columns(traits, warped=warped)
    if "withheld" in columns:
        own |= _OF_QUALITY
    if "picture_number" in columns:
        own |= _newest(traits, warped=warped)
    return {
        name.removeprefix(_MANIFEST_PREFIX) if _would_clash(name, own) else name: name
        for name in columns
        if name not in own
    }
