"""How the SigLIP image tower is cut down to a face encoder. Training computes it; this reads it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from facevalue_exporter.manifest import Crop

_RECIPE_FILE = "encoder.json"
_ARRAYS_FILE = "encoder.safetensors"


@dataclass(frozen=True)
class EncoderRecipe:
    """`arrays` holds whatever needed data, all of it optional:

    - `<layer>.channels`: which MLP channels stay. To make up for the others, `left @ right * unit`
      is added to the MLP's last weights, and `shift` to its bias.
    - `<layer>.<site>.peak`: each input channel's largest size at a quantised product.
    """

    name: str
    crop: Crop
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    round_crop: bool = False

    @classmethod
    def load(cls, folder: Path) -> "EncoderRecipe":
        described = msgspec.json.decode((folder / _RECIPE_FILE).read_bytes())
        crop, arrays = Crop(**described["crop"]), load_file(folder / _ARRAYS_FILE)
        return cls(described["name"], crop, arrays, described["round_crop"])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        described = {"name": self.name, "crop": self.crop, "round_crop": self.round_crop}
        (folder / _RECIPE_FILE).write_bytes(msgspec.json.encode(described) + b"\n")
        save_file(self.arrays, folder / _ARRAYS_FILE)
