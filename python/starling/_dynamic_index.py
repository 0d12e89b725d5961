from __future__ import annotations  # so that help() does not spell ArrayLike out

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _simd
from ._arrays import Floats, Indices, floats, real_array, thread_count
from ._queries import Queries


class DynamicIndex(Queries):
    """A Euclidean kd-tree that gains and loses points, with the queries of KDTree.

    Each point has an id, which counts on from 0 and is never used again. Queries give ids as their indices, and -1 for
    a neighbour that is lacking. A change that raises an error has changed nothing.

    Parameters
    ----------
    data : array of shape (n, m)
        The first points, if any.
    skip_missing, workers
        As for KDTree.
    """

    def __init__(
        self, data: ArrayLike | None = None, *, skip_missing: bool = False, workers: int | None = None
    ) -> None:
        self._skip_missing = bool(skip_missing)
        self._workers = workers
        self._held = _simd.DynamicIndex(thread_count(workers), self._skip_missing)
        if data is not None:
            self.insert(data)

    def _index(self, p: float) -> _simd.DynamicIndex:
        if p != 2:
            raise ValueError(f"p = {p}, but a DynamicIndex is Euclidean; use a KDTree")
        return self._held

    @property
    def _nobody(self) -> int:
        return -1

    @property
    def m(self) -> int:
        """The number of coordinates of a point; 0 before the first insertion."""
        return self._held.shape()[1]

    @property
    def ids(self) -> Indices:
        """The ids of its points, in rising order."""
        return self._held.ids()

    @property
    def data(self) -> Floats:
        """A copy of its points, with a row for each of `ids`."""
        return self._held.points()

    def insert(self, points: ArrayLike) -> Indices:
        """Adds points of the shape (n, m), or one of the shape (m,), and returns their ids."""
        rows = np.atleast_2d(real_array(points, "points"))
        if rows.ndim != 2:
            raise ValueError(f"the points have the shape {rows.shape}; give (n, m), with a point in each row")
        return self._held.insert(rows) + np.arange(len(rows))

    def erase(self, ids: ArrayLike) -> None:
        """Removes points. An id that is unknown, gone or given twice is a ValueError."""
        array = np.asarray(ids)
        if array.size and array.dtype.kind not in "iu":
            raise TypeError(f"the ids have the type {array.dtype}; give whole numbers, such as index.ids[mask]")
        self._held.erase(array.astype(np.intp).ravel())

    def erase_inside(self, lower: ArrayLike, upper: ArrayLike) -> Indices:
        """Removes the points in the box between two corners, faces included, and returns their ids."""
        return self._held.erase_box(floats(lower, "lower").flatten(), floats(upper, "upper").flatten(), True)

    def erase_outside(self, lower: ArrayLike, upper: ArrayLike) -> Indices:
        """Removes the points outside the box between two corners, and returns their ids."""
        return self._held.erase_box(floats(lower, "lower").flatten(), floats(upper, "upper").flatten(), False)

    def __len__(self) -> int:
        return self._held.shape()[0]

    def __contains__(self, id: object) -> bool:
        return isinstance(id, int | np.integer) and 0 <= int(id) < 2**63 and self._held.contains(int(id))

    def __getstate__(self) -> dict[str, Any]:
        options = {"skip_missing": self._skip_missing, "workers": self._workers}
        return {"options": options, "contents": self._held.contents()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        DynamicIndex.__init__(self, **state["options"])
        self._held.restore(*state["contents"])

    def __repr__(self) -> str:
        return f"<starling.DynamicIndex of {len(self)} points with {self.m} coordinates>"
