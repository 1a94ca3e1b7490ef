"""Which of a photo's faces a request is about."""

import math

from facevalue.errors import NoFaceError
from facevalue.pipeline.analysis import Analysis, Wanted
from facevalue.pipeline.distances import witnesses
from facevalue.schema import Box, Options


def wanted_by(options: Options) -> Wanted:
    return Wanted(options.min_face_px, lambda analysis: _needed(analysis, options))


def chosen(analysis: Analysis, options: Options) -> list[int]:
    return [index for index in _examined(analysis, options) if not analysis.faces[index].is_pet]


def count_found(analysis: Analysis, options: Options) -> int:
    """Only this request's own faces are known to be pets or not, whatever the cache holds."""
    pets = sum(analysis.faces[index].is_pet for index in _examined(analysis, options))
    return len(_large_enough(analysis, options)) - pets


def _large_enough(analysis: Analysis, options: Options) -> list[int]:
    sides = (max(face.box.width, face.box.height) for face in analysis.faces)
    return [index for index, side in enumerate(sides) if side >= options.min_face_px]


def _needed(analysis: Analysis, options: Options) -> list[int]:
    examined = _examined(analysis, options)
    one_a_panel = {analysis.faces[index].panel: analysis.faces[index] for index in examined}
    others = (
        index for face in one_a_panel.values() for index in witnesses(analysis, face, options)
    )
    return list(dict.fromkeys([*examined, *others]))


def _examined(analysis: Analysis, options: Options) -> list[int]:
    """The chosen faces, and the pets that would have been. Only its embedding shows up a pet."""
    found = _large_enough(analysis, options)
    if options.subject:
        return at_point(analysis, found, options.subject.x, options.subject.y)
    people = [index for index in found if not analysis.faces[index].is_pet]
    if len(people) < options.max_faces:
        return found
    return found[: found.index(people[options.max_faces - 1]) + 1]


def at_point(analysis: Analysis, among: list[int], x: float, y: float) -> list[int]:
    """The nearest face, if the point is on or beside it."""

    def faces_away(index: int) -> float:
        box = analysis.faces[index].box
        return math.dist(centre_of(box), (x, y)) / max(box.width, box.height, 1)

    return [index for index in sorted(among, key=faces_away)[:1] if faces_away(index) < 1]


def centre_of(box: Box) -> tuple[float, float]:
    return box.x + box.width / 2, box.y + box.height / 2


def why_none(options: Options) -> NoFaceError:
    if options.subject:
        return NoFaceError("No face was found at the subject's point.")
    if options.min_face_px > Options().min_face_px:
        return NoFaceError(f"No face is as large as min_face_px, {options.min_face_px} pixels.")
    return NoFaceError("No face was found in the image.")
