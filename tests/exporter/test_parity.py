from facevalue_models.evaluation.parity import tower_error


def test_the_fp32_tower_agrees_with_transformers():
    assert tower_error() < 1e-3
