"""Users' arrays and thread counts, as the bindings take them."""

import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _asyncopt

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# The types that the bindings read in place.
POINT_TYPES = frozenset(map(np.dtype, ["float64", "float32", "int64"]))
FEATURE_TYPES = POINT_TYPES | frozenset(map(np.dtype, ["uint8", "int16", "uint16", "int32"]))


def real_array(given: ArrayLike, noun: str, types: Collection[np.dtype[Any]] = POINT_TYPES) -> NDArray[Any]:
    """`given` as an aligned array of one of `types`, with any strides. What is masked becomes NaN."""
    if hasattr(given, "tocsr"):
        raise TypeError(f"{noun} is a sparse matrix; pass its toarray()")
    array = np.asarray(given)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{noun} has the type {array.dtype}; give real numbers")
    if isinstance(given, np.ma.MaskedArray) and given.mask.any():
        return np.where(given.mask, np.nan, array.astype(np.result_type(array, np.float32)))
    if array.dtype in types and array.flags.aligned:
        return array
    if array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64) and array.itemsize == 8:
        return array.astype(np.int64)
    return array.astype(np.float32 if np.can_cast(array.dtype, np.float32) else np.float64)


def floats(given: ArrayLike, noun: str) -> Floats:
    return real_array(given, noun).astype(np.float64, copy=False)


def whole_number(given: Any, name: str) -> int:
    if isinstance(given, float) and given.is_integer():
        return int(given)
    try:
        return operator.index(given)
    except TypeError:
        raise TypeError(f"{name} = {given!r} is not a whole number") from None


def thread_count(given: int | None, name: str = "workers") -> int:
    """None and -1 are all cores, and -2 all but one, as in joblib. So is 0, as in the library."""
    count = -1 if given is None else whole_number(given, name)
    if count > 4096:
        raise ValueError(f"{name} = {count} is out of range; use 1 to 4096, or -1 for all cores")
    if count < -1:
        return max(1, _asyncopt.default_threads() + 1 + count)
    return max(count, 0)
