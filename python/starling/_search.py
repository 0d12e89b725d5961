from dataclasses import dataclass
from typing import Any, Self, Unpack, cast

import numpy as np
from numpy.typing import NDArray

from . import _asyncopt
from ._arrays import whole_number
from ._fitness import FitnessError, describe
from ._options import SearchOptions, policies_of, require_known
from ._outcomes import Failure, outcome_of
from ._problem import problem_of
from ._results import Fit, Solution, solution_of
from ._spaces import Bounds, Box


@dataclass(frozen=True, eq=False)
class Job:
    """One evaluation to make."""

    id: int
    x: NDArray[np.float64]
    parameters: dict[str, Any]
    """The same point by name; empty if the parameters have none."""
    seed: int
    """For the fitness's own random numbers."""
    delay: float
    """Seconds to wait first, which is 0 unless the fitness has been failing."""


class Search:
    """An optimisation for your own loop: ask for jobs, and tell their results in any order, late, twice or never.

    Some jobs repeat the best point; evaluate them like any other. The options are those of `minimize` that concern no
    worker, callback or clock. Without `max_evaluations` there is no budget. With a journal, a new Search goes on where
    the last one stopped, once that is closed; in a notebook, `close` it before you run its cell again.
    """

    def __init__(self, space: Bounds, *, maximize: bool = False, **options: Unpack[SearchOptions]) -> None:
        require_known(options, SearchOptions)
        self._box = Box(space)
        self._at_close: dict[str, Any] = {}
        settings = {**options, **policies_of(options), **problem_of(options, self._box), "maximize": maximize}
        self._held = _asyncopt.Search(self._box.fields, settings)
        for start in settings["starts"]:
            self._held.suggest(start)

    def ask(self, worker: int | None = None) -> Job:
        """The next job, at once, and past the budget too. Number your workers, so that a broken one is told apart."""
        job = self._ask(worker, always=True)
        assert job is not None
        return job

    def try_ask(self, worker: int | None = None) -> Job | None:
        """As `ask`, but None when the search is done, or the open jobs would use up its budget."""
        return self._ask(worker, always=False)

    def _ask(self, worker: int | None, *, always: bool) -> Job | None:
        if (fields := self._held.ask(_worker_id(worker), always)) is None:
            return None
        number, x, seed, delay = fields
        return Job(number, x, self._box.parameters(x), seed, delay)

    def tell(self, job: Job | int, result: Any, worker: int | None = None) -> str:
        """Gives a job's result: what a fitness may return, or an exception. An array needs Residuals or Objectives.

        Returns "accepted", or why it was not: "repeated", "expired", "shut_out" or "self_check".
        """
        outcome = outcome_of(Failure(describe(result)) if isinstance(result, BaseException) else result)
        receipt = self._held.tell(_job_id(job), outcome, _worker_id(worker))
        if receipt == "unknown":
            raise ValueError(f"this search has handed out no job {_job_id(job)}")
        return receipt

    def abandon(self, job: Job | int) -> bool:
        """Gives a lost job up, which frees its share of the budget for `try_ask`. False if it is not open."""
        return self._held.abandon(_job_id(job))

    def suggest(self, point: Any) -> None:
        """Makes a point, as a list or by name, the next job."""
        self._held.suggest(self._box.coordinates(point))

    @property
    def best(self) -> Solution | None:
        """None until an evaluation has succeeded. A FitnessError if results contradict each other."""
        if self.reason == "inconsistent":
            raise FitnessError(self._read("explanation"))
        fields = self._read("best")
        return solution_of(fields, self._box) if fields else None

    @property
    def front(self) -> list[Solution]:
        """Of Objectives: the Pareto front so far."""
        return [solution_of(point, self._box) for point in self._read("front")]

    @property
    def fit(self) -> Fit | None:
        """Of Residuals, once the Jacobian at the best has been measured."""
        fields = self._read("fit")
        return Fit(**fields) if fields else None

    @property
    def done(self) -> bool:
        """Whether a stopping rule is met, and the best has been repeated."""
        return self.reason is not None

    @property
    def reason(self) -> str | None:
        """As in a Result, or "failures" if all have failed, or "inconsistent"."""
        return cast(str | None, self._read("reason"))

    @property
    def confirmed(self) -> bool:
        """Whether the search is done, and its best has held when it was evaluated again."""
        return bool(self._read("confirmed"))

    @property
    def evaluations(self) -> int:
        """The accepted results, with the failures."""
        return int(self._read("evaluations"))

    @property
    def failures(self) -> int:
        """The evaluations that failed."""
        return int(self._read("failures"))

    @property
    def in_flight(self) -> int:
        """The jobs that are open."""
        return int(self._read("in_flight"))

    def close(self) -> None:
        """Lets go of the journal. Leaving a `with` block does the same. Its best and counts can still be read."""
        names = ("best", "front", "fit", "reason", "explanation", "confirmed", "evaluations", "failures", "in_flight")
        self._at_close = {name: self._read(name) for name in names}
        self._held.close()

    def _read(self, name: str) -> Any:
        return self._at_close[name] if self._at_close else getattr(self._held, name)()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a Search cannot be pickled; give it a journal, and make it again on that file")


def _job_id(job: Job | int) -> int:
    number = job.id if isinstance(job, Job) else whole_number(job, "job")
    if not 0 <= number < 2**63:
        raise ValueError(f"this search has handed out no job {number}")
    return number


def _worker_id(worker: int | None) -> int:
    if worker is not None and not 0 <= whole_number(worker, "worker") < 2**63:
        raise ValueError(f"worker = {worker} is out of range; number the workers from 0")
    return -1 if worker is None else int(worker)
