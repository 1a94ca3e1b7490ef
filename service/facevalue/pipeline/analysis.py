"""What is known about a photo before any trait or viewer is named: the part that is cached."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import msgspec
import numpy as np

from facevalue.arrays import Floats
from facevalue.geometry.lens import Lens
from facevalue.quality.inspection import Findings
from facevalue.schema import Box, FaceWarning, Pose

# Raise this when the code that produces a record changes, so that old entries are passed by.
RECORD_VERSION = 3


class AnalysedFace(msgspec.Struct, frozen=True, array_like=True):
    box: Box
    confidence: float
    pose: Pose
    nearness: float
    px_per_metre: float
    landmark_bytes: bytes  # without a mesh, an average head's in the same place
    has_mesh: bool = True
    panel: Box | None = None  # its own picture, in a collage or a padded frame
    embedding_bytes: bytes = b""  # empty until a request wants this face scored
    findings: Findings | None = None  # they come with the embedding

    @property
    def is_pet(self) -> bool:
        """The detector takes some pets for people. Few of them fit the mesh."""
        return bool(not self.has_mesh and self.findings and self.findings.animal)

    @property
    def warnings(self) -> tuple[FaceWarning, ...]:
        return self.findings.warnings if self.findings else ()

    def landmarks(self) -> Floats:
        return np.frombuffer(self.landmark_bytes, "<f4").reshape(-1, 3)

    def embedding(self) -> Floats:
        return np.frombuffer(self.embedding_bytes, "<f2")


class Analysis(msgspec.Struct, frozen=True, array_like=True):
    size: tuple[int, int]
    turns: int
    lens: Lens | None
    faces: list[AnalysedFace]
    smallest_px: int = 0  # faces were sought down to this size


class Wanted(NamedTuple):
    """What a request needs of an analysis."""

    min_face_px: int
    pick: Callable[[Analysis], list[int]]  # the faces to embed, by their place

    def was_sought_in(self, analysis: Analysis) -> bool:
        return analysis.smallest_px <= self.min_face_px

    def still_to_embed(self, analysis: Analysis) -> list[int]:
        return [index for index in self.pick(analysis) if not analysis.faces[index].embedding_bytes]


_decoder = msgspec.msgpack.Decoder(Analysis)


def pack(key: str, analysis: Analysis) -> bytes:
    body = msgspec.msgpack.encode(analysis)
    return _checksum(key, body) + body


def unpack(key: str, stored: bytes) -> Analysis | None:
    """None for anything but an intact record that was stored under this very key."""
    body = memoryview(stored)[4:]
    if stored[:4] != _checksum(key, body):
        return None
    try:
        return _decoder.decode(body)
    except msgspec.DecodeError:
        return None


def _checksum(key: str, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(key.encode())).to_bytes(4)
