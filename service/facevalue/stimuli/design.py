"""What a set varies, and the versions of each face that this comes to."""

import math
import re
from dataclasses import dataclass
from itertools import product
from typing import Any

from facevalue.errors import SetupError
from facevalue.options import options_from
from facevalue.schema import Options

MAX_VERSIONS = 200
_LONGEST_NAME_BYTES = 90


@dataclass(frozen=True)
class Level:
    shifts: dict[str, float]
    distance_m: float | None

    @property
    def is_original(self) -> bool:
        return self.distance_m is None and not any(self.shifts.values())

    @property
    def name(self) -> str:
        """Safe in a file name and in a link, where a plus sign would stand for a space."""
        if self.is_original:
            return "original"
        parts = [
            re.sub(r"\W+", "-", trait).strip("-") + f"_{_sign(amount)}{abs(amount):g}"
            for trait, amount in self.shifts.items()
        ]
        return "_".join(parts + ([f"{self.distance_m:g}m"] if self.distance_m else []))

    @property
    def label(self) -> str:
        parts = [f"{trait} {amount:+g}" for trait, amount in self.shifts.items() if amount]
        return (
            ", ".join(parts + ([f"{self.distance_m:g} m"] if self.distance_m else [])) or "original"
        )


@dataclass(frozen=True)
class Design:
    shifts: dict[str, list[float]]
    distances: list[float]
    request: dict[str, Any]  # the options that every version shares, with a part of `warp`
    crop_px: int | None = None

    def levels(self) -> list[Level]:
        """The original, then every combination of the levels that were asked for."""
        factors = [sorted(set(each)) for each in self.shifts.values()]
        distances: list[float | None] = [*sorted(set(self.distances))] or [None]
        if math.prod(map(len, factors)) * len(distances) > MAX_VERSIONS:
            raise SetupError(f"That is over {MAX_VERSIONS} versions of each face. Ask for fewer.")
        crossed = [
            Level(dict(zip(self.shifts, amounts, strict=True)), metres)
            for amounts, metres in product(product(*factors), distances)
        ]
        levels = [Level(dict.fromkeys(self.shifts, 0.0), None)]
        levels += [each for each in crossed if not each.is_original]
        names = {each.name for each in levels}
        if len(levels) == 1 or len(names) < len(levels):
            raise SetupError("Give levels that differ from 0 and from each other.")
        if max(len(each.encode()) for each in names) > _LONGEST_NAME_BYTES:
            raise SetupError("The file names would be too long. Shift fewer or shorter traits.")
        return levels

    def options(self, level: Level) -> Options:
        """The original is a warp too, so that it is compressed as the others are."""
        shifts = {trait: amount for trait, amount in level.shifts.items() if amount}
        warp = self.request["warp"] | {"shifts": shifts, "distance_m": level.distance_m}
        if not shifts:
            warp["hold"] = []
        if self.crop_px:
            warp["format"] = "png"  # only the crop is to be compressed
        return options_from(self.request | {"warp": warp})


def _sign(amount: float) -> str:
    return "plus" if amount > 0 else "minus" if amount < 0 else ""
