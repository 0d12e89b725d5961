"""Tests of the programs in an x86-64 .deb, unpacked where it was not built: packaged.py DEB."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

PACKAGE = Path(sys.argv.pop(1)).resolve()
LEVELS = ["x86-64", "x86-64-v3", "x86-64-v4"]
NEIGHBORS = ["--queries", "queries.npy", "-k", "5", "--indices", "i.npy", "--distances", "d.npy"]
SEGMENT = ["segment", "scene.hdr", "--labels", "few.npy", "--quiet"]


def held_to(level: str) -> list[str]:
    return ["env", f"STARLING_MAX_INSTRUCTION_SET={level}"]


class Packaged(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.prefix = self.folder / "unpacked/usr"
        self.call("dpkg", "--extract", PACKAGE, "unpacked")
        (self.folder / "links").mkdir()
        for program in (self.prefix / "bin").iterdir():
            (self.folder / "links" / program.name).symlink_to(program)

        random = np.random.default_rng(1)
        points, queries = random.random((3000, 5), np.float32), random.random((200, 5), np.float32)
        self.distances = np.linalg.norm(queries[:, None].astype(float) - points, axis=2)
        self.classes = random.integers(1, 4, (20, 30))
        few = np.where(np.arange(20)[:, None] == 0, self.classes, 0)
        for name, array in {"points": points, "queries": queries, "few": few}.items():
            np.save(self.folder / name, array)
        scene = 1 + random.random((4, 24))[self.classes] + random.normal(0, 0.05, (20, 30, 24))
        scene.astype("<f4").tofile(self.folder / "scene.img")
        header = "ENVI\nsamples = 30\nlines = 20\nbands = 24\ndata type = 4\ninterleave = bip\nbyte order = 0\n"
        (self.folder / "scene.hdr").write_text(header)

    def call(self, *command: str | Path, status: int = 0) -> str:
        environment = os.environ | {"PATH": f"{self.folder}/links:{os.environ['PATH']}"}
        ended = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(ended.returncode, status, ended.stderr)
        return ended.stdout + ended.stderr

    def take(self, name: str) -> np.ndarray:
        """Removes the file, so that no later run can pass by it."""
        array = np.load(self.folder / name)
        (self.folder / name).unlink()
        return array

    def check_neighbors(self, *command: str | Path) -> bytes:
        self.call(*command, *NEIGHBORS)
        np.testing.assert_array_equal(self.take("i.npy"), np.argsort(self.distances)[:, :5])
        distances = self.take("d.npy")
        np.testing.assert_allclose(distances, np.sort(self.distances)[:, :5], rtol=1e-6)
        return distances.tobytes()

    def check_segment(self, *program: str | Path) -> None:
        """Only the GDAL module reads ENVI."""
        self.call(*program, *SEGMENT, "--out", "classes.npy")
        np.testing.assert_array_equal(self.take("classes.npy"), self.classes)

    def test_all_levels_give_the_same_neighbours_and_open_each_others_trees(self) -> None:
        found = set()
        for level in LEVELS:
            found.add(self.check_neighbors(*held_to(level), "starling", "knn", "points.npy", "--save-tree", "tree"))
            found |= {self.check_neighbors(*held_to(other), "starling", "knn", "tree") for other in LEVELS}
        self.assertEqual(len(found), 1)

    def test_all_levels_segment(self) -> None:
        for level in LEVELS:
            self.check_segment(*held_to(level), "starling")

    def test_all_levels_give_the_same_help_and_errors(self) -> None:
        for words, status in [("knn --help", 0), ("segment --help", 0), ("knn points.npy -k 1 optimize", 2)]:
            said = {self.call(*held_to(level), "starling", *words.split(), status=status) for level in LEVELS}
            self.assertEqual(len(said), 1, said)

    def test_runs_on_emulated_processors(self) -> None:
        for processor, level in {"Opteron_G1": "x86-64", "Nehalem": "x86-64", "Haswell": "x86-64-v3"}.items():
            qemu = ["qemu-x86_64", "-cpu", processor]
            # The emulation ends at an exec, so the program that is picked is run under it again.
            (picked,) = re.findall(r'execve\("([^"]+)"', self.call(*qemu, "-strace", "links/starling", "knn", "-h"))
            self.assertEqual(Path(picked).name, f"starling-{level}")
            self.check_neighbors(*qemu, picked, "knn", "points.npy")
            self.check_segment(*qemu, picked)

    def test_the_higher_levels_use_their_instructions(self) -> None:
        for processor, level in {"Nehalem": "x86-64-v3", "Haswell": "x86-64-v4"}.items():
            emulated = ["prlimit", "--core=0", "qemu-x86_64", "-cpu", processor]
            program = self.prefix / f"libexec/starling-{level}"
            self.call(*emulated, program, "knn", "points.npy", *NEIGHBORS, status=-signal.SIGILL)

    def test_the_optimiser_needs_only_the_baseline(self) -> None:
        qemu = ["qemu-x86_64", "-cpu", "Opteron_G1", self.prefix / "libexec/starling-x86-64"]
        words = "optimize --function sphere --dim 3 --max-evaluations 300 --seed 1 --threads 1 --quiet".split()
        emulated, direct = (re.sub(r"seconds .*", "", self.call(*start, *words)) for start in (qemu, ["starling"]))
        self.assertEqual(emulated, direct)

    def test_the_module_shares_no_code_of_eigen_or_starling(self) -> None:
        """It is built for the baseline and loaded at every level, so neither side may bind to the other's copy."""
        symbols = self.call("nm", "--dynamic", "--demangle", self.prefix / "lib/starling/gdal.so")
        shared = re.findall(r".*(?:Eigen::|starling::).*", symbols)
        self.assertEqual([name for name in shared if not name.endswith("current_sink()::slot")], [])  # that is data
        self.assertIn("starling_gdal_module", symbols)

    def test_ranks_of_different_levels_agree(self) -> None:
        alone = self.check_neighbors("starling", "knn", "points.npy")
        ranks = [["-n", "1", *held_to(level), "starling-knn-mpi", "points.npy"] for level in LEVELS]
        mpirun = "mpirun --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca osc ^ucx".split()
        mpirun += "--mca mpi_yield_when_idle 1 --mca oob_tcp_if_include lo".split()
        mixed = self.check_neighbors(*mpirun, *ranks[0], *NEIGHBORS, ":", *ranks[1], *NEIGHBORS, ":", *ranks[2])
        self.assertEqual(mixed, alone)


if __name__ == "__main__":
    unittest.main()
