"""For one seed and one thread, the package gives the bits of the C++ program that was built with it."""

import os
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import starling as st


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words, *more: subprocess.run([os.environ["STARLING_PROGRAM"], *words.split(), *more], check=True)


@pytest.mark.parametrize("updater", ["portfolio", "cma-es", "cellular"])
def test_the_optimiser_asks_for_the_same_points(updater, program):
    program(
        "optimize --param a=-5:5 --param b=0.01:10:log --param n=1:8:int --seed 7 --max-evaluations 250"
        f" --updater {updater} --journal cpp.csv --quiet -- awk",
        "BEGIN { a = {a}; b = {b}; n = {n};"
        ' printf "%.17g\\n", 100 * (b - a * a) * (b - a * a) + (1 - a) * (1 - a) + n * b }',
    )

    def fitness(p):
        a, b, n = p.values()
        return 100 * (b - a * a) * (b - a * a) + (1 - a) * (1 - a) + n * b

    space = {"a": (-5, 5), "b": st.Real(0.01, 10, log=True), "n": st.Integer(1, 8)}
    st.minimize(fitness, space, seed=7, max_evaluations=250, updater=updater, journal="python.csv")
    ours, theirs = (st.read_journal(name).drop(columns="seconds") for name in ("python.csv", "cpp.csv"))
    assert len(ours) == 250
    assert ours.equals(theirs)


def test_the_tree_finds_the_same_neighbours(program):
    x = np.random.default_rng(0).integers(0, 30, (3000, 3)) / 7
    np.save("x.npy", x)
    program("knn x.npy --queries x.npy -k 9 --indices i.npy --distances d.npy --save-tree x.tree")
    for tree in (st.KDTree(x), st.KDTree.open("x.tree")):
        assert_array_equal(tree.query(x, 9), [np.load("d.npy"), np.load("i.npy")])


@pytest.mark.parametrize("basis", ["nystrom", "graph"])
def test_the_classifier_gives_the_same_scores(basis, program):
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, (30, 40))
    cube = (random.random((3, 12))[truth] + random.normal(2, 0.3, (30, 40, 12))).astype("f4")
    labels = np.where(np.arange(40) < 2, truth, -1)
    np.save("cube.npy", cube)
    np.save("labels.npy", labels + 1)
    program(f"segment cube.npy --labels labels.npy --basis {basis} --seed 3 --out o.npy --scores s.npy --quiet")
    model = st.GraphClassifier(basis=basis, random_state=3).fit(cube, labels)
    assert_array_equal(model.scores_, np.load("s.npy"))
    assert_array_equal(model.transduction_ + 1, np.load("o.npy"))
