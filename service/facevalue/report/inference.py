"""Differences and slopes with their tests, and the correction for making many of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from facevalue.arrays import Floats, Indices

ALPHA = 0.05
FEWEST_TO_TEST = 5
# A small sample of skewed scores often misses its own tail, and Welch's test then trusts it too
# much. Below this size, a t test on the variance pooled over all the groups has to agree.
WELCH_ALONE_FROM = 100
_TAIL_PER_SKEW = 0.5  # set by simulation, with exponential scores
# Allowing for stretches of time costs power, so it takes a hint that they differ: this p value.
_HINT = 0.3
# A story can outlast a stretch of time. If it reaches the next one, it at most doubles a variance.
_SPILL_INTO_NEIGHBOURS = 2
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


def differences(groups: Sequence[Floats], first: Indices, second: Indices) -> list[Estimate]:
    """Between pairs of independent groups, by Welch's test and two guards against skew."""
    tested, places = np.unique([first, second], return_inverse=True)
    first, second = places.reshape(2, -1)
    mean, sd, skew, n = np.array([_moments(groups[each]) for each in tested]).T
    welch = stats.ttest_ind_from_stats(
        mean[first], sd[first], n[first], mean[second], sd[second], n[second], equal_var=False
    )
    # SciPy gives no interval for a test from summaries.
    a, b = (sd**2 / n)[first], (sd**2 / n)[second]
    freedom = (a + b) ** 2 / (a**2 / (n[first] - 1) + b**2 / (n[second] - 1))

    # Skew cancels between like groups. What is left of it thickens the tails of t by about its
    # square. Only skew beyond two standard errors counts.
    squared_skew = max(np.average(skew, weights=n) ** 2 - 24 / n.sum(), 0)
    imbalance = (a**1.5 / np.sqrt(n[first]) - b**1.5 / np.sqrt(n[second])) ** 2 / (a + b) ** 3
    freedom = 1 / (1 / freedom + _TAIL_PER_SKEW * squared_skew * imbalance)

    pooled = _pooled_sd(sd, n) * np.sqrt(1 / n[first] + 1 / n[second])
    pooled *= np.minimum(n[first], n[second]) < WELCH_ALONE_FROM
    pooled_freedom, values = float((n - 1).sum()), mean[first] - mean[second]
    p = np.max(
        [
            welch.pvalue,
            _p_of(values, np.sqrt(a + b), freedom),
            _p_of(values, pooled, pooled_freedom),
        ],
        axis=0,
    )
    rows = np.column_stack([values, p, np.sqrt(a + b), freedom, pooled]).tolist()
    return [
        Estimate(value, its_p, (Uncertainty(own, its), Uncertainty(shared, pooled_freedom)))
        for value, its_p, own, its, shared in rows
    ]


def _moments(values: Floats) -> tuple[float, float, float, int]:
    """The mean, standard deviation, skewness and size."""
    mean, sd = float(values.mean()), max(float(values.std(ddof=1)), _NEGLIGIBLE)
    standard = (values - mean) / sd
    return mean, sd, float(standard**2 @ standard / len(values)), len(values)


def _p_of(value: Any, standard_error: Any, freedom: Any) -> Any:
    return 2 * special.stdtr(freedom, -abs(value) / np.maximum(standard_error, _NEGLIGIBLE))


def _pooled_sd(sds: Floats, sizes: Floats) -> float:
    return float(np.sqrt(np.average(sds**2, weights=sizes - 1)))


def effect_size(difference: float, first: Floats, second: Floats) -> float | None:
    """Hedges' g, on the spread within the two samples, whether or not they are paired."""
    sds, sizes = np.array([(each.std(ddof=1), len(each)) for each in (first, second)]).T
    spread, small_sample = _pooled_sd(sds, sizes), 1 - 3 / (4 * int(sizes.sum()) - 9)
    return difference / spread * small_sample if spread > _NEGLIGIBLE else None


def slope(
    y: Floats,
    x: Floats,
    covariates: Floats,
    blocks: Indices,
    clusters: Indices,
    stretches: Indices | None = None,
) -> Estimate | None:
    """The least-squares slope of `y` on `x`, with `covariates` (rows, any) held equal and a level
    for each block. None if the data cannot tell it.

    It has the ordinary standard error, a cluster-robust one, and one for `stretches` of time.
    """
    block = pd.factorize(blocks)[0]
    sizes, spread = np.bincount(block), x.var()
    centred = np.array(
        [each - (np.bincount(block, each) / sizes)[block] for each in (y, x, *covariates.T)]
    )
    products = centred[2:] @ centred.T
    weights, _, rank, _ = np.linalg.lstsq(products[:, 2:], products[:, :2], rcond=_NEGLIGIBLE)
    y, x = centred[:2] - weights.T @ centred[2:]
    within = len(y) - len(sizes)
    freedom, squares = within - int(rank) - 1, x @ x
    if freedom < 2 or squares <= _NEGLIGIBLE * spread * len(x):
        return None
    value = float(x @ y / squares)
    residuals = y - value * x
    found = [Uncertainty(np.sqrt(residuals @ residuals / freedom / squares), freedom)]
    widening = within / (within - rank)  # for the covariates' leverage
    clusterings = [(clusters, widening)]
    if stretches is not None and (p := _p_of_no_clusters(residuals, stretches)) < _HINT:
        clusterings.append((stretches, widening * (_SPILL_INTO_NEIGHBOURS if p < ALPHA else 1)))
    for each, factor in clusterings:
        if not (robust := _clustered(x, residuals, pd.factorize(each)[0])):
            return None
        error = robust.standard_error * np.sqrt(factor)
        found.append(Uncertainty(error, min(robust.freedom, freedom)))
    return Estimate(value, float(max(_p_of(value, *each) for each in found)), tuple(found))


def _clustered(x: Floats, residuals: Floats, cluster: Indices) -> Uncertainty | None:
    """With Bell and McCaffrey's (2002) correction and degrees of freedom, on `x` alone."""
    leverage, count = np.bincount(cluster, x**2) / (x @ x), cluster.max() + 1
    if leverage.max() > 1 - _NEGLIGIBLE:
        return None
    variance = (np.bincount(cluster, x * residuals) ** 2 / (1 - leverage)).sum() / (x @ x) ** 2
    share = leverage**2 / (1 - leverage)
    return Uncertainty(
        np.sqrt(variance * count / (count - 1)),  # for the intercept's leverage
        1 / (leverage @ leverage + share.sum() ** 2 - share @ share),
    )


def _p_of_no_clusters(residuals: Floats, clusters: Indices) -> float:
    """Small if the clusters' means are further from zero than chance would put them."""
    cluster = pd.factorize(clusters)[0]
    between = np.bincount(cluster, residuals) ** 2 / np.bincount(cluster)
    return float(special.chdtrc(len(between) - 2, between.sum() / (residuals.var() + _NEGLIGIBLE)))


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
