"""Journals as data frames, and the plot of a run."""

from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from . import _asyncopt
from ._extras import require
from ._results import Result

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


def read_journal(path: str | PathLike[str]) -> "pandas.DataFrame":
    """A row for each result in a journal, which a run may still be writing.

    The columns are job, worker, seconds, value, violation and failure, and then x_NAME for each parameter, or x for
    bits. A failure has its cause, and NaN as its value.
    """
    require("pandas", "read_journal")
    import pandas

    table = _asyncopt.tabulate_journal(path)
    columns = {
        "job": np.frombuffer(table["jobs"], np.int64),
        "worker": np.frombuffer(table["workers"], np.int64),
        "seconds": np.frombuffer(table["seconds"]),
        "value": np.frombuffer(table["values"]),
        "violation": np.frombuffer(table["violations"]),
        "failure": table["failures"],
    }
    if names := table["parameters"]:
        points = np.frombuffer(table["coordinates"]).reshape(-1, len(names))
        columns |= {f"x_{name}": column for name, column in zip(names, points.T, strict=True)}
    else:
        columns["x"] = table["genomes"]
    return pandas.DataFrame(columns)


def plot_convergence(run: Result | str | PathLike[str], ax: "Axes | None" = None, label: str | None = None) -> "Axes":
    """Draws the best feasible value against the evaluations, for a result or a journal, and returns the axes."""
    require("matplotlib", "plot_convergence")
    from matplotlib import pyplot

    rows, total = (
        (run.improvements, run.evaluations) if isinstance(run, Result) else _asyncopt.journal_improvements(run)
    )
    steps = [(evaluations, value) for evaluations, _, value, violation in rows if violation == 0]
    if not steps:
        raise ValueError("the run has found no feasible point, so there is nothing to draw")
    evaluations, values = np.array([*steps, (total, steps[-1][1])]).T
    axes = ax or pyplot.subplots()[1]
    axes.step(evaluations, values, where="post", label=label)
    axes.set(xlabel="evaluations", ylabel="best value")
    if 0 < 100 * values.min() < values.max():
        axes.set_yscale("log")
    return axes
