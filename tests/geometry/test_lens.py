import math

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import IFDRational

from facevalue.geometry.lens import exif_lens, focal_px
from tests.support.photos import encoded

EOS = {"Model": "Canon EOS 80D", "FocalLength": 50.0, "FocalPlaneResolutionUnit": 2}
EOS_PER_INCH = 6000 / 22.3 * 25.4
SURE, LIKELY = 0.05, 0.5


def lens_of(size, recorded=None, kind="JPEG", *, nested=True, **tags):
    """Only the tags are read, so the picture need not have the size."""
    exif, (width, height) = Image.Exif(), recorded or size
    tags |= {"ExifImageWidth": width, "ExifImageHeight": height}
    tags = {Base[name].value: value for name, value in tags.items()}
    exif.update({IFD.Exif: tags} if nested else tags)
    return exif_lens(encoded(Image.new("RGB", (8, 8)), kind, exif=exif.tobytes()), size)


def millimetres(lens, size):
    return lens.focal_px / focal_px(1, size)


@pytest.mark.parametrize("size", [(3088, 2316), (4284, 5712), (4032, 2268), (4080, 3072)])
def test_a_phones_own_frame_is_trusted(size):
    lens = lens_of(size, FocalLengthIn35mmFilm=24)
    assert millimetres(lens, size) == pytest.approx(24)
    assert lens.crop_chance < SURE


@pytest.mark.parametrize(
    ("size", "recorded", "whole"),
    [((1600, 1200), (4032, 3024), True), ((2500, 1875), None, True), ((900, 1000), None, False)],
)
def test_an_edited_frame_is_doubted(size, recorded, whole):
    chance = lens_of(size, recorded, FocalLengthIn35mmFilm=26).crop_chance
    assert (chance > SURE, chance < LIKELY) == (True, whole)


@pytest.mark.parametrize("size", [(6000, 4000), (1000, 1500)])
@pytest.mark.parametrize(("unit", "resolution"), [(2, EOS_PER_INCH), (3, EOS_PER_INCH / 2.54)])
def test_canons_focal_length_comes_from_its_sensor(size, unit, resolution):
    tags = EOS | {"FocalPlaneResolutionUnit": unit, "FocalPlaneXResolution": resolution}
    assert millimetres(lens_of(size, (6000, 4000), **tags), size) == pytest.approx(80.7, abs=0.2)


def test_a_resolution_that_outlived_a_resize_is_ignored():
    assert lens_of((3600, 2400), FocalPlaneXResolution=EOS_PER_INCH, **EOS) is None


@pytest.mark.parametrize(("make", "zoom"), [("Apple", 1), ("samsung", 2)])
def test_digital_zoom_is_not_counted_twice(make, zoom):
    size = (4032, 3024)
    lens = lens_of(size, Make=make, FocalLengthIn35mmFilm=52, DigitalZoomRatio=2.0)
    assert (millimetres(lens, size), lens.zoom) == (pytest.approx(52), zoom)
    assert lens.crop_chance < SURE


@pytest.mark.parametrize(
    ("size", "written", "tags", "true"),
    [
        ((640, 480), 177, {"FocalLength": 3.99}, 28),
        ((480, 640), 177, {}, 28),
        ((640, 480), 154, {"FocalLength": 2.87, "LensModel": "iPhone 8 front camera"}, 32),
        ((640, 480), 177, {"FocalLength": 118.0}, 177),
        ((640, 480), 28, {"FocalLength": 3.99}, 28),
        ((1920, 1080), 50, {}, 50),
    ],
)
def test_a_video_frames_inflated_focal_length_is_undone(size, written, tags, true):
    lens = lens_of(size, FocalLengthIn35mmFilm=written, **tags)
    assert millimetres(lens, size) == pytest.approx(true, rel=0.02)


@pytest.mark.parametrize(
    ("kind", "nested"),
    [("TIFF", False), *((each, True) for each in ("TIFF", "PNG", "WEBP", "HEIF", "AVIF"))],
)
def test_every_format_gives_its_lens(kind, nested):
    lens = lens_of((4032, 3024), None, kind, nested=nested, FocalLengthIn35mmFilm=26)
    assert lens == lens_of((4032, 3024), FocalLengthIn35mmFilm=26)


@pytest.mark.parametrize("zoom", [IFDRational(0, 0), 0.0, 1e9])
def test_a_senseless_tag_does_not_lose_the_lens(zoom):
    lens = lens_of((4032, 3024), FocalLengthIn35mmFilm=26, DigitalZoomRatio=zoom)
    assert 1 <= lens.zoom < math.inf
