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
    """The best point of a run, and how the run went. If it was stopped before any success, `x` is empty."""

    evaluations: int
    failures: int
    first_failure: str
    reason: str
    """Why it ended: "budget", "target", "stall", "time", "requested", "exhausted", "outage" or "no_quorum"."""
    seconds: float
    confirmed: bool
    """Whether the best was evaluated again, and its value held."""
    noisy: bool
    jitter: float
    excused: int
    """Failures that cost no budget, and are not among the evaluations."""
    resumed: int
    """The evaluations that came from the journal."""
    audit: dict[str, int]
    """What a validator spent and found."""
    improvements: list[tuple[int, float, float, float]] = field(repr=False)
    """The rows of `history`."""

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
