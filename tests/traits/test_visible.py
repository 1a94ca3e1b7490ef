from tests.support.photos import PAIR


def test_a_visible_trait_is_near_zero_where_it_is_absent(predictor):
    traits = ["bearded", "bald", "glasses", "hat", "smiling"]
    admiral, astronaut = (
        {each.trait: each.score for each in face.impressions}
        for face in predictor.predict(PAIR, traits=traits).faces
    )
    assert [name for name in traits if admiral[name] > 15] == ["glasses", "hat"]
    assert [name for name in traits if astronaut[name] > 15] == ["smiling"]
    assert min(admiral["glasses"], admiral["hat"], astronaut["smiling"]) > 60
