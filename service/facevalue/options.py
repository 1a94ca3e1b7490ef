"""Checks a request's options, whichever interface they came through."""

from collections.abc import Mapping
from typing import Any, TypedDict, TypeVar

import msgspec

from facevalue.errors import InvalidRequestError
from facevalue.schema import Demographics, Extra, Options, Position, WarpOptions

_Checked = TypeVar("_Checked", bound=Options)
_LONGEST_DETAIL = 300


class OptionArguments(TypedDict, total=False):
    """`Options` as keyword arguments."""

    traits: list[str]
    demographics: Demographics | None
    warp: WarpOptions | Mapping[str, Any] | None
    focal_length_35mm: float | None
    max_faces: int
    min_face_px: int
    subject: Position | Mapping[str, float] | None
    include: list[Extra]
    id: str | None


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
    """From Python values, among which may be structs, tuples and NumPy numbers."""
    return check_options(msgspec.to_builtins(dict(arguments), enc_hook=_plain), Options)


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InvalidRequestError(f"An option cannot be a {type(value).__name__}.")
    return value.tolist()
