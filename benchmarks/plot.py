"""Draws each CSV file of a folder as a PNG beside it. Its columns are the panel, the series, x and y.

Where x is named "cell", each series is a row of an image.
"""

import csv
import math
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Panel = dict[str, list[tuple[str, float]]]


def read_panels(path: Path) -> tuple[list[str], dict[str, Panel]]:
    panels: dict[str, Panel] = defaultdict(lambda: defaultdict(list))
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    for panel, series, x, y in rows:
        panels[panel][series].append((x, float(y)))
    return header, panels


def colour(series: str) -> str | None:
    return "black" if series == "Starling" else None


def draw_curves(axes: Axes, panel: Panel) -> None:
    for series, points in panel.items():
        drawn = [(float(x), y) for x, y in points if y < 1e30]
        if not drawn:
            drawn = [(math.nan, math.nan)]
        ours = series == "Starling"
        style = "o" if len(drawn) == 1 else "-"
        axes.loglog(*zip(*drawn), style, label=series, color=colour(series), lw=2.2 if ours else 1, zorder=2 + ours)
    ticks = sorted({float(x) for points in panel.values() for x, _ in points})
    if ticks[0] == 0 or (len(ticks) <= 8 and ticks[-1] == 100):
        axes.set_xscale("linear")
    if len(ticks) <= 8:
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    heights = [y for points in panel.values() for _, y in points if y < 1e30]
    if len(ticks) <= 8 and (min(heights) <= 0 or max(heights) < 20 * min(heights)):
        axes.set_yscale("linear")
        axes.set_ylim(bottom=0)
    axes.minorticks_off()


def draw_bars(axes: Axes, panel: Panel) -> None:
    groups = list(dict.fromkeys(x for points in panel.values() for x, _ in points))
    width = 0.8 / len(panel)
    for index, (series, points) in enumerate(panel.items()):
        places = [groups.index(x) - 0.4 + width * (index + 0.5) for x, _ in points]
        bars = axes.bar(places, [y for _, y in points], width, label=series, color=colour(series))
        axes.bar_label(bars, [f"{y:.3g}" if y < 999 else f"{y:.0f}" for _, y in points], fontsize="xx-small")
    axes.set_xticks(range(len(groups)), groups, fontsize="small")


def draw_image(axes: Axes, panel: Panel) -> None:
    axes.imshow([[y for _, y in row] for row in panel.values()], cmap="gray_r", vmin=0, vmax=32, aspect="auto")
    axes.set(xticks=[], yticks=[])


def draw(path: Path) -> Path:
    header, panels = read_panels(path)
    images = header[2] == "cell"
    columns = 3 if len(panels) % 3 == 0 else min(len(panels), 10 if images else 5)
    rows = math.ceil(len(panels) / columns)
    width, height = (1.1, 1.3) if columns > 5 else (2.8 if columns > 3 else 4.4, 2.5)
    figure = Figure(figsize=(width * columns, height * rows + 0.7), layout="constrained")
    for index, (title, panel) in enumerate(panels.items(), start=1):
        numeric = all(x.replace(".", "").isdigit() or "e+" in x for points in panel.values() for x, _ in points)
        method = draw_image if images else draw_curves if numeric else draw_bars
        method(figure.add_subplot(rows, columns, index, title=title), panel)
    figure.supxlabel(header[3] if images else header[2])
    if not images:
        figure.supylabel(header[3])
        figure.axes[0].legend(fontsize="x-small")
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
