"""Aligned crops: level, and with the eyes in the same place in each."""

import cv2
import numpy as np
from PIL import Image

from facevalue.faces.align import portrait_region
from facevalue.faces.region import Region
from facevalue.imaging.photo import Photo
from facevalue.schema import Face

_FRAMING = 1.15  # the whole head, with most hair
_PADDING = 128


def region_of(face: Face) -> Region:
    assert face.landmarks
    return portrait_region(np.array([[each.x, each.y] for each in face.landmarks]), _FRAMING)


def cut(image: bytes, region: Region, size: int) -> tuple[Image.Image, float]:
    """The crop, grey where the photo ends, and the share of it that is grey."""
    photo, to_photo = Photo(image), region.to_photo(size)
    pixels = photo.sample(to_photo, (size, size), smooth=True)
    centres = np.indices((size, size), np.float32).T + 0.5
    places = cv2.transform(centres, to_photo)
    outside = ((places < 0) | (places > photo.size)).any(axis=2)
    pixels[outside] = _PADDING
    return Image.fromarray(pixels), round(float(outside.mean()), 3)
