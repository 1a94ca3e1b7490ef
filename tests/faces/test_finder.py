import csv

import pytest
import skimage.data
from PIL import Image

from facevalue.errors import NoFaceError
from tests.support.photos import admiral, astronaut, encoded


def test_ordinary_photos_give_nine_faces_in_ten_and_no_false_ones(predictor, data):
    with (data / "photos" / "faces.tsv").open() as file:
        counts = {row["file"]: int(row["faces"]) for row in csv.DictReader(file, delimiter="\t")}
    found = {name: predictor.predict(data / "photos" / name).faces_found for name in counts}
    assert all(found[name] <= counts[name] for name in counts)
    assert sum(found.values()) >= 0.9 * sum(counts.values())


@pytest.mark.parametrize(
    "name", ["chelsea", "coffee", "rocket", "coins", "gravel", "hubble_deep_field"]
)
def test_things_are_not_faces(predictor, name):
    with pytest.raises(NoFaceError):
        predictor.predict(getattr(skimage.data, name)())


def test_a_face_that_fills_the_frame(predictor):
    assert (
        predictor.predict(admiral().crop((175, 130, 350, 335)).resize((700, 820))).faces_found == 1
    )


def test_a_crowd_of_small_faces(predictor):
    crowd, head = (
        Image.new("RGB", (2400, 1600), "tan"),
        astronaut().crop((130, 20, 330, 240)).resize((80, 88)),
    )
    for number in range(24):
        crowd.paste(head, (150 + number % 6 * 380, 200 + number // 6 * 330))
    answer = predictor.predict(encoded(crowd), max_faces=3)
    assert (len(answer.faces), answer.faces_found) == (3, 24)


def test_a_tiny_face_has_a_wider_interval(predictor):
    large, tiny = (
        predictor.predict(each).faces[0].impressions[0] for each in (admiral(), admiral().reduce(8))
    )
    assert tiny.high - tiny.low > 1.1 * (large.high - large.low)


@pytest.mark.parametrize("degrees", [-30, -20, -10, 10, 20, 30])
@pytest.mark.parametrize("picture", [astronaut(), admiral()], ids=["small", "large"])
def test_a_tilted_face_is_fitted_at_its_tilt(predictor, picture, degrees):
    plain, tilted = (
        predictor.predict(each).faces[0].pose for each in (picture, picture.rotate(-degrees))
    )
    assert (tilted.roll, tilted.yaw) == pytest.approx((plain.roll + degrees, plain.yaw), abs=4)
