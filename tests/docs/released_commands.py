"""Runs the command lines of a release's manual, unchanged, with the programs on the PATH. Takes its commit."""

import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joined
import numpy as np
from released import unpack

# A BOINC project is too large to make here; tests/engines runs `serve --boinc` on a mock of one.
COMMAND = re.compile(r"^(?:mpirun -n \d+ )?starling(?!.*--boinc).*", re.MULTILINE)
MANY_RANKS = {"OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_mpi_yield_when_idle": "1"}


def matlab_file(name, array):
    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    parts = [(6, struct.pack("<II", 6, 0)), (5, np.int32(array.shape).tobytes()), (1, name), (9, array.tobytes("F"))]
    return b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + element(14, b"".join(element(*part) for part in parts))


def write_inputs(folder, digits):
    random = np.random.default_rng(0)
    truth = 1 + np.arange(600) // 150
    points = random.random((4, 5))[truth - 1] + random.normal(1, 0.02, (600, 5))
    few = np.where(np.arange(600) % 50 == 0, truth, 0)
    arrays = {"points": points[:, :3], "queries": points[:9, :3], "known": truth, "digits": points, "all": truth}
    for name, array in (arrays | {"few": few if digits else few.reshape(20, 30)}).items():
        np.save(folder / name, array)
    for name in ("points", "known", "new"):
        np.savetxt(folder / f"{name}.csv", np.c_[points, truth], "%g", ",", header="u,g,r,i,z,class", comments="")
    axes = "".join(f"property double {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex 600\n{axes}end_header\n"
    (folder / "points.ply").write_bytes(header.encode() + points[:, :3].tobytes())
    (folder / "cube.hdr").write_text("ENVI\nsamples = 30\nlines = 20\nbands = 5\ndata type = 5\ninterleave = bip\n")
    points.tofile(folder / "cube.img")
    (folder / "scene.mat").write_bytes(matlab_file(b"cube", points.reshape(20, 30, 5)))
    (folder / "model").write_text('#!/bin/sh\necho "${2:-$1}"\n')
    (folder / "model").chmod(0o755)


def run_page(commands, folder):
    """In one folder, since a command may use what an earlier one has made."""
    in_background = []
    try:
        for command in commands:
            write_inputs(folder, digits="digits" in command)
            print("$", command, flush=True)
            line, waits = re.subn(r"&\s*(#.*)?$", "", command)
            options = {"cwd": folder, "env": os.environ | MANY_RANKS, "stdout": subprocess.DEVNULL}
            if waits:
                in_background.append(subprocess.Popen(["sh", "-c", f"exec {line}"], **options))
                time.sleep(2)
                assert in_background[-1].poll() is None
            else:
                subprocess.run(["sh", "-c", line], check=True, timeout=300, **options)
    finally:
        for process in reversed(in_background):
            process.terminate()
            process.wait()


if __name__ == "__main__":
    count = 0
    with tempfile.TemporaryDirectory() as release:
        assert unpack(sys.argv[1], release), "git does not have that commit"
        for page in joined.pages(Path(release)):
            blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)).replace("\\\n", "")
            with tempfile.TemporaryDirectory() as scratch:
                run_page(COMMAND.findall(blocks), Path(scratch))
            count += len(COMMAND.findall(blocks))
    assert count > 10
    print(count, "commands have run")
