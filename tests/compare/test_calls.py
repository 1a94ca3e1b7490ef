"""A comparison over each interface: the same answer, and the same limits."""

import asyncio
import base64
import json

import grpc
import httpx
import msgspec
import pytest

from facevalue import AsyncClient, FaceValueError
from facevalue.limits import MAX_IMAGE_BYTES, MAX_IMAGES
from facevalue.v1 import facevalue_pb2 as proto
from tests.support.photos import CAT, PAIR, PORTRAIT, astronaut, encoded, unseen
from tests.support.processes import eventually

SMILING = encoded(astronaut())
MIXED = [CAT, PORTRAIT, b"not a photo", SMILING, PAIR]


def text_of(image):
    return base64.b64encode(image).decode()


def test_every_interface_gives_the_same_answer(client, predictor):
    options = {"traits": ["friendly", "smart"], "demographics": {"region": "Peru"}, "id": "mine"}
    answer = client.compare(MIXED, **options)
    assert answer == predictor.compare(MIXED, **options)
    assert (answer.id, answer.model_version) == ("mine", predictor.model_version)
    advised = client.predict(PORTRAIT, include=["advice"], **options).faces[0]
    assert advised == next(each.face for each in answer.ranking if each.index == 1)


def test_the_asynchronous_client(server, predictor, transport):
    async def call():
        async with AsyncClient(server.address(transport)) as client:
            return await client.compare([PORTRAIT, SMILING])

    assert asyncio.run(call()) == predictor.compare([PORTRAIT, SMILING])


def test_a_form_and_json_as_people_write_them(server, predictor):
    expected = predictor.compare([PORTRAIT, SMILING], traits=["kind"])
    expected = json.loads(msgspec.json.encode(expected))
    files = [("images", PORTRAIT), ("images[]", SMILING)]
    form = httpx.post(f"{server.url}/compare", files=files, data={"traits": "kind"})
    assert form.json() == expected
    images = [f"data:image/jpeg;base64,{text_of(PORTRAIT)}", base64.encodebytes(SMILING).decode()]
    sent = {"images": [*images, "https://example.org/me.jpg"], "traits": ["kind"]}
    *usable, failed = httpx.post(f"{server.url}/compare", json=sent).json()["ranking"]
    assert usable == expected["ranking"]
    assert (failed["index"], failed["problem"]["code"]) == (2, "invalid_image")
    assert "behind_best" not in usable[0]
    assert usable[1]["behind_best"].keys() == {"points", "low", "high"}


def test_a_photo_that_cannot_be_sent_fails_alone(client, predictor, tmp_path):
    images = [tmp_path / "gone.jpg", PORTRAIT, bytes(MAX_IMAGE_BYTES + 1), SMILING]
    answer = client.compare(images)
    assert answer == predictor.compare(images)
    failed = [(each.index, each.problem.code) for each in answer.ranking[2:]]
    assert failed == [(0, "invalid_image"), (2, "too_large")]


def test_twenty_photos_are_taken_and_their_places_are_given_back(server, client):
    ranking = client.compare([unseen(), *[SMILING] * (MAX_IMAGES - 1)]).ranking
    assert sorted(each.index for each in ranking) == list(range(MAX_IMAGES))
    eventually(lambda: server.metric("facevalue_queue_depth") == 0)


@pytest.mark.parametrize(
    ("images", "options", "code"),
    [
        ([PORTRAIT], {}, "invalid_request"),
        ([PORTRAIT] * (MAX_IMAGES + 1), {}, "invalid_request"),
        ("ab", {}, "invalid_request"),
        ([PORTRAIT] * 2, {"warp": {"trust_shift": 1}}, "invalid_request"),
        ([CAT] * 2, {"traits": ["criminal"]}, "restricted_trait"),
        ([CAT] * 2, {"demographics": {"shoe": 9}}, "invalid_request"),
    ],
    ids=["one", "too many", "a path", "a warp", "a trait", "a viewer"],
)
def test_a_mistake_in_the_request_fails_the_whole_call(client, predictor, images, options, code):
    for caller in (client, predictor):
        with pytest.raises(FaceValueError) as refused:
            caller.compare(images, **options)
        assert refused.value.code == code


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (lambda: {"images": [text_of(PORTRAIT)]}, 400),
        (lambda: {"images": [""] * 500_000}, 400),
        (lambda: {"images": text_of(PORTRAIT)}, 400),
        (lambda: {"images": ["AAAA", None]}, 400),
        (lambda: {"image": "AAAA"}, 400),
        (lambda: {"images": ["AAAA" * (MAX_IMAGE_BYTES // 6 + 1)] * 2}, 413),
    ],
    ids=["one", "very many", "no list", "a null", "the other call's field", "too large in all"],
)
def test_bodies_that_are_refused(server, body, status):
    refused = httpx.post(f"{server.url}/compare", content=json.dumps(body()), timeout=60)
    assert refused.status_code == status
    assert "images" in refused.json()["detail"]


@pytest.mark.parametrize(
    "message",
    [
        b"",
        b"\x0a\x05ab",
        b"\xff" * 20,
        b"\x0a\x00" * 500_000,
        proto.CompareRequest(images=[b"a"] * (MAX_IMAGES + 1)).SerializeToString(),
        proto.CompareRequest(images=[b"a"] * 2, id="x" * 2**21).SerializeToString(),
    ],
    ids=["empty", "cut short", "noise", "very many", "too many", "long options"],
)
def test_messages_that_are_refused(server, message):
    with grpc.insecure_channel(server.grpc_target) as channel:
        call = channel.unary_unary("/facevalue.v1.FaceValue/Compare")
        with pytest.raises(grpc.RpcError) as refused:
            call(message)
    assert refused.value.details().startswith("invalid_request")
