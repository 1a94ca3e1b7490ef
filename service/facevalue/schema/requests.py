"""What callers ask."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from facevalue import limits
from facevalue.schema.common import about

Text = Annotated[str, Meta(max_length=limits.MAX_TEXT_LENGTH)]
Shift = Annotated[float, Meta(ge=-limits.MAX_SHIFT, le=limits.MAX_SHIFT)]
Demographics = dict[Text, Text | float | None]
Extra = Literal["landmarks", "embedding", "distance_sweep", "advice"]

_IMAGE = (
    "A JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF file, in base64 or as a data URI. Up to "
    f"{limits.MAX_IMAGE_PIXELS // 10**6} megapixels and {limits.MAX_IMAGE_SIDE:,} pixels a side."
)
_IMAGE_MIB = limits.MAX_IMAGE_BYTES // 2**20


class WarpOptions(Struct, kw_only=True, forbid_unknown_fields=True):
    """How to alter one face. A shift of 1 adds about 5 points to a trait's score."""

    trust_shift: Annotated[
        Shift | None, about("More trustworthy, or less if negative.", examples=[1])
    ] = None
    shifts: Annotated[
        dict[Text, Shift],
        about("The same for other traits. `/traits` marks which.", max_length=limits.MAX_TRAITS),
    ] = field(default_factory=dict)
    hold: Annotated[
        list[Text], about("Traits to keep level during a shift.", max_length=limits.MAX_HELD_TRAITS)
    ] = field(default_factory=list)
    method: Annotated[
        Literal["appearance", "shape"],
        about("Shape and shading, or the thesis's move of landmarks alone."),
    ] = "appearance"
    distance_m: Annotated[
        Annotated[float, Meta(ge=0.25, le=20)] | None,
        about("Redraw the head as if it were shot from this many metres."),
    ] = None
    from_distance_m: Annotated[
        Annotated[float, Meta(ge=0.1, le=100)] | None,
        about("Where it was really shot from. Left out, our estimate is used."),
    ] = None
    face: Annotated[int, about("Which of the answer's faces.", ge=0, lt=limits.MAX_FACES)] = 0
    format: Annotated[Literal["jpeg", "png"], about("The altered photo's file format.")] = "jpeg"


class Position(Struct, forbid_unknown_fields=True):
    """A point in the upright image."""

    x: Annotated[float, about("Pixels from the left.", ge=0, le=limits.MAX_IMAGE_SIDE)]
    y: Annotated[float, about("Pixels from the top.", ge=0, le=limits.MAX_IMAGE_SIDE)]


class CompareOptions(Struct, kw_only=True, forbid_unknown_fields=True):
    """The fields that every request has."""

    traits: Annotated[
        list[Text],
        about(
            "Plain words. Left out, they are the `default_traits` of `/traits`.",
            max_length=limits.MAX_TRAITS,
            examples=[["trustworthy", "easy to talk to"]],
        ),
    ] = field(default_factory=list)
    demographics: Annotated[
        Annotated[Demographics, Meta(max_length=limits.MAX_DEMOGRAPHIC_FIELDS)] | None,
        about(
            "The viewer, never the person shown. `/model` lists the fields. Left out, the viewer "
            "is the average one.",
            examples=[{"age": 34, "gender": "female", "region": "western-europe"}],
        ),
    ] = None
    focal_length_35mm: Annotated[
        Annotated[float, Meta(ge=5, le=2000)] | None,
        about("The lens in 35 mm terms, for the frame as it is sent. It overrides EXIF."),
    ] = None
    min_face_px: Annotated[
        int,
        about(
            "The smallest face to look for and count. A larger size is quicker on a large photo.",
            ge=0,
            le=limits.MAX_IMAGE_SIDE,
        ),
    ] = 20
    id: Annotated[Text | None, about("Any text of yours. The answer repeats it.")] = None


class Options(CompareOptions, kw_only=True, forbid_unknown_fields=True):
    """Everything in a request about one photo but the photo."""

    warp: Annotated[WarpOptions | None, about("Also return the photo with a face altered.")] = None
    max_faces: Annotated[int, about("The most faces to score.", ge=1, le=limits.MAX_FACES)] = 10
    subject: Annotated[Position | None, about("Score only the face at this point.")] = None
    include: Annotated[
        list[Extra], about("Optional fields of each face to fill in.", max_length=8)
    ] = field(default_factory=list)


class PredictRequest(Options, kw_only=True, forbid_unknown_fields=True):
    """A photo, and what to work out. Only `image` is required."""

    image: Annotated[str, about(f"{_IMAGE} Up to {_IMAGE_MIB} MiB.")]


class CompareRequest(CompareOptions, kw_only=True, forbid_unknown_fields=True):
    """Photos to rank. The first trait ranks them, on each one's largest face."""

    images: Annotated[
        list[Annotated[str, about(_IMAGE)]],
        about(f"Up to {_IMAGE_MIB} MiB in all.", min_length=2, max_length=limits.MAX_IMAGES),
    ]
