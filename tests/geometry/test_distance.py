import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image, ImageOps

from facevalue.geometry.distance import Scene, estimate_distance, size_of
from facevalue.geometry.lens import focal_px, stated_lens
from facevalue.geometry.model import GeometryModel
from facevalue_models.datasets.london import read_sitters
from facevalue_models.datasets.pointing import read_pointing
from facevalue_models.datasets.rated import read_study
from facevalue_models.evaluation.distance import by_group, real_distance
from facevalue_models.simulation.distractions import with_eyes_shut
from facevalue_models.simulation.head_models import Scan
from facevalue_models.simulation.raster import Shot
from tests.support.photos import admiral, astronaut, encoded, unseen
from tests.support.spoilt import CLEAN, SPOILT

FACE_HEIGHT_M = 0.175


@pytest.fixture(scope="module")
def scan(data):
    return Scan.load(data / "heads")


def test_real_photos_at_stated_distances(bundle, data):
    measured = real_distance(GeometryModel.load(bundle), data)
    assert measured["r in 1/distance"] >= 0.73
    assert measured["r of the reading, before the prior"] >= 0.75
    assert measured["median relative error under 1.5 m"] <= 0.35
    assert measured["one person's pairs in order"] >= 0.95
    assert measured["covered by the interval"] >= 0.85


def test_the_estimate_rises_with_the_distance_and_the_lens_pins_it_down(predictor, scan):
    by_perspective = []
    for shot in (Shot(metres, size=640, px_per_metre=1500) for metres in (0.25, 0.5, 1, 3)):
        picture = scan.photograph(shot)
        seen = predictor.predict(picture).faces[0].distance
        assert seen.low < shot.metres < seen.high
        by_perspective.append(seen.meters)
        by_lens = (
            predictor.predict(picture, focal_length_35mm=shot.focal_length_35mm).faces[0].distance
        )
        assert (by_lens.method, by_lens.meters) == ("lens", pytest.approx(shot.metres, rel=0.1))
    assert by_perspective == sorted(set(by_perspective))


@pytest.mark.parametrize(
    "box",
    [(0, 0, 2048, 1536), (424, 300, 1624, 1200), (624, 200, 1424, 1300)],
    ids=["whole", "same shape", "other shape"],
)
@pytest.mark.parametrize("editor_rewrites_size", [False, True])
def test_a_crop_that_kept_its_exif_gives_no_confident_wrong_answer(
    predictor, scan, box, editor_rewrites_size
):
    shot = Shot(1.2, size=640, px_per_metre=1500)
    frame = Image.new("RGB", (2048, 1536), (120, 120, 120))
    frame.paste(Image.fromarray(scan.photograph(shot)), (704, 448))
    picture, exif = frame.crop(box), Image.Exif()
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    tags[ExifTags.Base.FocalLengthIn35mmFilm] = round(shot.focal_px * 43.27 / 2560)
    size = picture.size if editor_rewrites_size else frame.size
    tags[ExifTags.Base.ExifImageWidth], tags[ExifTags.Base.ExifImageHeight] = size
    distance = predictor.predict(encoded(picture, exif=exif)).faces[0].distance
    assert distance.low < shot.metres < distance.high
    assert (distance.high < 1.5 * distance.low) == (picture.size == frame.size)


def test_real_close_ups_are_read_at_their_own_distance(predictor, bundle, data):
    """Their names are rough, so the truth is taken from the face's size and a selfie lens."""
    model = GeometryModel.load(bundle)
    true, read, served = [], [], []
    for path in sorted((data / "real-distance" / "zoom").iterdir()):
        true.append(predictor.predict(path, focal_length_35mm=28).faces[0].distance.meters)
        face = predictor.predict(path, include=["landmarks", "embedding"]).faces[0]
        by_shape = model.nearness(np.array([[p.x, p.y, p.z] for p in face.landmarks]))
        read.append(model.appearance.blended(by_shape, 0, np.array(face.embedding))[0])
        served.append(face.distance.meters)
        assert face.distance.low < true[-1] < face.distance.high
    assert 0.9 < np.dot(read, true) / len(true) < 1.25
    assert np.median(abs(np.log(served) - np.log(true))) <= 0.18


@pytest.fixture(scope="module")
def selfie(data):
    return Image.open(data / "real-distance" / "zoom" / "30cm.jpg").resize((576, 768))


def test_padding_and_collages_leave_a_distance_as_it_was(predictor, selfie):
    far = admiral().resize((576, 768))
    alone = [predictor.predict(each).faces[0].distance.meters for each in (selfie, far)]
    padded = ImageOps.expand(selfie, (700, 300))
    assert predictor.predict(padded).faces[0].distance.meters == pytest.approx(alone[0], rel=0.15)
    collage = Image.fromarray(np.hstack([selfie, far]))
    faces = sorted(predictor.predict(collage).faces, key=lambda face: face.box.x)
    assert [each.distance.meters for each in faces] == pytest.approx(alone, rel=0.2)


@pytest.mark.parametrize("name", ["group3_tilted", "group5_outdoor", "group8_small"])
def test_a_group_shares_one_possible_lens(predictor, data, name):
    seen = predictor.predict(data / "photos" / f"{name}.jpg")
    widest = focal_px(13, (seen.frame.width, seen.frame.height))
    lenses = [face.distance.meters * face.box.height / FACE_HEIGHT_M for face in seen.faces]
    assert max(lenses) < 1.35 * min(lenses)
    assert all(face.distance.low * face.box.height / FACE_HEIGHT_M > widest for face in seen.faces)


def test_a_distance_does_not_depend_on_which_faces_are_asked_for(predictor, data):
    photo = encoded(Image.open(data / "photos" / "group3_tilted.jpg").crop((180, 60, 620, 390)))
    faces = predictor.predict(unseen(photo)).faces
    assert len(faces) == 3
    assert predictor.predict(unseen(photo), max_faces=1).faces == faces[:1]
    box = faces[2].box
    point = {"x": box.x + box.width / 2, "y": box.y + box.height / 2}
    assert predictor.predict(unseen(photo), subject=point).faces == faces[2:]


def test_a_mask_is_no_close_up(predictor):
    plain, masked = (predictor.predict(each).faces[0] for each in (CLEAN, SPOILT["covered"]))
    assert masked.distance.low < plain.distance.meters < masked.distance.high
    assert masked.distance.meters > 0.6 * plain.distance.meters


def test_a_childs_smaller_head_is_nearer(bundle):
    model = GeometryModel.load(bundle)
    adult, child = (size_of(model, 1000, child=each) for each in (False, True))
    scene = Scene((600, 800), stated_lens(26, (600, 800)), adult, ())
    far, near = (estimate_distance(model, scene, each) for each in (adult, child))
    assert 0.75 < near.meters / far.meters < 0.9
    assert near.high / near.low > far.high / far.low


def test_an_untouched_selfie_is_measured_by_its_lens(predictor, selfie):
    exif, size = Image.Exif(), (2316, 3088)
    exif.get_ifd(ExifTags.IFD.Exif).update(
        {
            ExifTags.Base.FocalLengthIn35mmFilm: 30,
            ExifTags.Base.ExifImageWidth: size[1],
            ExifTags.Base.ExifImageHeight: size[0],
        }
    )
    distance = predictor.predict(encoded(selfie.resize(size), exif=exif)).faces[0].distance
    assert (distance.method, distance.high < 1.3 * distance.low) == ("lens", True)


def test_black_and_white_sitters_in_one_studio_are_equally_far(predictor, data):
    """Training saw these people. The model card also has FairFace's test photos."""
    london = read_study(data, "london")
    groups = read_sitters(data / "london")["face_eth"][london.people]
    sitters = pd.Series(london.photos, groups)[["black", "white"]].groupby(level=0).head(30)
    seen = by_group(predictor, list(sitters), list(sitters.index))
    assert np.ptp(np.log(seen["metres"])) < 2 * np.hypot(*seen["error"])


def test_angles_have_the_documented_signs(predictor, scan):
    up, right = (
        predictor.predict(scan.photograph(Shot(1, *angles))).faces[0].pose
        for angles in ((20, 0), (0, 25))
    )
    assert up.pitch == pytest.approx(20, abs=8)
    assert right.yaw == pytest.approx(25, abs=5)


@pytest.mark.parametrize("photo", [admiral, astronaut])
def test_a_blink_is_no_bow_and_a_tight_crop_is_no_selfie(predictor, photo):
    plain = predictor.predict(photo(), include=["landmarks"]).faces[0]
    landmarks = np.array([[each.x, each.y] for each in plain.landmarks])
    blinking = predictor.predict(with_eyes_shut(photo(), landmarks)).faces[0]
    assert blinking.pose.pitch == pytest.approx(plain.pose.pitch, abs=4)

    margin = plain.box.height / 8
    box = (*(landmarks.min(axis=0) - margin), *(landmarks.max(axis=0) + margin))
    cropped = predictor.predict(photo().crop(box)).faces[0]
    assert 1 / cropped.distance.meters == pytest.approx(1 / plain.distance.meters, abs=0.7)


def test_pitch_on_real_turned_heads(predictor, data):
    """Training saw these people; the model card has the figure with each left out."""
    poses = read_pointing(data / "pointing04").query("abs(pan) <= 15 and abs(tilt) <= 15")[::4]
    found = [predictor.predict(path).faces[0].pose.pitch for path in poses["path"]]
    assert abs(found - poses["tilt"]).mean() < 8


def test_rolling_and_mirroring_a_photo_change_only_their_own_angles(predictor):
    pictures = (astronaut(), astronaut().rotate(-20), ImageOps.mirror(astronaut()))
    plain, rolled, mirrored = (
        [p.pitch, p.yaw, p.roll]
        for p in (predictor.predict(each).faces[0].pose for each in pictures)
    )
    assert rolled == pytest.approx(np.add(plain, [0, 0, 20]), abs=4)
    assert mirrored == pytest.approx(np.multiply(plain, [1, -1, -1]), abs=4)
