"""Checks a request's warp, as far as that needs no photo."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from facevalue.arrays import Floats
from facevalue.errors import InvalidRequestError, UnsupportedWarpError
from facevalue.faces.mesh import LANDMARK_COUNT
from facevalue.impressions.scale import Scale
from facevalue.limits import MAX_SHIFT
from facevalue.schema import WarpOptions
from facevalue.traits.reader import Traits

# An inferred trait can be shifted if a warp carries this much of what it is made of.
_CARRIED_SHARE = 0.8
_CARICATURE = 1.5  # times the largest shift of one trait
_SAME_TRAIT = 0.999
_LEAST_SHIFT = 0.01  # less would not show in a score


class Plan(NamedTuple):
    options: WarpOptions
    shifts: dict[str, float]
    scales: dict[str, Scale]  # of the traits to shift and to hold
    thesis_move: Floats  # (468, 3): the sum of `shift * w`

    @property
    def moving(self) -> dict[str, float]:
        return {text: amount for text, amount in self.shifts.items() if abs(amount) >= _LEAST_SHIFT}

    @property
    def steered(self) -> list[str]:
        return list(dict.fromkeys([*self.moving, *self.options.hold]))


class Planner:
    def __init__(
        self, traits: Traits, directions: dict[str, Floats], edited: Collection[str]
    ) -> None:
        """`directions` are the thesis's, and `edited` names the traits that learned edits move."""
        self._traits = traits
        self._directions = directions
        self._shiftable = {"shape": {*directions}, "appearance": {*directions, *edited}}

    def can_shift(self, scale: Scale, method: str = "appearance") -> bool:
        shares = {name: abs(share) for name, share in scale.parts.items()}
        carried = sum(shares[name] for name in shares if name in self._shiftable[method])
        return bool(carried >= _CARRIED_SHARE * sum(shares.values()))

    def plan(self, warp: WarpOptions) -> Plan:
        shifts = dict(warp.shifts)
        if warp.trust_shift is not None:
            shifts["trustworthy"] = shifts.get("trustworthy", 0) + warp.trust_shift
        texts = [*shifts, *warp.hold]
        scales = dict(zip(texts, self._traits.scales(texts), strict=True))
        move, largest = np.zeros((LANDMARK_COUNT, 3)), 0.0
        for text, amount in shifts.items():
            if not self.can_shift(scales[text], warp.method):
                shiftable = ", ".join(sorted(self._shiftable[warp.method])) or "none"
                raise UnsupportedWarpError(
                    f"The {warp.method} of a face does not carry {text!r}, so it cannot be "
                    f"shifted. These can: {shiftable}."
                )
            if amount and any(_same(scales[text], scales[held]) for held in warp.hold):
                raise InvalidRequestError(f"{text!r} cannot be both shifted and held.")
            parts = scales[text].parts.items()
            direction = sum(share * self._directions.get(name, 0.0) for name, share in parts)
            move += amount * direction
            largest = max(largest, MAX_SHIFT * float(np.linalg.norm(direction)))
        if np.linalg.norm(move) > _CARICATURE * largest:
            raise UnsupportedWarpError(
                "Together these shifts would make a caricature. Ask for less."
            )
        return Plan(warp, shifts, scales, move)


def _same(first: Scale, second: Scale) -> bool:
    """Or opposite."""
    lengths = np.linalg.norm(first.weights) * np.linalg.norm(second.weights)
    return bool(abs(first.weights @ second.weights) > _SAME_TRAIT * lengths)
