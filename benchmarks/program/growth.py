"""How each command's time and memory grow with ten times the input, and how soon it refuses far too much."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

COMMANDS = {
    "optimize": "optimize --function rastrigin --max-evaluations {n} --threads 1 --quiet",
    "optimize, with a journal": "optimize --function rastrigin --max-evaluations {n} --journal run.csv --quiet",
    "optimize, resumed": "optimize --function rastrigin --max-evaluations {n} --journal run.csv --quiet",
    "optimize, a program": "optimize --param x=0:1 --max-evaluations {few} --quiet -- echo {{x}}",
    "report": "report run.csv --svg run.svg",
    "knn, .npy": "knn points.npy -k 5 --indices i.npy --distances d.npy --save-tree tree --quiet",
    "knn, a saved tree": "knn tree --queries points.npy -k 5 --indices i.npy --quiet",
    "knn, PLY": "knn points.ply -k 5 --indices i.npy --quiet",
    "knn, CSV to CSV": "knn table.csv -k 5 --classify class --out out.csv --quiet",
    "segment, ENVI": "segment cube.hdr --labels few.npy --out out.hdr --png out.png --quiet",
    "segment, no labels": "segment cube.hdr --classes 3 --out out.npy --quiet",
    "segment, CSV on a graph": "segment table.csv --columns x,y,z --labels some.npy --basis graph --out o.csv --quiet",
}
TOO_MUCH = [
    "optimize --function sphere --dim 100001",
    "optimize --function sphere --threads 4097",
    "optimize --function sphere --journal long.csv",
    "report long.csv",
    "knn huge.npy -k 1",
    "knn claims.npy -k 1",
    "knn claims.ply -k 1",
    "knn wide.csv -k 1",
    "knn points.npy -k 900000 --indices i.npy",
    "knn points.npy --radius 10 --indices i.npy --offsets o.npy",
    "segment huge.npy --classes 2 --out o.npy",
    "segment claims.hdr --classes 2 --out o.npy",
    "segment long.hdr --classes 2 --out o.npy",
    "segment cube.hdr --classes 1001 --out o.npy",
    "segment cube.hdr --classes 2 --landmarks 5000 --out o.npy",
    "segment cube.hdr --classes 2 --basis graph --eigenvectors 2000 --out o.npy",
]
PLY = "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{}end_header\n"
XYZ = "".join(f"property float {axis}\n" for axis in "xyz")
ENVI = "ENVI\nsamples = 1000\nlines = {}\nbands = 30\ndata type = 4\ninterleave = bip\n"


def write_inputs(folder: Path, n: int) -> None:
    random = np.random.default_rng(1)
    points = random.random((n, 3), np.float32)
    classes = 1 + (3 * points[:, 0]).astype(int)
    some = np.where(np.arange(n) < 300, classes, 0)
    np.save(folder / "points.npy", points)
    np.save(folder / "some.npy", some)
    np.save(folder / "few.npy", some.reshape(-1, 1000))
    np.savetxt(folder / "table.csv", np.c_[points, classes], "%g", ",", header="x,y,z,class", comments="")
    (folder / "points.ply").write_bytes(PLY.format(n, XYZ).encode() + points.tobytes())
    (folder / "cube.hdr").write_text(ENVI.format(n // 1000))
    (random.random((4, 30))[classes] + random.normal(0, 0.1, (n, 30))).astype("<f4").tofile(folder / "cube.img")


def write_too_much(folder: Path) -> None:
    header = io.BytesIO()
    description = {"descr": "|u1", "fortran_order": False, "shape": (250_000_000, 4)}
    np.lib.format.write_array_header_1_0(header, description)
    (folder / "claims.npy").write_bytes(header.getvalue())
    with (folder / "huge.npy").open("wb") as sparse:
        sparse.truncate(sparse.write(header.getvalue()) + 10**9)
    (folder / "claims.ply").write_text(PLY.format(10**12, XYZ))
    (folder / "claims.hdr").write_text(ENVI.format(10**12))
    (folder / "claims.img").write_text("data")
    (folder / "long.hdr").write_text(ENVI.format(1) + "".join(f"k{i} = 1\n" for i in range(2_000_000)))
    (folder / "long.img").write_bytes(bytes(120_000))
    (folder / "wide.csv").write_text("1," * 50_000_000)
    (folder / "long.csv").write_text("x" * 100_000_000)


def run(folder: Path, command: str, statuses: set[int], cap: str = "unlimited") -> tuple[float, float, str]:
    """Seconds, peak megabytes and the message."""
    timed = ["prlimit", f"--as={cap}", "/usr/bin/time", "-q", "-f", "%e %M", str(Path(sys.argv[1]).resolve())]
    ended = subprocess.run(timed + command.split(), cwd=folder, capture_output=True, text=True)
    *message, figures = ended.stderr.splitlines()
    if ended.returncode not in statuses:
        sys.exit(f"{command}: the status is {ended.returncode}: {ended.stderr}")
    return float(figures.split()[0]), int(figures.split()[1]) / 1024, "".join(message[-1:])


def main(small: Path, large: Path) -> None:
    sizes = {small: 100_000, large: 1_000_000}
    for folder, n in sizes.items():
        write_inputs(folder, n)
    for name, command in COMMANDS.items():
        a, b = (run(folder, command.format(n=n, few=n // 200), {0}) for folder, n in sizes.items())
        print(f"{name:26}{a[0]:7.2f} s {b[0]:7.2f} s {a[1]:7.0f} MB {b[1]:7.0f} MB", flush=True)
    write_too_much(large)
    for command in TOO_MUCH:
        seconds, megabytes, message = run(large, command, {1, 2}, cap=str(2**31))
        print(f"{seconds:5.2f} s {megabytes:5.0f} MB  {command}\n    {message[:150]}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: growth.py PROGRAM")
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        main(Path(first), Path(second))
