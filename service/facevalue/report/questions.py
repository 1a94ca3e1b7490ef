"""What a report asks of the data. Each question gives its p values, and is concluded once those
of the whole report have been corrected together."""

from dataclasses import dataclass

import pandas as pd

from facevalue.arrays import Floats
from facevalue.report.comparison import Design, Groups, Pair
from facevalue.report.inference import ALPHA, Correction, Estimate
from facevalue.report.sample import Outcome, Sample
from facevalue.report.trend import Trend, by_period, trend_of

_FEWEST_PAIRS_SHOWN, _MOST_PAIRS_SHOWN = 6, 15
_SAME_WITHIN = 1e-6


@dataclass(frozen=True)
class Answer:
    estimate: Estimate
    correction: Correction
    adjusted: Estimate | None
    effect_size: float | None

    @property
    def found(self) -> bool:
        return self.correction.p <= ALPHA


@dataclass(frozen=True)
class Difference(Answer):
    higher: str
    lower: str
    design: Design
    sizes: tuple[int, int]


@dataclass(frozen=True)
class Change(Answer):
    trend: Trend


class GroupQuestion:
    """Do these groups differ in this outcome?"""

    def __init__(self, outcome: Outcome, labels: list[str], groups: Groups) -> None:
        self.outcome, self.labels, self._groups = outcome, labels, groups
        self.levels = groups.levels(outcome.values)
        self._tests = [
            (pair, estimate) if estimate.value >= 0 else (pair.swapped(), -estimate)
            for pair, estimate in zip(
                groups.pairs, groups.differences(outcome.values, groups.pairs), strict=True
            )
            if estimate and max(abs(estimate.value), estimate.margin()) > _SAME_WITHIN
        ]
        self.p_values = [estimate.p for _, estimate in self._tests]
        self.designs = {pair.design for pair, _ in self._tests}
        paired = {each for pair in groups.pairs for each in (pair.first, pair.second)}
        self.too_small = [label for n, label in enumerate(labels) if n not in paired]
        self.identical = bool(groups.pairs) and not self._tests
        self.differences: list[Difference] = []  # the one to report comes first
        self.above: dict[str, list[str]] = {label: [] for label in labels}
        self.variants: dict[str, tuple[list[float | None], Estimate | None]] = {}

    @property
    def found(self) -> int:
        return sum(map(len, self.above.values()))

    def conclude(self, corrections: list[Correction]) -> None:
        tests = [(*test, each) for test, each in zip(self._tests, corrections, strict=True)]
        for pair, _, correction in tests:
            if correction.p <= ALPHA:
                self.above[self.labels[pair.first]].append(self.labels[pair.second])
        # The largest findings, and then whatever came closest.
        tests.sort(key=lambda test: -test[1].value if test[2].p <= ALPHA else test[1].p)
        shown = tests[: min(max(self.found, _FEWEST_PAIRS_SHOWN), _MOST_PAIRS_SHOWN)]
        groups, values = self._groups, self.outcome.values
        pairs, covariates = [test[0] for test in shown], list(self.outcome.covariates.values())
        adjusted = groups.adjusted(values, covariates, pairs) if covariates else [None] * len(pairs)
        self.differences = [
            Difference(
                estimate,
                correction,
                its_adjusted,
                groups.effect_size(values, pair, estimate.value),
                self.labels[pair.first],
                self.labels[pair.second],
                pair.design,
                groups.sizes(pair),
            )
            for (pair, estimate, correction), its_adjusted in zip(shown, adjusted, strict=True)
        ]
        for name, variant in self.outcome.variants.items():
            self.variants[name] = self._variant(variant, pairs[:1])

    def _variant(
        self, values: Floats, leading: list[Pair]
    ) -> tuple[list[float | None], Estimate | None]:
        """Each group's mean, and the leading pair's difference."""
        groups = self._groups.having(values)
        same = [
            Pair(lead.first, lead.second, pair.design)
            for lead in leading
            for pair in groups.pairs
            if {pair.first, pair.second} == {lead.first, lead.second}
        ]
        difference = next(iter(groups.differences(values, same)), None)
        return [level.mean for level in groups.levels(values)], difference


class TrendQuestion:
    """Did this outcome rise or fall, in each of these samples?"""

    def __init__(
        self, outcome: Outcome, samples: dict[str, Sample], days: Floats, starts: pd.Series
    ) -> None:
        self.outcome = outcome
        samples = {label: each.with_values(outcome.values) for label, each in samples.items()}
        covariates = list(outcome.covariates.values())
        self._trends = {
            label: trend
            for label, sample in samples.items()
            if (trend := trend_of(sample, days, outcome.values, covariates))
        }
        self.p_values = [trend.change.p for trend in self._trends.values()]
        self.periods = {
            label: by_period(sample, starts, outcome.values) for label, sample in samples.items()
        }
        self.changes: dict[str, Change] = {}

    def conclude(self, corrections: list[Correction]) -> None:
        self.changes = {
            label: Change(trend.change, correction, trend.adjusted, trend.effect_size, trend)
            for (label, trend), correction in zip(self._trends.items(), corrections, strict=True)
        }
