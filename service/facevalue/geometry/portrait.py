"""A level portrait cut from a photo, with the face's landmarks carried over to it."""

import numpy as np

from facevalue.arrays import Floats, Pixels
from facevalue.faces.align import portrait_region
from facevalue.imaging.photo import Photo


def cut_portrait(
    photo: Photo, landmarks: Floats, framing: float, size: int
) -> tuple[Pixels, Floats]:
    to_photo = portrait_region(landmarks, framing).to_photo(size)
    flat = (landmarks[:, :2] - to_photo[:, 2]) @ np.linalg.inv(to_photo[:, :2]).T
    depth = landmarks[:, 2] / np.hypot(*to_photo[:, 0])
    return photo.sample(to_photo, (size, size), smooth=True), np.column_stack([flat, depth])
