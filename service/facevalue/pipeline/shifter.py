"""Trait shifts."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from facevalue.arrays import Floats
from facevalue.errors import UnsupportedWarpError
from facevalue.faces.encoder import FaceEncoder
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import load_shift_directions
from facevalue.impressions.scale import Scale
from facevalue.impressions.scorer import Scorer
from facevalue.limits import MAX_SHIFT
from facevalue.pipeline.analysis import AnalysedFace
from facevalue.schema import WarpOptions
from facevalue.traits.reader import Traits

# An inferred trait can be shifted if shape carries this much of what it is made of.
_CARRIED_SHARE = 0.8


class Plan(NamedTuple):
    options: WarpOptions
    shift: Floats | None


class Shifter:
    def __init__(
        self,
        bundle: Path,
        geometry: GeometryModel,
        traits: Traits,
        encoder: FaceEncoder,
        scorer: Scorer,
    ) -> None:
        self._directions = load_shift_directions(bundle)
        self.geometry = geometry
        self._traits = traits

    def can_shift(self, scale: Scale) -> bool:
        return self._direction(scale) is not None

    def total_shift(self, warp: WarpOptions) -> Floats | None:
        """Checks the request's shifts, and adds them up."""
        moves, largest = [], 0.0
        for text, amount, scale in self._shifts(warp):
            if (direction := self._direction(scale)) is None:
                raise UnsupportedWarpError(
                    f"Face shape does not carry {text!r}, so no warp can shift it. "
                    f"These can be shifted: {', '.join(self._directions) or 'none'}."
                )
            moves.append(amount * direction)
            largest = max(largest, MAX_SHIFT * float(np.linalg.norm(direction)))
        if not moves:
            return None
        total: Floats = np.sum(moves, axis=0)
        if np.linalg.norm(total) > 1.5 * largest:
            raise UnsupportedWarpError(
                "Together these shifts would make a caricature. Ask for less."
            )
        return total

    def _shifts(self, warp: WarpOptions) -> list[tuple[str, float, Scale]]:
        asked = list(warp.shifts.items())
        if warp.trust_shift is not None:
            asked.append(("trustworthy", warp.trust_shift))
        scales = self._traits.scales([text for text, _ in asked])
        return [(*each, scale) for each, scale in zip(asked, scales, strict=True)]

    def check_face(self, face: AnalysedFace, warp: WarpOptions) -> None:
        for text, _, scale in self._shifts(warp):
            if scale.adults_only and "child" in face.warnings:
                raise UnsupportedWarpError(
                    f"This face looks like a child's, so it is not altered along {text!r}."
                )
        if not face.has_mesh and (warp.shifts or warp.trust_shift or warp.distance_m):
            raise UnsupportedWarpError("This face is too turned or hidden to be warped.")

    def _direction(self, scale: Scale) -> Floats | None:
        carried = {name: share for name, share in scale.parts.items() if name in self._directions}
        if sum(map(abs, carried.values())) < _CARRIED_SHARE * sum(map(abs, scale.parts.values())):
            return None
        return np.asarray(sum(share * self._directions[name] for name, share in carried.items()))
