from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._extras import require
from ._spaces import Box

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False)
class Solution:
    """A point and what it scored."""

    x: NDArray[Any]
    parameters: dict[str, Any]
    """The same point by name; empty if the parameters have none."""
    value: float
    violation: float
    """Above 0 if the point does not meet the constraints."""
    samples: int
    """How many evaluations `value` is the mean of: 1, unless the fitness is noisy."""
    constraints: NDArray[Any]
    """The inequalities' values. This and the rest are what the fitness gave there, and may be empty."""
    equalities: NDArray[Any]
    residuals: NDArray[Any] = field(repr=False)
    objectives: NDArray[Any]
    extras: dict[str, float]


@dataclass(frozen=True, eq=False)
class Fit:
    """How well the data determine the parameters of a least-squares fit, from the Jacobian at the best point."""

    standard_errors: NDArray[Any]
    """In the order of `x`. Infinite if the residuals do not depend on that parameter apart from others; NaN for one
    that is fixed or discrete."""
    correlations: NDArray[Any]
    undetermined: list[str]
    """The parameters whose error is infinite, or over half of their range."""
    degrees_of_freedom: int
    converged: bool
    """Whether a further step would move less than one standard error."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What a callback is shown after each evaluation."""

    number: int
    worker: int
    x: NDArray[Any]
    parameters: dict[str, Any]
    value: float
    violation: float
    failure: str
    """The cause, or empty."""
    improved: bool
    """Whether `best` has changed."""
    best: Solution | None


@dataclass(frozen=True, eq=False)
class Result(Solution):
    """The best point of a run, and how the run went.

    Attributes
    ----------
    x, parameters, value
        The point as an array and by name, and its value. If the run was stopped before any success, they are empty.
    violation : float
        Above 0 if no point has met the constraints.
    samples : int
        How many evaluations `value` is the mean of: 1, unless the fitness is noisy.
    evaluations, failures, first_failure
        How many were made, how many of them failed, and the first cause.
    reason : str
        Why it ended: "budget", "target", "stall", "time", "requested", "exhausted", "outage" or "no_quorum".
    confirmed : bool
        Whether the best was evaluated again, and its value held.
    noisy, jitter
        Whether values vary, as declared or found; and the largest difference that was too small for that.
    excused, resumed : int
        The failures that cost no budget, and the evaluations that came from the journal.
    constraints, equalities, residuals, objectives, extras
        What the fitness gave at that point.
    at_bounds : list of str
        The parameters that lie on a bound.
    fit : Fit or None
        For residuals, if the run had the time and the budget to measure it.
    front : list of Solution
        For objectives.
    taken_up, left_out : int
        The results of `from_` that lie in the space, and outside it.
    audit : dict
        What a validator spent and found.
    improvements : list
        The rows of `history`.
    """

    evaluations: int
    failures: int
    first_failure: str
    reason: str
    seconds: float
    confirmed: bool
    noisy: bool
    jitter: float
    excused: int
    resumed: int
    at_bounds: list[str]
    fit: Fit | None
    front: list[Solution] = field(repr=False)
    taken_up: int
    left_out: int
    audit: dict[str, int]
    improvements: list[tuple[int, float, float, float]] = field(repr=False)

    @property
    def standard_errors(self) -> NDArray[Any]:
        """Those of `fit`; all NaN without one."""
        return self.fit.standard_errors if self.fit else np.full(len(self.x), np.nan)

    @property
    def history(self) -> "pandas.DataFrame":
        """The evaluations, seconds, value and violation each time the best changed. A journal has all evaluations."""
        require("pandas", "Result.history")
        import pandas

        return pandas.DataFrame(self.improvements, columns=["evaluations", "seconds", "value", "violation"])

    def __str__(self) -> str:
        remarks = {
            f" (mean of {self.samples})": self.samples > 1,
            " (unconfirmed)": self.samples > 0 and not self.confirmed,
            f" (infeasible by {self.violation:g})": self.violation > 0,
            " (not converged)": self.fit is not None and not self.fit.converged,
        }
        bounds = ", ".join(self.at_bounds)
        return (
            f"value {self.value:g}{''.join(text for text, holds in remarks.items() if holds)}"
            f" at {self.parameters or self.x}{f' +- {self.standard_errors}' if self.fit else ''}"
            f"{f' (at a bound: {bounds})' if bounds else ''} after {self.evaluations} evaluations"
            f"{f' ({self.failures} failed)' if self.failures else ''}; stopped by: {self.reason}"
        )


@dataclass(frozen=True, eq=False)
class Front:
    """The points that no other beats in every objective, in order of the first. It is empty if none was feasible."""

    x: NDArray[Any]
    """A row for each point."""
    values: NDArray[Any]
    """A row of objectives for each point."""
    parameters: list[dict[str, Any]] = field(repr=False)
    """The same points by name."""
    run: Result = field(repr=False)
    """How the run went. Its `front` has each point's constraints and extras."""

    def __len__(self) -> int:
        return len(self.x)

    def __str__(self) -> str:
        return f"a front of {len(self)} points after {self.run.evaluations} evaluations; stopped by: {self.run.reason}"


def solution_of(fields: dict[str, Any], box: Box) -> Solution:
    return Solution(parameters=box.parameters(fields["x"]), **fields)


def result_of(fields: dict[str, Any], box: Box) -> Result:
    fit, front = fields.pop("fit"), [solution_of(point, box) for point in fields.pop("front")]
    return Result(parameters=box.parameters(fields["x"]), fit=Fit(**fit) if fit else None, front=front, **fields)


def front_of(run: Result) -> Front:
    x = np.array([point.x for point in run.front]).reshape(len(run.front), len(run.x))
    values = np.array([point.objectives for point in run.front]) if run.front else np.empty((0, len(run.objectives)))
    return Front(x, values, [point.parameters for point in run.front], run)
