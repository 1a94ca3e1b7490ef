"""What a request gets back. Every test runs over HTTP and over gRPC."""

import numpy as np
import pytest

from tests.support.photos import PAIR, PORTRAIT, scores, unseen


def test_a_photo_alone_gets_the_default_traits_distance_and_pose(client):
    answer = client.predict(PORTRAIT)
    (face,) = answer.faces
    assert [each.trait for each in face.impressions] == [
        "trustworthy",
        "attractive",
        "dominant",
        "smart",
    ]
    for each in face.impressions:
        assert 0 <= each.low < each.score < each.high <= 100
        assert (each.basis, each.demographics_used) == ("rated", [])
    assert 0 < face.distance.low < face.distance.meters < face.distance.high < 50
    assert face.distance.method == "perspective"
    assert face.box.x < 260 < face.box.x + face.box.width
    assert abs(face.pose.yaw) < 15
    assert (answer.faces_found, answer.warp, answer.id, face.landmarks) == (1, None, None, None)


def test_a_server_answers_exactly_as_the_predictor_does(client, predictor):
    options = {
        "traits": ["smart", "easy to talk to"],
        "demographics": {"age": 34.5, "gender": "female", "region": "western-europe"},
        "warp": {"trust_shift": 1, "shifts": {"dominant": -0.5}, "distance_m": 1.35, "face": 1},
        "focal_length_35mm": 50,
        "include": ["landmarks", "embedding", "distance_sweep"],
        "id": "caf\u00e9\r\n",
    }
    assert client.predict(PAIR, **options) == predictor.predict(PAIR, **options)
    assert (client.traits(), client.model()) == (predictor.traits(), predictor.model())


def test_scores_describe_the_photo(client):
    admiral, astronaut = client.predict(PAIR, traits=["age", "happy", "wearing glasses"]).faces
    assert np.all((scores(admiral) - scores(astronaut)) * [1, -1, 1] > 10)
    assert admiral.impressions[0].percentile > 85


def test_faces_come_largest_first_and_can_be_limited(client):
    large, small = client.predict(PAIR).faces
    assert large.box.x > 512 > small.box.x
    first = client.predict(PAIR, max_faces=1)
    assert (first.faces, first.faces_found) == ([large], 2)
    assert client.predict(PAIR, min_face_px=150).faces_found == 1
    assert client.predict(PAIR, subject={"x": 230, "y": 160}).faces == [small]


def test_a_face_first_left_out_scores_the_same_when_asked_for_later(client):
    image = unseen(PAIR)
    client.predict(image, max_faces=1)
    assert client.predict(image) == client.predict(unseen(PAIR))


def test_a_cached_answer_is_identical_and_costs_no_encoding(client, server):
    image = unseen()
    fresh, encodings = client.predict(image, include=["embedding"]), server.encodings()
    assert client.predict(image, include=["embedding"]) == fresh
    client.predict(image, traits=["kind"], demographics={"age": 60})
    assert server.encodings() == encodings


def test_the_23_rated_traits_are_served_and_do_not_affect_each_other(client):
    rated = [each.name for each in client.traits().traits if each.basis == "rated"]
    assert len(rated) == 23
    together = client.predict(PORTRAIT, traits=rated).faces[0].impressions
    assert together[7:8] == client.predict(PORTRAIT, traits=rated[7:8]).faces[0].impressions


def test_an_inferred_trait_has_a_wider_interval(client):
    rated, inferred = (
        client.predict(PORTRAIT, traits=["Trustworthiness", "credible"]).faces[0].impressions
    )
    assert (rated.basis, inferred.basis, inferred.read_as) == ("rated", "inferred", "trustworthy")
    assert inferred.high - inferred.low > rated.high - rated.low


@pytest.mark.parametrize(
    "spelt",
    [
        {"age": "61", "gender": "F", "region": "Germany"},
        {"Age": "61 years", "sex": "Woman", "country": "DE"},
        {"age": 61.0, "gender": " FEMALE ", "region": "Western Europe"},
    ],
)
def test_demographics_take_ordinary_spellings(client, spelt):
    plain = {"age": 61, "gender": "female", "region": "western-europe"}
    assert client.predict(PORTRAIT, demographics=spelt) == client.predict(
        PORTRAIT, demographics=plain
    )


def test_only_fields_that_data_backs_are_used(client):
    traits, viewer = ["attractive", "long-haired"], {"age": 61, "region": "Kenya"}
    average = client.predict(PORTRAIT, traits=traits).faces[0].impressions
    attractive, hair = (
        client.predict(PORTRAIT, traits=traits, demographics=viewer).faces[0].impressions
    )
    assert attractive.demographics_used == ["age", "region"]
    assert 0 < abs(attractive.score - average[0].score) < 12
    assert hair == average[1]


def test_a_gender_or_country_without_data_is_the_average_viewer(client):
    viewer = {"gender": "non-binary", "region": "Fiji", "age": None}
    assert client.predict(PORTRAIT, demographics=viewer) == client.predict(PORTRAIT)


def test_a_sweep_names_a_best_distance_only_if_it_is_clear(client):
    for trait in ("attractive", "trustworthy", "weight"):
        face = client.predict(PORTRAIT, traits=[trait], include=["distance_sweep"]).faces[0]
        sweep = face.distance_sweep
        scores = {point.reached_distance_m: point.impressions[0].score for point in sweep.points}
        assert list(scores) == [point.distance_m for point in sweep.points]
        spread = max(scores.values()) - min(scores.values())
        if sweep.best_distance_m is None:
            assert 0 < spread < 4
        else:
            assert spread > 1
            assert scores[sweep.best_distance_m] == max(scores.values())
