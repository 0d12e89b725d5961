"""Search spaces, and their points as a fitness sees them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Integral, Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _asyncopt
from ._arrays import floats

Condition: TypeAlias = Mapping[str, Any] | None


@dataclass(frozen=True)
class Real:
    """A parameter from `lower` to `upper`, both included. None is no bound, for a search with a start.

    With `log`, every decade gets the same attention. `decimals` or `significant_digits` rounds its values, and `step`
    keeps them to a grid from `lower`. With `when={"kernel": ["rbf", "poly"]}` it is in the fitness's dictionary only
    while that Choice has one of those options.
    """

    lower: float | None
    upper: float | None
    _: KW_ONLY
    log: bool = False
    decimals: int | None = None
    significant_digits: int | None = None
    step: float | None = None
    when: Condition = None


@dataclass(frozen=True)
class Integer:
    """A whole number from `lower` to `upper`, both included. The other fields are as in a Real."""

    lower: int | None
    upper: int | None
    _: KW_ONLY
    log: bool = False
    step: int | None = None
    when: Condition = None


@dataclass(frozen=True)
class Choice:
    """One of some options, which have no order: names, numbers or any objects. The fitness gets the option itself.

    A journal knows each by its `__name__` or its `str`. To name them yourself, give a dictionary of options by name.
    `when` is as in a Real.
    """

    options: Iterable[Any] | Mapping[str, Any]
    _: KW_ONLY
    when: Condition = None

    def __post_init__(self) -> None:
        if isinstance(self.options, str | set | frozenset) or not np.iterable(self.options):
            raise TypeError(f"a Choice has the options {self.options!r}; give a list")
        if not isinstance(self.options, Mapping):
            object.__setattr__(self, "options", list(self.options))


@dataclass(frozen=True)
class Bits:
    """The space of all bit strings of one size. A fitness takes an array of bool."""

    size: int


Parameter: TypeAlias = Real | Integer | Choice | tuple[float | None, float | None] | float | str | None
Bounds: TypeAlias = Mapping[str, Parameter] | Any
"""A parameter for each name or each place, an array of pairs, or a `scipy.optimize.Bounds`."""


def _text(option: Any) -> str:
    return (
        option if isinstance(option, str) else re.sub(" at 0x[0-9a-f]+", "", str(getattr(option, "__name__", option)))
    )


def _named_options(choice: Choice) -> list[tuple[str, Any]]:
    pairs = choice.options.items() if isinstance(choice.options, Mapping) else ((one, one) for one in choice.options)
    return [(_text(name), option) for name, option in pairs]


def _bounds(lower: float | None, upper: float | None) -> dict[str, Any]:
    return {"lower": -np.inf if lower is None else lower, "upper": np.inf if upper is None else upper}


def _condition(when: Condition, label: str | int) -> dict[str, Any]:
    if when is None:
        return {}
    if not isinstance(when, Mapping) or len(when) != 1:
        raise TypeError(
            f"parameter {label!r} has when={when!r}; give one Choice and its options, as {{'kernel': ['rbf']}}"
        )
    ((choice, among),) = when.items()
    return {"choice": str(choice), "among": [_text(one) for one in (among if isinstance(among, list) else [among])]}


def _fields(given: Any, label: str | int) -> dict[str, Any]:
    named = isinstance(label, str)
    if isinstance(given, Choice):
        if not named and not all(isinstance(option, Number) for option in given.options):
            raise TypeError(f"parameter {label} is a Choice of more than numbers; give the space as a dictionary")
        return {"options": [text for text, _ in _named_options(given)]} | _condition(given.when, label)
    if isinstance(given, Real | Integer):
        whole = {"whole": isinstance(given, Integer)}
        return vars(given) | _bounds(given.lower, given.upper) | whole | _condition(given.when, label)
    if named and isinstance(given, Number):
        return {"lower": given, "upper": given, "whole": isinstance(given, Integral)}
    # Under a name, a list is more likely meant as choices than as bounds.
    if isinstance(given, tuple if named else tuple | list | np.ndarray) and len(given) == 2:
        if not all(bound is None or isinstance(bound, Number) for bound in given):
            raise TypeError(f"parameter {label!r} has the bounds {given!r}; give two numbers, or None for no bound")
        return _bounds(given[0], given[1])
    raise TypeError(f"parameter {label!r} is {given!r}; give a tuple (lower, upper), a Real, an Integer or a Choice")


class Box:
    """Bounds in the form that the bindings take."""

    def __init__(self, bounds: Bounds) -> None:
        self.names: list[str] = []
        self._options: dict[str, dict[float, tuple[str, Any]]] = {}
        if isinstance(bounds, Mapping):
            bounds = {
                name: Choice([one]) if isinstance(one, str | bool | None) else one for name, one in bounds.items()
            }
            self.names = list(bounds)
            if not all(isinstance(name, str) and name for name in self.names):
                raise TypeError(f"the parameters' names are {self.names}; each must be a string, and not empty")
            self.fields = [_fields(given, name) | {"name": name} for name, given in bounds.items()]
            for i, (name, given) in enumerate(bounds.items()):
                if isinstance(given, Choice):
                    self._options[name] = dict(zip(self._held.option_values(i), _named_options(given), strict=True))
        elif hasattr(bounds, "lb"):
            self.fields = [_fields(pair, i) for i, pair in enumerate(np.broadcast(bounds.lb, bounds.ub))]
        elif np.iterable(bounds) and not isinstance(bounds, set | str):
            self.fields = [_fields(given, i) for i, given in enumerate(bounds)]
        else:
            raise TypeError(f"the space is {bounds!r}; give a list of bounds, or a dictionary of them by name")
        self._whole = [fields["name"] for fields in self.fields if self.names and fields.get("whole")]

    @cached_property
    def _held(self) -> _asyncopt.Box:
        return _asyncopt.Box(self.fields)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_held"}

    def _inactive(self, point: list[float]) -> list[str]:
        return [self.names[i] for i in self._held.inactive(point)] if self._options else []

    def parameters(self, x: NDArray[Any]) -> dict[str, Any]:
        """A point by name, without the parameters that do not count; empty if there are no names, or no point."""
        values = dict(zip(self.names, x.tolist()))  # noqa: B905
        if not values:
            return values
        for name in self._whole:
            values[name] = int(values[name])
        for name, options in self._options.items():
            values[name] = options[values[name]][1]
        for name in self._inactive(x.tolist()) if self._options else ():
            del values[name]
        return values

    def columns(self, rows: NDArray[Any]) -> dict[str, Any]:
        """Many points by name, with a list for a Choice."""
        columns: dict[str, Any] = dict(zip(self.names, rows.T, strict=True))
        columns |= {name: columns[name].astype(np.int64) for name in self._whole}
        return columns | {name: [options[v][1] for v in columns[name]] for name, options in self._options.items()}

    def text_of(self, name: str, value: Any) -> str:
        """A parameter's value as a table has it."""
        own = (text for text, option in self._options.get(name, {}).values() if _text(option) == _text(value))
        return next(own, _text(value))

    def _number(self, name: str, value: Any) -> Any:
        if name not in self._options:
            return value
        for number, (text, option) in self._options[name].items():
            if text == self.text_of(name, value) or (isinstance(value, Number) and option == value):
                return number
        raise ValueError(f"{value!r} is no option of {name!r}")

    def coordinates(self, point: Any) -> list[float]:
        """A user's point, which is a list or a dictionary. The latter may leave out what is fixed or does not count."""
        if isinstance(point, Mapping):
            given = {name: self._number(name, value) for name, value in point.items()}
            free = {f["name"] for f in self.fields if self.names and f.get("lower", 0) != f.get("upper", 1)}
            free -= {name for name, options in self._options.items() if len(options) == 1}
            point = [given.get(name, f.get("lower", 0)) for name, f in zip(self.names, self.fields, strict=False)]
            if not free - set(self._inactive(point)) <= set(given) <= set(self.names):
                raise ValueError(f"the point has the parameters {list(given)}, but the space has {self.names}")
        array = floats(point, "the point")
        if array.ndim != 1:
            raise ValueError(
                f"the point has the shape {array.shape}; give a list of points, each with a number for every parameter"
            )
        return list(array.tolist())
