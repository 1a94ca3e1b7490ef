import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from facevalue import Predictor, Settings
from facevalue.bundle.contents import SEGMENTER_FILE
from facevalue.bundle.manifest import read_manifest, write_manifest
from facevalue.bundle.writing import files_in
from facevalue.faces.segmenter import Segmenter
from facevalue.geometry.head import measure_head
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.reprojection import reproject
from facevalue.pipeline.sweep import SWEEP_METRES, best_distance
from facevalue.schema import Impression, SweepPoint
from facevalue_models.evaluation.distance_warp import share_removed
from facevalue_models.simulation.head_models import Scan
from tests.support.photos import PORTRAIT, admiral, astronaut, pixels

FURTHER = {"from_distance_m": 0.3, "distance_m": 1.35, "format": "png"}
NEARER = {"from_distance_m": 1.35, "distance_m": 0.3, "format": "png"}
both_ways = pytest.mark.parametrize("warp", [FURTHER, NEARER], ids=["further", "nearer"])


def landmarks_of(predictor, image):
    points = predictor.predict(image, include=["landmarks"]).faces[0].landmarks
    return np.array([[each.x, each.y, each.z] for each in points])


def nose_over_face(predictor, image):
    x = landmarks_of(predictor, image)[:, 0]
    return (x[279] - x[49]) / (x[454] - x[234])


def test_the_segmenter_finds_the_hat_and_not_the_flag(predictor, bundle):
    mask = Segmenter(bundle / SEGMENTER_FILE).around(admiral(), landmarks_of(predictor, PORTRAIT))
    hat, cheek, flag, wall = mask.at(np.array([[[260, 90], [220, 250], [70, 150], [450, 150]]]))[0]
    assert min(hat, cheek) > 0.9
    assert max(flag, wall) < 0.1


def test_the_nose_shrinks_with_distance_and_grows_from_close_by(predictor):
    further, nearer = (predictor.predict(PORTRAIT, warp=each).warp for each in (FURTHER, NEARER))
    assert (further.from_distance_m, further.reached_distance_m) == (0.3, 1.35)
    assert (nearer.from_distance_m, nearer.reached_distance_m) == (1.35, 0.3)
    before = nose_over_face(predictor, PORTRAIT)
    assert nose_over_face(predictor, further.image) < 0.92 * before
    assert nose_over_face(predictor, nearer.image) > 1.08 * before


@both_ways
def test_the_background_and_the_top_of_a_hat_stay_put(predictor, warp):
    before = pixels(PORTRAIT).astype(int)
    changed = (
        abs(pixels(predictor.predict(PORTRAIT, warp=warp).warp.image) - before).max(axis=2) > 8
    )
    assert changed[150:330, 190:330].mean() > 0.3
    assert not changed[:, :115].any()
    assert not changed[:, 405:].any()
    assert not changed[:8].any()


@both_ways
@pytest.mark.parametrize("box", [(150, 130, 380, 600), (100, 0, 420, 345), (185, 0, 512, 600)])
def test_nothing_comes_in_from_beyond_the_frame(predictor, warp, box):
    """A mirrored edge would show the photo's border further in, and a repeated one widen it."""
    cut = admiral().crop(box)
    ImageDraw.Draw(cut).rectangle((0, 0, cut.width - 1, cut.height - 1), outline="lime", width=1)
    red, green, blue = pixels(predictor.predict(cut, warp=warp).warp.image).astype(int).T
    assert not (green - np.maximum(red, blue) > 100)[4:-4, 4:-4].any()


@pytest.mark.parametrize(("warp", "room"), [(FURTHER, -6), (NEARER, 8)])
def test_a_chin_at_the_edge_limits_the_warp(predictor, warp, room):
    chin = int(landmarks_of(predictor, PORTRAIT)[152, 1])
    reached = predictor.predict(admiral().crop((0, 0, 512, chin + room)), warp=warp).warp
    assert 0.3 < reached.reached_distance_m < 1.35


def test_an_extreme_close_up_is_corrected_in_part(predictor):
    warp = predictor.predict(PORTRAIT, warp=FURTHER | {"from_distance_m": 0.15}).warp
    assert 0.2 < warp.reached_distance_m < 0.5


def test_the_same_distance_changes_nothing(predictor):
    warp = predictor.predict(PORTRAIT, warp=FURTHER | {"distance_m": 0.3}).warp
    assert np.array_equal(pixels(warp.image), pixels(PORTRAIT))


def test_no_distance_folds_the_picture_or_overshoots(predictor, bundle):
    model, segmenter, heads = GeometryModel.load(bundle), Segmenter(bundle / SEGMENTER_FILE), []
    for each in (
        admiral(),
        ImageOps.mirror(astronaut().rotate(30)),
        admiral().crop((170, 120, 512, 340)),
    ):
        marks = landmarks_of(predictor, each)
        beside = marks + np.array([150, 0, 0])
        for person, others in ((segmenter.around(each, marks), []), (None, [beside])):
            heads.append((measure_head(model, marks, each.size, person, others), each.size))

    @given(st.floats(0.1, 100), st.floats(0.25, 20), st.integers(0, len(heads) - 1))
    def check(from_m, to_m, number):
        head, size = heads[number]
        warp = reproject(head, from_m, to_m)
        assert warp.field(size).least_stretch() > 0.2
        assert min(from_m, to_m) <= warp.reached_m <= max(from_m, to_m)

    check()


def test_it_brings_a_real_head_close_to_its_render_from_afar(predictor, data):
    scan = Scan.load(data / "heads")
    assert share_removed(predictor, scan, 0.3, 1.35, (0, 0), ("distance",))[0] > 0.53


def test_a_bundle_without_the_segmenter_still_warps(predictor, bundle, tmp_path):
    manifest = read_manifest(bundle)
    for path in files_in(bundle):
        if path.name != SEGMENTER_FILE:
            (tmp_path / path.name).symlink_to(path)
    write_manifest(tmp_path, manifest.encoder, manifest.crop)
    with Predictor(Settings(model_dir=tmp_path, threads=1)) as older:
        answer = older.predict(PORTRAIT, warp=FURTHER, include=["distance_sweep"])
    assert answer.faces[0].distance_sweep.points
    assert nose_over_face(predictor, answer.warp.image) < 0.92 * nose_over_face(predictor, PORTRAIT)


def test_a_sweep_scores_about_as_the_warps_do(predictor):
    start = {"from_distance_m": 0.6}
    face = predictor.predict(astronaut(), warp=start, include=["distance_sweep"]).faces[0]
    points = {each.distance_m: each for each in face.distance_sweep.points}
    assert tuple(points) == SWEEP_METRES
    assert points[0.6].impressions == face.impressions
    for metres in (0.3, 0.45, 1.35):
        warp = predictor.predict(astronaut(), warp=start | {"distance_m": metres}).warp
        assert points[metres].reached_distance_m == warp.reached_distance_m
        swept, warped = ([e.score for e in each.impressions] for each in (points[metres], warp))
        assert np.abs(np.subtract(swept, warped)).mean() < 2


def test_a_sweep_of_a_face_that_fills_the_frame_says_how_far_it_got(predictor):
    tight = admiral().crop((160, 110, 365, 342)).resize((410, 464), Image.BICUBIC)
    face = predictor.predict(tight, warp={"from_distance_m": 1}, include=["distance_sweep"]).faces[
        0
    ]
    assert face.distance_sweep.points[0].reached_distance_m > 0.35


@pytest.mark.parametrize(
    ("scores", "reached", "best"),
    [
        ([50, 56, 55], 0.3, 0.6),
        ([50, 50.9, 50.4], 0.3, None),
        ([60, 55, 50], 0.3, 0.3),
        ([60, 55, 50], 0.5, 0.6),
        ([40, 55, 55.5], 0.5, None),
    ],
)
def test_the_best_distance_is_one_that_was_reached_and_is_more_than_noise(scores, reached, best):
    points = [
        SweepPoint(metres, [Impression("kind", s, s - 9, s + 9, 50, "rated", [], "kind")], got)
        for metres, got, s in zip((0.3, 0.6, 2), (reached, 0.6, 2), scores, strict=True)
    ]
    assert best_distance(points) == best
