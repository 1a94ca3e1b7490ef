"""Fits a request's shifts to a face, with the scorer as a guide."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facevalue.arrays import Floats
from facevalue.bundle.locations import shipped_weights
from facevalue.errors import UnsupportedWarpError
from facevalue.faces.encoder import FaceEncoder
from facevalue.geometry.canvas import Canvas
from facevalue.geometry.edits import Edit, LearnedEdits
from facevalue.geometry.field import Field
from facevalue.geometry.glasses import shows_glasses
from facevalue.geometry.model import GeometryModel
from facevalue.geometry.movement import load_shift_directions, shift_field, shifted
from facevalue.geometry.palette import Palette, elements_of, parts_of
from facevalue.imaging.photo import Photo
from facevalue.impressions.fusion_info import FusionInfo
from facevalue.impressions.scorer import Scorer
from facevalue.pipeline.analysis import AnalysedFace
from facevalue.pipeline.previews import Previews
from facevalue.pipeline.steering import POINTS_PER_SHIFT, Steering
from facevalue.pipeline.warp_plan import Plan, Planner
from facevalue.traits.reader import Traits

# No pairs show these, but a mix of the other traits' edits moves them.
_MIXED_TRAITS = ("alert", "cute", "dorky", "electable", "happy", "smug", "well-groomed")
_SOURCE_OF_EDITS = "One Million Impressions"
# The thesis's direction strains a face more for the same effect, and has no shading to help.
_ROOM_FOR_THESIS = 2.0
_GLASSES, _WEARS_GLASSES = "wearing-glasses", 60
_MOST_PREVIEWS, _MOST_FILES = 4, 4
_LEAST_STRETCH, _BACK_OFF = 0.45, 0.85


class Move(NamedTuple):
    field: Field
    landmarks: Floats  # where it puts them


class Rendered(NamedTuple):
    image: bytes
    face: AnalysedFace
    reached_m: float | None


Render = Callable[[Move | None], Rendered]


class Shifter:
    def __init__(
        self,
        bundle: Path,
        geometry: GeometryModel,
        traits: Traits,
        encoder: FaceEncoder,
        scorer: Scorer,
    ) -> None:
        self._geometry = geometry
        self._scorer = scorer
        self._previews = Previews(bundle, encoder, scorer)
        card = FusionInfo.load(bundle).card
        outputs = card.outputs
        self._outputs = [each.name for each in outputs]
        # A user's own ratings of that name may be on any scale.
        self._sees_glasses = any(
            (each.name, each.basis) == (_GLASSES, "inferred") for each in outputs
        )
        self._directions = load_shift_directions(bundle)
        self._triangles = np.empty((0, 3), int)
        self._learned: tuple[Palette, Floats] | None = None
        learned = LearnedEdits.load(bundle)
        if not learned and _SOURCE_OF_EDITS in card.licence:  # shipped by an earlier release
            learned = LearnedEdits.load(shipped_weights() / "edits")
        if learned:
            template = geometry.template
            palette = Palette(elements_of(learned.edits.values(), template), template)
            effects = [learned.effects.get(name, np.zeros(len(palette))) for name in self._outputs]
            self._learned, self._triangles = (
                (palette, (effects / palette.sizes).T),
                learned.triangles,
            )
        edited = [*learned.edits, *_MIXED_TRAITS] if learned else []
        self.planner = Planner(traits, self._directions, edited)

    def by_thesis(
        self, plan: Plan, face: AnalysedFace, size: tuple[int, int], others: Sequence[Floats]
    ) -> Move:
        """`face + shift * w`, the same for every face and not checked."""
        move, landmarks = plan.thesis_move, face.landmarks()
        field = shift_field(self._geometry, move, landmarks, size, others)
        if field.folds():
            raise UnsupportedWarpError(
                "This warp would fold the picture: the head is too turned, or too close to "
                "another. Ask for a smaller change."
            )
        return Move(field, shifted(self._geometry, landmarks, move))

    def canvas(self, photo: Photo, face: AnalysedFace, others: Sequence[Floats]) -> Canvas:
        if self._sees_glasses:
            seen = self._scorer.outputs(face.embedding())[self._outputs.index(_GLASSES)]
            glasses = bool(seen > _WEARS_GLASSES)
        else:
            glasses = shows_glasses(photo, face.landmarks())
        glasses |= "sunglasses" in face.warnings
        return Canvas(
            self._geometry, self._triangles, photo, face.landmarks(), others, glasses=glasses
        )

    def fitted(
        self, plan: Plan, face: AnalysedFace, canvas: Canvas, render: Render
    ) -> tuple[Rendered, dict[str, float]]:
        """The best file, and the shifts that it reached. If none that was tried is acceptable, the
        face is left as it is."""
        weights = np.transpose([plan.scales[text].weights for text in plan.steered])
        unedited = self._previews.outputs(canvas, Edit.mixed([]))

        def previewed(edit: Edit) -> Floats:
            return np.asarray((self._previews.outputs(canvas, edit) - unedited) @ weights)

        shifts = np.array([plan.moving.get(text, 0) for text in plan.steered])
        if self._learned and plan.options.method == "appearance":
            palette, effects, room = self._learned[0], self._learned[1] @ weights, canvas.room
        elif len(shifts) == 1:
            palette = Palette([Edit.of_shape(plan.thesis_move)], self._geometry.template)
            effects = POINTS_PER_SHIFT * shifts / palette.sizes[:, None]
            room = _ROOM_FOR_THESIS * canvas.room
        else:
            palette, room = self._shape_palette(plan), _ROOM_FOR_THESIS * canvas.room
            effects = np.array([previewed(palette.mixed(each)) for each in np.eye(len(palette))])
        assert face.findings
        smile = face.findings.measures.smile or 0
        steering = Steering(palette, effects, shifts, room, smile, glasses=canvas.glasses)

        def step() -> tuple[Floats, Edit]:
            shares = steering.step()
            while canvas.least_stretch(edit := palette.mixed(shares)) < _LEAST_STRETCH:
                steering.limit_to(shares := shares * _BACK_OFF)
            return shares, edit

        for _ in range(_MOST_PREVIEWS):
            shares, edit = step()
            steering.learn(shares, changes := previewed(edit))
            if steering.on_course(shares, changes):
                break

        before = self._scorer.outputs(face.embedding())
        kept: list[tuple[Rendered, Floats]] = []
        for _ in range(_MOST_FILES):
            shares, edit = step()
            rendered = render(Move(canvas.field(edit), canvas.landmarks(edit)))
            changes = (self._scorer.outputs(rendered.face.embedding()) - before) @ weights
            if steering.acceptable(changes):
                kept = [min([*kept, (rendered, changes)], key=lambda each: steering.miss(each[1]))]
            if steering.arrived(shares, changes):
                break
            steering.learn(shares, changes)
            if not kept and plan.options.hold:  # a smaller edit is easier to keep level
                steering.limit_to(shares * _BACK_OFF**2)
        if not kept:
            return render(None), {}
        ((rendered, changes),) = kept
        made = zip(plan.moving.items(), steering.progress(changes).tolist(), strict=True)
        return rendered, {
            text: amount if share >= 1 else round(amount * share, 2)
            for (text, amount), share in made
        }

    def _shape_palette(self, plan: Plan) -> Palette:
        """The thesis's direction for each trait involved, and the parts of the wanted one."""
        template = self._geometry.template
        names = {name for text in plan.steered for name in plan.scales[text].parts}
        moves = [each for name, each in self._directions.items() if name in names]
        moves += [each for each in parts_of(plan.thesis_move, template) if each.any()]
        return Palette([Edit.of_shape(each) for each in moves], template)
