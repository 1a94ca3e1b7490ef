"""The face encoders. Each is one entry of `ENCODERS`."""

from dataclasses import dataclass
from pathlib import Path

from facevalue.bundle.locations import shipped_weights
from facevalue.bundle.manifest import Crop
from facevalue_exporter import upstream
from facevalue_exporter.hub import HubTensors


@dataclass(frozen=True)
class Tower:
    """A SigLIP image tower, which is downloaded and turned into an int8 network."""

    name: str
    tensors: HubTensors
    attention_heads: int
    pooled_layers: tuple[int, ...]  # those whose tokens go into the embedding, from 0

    @property
    def calibration_file(self) -> Path:
        return shipped_weights() / "towers" / self.name / "calibration.safetensors"


@dataclass(frozen=True)
class Encoder:
    crop: Crop
    towers: tuple[Tower, ...] = ()
    # A network of our own, distilled from this encoder. It ships with the trained weights.
    teacher: str | None = None
    # Its embedding begins with this encoder's, and it shares what was trained on altered photos.
    extends: str | None = None

    @property
    def download_mb(self) -> int:
        return upstream.COMMON_MB + sum(each.tensors.data.size for each in self.towers) // 10**6


SIGLIP_BASE = Tower("siglip-base", upstream.SIGLIP_BASE, 12, (7, 9, 10, 11))
SIGLIP_SO400M = Tower("siglip-so400m", upstream.SIGLIP_SO400M, 16, (15, 19, 23, 26))

# Each comes after any that it extends or is taught by, which is the order of training.
ENCODERS = {
    "accurate": Encoder(Crop(224, 0.92), (SIGLIP_BASE,)),
    "best": Encoder(Crop(224, 0.92), (SIGLIP_BASE, SIGLIP_SO400M), extends="accurate"),
    "fast": Encoder(Crop(168, 0.92), teacher="best"),
}
