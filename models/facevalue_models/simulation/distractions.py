"""What must not change a reading of the embedding. Untaught, a model takes a blink for a bowed
head, and a tight crop for a close-up."""

import io

import cv2
import numpy as np
from PIL import Image

from facevalue.arrays import Floats
from facevalue.faces.mesh import region_around
from facevalue_models import augment
from facevalue_models.simulation.canvas import LIDS

_LASH_COLOUR = (60, 40, 35)
_LASH_WIDTH = 1 / 85  # of the face's size


def distracted(picture: Image.Image, landmarks: Floats, random: np.random.Generator) -> Image.Image:
    face = region_around(landmarks)
    if random.random() < 0.2:
        picture = with_eyes_shut(picture, landmarks)
    if random.random() < 0.5:
        reach = face.side * (random.uniform(0.48, 0.85) + random.uniform(-0.06, 0.06, 4))
        edges = np.tile(face.centre, 2) + reach * [-1, -1, 1, 1]
        left, top, right, bottom = edges.clip(0, picture.size * 2).tolist()
        picture = picture.crop((left, top, right, bottom))
    if random.random() < 0.1:
        picture = picture.convert("L").convert("RGB")
    if random.random() < 0.15:
        return augment.scaled(picture, min(random.uniform(28, 90) / face.side, 1))
    return augment.varied(picture, face.side, view=2, seed=int(random.integers(2**32)))


def with_eyes_shut(picture: Image.Image, landmarks: Floats) -> Image.Image:
    points = landmarks[:, :2].round().astype(np.int32)
    width = max(round(region_around(landmarks).side * _LASH_WIDTH), 1)
    eyes = np.zeros(picture.size[::-1], np.uint8)
    outlines = [points[upper + lower[::-1]] for upper, lower in LIDS]
    cv2.fillPoly(eyes, outlines, 255)
    cv2.polylines(eyes, outlines, True, 255, 3 * width)
    pixels = cv2.inpaint(np.asarray(picture), eyes, 3 * width, cv2.INPAINT_TELEA)
    lashes = [points[lower] for _, lower in LIDS]
    cv2.polylines(pixels, lashes, False, _LASH_COLOUR, width, cv2.LINE_AA)
    return Image.fromarray(pixels)


def as_jpeg(picture: Image.Image, quality: int = 95) -> bytes:
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()
