"""Draws the convergence curves in each CSV file of a folder as a PNG beside it."""

import csv
import math
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

Curve = list[tuple[float, float]]


def read_curves(path: Path) -> dict[str, dict[str, Curve]]:
    curves: dict[str, dict[str, Curve]] = defaultdict(lambda: defaultdict(list))
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            curves[row["problem"]][row["solver"]].append((float(row["evaluations"]), float(row["error"])))
    return curves


def draw(path: Path) -> Path:
    curves = read_curves(path)
    columns = 5
    rows = math.ceil(len(curves) / columns)
    figure = Figure(figsize=(2.8 * columns, 2.5 * rows + 0.7), layout="constrained")
    for index, (problem, solvers) in enumerate(curves.items(), start=1):
        axes = figure.add_subplot(rows, columns, index, title=problem)
        for solver, curve in solvers.items():
            drawn = [point for point in curve if point[1] < 1e30]
            if solver == "starling":
                axes.loglog(*zip(*drawn), label="Starling", color="black", linewidth=2.2, zorder=3)
            else:
                axes.loglog(*zip(*drawn), label=f"pagmo {solver}", linewidth=1)
        axes.minorticks_off()
    figure.supxlabel("evaluations")
    figure.supylabel("median error")
    figure.axes[0].legend(fontsize="x-small", loc="lower left")
    picture = path.with_suffix(".png")
    draft = path.with_suffix(".part")
    figure.savefig(draft, format="png", dpi=90)
    draft.replace(picture)
    return picture


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: plot.py FOLDER")
    for table in sorted(Path(sys.argv[1]).glob("*.csv")):
        print("drew", draw(table))
