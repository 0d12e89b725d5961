"""The time of a .deb's knn and segment, as a multiple of a build for this machine: package.py PROGRAM DEB [THREADS].

Each time is the least of seven whole processes, on one thread unless told. The programs take turns, so that a busy
moment costs them alike. The last two columns hold the package to a lower instruction set. The jobs on real data
need STARLING_DATA_DIR.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

JOBS = {
    "knn, 2,000,000 x 3": "knn cloud.npy -k 5 --indices i.npy",
    "knn, 20,000 x 64": "knn wide.npy -k 5 --indices i.npy",
    "knn, CSV of 500,000 x 3": "knn table.csv -k 5 --indices i.npy",
    "knn, 100 x 3": "knn tiny.npy -k 5 --indices i.npy",
    "segment, 600 x 600 x 100": "segment cube.npy --labels few.npy --out o.npy",
    "segment, ENVI to GeoTIFF": "segment scene.hdr --classes 4 --out o.tif",
    "segment, on a graph": "segment part.npy --labels some.npy --basis graph --out o.npy",
}
SCANS = "data/points/lidar_scan.ply --queries data/points/lidar_scan_next.ply"
LANDSAT = " ".join(f"data/landsat/lsat7_2000_{band}0.tif" for band in (1, 2, 3, 4, 5, 7))
PINES = "data/cubes/Indian_pines_corrected.npy --labels data/cubes/Indian_pines_gt.npy"
REAL_JOBS = {
    "knn, Autzen": "knn data/points/autzen_xyz.npy -k 20 --indices i.npy",
    "knn, two LiDAR scans": f"knn {SCANS} -k 5 --indices i.npy",
    "knn, MNIST 5k": "knn data/digits/mnist_5k.csv.gz -k 5 --classify 784",
    "segment, Indian Pines": f"segment {PINES} --out o.npy",
    "segment, Pines on a graph": f"segment {PINES} --basis graph --out o.npy",
    "segment, Landsat": f"segment {LANDSAT} --labels data/landsat/landsat96_polygons.shp --out o.tif",
}
LIMITS = {"package": "", "x86-64-v3": "x86-64-v3", "x86-64": "x86-64"}


def write_inputs(folder: Path) -> None:
    random = np.random.default_rng(1)
    for name, shape in {"cloud": (2_000_000, 3), "wide": (20_000, 64), "tiny": (100, 3)}.items():
        np.save(folder / f"{name}.npy", random.random(shape, np.float32))
    np.savetxt(folder / "table.csv", random.random((500_000, 3)), "%g", ",", header="x,y,z", comments="")
    classes = random.integers(1, 5, (600, 600))
    cube = (1 + random.random((5, 100))[classes] + random.normal(0, 0.3, (600, 600, 100))).astype("<f4")
    labels = np.where(np.arange(600)[:, None] == 0, classes, 0)
    for name, array in {"cube": cube, "few": labels, "part": cube[:50, :, :20], "some": labels[:50]}.items():
        np.save(folder / f"{name}.npy", array)
    cube.tofile(folder / "scene.img")
    header = "ENVI\nsamples = 600\nlines = 600\nbands = 100\ndata type = 4\ninterleave = bip\nbyte order = 0\n"
    (folder / "scene.hdr").write_text(header)


def seconds(folder: Path, program: Path, limit: str, words: list[str]) -> float:
    environment = os.environ | {"STARLING_MAX_INSTRUCTION_SET": limit}
    start = time.perf_counter()
    ended = subprocess.run([program, *words], cwd=folder, env=environment, capture_output=True, text=True)
    if ended.returncode != 0:
        raise RuntimeError(f"{program} ended with {ended.returncode}: {ended.stderr}")
    return time.perf_counter() - start


def main(folder: Path, host: Path, package: str, threads: str = "1") -> None:
    subprocess.run(["dpkg", "--extract", package, folder], check=True)
    write_inputs(folder)
    jobs = JOBS
    if data := os.environ.get("STARLING_DATA_DIR"):
        (folder / "data").symlink_to(Path(data).resolve())
        jobs = JOBS | REAL_JOBS
    programs = [(host, ""), *((folder / "usr/bin/starling", limit) for limit in LIMITS.values())]
    print(f"{'':26}{'host build':>11}" + "".join(f"{name:>11}" for name in LIMITS))
    for name, job in jobs.items():
        words = [*job.split(), "--quiet", f"--threads={threads}"]
        rounds = [[seconds(folder, program, limit, words) for program, limit in programs] for _ in range(7)]
        native, *packaged = np.min(rounds, axis=0)
        print(f"{name:26}{native:9.3f} s" + "".join(f"{each / native:11.2f}" for each in packaged), flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit("usage: package.py PROGRAM DEB [THREADS]")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]).resolve(), *sys.argv[2:])
