"""The answer about several photos."""

from typing import Annotated, Literal

from msgspec import Struct, field

from facevalue.schema.common import EchoedId, ModelVersion, about
from facevalue.schema.prediction import Face, FaceWarning, Factor, Frame
from facevalue.schema.problem import Problem

Verdict = Literal["clear", "likely", "toss_up", "too_few"]


class Gap(Struct):
    """A difference between two scores. Errors that the photos share cancel in it."""

    points: Annotated[float, about("One score less the other.")]
    low: Annotated[
        float, about("The lower end of the 90% interval of the difference in mean ratings.")
    ]
    high: Annotated[float, about("Its upper end.")]


class Reason(Struct):
    """A measured difference from the best photo or, for the best, from the second."""

    factor: Annotated[Factor, about("What differs.")]
    text: Annotated[str, about("How this photo differs, as a sentence.")]
    points: Annotated[float, about("What that adds to this photo's score. Negative is a cost.")]


class Ranked(Struct, kw_only=True, omit_defaults=True):
    """One photo's place in a comparison."""

    index: Annotated[int, about("Its position in `images`, from 0.")]
    chance_best: Annotated[
        float,
        about(
            "The chance, from 0 to 1, that viewers would rate it highest. It is 0 for a photo "
            "without a score, and for one that is set aside if two others are not."
        ),
    ]
    face: Annotated[Face | None, about("The largest face, unless there is a `problem`.")] = None
    faces_found: Annotated[int | None, about("How many faces the photo has.")] = None
    frame: Annotated[Frame | None, about("The image to which the face's box refers.")] = None
    behind_best: Annotated[
        Gap | None,
        about("The first photo's score less this one's. Not on the first, nor without a score."),
    ] = None
    reasons: Annotated[list[Reason], about("The measured differences that matter, largest first.")]
    summary: Annotated[
        str, about("Its standing in a sentence or two, which say when the reasons explain little.")
    ]
    set_aside: Annotated[
        list[FaceWarning],
        about("Warnings that put it after the photos that have none, whatever its score."),
    ] = field(default_factory=list)
    problem: Annotated[Problem | None, about("Why the photo could not be used.")] = None


class Comparison(Struct, kw_only=True, omit_defaults=True):
    """Photos in order of the first trait."""

    ranking: Annotated[
        list[Ranked],
        about(
            "Best first; then photos that are set aside, those whose score is withheld, and those "
            "that failed."
        ),
    ]
    verdict: Annotated[
        Verdict,
        about(
            "How sure it is that the first photo beats the second: `clear` from 95%, `likely` "
            "from 75%, or else `toss_up`. `too_few` if there is no second to compare it with."
        ),
    ]
    summary: Annotated[str, about("The verdict as a sentence.")]
    model_version: ModelVersion
    id: EchoedId = None
