"""The order, its chances, its reasons, and the advice for a retake."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from facevalue import Predictor, Settings
from facevalue.bundle.manifest import read_manifest, write_manifest
from facevalue.impressions.differences import DRAWS_FILE, Standing
from facevalue.pipeline.retakes import RETAKES_FILE
from facevalue_models.quality.photos import studio_photos
from tests.support.photos import CAT, PORTRAIT, admiral, encoded
from tests.support.spoilt import CLEAN, SPOILT, child_photo

SMILING = encoded(CLEAN)
ALIKE = [SMILING, encoded(ImageOps.mirror(CLEAN)), encoded(CLEAN.resize((400, 400)), quality=70)]


def width(interval):
    return interval.high - interval.low


@pytest.fixture(scope="module")
def sitters(data):
    """Neutral and smiling, of people whom nothing here was fitted to."""
    photos = studio_photos(data, held_out=True)
    return [list(each["path"]) for _, each in photos.groupby("person")][:8]


def test_a_clear_order_with_its_reason(predictor):
    answer = predictor.compare([PORTRAIT, CAT, SMILING], traits=["happy", "dominant"])
    best, second, failed = answer.ranking
    assert [best.index, second.index, failed.index] == [2, 0, 1]
    assert (answer.verdict, best.behind_best, failed.problem.code) == ("clear", None, "no_face")
    assert best.chance_best > 0.95
    assert sum(each.chance_best for each in answer.ranking) == pytest.approx(1, abs=0.002)
    scores = [each.face.impressions[0].score for each in (best, second)]
    assert second.behind_best.points == pytest.approx(scores[0] - scores[1])
    assert 0 < second.behind_best.low < second.behind_best.points < second.behind_best.high
    assert (second.reasons[0].factor, best.reasons[0].factor) == ("smile", "smile")
    assert second.reasons[0].points == -best.reasons[0].points < -10
    assert (second.face.advice.tips[0].factor, second.face.embedding) == ("smile", None)


def test_near_identical_photos_are_a_toss_up_and_their_errors_cancel(predictor):
    answer = predictor.compare(ALIKE)
    assert (answer.verdict, "toss-up between these" in answer.summary) == ("toss_up", True)
    for each in answer.ranking:
        assert 0.2 < each.chance_best < 0.5
        assert each.reasons == []
    for each in answer.ranking[1:]:
        assert each.behind_best.low < 0 < each.behind_best.high
        assert width(each.behind_best) < width(each.face.impressions[0])
    assert [each.chance_best for each in predictor.compare([SMILING] * 2).ranking] == [0.5, 0.5]


def test_strangers_errors_do_not_cancel_and_the_order_sent_does_not_matter(predictor):
    one, other = (
        predictor.compare(images).ranking for images in ([PORTRAIT, SMILING], [SMILING, PORTRAIT])
    )
    assert width(one[1].behind_best) > 1.2 * min(width(each.face.impressions[0]) for each in one)
    assert [(each.chance_best, each.face) for each in one] == [
        (each.chance_best, each.face) for each in other
    ]


def test_a_difference_that_was_not_measured_is_said_to_be_unexplained(predictor):
    second = predictor.compare([PORTRAIT, SMILING], traits=["age"]).ranking[1]
    assert "explain little" in second.summary


def test_simulated_chances_are_the_normal_distributions():
    standing = Standing(np.array([50.0, 46.0]), np.array([[30.0, 12.0], [12.0, 19.0]]))
    assert standing.chance_ahead(0, 1) == pytest.approx(0.788, abs=0.001)
    assert standing.chances_best() == pytest.approx([0.788, 0.212], abs=0.007)
    assert standing.gap(0, 1).high == pytest.approx(4 + 1.645 * 5, abs=0.05)


@pytest.mark.parametrize("fault", ["small", "blurred", "dark", "overexposed", "sunglasses"])
def test_a_spoilt_photo_never_wins_and_its_first_tip_is_the_cure(predictor, fault):
    answer = predictor.compare([SPOILT[fault], SMILING], traits=["attractive"])
    clean, spoilt = answer.ranking
    assert (clean.index, answer.verdict) == (1, "too_few")
    assert fault in spoilt.set_aside
    assert fault in [tip.fixes for tip in spoilt.face.advice.tips]
    assert spoilt.face.advice.tips[0].fixes
    assert fault == "sunglasses" or clean.chance_best >= 0.5


def test_a_spoilt_photo_takes_no_chance_from_a_contest_of_clear_ones(predictor):
    ranking = predictor.compare([SPOILT["blurred"], *ALIKE[:2]], traits=["attractive"]).ranking
    assert (ranking[2].index, ranking[2].chance_best) == (0, 0)
    assert ranking[0].chance_best + ranking[1].chance_best == pytest.approx(1, abs=0.002)


def test_when_all_are_spoilt_or_all_fail(predictor):
    spoilt = predictor.compare([SPOILT["dark"], SPOILT["blurred"]])
    assert spoilt.summary.startswith("No photo is clear enough")
    failed = predictor.compare([CAT, b""])
    assert failed.verdict == "too_few"
    assert [each.problem.code for each in failed.ranking] == ["no_face", "invalid_image"]


def test_a_covering_is_never_advised_against(predictor):
    face = predictor.predict(SPOILT["covered"], traits=["happy"], include=["advice"]).faces[0]
    assert "covered" in face.warnings
    assert [tip for tip in face.advice.tips if tip.factor == "smile" or tip.fixes] == []


def test_a_childs_appeal_is_not_ranked_explained_or_advised_on(predictor, data):
    images = [child_photo(data), PORTRAIT, SMILING]
    child = predictor.compare(images, traits=["attractive"]).ranking[2]
    assert (child.index, child.chance_best, child.behind_best, child.reasons) == (0, 0, None, [])
    assert (child.face.impressions[0].score, child.face.advice) == (None, None)
    assert "child" in child.set_aside


def test_the_promised_gain_of_a_smile_is_what_real_smiles_gain(predictor, sitters):
    promised, gained = [], []
    for photos in sitters:
        neutral, smiling = (predictor.predict(each, include=["advice"]).faces[0] for each in photos)
        if neutral.measures.smile < 0.5 < smiling.measures.smile:
            assert [tip.factor for tip in neutral.advice.tips] == ["smile"]
            promised.append(neutral.advice.tips[0].gain)
            gained.append(smiling.impressions[0].score - neutral.impressions[0].score)
    assert len(gained) >= 5
    assert np.mean(promised) == pytest.approx(np.mean(gained), abs=4)


def test_advice_follows_the_trait_and_is_only_given_on_request(predictor):
    def tips(trait):
        return predictor.predict(SMILING, traits=[trait], include=["advice"]).faces[0].advice.tips

    assert [tip.text for tip in tips("dominant")] == ["Try it without the smile."]
    assert tips("happy") == []
    assert predictor.predict(SMILING).faces[0].advice is None


def test_a_turned_head_is_told_to_face_the_camera(predictor, data):
    photo = next((data / "pointing04").rglob("*+0+45.jpg"))
    tip = predictor.predict(Image.open(photo), include=["advice"]).faces[0].advice.tips[0]
    assert (tip.factor, tip.fixes) == ("angle", "turned")


def test_an_older_bundle_compares_with_wider_intervals(bundle, predictor, tmp_path):
    newer = (DRAWS_FILE, RETAKES_FILE, "manifest.json")
    older = shutil.copytree(bundle, tmp_path / "older", ignore=shutil.ignore_patterns(*newer))
    manifest = read_manifest(bundle)
    write_manifest(older, manifest.encoder, manifest.crop)
    images = [PORTRAIT, encoded(ImageOps.mirror(admiral()))]
    with Predictor(Settings(model_dir=older)) as old:
        answer = old.compare(images)
    second = answer.ranking[1]
    assert answer.verdict == "toss_up"
    independent = np.hypot(*(width(each.face.impressions[0]) for each in answer.ranking))
    assert width(second.behind_best) == pytest.approx(independent, abs=0.5)
    assert width(second.behind_best) > width(predictor.compare(images).ranking[1].behind_best)
    assert "too old" in second.face.advice.summary
