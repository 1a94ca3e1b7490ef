"""`duplicate_of`."""

import numpy as np
import pytest
from PIL import Image

from facevalue.batch.duplicates import Originals, fingerprint_of
from facevalue.imaging.photo import Photo
from tests.support.photos import CAT, PAIR, admiral, astronaut, cat, encoded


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
    scene, random = fingerprint_of(Photo(PAIR)), np.random.default_rng(0)
    frames = []
    for _ in range(400):
        cells = np.frombuffer(scene, np.uint8).copy()
        cells[random.integers(8, len(cells), 2)] ^= 32
        frames.append(cells.tobytes())
    assert firsts(frames * 2, fetched := []) == [*range(400)] * 2
    assert len(fetched) <= 4 * 400
