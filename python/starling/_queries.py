"""The queries that KDTree and DynamicIndex share, in SciPy's shapes and conventions."""

from __future__ import annotations  # so that help() does not spell ArrayLike out

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _simd
from ._arrays import Floats, Indices, floats, real_array, thread_count, whole_number
from ._asyncopt import require_memory

ALL = np.iinfo(np.intp).max  # in the place of k


def rows_of(offsets: Indices) -> Indices:
    """The number of the list that each entry is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def _ranks(k: int | Sequence[int]) -> tuple[int, Indices | None]:
    """The most neighbours that are needed, and the columns to pick from them if k is a list."""
    single = isinstance(k, int) or np.ndim(k) == 0
    ranks = [whole_number(rank, "k") for rank in ([k] if single else np.ravel(k).tolist())]
    if not ranks or min(ranks) < 1 or max(ranks) > 4_000_000_000:
        raise ValueError(f"k = {k!r} is out of range; use 1 to 4 billion")
    return max(ranks), None if single else np.array(ranks) - 1


class Queries(ABC):
    _skip_missing: bool

    @abstractmethod
    def _index(self, p: float) -> _simd.Queries:
        """The index that measures by this p-norm."""

    @property
    @abstractmethod
    def _nobody(self) -> int:
        """The index of a neighbour that does not exist."""

    @property
    @abstractmethod
    def m(self) -> int:
        """The number of coordinates of a point."""

    def _rows(self, x: ArrayLike) -> tuple[NDArray[Any], tuple[int, ...]]:
        """The queries as a matrix, and the shape that they came in."""
        array = real_array(x, "x")
        if array.ndim == 0 and self.m == 1:
            array = array.reshape(1)
        if array.ndim == 0 or (self.m and array.shape[-1] != self.m):
            raise ValueError(f"x has the shape {array.shape}, but its last axis must have the points' length {self.m}")
        return array if array.ndim == 2 else array.reshape(-1, array.shape[-1]), array.shape[:-1]

    def query(
        self,
        x: ArrayLike,
        k: int | Sequence[int] = 1,
        eps: float = 0,
        p: float = 2,
        distance_upper_bound: float = np.inf,
        workers: int | None = None,
    ) -> tuple[Any, Any]:
        """The distances and indices of the nearest points, nearest first; in a tie the lower index is.

        Parameters
        ----------
        x : array of shape (..., m)
        k : int or list of int
            How many, or which, counting from 1. The results have the shape (..., k), but (...) for k = 1.
        eps : float
            Ignored: answers are always exact.
        p : float
            The norm, from 1 to infinity.
        distance_upper_bound : float
            Only points nearer than this count. One that is lacking has the distance infinity, and the index `n`
            in a KDTree or -1 in a DynamicIndex.
        workers : int
            Threads; all cores by default.
        """
        rows, shape = self._rows(x)
        most, picked = _ranks(k)
        distances, indices = self._nearest(rows, most, p, distance_upper_bound, thread_count(workers))
        if picked is not None:
            distances, indices = distances[:, picked], indices[:, picked]
        if picked is not None or most > 1:
            shape += distances.shape[1:]
        if not shape:
            return distances.item(), indices.item()
        return distances.reshape(shape), indices.reshape(shape)

    def query_others(self, k: int = 1, p: float = 2, workers: int | None = None) -> tuple[Floats, Indices]:
        """As `query`, for each of its own points among the others. The results always have k columns."""
        return self._nearest(None, _ranks(whole_number(k, "k"))[0], p, np.inf, thread_count(workers))

    def _nearest(
        self, rows: NDArray[Any] | None, k: int, p: float, bound: float, threads: int
    ) -> tuple[Floats, Indices]:
        if not bound >= 0:
            raise ValueError(f"distance_upper_bound = {bound} is out of range; use 0 or more")
        index = self._index(p)
        require_memory(17.0 * k * (index.shape()[0] if rows is None else len(rows)), f"{k} neighbours for each query")
        if bound == np.inf:
            distances, indices = index.nearest(rows, k, threads)
            if distances.shape[1] == k and not self._skip_missing:
                return distances, indices
            found = (np.arange(k) < indices.shape[1]) & (indices[:, :1] >= 0).any(axis=1, keepdims=True)
            distances, indices = distances[indices >= 0], indices[indices >= 0]
        else:
            distances, indices, offsets = index.within(rows, float(bound), k, threads)
            found = np.arange(k) < np.diff(offsets)[:, None]
            on_rim = distances >= bound
            distances[on_rim], indices[on_rim] = np.inf, self._nobody
        all_distances, all_indices = np.full(found.shape, np.inf), np.full(found.shape, self._nobody)
        all_distances[found], all_indices[found] = distances, indices
        return all_distances, all_indices

    def query_ball_point(
        self,
        x: ArrayLike,
        r: ArrayLike,
        p: float = 2,
        eps: float = 0,
        workers: int | None = None,
        return_sorted: bool | None = None,
        return_length: bool = False,
    ) -> Any:
        """The indices of the points at a distance of at most `r`: a list for one query, or an array of lists.

        `r` is one radius, or one for each query. The lists are sorted by index, or by distance if `return_sorted` is
        False. With `return_length`, only their lengths are found. `query_radius` is quicker, since it makes no lists.
        """
        rows, shape = self._rows(x)
        if return_length:
            return self._index(p).count_within(rows, _radii(r, shape), thread_count(workers)).reshape(shape)[()]
        _, indices, offsets = self._index(p).within(rows, _radii(r, shape), ALL, thread_count(workers))
        require_memory(56.0 * len(indices), f"lists of {len(indices)} neighbours, unlike the arrays of query_radius,")
        lists = np.empty(len(rows), object)
        for row, (begin, end) in enumerate(pairwise(offsets.tolist())):
            one = indices[begin:end]
            if return_sorted is None or return_sorted:
                one.sort()
            lists[row] = one.tolist()
        return lists.reshape(shape)[()]

    def query_radius(
        self, x: ArrayLike, r: ArrayLike, p: float = 2, workers: int | None = None
    ) -> tuple[Floats, Indices, Indices]:
        """The distances, indices and offsets of the points at a distance of at most `r`.

        Those of query i lie from `offsets[i]` up to `offsets[i + 1]`, nearest first, as in a CSR matrix.
        """
        rows, shape = self._rows(x)
        return self._index(p).within(rows, _radii(r, shape), ALL, thread_count(workers))

    def query_pairs(
        self,
        r: float,
        p: float = 2,
        eps: float = 0,
        output_type: Literal["set", "ndarray"] = "set",
        workers: int | None = None,
    ) -> Any:
        """The pairs (i, j), with i < j, of its own points that lie at most `r` apart."""
        if output_type not in ("set", "ndarray"):
            raise ValueError(f"output_type = {output_type!r} is unknown; use 'set' or 'ndarray'")
        first, second = self._index(p).pairs_within(float(r), thread_count(workers))
        if output_type == "ndarray":
            return np.column_stack([first, second])
        require_memory(170.0 * len(first), f"a set of {len(first)} pairs, unlike output_type='ndarray',")
        return {pair for pair in zip(first.data, second.data, strict=True)}  # set() would not look for Ctrl-C

    def friends_of_friends(self, r: float, p: float = 2, workers: int | None = None) -> Indices:
        """The group of each point, where any two at most `r` apart are linked. Groups count from 0."""
        return self._index(p).friends_of_friends(float(r), thread_count(workers))


def _radii(r: ArrayLike, shape: tuple[int, ...]) -> float | Floats:
    radii = floats(r, "r")
    if radii.ndim == 0:
        return float(radii)
    try:
        return np.broadcast_to(radii, shape).flatten()
    except ValueError:
        raise ValueError(f"r has the shape {radii.shape}; give one radius, or the queries' shape {shape}") from None
