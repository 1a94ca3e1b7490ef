import numpy as np

from facevalue_exporter.patches import resized_positions
from facevalue_exporter.upstream import SIGLIP_BASE


def test_a_smaller_grid_keeps_the_towers_registers_whole():
    trained = SIGLIP_BASE.open()("vision_model.embeddings.position_embedding.weight")
    assert (resized_positions(trained, 14) == trained).all()

    def large(positions):
        return positions[np.linalg.norm(positions, axis=1) > 6]

    positions = resized_positions(trained, 11)
    assert (len(positions), len(large(trained))) == (121, 4)
    assert np.array_equal(large(positions), large(trained))
