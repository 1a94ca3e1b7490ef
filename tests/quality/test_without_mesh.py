"""Faces that the mesh does not fit, and pets."""

import pytest
from PIL import Image

from facevalue.errors import NoFaceError, UnsupportedWarpError
from facevalue.pipeline.analysis import AnalysedFace, Analysis
from facevalue.pipeline.selection import chosen, count_found
from facevalue.quality.inspection import Findings
from facevalue.schema import Box, Options, Position
from tests.support.photos import admiral, encoded, unseen
from tests.support.spoilt import profile_photo


def test_a_profile_has_every_field_but_landmarks(client, predictor, data):
    image = profile_photo(data)
    face, other = client.predict(image, include=["landmarks", "embedding", "distance_sweep"]).faces
    assert len(other.landmarks) == 468
    assert (face.landmarks, face.distance_sweep) == (None, None)
    assert "turned" in face.warnings
    assert abs(face.pose.yaw) > 45
    assert 0 < face.distance.low < face.distance.meters < face.distance.high
    assert face.embedding
    frontal = predictor.predict(admiral()).faces[0]
    for own, usual in zip(face.impressions, frontal.impressions, strict=True):
        assert own.high - own.low > 1.3 * (usual.high - usual.low)


@pytest.mark.parametrize("warp", [{"trust_shift": 1}, {"distance_m": 2}])
def test_it_cannot_be_warped(predictor, data, warp):
    with pytest.raises(UnsupportedWarpError, match="turned or hidden"):
        predictor.predict(profile_photo(data), warp=warp)


def test_a_smaller_min_face_px_searches_a_cached_photo_again(predictor):
    wide = Image.new("RGB", (3000, 1500), "grey")
    wide.paste(admiral(), (100, 400))
    wide.paste(admiral().resize((68, 80)), (2500, 700))
    image = encoded(wide)
    assert predictor.predict(image, min_face_px=150).faces_found == 1
    deeper = predictor.predict(image)
    assert deeper.faces_found == 2
    assert deeper == predictor.predict(unseen(image))
    assert predictor.predict(image, min_face_px=150).faces_found == 1
    with pytest.raises(NoFaceError, match="min_face_px"):
        predictor.predict(image, min_face_px=900)


def test_a_pet_gives_its_place_to_the_next_face_and_is_not_counted():
    def face(side, *, has_mesh, animal):
        box, findings = Box(0, 0, side, side), Findings(None, (), animal)
        return AnalysedFace(box, 1, None, 0, 1, b"", has_mesh, None, b"embedded", findings)

    dog, profile = face(300, has_mesh=False, animal=True), face(200, has_mesh=False, animal=False)
    analysis = Analysis((900, 900), 0, None, [dog, profile, face(99, has_mesh=True, animal=False)])
    assert chosen(analysis, Options(max_faces=1)) == [1]
    assert count_found(analysis, Options(max_faces=1)) == 2
    assert chosen(analysis, Options(subject=Position(150, 150))) == []
