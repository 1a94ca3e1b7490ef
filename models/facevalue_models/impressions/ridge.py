"""The face side of the shipped model: ridge regression that ignores what a camera changes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from tqdm import tqdm

from facevalue.arrays import Floats, Indices
from facevalue_exporter.siglip import WIDTH
from facevalue_models.impressions.maps import Curved, Linear

# Relative to a kernel whose diagonal averages 1. Each trait takes its best by leave-one-out.
_PENALTIES = (0.2, 0.3, 0.45, 0.7, 1.1, 2.0, 5.0, 20.0)
# Training faces are averages of views, and so a little cleaner than what is served.
_PENALTY_FOR_SINGLE_VIEWS = 1.25
_POOLED_OUTPUT_WEIGHT = 4.0
_CAMERA_PENALTY = 1.5
_MOST_CAMERA_ROWS = 5000
_FREE_OFFSET = 100.0


class FaceSpace:
    """Training faces in a metric that discounts directions in which views of one photo differ."""

    def __init__(self, embeddings: Floats) -> None:
        faces = embeddings.mean(axis=1, dtype=np.float32)
        self._centre = faces.mean(axis=0)
        emphasis = np.ones(faces.shape[1], np.float32)
        emphasis[-WIDTH:] = _POOLED_OUTPUT_WEIGHT
        self._scale = np.sqrt(emphasis / emphasis.sum()) / (faces.std(axis=0) + 1e-6)
        self._faces = (faces - self._centre) * self._scale

        most = max(_MOST_CAMERA_ROWS // embeddings.shape[1], 1)
        some = np.random.default_rng(0).permutation(len(faces))[:most]
        self._camera = ((embeddings[some] - faces[some, None]) * self._scale).reshape(
            -1, faces.shape[1]
        )
        among = self._camera @ self._camera.T
        among[np.diag_indices_from(among)] += 1 / _CAMERA_PENALTY
        overlap = self._camera @ self._faces.T
        self._discount = linalg.cho_solve(linalg.cho_factor(among), overlap)
        self.kernel = (self._faces @ self._faces.T - overlap.T @ self._discount).astype(float)

    def linear(self, dual: Floats, offset: Floats | float = 0.0) -> Linear:
        """The map on raw embeddings that gives `kernel @ dual + offset` on the training faces."""
        dual = dual.astype(np.float32)
        weights = (self._faces.T @ dual - self._camera.T @ (self._discount @ dual)) * self._scale[
            :, None
        ]
        return Linear(weights, offset - self._centre @ weights)

    def components(self, count: int) -> Linear:
        """Principal components, the first with unit variance and the rest in proportion."""
        sizes, vectors = linalg.eigh(self.kernel)
        sizes, vectors = sizes[::-1][:count].clip(1e-6), vectors[:, ::-1][:, :count]
        return self.linear(vectors / np.sqrt(sizes) * np.sqrt(len(vectors) / sizes[0]))

    def scorer(self, targets: Floats, groups: NDArray[np.str_]) -> Curved:
        """`ridge`, then curves fitted to the served group."""
        readings, left_out = self.ridge(targets, groups)
        served = groups == groups[0]
        return Curved.fit(readings, left_out[served], targets[served])

    def ridge(self, targets: Floats, groups: NDArray[np.str_]) -> tuple[Linear, Floats]:
        """The map, and each target as predicted without it.

        Targets may have gaps. Each group has its own offset, and the first row's is served.
        """
        same_group = _FREE_OFFSET * (groups[:, None] == groups)
        dual, level, left_out = np.zeros(targets.shape), np.nanmean(targets, axis=0), targets.copy()
        patterns, pattern_of = np.unique(~np.isnan(targets), axis=1, return_inverse=True)
        for number, rows in enumerate(patterns.T):
            cells = np.ix_(rows, pattern_of == number)
            sizes, vectors = linalg.eigh(
                (self.kernel + same_group)[np.ix_(rows, rows)], driver="evd"
            )
            solve = partial(_solve, sizes, vectors, vectors.T @ (targets - level)[cells])
            errors = [(solve(each)[1] ** 2).sum(axis=0) for each in _PENALTIES]
            best = np.array(_PENALTIES)[np.argmin(errors, axis=0)] * _PENALTY_FOR_SINGLE_VIEWS
            dual[cells], missed = solve(best)
            left_out[cells] -= missed
        return self.linear(dual, level + same_group[0] @ dual), left_out


def _solve(
    sizes: Floats, vectors: Floats, turned: Floats, penalty: Floats | float
) -> tuple[Floats, Floats]:
    """Dual weights and leave-one-out misses, from the kernel's eigenvectors."""
    inverse = 1 / (sizes[:, None] + penalty)
    dual = vectors @ (turned * inverse)
    return dual, dual / (vectors**2 @ inverse)


@dataclass(frozen=True)
class CrossValidated:
    """A model for each fold, fitted without it."""

    models: list[Curved]
    folds: Indices

    @classmethod
    def fit(
        cls, embeddings: Floats, targets: Floats, groups: NDArray[np.str_], folds: Indices
    ) -> "CrossValidated":
        kept = (folds != fold for fold in tqdm(range(folds.max() + 1), "Cross-validating"))
        return cls(
            [FaceSpace(embeddings[rows]).scorer(targets[rows], groups[rows]) for rows in kept],
            folds,
        )

    def __call__(self, embeddings: Floats, faces: Indices | None = None) -> Floats:
        """Each row scored by the model that never saw its person; `faces` says whose it is."""
        folds = self.folds if faces is None else self.folds[faces]
        scores = np.zeros((len(embeddings), len(self.models[0].mix.bias)))
        for fold, model in enumerate(self.models):
            scores[folds == fold] = model(embeddings[folds == fold])
        return scores
