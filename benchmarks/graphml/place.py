"""The accuracy of `starling segment` on real scenes, by spectra alone and with place."""

from collections.abc import Callable
from functools import partial

import numpy as np
from datasets import Floats, Labels, draw_labels, draw_patches, landsat, real_cubes
from numpy.typing import NDArray
from program import SEEDS, data_folder, segment
from scipy import ndimage


def fields_without_label(truth: Labels, labels: Labels) -> NDArray[np.bool_]:
    """The connected parts of the true classes that hold no label."""
    found = np.zeros(truth.shape, bool)
    for name in np.unique(truth[truth > 0]):
        fields = ndimage.label(truth == name, np.ones((3, 3)))[0]
        found |= (fields > 0) & ~np.isin(fields, fields[labels > 0])
    return found


def report(title: str, cube: Floats, truth: Labels, draw: Callable[[int], Labels]) -> None:
    right, asked = np.zeros((2, 2)), np.zeros(2)
    for seed in SEEDS:
        labels = draw(seed)
        judged = np.stack([(truth > 0) & (labels == 0), fields_without_label(truth, labels)])
        asked += judged.sum(axis=(1, 2))
        for row, flags in enumerate((["--spatial", "0"], [])):
            right[row] += (judged & (segment(flags, cube, labels, seed) == truth)).sum(axis=(1, 2))
    (alone, alone_apart), (placed, placed_apart) = 100 * right / np.maximum(asked, 1)
    print(
        f"{title:32} spectra {alone:.1f}, with place {placed:.1f};",
        f"on the {asked[1] / len(SEEDS):.0f} pixels of fields without a label {alone_apart:.1f}, {placed_apart:.1f}",
        flush=True,
    )


if __name__ == "__main__":
    for name, (scene, classes) in real_cubes(data_folder()).items():
        report(f"{name}, 5%", scene, classes, partial(draw_labels, classes, 0.05))
        report(f"{name}, 10 a class", scene, classes, partial(draw_labels, classes, 0, least=10))
        report(f"{name}, two patches", scene, classes, partial(draw_patches, classes))
    scene, classes, polygons = landsat(data_folder())
    report("Landsat, its polygons", scene, classes, lambda _seed: polygons)
