"""A user's fitness, and what it may return."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _asyncopt
from ._arrays import floats
from ._spaces import Box

Outcome: TypeAlias = float | tuple[float, list[float]] | str
"""As the bindings take it: a value, a value with its constraints, or the cause of a failure."""


class FitnessError(ValueError):
    """No evaluation succeeded, or results contradict each other."""


class BatchShapeError(ValueError):
    """It ends the run, since a batch whose size happened to fit would be given values that are not its points'."""


@dataclass(frozen=True)
class Constrained:
    """What a fitness returns under constraints, each of which holds where it is at most 0.

    Give them as smooth functions, always in the same order. From a vectorised fitness, the value and each constraint
    are arrays with an entry for each point.
    """

    value: ArrayLike
    inequalities: Sequence[ArrayLike] | NDArray[Any] = ()


@dataclass(frozen=True)
class Failure:
    """What a fitness returns for a point that has no value. It may also raise an exception, or return NaN."""

    cause: str


@dataclass(frozen=True)
class Context:
    """The second argument of a fitness, with `context=True`."""

    job_id: int
    seed: int
    """For the fitness's own random numbers. It differs between jobs, and follows from the run's seed."""
    worker: int
    cell: int
    """Of a cellular population, or the island."""
    generation: int
    _stop: Callable[[], bool] = field(default=lambda: False, repr=False, compare=False)

    @property
    def stop_requested(self) -> bool:
        """Whether the result is no longer wanted. To give up, raise an exception. In another process it stays False."""
        return self._stop()

    def __reduce__(self) -> tuple[Any, ...]:
        return Context, (self.job_id, self.seed, self.worker, self.cell, self.generation)


def context_of(job: _asyncopt.JobContext | Context) -> Context:
    if isinstance(job, Context):
        return job
    return Context(job.job_id, job.seed, job.worker, job.cell, job.generation, job.stop_requested)


def describe(error: BaseException) -> str:
    return traceback.format_exception_only(error)[0].strip() if not isinstance(error, SyntaxError) else repr(error)


def _number(given: Any) -> float:
    if isinstance(given, np.ndarray) and given.size == 1:
        given = np.nan if np.ma.is_masked(given) else given.item()
    if not hasattr(given, "__float__") or isinstance(given, complex | np.complexfloating | np.ndarray):
        shown = f"an array of the shape {given.shape}" if isinstance(given, np.ndarray) else f"{given!r:.80}"
        raise TypeError(f"the fitness returned {shown}; it must return one real number, a Constrained or a Failure")
    return float(given)


def outcome_of(told: object) -> Outcome:
    if isinstance(told, float):
        return told
    if isinstance(told, Constrained):
        parts: Any = told.inequalities if isinstance(told.inequalities, list | tuple) else [told.inequalities]
        return _number(told.value), [g for part in parts for g in floats(part, "a constraint").ravel().tolist()]
    return str(told.cause) if isinstance(told, Failure) else _number(told)


def _outcomes_of(told: Any, points: int) -> list[Outcome]:
    if isinstance(told, list | tuple) and len(told) == points:
        return [outcome_of(one) for one in told]
    columns = [told.value, *told.inequalities] if isinstance(told, Constrained) else [told]
    arrays = [floats(column, "what the fitness returned") for column in columns]
    for array in arrays:
        if array.shape not in ((points,), (points, 1)):
            raise BatchShapeError(
                f"the fitness returned the shape {array.shape} for {points} points, which are its rows"
            )
    return [(value, constraints) for value, *constraints in np.column_stack(arrays).tolist()]


@dataclass
class Objective:
    """Calls a fitness with a point of the library's, or with rows of them. It is what other processes are sent."""

    fitness: Callable[..., Any]
    named: Box | None
    args: tuple[Any, ...]
    takes_context: bool

    def __call__(self, x: NDArray[Any], job: _asyncopt.JobContext | Context) -> Outcome | list[Outcome]:
        args = (context_of(job), *self.args) if self.takes_context else self.args
        if x.ndim == 2:
            return _outcomes_of(self.fitness(self.named.columns(x) if self.named else x, *args), len(x))
        return outcome_of(self.fitness(self.named.parameters(x) if self.named else x, *args))
