"""What a bundle says about its trained fusion model. Training writes it; serving reads it."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import load_file

from facevalue.arrays import Floats
from facevalue.files.arrays import save_arrays
from facevalue.impressions.viewer import ViewerField
from facevalue.schema import Basis

FUSION_FILE = "fusion.onnx"
_CARD_FILE = "impressions.json"
_ARRAYS_FILE = "impressions.safetensors"


class Output(msgspec.Struct, frozen=True):
    """One column of the fusion model's `scores` and `errors`."""

    name: str
    basis: Basis
    viewer_fields: list[str] = []
    description: str = ""

    @property
    def in_years(self) -> bool:
        """A user's own `age` ratings may be on any scale."""
        return self.name == "age" and "years" in self.description


class ErrorCurve(msgspec.Struct, frozen=True):
    """Extra error, as a share of the spread between faces, at each value of `at`."""

    at: list[float]
    share: list[float]

    def __call__(self, value: float) -> float:
        return float(np.interp(value, self.at, self.share))


class Degradation(msgspec.Struct, frozen=True):
    by_face_px: ErrorCurve
    by_turn_degrees: ErrorCurve


class FusionCard(msgspec.Struct, frozen=True):
    fusion: str
    licence: str
    percentile_population: str
    outputs: list[Output]
    viewer_fields: list[ViewerField]
    degradation: Degradation


@dataclass(frozen=True)
class FusionInfo:
    card: FusionCard
    reference: Floats  # (faces, outputs): held-out scores of the percentile population

    @classmethod
    def load(cls, folder: Path) -> "FusionInfo":
        card = msgspec.json.decode((folder / _CARD_FILE).read_bytes(), type=FusionCard)
        return cls(card, load_file(folder / _ARRAYS_FILE)["reference"].astype(float))

    def save(self, folder: Path) -> None:
        (folder / _CARD_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(self.card)))
        save_arrays(folder / _ARRAYS_FILE, {"reference": self.reference}, np.float16)
