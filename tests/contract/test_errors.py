"""What a bad request gets back. Every test runs over HTTP and over gRPC."""

import pytest
from PIL import Image

from facevalue import FaceValueError
from facevalue.client.calls import Call
from facevalue.limits import MAX_BODY_BYTES, MAX_IMAGE_BYTES
from facevalue.schema import Options, Prediction, WarpOptions
from tests.support.photos import CAT, PORTRAIT, encoded


def refusal(client, image=PORTRAIT, **options):
    """Sent past the client's own checks, so that it is the server that refuses."""
    with pytest.raises(FaceValueError) as raised:
        client._send(Call(Prediction, [image], Options(**options)))
    return raised.value


@pytest.mark.parametrize(
    ("image", "code"),
    [
        (b"<html>not a photo</html>", "invalid_image"),
        (PORTRAIT[: len(PORTRAIT) // 2], "invalid_image"),
        (CAT, "no_face"),
        (encoded(Image.new("RGB", (1, 1))), "no_face"),
        (encoded(Image.new("1", (9000, 9000)), "PNG"), "too_large"),
    ],
    ids=["text", "truncated", "cat", "one pixel", "81 megapixels"],
)
def test_unusable_images(client, image, code):
    assert refusal(client, image).code == code


@pytest.mark.parametrize("size", [MAX_IMAGE_BYTES + 1, MAX_BODY_BYTES + 1])
def test_too_many_bytes(client, size):
    assert refusal(client, bytes(size)).code == "too_large"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"max_faces": 0}, "max_faces"),
        ({"focal_length_35mm": -1}, "focal_length_35mm"),
        ({"traits": ["kind"] * 65}, "traits"),
        ({"traits": ["k" * 121]}, "traits"),
        ({"include": ["everything"]}, "include"),
        ({"warp": WarpOptions(trust_shift=2.5)}, "warp.trust_shift"),
        ({"warp": WarpOptions(format="gif")}, "warp.format"),
        ({"warp": WarpOptions(face=1)}, "warp.face"),
        ({"demographics": {"height": 180}}, "height"),
        ({"demographics": {"age": "old"}}, "age"),
        ({"demographics": {"age": 1987}}, "age"),
        ({"demographics": {"region": "Atlantis"}}, "region"),
    ],
)
def test_a_bad_field_is_named(client, options, named):
    error = refusal(client, **options)
    assert error.code == "invalid_request"
    assert named in error.detail


def test_every_refused_trait_is_listed_with_suggestions(client):
    error = refusal(client, traits=["kind", "lawnmower", "looks muslim"])
    assert error.code == "restricted_trait"
    assert [(each.trait, each.code) for each in error.traits] == [
        ("lawnmower", "unknown_trait"),
        ("looks muslim", "restricted_trait"),
    ]
    assert client.predict(PORTRAIT, traits=error.traits[0].suggestions).faces


def test_the_longest_refusal_still_arrives(client):
    assert (
        refusal(client, traits=[f"{n}" + "\u4e2d" * 110 for n in range(64)]).code == "unknown_trait"
    )


def test_a_trait_that_shape_does_not_carry_cannot_be_shifted(client):
    error = refusal(client, warp=WarpOptions(shifts={"outdoors": 1}))
    assert error.code == "unsupported_warp"
    assert "trustworthy" in error.detail
