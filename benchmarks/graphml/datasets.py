"""The labelled data sets, as tables of points whose classes count from 1."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat

Floats = NDArray[np.float32]
Labels = NDArray[np.int32]


def as_table(cube: NDArray[np.generic], truth: NDArray[np.generic]) -> tuple[Floats, Labels]:
    return cube.reshape(-1, cube.shape[-1]).astype(np.float32), truth.reshape(-1).astype(np.int32)


def real_sets(data: Path) -> dict[str, tuple[Floats, Labels]]:
    cubes = data / "cubes"
    digits = np.loadtxt(data / "digits/mnist_5k.csv.gz", delimiter=",")
    abundances = loadmat(cubes / "Samson_GT.mat")["A"]
    return {
        "Indian Pines": as_table(np.load(cubes / "Indian_pines_corrected.npy"), np.load(cubes / "Indian_pines_gt.npy")),
        "Salinas-A": as_table(
            loadmat(cubes / "SalinasA_corrected.mat")["salinasA_corrected"],
            loadmat(cubes / "SalinasA_gt.mat")["salinasA_gt"],
        ),
        "Samson": as_table(loadmat(cubes / "Samson.mat")["V"].T, abundances.argmax(axis=0) + 1),
        "MNIST 5k": as_table(digits[:, :-1], digits[:, -1] + 1),
    }


def three_moons(seed: int) -> tuple[Floats, Labels]:
    random = np.random.default_rng(seed)
    moon = np.repeat(np.arange(3), 500)
    angle = random.uniform(0, np.pi, moon.size)
    points = random.normal(0, 0.14, (moon.size, 100))
    points[:, 0] += np.array([0, 3, 1.5])[moon] + np.array([1, 1, 1.5])[moon] * np.cos(angle)
    points[:, 1] += np.array([0, 0, 0.4])[moon] + np.array([1, 1, -1.5])[moon] * np.sin(angle)
    return as_table(points, moon + 1)


def draw_labels(truth: Labels, share: float, seed: int) -> Labels:
    """That share of each class, and at least one; 0 for the others."""
    random = np.random.default_rng(seed)
    labels = np.zeros_like(truth)
    for name in np.unique(truth[truth > 0]):
        members = np.flatnonzero(truth == name)
        labels[random.choice(members, max(1, round(share * members.size)), replace=False)] = name
    return labels
