"""Runs each part of an installed Python package, and prints the instruction set that it has picked."""

import numpy as np

import starling as st

assert "site-packages" in st.__file__
assert st.minimize(lambda x: ((x - 1) ** 2).sum(), [(-5, 5)] * 3, max_evaluations=100).value < 1e-9

random = np.random.default_rng(0)
truth = np.arange(600) % 3
points = np.eye(3)[truth] + random.normal(0, 0.05, (600, 3))
nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(kind="stable")[:, :5]  # QEMU 7 breaks the default
assert (st.KDTree(points).query(points, k=5)[1] == nearest).all()
assert st.GraphClassifier().fit(points, np.where(np.arange(600) < 9, truth, -1)).score(points, truth) == 1
print(st.instruction_set)
