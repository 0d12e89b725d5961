from __future__ import annotations  # so that help() does not spell ArrayLike out

from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _simd
from ._arrays import Floats, Indices, floats, real_array, thread_count
from ._asyncopt import require_memory
from ._queries import ALL, Queries, rows_of

_NORMS = {1.0: "manhattan", 2.0: "euclidean", np.inf: "chebyshev"}
_ON_UNIT_VECTORS = ("great_circle", "cosine")


class KDTree(Queries):
    """Exact nearest neighbours, with the calls of `scipy.spatial.KDTree`.

    The tree has its own copy of the points, and any number of threads may query it. Where the points fill so many
    dimensions that a tree would not help, it scans them instead.

    Parameters
    ----------
    data : array of shape (n, m)
    leafsize, compact_nodes, copy_data, balanced_tree
        Ignored: they tune SciPy's tree.
    boxsize : float or array of shape (m,)
        Join the opposite faces of a box from 0 to this size. An axis of size 0 does not wrap.
    metric : "great_circle" or "cosine"
        In the place of a p-norm. The first takes a longitude and then a latitude, and measures in degrees.
    sphere_radius : float
        Measure great circles on a sphere of this radius.
    dtype : float64 or float32
        Of the stored points. With float32, queries, radii and distances are rounded too.
    skip_missing : bool
        Accept rows with NaN, among the points and the queries. They have no neighbours and are nobody's.
    workers : int
        Threads for building; all cores by default.
    """

    def __init__(
        self,
        data: ArrayLike,
        leafsize: int = 10,
        compact_nodes: bool = True,
        copy_data: bool = False,
        balanced_tree: bool = True,
        boxsize: ArrayLike | None = None,
        *,
        metric: Literal["great_circle", "cosine"] | None = None,
        sphere_radius: float | None = None,
        dtype: DTypeLike = np.float64,
        skip_missing: bool = False,
        workers: int | None = None,
    ) -> None:
        points = real_array(data, "data")
        if points.ndim != 2:
            raise ValueError(f"data has the shape {points.shape}; give (n, m), with a point in each row")
        if metric not in (None, *_ON_UNIT_VECTORS):
            raise ValueError(f"metric = {metric!r} is unknown; use 'great_circle' or 'cosine', or give a query its p")
        if metric and boxsize is not None:
            raise ValueError(f"boxsize does not go with the metric {metric}")
        if sphere_radius is not None and metric != "great_circle":
            raise ValueError("sphere_radius goes only with the metric great_circle")
        self.leafsize = leafsize
        self._threads = thread_count(workers)
        kind: str = metric or "euclidean"
        parameters = [] if sphere_radius is None else [float(sphere_radius)]
        if boxsize is not None:
            kind, parameters = "periodic_box", [size or np.inf for size in floats(boxsize, "boxsize").ravel().tolist()]
        self._hold(self._build(points, kind, parameters, np.dtype(dtype).name, skip_missing))
        if metric:  # the index keeps only unit vectors
            self.data = _frozen(points.astype(np.float64))

    def _build(
        self, points: NDArray[Any], kind: str, parameters: list[float], scalar: str, skip_missing: bool
    ) -> _simd.Index:
        settings = {"metric": kind, "scalar": scalar, "threads": self._threads, "skip_missing": skip_missing}
        return _simd.Index.build(points, parameters, settings)

    def _hold(self, index: _simd.Index) -> None:
        self._first = index
        self._n, self._m, _ = index.shape()
        kind, parameters, _, self._skip_missing = index.settings()
        self._metric = kind if kind in _ON_UNIT_VECTORS else None
        p = parameters.pop(0) if kind == "minkowski" else {"manhattan": 1.0, "chebyshev": np.inf}.get(kind, 2.0)
        self._sizes = parameters if not self._metric and np.isfinite(parameters).any() else []
        self._by_norm = {p: index}

    def _index(self, p: float) -> _simd.Index:
        p = float(p)
        if p not in self._by_norm:
            if self._metric:
                raise ValueError(f"p = {p} does not go with the metric {self._metric}")
            if self._sizes and p == 2:
                kind, parameters = "periodic_box", self._sizes
            elif not self._sizes and p in _NORMS:
                kind, parameters = _NORMS[p], []
            else:
                kind, parameters = "minkowski", [p, *self._sizes]
            self._by_norm[p] = self._build(self._first.points(), kind, parameters, *self._first.settings()[2:])
        return self._by_norm[p]

    def _rows(self, x: ArrayLike) -> tuple[NDArray[Any], tuple[int, ...]]:
        rows, shape = super()._rows(x)
        if self.boxsize is not None:  # as in SciPy, queries may lie outside the box
            outside = ((rows < 0) | (rows > self.boxsize)) & (self.boxsize > 0) & np.isfinite(rows)
            if outside.any():
                rows = np.mod(rows, self.boxsize, out=rows.astype(np.float64), where=outside)
        return rows, shape

    @property
    def _nobody(self) -> int:
        return self._n

    @property
    def n(self) -> int:
        """The number of points."""
        return self._n

    @property
    def m(self) -> int:
        """The number of coordinates of a point."""
        return self._m

    @cached_property
    def data(self) -> Floats:
        """The points, which cannot be changed."""
        if self._metric:
            raise ValueError(
                f"a file of a {self._metric} tree has only unit vectors; for this, build it from its points"
            )
        return _frozen(self._first.points())

    @cached_property
    def boxsize(self) -> Floats | None:
        """The size of the periodic box along each axis, if there is one."""
        if not self._sizes:
            return None
        return _frozen(np.nan_to_num(np.broadcast_to(self._sizes, self.m), posinf=0))

    @property
    def mins(self) -> Floats:
        """The lowest coordinate along each axis."""
        return np.asarray(np.nanmin(self.data, axis=0) if self.n else np.zeros(self.m))

    @property
    def maxes(self) -> Floats:
        """The highest coordinate along each axis."""
        return np.asarray(np.nanmax(self.data, axis=0) if self.n else np.zeros(self.m))

    def query_ball_tree(self, other: KDTree, r: float, p: float = 2, eps: float = 0) -> list[list[int]]:
        """For each of its points, the indices of the other tree's points at a distance of at most `r`."""
        return list(self._partner(other).query_ball_point(self.data, float(r), p))

    def count_neighbors(
        self,
        other: KDTree,
        r: ArrayLike,
        p: float = 2,
        weights: ArrayLike | tuple[ArrayLike | None, ArrayLike | None] | None = None,
        cumulative: bool = True,
        workers: int | None = None,
    ) -> Any:
        """For one radius or several, how many pairs of a point from each tree lie at most that far apart.

        With `weights` for the two trees' points, a pair counts as the product of its two. If `cumulative` is False,
        the radii must rise, and a pair counts only for the first that reaches it.
        """
        index, radii, threads = self._partner(other)._index(p), floats(r, "r"), thread_count(workers)
        if radii.ndim > 1 or (not cumulative and (np.diff(radii.ravel()) < 0).any()):
            raise ValueError("r must be one radius or a list of them, which must rise unless the count is cumulative")
        if weights is not None and not isinstance(weights, tuple):
            if other is not self:
                raise ValueError("two trees need a tuple of weights, with an array or None for each")
            weights = (weights, weights)
        if weights is None or all(given is None for given in weights):
            counts: NDArray[Any] = index.count_pairs(self.data, radii.flatten(), threads)
        else:
            own, others = self._weights(weights[0]), other._weights(weights[1])
            rising = np.sort(radii.ravel())
            sums = np.zeros(len(rising))
            for i, j, distances in _pairs(index, self.data, radii.max(initial=0), threads):
                sums += np.bincount(np.searchsorted(rising, distances), own[i] * others[j], len(sums) + 1)[:-1]
            counts = np.cumsum(sums)[np.searchsorted(rising, radii.ravel())]
        if not cumulative:
            counts = np.diff(counts, prepend=0)
        return counts if radii.ndim else counts.item()

    def sparse_distance_matrix(
        self, other: KDTree, max_distance: float, p: float = 2, output_type: str = "dok_matrix"
    ) -> Any:
        """The distances, up to `max_distance`, from each of its points to each of the other tree's.

        `output_type` is "dict", "ndarray" (with the fields i, j and v), or one that needs SciPy: "dok_matrix",
        "coo_matrix", "dok_array" or "coo_array".
        """
        if output_type not in ("dict", "ndarray", "dok_matrix", "coo_matrix", "dok_array", "coo_array"):
            raise ValueError(
                f"output_type = {output_type!r} is unknown; use 'dok_matrix', 'coo_matrix', 'dict' or 'ndarray'"
            )
        distances, j, offsets = self._partner(other).query_radius(self.data, max_distance, p)
        i = rows_of(offsets)
        if output_type.startswith(("dict", "dok")):
            require_memory(220.0 * len(i), f"a dictionary of {len(i)} pairs, unlike output_type='coo_matrix',")
        if output_type == "dict":
            return {(a, b): v for a, b, v in zip(i.data, j.data, distances.data, strict=True)}
        if output_type == "ndarray":
            return np.asarray(np.rec.fromarrays([i, j, distances], [("i", np.intp), ("j", np.intp), ("v", float)]))
        from scipy import sparse

        coordinates = sparse.coo_matrix if output_type.endswith("matrix") else sparse.coo_array
        return coordinates((distances, (i, j)), shape=(self.n, other.n)).asformat(output_type[:3])

    def _partner(self, other: KDTree) -> KDTree:
        if not isinstance(other, KDTree):
            raise TypeError(f"other is a {type(other).__module__}.{type(other).__name__}; give a starling.KDTree")
        if other.m != self.m:
            raise ValueError(f"one tree's points have {self.m} coordinates, and the other's {other.m}")
        if self._measure() != other._measure():
            raise ValueError("the two trees differ in their boxsize or metric; build both alike")
        return other

    def _measure(self) -> object:
        if self._metric:
            return self._first.settings()[:2]
        return None if self.boxsize is None else self.boxsize.tolist()

    def _weights(self, given: ArrayLike | None) -> Floats:
        weights = np.ones(self.n) if given is None else floats(given, "weights")
        if weights.shape != (self.n,):
            raise ValueError(f"the weights have the shape {weights.shape}; give one for each of the {self.n} points")
        return weights

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a tree file, which `open`, C++ and `starling knn` read."""
        self._first.save(path)

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """Maps a tree file into memory. The file must not be changed in place meanwhile."""
        tree = cls.__new__(cls)
        tree.leafsize, tree._threads = 10, 0
        tree._hold(_simd.Index.open(path))
        return tree

    def __getstate__(self) -> dict[str, Any]:
        points = self.data if self._metric else self._first.points()
        return {"points": points, "settings": self._first.settings(), "leafsize": self.leafsize}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.leafsize, self._threads = state["leafsize"], 0
        self._hold(self._build(real_array(state["points"], "data"), *state["settings"]))
        if self._metric:
            self.data = _frozen(state["points"])

    def __repr__(self) -> str:
        return f"<starling.KDTree of {self.n} points with {self.m} coordinates>"


def _frozen(array: Floats) -> Floats:
    array.flags.writeable = False
    return array


def _pairs(
    index: _simd.Index, queries: Floats, radius: float, threads: int
) -> Iterator[tuple[Indices, Indices, Floats]]:
    """The pairs of a query and a point within the radius, and their distances, a few million at a time."""
    before = np.cumsum(index.count_within(queries, float(radius), threads))
    starts = np.unique(before // 2_000_000, return_index=True)[1]
    for first, block in zip(starts, np.split(queries, starts[1:]), strict=False):
        distances, points, offsets = index.within(block, float(radius), ALL, threads)
        yield first + rows_of(offsets), points, distances
