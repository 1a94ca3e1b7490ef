"""The face side of the shipped model: ridge regression that ignores what a camera changes."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from tqdm import tqdm

from facevalue.arrays import Floats, Indices
from facevalue_models.impressions.maps import Curved, Linear
from facevalue_models.regression import offset_kernel, tuned_ridge

# Relative to a kernel whose diagonal averages 1. Each trait takes its best by leave-one-out.
_PENALTIES = (0.2, 0.3, 0.45, 0.7, 1.1, 2.0, 5.0, 20.0)
# Training faces are averages of views, and so a little cleaner than what is served.
_PENALTY_FOR_SINGLE_VIEWS = 1.25
# How much each number counts, by the part of the embedding that it is in.
_EMPHASIS = {"regions": 1.0, "pooled": 4.0, "ratings": 500.0}
_CAMERA_PENALTY = 1.5
_MOST_CAMERA_ROWS = 5000


class FaceSpace:
    """Training faces in a metric that discounts directions in which views of one photo differ.

    `embeddings` is (faces, views, size), and `parts` the kind and size of each part of that size.
    With C the differences between views, the kernel is X (I + penalty C'C)^-1 X', computed by
    the Woodbury identity. `weights` says how much each face's error counts.
    """

    def __init__(
        self,
        embeddings: Floats,
        parts: Sequence[tuple[str, int]] = (),
        weights: Floats | None = None,
    ) -> None:
        faces, size = embeddings.mean(axis=1, dtype=np.float32), embeddings.shape[2]
        emphasis = np.concatenate(
            [np.full(n, _EMPHASIS[kind], np.float32) for kind, n in parts or [("regions", size)]]
        )
        self._weights = np.ones(len(faces)) if weights is None else weights
        self._centre = faces.mean(axis=0)
        self._scale = np.sqrt(emphasis / emphasis.sum()) / (faces.std(axis=0) + 1e-6)
        self._faces = (faces - self._centre) * self._scale

        with_views = np.flatnonzero((embeddings[:, 0] != embeddings[:, -1]).any(axis=1))
        some = np.random.default_rng(0).permutation(with_views)
        some = some[: _MOST_CAMERA_ROWS // embeddings.shape[1]]
        self._camera = ((embeddings[some] - faces[some, None]) * self._scale).reshape(-1, size)
        self._camera_face = some.repeat(embeddings.shape[1])
        self._face_products = self._faces @ self._faces.T
        self._camera_products = self._camera @ self._camera.T
        self._cross_products = self._camera @ self._faces.T
        self._use(np.ones(len(faces), bool))

    def only(self, kept: NDArray[np.bool_]) -> "FaceSpace":
        """The space of these faces. Of the others, only each number's mean and spread remain."""
        space = copy(self)
        space._use(kept)
        return space

    def _use(self, kept: NDArray[np.bool_]) -> None:
        self._kept, self._kept_views = kept, kept[self._camera_face]
        self.weights = self._weights[kept]
        overlap = self._cross_products[np.ix_(self._kept_views, kept)]
        self._discount = self._solve_among_views(overlap)
        products = self._face_products[np.ix_(kept, kept)]
        self.kernel = (products - overlap.T @ self._discount).astype(float)

    def _solve_among_views(self, columns: Floats) -> Floats:
        among = self._camera_products[np.ix_(self._kept_views, self._kept_views)]
        among[np.diag_indices_from(among)] += 1 / _CAMERA_PENALTY
        return np.asarray(linalg.cho_solve(linalg.cho_factor(among), columns))

    def linear(self, dual: Floats, offset: Floats | float = 0.0) -> Linear:
        """The map on raw embeddings that gives `kernel @ dual + offset` on the training faces."""
        dual = dual.astype(np.float32)
        camera = self._camera[self._kept_views].T @ (self._discount @ dual)
        weights = (self._faces[self._kept].T @ dual - camera) * self._scale[:, None]
        return Linear(weights, offset - self._centre @ weights)

    def prior_draws(self, count: int, random: np.random.Generator) -> Linear:
        """Random maps whose covariance over the training faces is `kernel`."""
        camera = self._camera[self._kept_views]
        weights = random.standard_normal((len(self._scale), count), np.float32)
        noise = random.standard_normal((len(camera), count), np.float32) / _CAMERA_PENALTY**0.5
        weights -= camera.T @ self._solve_among_views(camera @ weights + noise)
        weights *= self._scale[:, None]
        return Linear(weights, -self._centre @ weights)

    def components(self, count: int) -> Linear:
        """Principal components, the first with unit variance and the rest in proportion."""
        eigenvalues, eigenvectors = linalg.eigh(self.kernel)
        largest, vectors = eigenvalues[::-1][:count].clip(1e-6), eigenvectors[:, ::-1][:, :count]
        return self.linear(vectors / np.sqrt(largest) * np.sqrt(len(vectors) / largest[0]))

    def scorer(self, targets: Floats, groups: NDArray[np.str_]) -> Curved:
        """`ridge`, then curves fitted to the served group, or to all where it has no ratings."""
        readings, left_out = self.ridge(targets, groups)
        served = (groups == groups[0])[:, None]
        served = served | np.isnan(targets[served[:, 0]]).all(axis=0)
        return Curved.fit(readings, left_out, np.where(served, targets, np.nan))

    def ridge(self, targets: Floats, groups: NDArray[np.str_]) -> tuple[Linear, Floats]:
        """The map, and each target as predicted without it.

        The (faces, traits) targets may have gaps. Each group has its own offset, and the first
        row's is served.
        """
        offsets = offset_kernel(groups)
        dual, level, left_out = np.zeros(targets.shape), np.nanmean(targets, axis=0), targets.copy()
        patterns, pattern_of = np.unique(~np.isnan(targets), axis=1, return_inverse=True)
        for number, rows in enumerate(patterns.T):
            cells = np.ix_(rows, pattern_of == number)
            root = np.sqrt(self.weights[rows])[:, None]
            scaled, residuals = tuned_ridge(
                (self.kernel + offsets)[np.ix_(rows, rows)] * root * root.T,
                (targets - level)[cells] * root,
                _PENALTIES,
                _PENALTY_FOR_SINGLE_VIEWS,
            )
            dual[cells] = scaled * root
            left_out[cells] -= residuals / root
        return self.linear(dual, level + offsets[0] @ dual), left_out


@dataclass(frozen=True)
class CrossValidated:
    """A model for each fold, fitted without it."""

    models: list[Curved]
    folds: Indices

    @classmethod
    def fit(
        cls, space: FaceSpace, targets: Floats, groups: NDArray[np.str_], folds: Indices
    ) -> "CrossValidated":
        kept = (folds != fold for fold in tqdm(range(folds.max() + 1), "Cross-validating"))
        return cls([space.only(rows).scorer(targets[rows], groups[rows]) for rows in kept], folds)

    def __call__(self, embeddings: Floats, faces: Indices | None = None) -> Floats:
        """Each row scored by the model that never saw its person; `faces` says whose it is."""
        folds = self.folds if faces is None else self.folds[faces]
        scores = np.zeros((len(embeddings), len(self.models[0].mix.bias)))
        for fold, model in enumerate(self.models):
            scores[folds == fold] = model(embeddings[folds == fold])
        return scores
