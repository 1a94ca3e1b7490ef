"""What a run asks of every file, and what a manifest's row adds to that."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from facevalue.errors import InvalidRequestError
from facevalue.files.tables import MISSING_WORDS, column_key, parse_number
from facevalue.options import options_from
from facevalue.schema import Demographics, Options, Position

_LENS, _POINT = "focal_length_35mm", ("subject_x", "subject_y")


@dataclass(frozen=True)
class Job:
    options: Options
    audiences: dict[str, Demographics] = field(default_factory=lambda: {"": {}})
    warp_dir: str | None = None
    model_dir: str | None = None  # as the workers see it
    encoder: str | None = None


@dataclass(frozen=True)
class Model:
    version: str
    traits: list[str]
    viewer_columns: dict[str, str]  # a manifest's column, by `column_key`, to the model's field

    def steering(self, cells: Iterable[tuple[str, str]]) -> dict[str, str]:
        """Those of a row's cells on which its scores depend."""
        by_key = ((column_key(name), cell) for name, cell in cells)
        return {
            key: cell
            for key, cell in by_key
            if (key in self.viewer_columns or key in (_LENS, *_POINT))
            and cell.casefold() not in MISSING_WORDS
        }

    def by_field(self, viewer: Demographics) -> Demographics:
        """So that an audience's `sex` replaces a manifest's `gender`."""
        return {
            self.viewer_columns.get(column_key(f"viewer_{name}"), name): value
            for name, value in viewer.items()
        }


def options_for(job: Job, model: Model, steering: dict[str, str], audience: str) -> Options:
    def number(column: str) -> float:
        try:
            text = steering.get(column, "").removesuffix("mm").strip()
            return parse_number(text, thousands_possible=True)
        except ValueError as error:
            raise InvalidRequestError(f"The manifest's {column}: {error}.") from None

    viewer = {name: steering[key] for key, name in model.viewer_columns.items() if key in steering}
    fields = msgspec.structs.asdict(job.options)
    fields["demographics"] = (
        model.by_field(job.options.demographics or {})
        | viewer
        | model.by_field(job.audiences[audience])
    )
    if _LENS in steering:
        fields[_LENS] = number(_LENS)
    if steering.keys() & _POINT:
        fields["subject"] = Position(*map(number, _POINT))
    return options_from(fields)
