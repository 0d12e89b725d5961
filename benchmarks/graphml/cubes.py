"""Time and memory of `starling segment` on synthetic cubes of the sizes that Meng and others used."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from datasets import Labels, draw_labels
from numpy.lib.format import open_memmap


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


def measure(folder: Path, truth: Labels, bands: int) -> None:
    write_cube(folder / "cube.npy", truth, bands)
    np.save(folder / "truth.npy", truth)
    np.save(folder / "few.npy", draw_labels(truth.ravel(), 60 / truth.size, 1).reshape(truth.shape))
    for flags in (["--labels=few.npy"], ["--labels=few.npy", "--landmarks=200"], [f"--classes={truth.max()}"]):
        command = ["/usr/bin/time", "-f", "%e %M", str(Path(sys.argv[1]).resolve()), "segment", "cube.npy", *flags]
        command += ["--truth=truth.npy", "--out=out.npy", "--png=out.png", "--quiet"]
        runs = [subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True) for _ in range(3)]
        seconds = min(float(run.stderr.split()[-2]) for run in runs)
        floats = max(int(run.stderr.split()[-1]) for run in runs) * 1024 / 4 / truth.size
        print(
            f"{' x '.join(map(str, (*truth.shape, bands))):22}{' '.join(flags):34}",
            f"{seconds:6.2f} s, {seconds / truth.size * 1e6:5.2f} us a pixel,",
            f"input + {(floats - bands) / 200:.2f} N M floats,",
            f"accuracy {runs[0].stdout.split()[1]}",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: cubes.py PROGRAM")
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (343, 686, 1372):
            measure(Path(scratch), fields(rows, 1183), 148)
        for frames in (10, 40):
            measure(Path(scratch), plume(frames), 129)
