"""What can be measured in a photo and changed in the next one. None is about the person."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log2

from facevalue.schema import Face, FaceWarning, Factor

# Each measure counts only beyond these, where the faces of every group of people seldom are in a
# good photo. Skin, eye shape and a head's own proportions then make no difference.
_OPEN_EYES = 0.5
_ENOUGH_LIGHT = 0.45
_TOO_MUCH_LIGHT = 0.82
_SHARP_ENOUGH = 0.55
_LEVEL_DEGREES = 8
_FAR_ENOUGH_M = 1.35
_LARGE_ENOUGH_PX = 96
# The effects were measured no further than these.
_MOST_DEGREES = 45
_NEAREST_M = 0.3


@dataclass(frozen=True)
class Cue:
    """The texts say how a photo with more or less of it differs, and how to get none of it or,
    where that is no fault, all of it."""

    factor: Factor
    measure: Callable[[Face], float | None]
    noticeable: float
    more: str
    less: str
    to_remove: str
    warning: FaceWarning | None = None
    to_add: str | None = None

    def amount(self, face: Face) -> float | None:
        """None where it cannot be read."""
        measured = self.measure(face)
        # A warning may rest on other signs than the measure. `turned` does not say which way.
        if measured is not None and self.warning in face.warnings and self.warning != "turned":
            return max(measured, self.noticeable)
        return measured


def _smile(face: Face) -> float | None:
    return None if "covered" in face.warnings else face.measures.smile


def _shut_eyes(face: Face) -> float | None:
    if face.measures.eyes_open is None or "sunglasses" in face.warnings:
        return None
    return max(1 - face.measures.eyes_open / _OPEN_EYES, 0)


def nearness(metres: float) -> float:
    return max(1 / max(metres, _NEAREST_M) - 1 / _FAR_ENOUGH_M, 0)


def off_level(degrees: float) -> float:
    return max(min(degrees, _MOST_DEGREES) - _LEVEL_DEGREES, 0)


CUES = {
    "smile": Cue(
        "smile",
        _smile,
        0.35,
        "There is more of a smile.",
        "There is less of a smile.",
        "Try it without the smile.",
        to_add="Try it with a smile, or a broader one.",
    ),
    "shut_eyes": Cue(
        "eyes",
        _shut_eyes,
        0.5,
        "The eyes look closed or lowered.",
        "The eyes are open, unlike in the other photo.",
        "Take a few in a row, and keep one without a blink or a downward look.",
        "eyes_closed",
    ),
    "sunglasses": Cue(
        "eyes",
        lambda face: float("sunglasses" in face.warnings),
        0.5,
        "Sunglasses hide the eyes.",
        "No sunglasses hide the eyes.",
        "Take off the sunglasses, if you can.",
        "sunglasses",
    ),
    "near": Cue(
        "distance",
        lambda face: nearness(face.distance.meters),
        0.7,
        "The camera is closer.",
        "The camera is further away.",
        "Put the camera a metre or two away, and zoom or crop.",
    ),
    "turned": Cue(
        "angle",
        lambda face: off_level(abs(face.pose.yaw)),
        8,
        "The head is turned further aside.",
        "The head faces the camera more squarely.",
        "Face the camera more squarely.",
        "turned",
    ),
    "from_below": Cue(
        "angle",
        lambda face: off_level(face.pose.pitch),
        8,
        "The face is seen more from below.",
        "The face is seen less from below.",
        "Raise the camera to eye level, or lower the chin.",
        "turned",
    ),
    "from_above": Cue(
        "angle",
        lambda face: off_level(-face.pose.pitch),
        8,
        "The face is seen more from above.",
        "The face is seen less from above.",
        "Lower the camera to eye level, or lift the chin.",
        "turned",
    ),
    "dark": Cue(
        "light",
        lambda face: max(_ENOUGH_LIGHT - face.measures.brightness, 0),
        0.1,
        "There is less light.",
        "There is more light.",
        "Find more light, such as a window in front of you.",
        "dark",
    ),
    "glare": Cue(
        "light",
        lambda face: max(face.measures.brightness - _TOO_MUCH_LIGHT, 0),
        0.03,
        "The light is harsher.",
        "The light is softer.",
        "Move out of harsh light, or turn off the flash.",
        "overexposed",
    ),
    "small": Cue(
        "sharpness",
        lambda face: max(log2(_LARGE_ENOUGH_PX / max(face.box.width, face.box.height, 1)), 0),
        0.55,
        "The face has fewer pixels.",
        "The face has more pixels.",
        "Zoom in, or use the full-size file, so that the face has more detail.",
        "small",
    ),
    "soft": Cue(
        "sharpness",
        # A small face is soft for want of pixels, which is counted above.
        lambda face: (
            0 if "small" in face.warnings else max(_SHARP_ENOUGH - face.measures.sharpness, 0)
        ),
        0.15,
        "The face is less sharp.",
        "The face is sharper.",
        "Hold the camera still, and focus on the eyes.",
        "blurred",
    ),
}
