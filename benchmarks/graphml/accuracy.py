"""The accuracy of `starling segment` with its defaults, beside scikit-learn's methods."""

import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from datasets import Floats, Labels, as_table, draw_labels, real_sets, three_moons
from program import SEEDS, segment
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize, scale
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

Method = Callable[[Floats, Labels, int], Labels]
CUBES = ("Indian Pines", "Salinas-A", "Samson")


def as_compared(points: Floats) -> Floats:
    """Of unit length, where Starling would take the cosine kernel."""
    return np.asarray(normalize(points), dtype=np.float32) if (points < 0).mean() < 0.2 else points


def nearest_label(points: Floats, labels: Labels, _seed: int) -> Labels:
    points = as_compared(points)
    return np.asarray(KNeighborsClassifier(1).fit(points[labels > 0], labels[labels > 0]).predict(points), np.int32)


def label_spreading(points: Floats, labels: Labels, _seed: int) -> Labels:
    model = LabelSpreading(kernel="knn", n_neighbors=10).fit(as_compared(points), labels - 1)
    return np.asarray(model.transduction_ + 1, np.int32)


def svm(standardized: bool, points: Floats, labels: Labels, _seed: int) -> Labels:
    points = scale(points) if standardized else points
    return np.asarray(SVC(C=100).fit(points[labels > 0], labels[labels > 0]).predict(points), np.int32)


def accuracy(method: Method, cases: list[tuple[Floats, Labels]], share: float, least: int = 1) -> str:
    scores = []
    for seed, (points, truth) in enumerate(cases):
        labels = draw_labels(truth, share, seed, least)
        asked = (truth > 0) & (labels == 0)
        scores.append((method(points, labels, seed)[asked] == truth[asked]).mean())
    return f"{100 * np.mean(scores):.1f}"


def matched_accuracy(found: Labels, truth: Labels) -> float:
    counts = contingency_matrix(truth[truth > 0], found[truth > 0])
    return float(100 * counts[linear_sum_assignment(-counts)].sum() / counts.sum())


def report(name: str, cases: list[tuple[Floats, Labels]]) -> None:
    methods: dict[str, Method] = {
        "Starling": partial(segment, []),
        "Nystrom": partial(segment, ["--basis", "nystrom"]),
        "graph MBO": partial(segment, ["--basis", "graph", "--method", "mbo"]),
        "Poisson": partial(segment, ["--method", "poisson"]),
        "1-NN": nearest_label,
        "LabelSpreading": label_spreading,
        "RBF SVM": partial(svm, name in CUBES),
    }
    print(f"\n{name}: 1 / 5 / 10% labels")
    for title, method in methods.items():
        print(f"  {title:16}", " / ".join(accuracy(method, cases, share) for share in (0.01, 0.05, 0.1)), flush=True)
    few = ("Starling", "Nystrom", "graph MBO", "Poisson", "1-NN")
    print("  one label a class:", ", ".join(f"{title} {accuracy(methods[title], cases, 0)}" for title in few))
    scores = []
    for seed, (points, truth) in enumerate(cases):
        classes = np.unique(truth[truth > 0]).size
        found = []
        for x in (points, scale(points)):
            found.append(segment(["--classes", str(classes)], x, truth, seed))
            found.append(KMeans(classes, n_init=3, random_state=seed).fit_predict(x))
        scores.append([matched_accuracy(labels, truth) for labels in found])
    print("  no labels: Starling {:.1f}, k-means {:.1f}; z-scored {:.1f}, {:.1f}".format(*np.mean(scores, axis=0)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: accuracy.py PROGRAM")
    warnings.simplefilter("ignore")
    data = os.environ.get("STARLING_DATA_DIR")
    if not data:
        print("the real sets are left out: STARLING_DATA_DIR is not set")
    for title, case in (real_sets(Path(data)) if data else {}).items():
        report(title, [case for _ in SEEDS])
    report("three moons", [three_moons(seed) for seed in SEEDS])
    for title, make in {"two moons": make_moons, "two rings": partial(make_circles, factor=0.5)}.items():
        made = (make(1000, noise=0.05, random_state=seed) for seed in SEEDS)
        print(
            f"{title}, 3 labels a class:", accuracy(partial(segment, []), [as_table(x, y + 1) for x, y in made], 0, 3)
        )
