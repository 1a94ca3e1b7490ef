import io
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

from facevalue import FaceValueError, Predictor, Settings
from facevalue.bundle.locations import shipped_weights
from facevalue.bundle.manifest import read_manifest, write_manifest
from facevalue.geometry.canvas import Canvas
from facevalue.geometry.edits import EDITS_FILE, LearnedEdits
from facevalue.geometry.glasses import shows_glasses
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import load_shift_directions, shift_field
from facevalue.imaging.encode import encode_altered
from facevalue.imaging.photo import Photo
from tests.support.photos import PAIR, PORTRAIT, admiral, astronaut, encoded, pair, pixels, scores

OMI = "One Million Impressions"
FAR = {"distance_m": 2, "from_distance_m": 0.3}


def landmarks_of(predictor, image):
    return np.array(
        [
            [p.x, p.y, p.z]
            for p in predictor.predict(image, include=["landmarks"]).faces[0].landmarks
        ]
    )


def shifted(predictor, image, shifts, **warp):
    """The warp, and the change in each trait that was shifted or held."""
    traits = [*shifts, *warp.get("hold", [])]
    answer = predictor.predict(image, traits=traits, warp={"shifts": shifts, **warp})
    return answer.warp, scores(answer.warp) - scores(answer.faces[0])


def without_edits(bundle, folder, source):
    """A copy of the bundle whose licence names `source` as the origin of its ratings."""
    shutil.copytree(bundle, folder, ignore=shutil.ignore_patterns(EDITS_FILE, "manifest.json"))
    card = folder / "impressions.json"
    card.write_text(card.read_text().replace(OMI, source))
    write_manifest(folder, read_manifest(bundle).encoder, read_manifest(bundle).crop)
    return Predictor(Settings(model_dir=folder))


@pytest.fixture(scope="module")
def own(bundle, tmp_path_factory):
    """Like a bundle from `fit`."""
    with without_edits(bundle, tmp_path_factory.mktemp("warps") / "own", "our raters") as loaded:
        yield loaded


@pytest.mark.parametrize(
    "picture", [admiral(), astronaut(), astronaut().rotate(25)], ids=["a", "b", "tilted"]
)
def test_trust_follows_the_shift_and_the_answer_says_how_far(predictor, picture):
    changes = []
    for amount in (-1.5, 1.5):
        warp, (change,) = shifted(predictor, picture, {"trustworthy": amount})
        reached = np.clip(change / 5, -1.5, 1.5)
        assert warp.reached_shifts == {"trustworthy": pytest.approx(reached, abs=0.03)}
        changes.append(change)
    assert changes[0] < 0 < changes[1]
    assert changes[1] - changes[0] > 5


def test_each_step_moves_a_plain_portrait_by_five_points(predictor, data):
    photo = data / "london/neutral_front/001_03.jpg"
    changes = [shifted(predictor, photo, {"trustworthy": each})[1][0] for each in (-2, -1, 1, 2)]
    assert changes[0] < changes[1] - 2
    assert changes[3] > changes[2] + 2
    assert -7.6 < changes[1] <= -4.9
    assert 4.9 <= changes[2] < 7.6


@pytest.mark.parametrize("trait", ["dominant", "attractive", "outgoing", "smart", "age", "weight"])
def test_other_traits_follow_their_shifts(predictor, trait):
    assert shifted(predictor, astronaut(), {trait: -1})[1][0] < -2


def test_held_traits_stay_level(predictor):
    free = predictor.predict(astronaut(), traits=["happy"], warp={"trust_shift": -1})
    _, (trust, *held) = shifted(predictor, astronaut(), {"trustworthy": -1}, hold=["happy"])
    assert scores(free.warp) - scores(free.faces[0]) < -5
    assert trust < -2
    assert np.abs(held).max() < -trust / 3


def test_shifts_that_cancel_leave_the_face_as_it_is(predictor):
    warp, _ = shifted(predictor, astronaut(), {"happy": 1, "not happy": 1}, format="png")
    assert warp.reached_shifts == {"happy": 0, "not happy": 0}
    assert np.array_equal(pixels(warp.image), np.asarray(astronaut()))


@pytest.mark.parametrize(
    ("warp", "code"),
    [
        ({"trust_shift": 1, "hold": ["untrustworthy"]}, "invalid_request"),
        ({"trust_shift": 1, "hold": ["lawnmower"]}, "unknown_trait"),
        ({"shifts": {"smart": 1}, "method": "shape"}, "unsupported_warp"),
        ({"shifts": {"trustworthy": 2, "happy": 2, "outgoing": 2}}, "unsupported_warp"),
    ],
)
def test_a_warp_that_cannot_be_made_is_refused(predictor, warp, code):
    with pytest.raises(FaceValueError) as raised:
        predictor.predict(PORTRAIT, warp=warp)
    assert raised.value.code == code


def test_the_shape_method_is_the_thesis_move_and_nothing_else(predictor, bundle):
    warp, _ = shifted(predictor, astronaut(), {"trustworthy": 1}, method="shape", format="png")
    expected, move = astronaut(), load_shift_directions(bundle)["trustworthy"]
    landmarks = landmarks_of(predictor, expected)
    shift_field(GeometryModel.load(bundle), move, landmarks, expected.size).apply(expected)
    assert np.abs(pixels(warp.image) - np.asarray(expected, float)).max() <= 8
    assert np.abs(pixels(warp.image) - np.asarray(astronaut(), float)).max() > 50


def test_a_bundle_without_edits_still_warps_and_is_checked(own):
    warp, (change,) = shifted(own, astronaut(), {"trustworthy": -1})
    assert change < -2
    assert warp.reached_shifts["trustworthy"] == pytest.approx(max(change / 5, -1), abs=0.03)


def test_only_a_bundle_that_comes_from_omi_borrows_its_edits(predictor, own, bundle, tmp_path):
    with without_edits(bundle, tmp_path / "released", OMI) as released:
        assert released.traits() == predictor.traits()
    warpable = [
        {each.name for each in loaded.traits().traits if each.warpable}
        for loaded in (own, predictor)
    ]
    assert "smart" in warpable[1] - warpable[0]


@pytest.mark.parametrize("amount", [-2, 2])
def test_skin_keeps_its_colour(predictor, amount):
    warp, _ = shifted(predictor, astronaut(), {"age": amount}, format="png")
    colours = []
    for picture in (astronaut(), Image.open(io.BytesIO(warp.image))):
        face = np.zeros((512, 512), np.uint8)
        outline = cv2.convexHull(landmarks_of(predictor, picture)[:, :2].astype(np.int32))
        cv2.fillConvexPoly(face, outline, 1)
        lab = cv2.cvtColor(np.asarray(picture, np.float32) / 255, cv2.COLOR_RGB2Lab)
        colours.append(lab[face > 0].mean(axis=0))
    assert np.linalg.norm(colours[1] - colours[0]) < 2


def test_glasses_are_seen_and_do_not_bend(predictor, own):
    marks = landmarks_of(predictor, PORTRAIT)
    assert shows_glasses(Photo(PORTRAIT), marks)
    assert not shows_glasses(Photo(encoded(astronaut())), landmarks_of(predictor, astronaut()))
    warp, _ = shifted(own, PORTRAIT, {"trustworthy": 2}, format="png")
    changed = (pixels(warp.image) != pixels(PORTRAIT)).any(axis=2)
    (left, y), (right, _) = marks[[33, 263], :2].astype(int)
    assert changed.any()
    assert not changed[y - 20 : y + 20, left - 10 : right + 10].any()


def test_a_turned_head_gets_its_own_view_of_an_edit(bundle):
    model, learned = GeometryModel.load(bundle), LearnedEdits.load(bundle)
    widened = []
    for yaw in (0, 45):
        turn = cv2.Rodrigues(np.radians([0, yaw, 0]))[0]
        marks = 1500 * model.template @ turn.T + [256, 300, 0]
        canvas = Canvas(model, learned.triangles, Photo(PORTRAIT), marks, [], glasses=False)
        moves = canvas.landmarks(learned.edits["outgoing"]) - marks
        widened.append(moves[291, 0] - moves[61, 0])
    assert widened[1] / widened[0] == pytest.approx(np.cos(np.pi / 4), abs=0.15)


@pytest.mark.parametrize("shape", [(1, 1, 3), (700, 333, 3), (5, 120_000, 4)])
def test_a_png_holds_the_very_pixels_and_their_profile(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    picture = Image.fromarray(noise)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    picture.info["icc_profile"] = profile
    file = encode_altered(picture, "png", b"")
    assert np.array_equal(pixels(file), noise)
    assert Image.open(io.BytesIO(file)).info["icc_profile"] == profile
    by_libpng = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(by_libpng[..., 1], noise[..., 1])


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
