"""What each cue is worth to a face's score: the reasons for a gap, and advice for a retake."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from facevalue.arrays import Floats
from facevalue.impressions.scorer import Conditions, Question, Scorer
from facevalue.pipeline.cues import CUES
from facevalue.schema import Advice, Face, Reason, Tip

# For each cue, the mean change in one person's embedding for a unit more of it. Run through the
# bundle's own fusion model, that gives its effect on any trait, for any viewer.
RETAKES_FILE = "retakes.safetensors"

_MOST_TIPS = 3
_LEAST_GAIN = 1.0
_LEAST_REASON = 0.5


class Seen(NamedTuple):
    face: Face
    embedding: Floats


class Retakes:
    """It answers for a question's first trait, which must not be withheld."""

    def __init__(self, bundle: Path, scorer: Scorer) -> None:
        file = bundle / RETAKES_FILE  # older bundles have none
        self._changes = load_file(file) if file.exists() else {}
        self._scorer = scorer
        self.available = bool(self._changes)

    def advice(self, seen: Seen, question: Question) -> Advice:
        if not self.available:
            return Advice("This model is too old to say what a retake would gain.", [])
        useful = [tip for tip in self._tips(seen, question) if tip.fixes or tip.gain >= _LEAST_GAIN]
        # A burnt-out photo can pass for a drawing, so its cure comes first.
        if "not_a_photo" in seen.face.warnings and not any(tip.fixes for tip in useful):
            return Advice("Use a photo of a person.", [])
        useful.sort(key=lambda tip: (tip.fixes is None, -tip.gain))
        return _summarised(useful[:_MOST_TIPS])

    def reasons(self, seen: Seen, other: Seen, question: Question) -> list[Reason]:
        """How `seen` differs from `other`, and what each difference adds to its score."""
        found = []
        for name, cue in CUES.items() if self.available else ():
            own, others = cue.amount(seen.face), cue.amount(other.face)
            if own is None or others is None or abs(own - others) < cue.noticeable:
                continue
            # From both ends, so that two photos' accounts of each other agree.
            there = self._gain(other, question, name, own - others)
            back = self._gain(seen, question, name, others - own)
            points = round((there - back) / 2, 1)
            warned = cue.warning in (seen if own > others else other).face.warnings
            if warned or abs(points) >= _LEAST_REASON:
                found.append(Reason(cue.factor, cue.more if own > others else cue.less, points))
        return sorted(found, key=lambda each: -abs(each.points))

    def _tips(self, seen: Seen, question: Question) -> Iterator[Tip]:
        for name, cue in CUES.items():
            if (amount := cue.amount(seen.face)) is None:
                continue
            if amount >= cue.noticeable:
                fixes = cue.warning if cue.warning in seen.face.warnings else None
                gain = self._gain(seen, question, name, -amount)
                yield Tip(cue.factor, cue.to_remove, gain, fixes)
            if cue.to_add and 1 - amount >= cue.noticeable:
                yield Tip(cue.factor, cue.to_add, self._gain(seen, question, name, 1 - amount))

    def _gain(self, seen: Seen, question: Question, cue: str, amount: float) -> float:
        face, first = seen.face, Question(question.texts[:1], question.scales[:1], question.viewer)
        changed = seen.embedding + amount * self._changes[cue].astype(np.float32)
        conditions = Conditions(face.box, face.pose, (), has_mesh=True)
        after, before = self._scorer.score(changed, conditions, first)[0], face.impressions[0]
        assert after.score is not None
        assert before.score is not None
        return round(after.score - before.score, 1)


def _summarised(tips: list[Tip]) -> Advice:
    if not tips:
        return Advice("Nothing that is measured here would gain a point in a retake.", tips)
    if tips[0].fixes:
        return Advice("Retake it: as it is, its score cannot be trusted.", tips)
    return Advice(f"A retake could gain about {in_points(sum(each.gain for each in tips))}.", tips)


def in_points(points: float) -> str:
    whole = round(abs(points))
    return {0: "under a point", 1: "1 point"}.get(whole, f"{whole} points")
