"""Six rounds of `--suggest 30` from two labels a class, beside as many random labels."""

import numpy as np
from datasets import Floats, Labels, draw_labels, real_cubes, real_sets
from program import SEEDS, data_folder, run_segment, segment

ROUNDS, BATCH = 6, 30


def suggested(points: Floats, truth: Labels, labels: Labels, seed: int) -> Labels:
    labels = labels.copy()
    for _ in range(ROUNDS):
        lines = run_segment(["--suggest", str(BATCH)], points, labels, seed)[1].splitlines()[1:]
        places = tuple(np.array([line.split(",")[:-1] for line in lines], int).T)
        labels[places] = truth[places]
    return labels


def at_random(_points: Floats, truth: Labels, labels: Labels, seed: int) -> Labels:
    labels = labels.copy()
    more = np.random.default_rng(seed).choice(np.flatnonzero((truth > 0) & (labels == 0)), ROUNDS * BATCH, False)
    labels.flat[more] = truth.flat[more]
    return labels


def report(title: str, points: Floats, truth: Labels) -> None:
    scores = np.zeros((len(SEEDS), 2))
    for seed in SEEDS:
        for column, choose in enumerate((suggested, at_random)):
            labels = choose(points, truth, draw_labels(truth, 0, seed, least=2), seed)
            scores[seed, column] = (segment([], points, labels, seed) == truth)[(truth > 0) & (labels == 0)].mean()
    print("{:28} suggested {:.1f}, random {:.1f}".format(title, *100 * scores.mean(axis=0)), flush=True)


if __name__ == "__main__":
    # Only points with a true class take part, so that every suggestion can be answered.
    tables, cubes = real_sets(data_folder()), real_cubes(data_folder())
    for name in ("Indian Pines", "Salinas-A", "MNIST 5k"):
        table, classes = tables[name]
        report(name, table[classes > 0], classes[classes > 0])
    cube, classes = cubes["Indian Pines"]
    report("Indian Pines, with place", np.where(classes[..., None] > 0, cube, np.float32("nan")), classes)
