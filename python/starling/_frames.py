"""Journals as data frames, and the plots of a run."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _asyncopt
from ._extras import require
from ._results import Front, Result

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


def read_journal(path: str | PathLike[str]) -> "pandas.DataFrame":
    """A row for each result in a journal, which a run may still be writing.

    The columns are job, worker, seconds, value, violation and failure; x_NAME for each parameter, or x for bits; and
    any objective_N, constraint_N, equality_N and extra_NAME. A failure has its cause, and NaN as its value.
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
    if table["seconded"] is not None:
        columns["seconded"] = table["seconded"]
    if table["front"]:
        columns["on_front"] = np.isin(np.arange(len(table["failures"])), table["front"])
    if not table["parameters"]:
        columns["x"] = table["genomes"]
    for group in ("parameters", "objectives", "constraints", "extras"):
        for name, data, labels, whole in table[group]:
            numbers: NDArray[Any] = np.frombuffer(data)
            if whole and not np.isnan(numbers).any():
                numbers = numbers.astype(np.int64)
            column = [None if np.isnan(place) else labels[int(place)] for place in numbers] if labels else numbers
            columns[f"x_{name}" if group == "parameters" else name] = column
    return pandas.DataFrame(columns)


def importance(journal: str | PathLike[str]) -> dict[str, float]:
    """Each parameter's share of how the value varies over the ranges that were tried; empty for under 10 results."""
    return _asyncopt.parameter_importance(journal)


def write_report(journal: str | PathLike[str], page: str | PathLike[str]) -> None:
    """Writes the HTML page of `starling report --html`."""
    if Path(page).suffix.lower() != ".html":
        raise ValueError(f"{page}: the page needs a name that ends in .html")
    Path(page).write_text(_asyncopt.html_report(journal), encoding="utf-8")


def plot_front(front: Front, ax: "Axes | None" = None, label: str | None = None) -> "Axes":
    """Draws the second objective against the first, coloured by a third, and returns the axes."""
    require("matplotlib", "plot_front")
    from matplotlib import pyplot

    if len(front) == 0 or front.values.shape[1] < 2:
        raise ValueError("the front has no points with two objectives, so there is nothing to draw")
    axes = ax or pyplot.subplots()[1]
    first, second, *others = front.values.T
    dots = axes.scatter(first, second, s=12, c=others[0] if others else None, label=label)
    axes.set(xlabel="objective 1", ylabel="objective 2")
    if others:
        axes.figure.colorbar(dots, ax=axes, label="objective 3")
    return axes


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
