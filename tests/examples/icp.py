"""Tests of the example that registers scans: icp.py PROGRAM [CLASS]."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
PROGRAM = sys.argv.pop(1)


def register(first: Path, following: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, first, following], capture_output=True, text=True)


def errors(first: Path, following: Path, known: Array) -> tuple[float, float]:
    """Degrees and metres between the program's pose and the known one."""
    ended = register(first, following)
    if ended.returncode != 0:
        raise RuntimeError(ended.stderr)
    found = np.loadtxt(ended.stdout.splitlines())
    # Unlike the trace, this chord is accurate for small angles between matrices of six digits.
    degrees = np.degrees(2 * np.arcsin(np.linalg.norm(found[:3, :3] - known[:3, :3]) / 8**0.5))
    metres = np.linalg.norm(found[:, 3] - known[:, 3])
    print(f"off by {degrees:.4f} degrees and {metres:.4f} m")
    return float(degrees), float(metres)


def ply(points: Array) -> bytes:
    columns = "".join(f"property float {name}\n" for name in ("x", "y", "z", "intensity"))
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{columns}end_header\n"
    return header.encode() + np.c_[points, np.full(len(points), 7)].astype("<f4").tobytes()


def room(seed: int, count: int = 6000) -> Array:
    """Points on the faces of a box of 10 x 8 x 3 m, with 5 mm of noise. Two seeds share no point."""
    random = np.random.default_rng(seed)
    points = random.uniform(-1, 1, (count, 3))
    points[np.arange(count), random.integers(0, 3, count)] = random.choice([-1, 1], count)
    return points * [5, 4, 1.5] + random.normal(0, 0.005, (count, 3))


def rotation(axis: int, degrees: float) -> Array:
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.roll([[1, 0, 0], [0, c, -s], [0, s, c]], axis, (0, 1))


class Synthetic(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.first, self.following = Path(folder.name, "first.ply"), Path(folder.name, "next.ply")

    def assert_refused(self, message: str) -> None:
        ended = register(self.first, self.following)
        self.assertEqual((ended.returncode, ended.stdout), (1, ""))
        self.assertIn(message, ended.stderr)

    def test_finds_a_known_motion(self) -> None:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = rotation(2, 5) @ rotation(0, -2), [0.4, -0.2, 0.1]
        # If they were kept, the beams with no return would pair with each other and hold the scan back.
        no_returns = np.r_[np.zeros((5000, 3)), np.full((10, 3), np.nan)]
        self.first.write_bytes(ply(np.r_[no_returns, room(1)]))
        self.following.write_bytes(ply(np.r_[(room(2) - pose[:3, 3]) @ pose[:3, :3], no_returns]))
        degrees, metres = errors(self.first, self.following, pose)
        self.assertLess(degrees, 0.05)
        self.assertLess(metres, 0.002)

    def test_a_scan_lies_on_itself(self) -> None:
        self.first.write_bytes(ply(room(1)))
        self.assertEqual(errors(self.first, self.first, np.eye(4)), (0, 0))

    def test_refuses_scans_that_fix_no_pose(self) -> None:
        for first, following in [(room(1), room(2) + 100), (room(1) * [1, 1, 0], room(2) * [1, 1, 0])]:
            self.first.write_bytes(ply(first))
            self.following.write_bytes(ply(following))
            self.assert_refused("do not fix a pose")

    def test_names_a_bad_file_and_the_cause(self) -> None:
        good = ply(room(1, 100))
        self.following.write_bytes(good)
        self.assert_refused("first.ply: there is no such file")
        for contents, cause in [
            (b"", "it is not a PLY file"),
            (b"x,y,z\n1,2,3\n", "it is not a PLY file"),
            (good[:40].removesuffix(b"elem"), "its header has no end_header"),
            (good[:-1], "it ends after 99 of 100 vertices"),
            (good.replace(b"vertex 100", b"vertex %d" % 2**62), f"it ends after 100 of {2**62} vertices"),
            (good.replace(b"vertex 100", b"vertex -1"), "'element vertex -1' should give the count"),
            (good.replace(b"vertex 100", b"face 100"), "'element face 100' should give the count"),
            (good.replace(b"binary_little_endian", b"ascii"), "its format is 'ascii'"),
            (good.replace(b"float y", b"double y"), "'property double y' is not a float"),
            (good.replace(b"float y", b"float z"), "its vertices do not start with x, y and z"),
            (ply(np.zeros((50, 3))), "none of its 50 vertices is a return"),
            (ply(room(1, 20)), "it has too few points"),
        ]:
            with self.subTest(cause):
                self.first.write_bytes(contents)
                self.assert_refused(f"first.ply: {cause}")


class Lidar(unittest.TestCase):
    def test_finds_the_published_pose(self) -> None:
        folder = Path(os.environ["STARLING_DATA_DIR"], "points")
        known = np.loadtxt(folder / "lidar_scan_next_pose.txt")
        degrees, metres = errors(folder / "lidar_scan.ply", folder / "lidar_scan_next.ply", known)
        self.assertLess(degrees, 0.3)
        self.assertLess(metres, 0.03)


if __name__ == "__main__":
    unittest.main()
