"""`duplicate_of`."""

import itertools

import pytest
from PIL import Image, ImageOps

from facevalue.batch.duplicates import Originals
from facevalue.batch.fingerprints import fingerprint_of
from facevalue.imaging.photo import Photo
from tests.support.photos import CAT, PAIR, PORTRAIT, admiral, astronaut, cat, encoded


def resized(picture, width):
    return picture.resize((width, round(width * picture.height / picture.width)))


def firsts(fingerprints, fetched=None):
    def fingerprint_at(number):
        if fetched is not None:
            fetched.append(number)
        return fingerprints[number]

    originals = Originals(len(fingerprints), fingerprint_at)
    return [originals.first_like(number, each) for number, each in enumerate(fingerprints)]


def test_copies_point_to_the_first_of_their_kind_across_runs(score, put):
    put("photos/c.jpg")
    put("photos/d.jpg", encoded(astronaut()))
    put("photos/e.jpg", CAT)
    put("photos/f.jpg", b"")
    assert score("photos").column("duplicate_of") == [None] * 4
    put("photos/a.webp", encoded(resized(admiral(), 200), "WEBP", quality=50))
    put("photos/g.jpg", encoded(admiral().rotate(90, expand=True), quality=30))
    put("photos/h.png", encoded(resized(cat(), 700), "PNG"))
    put("photos/i.jpg", b"")
    done = score("photos")
    assert done.column("duplicate_of", "picture_number") == [
        (None, "0"),
        ("photos/a.webp", "0"),
        (None, "1"),
        (None, "2"),
        (None, None),
        ("photos/a.webp", "0"),
        ("photos/e.jpg", "2"),
        (None, None),
    ]
    assert "(see duplicate_of): 3" in done.stdout


@pytest.mark.parametrize("kind", ["jpeg", "png"])
def test_the_slightest_warp_is_another_picture(score, put, predictor, kind):
    warped = predictor.predict(PORTRAIT, warp={"trust_shift": 0.1, "format": kind}).warp.image
    for name, content in {"a": PORTRAIT, "b": warped, "c": warped}.items():
        put(f"photos/{name}.{kind}", content)
    assert score("photos").column("duplicate_of") == [None, None, f"photos/b.{kind}"]


def test_a_file_listed_twice_is_not_its_own_copy(score, put):
    put("a.jpg", PAIR)
    put("b.jpg", PAIR)
    put("list.csv", "path,subject_x,subject_y\na.jpg,230,160\na.jpg,770,230\nb.jpg,230,160\n")
    assert score("list.csv").column("duplicate_of") == [None, None, "a.jpg"]


@pytest.mark.parametrize("width", [800, 200])
def test_a_sitters_two_photos_are_not_copies_but_their_small_versions_are(data, width):
    paths = sorted((data / "london").glob("*_front/00*.jpg"))
    pictures = [Image.open(path) for path in paths]
    files = [encoded(resized(each, side), quality=40) for side in (width, 300) for each in pictures]
    assert len(paths) > 12
    assert firsts([fingerprint_of(Photo(each)) for each in files]) == [*range(len(paths))] * 2


def test_the_work_for_a_picture_is_bounded_even_among_frames_of_one_scene():
    scene, frames = resized(astronaut(), 192), []
    for x, y in itertools.product(range(0, 192, 16), repeat=2):
        (frame := scene.copy()).paste(ImageOps.invert(scene.crop((x, y, x + 16, y + 16))), (x, y))
        frames.append(fingerprint_of(Photo(encoded(frame, "BMP"))))
    found = firsts(frames * 2, fetched := [])
    assert found[:144] == found[144:]
    assert len(set(found)) > 130  # a grey patch looks the same inverted
    assert len(fetched) <= 4 * 144
