"""The labelled data sets, whose classes count from 1, and ways to draw some of their labels."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.io import loadmat

Floats = NDArray[np.float32]
Labels = NDArray[np.int32]


def as_table(cube: NDArray[np.generic], truth: NDArray[np.generic]) -> tuple[Floats, Labels]:
    return cube.reshape(-1, cube.shape[-1]).astype(np.float32), truth.reshape(-1).astype(np.int32)


def real_cubes(data: Path) -> dict[str, tuple[Floats, Labels]]:
    cubes = data / "cubes"
    samson = loadmat(cubes / "Samson.mat")["V"].T, loadmat(cubes / "Samson_GT.mat")["A"].argmax(axis=0) + 1
    stored = {
        "Indian Pines": (np.load(cubes / "Indian_pines_corrected.npy"), np.load(cubes / "Indian_pines_gt.npy")),
        "Salinas-A": (
            loadmat(cubes / "SalinasA_corrected.mat")["salinasA_corrected"],
            loadmat(cubes / "SalinasA_gt.mat")["salinasA_gt"],
        ),
        "Samson": (samson[0].reshape(95, 95, -1), samson[1].reshape(95, 95)),
    }
    return {name: (cube.astype(np.float32), truth.astype(np.int32)) for name, (cube, truth) in stored.items()}


def real_sets(data: Path) -> dict[str, tuple[Floats, Labels]]:
    """As tables."""
    digits = np.loadtxt(data / "digits/mnist_5k.csv.gz", delimiter=",")
    tables = {name: as_table(*scene) for name, scene in real_cubes(data).items()}
    return tables | {"MNIST 5k": as_table(digits[:, :-1], digits[:, -1] + 1)}


def landsat(data: Path) -> tuple[Floats, Labels, Labels]:
    """The bands, the land cover, and the training polygons, each without the pixels that lack a band."""

    def read(name: str) -> Floats:
        return np.array(Image.open(data / f"landsat/{name}.tif")).astype(np.float32)

    bands = np.stack([read(f"lsat7_2000_{band}0") for band in (1, 2, 3, 4, 5, 7)], axis=-1)
    has_data = (bands > 0).all(axis=-1)
    bands[~has_data] = np.nan
    maps = read("strata"), read("landsat96_labelled_pixels")
    truth, polygons = (np.where(has_data & (m > 0) & (m < 99), m, 0).astype(np.int32) for m in maps)
    return bands, truth, polygons


def three_moons(seed: int) -> tuple[Floats, Labels]:
    random = np.random.default_rng(seed)
    moon = np.repeat(np.arange(3), 500)
    angle = random.uniform(0, np.pi, moon.size)
    points = random.normal(0, 0.14, (moon.size, 100))
    points[:, 0] += np.array([0, 3, 1.5])[moon] + np.array([1, 1, 1.5])[moon] * np.cos(angle)
    points[:, 1] += np.array([0, 0, 0.4])[moon] + np.array([1, 1, -1.5])[moon] * np.sin(angle)
    return as_table(points, moon + 1)


def draw_labels(truth: Labels, share: float, seed: int, least: int = 1) -> Labels:
    """That share of each class, and at least `least`; 0 for the others."""
    random = np.random.default_rng(seed)
    labels = np.zeros(truth.shape, np.int32)
    for name in np.unique(truth[truth > 0]):
        members = np.flatnonzero(truth == name)
        labels.flat[random.choice(members, max(least, round(share * members.size)), replace=False)] = name
    return labels


def draw_patches(truth: Labels, seed: int) -> Labels:
    """For each class, its pixels in two squares of 4 x 4."""
    random = np.random.default_rng(seed)
    labels = np.zeros(truth.shape, np.int32)
    for name in np.unique(truth[truth > 0]):
        for row, column in random.choice(np.argwhere(truth == name), 2, replace=False):
            square = np.s_[max(row - 2, 0) : row + 2, max(column - 2, 0) : column + 2]
            labels[square][truth[square] == name] = name
    return labels
