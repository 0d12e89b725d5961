"""Makes first inputs for each target, and fuzzes it: run.py STARLING BUILD_FOLDER SECONDS [TARGET...]."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from cloud_inputs import cloud_inputs

FIXTURES = Path(__file__).parent.parent / "fixtures"
FIT = "--param k=1,2 --param a=1:2 --param b=0:1 --when b:k=1 --residuals 3 --max-evaluations 40"
PLY = "ply\nformat {} 1.0\nelement face 1\nproperty list uchar int v\nelement vertex 2\n{}end_header\n"
XYZ = "property float x\nproperty double y\nproperty short z\n"
ENVI = (
    "ENVI\nsamples = 5\nlines = 4\nbands = {}\ndata type = {}\ninterleave = {}\nbyte order = 1\nheader offset = 0\n"
    "; a comment\ndata ignore value = 7\nclass names = {{a,\n b}}\n"
    "map info = {{UTM, 1, 1, 5, 4, 3, 3, 17, North}}\n{}\0"
)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", data)
    return file.getvalue()


def made_by(program, *arguments):
    """The file "made" that the program writes."""
    with tempfile.TemporaryDirectory() as folder:
        for dtype in ["f4", "f8"]:
            np.save(Path(folder, dtype), np.random.default_rng(1).random((300, 2)).astype(dtype))
        subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True)
        return Path(folder, "made").read_bytes()


def first_inputs(program):
    cube = np.arange(60).reshape(4, 5, 3)
    search = ["optimize", "--function", "rosenbrock", "--dim", "2", "--max-evaluations", "30", "--journal", "made"]
    rows = b"x,y\n1,2\n3,4\n"
    return {
        **cloud_inputs(),
        "xyz": [
            "2\n0 0 0 9 9 9\n1 0 0 9 9 9\n1\n5 0 0 1 1 1\n",
            "2\nwater\nO 0 0 0\nH 1 0 0\n",
            "//X,Y,Z,R\n1\n1,2,3,4\n",
        ],
        "packed": [gzip.compress(rows) * 2, bz2.compress(rows), lzma.compress(rows), zipped(rows)],
        "npy": [npy(a) for a in [cube.astype("f2"), cube[0].T.astype(">f8"), cube[..., 0], cube.ravel() > 5]],
        "ply": [
            PLY.format("ascii", XYZ) + "2 0 1\n1 2 3\n4 5 6\n",
            PLY.format("binary_big_endian", XYZ) + "\0" + "a" * 28,
            PLY.format("binary_little_endian", XYZ + "property list int uchar n\n") + "\0" * 37,
        ],
        "csv": [
            "# a b\n1 2\n3 4\n",
            '\ufeffx;"y ""z""";c\r\n1;2e3;=a\r\n\r\n3;;b\r\n',
            "row,column,class\n1,2,3\n",
            "sep=;\nx\n1.000,5\nNA\n\n2\n",
            '"x" "y"\n"1" 0 0\n',
            "T,\n,\nx,y\nm,m\n0,0\n",
            "Unnamed: 0,id,400,label\n0,7,1.5,a\n1,9,2,b\n2,8,3,\n",
            "x\ty\n1\t2\n".encode("utf-16"),
        ],
        "envi": [
            ENVI.format(3, 2, "bil", "bbl = {1, 0, 1}") + "ab" * 60,
            ENVI.format(1, 1, "bsq", "") + "\1" * 20,
            ENVI.format(2, 4, "bip", "") + "abcd" * 40,
        ],
        "tree": [(FIXTURES / f"version-{version}.tree").read_bytes() for version in [1, 2]]
        + [made_by(program, "knn", f"{dtype}.npy", "--save-tree", "made") for dtype in ["f4", "f8"]],
        "model": [(FIXTURES / f"version-1.{basis}.model").read_bytes() for basis in ["nystrom", "graph"]],
        "journal": [
            (FIXTURES / "version-1.journal.csv").read_bytes(),
            made_by(program, *search, "--threads", "3", "--validator", "optimistic", "--start", "1,2"),
            made_by(program, *search, "--threads", "3", "--updater", "cma-es"),
            made_by(program, "optimize", *FIT.split(), "--journal", "made", "--", "echo", "{a}", "{b}", "{k}"),
        ],
        "old_results": [
            '0 <= sqrt(x) + -y^2 / 2 < abs(1.5 * (x - 2))\nk,x,y,value\na,0.1,0.5,1\n"b c",1,,2\n',
            "\nTitle\nparams_k;X;objective_1;objective_2;constraint_1\r\nb c;0,5;1;2;-1\r\n",
            "\nevent,value,constraints,x_k,x_x,x_y,checksum\ntell,1,'-1 equalities 1 0 extra a 1,a,0,1,h\n",
        ],
        "messages": [
            "nstarling 1 running ab 3 30 -,1,2 digest 'a' on box",
            "jstarling 1 digest -,4 1 2 0 0 '0.5 -1",
            "t0value 1 -1 equalities 1e-6 0 residuals 1 2 extra a 1\n1value 1 objectives 1 2\n2value 1 objectives 1 2",
            "b1 2 0 0 '" + "01" * 32 + "1",
            "rstarling 1 abcdef result tag value 1",
            b"c" + (FIXTURES / "version-1.pool/ann.credentials").read_bytes(),
            b"u" + (FIXTURES / "version-1.boinc/in").read_bytes(),
            "t" + "".join(f"{i % 5}value {9 - i // 3} -1 {i % 2}e-3\n" for i in range(40)) + "1failed why",
        ],
        "param": [
            "mass=0.1:10:log\nn=1:8:int\ng=9.81\nmass=1,n=2\n--m={mass},{n}{seed}{{x}\n1.5 -2\n",
            "k=rbf,poly\nt=0:1:step=0.25\nk=rbf,t=1\n{k} {t:.2f}\nn: 3\r1 2\r-1\n",
            "x=-5:5\ny=1:9:.3g\n1,2\n./a '{x:8.3f}' {x:.6e} > b; cat {job:04d}\nval_loss=1, 'loss': 0.4D-1 -2\n",
        ],
    }


def fuzz(build, seconds, target, inputs):
    folder = build / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(inputs):
        (folder / f"first-{number}").write_bytes(data if isinstance(data, bytes) else data.encode())
    log = folder.with_suffix(".log")
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-malloc_limit_mb=512", "-max_len=16384"]
    command = [build / "bin/fuzz", *limits, "-close_fd_mask=2", f"-artifact_prefix={folder}-", folder]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, log.open("w") as errors:
        status = subprocess.call(command, stderr=errors, env={**os.environ, "STARLING_FUZZ": target, "TMPDIR": scratch})
    print(target, log.read_text(errors="replace").splitlines()[-1] if status == 0 else f"FAILED: see {log}", flush=True)
    return status


def main(program, build, seconds, *targets):
    inputs = first_inputs(Path(program).resolve())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return any(list(pool.map(lambda name: fuzz(Path(build), seconds, name, inputs[name]), targets or inputs)))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
