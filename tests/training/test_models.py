"""The models on made-up features and ratings, where the right answer is known."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

from facevalue.runtime import Session
from facevalue_models import regression
from facevalue_models.folds import by_person, r_squared
from facevalue_models.impressions import paper_training, viewers
from facevalue_models.impressions.paper_models import PAPER_MODELS
from facevalue_models.impressions.ridge import CrossValidated, FaceSpace
from facevalue_models.impressions.tensor import TensorFusion
from facevalue_models.regression import LeaveOneOutRidge, leave_group_out_ridge

RANDOM = np.random.default_rng(0)
CAUSES = RANDOM.normal(size=(120, 2))
EMBEDDINGS = (CAUSES @ RANDOM.normal(size=(2, 800)))[:, None] + 0.3 * RANDOM.normal(
    size=(120, 3, 800)
)
MEANS = 50 + 10 * CAUSES
ONE_GROUP = np.full(120, "")


def test_folds_never_split_a_person():
    folds = by_person(["ann", "bo", "cy", "ann", "di", "bo"], 4)
    assert (folds[0], folds[1], len(set(folds))) == (folds[3], folds[5], 4)


def test_cross_validation_finds_signal_and_none_in_noise():
    targets = np.column_stack([MEANS[:, 0], RANDOM.normal(size=120)])
    held_out = CrossValidated.fit(FaceSpace(EMBEDDINGS), targets, ONE_GROUP, np.arange(120) % 4)(
        EMBEDDINGS[:, 0]
    )
    assert r_squared(held_out[:, 0], targets[:, 0]) > 0.95
    assert r_squared(held_out[:, 1], targets[:, 1]) < 0.05


def test_a_harsher_study_with_gaps_does_not_move_the_served_scale():
    groups, targets = np.repeat(["first", "harsh"], 60), MEANS.copy()
    targets[60:] = targets[60:] - [25, np.nan]
    assert FaceSpace(EMBEDDINGS).scorer(targets, groups)(EMBEDDINGS[:, 0]) == pytest.approx(
        MEANS, abs=2
    )


def test_ratings_that_level_off_are_followed_in_order_and_exported():
    levelling = 50 + 45 * np.tanh(1.2 * CAUSES)
    space = FaceSpace(EMBEDDINGS)
    curved = space.scorer(levelling, ONE_GROUP)
    scores, readings = curved(EMBEDDINGS[:, 0]), curved.readings(EMBEDDINGS[:, 0])
    assert abs(scores - levelling).mean() < 0.75 * abs(readings - levelling).mean()
    in_order = np.take_along_axis(scores, readings.argsort(axis=0), axis=0)
    assert np.diff(in_order, axis=0).min() > -1e-3

    fusion = Session(TensorFusion.for_average_viewer(curved, 0, np.ones((2, 2))).to_onnx())
    viewer = np.ones((2, 1), np.float32)
    exported = [fusion.run(face=np.float32(face[:1]), viewer=viewer)[0][0] for face in EMBEDDINGS]
    assert exported == pytest.approx(scores, abs=0.05)


def test_a_real_viewer_effect_is_served_and_a_spurious_one_is_not():
    raters = pd.DataFrame(
        {"rater": range(300), "gender": ["F", "male"] * 150, "age": RANDOM.uniform(18, 60, 300)}
    )
    ratings = raters.merge(pd.DataFrame({"face": range(120)}), "cross")
    truth = MEANS[ratings["face"], 0] + np.where(ratings["gender"] == "F", 1, -1) * (
        3 + 2 * CAUSES[ratings["face"], 1]
    )
    ratings["rating"] = (
        truth + RANDOM.normal(0, 4, 300)[ratings["rater"]] + RANDOM.normal(0, 10, len(ratings))
    )
    fields = [
        viewers.number_field("age", raters["age"], [18, 60]),
        viewers.category_field("gender", raters["gender"]),
    ]
    effects, backed = viewers.fit_effects(
        viewers.deviations_in(ratings, fields, MEANS[:, 1:]), fields
    )
    assert backed == ["gender"]

    fusion = TensorFusion.for_average_viewer(
        FaceSpace(EMBEDDINGS).scorer(MEANS, ONE_GROUP), 3, np.ones((2, 2))
    )
    fusion.add_effects(0, effects, [1], MEANS[:, 1:].mean(axis=0))
    viewer = np.float32([[1, 0, 0, 0], [1, 0, 0.5, -0.5]])
    for face in (CAUSES[:, 1].argmin(), CAUSES[:, 1].argmax()):
        (average, woman), _ = Session(fusion.to_onnx()).run(
            face=np.float32(EMBEDDINGS[face, :1]), viewer=viewer
        )
        assert woman - average == pytest.approx([3 + 2 * CAUSES[face, 1], 0], abs=1)


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_each_of_the_papers_models_learns_and_its_onnx_matches_torch(name, monkeypatch):
    monkeypatch.setattr(paper_training, "_EPOCHS", 8)
    channels = paper_training.Channels.of(
        EMBEDDINGS, FaceSpace(EMBEDDINGS), ["kind", "smart"], np.zeros((1, 27))
    )
    face, trait = np.indices(MEANS.shape).reshape(2, -1)
    trained = paper_training.train(
        name,
        channels,
        pd.DataFrame({"face": face, "trait": trait, "viewer": 0, "rating": MEANS.ravel()}),
    )
    # A sum of the three channels cannot rank faces differently for two traits.
    assert r_squared(trained.scores(), MEANS) > (0.3 if name == "linear" else 0.8)

    inputs = {"face": np.float32(EMBEDDINGS[0, :1]), "viewer": np.eye(2, 28, dtype=np.float32)}
    with torch.inference_mode():
        expected, _ = trained.served(np.ones(2))(*map(torch.tensor, inputs.values()))
    exported = trained.to_onnx(np.ones(2))
    assert Session(exported).run(**inputs)[0] == pytest.approx(expected.numpy(), abs=1e-3)
    assert expected[0].numpy() == pytest.approx(trained.scores()[0], abs=1e-3)
    assert b".py" not in exported


def test_a_trait_that_only_a_later_study_rates_is_fitted_on_that_studys_scale():
    groups, targets = np.repeat(["first", "later"], 60), MEANS.copy()
    targets[:60, 1] = np.nan
    scores = FaceSpace(EMBEDDINGS).scorer(targets, groups)(EMBEDDINGS[:, 0])
    assert abs(scores - MEANS).mean() < 1


def test_the_leave_out_solvers_agree_with_refitting():
    rows, target, people = CAUSES[:30], MEANS[:30, 0] + RANDOM.normal(size=30), np.arange(30) // 3
    ridge, kernel = Ridge(0.7, fit_intercept=False), rows @ rows.T
    _, residuals = LeaveOneOutRidge(kernel, target[:, None]).solve(0.7)
    assert target - residuals[:, 0] == pytest.approx(
        cross_val_predict(ridge, rows, target, cv=LeaveOneOut())
    )
    assert leave_group_out_ridge(kernel, target, people, 0.7)[1] == pytest.approx(
        cross_val_predict(ridge, rows, target, groups=people, cv=LeaveOneGroupOut())
    )


def test_a_large_ridge_gives_the_exact_answer_at_the_penalty_that_a_sample_chose(monkeypatch):
    random = np.random.default_rng(0)
    features = random.normal(size=(120, 10))
    targets = features @ random.normal(size=(10, 2)) * [1, 0] + random.normal(size=(120, 2))
    kernel = features @ features.T
    monkeypatch.setattr(regression, "_ROWS_FOR_TUNING", 60)
    exact = regression.LeaveOneOutRidge(kernel, targets).solve(np.array([1, 1e4]))
    assert np.allclose(regression.tuned_ridge(kernel, targets, (1, 1e4)), exact)
