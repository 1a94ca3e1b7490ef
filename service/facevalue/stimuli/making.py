"""Turns photos into a set's folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from facevalue.batch.entries import encodable, failure
from facevalue.batch.job import Job, Model, options_for
from facevalue.errors import FaceValueError
from facevalue.files.listing import Item, make_plan
from facevalue.files.reading import read_location, reason_for
from facevalue.files.score_columns import Columns, Row
from facevalue.files.score_formats import format_of
from facevalue.limits import MAX_IMAGE_BYTES
from facevalue.parallel import map_on_cores
from facevalue.predictor import Predictor
from facevalue.quality.wording import in_words
from facevalue.stimuli import folder
from facevalue.stimuli.check import Change, changes
from facevalue.stimuli.design import Design
from facevalue.stimuli.page import MOST_THUMBNAILS, Made, thumbnail, write_page
from facevalue.stimuli.rows import columns_of, row_of
from facevalue.stimuli.versions import make_versions

# Checked beside the usual traits, where the model has them: a shift most often brings these along.
_SIDE_EFFECTS = ("happy", "age")


class Summary(NamedTuple):
    faces: list[Made]
    left_out: list[Row]
    changes: list[Change]


def make_set(
    predictor: Predictor, design: Design, inputs: Sequence[str], out: Path, *, overwrite: bool
) -> Summary:
    design = _with_traits(design, predictor)
    levels, traits = design.levels(), design.request["traits"]
    for level in levels:
        predictor.check(design.options(level))
    folder.check_unused(out, overwrite=overwrite)
    plan = make_plan(inputs, str(out))
    folder.start(out, design, predictor.model_version, plan.items)

    maker = _Maker(predictor, design, out, plan.items, folder.face_names(plan.items))
    outcomes = map_on_cores(maker.make, range(len(plan.items)))
    made = list(tqdm(outcomes, "Warping", len(plan.items), unit="photo", disable=None))
    faces = [each for each in made if each.rows[0].get("file")]
    left_out = [each.rows[0] for each in made if not each.rows[0].get("file")]
    held = design.request["warp"]["hold"]
    found = [
        change
        for number, level in enumerate(levels[1:], 1)
        for change in changes(level, [each.rows[number] for each in faces], traits, held)
    ]

    columns = columns_of(design, traits)
    theirs = {name: f"manifest_{name}" if name in columns else name for name in plan.columns}
    rows = (
        row | {theirs[name]: cell for name, cell in zip(item.columns, item.cells, strict=True)}
        for item, each in zip(plan.items, made, strict=True)
        for row in each.rows
    )
    _write(out / folder.TABLE_FILE, columns | dict.fromkeys(theirs.values(), str), rows)
    _write(out / folder.CHECK_FILE, dict.fromkeys(Change._fields, str), map(Change._asdict, found))
    write_page(out / folder.PAGE_FILE, design, faces, left_out, found)
    return Summary(faces, left_out, found)


def _with_traits(design: Design, predictor: Predictor) -> Design:
    """The wanted traits, the held ones, and those asked for or else the usual ones."""
    listed = predictor.traits()
    usual = listed.default_traits + [e.name for e in listed.traits if e.name in _SIDE_EFFECTS]
    named = [*design.shifts, *design.request["warp"]["hold"], *(design.request["traits"] or usual)]
    return replace(design, request=design.request | {"traits": list(dict.fromkeys(named))})


def _write(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    format_of(path).write(path, columns, rows)


@dataclass(frozen=True)
class _Maker:
    predictor: Predictor
    design: Design
    out: Path
    items: list[Item]
    names: list[str]

    def make(self, number: int) -> Made:
        """Writes all of a face's versions or none, so that every level has the same faces."""
        item, name, design = self.items[number], self.names[number], self.design
        levels, model = design.levels(), Model(self.predictor.model_version, [], {})
        shared: Row = {"face": name, "path": encodable(item.path), "model_version": model.version}
        try:
            image = read_location(item.location, MAX_IMAGE_BYTES)
            steering = model.steering(zip(item.columns, item.cells, strict=True))
            options = options_for(Job(design.options(levels[0])), model, steering, "")
            versions = make_versions(self.predictor, design, image, options)
        except FaceValueError as error:
            return Made([shared | failure(error.code, error.detail)[0]])
        except OSError as error:
            reason = f"Cannot read the file: {reason_for(error)}"
            return Made([shared | failure("unreadable", reason)[0]])
        except Exception as error:  # one odd photo must not cost the whole run
            return Made(
                [shared | failure("internal", f"Warping raised {type(error).__name__}.")[0]]
            )

        ending, rows = "png" if design.request["warp"]["format"] == "png" else "jpg", []
        for version in versions:
            file = f"{folder.IMAGES}/{name}_{version.level.name}.{ending}"
            (self.out / file).write_bytes(version.warp.image)
            rows.append(shared | {"file": file} | row_of(version, versions[0]))
        is_shown = number * len(levels) < MOST_THUMBNAILS
        thumbnails = [thumbnail(each, design) for each in versions if is_shown]
        face = versions[0].face
        return Made(rows, thumbnails, in_words(face.warnings), face.impressions)
