"""Finds every face in a photo, whatever its size and whichever way the photo lies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facevalue.arrays import Floats
from facevalue.faces.detector import Detection, Detector
from facevalue.faces.mesh import Mesh, region_around
from facevalue.faces.region import Region
from facevalue.imaging.photo import Photo

# The detector sees faces of about 14 to 130 pixels, so the photo is shown to it at several sizes.
# Close-up and usual (or beside a portrait) always run; a crowd size runs if no face, or a small
# one, has turned up.
_CLOSE_UP_SIDE = 64
_CLOSE_UP_SHARE = 0.3
_USUAL_SIDE = 288
_BESIDE_PORTRAIT_SIDE = 192
_PORTRAIT_SHARE = 0.4
_CROWD_SIDES = (768, 1536)
_SMALL_FACE_AT_DETECTOR = 24
_MOST_CANDIDATES = 400
_MOST_REFITS = 4
_SETTLED_ROLL = np.radians(2.5)

# The mesh's presence logit is below 0 on clutter, under 13 on faces that lie sideways or upside
# down, and usually over 20 on upright ones.
_FACE_PRESENCE = 3.0
_DOUBTED_FACE_PRESENCE = 10.0
_UPRIGHT_PRESENCE = 16.0
_DECISIVE = 3.0
_CONFIDENT = 0.6
_UPRIGHT_ROLL = np.radians(50)


@dataclass(frozen=True)
class FoundFace:
    landmarks: Floats
    region: Region
    confidence: float
    presence: float


class FaceFinder:
    def __init__(self, detector: Detector, mesh: Mesh) -> None:
        self._detector = detector
        self._mesh = mesh

    def find(self, photo: Photo) -> list[FoundFace]:
        """Faces, largest first. Sets `photo.turns` to the way that they are upright."""
        photo.turns = 0
        by_turns = [self._search(photo, _CROWD_SIDES)]
        if _uprightness(by_turns[0]) <= _DECISIVE:
            # A portrait that is merely unclear does not call for three more searches of a crowd.
            deeper = () if _has_large_face(photo, by_turns[0]) else _CROWD_SIDES[:1]
            for photo.turns in (1, 2, 3):
                by_turns.append(self._search(photo, deeper))
        evidence = [_uprightness(faces) for faces in by_turns]
        photo.turns = int(np.argmax(evidence)) if max(evidence) > 0 else 0
        return sorted(by_turns[photo.turns], key=lambda face: -face.region.side)

    def _fit(self, photo: Photo, region: Region) -> tuple[Floats, float]:
        """Each fit starts from the last one's outline, so the detector's errors drop out."""
        landmarks, presence = self._mesh.fit(photo, region)
        for _ in range(_MOST_REFITS):
            region = region_around(landmarks)
            landmarks, presence = self._mesh.fit(photo, region)
            if presence < 0 or abs(region_around(landmarks).angle - region.angle) < _SETTLED_ROLL:
                break
        return landmarks, presence

    def _search(self, photo: Photo, crowd_sides: Sequence[int]) -> list[FoundFace]:
        faces: list[FoundFace] = []
        close_ups = self._detector.detect(photo, _CLOSE_UP_SIDE, margin=16)
        # Smaller faces are seen better at the next size.
        large = [each for each in close_ups if each.region.side > _CLOSE_UP_SHARE * max(photo.size)]
        self._add_faces(photo, large, faces)
        searched = _BESIDE_PORTRAIT_SIDE if _has_large_face(photo, faces) else _USUAL_SIDE
        self._add_faces(photo, self._detector.detect(photo, searched), faces)
        for side in crowd_sides:
            scale = searched / max(photo.size)
            smallest = min((face.region.side for face in faces), default=0)
            if scale > 0.9 or smallest * scale > _SMALL_FACE_AT_DETECTOR:
                break
            searched = min(side, max(photo.size))
            self._add_faces(photo, self._detector.detect(photo, searched), faces)
        return faces

    def _add_faces(self, photo: Photo, detections: list[Detection], faces: list[FoundFace]) -> None:
        for detection in detections[:_MOST_CANDIDATES]:
            if _is_known(detection.region, faces):
                continue
            landmarks, presence = self._fit(photo, detection.region)
            region = region_around(landmarks)
            needed = _FACE_PRESENCE if detection.confidence > _CONFIDENT else _DOUBTED_FACE_PRESENCE
            if presence > needed and not _is_known(region, faces):
                faces.append(FoundFace(landmarks, region, detection.confidence, presence))


def _has_large_face(photo: Photo, faces: list[FoundFace]) -> bool:
    return any(face.region.side > _PORTRAIT_SHARE * max(photo.size) for face in faces)


def _uprightness(faces: list[FoundFace]) -> float:
    """Above 0 when these faces show that the photo is the right way up."""
    evidence = [
        max(face.presence - _UPRIGHT_PRESENCE, 0) * np.sign(_UPRIGHT_ROLL - abs(face.region.angle))
        for face in faces
    ]
    return float(sum(evidence))


def _is_known(region: Region, faces: list[FoundFace]) -> bool:
    return any(
        np.hypot(*(region.centre - face.region.centre)) < 0.4 * face.region.side for face in faces
    )
