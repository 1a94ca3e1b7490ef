"""Checks a request's options, whichever interface they came through."""

from collections.abc import Mapping
from typing import Any, TypedDict, TypeVar

import msgspec

from facevalue.errors import InvalidRequestError
from facevalue.schema import CompareOptions, Demographics, Extra, Options, Position, WarpOptions

_Checked = TypeVar("_Checked", bound=CompareOptions)
_LONGEST_DETAIL = 300


class CompareArguments(TypedDict, total=False):
    """`CompareOptions` as keyword arguments."""

    traits: list[str]
    demographics: Demographics | None
    focal_length_35mm: float | None
    min_face_px: int
    id: str | None


class OptionArguments(CompareArguments, total=False):
    """`Options` as keyword arguments."""

    warp: WarpOptions | Mapping[str, Any] | None
    max_faces: int
    subject: Position | Mapping[str, float] | None
    include: list[Extra]


def check_options(fields: Mapping[str, Any], kind: type[_Checked]) -> _Checked:
    """A null field counts as left out."""
    try:
        return msgspec.convert(
            {name: each for name, each in fields.items() if each is not None}, kind
        )
    except msgspec.ValidationError as error:
        detail = str(error).replace("$.", "").replace("Object ", "The request ")
        raise InvalidRequestError(f"{detail[:_LONGEST_DETAIL]}.") from None


def options_from(arguments: Mapping[str, Any]) -> Options:
    return checked_arguments(arguments, Options)


def checked_arguments(arguments: Mapping[str, Any], kind: type[_Checked]) -> _Checked:
    """From Python values, among which may be structs, tuples and NumPy numbers."""
    return check_options(msgspec.to_builtins(dict(arguments), enc_hook=_plain), kind)


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InvalidRequestError(f"An option cannot be a {type(value).__name__}.")
    return value.tolist()
