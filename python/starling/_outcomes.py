"""What a fitness may return, and its form for the bindings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _asyncopt
from ._arrays import floats


class BatchShapeError(ValueError):
    """It ends the run, since a batch whose size happened to fit would be given values that are not its points'."""


@dataclass(frozen=True)
class Constrained:
    """What a fitness returns under constraints: inequalities that hold at or below 0, and equalities that hold within
    `tolerance` of 0. The value may be residuals or objectives.

    Give them as smooth functions, always in the same order. From a vectorised fitness, the value and each constraint
    are arrays with an entry for each point.
    """

    value: Any
    inequalities: Sequence[ArrayLike] | NDArray[Any] = ()
    equalities: Sequence[ArrayLike] | NDArray[Any] = ()
    tolerance: float = _asyncopt.equality_tolerance


@dataclass(frozen=True)
class Residuals:
    """What `least_squares` takes any array for. A Search or a pool's worker has to say so."""

    values: ArrayLike


@dataclass(frozen=True)
class Objectives:
    """What `pareto` takes any array for. A Search or a pool's worker has to say so."""

    values: ArrayLike


class Extras:
    """Any result with named numbers, which are recorded but do not steer the search: `Extras(loss, accuracy=0.9)`."""

    def __init__(self, result: Any, /, **numbers: ArrayLike) -> None:
        self.result = result
        self.numbers = numbers


@dataclass(frozen=True)
class Failure:
    """What a fitness returns for a point that has no value. It may also raise an exception, or return NaN."""

    cause: str


class Parts(NamedTuple):
    value: float = np.nan
    residuals: list[float] | None = None
    objectives: list[float] | None = None
    inequalities: Sequence[float] = ()
    equalities: Sequence[float] = ()
    tolerance: float = _asyncopt.equality_tolerance
    extras: Sequence[tuple[str, float]] = ()


Outcome: TypeAlias = float | Parts | str
"""As the bindings take it. A text is the cause of a failure."""

ArrayKind: TypeAlias = type[Residuals] | type[Objectives] | None
"""What a bare array stands for."""


def _number(given: Any) -> float:
    if isinstance(given, np.ndarray) and given.size == 1:
        given = np.nan if np.ma.is_masked(given) else given.item()
    if not hasattr(given, "__float__") or isinstance(given, complex | np.complexfloating | np.ndarray):
        shown = f"an array of the shape {given.shape}" if isinstance(given, np.ndarray) else f"{given!r:.80}"
        raise TypeError(
            f"the fitness returned {shown}; it must return one real number, a Constrained or a Failure."
            " For several numbers there are least_squares and pareto"
        )
    return float(given)


def _flat(given: Any, noun: str) -> list[float]:
    parts = given if isinstance(given, list | tuple) else [given]
    if any(part is None for part in parts):
        raise TypeError(f"{noun} is None; give numbers")
    return [one for part in parts for one in floats(np.ma.filled(part, np.nan), noun).ravel().tolist()]


def outcome_of(told: object, kind: ArrayKind = None) -> Outcome:
    if isinstance(told, float) and kind is None:
        return told
    if isinstance(told, Failure):
        return str(told.cause)
    if isinstance(told, Residuals):
        return Parts(residuals=_flat(told.values, "a residual"))
    if isinstance(told, Objectives):
        return Parts(objectives=_flat(told.values, "an objective"))
    if not isinstance(told, Constrained | Extras):
        return _number(told) if kind is None else outcome_of(kind(told))  # type: ignore[arg-type]
    given = told.value if isinstance(told, Constrained) else told.result
    inner = given if isinstance(given, float) and np.isnan(given) else outcome_of(given, kind)
    if isinstance(inner, str):
        return inner
    parts = Parts(inner) if isinstance(inner, float) else inner
    if isinstance(told, Extras):
        return parts._replace(extras=[*parts.extras, *((name, _number(one)) for name, one in told.numbers.items())])
    return parts._replace(
        inequalities=_flat(told.inequalities, "a constraint"),
        equalities=_flat(told.equalities, "an equality"),
        tolerance=float(told.tolerance),
    )


def _rows(told: Any, points: int, kind: ArrayKind) -> list[Any]:
    """What a vectorised fitness has returned, as it would have for each point."""
    if isinstance(told, Residuals | Objectives):
        return [type(told)(row) for row in _rows(told.values, points, type(told))]
    if isinstance(told, Extras):
        columns = {name: _rows(column, points, None) for name, column in told.numbers.items()}
        results = enumerate(_rows(told.result, points, kind))
        return [Extras(one, **{name: column[i] for name, column in columns.items()}) for i, one in results]
    if isinstance(told, Constrained):
        g, h = ([_rows(column, points, None) for column in group] for group in (told.inequalities, told.equalities))
        values = enumerate(_rows(told.value, points, kind))
        return [
            replace(told, value=one, inequalities=[c[i] for c in g], equalities=[c[i] for c in h]) for i, one in values
        ]
    array = floats(told, "what the fitness returned")
    if array.shape[:1] != (points,) or (array.ndim != 2 if kind else array.size != points):
        raise BatchShapeError(f"the fitness returned the shape {array.shape} for {points} points, which are its rows")
    return list(array if kind else array.ravel().tolist())


def outcomes_of(told: Any, points: int, kind: ArrayKind) -> list[Outcome]:
    listed = isinstance(told, list if kind else list | tuple) and len(told) == points
    return [outcome_of(one, kind) for one in (told if listed else _rows(told, points, kind))]
