"""A comparison's findings, in plain sentences. Faces are named by their place in the ranking."""

from facevalue.impressions.differences import Standing
from facevalue.pipeline.retakes import in_points
from facevalue.quality.wording import in_words
from facevalue.schema import FaceWarning, Problem, Reason, Verdict

NONE_SCORED = "None of the photos has a score to compare."
THE_ONLY_ONE = "This is the only photo that can be judged."

_CLEAR, _LIKELY = 0.95, 0.75
_LITTLE_EXPLAINED, _MOSTLY_EXPLAINED = 1 / 3, 2 / 3


def overall(standing: Standing, rivals: int, *, spoilt: bool) -> tuple[Verdict, str]:
    """The rivals follow the top photo. If that is `spoilt`, all are."""
    caution = "No photo is clear enough to judge well. " if spoilt else ""
    if not rivals:
        return "too_few", f"{caution}Only one can be ranked, so there is nothing to compare."
    chance, lead = standing.chance_ahead(0, 1), in_points(standing.gap(0, 1).points)
    if chance >= _CLEAR:
        return "clear", f"{caution}Use the top photo: it is clearly ahead, by {lead}."
    if chance >= _LIKELY:
        return "likely", f"{caution}The top photo is probably the best, by {lead}."
    close = 1
    while close <= rivals and standing.chance_ahead(0, close) < _LIKELY:
        close += 1
    which = "these photos" if close == len(standing.scores) else f"the top {close}"
    return "toss_up", f"{caution}It is a toss-up between {which}: use the one you like."


def beside(standing: Standing, place: int, other: int, reasons: list[Reason] | None) -> str:
    """`reasons` is None where the bundle cannot give any."""
    points = standing.gap(place, other).points
    where = f"{in_points(points)} {'behind the top photo' if place else 'ahead of the next photo'}"
    if standing.chance_ahead(*sorted((place, other))) < _LIKELY:
        return f"{where.capitalize()}, which is too close to call."
    return f"{where.capitalize()}. {_how_much_is_explained(points, reasons)}"


def _how_much_is_explained(points: float, reasons: list[Reason] | None) -> str:
    if reasons is None:
        return "This model is too old to say why."
    share = sum(each.points for each in reasons) / points
    if share < _LITTLE_EXPLAINED:
        return "Smile, eyes, distance, angle, light and sharpness explain little of that."
    return f"What was measured explains {'part' if share < _MOSTLY_EXPLAINED else 'most'} of that."


def set_aside(warnings: list[FaceWarning]) -> str:
    return f"Set aside, because {in_words(warnings)}."


def failed(problem: Problem) -> str:
    return "No face was found." if problem.code == "no_face" else "The file cannot be used."
