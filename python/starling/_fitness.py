"""A user's fitness, and what it is called with."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from . import _asyncopt
from ._outcomes import ArrayKind, Outcome, outcome_of, outcomes_of
from ._spaces import Box


class FitnessError(ValueError):
    """No evaluation succeeded, or results contradict each other."""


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


@dataclass
class Objective:
    """Calls a fitness with a point of the library's, or with rows of them. It is what other processes are sent."""

    fitness: Callable[..., Any]
    named: Box | None
    args: tuple[Any, ...]
    takes_context: bool
    kind: ArrayKind = None

    def __call__(self, x: NDArray[Any], job: _asyncopt.JobContext | Context) -> Outcome | list[Outcome]:
        args = (context_of(job), *self.args) if self.takes_context else self.args
        if x.ndim == 2:
            return outcomes_of(self.fitness(self.named.columns(x) if self.named else x, *args), len(x), self.kind)
        return outcome_of(self.fitness(self.named.parameters(x) if self.named else x, *args), self.kind)
