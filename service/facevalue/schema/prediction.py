"""The answer about one photo."""

from typing import Annotated, Literal

from msgspec import Struct, field

from facevalue.schema.common import Basis as Basis
from facevalue.schema.common import EchoedId, ModelVersion, about

Zone = Literal["intimate", "personal", "social", "public"]
Factor = Literal["smile", "eyes", "distance", "angle", "light", "sharpness"]
FaceWarning = Literal[
    "small",
    "blurred",
    "dark",
    "overexposed",
    "turned",
    "covered",
    "sunglasses",
    "eyes_closed",
    "not_a_photo",
    "child",
]


class Box(Struct, frozen=True):
    """Pixels of the upright image."""

    x: Annotated[int, about("The left edge.")]
    y: Annotated[int, about("The top edge.")]
    width: Annotated[int, about("From the left edge to the right.")]
    height: Annotated[int, about("From the top edge to the bottom.")]


class Impression(Struct, omit_defaults=True):
    """What viewers would make of a face, on one trait."""

    trait: Annotated[str, about("As it was asked.")]
    score: Annotated[
        float | None,
        about(
            "The mean rating that the audience would give, from 0 to 100, or years for an age. "
            "Null where it is withheld, like the next three."
        ),
    ]
    low: Annotated[float | None, about("The lower end of the 90% interval for that mean.")]
    high: Annotated[float | None, about("Its upper end.")]
    percentile: Annotated[
        int | None, about("The face's rank among the adult training faces, for the average viewer.")
    ]
    basis: Basis
    demographics_used: Annotated[
        list[str],
        about("The viewer's fields that data backs for this trait. Others had no effect."),
    ]
    read_as: Annotated[str, about("How the trait's text was understood.")]
    withheld: Annotated[
        Literal["child"] | None,
        about(
            "Why there is no score. A face that looks like a child's gets none for appeal, or for "
            "anything sexual or romantic."
        ),
    ] = None


class Distance(Struct):
    """From the camera to the eyes."""

    meters: Annotated[float, about("The estimate.")]
    low: Annotated[float, about("The near end of its 90% interval.")]
    high: Annotated[float, about("The far end.")]
    method: Annotated[
        Literal["perspective", "lens"],
        about("`lens` if the focal length was given or read from EXIF."),
    ]
    zone: Annotated[
        Zone, about("Hall's: intimate under 0.45 m, personal under 1.2 m, social under 3.6 m.")
    ]


class Pose(Struct, frozen=True):
    """The head's angle to the camera, in degrees."""

    pitch: Annotated[float, about("Positive looks up.")]
    yaw: Annotated[float, about("Positive looks to the picture's right.")]
    roll: Annotated[float, about("Positive tilts clockwise.")]


class Measures(Struct, frozen=True):
    """What is plain to see, each from 0 to 1. Older bundles give null for `smile` and
    `eyes_open`."""

    smile: Annotated[float | None, about("Near 0 with no smile, near 1 with a broad one.")]
    eyes_open: Annotated[float | None, about("Under 0.5, the eyes look closed.")]
    sharpness: Annotated[float, about("How much fine detail the face has.")]
    brightness: Annotated[float, about("How well exposed it is, whatever the skin.")]
    frame_share: Annotated[float, about("The box's area over the image's.")]


class SweepPoint(Struct):
    """The face as if shot from one distance."""

    distance_m: Annotated[float, about("In metres.")]
    impressions: Annotated[list[Impression], about("The scores that it would get.")]
    reached_distance_m: Annotated[
        float | None, about("`distance_m`, unless the photo allows less.")
    ] = None


class DistanceSweep(Struct):
    """The face as if shot from several distances."""

    points: Annotated[list[SweepPoint], about("Nearest first.")]
    best_distance_m: Annotated[
        float | None,
        about(
            "Where the first trait is highest. Null if that trait is withheld, or its differences "
            "are noise."
        ),
    ]


class Point(Struct):
    """A landmark in the upright image."""

    x: Annotated[float, about("Pixels from the left.")]
    y: Annotated[float, about("Pixels from the top.")]
    z: Annotated[float, about("Depth on the same scale, away from the camera.")]


class Tip(Struct, omit_defaults=True):
    """One thing that a retake could change."""

    factor: Annotated[Factor, about("What to change.")]
    text: Annotated[str, about("The advice, as a sentence.")]
    gain: Annotated[
        float,
        about("The points to expect: the average for this change on other people's photos."),
    ]
    fixes: Annotated[
        FaceWarning | None,
        about(
            "The warning that it would remove. Such a tip comes first whatever its gain, since "
            "until then the score cannot be trusted."
        ),
    ] = None


class Advice(Struct):
    """What a retake could change, for the first trait. Never anything about the person."""

    summary: Annotated[str, about("One sentence, which also says when there is nothing to gain.")]
    tips: Annotated[list[Tip], about("At most three, the most useful first.")]


class Face(Struct, omit_defaults=True):
    """One face in a photo."""

    box: Annotated[Box, about("Where it is.")]
    confidence: Annotated[float, about("How sure the finder is that it is a face, from 0 to 1.")]
    impressions: Annotated[list[Impression], about("One for each trait, in the order asked.")]
    distance: Annotated[Distance, about("How far away the camera was.")]
    pose: Annotated[Pose, about("Which way the head faces.")]
    warnings: Annotated[
        list[FaceWarning],
        about("Why this face is hard to judge, if it is. The intervals allow for it."),
    ]
    measures: Annotated[Measures, about("Its expression and the picture's quality.")]
    landmarks: Annotated[
        list[Point] | None,
        about("MediaPipe's 468, on request, unless the face is too turned or hidden for them."),
    ] = None
    embedding: Annotated[
        list[float] | None,
        about("On request, the encoder's numbers. They compare only within a `model_version`."),
    ] = None
    distance_sweep: Annotated[
        DistanceSweep | None, about("On request, for one face: `warp.face`, or the largest.")
    ] = None
    advice: Annotated[
        Advice | None,
        about("On request, and always in a comparison. Not where the first trait is withheld."),
    ] = None


class Frame(Struct):
    """The upright image."""

    width: Annotated[int, about("In pixels.")]
    height: Annotated[int, about("In pixels.")]
    rotation: Annotated[int, about("The degrees clockwise that it needed beyond its EXIF tag.")]


class Warp(Struct):
    """The altered photo."""

    image: Annotated[bytes, about("The whole upright photo, as a file.")]
    media_type: Annotated[str, about("`image/jpeg` or `image/png`.")]
    impressions: Annotated[list[Impression], about("The scores that the altered face now gets.")]
    reached_shifts: Annotated[
        dict[str, float],
        about("Each shift as far as it went: less than was asked if the face had no room."),
    ] = field(default_factory=dict)
    from_distance_m: Annotated[float | None, about("Where a distance warp started from.")] = None
    reached_distance_m: Annotated[
        float | None, about("How far it got: `distance_m`, unless the photo allows less.")
    ] = None


class Prediction(Struct, kw_only=True, omit_defaults=True):
    """What was found in a photo."""

    faces: Annotated[list[Face], about("Largest first.")]
    faces_found: Annotated[int, about("How many there are, before `max_faces`.")]
    frame: Annotated[Frame, about("The image to which all positions refer.")]
    warp: Annotated[Warp | None, about("If one was asked for.")] = None
    model_version: ModelVersion
    id: EchoedId = None
