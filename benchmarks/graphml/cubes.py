"""Time and memory of `starling segment` on synthetic cubes of the sizes that Meng and others used."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from datasets import Labels, draw_labels
from numpy.lib.format import open_memmap

FIXED = ["--spatial=4", "--landmarks=200", "--kernel=cosine", "--no-standardize", "--fixed-metric"]


def fields(rows: int, columns: int) -> Labels:
    row, column = np.ogrid[:rows, :columns]
    return np.asarray((row // 61 * 3 + column // 47) % 6 + 1, np.int32)


def plume(frames: int) -> Labels:
    """Sky, hills and ground, with a cloud of class 4 that drifts across them and grows."""
    frame, row, column = np.ogrid[:frames, :128, :320]
    cloud = np.hypot(row - 70, (column - 40 - 240 * frame / frames) / 2) < 10 + 20 * frame / frames
    return np.where(cloud, 4, 1 + (row > 40) + (row > 80 + 10 * np.sin(column / 30))).astype(np.int32)


def write_cube(path: Path, truth: Labels, bands: int) -> None:
    random = np.random.default_rng(1)
    materials = 2 + np.sin(np.linspace(random.uniform(0, 6, 7), random.uniform(6, 30, 7), bands).T)
    cube = open_memmap(path, "w+", np.float32, (*truth.shape, bands))
    for index, part in enumerate(truth):
        light = random.uniform(0.5, 1.5, (*part.shape, 1))
        cube[index] = light * materials[part] + random.normal(0, 0.3, (*part.shape, bands))
    cube.flush()


def run(program: str, folder: Path, flags: list[str]) -> tuple[float, float, str]:
    """The seconds, the peak memory in MB, and the accuracy."""
    command = ["/usr/bin/time", "-f", "%e %M", str(Path(program).resolve()), "segment", "cube.npy", *flags]
    command += ["--truth=truth.npy", "--out=out.npy", "--png=out.png", "--quiet"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    seconds, kilobytes = done.stderr.split()[-2:]
    return float(seconds), int(kilobytes) / 1000, done.stdout.split()[1]


def measure(folder: Path, truth: Labels, bands: int, earlier: list[str]) -> None:
    """An `earlier` program takes turns with this one, with its own defaults."""
    write_cube(folder / "cube.npy", truth, bands)
    np.save(folder / "truth.npy", truth)
    np.save(folder / "few.npy", draw_labels(truth, 60 / truth.size, 1))
    few = "--labels=few.npy"
    cases = {"labels": [few], "all choices fixed": [few, *FIXED], "no labels": [f"--classes={truth.max()}"]}
    for title, flags in cases.items():
        runs = [[run(sys.argv[1], folder, flags), *(run(p, folder, flags[:1]) for p in earlier)] for _ in range(3)]
        figures = ("{:.2f} s, {:.0f} MB, accuracy {}".format(*min(program)) for program in zip(*runs, strict=True))
        print(f"{' x '.join(map(str, (*truth.shape, bands))):22}{title:18}", "; earlier: ".join(figures), flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit("usage: cubes.py PROGRAM [EARLIER_PROGRAM]")
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), fields(1372, 1183), 148, sys.argv[2:])
        measure(Path(scratch), plume(10), 129, sys.argv[2:])
        measure(Path(scratch), fields(2600, 2600), 148, [])
