"""Ridge regression: scikit-learn's, and two kernel solvers that also give left-out predictions.

The left-out identities are those of Rifkin and Lippert, "Notes on Regularized Least Squares"
(2007), and of An, Liu and Venkatesh, Pattern Recognition 40 (2007), for whole groups.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg
from sklearn.linear_model import Ridge

from facevalue.arrays import Floats

# Added to a kernel whose diagonal averages 1, this leaves an offset all but unpenalised.
_OFFSET_VARIANCE = 100.0
_ROWS_FOR_TUNING = 2000


def relative_ridge(features: Floats, share: float) -> Ridge:
    """Unfitted, with a penalty that is `share` of the (rows, size) features' total scatter."""
    return Ridge(share * len(features) * features.var(axis=0).sum())


def offset_kernel(groups: NDArray[Any]) -> Floats:
    """(rows, rows): added to a kernel, it gives each group an offset of its own."""
    return np.asarray(_OFFSET_VARIANCE * (groups[:, None] == groups))


def less_group_means(values: Floats, groups: NDArray[Any]) -> Floats:
    """(rows, ...) values, which may have gaps."""
    means = pd.DataFrame(values).groupby(groups).transform("mean").to_numpy()
    return np.asarray(values - means.reshape(values.shape))


class LeaveOneOutRidge:
    """Kernel ridge at any penalty, from one eigendecomposition.

    `kernel` is (rows, rows) and `targets` (rows, columns).
    """

    def __init__(self, kernel: Floats, targets: Floats) -> None:
        self._eigenvalues, self._eigenvectors = linalg.eigh(kernel, driver="evd")
        self._projected_targets = self._eigenvectors.T @ targets

    def solve(self, penalty: Floats | float) -> tuple[Floats, Floats]:
        """Dual coefficients and leave-one-out residuals, both (rows, columns). `penalty` is one
        number, or one for each column."""
        inverse = 1 / (self._eigenvalues[:, None] + penalty)
        dual = self._eigenvectors @ (self._projected_targets * inverse)
        return dual, dual / (self._eigenvectors**2 @ inverse)

    def best_penalties(self, candidates: Sequence[float]) -> Floats:
        """(columns,): for each, the candidate with the least leave-one-out error."""
        errors = [(self.solve(each)[1] ** 2).sum(axis=0) for each in candidates]
        return np.asarray(np.array(candidates)[np.argmin(errors, axis=0)])


def tuned_ridge(
    kernel: Floats, targets: Floats, candidates: Sequence[float], factor: float = 1
) -> tuple[Floats, Floats]:
    """As `LeaveOneOutRidge.solve`, with `factor` times each column's best penalty.

    The best penalty is a ratio of noise to signal, so a sample of the rows finds it. That spares a
    large kernel its eigendecomposition, which costs ten times what inverting it does.
    """
    some = np.unique(np.linspace(0, len(kernel) - 1, _ROWS_FOR_TUNING).astype(int))
    solver = LeaveOneOutRidge(kernel[np.ix_(some, some)], targets[some])
    penalties = solver.best_penalties(candidates) * factor
    if len(some) == len(kernel):
        return solver.solve(penalties)
    dual, residuals = np.zeros((2, *targets.shape))
    for penalty in np.unique(penalties):
        columns, penalised = penalties == penalty, kernel.copy()
        penalised[np.diag_indices_from(kernel)] += penalty
        root, _ = linalg.lapack.dtrtri(linalg.cholesky(penalised.T, overwrite_a=True))
        dual[:, columns] = root @ (root.T @ targets[:, columns])
        residuals[:, columns] = dual[:, columns] / np.einsum("ij,ij->i", root, root)[:, None]
    return dual, residuals


def leave_group_out_ridge(
    kernel: Floats, target: Floats, groups: NDArray[Any], penalty: float
) -> tuple[Floats, Floats]:
    """Dual coefficients, and each row as predicted without its group; both (rows,).

    The (rows, rows) `kernel` is overwritten.
    """
    kernel[np.diag_indices_from(kernel)] += penalty
    inverse = linalg.inv(kernel, overwrite_a=True, assume_a="pos")
    dual, left_out = inverse @ target, target.astype(float)
    for rows in (np.flatnonzero(groups == each) for each in np.unique(groups)):
        left_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
    return dual, left_out
