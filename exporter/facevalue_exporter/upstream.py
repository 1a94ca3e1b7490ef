"""Third-party weights, fetched from their makers at pinned revisions and hashes."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import hf_hub_download
from pypi_simple import PYPI_SIMPLE_ENDPOINT, PyPISimple, tqdm_progress_factory

from facevalue_exporter.errors import BundleError
from facevalue_exporter.locations import cache_dir
from facevalue_exporter.manifest import sha256_of

_OFFLINE_ADVICE = (
    "On a host with no network, run `facevalue export --out DIR` elsewhere, copy DIR here "
    "and set FACEVALUE_MODEL_DIR=DIR."
)


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str
    sha256: str

    def fetch(self) -> Path:
        try:
            path = Path(hf_hub_download(self.repository, self.name, revision=self.revision))
        except Exception as error:
            raise BundleError(
                f"Could not download {self.name} of {self.repository} ({type(error).__name__}). "
                "Check the connection to huggingface.co and the free disk space, or set "
                f"HF_ENDPOINT to a mirror, and run again. {_OFFLINE_ADVICE}"
            ) from error
        if sha256_of(path) != self.sha256:
            raise BundleError(f"{path.resolve()} is damaged. Delete it and run again.")
        return path


_SIGLIP = ("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed")
_MINILM = ("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")

SIGLIP_WEIGHTS = HubFile(
    *_SIGLIP,
    "model.safetensors",
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
)
SENTENCE_ENCODER = HubFile(
    *_MINILM,
    "onnx/model.onnx",
    "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
)
SENTENCE_TOKENIZER = HubFile(
    *_MINILM,
    "tokenizer.json",
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)

# Read as an archive and never installed, so this one wheel serves every platform.
_MEDIAPIPE_WHEEL = "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl"
_MEDIAPIPE_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
DETECTOR_TFLITE = "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite"
MESH_TFLITE = "mediapipe/modules/face_landmark/face_landmark.tflite"


def mediapipe_file(member: str) -> bytes:
    wheel = cache_dir() / "downloads" / _MEDIAPIPE_WHEEL
    if not wheel.exists() or sha256_of(wheel) != _MEDIAPIPE_SHA256:
        _download_mediapipe(wheel)
    with zipfile.ZipFile(wheel) as archive:
        return archive.read(member)


def _download_mediapipe(wheel: Path) -> None:
    wheel.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=wheel.parent) as scratch:
        partial = Path(scratch) / wheel.name
        try:
            with PyPISimple(os.environ.get("PIP_INDEX_URL", PYPI_SIMPLE_ENDPOINT)) as index:
                listed = index.get_project_page("mediapipe", timeout=60).packages
                package = {each.filename: each for each in listed}[wheel.name]
                package.digests = {"sha256": _MEDIAPIPE_SHA256}
                progress = tqdm_progress_factory(desc="mediapipe", unit="B", unit_scale=True)
                index.download_package(package, partial, progress=progress, timeout=60)
        except Exception as error:
            # The error's own text may hold the index URL, and so its password.
            raise BundleError(
                f"Could not download {wheel.name} ({type(error).__name__}). Check the connection "
                "to the Python package index and the free disk space, or set PIP_INDEX_URL to a "
                f"mirror, and run again. {_OFFLINE_ADVICE}"
            ) from error
        partial.replace(wheel)
