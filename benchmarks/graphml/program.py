"""Calls the program that the command line names."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from datasets import Floats, Labels

SEEDS = range(5)


def run_segment(flags: list[str], points: Floats, labels: Labels, seed: int) -> tuple[Labels, str]:
    """The classes, and what was printed."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "points.npy"), points)
        np.save(Path(folder, "labels.npy"), labels)
        known = [] if "--classes" in flags else ["--labels", "labels.npy"]
        command = [str(Path(sys.argv[1]).resolve()), "segment", "points.npy", "--out", "out.npy", "--seed", str(seed)]
        done = subprocess.run(command + known + flags, cwd=folder, check=True, capture_output=True, text=True)
        return np.array(np.load(Path(folder, "out.npy")), dtype=np.int32), done.stdout


def segment(flags: list[str], points: Floats, labels: Labels, seed: int) -> Labels:
    return run_segment(flags, points, labels, seed)[0]


def data_folder() -> Path:
    if not os.environ.get("STARLING_DATA_DIR"):
        sys.exit("set STARLING_DATA_DIR to the data folder")
    return Path(os.environ["STARLING_DATA_DIR"])
