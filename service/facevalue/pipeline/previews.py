"""Scores an edit without making its file: a few times quicker, and nearly the same."""

from pathlib import Path

from facevalue.arrays import Floats
from facevalue.bundle.contents import MESH_FILE
from facevalue.faces.encoder import FaceEncoder
from facevalue.faces.mesh import Mesh, region_around
from facevalue.geometry.canvas import Canvas
from facevalue.geometry.edits import Edit
from facevalue.imaging.encode import encode_plain
from facevalue.imaging.photo import Photo
from facevalue.impressions.scorer import Scorer
from facevalue.runtime import Session


class Previews:
    def __init__(self, bundle: Path, encoder: FaceEncoder, scorer: Scorer) -> None:
        self._mesh = Mesh(Session(bundle / MESH_FILE))
        self._encoder = encoder
        self._scorer = scorer

    def outputs(self, canvas: Canvas, edit: Edit) -> Floats:
        picture, points = canvas.preview(edit)
        photo = Photo(encode_plain(picture))
        # The mesh follows only part of a move, and it is the mesh that will frame the real crop.
        landmarks, _ = self._mesh.fit(photo, region_around(points))
        return self._scorer.outputs(self._encoder.embed(self._encoder.crop(photo, landmarks)))
