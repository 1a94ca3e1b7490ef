"""Differences and slopes with their tests, and the correction for making many of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from facevalue.arrays import Floats, Indices

ALPHA = 0.05
FEWEST_TO_TEST = 5
# A small sample of skewed scores often misses its own tail, and Welch's test then trusts it too
# much. Below this size, Student's test has to agree.
WELCH_ALONE_FROM = 100
_NEGLIGIBLE = 1e-9


class Uncertainty(NamedTuple):
    standard_error: float
    freedom: float


@dataclass(frozen=True)
class Estimate:
    """Where several tests apply, the most cautious gives the p value and the interval."""

    value: float
    p: float
    uncertainties: tuple[Uncertainty, ...]

    def margin(self, alpha: float = ALPHA) -> float:
        """Half the width of the 1 - `alpha` interval."""
        return max(margin_of(*each, alpha) for each in self.uncertainties)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        margin = self.margin(alpha)
        return self.value - margin, self.value + margin

    def __neg__(self) -> "Estimate":
        return replace(self, value=-self.value)


def margin_of(standard_error: float, freedom: float, alpha: float = ALPHA) -> float:
    return float(-special.stdtrit(freedom, alpha / 2) * standard_error)


def mean_of(values: Floats) -> Estimate:
    """Of two or more independent values. Given differences, this is the paired t test."""
    mean, error = float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values)))
    varies = error > _NEGLIGIBLE
    p = stats.ttest_1samp(values, 0).pvalue if varies else abs(mean) < _NEGLIGIBLE
    return Estimate(mean, float(p), (Uncertainty(error, len(values) - 1),))


def differences(first: Floats, second: Floats) -> list[Estimate]:
    """Between independent groups. Both are (pairs, 3): a mean, a standard deviation and a size."""
    (mean_a, sd_a, n_a), (mean_b, sd_b, n_b) = first.T, second.T
    sd_a, sd_b = np.maximum(sd_a, _NEGLIGIBLE), np.maximum(sd_b, _NEGLIGIBLE)
    welch, student = (
        stats.ttest_ind_from_stats(mean_a, sd_a, n_a, mean_b, sd_b, n_b, equal_var=equal).pvalue
        for equal in (False, True)
    )
    small = np.minimum(n_a, n_b) < WELCH_ALONE_FROM
    p = np.where(small, np.maximum(welch, student), welch)
    # SciPy gives no intervals for tests from summaries.
    a, b = sd_a**2 / n_a, sd_b**2 / n_b
    apart = np.column_stack([np.sqrt(a + b), (a + b) ** 2 / (a**2 / (n_a - 1) + b**2 / (n_b - 1))])
    pooled = np.column_stack(
        [pooled_sd(sd_a, n_a, sd_b, n_b) * np.sqrt(1 / n_a + 1 / n_b), n_a + n_b - 2]
    )
    pooled[~small] = apart[~small]
    columns = (mean_a - mean_b, p, apart, pooled)
    return [
        Estimate(value, its_p, (Uncertainty(*own), Uncertainty(*shared)))
        for value, its_p, own, shared in zip(*(each.tolist() for each in columns), strict=True)
    ]


def pooled_sd(sd_a: Floats, n_a: Floats, sd_b: Floats, n_b: Floats) -> Floats:
    return np.sqrt(((n_a - 1) * sd_a**2 + (n_b - 1) * sd_b**2) / (n_a + n_b - 2))


def effect_size(difference: float, first: Floats, second: Floats) -> float | None:
    """Hedges' g, on the spread within the two samples, whether or not they are paired."""
    sizes = np.array([[len(first)], [len(second)]])
    spread = pooled_sd(first.std(ddof=1), sizes[0], second.std(ddof=1), sizes[1]).item()
    small_sample = 1 - 3 / (4 * int(sizes.sum()) - 9)
    return difference / spread * small_sample if spread > _NEGLIGIBLE else None


def slope(
    y: Floats, x: Floats, covariates: Floats, blocks: Indices, clusterings: Sequence[Indices]
) -> Estimate | None:
    """The least-squares slope of `y` on `x`, with `covariates` (rows, any) held equal and a level
    for each block. None if the data cannot tell it.

    It has the ordinary standard error and, for each clustering, a cluster-robust one with Bell and
    McCaffrey's (2002) correction and degrees of freedom, taken on the leverage of `x`.
    """
    block = np.unique(blocks, return_inverse=True)[1]
    sizes, spread = np.bincount(block), x.var()
    centred = np.column_stack(
        [each - (np.bincount(block, each) / sizes)[block] for each in (y, x, *covariates.T)]
    )
    weights, _, rank, _ = np.linalg.lstsq(centred[:, 2:], centred[:, :2], rcond=_NEGLIGIBLE)
    y, x = (centred[:, :2] - centred[:, 2:] @ weights).T
    within = len(y) - len(sizes)
    freedom, squares = within - int(rank) - 1, x @ x
    if freedom < 2 or squares <= _NEGLIGIBLE * spread * len(x):
        return None
    value = float(x @ y / squares)
    residuals = y - value * x
    found = [Uncertainty(np.sqrt(residuals @ residuals / freedom / squares), freedom)]
    for clusters in clusterings:
        cluster = np.unique(clusters, return_inverse=True)[1]
        leverage, count = np.bincount(cluster, x**2) / squares, cluster.max() + 1
        if leverage.max() > 1 - _NEGLIGIBLE:
            return None
        variance = (np.bincount(cluster, x * residuals) ** 2 / (1 - leverage)).sum() / squares**2
        variance *= count / (count - 1) * within / (within - rank)  # for the other terms' leverage
        share = leverage**2 / (1 - leverage)
        effective = 1 / (leverage @ leverage + share.sum() ** 2 - share @ share)
        found.append(Uncertainty(np.sqrt(variance), min(effective, freedom)))
    p = max(
        2 * special.stdtr(its_freedom, -abs(value) / max(error, _NEGLIGIBLE))
        for error, its_freedom in found
    )
    return Estimate(value, float(p), tuple(found))


class Correction(NamedTuple):
    alpha: float  # at which its interval leaves out zero exactly if the test is a finding
    p: float


def holm(questions: Sequence[Sequence[float]]) -> list[list[Correction]]:
    """Holm's (1979) weighted procedure on the p values of several questions. Each question weighs
    the same, so one with hundreds of pairs does not drown one with a single pair."""
    p = np.array([each for question in questions for each in question])
    weights = np.array([1 / len(question) for question in questions for _ in question])
    if not len(p):
        return [[] for _ in questions]
    order = np.argsort(p / weights, kind="stable")
    remaining = np.cumsum(weights[order][::-1])[::-1]
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate((p / weights)[order] * remaining).clip(max=1)
    # The level at which the procedure stopped, which is never laxer than an uncorrected test's.
    alphas = ALPHA * weights / np.maximum(weights[corrected > ALPHA].sum(), weights)
    each = map(Correction, alphas.tolist(), corrected.tolist())
    return [[next(each) for _ in question] for question in questions]
