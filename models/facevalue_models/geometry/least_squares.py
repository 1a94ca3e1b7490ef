"""Ridge regression on several sets at once, each with an offset and a weight of its own."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from facevalue.arrays import Floats

# What people of these kinds have in common must not move a reading. A difference between their
# means counts this many times as much as one between two photos.
_KINDS = ("race", "gender", "age")
_GROUP_WEIGHT = 8


class Term(NamedTuple):
    """`weight` times the mean square of `rows @ weights - targets`."""

    rows: Floats
    targets: Floats
    weight: float


def within_set(rows: Floats, targets: Floats | float, weight: float) -> Term:
    targets = np.broadcast_to(targets, len(rows))
    return Term(rows - rows.mean(axis=0), targets - targets.mean(), weight)


def between_groups(rows: Floats, targets: Floats | float, labels: pd.DataFrame) -> list[Term]:
    """A term for each kind of group that is labelled. The labels serve only here, in training."""
    table, terms = pd.DataFrame(np.column_stack([rows, np.broadcast_to(targets, len(rows))])), []
    for kind in labels.columns.intersection(_KINDS):
        groups = table.groupby(labels[kind].to_numpy())
        means, sizes = groups.mean().to_numpy(), groups.size().to_numpy()
        means = (means - np.average(means, 0, sizes)) * np.sqrt(sizes / sizes.mean())[:, None]
        terms.append(Term(means[:, :-1], means[:, -1], _GROUP_WEIGHT))
    return terms


def solve(terms: Iterable[Term], penalty: float) -> Floats:
    terms = list(terms)
    rows = np.vstack([each.rows * np.sqrt(each.weight / len(each.rows)) for each in terms])
    targets = np.hstack([each.targets * np.sqrt(each.weight / len(each.rows)) for each in terms])
    scatter = rows.T @ rows + penalty * np.eye(rows.shape[1])
    return np.asarray(linalg.solve(scatter, rows.T @ targets, assume_a="pos"))
