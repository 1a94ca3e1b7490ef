import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from facevalue.bundle.locations import shipped_weights
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import load_shift_directions
from facevalue.geometry.warp import shift_field
from tests.support.photos import PAIR, PORTRAIT, admiral, astronaut, encoded, pair, pixels

FAR = {"distance_m": 2, "from_distance_m": 0.3}


def landmarks_of(predictor, image):
    return np.array(
        [
            [p.x, p.y, p.z]
            for p in predictor.predict(image, include=["landmarks"]).faces[0].landmarks
        ]
    )


@pytest.mark.parametrize(
    "picture", [admiral(), astronaut(), astronaut().rotate(25)], ids=["a", "b", "tilted"]
)
def test_trust_follows_the_shift(predictor, picture):
    low, high = (
        predictor.predict(picture, warp={"trust_shift": each}).warp.impressions[0].score
        for each in (-1.5, 1.5)
    )
    assert high > low + 2


def test_the_scores_after_a_warp_are_those_of_the_warped_file(predictor):
    warp = predictor.predict(PORTRAIT, warp={"shifts": {"dominance": 1}}).warp
    assert warp.impressions == predictor.predict(warp.image).faces[0].impressions


def test_a_zero_shift_changes_nothing(predictor):
    warp = predictor.predict(PORTRAIT, warp={"trust_shift": 0, "format": "png"}).warp
    assert np.array_equal(pixels(warp.image), pixels(PORTRAIT))


@pytest.mark.parametrize("warp", [{"trust_shift": 2}, FAR])
def test_only_the_chosen_head_changes(predictor, warp):
    answer = predictor.predict(PAIR, warp=warp | {"face": 1, "format": "png"})
    rows, columns = np.nonzero((pixels(answer.warp.image) != pixels(PAIR)).any(axis=2))
    box = answer.faces[1].box
    assert len(rows) > box.width * box.height / 2
    assert (
        np.hypot(columns - box.x - box.width / 2, rows - box.y - box.height / 2).max()
        < 2 * box.height
    )


def test_a_face_cheek_to_cheek_stays_put(predictor):
    close = astronaut()
    close.paste(astronaut().crop((172, 30, 285, 200)), (278, 30))
    answer = predictor.predict(close, warp={"trust_shift": 2, "distance_m": 0.4, "format": "png"})
    box, changed = answer.faces[1].box, (pixels(answer.warp.image) != np.asarray(close)).any(axis=2)
    assert changed.any()
    assert not changed[
        box.y + 15 : box.y + box.height - 15, box.x + 8 : box.x + box.width - 8
    ].any()


def test_the_output_is_upright_marked_as_altered_and_has_no_exif(predictor):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 0.0)
    sideways = encoded(pair().rotate(90, expand=True), exif=exif, comment="at home")
    for kind in ("jpeg", "png"):
        image = predictor.predict(sideways, warp={"trust_shift": 1, "format": kind}).warp.image
        output = Image.open(io.BytesIO(image))
        assert (output.format.lower(), output.size, dict(output.getexif())) == (
            kind,
            (1024, 600),
            {},
        )
        assert b"digitalsourcetype/compositeWithTrainedAlgorithmicMedia" in output.info["xmp"]
        assert b"at home" not in image


def test_png_output_keeps_transparency(predictor):
    cut_out = astronaut()
    cut_out.putalpha(
        Image.linear_gradient("L").resize(cut_out.size).point(lambda v: 255 * (v < 200))
    )
    output = pixels(predictor.predict(cut_out, warp={"trust_shift": 1, "format": "png"}).warp.image)
    assert np.array_equal(output[350:], np.asarray(cut_out)[350:])


def test_a_distance_warp_reads_as_nearer_or_further(predictor):
    near, far = (
        predictor.predict(PORTRAIT, warp={"distance_m": each, "from_distance_m": 0.6}).warp.image
        for each in (0.25, 5)
    )
    assert (
        predictor.predict(near).faces[0].distance.meters
        < 0.6 * predictor.predict(far).faces[0].distance.meters
    )


def test_shifts_are_symmetric_and_keep_the_lips(bundle):
    for move in load_shift_directions(bundle).values():
        assert move[61] == pytest.approx(move[291] * [-1, 1, 1], abs=1e-5)
        assert np.ptp(move[[0, 13, 14, 17], 1]) < 1e-4


def test_no_allowed_warp_folds_the_picture(predictor, bundle):
    model, trust = GeometryModel.load(bundle), load_shift_directions(bundle)["trustworthy"]
    faces = [
        landmarks_of(predictor, each)
        for each in (PORTRAIT, ImageOps.mirror(astronaut().rotate(30)))
    ]

    @given(st.floats(-2, 2), st.sampled_from(faces))
    def check(shift, landmarks):
        assert shift_field(model, shift * trust, landmarks, (512, 600)).least_stretch() > 0.2

    check()


@pytest.mark.parametrize(("encoder", "also"), [("fast", ""), ("accurate", "gender")])
def test_a_refit_keeps_every_warp_that_was_released(encoder, also):
    released = "age alert attractive cute dominant electable happy outgoing smug trustworthy weight"
    shipped = load_shift_directions(shipped_weights() / "impressions" / encoder)
    assert {*released.split(), "well-groomed", *also.split()} <= set(shipped)
    assert "long-haired" not in shipped
