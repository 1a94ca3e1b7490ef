"""Photo bytes to an Analysis: decode, detect, landmarks, crop, embed, inspect."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from facevalue.arrays import Floats, Pixels
from facevalue.faces.found import Face
from facevalue.faces.networks import FaceNetworks
from facevalue.geometry.lens import exif_lens
from facevalue.geometry.model import GeometryModel
from facevalue.imaging.decode import memory_to_decode
from facevalue.imaging.panels import panels_of
from facevalue.imaging.photo import Photo
from facevalue.metrics import Metrics
from facevalue.pipeline.analysis import AnalysedFace, Analysis, Wanted
from facevalue.pipeline.memory_gate import MemoryGate
from facevalue.quality.inspection import Inspector
from facevalue.quality.pixels import Exposure, measure_exposure
from facevalue.schema import Box


class Analyser:
    def __init__(
        self,
        networks: FaceNetworks,
        geometry: GeometryModel,
        inspector: Inspector,
        memory: MemoryGate,
        metrics: Metrics,
        on_decoded: Callable[[Photo], None] | None = None,
    ) -> None:
        self._networks = networks
        self._geometry = geometry
        self._inspector = inspector
        self._memory = memory
        self._metrics = metrics
        self._on_decoded = on_decoded

    def analyse(self, image: bytes, wanted: Wanted, known: Analysis | None = None) -> Analysis:
        """`known` is an earlier analysis of the same image, to which embeddings are added."""
        analysis = self._add(
            image, wanted, known if known and wanted.was_sought_in(known) else None
        )
        # A pet, once it is known for one, gives its place to the next face.
        while wanted.still_to_embed(analysis):
            analysis = self._add(image, wanted, analysis)
        return analysis

    def _add(self, image: bytes, wanted: Wanted, known: Analysis | None) -> Analysis:
        with self._memory.holding(memory_to_decode(image, full_size=False)):
            with self._metrics.stage("decode"):
                photo = Photo(image, known.turns if known else 0)
            analysis = known or self._find_faces(photo, wanted.min_face_px)
            if self._on_decoded:
                self._on_decoded(photo)
            faces = list(analysis.faces)
            views = {
                index: self._view(photo, faces[index]) for index in wanted.still_to_embed(analysis)
            }
            del photo
        for index, (crop, exposure) in views.items():
            with self._metrics.stage("embed"):
                embedding = self._networks.encoder.embed(crop)
            face = self._with_embedding(faces[index], embedding)
            findings = self._inspector.inspect(
                face.box, face.pose, analysis.size, exposure, embedding
            )
            faces[index] = replace(face, findings=findings)
        return replace(analysis, faces=faces)

    def _view(self, photo: Photo, face: AnalysedFace) -> tuple[Pixels, Exposure]:
        crop = self._networks.encoder.crop(photo, face.landmarks())
        return crop, measure_exposure(photo, face.landmarks(), crop)

    def _with_embedding(self, face: AnalysedFace, embedding: Floats) -> AnalysedFace:
        face = replace(face, embedding_bytes=embedding.astype("<f2").tobytes())
        if not (appearance := self._geometry.appearance) or not face.has_mesh:
            return face
        nearness, pitch = appearance.blended(face.nearness, face.pose.pitch, embedding)
        return replace(face, nearness=nearness, pose=replace(face.pose, pitch=round(pitch, 1)))

    def _find_faces(self, photo: Photo, min_face_px: int) -> Analysis:
        with self._metrics.stage("faces"):
            search = self._networks.finder.search(photo, min_face_px)
            faces = [self._measure(face, photo.size) for face in search.faces]
        faces.sort(key=lambda face: -face.box.width * face.box.height)
        lens = exif_lens(photo.data, photo.size)
        if faces and not (lens and lens.fits_frame):
            panels = panels_of(photo, [face.box for face in faces])
            faces = [replace(face, panel=each) for face, each in zip(faces, panels, strict=True)]
        return Analysis(photo.size, photo.turns, lens, faces, search.smallest_px)

    def _measure(self, face: Face, size: tuple[int, int]) -> AnalysedFace:
        corners = np.clip(face.box, 0, size)
        low, high = np.floor(corners[0]), np.ceil(corners[1])
        if (landmarks := face.landmarks) is not None:
            placement = self._geometry.place(landmarks)
            pose, nearness = self._geometry.pose(placement), self._geometry.nearness(landmarks)
        else:
            (landmarks, placement, pose), nearness = self._geometry.stand_in(face.points), 0.0
        return AnalysedFace(
            Box(*(int(each) for each in (*low, *(high - low)))),
            round(face.confidence, 3),
            pose,
            nearness,
            placement.scale,
            landmarks.astype("<f4").tobytes(),
            has_mesh=face.landmarks is not None,
        )
