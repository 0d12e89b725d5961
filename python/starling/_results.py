from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ._extras import require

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
    audit: dict[str, int]
    improvements: list[tuple[int, float, float, float]] = field(repr=False)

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
        }
        return (
            f"value {self.value:g}{''.join(text for text, holds in remarks.items() if holds)}"
            f" at {self.parameters or self.x} after {self.evaluations} evaluations"
            f"{f' ({self.failures} failed)' if self.failures else ''}; stopped by: {self.reason}"
        )
