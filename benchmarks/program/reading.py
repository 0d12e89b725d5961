"""How long the program takes to read 1 GB of GeoTIFF or LAS, beside rasterio and laspy: reading.py STARLING.

The program is timed as a whole process, on a job that it can refuse only once it has read every number. The peers
are timed within Python, after their imports. All files are in the page cache, and each time is the least of five.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import laspy
import numpy as np
import rasterio

SCENES: dict[str, tuple[int, Mapping[str, object]]] = {
    "6 bands, striped": (6, {}),
    "6 bands, tiled, deflate": (6, {"tiled": True, "compress": "deflate", "zlevel": 1}),
    "200 bands, band after band": (200, {"interleave": "band"}),
}


def least_time(job: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def write_scene(path: Path, bands: int, options: Mapping[str, object]) -> None:
    """1 GB of 16-bit numbers, whose first pixel has no data."""
    side = int((5e8 / bands) ** 0.5)
    values = np.random.default_rng(1).integers(7000, 11000, (bands, side, side), np.uint16)
    values[:, 0, 0] = 0
    place = {"crs": "EPSG:32617", "transform": rasterio.transform.from_origin(5e5, 4e6, 30, 30)}
    with rasterio.open(path, "w", "GTiff", side, side, bands, dtype="uint16", nodata=0, **place, **options) as file:
        file.write(values)


def write_cloud(path: Path) -> None:
    cloud = laspy.LasData(laspy.LasHeader(version="1.4", point_format=6))
    cloud.X, cloud.Y, cloud.Z = np.random.default_rng(1).integers(0, 10**6, (3, 10**9 // 30), np.int32)
    cloud.write(path)


def read_scene(path: Path) -> object:
    with rasterio.open(path) as file:
        return file.read()


def read_cloud(path: Path) -> object:
    return laspy.read(path).xyz


def compare(name: str, command: list[str], refusal: str, peer: Callable[[], object]) -> None:
    def run(threads: int) -> None:
        errors = subprocess.run([*command, "--quiet", f"--threads={threads}"], capture_output=True, text=True).stderr
        if refusal not in errors:
            raise RuntimeError(errors)

    theirs, ours, alone = least_time(peer), least_time(partial(run, 0)), least_time(partial(run, 1))
    print(
        f"{name}: peer {theirs:.2f} s; {ours / theirs:.2f} of that, and {alone / theirs:.2f} on one thread", flush=True
    )


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        data, labels = Path(name, "data"), Path(name, "labels.csv")
        labels.write_text("row,column,class\n0,0,1\n")
        for kind, (bands, options) in SCENES.items():
            write_scene(data, bands, options)
            command = [program, "segment", str(data), "--labels", str(labels)]
            compare(f"GeoTIFF, {kind}", command, "no labelled point has data", partial(read_scene, data))
        write_cloud(data)
        empty = Path(name, "empty.npy")
        np.save(empty, np.zeros((0, 3)))
        command = [program, "knn", str(data), "-k", "1", "--standardize-by", str(empty)]
        compare("LAS 1.4, format 6", command, "there are no points in it", partial(read_cloud, data))


if __name__ == "__main__":
    main(sys.argv[1])
