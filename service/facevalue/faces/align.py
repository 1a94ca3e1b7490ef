"""The aligned crop that the face encoder sees."""

import numpy as np

from facevalue.arrays import Floats
from facevalue.faces.mesh import LEFT_EYE, MOUTH_CORNERS, RIGHT_EYE
from facevalue.faces.region import Region, angle_of


def portrait_region(landmarks: Floats, framing: float) -> Region:
    """The middle `framing` of FFHQ's square around a face, which is how OMI's faces are framed.

    Eyes and mouth both set the size, so a turned or nodding head is not blown up.
    """
    left, right, mouth = (
        landmarks[part, :2].mean(axis=0, dtype=float)
        for part in (LEFT_EYE, RIGHT_EYE, MOUTH_CORNERS)
    )
    eyes = (left + right) / 2
    across, down = right - left, mouth - eyes
    side = max(4.0 * float(np.hypot(*across)), 3.6 * float(np.hypot(*down)))
    level = across + np.array([down[1], -down[0]])
    return Region(eyes + 0.1 * down, side * framing, angle_of(level))
