"""Puts scored photos in order, and says how sure that is and why."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from facevalue.impressions.differences import Differences, Standing
from facevalue.impressions.scorer import Question
from facevalue.pipeline import verdicts
from facevalue.pipeline.retakes import Retakes, Seen
from facevalue.quality.ranking import reasons_not_to_rank
from facevalue.schema import CompareOptions, Frame, Options, Prediction, Problem, Ranked, Verdict

# These raise some scores by themselves, so a lead over a clear photo earns no better chance.
_FLATTERING = {"small", "blurred", "dark", "overexposed"}


class Entry(NamedTuple):
    """A photo's largest face, to be compared."""

    seen: Seen
    faces_found: int
    frame: Frame

    @classmethod
    def of(cls, prediction: Prediction) -> "Entry":
        """The prediction must include the embedding."""
        face = prediction.faces[0]
        seen = Seen(msgspec.structs.replace(face, embedding=None), np.array(face.embedding, "f2"))
        return cls(seen, prediction.faces_found, prediction.frame)


def for_each_photo(options: CompareOptions) -> Options:
    shared = {name: getattr(options, name) for name in CompareOptions.__struct_fields__}
    return Options(**shared, max_faces=1, include=["embedding", "advice"])


class Ranker:
    def __init__(self, differences: Differences, retakes: Retakes) -> None:
        self._differences = differences
        self._retakes = retakes

    def rank(
        self, outcomes: Sequence[Entry | Problem], question: Question
    ) -> tuple[list[Ranked], Verdict, str]:
        """With the verdict and its summary."""
        ranking = sorted(map(_unplaced, range(len(outcomes)), outcomes), key=_place)
        scored = [each for each in ranking if each.face and not each.face.impressions[0].withheld]
        if not scored:
            return ranking, "too_few", verdicts.NONE_SCORED
        seen = [entry.seen for each in scored if isinstance(entry := outcomes[each.index], Entry)]
        standing = self._differences.standing(
            [each.embedding for each in seen], [each.face.impressions[0] for each in seen]
        )
        for place, chance in enumerate(_chances(scored, standing)):
            scored[place].chance_best = chance
        self._explain(scored, seen, standing, question)
        rivals = [each for each in scored[1:] if bool(each.set_aside) == bool(scored[0].set_aside)]
        return ranking, *verdicts.overall(standing, len(rivals), spoilt=bool(scored[0].set_aside))

    def _explain(
        self, scored: list[Ranked], seen: list[Seen], standing: Standing, question: Question
    ) -> None:
        for place, each in enumerate(scored):
            other = 0 if place else 1
            if other < len(scored):
                each.reasons = self._retakes.reasons(seen[place], seen[other], question)
            if place:
                each.behind_best = standing.gap(0, place)
            if each.set_aside:
                continue
            if other == len(scored) or scored[other].set_aside:
                each.summary = verdicts.THE_ONLY_ONE
            else:
                reasons = each.reasons if self._retakes.available else None
                each.summary = verdicts.beside(standing, place, other, reasons)


def _chances(scored: list[Ranked], standing: Standing) -> list[float]:
    """Photos that are set aside take part only if there would be no contest without them."""
    clear = sum(not each.set_aside for each in scored)
    count, scores = clear if clear > 1 else len(scored), standing.scores
    flattered = [not _FLATTERING.isdisjoint(each.set_aside) for each in scored]
    scores = np.where(flattered, np.minimum(scores, scores[0]), scores)
    return Standing(scores[:count], standing.covariance[:count, :count]).chances_best()


def _unplaced(index: int, outcome: Entry | Problem) -> Ranked:
    ranked = Ranked(index=index, chance_best=0.0, reasons=[], summary="")
    if isinstance(outcome, Problem):
        ranked.problem, ranked.summary = outcome, verdicts.failed(outcome)
        return ranked
    ranked.face, ranked.faces_found, ranked.frame = outcome.seen.face, *outcome[1:]
    ranked.set_aside = reasons_not_to_rank(ranked.face)
    if ranked.set_aside:
        ranked.summary = verdicts.set_aside(ranked.set_aside)
    return ranked


def _place(ranked: Ranked) -> tuple[int, float]:
    if not ranked.face:
        return 3, 0
    if (score := ranked.face.impressions[0].score) is None:
        return 2, 0
    return bool(ranked.set_aside), -score
