"""The programs that mpirun starts."""

import os
import re
import unittest

import numpy as np
from support import Processes, mpirun


class Ranks(Processes):
    def test_neighbours_from_files(self):
        random = np.random.default_rng(1)
        points = random.integers(0, 9, (500, 4)).astype(np.float32)
        queries = random.random((50, 4), np.float32) * 9
        labels = random.integers(0, 3, 500)
        for name, array in {"p": np.asfortranarray(points), "q": queries, "l": labels}.items():
            np.save(self.folder / name, array)
        command = [*mpirun(3), "starling-knn-mpi", "p.npy", "--queries", "q.npy", "-k", 5, "--indices", "i.npy"]
        self.run_to_end(*command, "--distances", "d.npy", "--labels", "l.npy", "--out", "o.npy")
        distances = np.linalg.norm(queries[:, None].astype(float) - points, axis=2)
        nearest = np.argsort(distances, kind="stable")[:, :5]
        np.testing.assert_array_equal(np.load(self.folder / "i.npy"), nearest)
        np.testing.assert_allclose(np.load(self.folder / "d.npy"), np.sort(distances)[:, :5], rtol=1e-6)
        np.testing.assert_array_equal(
            np.load(self.folder / "o.npy"), [np.bincount(row).argmax() for row in labels[nearest]]
        )

        points[499, 2] = np.nan
        np.save(self.folder / "p", points)
        self.run_to_end(*command, status=1, message="p.npy: row 499 is not finite")
        np.testing.assert_array_equal(np.load(self.folder / "i.npy"), nearest)
        self.assertEqual(list(self.folder.glob(".*")), [])
        self.run_to_end(*command, "--distances", "p.npy", status=2, message="needs a .npy file of its own")

    def test_one_fitness_runs_on_threads_the_simulator_and_ranks(self):
        for command in [["everywhere", "threads"], ["everywhere", "simulator"], [*mpirun(4), "everywhere", "mpi"]]:
            self.assertIn("misfit", self.run_to_end(*command))

    @unittest.skipUnless(os.environ.get("STARLING_DATA_DIR"), "needs the data folder")
    def test_groups_of_ranks_share_the_stripe_likelihood(self):
        data = os.environ["STARLING_DATA_DIR"] + "/milkyway/"
        files = [data + "astronomy_parameters-11-small.txt", data + "stars-11.txt"]
        printed = self.run_to_end(*mpirun(5), "fit_stripe_mpi", *files, 2, 2)
        shared, alone = (float(re.search(words + r" (-[\d.]+)", printed)[1]) for words in ["value", "alone gives"])
        self.assertAlmostEqual(shared, alone, places=11)
