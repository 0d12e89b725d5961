from __future__ import annotations  # so that help() does not spell ArrayLike out

import contextlib
import json
import warnings
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _simd
from ._arrays import FEATURE_TYPES, real_array, thread_count, whole_number

UNLABELED = -1


def _is_blank(label: object) -> bool:
    """Whether a label is None, empty or unequal to itself, as NaN and pandas's NA are."""
    return label is None or str(label) == "" or str(label != label) != "False"


def _stored_classes(model: _simd.Model) -> NDArray[Any]:
    metadata = model.metadata()
    if "python_classes" in metadata:
        return np.array(json.loads(metadata["python_classes"][0]))
    names = np.array(metadata.get("classes", model.classes()))
    for kind in (np.int64, np.float64):
        with contextlib.suppress(ValueError, OverflowError):
            return names.astype(kind)
    return names


def _decoded(
    features: NDArray[Any], options: dict[str, Any], metadata: dict[str, list[str]]
) -> tuple[NDArray[Any], dict[str, Any]]:
    """With any `--ignore-value`, `--scale` and `--offset` that the program has kept in a model."""
    given = {key: float(metadata[key][0]) for key in ("ignore_value", "scale", "offset") if key in metadata}
    if not given:
        return features, options
    customary = _simd.Model.fill_values if "height" in options else []
    gaps = features == given["ignore_value"] if "ignore_value" in given else np.isin(features, customary)
    measured = np.where(gaps, np.nan, features) * given.get("scale", 1) + given.get("offset", 0)
    return measured, options | {"is_decoded": True}


class _GraphEstimator(BaseEstimator):
    """What the classifier and the clusterer share: `graphml::fit` and its model, for tables and cubes."""

    patch: int | None
    spatial: float | None
    check_band_order: bool
    n_jobs: int | None
    progress: bool
    random_state: Any

    def _features(self, X: Any, *, reset: bool) -> tuple[NDArray[Any], tuple[int, ...]]:
        """A matrix with a point in each row, and the shape that the points came in."""
        if isinstance(X, np.ma.MaskedArray):
            X = real_array(X, "X", FEATURE_TYPES)
        if not hasattr(X, "shape"):
            X = np.asarray(X)
        shape = X.shape[:-1]
        if len(shape) in (2, 3):
            X = np.reshape(np.asarray(X), (np.prod(shape), X.shape[-1]))
        table = validate_data(self, X, reset=reset, ensure_all_finite=False)
        return real_array(table, "X", FEATURE_TYPES), shape

    def _options(self, shape: tuple[int, ...]) -> dict[str, Any]:
        image = {"height": shape[-2], "image_width": shape[-1]} if len(shape) > 1 else {}
        return {
            "threads": thread_count(self.n_jobs, "n_jobs"),
            "progress": self.progress,
            "spatial": self.spatial,
            **image,
        }

    def _fit(
        self, features: NDArray[Any], shape: tuple[int, ...], labels: NDArray[np.int32] | None, classes: int = 0
    ) -> NDArray[np.int32]:
        for name, value, none in (("patch", self.patch, 1), ("spatial", self.spatial, 0)):
            if value not in (None, none) and len(shape) == 1:
                raise ValueError(f"{name} = {value} needs a cube of the shape (height, width, bands), but X is a table")
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        options = self.get_params() | self._options(shape) | {"seed": seed, "classes": classes}
        fitted = _simd.fit(features, labels, options)
        if not fitted["converged"]:
            message = f"some points still changed class in round {fitted['rounds']}, the last"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self._model: _simd.Model = fitted["model"]
        self.choices_ = self._model.choices()
        self.n_iter_ = max(fitted["rounds"], 1)
        self.scores_ = fitted["scores"].reshape(*shape, -1)
        self.suggestions_ = fitted["suggestions"]
        if len(shape) > 1:
            self.suggestions_ = np.column_stack(np.unravel_index(self.suggestions_, shape))
        found: NDArray[np.int32] = fitted["labels"].reshape(shape)
        return found

    def _predict(self, X: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        check_is_fitted(self, "choices_")
        features, shape = self._features(X, reset=False)
        features, options = _decoded(features, self._options(shape), self._model.metadata())
        if self.check_band_order and len(shape) > 1:
            order = self._model.column_order(features, options)
            if order != sorted(order):
                raise ValueError(
                    f"the bands seem to be in another order than the model was fitted to. If so, pass X[..., {order}];"
                    " if their order and units are the same, set_params(check_band_order=False)"
                )
        labels, scores, outliers = self._model.predict(features, options)
        known = labels != UNLABELED
        if 2 * outliers > known.sum():
            warnings.warn("most points lie far from all that were fitted; are their units the same?", stacklevel=3)
        labels[known] = np.searchsorted(self._model.classes(), labels[known])
        return labels.reshape(shape), scores.reshape(*shape, -1)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model for `load`, for `starling segment --model` and for C++, in this release and later ones."""
        check_is_fitted(self, "choices_")
        metadata = self._model.metadata()
        if hasattr(self, "feature_names_in_"):
            metadata["columns"] = list(self.feature_names_in_)
        if hasattr(self, "classes_") and "classes" not in metadata:
            if (no_label := getattr(self, "no_label", None)) is not None:
                metadata["no_label"] = [str(no_label)]
            metadata["classes"] = [str(name) for name in self.classes_]
            metadata["python_classes"] = [json.dumps(self.classes_.tolist(), default=str)]
        self._model.with_metadata(metadata).save(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """An estimator that predicts as the saved model does. It has no results for the points that were fitted."""
        loaded = cls()
        model = loaded._model = _simd.Model.load(path)
        metadata = model.metadata()
        loaded.choices_ = model.choices()
        loaded.n_features_in_ = model.columns()
        if "columns" in metadata:
            loaded.feature_names_in_ = np.array(metadata["columns"], object)
        if isinstance(loaded, GraphClassifier):
            loaded.classes_ = _stored_classes(model)
            of_a_map = "bands" in metadata and loaded.classes_.dtype.kind == "i" and loaded.classes_.min() > 0
            loaded.no_label = int(metadata["no_label"][0]) if "no_label" in metadata else 0 if of_a_map else None
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_model" in state:
            state["_model"] = self._model.to_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_model" in state:
            state = state | {"_model": _simd.Model.from_bytes(state["_model"])}
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags


class GraphClassifier(ClassifierMixin, _GraphEstimator):
    """Labels all points from the few that have a label, by diffusion on their graph.

    X is a table (n, features), a cube (height, width, bands), or a stack of cubes. y has a label for each point or
    pixel, and -1 where that is unknown. A point with NaN has no data, and is given -1. Settings that are None are
    chosen by the library.

    Parameters
    ----------
    kernel : "cosine", "gaussian" or "tempered-cosine"
        Compare points by direction, by position, or by direction and brightness.
    width : float
        Of the kernel.
    scaling : "none" or "standardize"
    patch : int
        Each pixel becomes the mean of a square with this odd side.
    spatial : float
        How many pixels far a class spreads within a field of a cube. With 0, each pixel is judged alone.
    learn_metric : bool
        Try a metric that is learned from the labels.
    basis : "nystrom" or "graph"
        Join every two points by way of landmarks, or each to its nearest neighbours.
    landmarks, neighbors, eigenvectors : int
        The first is the Nystrom basis's, and the others are the graph's.
    method : "mbo", "poisson" or "explicit-mbo"
    no_label : int
        A value in y that means unknown beside -1, and that a point without data is then given. In published maps it is
        0. A cube's y that has no -1, and 0 more often than any other value, is refused until this says which.
    suggest : int
        How many points to suggest for labelling next.
    check_band_order : bool
        Refuse to predict for a cube whose values show that its bands are in another order than the fitted one's.
    random_state : int, RandomState or None
    n_jobs : int
        Threads; all cores by default. The result is the same for any number.
    progress : bool

    Attributes
    ----------
    classes_ : array
    transduction_ : array with the shape of y
        The label of each fitted point.
    scores_ : array
        Their score for each class. They are not probabilities.
    suggestions_ : array
        The points whose labels would teach the most, the best first: row numbers, or for a cube (row, column) pairs.
    choices_ : dict
        What was used, whether it was given or chosen.
    """

    __module__ = "starling"

    def __init__(
        self,
        *,
        kernel: str | None = None,
        width: float | None = None,
        scaling: str | None = None,
        patch: int | None = None,
        spatial: float | None = None,
        learn_metric: bool = True,
        basis: str | None = None,
        landmarks: int | None = None,
        neighbors: int | None = None,
        eigenvectors: int | None = None,
        method: str | None = None,
        no_label: int | None = None,
        suggest: int = 0,
        check_band_order: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.no_label = no_label
        self.kernel = kernel
        self.width = width
        self.scaling = scaling
        self.patch = patch
        self.spatial = spatial
        self.learn_metric = learn_metric
        self.basis = basis
        self.landmarks = landmarks
        self.neighbors = neighbors
        self.eigenvectors = eigenvectors
        self.method = method
        self.suggest = suggest
        self.check_band_order = check_band_order
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from all of X, with or without a label."""
        features, shape = self._features(X, reset=True)
        labels, known = self._labels(y, shape)
        if not known.any():
            raise ValueError("no point has a label; give some, or use GraphClusterer")
        check_classification_targets(labels[known])
        classes, numbers = np.unique(labels[known], return_inverse=True)
        if len(shape) > 1 and known.all() and classes[np.bincount(numbers).argmax()] == 0:
            self._require_no_label("every pixel has a label, most often 0")
        codes = np.full(len(labels), UNLABELED, np.int32)
        codes[known] = numbers
        found = self._fit(features, shape, codes)
        self.classes_ = classes
        self.transduction_ = self._named(found)
        return self

    def _require_no_label(self, doubt: str) -> None:
        if self.no_label is None:
            raise ValueError(f"{doubt}; set no_label=0 if that means unknown, or no_label=-1 if it is a class")

    @property
    def _unknown(self) -> int:
        return UNLABELED if self.no_label is None else whole_number(self.no_label, "no_label")

    def _labels(self, y: ArrayLike | None, shape: tuple[int, ...]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """The labels in a row, and which of them are known."""
        if y is None:
            raise ValueError("GraphClassifier requires y to be passed, but the target y is None")
        labels = column_or_1d(y, warn=True) if len(shape) == 1 else np.asarray(y)
        if labels.shape != shape:
            raise ValueError(f"y has the shape {labels.shape}, but the points of X have the shape {shape}")
        labels = labels.ravel()
        known = ~np.ma.getmaskarray(y).ravel() if isinstance(y, np.ma.MaskedArray) else np.ones(len(labels), bool)
        if labels.dtype.kind in "fOU" and any(_is_blank(one) for one in set(labels[known])):
            raise ValueError("Input y contains NaN, None or an empty name; mark an unknown label with -1")
        wrapped = np.iinfo(labels.dtype).max if labels.dtype.kind == "u" else self._unknown
        if wrapped != self._unknown and wrapped in labels[known]:
            raise ValueError(
                f"y has {wrapped}, which may be a -1 in {labels.dtype}; make y signed, with -1 for unknown"
            )
        if labels.dtype.kind in "iufO":
            known &= (labels != self._unknown) & (labels != UNLABELED)
        if labels.dtype.kind in "UO":  # NumPy makes text of a -1 among names
            known &= (labels != str(self._unknown)) & (labels != str(UNLABELED))
        if labels.dtype.kind == "O" and all(isinstance(one, int | np.integer) for one in set(labels)):
            labels = labels.astype(np.int64)
        return labels, known

    def _named(self, codes: NDArray[np.int32]) -> NDArray[Any]:
        names = self.classes_
        if (codes == UNLABELED).any():
            wide = (
                np.result_type(names, np.min_scalar_type(self._unknown))
                if names.dtype.kind in "iuf"
                else np.dtype(object)
            )
            names = np.append(names.astype(wide), np.array(self._unknown, wide))
        return names[codes]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The labels of other points or pixels. For the fitted ones, `transduction_` has them already."""
        return self._named(self._predict(X)[0])

    def decision_function(self, X: ArrayLike) -> NDArray[np.float32]:
        """A score for each class; with two classes, the second's less the first's."""
        scores = self._predict(X)[1]
        return scores[..., 1] - scores[..., 0] if len(self.classes_) == 2 else scores

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the points that have data, and whose label in y is known."""
        codes, scores = self._predict(X)
        labels, known = self._labels(y, codes.shape)
        known &= (codes.ravel() != UNLABELED) | scores.reshape(len(known), -1).any(axis=1)
        if codes.ndim > 1 and labels.dtype.kind in "iuf" and 0 in labels[known] and 0 not in self.classes_.tolist():
            self._require_no_label("y has 0, which is none of the model's classes")
        right = self._named(codes).ravel()[known] == labels[known]
        weights = None if sample_weight is None else np.ravel(sample_weight)[known]
        return float(accuracy_score(np.ones_like(right), right, sample_weight=weights))


class GraphClusterer(ClusterMixin, _GraphEstimator):
    """Splits points or pixels into classes without any label, by the Mumford-Shah model on their graph.

    It takes the same X as GraphClassifier, and its settings mean the same.

    Attributes
    ----------
    labels_ : array
        The cluster of each fitted point, from 0, or -1 if it has no data.
    scores_, suggestions_, choices_
        As in GraphClassifier.
    """

    __module__ = "starling"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        kernel: str | None = None,
        width: float | None = None,
        scaling: str | None = None,
        patch: int | None = None,
        spatial: float | None = None,
        basis: str | None = None,
        landmarks: int | None = None,
        neighbors: int | None = None,
        eigenvectors: int | None = None,
        method: str | None = None,
        suggest: int = 0,
        check_band_order: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.width = width
        self.scaling = scaling
        self.patch = patch
        self.spatial = spatial
        self.basis = basis
        self.landmarks = landmarks
        self.neighbors = neighbors
        self.eigenvectors = eigenvectors
        self.method = method
        self.suggest = suggest
        self.check_band_order = check_band_order
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Finds the clusters of X."""
        features, shape = self._features(X, reset=True)
        clusters, most = whole_number(self.n_clusters, "n_clusters"), len(features)
        if not 1 <= clusters <= most:
            raise ValueError(
                f"n_clusters = {clusters} is out of range; with n_samples = {len(features)}, use 1 to {most}"
            )
        self.labels_ = self._fit(features, shape, None, clusters)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """The clusters of other points or pixels."""
        return self._predict(X)[0]
