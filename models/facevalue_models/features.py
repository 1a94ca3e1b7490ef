"""Landmarks and embeddings from the service's own pipeline, cached on disk for later fits."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

import facevalue
from facevalue.arrays import Floats
from facevalue.errors import FaceValueError
from facevalue.faces.mesh import LANDMARK_COUNT, Mesh, region_around
from facevalue.faces.networks import FaceNetworks
from facevalue.imaging.encode import encode_plain
from facevalue.imaging.photo import Photo
from facevalue.impressions.sentences import SentenceEncoder
from facevalue.runtime import Session
from facevalue_exporter import upstream
from facevalue_exporter.build import DETECTOR_FILE, FACE_ENCODER_FILE, MESH_FILE
from facevalue_exporter.locations import cache_dir
from facevalue_exporter.manifest import read_manifest
from facevalue_exporter.siglip import EMBEDDING_SIZE
from facevalue_models import augment, parallel
from facevalue_models.errors import DataError

_MOST_NAMED = 20


@dataclass(frozen=True)
class Features:
    embeddings: Floats  # (photos, views, size); view 0 is the photo as it is
    landmarks: Floats  # (photos, 468, 3), of view 0

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        embeddings = np.concatenate([part.embeddings for part in parts])
        return cls(embeddings, np.concatenate([part.landmarks for part in parts]))


NO_FACE = Features(
    np.full((1, 1, EMBEDDING_SIZE), np.nan, np.float16),
    np.full((1, LANDMARK_COUNT, 3), np.nan, np.float32),
)


class Extractor:
    """`keep` says whether features may stay on disk: they are biometric data."""

    def __init__(self, bundle: Path, *, keep: bool = True) -> None:
        self.networks = FaceNetworks.load(bundle)
        files = read_manifest(bundle).files
        finder = (_pipeline_code(), files[DETECTOR_FILE], files[MESH_FILE])
        self.version = f"{finder} {files[FACE_ENCODER_FILE]}"
        self.mesh = Mesh(Session(bundle / MESH_FILE))
        self._keep = keep

    def features(self, photos: Sequence[Path], views: int = 1, title: str = "Encoding") -> Features:
        return self._cached(photos, f"{views} views", lambda path: self._views(path, views), title)

    def changed(self, photos: Sequence[Path], name: str, change: augment.Change) -> Features:
        """NaN for photos in which no face is found after the change."""

        def work(path: Path) -> Features:
            picture = change(augment.picture_of(path.read_bytes()))
            return self.largest_face(encode_plain(picture)) or NO_FACE

        return self._cached(photos, name, work, name)

    def largest_face(self, image: bytes) -> Features | None:
        photo, encoder = Photo(image), self.networks.encoder
        if not (faces := self.networks.finder.find(photo)):
            return None
        embedding = encoder.embed(encoder.crop(photo, faces[0].landmarks))
        return Features(embedding[None, None], faces[0].landmarks[None])

    def _views(self, path: Path, views: int) -> Features:
        data = path.read_bytes()
        if (plain := self.largest_face(data)) is None:
            raise FaceValueError("No face was found.")
        seen = [plain]
        if views > 1:
            picture, face_px = augment.picture_of(data), region_around(plain.landmarks[0]).side
            if face_px > augment.LARGEST_USEFUL_FACE_PX:
                picture = augment.scaled(picture, augment.LARGEST_USEFUL_FACE_PX / face_px)
                face_px = augment.LARGEST_USEFUL_FACE_PX
            seed = int.from_bytes(hashlib.sha256(data).digest()[:4])
            for view in range(1, views):
                varied = augment.varied(picture, face_px, view, seed)
                seen.append(self.largest_face(encode_plain(varied)) or plain)
        return Features(np.concatenate([each.embeddings for each in seen], axis=1), plain.landmarks)

    def _cached(
        self, photos: Sequence[Path], recipe: str, work: Callable[[Path], Features], title: str
    ) -> Features:
        stamps = [
            (str(path.resolve()), path.stat().st_size, path.stat().st_mtime) for path in photos
        ]
        digest = hashlib.sha256(repr((self.version, recipe, stamps)).encode()).hexdigest()
        file = cache_dir() / "features" / f"{digest[:24]}.safetensors"
        if file.exists():
            return Features(**load_file(file))

        def attempt(path: Path) -> Features | str:
            try:
                return work(path)
            except FaceValueError as error:
                return f"{path}: {error.detail}"

        results = parallel.each(attempt, photos, title)
        if failures := [each for each in results if isinstance(each, str)]:
            listed = " ".join(failures[:_MOST_NAMED])
            raise DataError(f"{len(failures)} photos are unusable; fix or leave out: {listed}")
        features = Features.joined([each for each in results if isinstance(each, Features)])
        if self._keep:
            file.parent.mkdir(parents=True, exist_ok=True)
            save_file(vars(features), file.with_suffix(".partial"))
            file.with_suffix(".partial").replace(file)
        return features


def _pipeline_code() -> str:
    """Of everything between a file's bytes and its features, so that none outlives its code."""
    service = Path(facevalue.__file__).parent
    files = [service / "imaging" / "decode.py", service / "imaging" / "photo.py"]
    files += [*sorted((service / "faces").glob("*.py")), Path(augment.__file__)]
    return hashlib.sha256(b"".join(each.read_bytes() for each in files)).hexdigest()


def upstream_sentence_encoder() -> SentenceEncoder:
    return SentenceEncoder(upstream.SENTENCE_ENCODER.fetch(), upstream.SENTENCE_TOKENIZER.fetch())
