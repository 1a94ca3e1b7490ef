"""Public-domain photos that packages ship, and pictures made from them."""

import io
import itertools

import numpy as np
import skimage.data
from matplotlib import cbook
from PIL import Image

_serials = itertools.count()


def astronaut():
    return Image.fromarray(skimage.data.astronaut())


def admiral():
    return Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))


def cat():
    return Image.fromarray(skimage.data.chelsea())


def pair():
    """The admiral's face, on the right, is the larger."""
    both = Image.new("RGB", (1024, 600), "grey")
    both.paste(astronaut(), (0, 40))
    both.paste(admiral(), (512, 0))
    return both


def encoded(picture, kind="JPEG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **({"quality": 95} | options if kind != "TIFF" else options))
    return file.getvalue()


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)))


PORTRAIT = encoded(admiral())
PAIR = encoded(pair())
CAT = encoded(cat())


def unseen(jpeg=PORTRAIT):
    """The same picture as a file that no cache has met."""
    return jpeg + str(next(_serials)).encode()


def scores(face):
    return np.array([each.score for each in face.impressions])
