from __future__ import annotations  # so that help() does not spell ArrayLike out

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import thread_count, whole_number
from ._kd_tree import KDTree

_NORMS = {"euclidean": 2, "l2": 2, "manhattan": 1, "cityblock": 1, "l1": 1, "chebyshev": np.inf}


class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The sparse graph of nearest neighbours, for estimators with `metric="precomputed"`.

    It stands in for `sklearn.neighbors.KNeighborsTransformer`.

    Parameters
    ----------
    mode : "distance" or "connectivity"
        What the matrix holds. With distances a row has one more neighbour, since a fitted point is its own first.
    n_neighbors : int
    metric : "minkowski", "euclidean", "manhattan", "chebyshev", "cosine" or "great_circle"
        The last takes a longitude and then a latitude in degrees, unlike scikit-learn's "haversine".
    p : float
        Of "minkowski".
    n_jobs : int
        Threads; all cores by default.

    Attributes
    ----------
    tree_ : KDTree
    n_samples_fit_ : int
    """

    __module__ = "starling"

    def __init__(
        self,
        *,
        mode: str = "distance",
        n_neighbors: int = 5,
        metric: str = "minkowski",
        p: float = 2,
        n_jobs: int | None = None,
    ) -> None:
        self.mode = mode
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Builds the tree of the rows of X."""
        if self.mode not in ("distance", "connectivity"):
            raise ValueError(f"mode = {self.mode!r} is unknown; use 'distance' or 'connectivity'")
        if whole_number(self.n_neighbors, "n_neighbors") < 1:
            raise ValueError(f"n_neighbors = {self.n_neighbors} is out of range; use 1 or more")
        known = ["minkowski", *_NORMS, "cosine", "great_circle"]
        if self.metric not in known:
            hint = ", which takes a longitude and then a latitude, in degrees"
            raise ValueError(f"metric = {self.metric!r} is unknown; use one of {', '.join(known)}" + hint)
        thread_count(self.n_jobs, "n_jobs")
        metric: Any = self.metric if self.metric in known[-2:] else None
        self.tree_ = KDTree(validate_data(self, X), metric=metric, workers=self.n_jobs)
        self.n_samples_fit_ = self._n_features_out = self.tree_.n
        return self

    def transform(self, X: ArrayLike) -> Any:
        """A CSR matrix with a row for each of X and a column for each fitted point, nearest first."""
        check_is_fitted(self)
        k = self.n_neighbors + (self.mode == "distance")
        if k > self.tree_.n:
            raise ValueError(
                f"{k} neighbours are needed, but n_samples_fit = {self.tree_.n}; use a smaller n_neighbors"
            )
        p = self.p if self.metric == "minkowski" else _NORMS.get(self.metric, 2)
        distances, indices = self.tree_.query(validate_data(self, X, reset=False), k, p=p, workers=self.n_jobs)
        entries = distances.ravel() if self.mode == "distance" else np.ones(indices.size)
        csr = sparse.csr_array if get_config().get("sparse_interface") == "sparray" else sparse.csr_matrix
        return csr((entries, indices.ravel(), np.arange(0, indices.size + 1, k)), shape=(len(indices), self.tree_.n))
