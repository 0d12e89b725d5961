"""Search spaces, and their points as a fitness sees them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import floats


@dataclass(frozen=True)
class Real:
    """A parameter from `lower` to `upper`, both included. None is no bound, for a search with a start.

    With `log`, every decade gets the same attention. `decimals` or `significant_digits` rounds its values.
    """

    lower: float | None
    upper: float | None
    _: KW_ONLY
    log: bool = False
    decimals: int | None = None
    significant_digits: int | None = None


@dataclass(frozen=True)
class Integer:
    """A whole number from `lower` to `upper`, both included. None is no bound, for a search with a start."""

    lower: int | None
    upper: int | None
    _: KW_ONLY
    log: bool = False


@dataclass(frozen=True)
class Bits:
    """The space of all bit strings of one size. A fitness takes an array of bool."""

    size: int


Parameter: TypeAlias = Real | Integer | tuple[float | None, float | None] | float
Bounds: TypeAlias = Mapping[str, Parameter] | Any
"""A parameter for each name or each place, an array of pairs, or a `scipy.optimize.Bounds`."""


def _bounds(lower: float | None, upper: float | None) -> dict[str, Any]:
    return {"lower": -np.inf if lower is None else lower, "upper": np.inf if upper is None else upper}


def _fields(given: Any, label: str | int) -> dict[str, Any]:
    if isinstance(given, Real | Integer):
        return vars(given) | _bounds(given.lower, given.upper) | {"whole": isinstance(given, Integer)}
    named = isinstance(label, str)
    if named and isinstance(given, Number):
        return {"lower": given, "upper": given, "whole": isinstance(given, Integral)}
    # Under a name, a list is more likely meant as choices than as bounds.
    if isinstance(given, tuple if named else tuple | list | np.ndarray) and len(given) == 2:
        if not all(bound is None or isinstance(bound, Number) for bound in given):
            raise TypeError(f"parameter {label!r} has the bounds {given!r}; give two numbers, or None for no bound")
        return _bounds(given[0], given[1])
    remedy = "give a tuple (lower, upper), a Real or an Integer"
    if named:
        remedy += ". There are no choices from a list, and a constant that is no number goes in `args`"
    raise TypeError(f"parameter {label!r} is {given!r}; {remedy}")


class Box:
    """Bounds in the form that the bindings take."""

    def __init__(self, bounds: Bounds) -> None:
        self.names: list[str] = []
        if isinstance(bounds, Mapping):
            self.names = list(bounds)
            if not all(isinstance(name, str) and name for name in self.names):
                raise TypeError(f"the parameters' names are {self.names}; each must be a string, and not empty")
            self.fields = [_fields(given, name) | {"name": name} for name, given in bounds.items()]
        elif hasattr(bounds, "lb"):
            self.fields = [_fields(pair, i) for i, pair in enumerate(np.broadcast(bounds.lb, bounds.ub))]
        elif np.iterable(bounds) and not isinstance(bounds, set | str):
            self.fields = [_fields(given, i) for i, given in enumerate(bounds)]
        else:
            raise TypeError(f"the space is {bounds!r}; give a list of bounds, or a dictionary of them by name")
        self._whole = [fields["name"] for fields in self.fields if self.names and fields.get("whole")]

    def parameters(self, x: NDArray[Any]) -> dict[str, Any]:
        """A point by name; empty if there are no names, or no point."""
        values = dict(zip(self.names, x.tolist()))  # noqa: B905
        for name in self._whole if values else ():
            values[name] = int(values[name])
        return values

    def columns(self, rows: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Many points by name."""
        columns = zip(self.names, rows.T, strict=True)
        return {name: column.astype(np.int64) if name in self._whole else column for name, column in columns}

    def coordinates(self, point: Any) -> list[float]:
        """A user's point, which is a list or a dictionary. The latter may leave out a parameter that is fixed."""
        if isinstance(point, Mapping):
            given = {f["name"]: f["lower"] for f in self.fields if self.names and f["lower"] == f["upper"]} | dict(
                point
            )
            if set(given) != set(self.names):
                raise ValueError(f"the point has the parameters {list(point)}, but the space has {self.names}")
            point = [given[name] for name in self.names]
        array = floats(point, "the point")
        if array.ndim != 1:
            raise ValueError(
                f"the point has the shape {array.shape}; give a list of points, each with a number for every parameter"
            )
        return list(array.tolist())
