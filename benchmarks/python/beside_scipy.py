"""The Python package beside its peers: beside_scipy.py [trees] [overhead] [processes]."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray

import starling as st

Points = NDArray[Any]


def least_seconds(calls: list[Callable[[], object]], rounds: int) -> list[float]:
    """The calls take turns, so that a busy moment costs them alike."""
    best = [np.inf] * len(calls)
    for _ in range(rounds):
        for i, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def read_scan(path: Path) -> Points:
    """x, y and z of a binary PLY of floats, without the points at the origin."""
    head, _, body = path.read_bytes().partition(b"end_header\n")
    points = np.frombuffer(body, "<f4").reshape(-1, head.count(b"property"))[:, :3]
    return np.ascontiguousarray(points[points.any(axis=1)])


def clouds() -> Iterator[tuple[str, Points, Points]]:
    if folder := os.environ.get("STARLING_DATA_DIR"):
        scan, later = (read_scan(Path(folder, f"points/lidar_{name}.ply")) for name in ("scan", "scan_next"))
        autzen = np.load(Path(folder, "points/autzen_xyz.npy"))
        yield "scan, itself", scan, scan
        yield "scan, the next", scan, later
        yield "Autzen, itself", autzen, autzen
    random = np.random.default_rng(1)
    points, queries = random.random((2, 2_000_000, 3))
    yield "2M uniform, 2M others", points, queries
    yield "2M uniform, float32", points.astype("f4"), queries.astype("f4")


def trees() -> None:
    from pykdtree.kdtree import KDTree
    from scipy import spatial

    def run(build: Callable[[Points], Any], points: Points, queries: Points) -> None:
        build(points).query(queries, k=10)

    print(f"build and query, k = 10, one thread, {st.instruction_set}: ms for Starling, SciPy, pykdtree; the lead")
    for name, points, queries in clouds():
        calls: list[Callable[[], object]] = [
            partial(run, kind, points, queries) for kind in (st.KDTree, spatial.KDTree, KDTree)
        ]
        ours, *peers = least_seconds(calls, 2 if len(points) > 10**6 else 9)
        print(f"{name:24}", *(f"{1e3 * seconds:8.1f}" for seconds in (ours, *peers)), f"{min(peers) / ours:6.2f}")


def overhead() -> None:
    """The whole time of a step with the cheapest updater, less the fitness, bounds what the bindings add."""
    count = 200_000
    print("microseconds for an evaluation in 10 dimensions, with the updater's own step")
    for name, space, fitness, point in [
        ("an array", [(-5, 5)] * 10, lambda x: x[0] * x[1], np.ones(10)),
        ("a dictionary", {f"x{i}": (-5, 5) for i in range(10)}, lambda p: p["x0"] * p["x1"], {"x0": 1.0, "x1": 1.0}),
    ]:
        run = partial(st.minimize, fitness, space, updater="differential-evolution", max_evaluations=count)
        assert run().evaluations == count
        whole, alone = least_seconds([run, partial(call_repeatedly, fitness, point, count)], 5)
        print(f"{name:24}{(whole - alone) / count * 1e6:8.2f}")


def call_repeatedly(fitness: Callable[[Any], object], point: object, count: int) -> None:
    for _ in range(count):
        fitness(point)


def unequal_job(x: Points, context: st.Context, folder: Path) -> float:
    """Sleeps for 50 ms on average, since 8 processes share 2 cores here, and notes how long it took."""
    start = time.perf_counter()
    time.sleep(0.01 + 0.08 * context.seed / 2**64)
    with (folder / str(context.worker)).open("a") as log:
        print(time.perf_counter() - start, file=log)
    return float(((x - 1) ** 2 - np.cos(6 * x)).sum())


def processes() -> None:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as name:
        start = time.perf_counter()
        run = st.minimize(
            unequal_job, [(-5, 5)] * 10, args=(Path(name),), context=True, workers=8, max_evaluations=3000
        )
        whole = time.perf_counter() - start
        busy = sum(np.loadtxt(log).sum() for log in Path(name).iterdir()) / 8
    print(f"8 processes, 3000 jobs of 10 to 90 ms: {busy / run.seconds:.1%} busy; {busy / whole:.1%} with their start")


if __name__ == "__main__":
    for benchmark in (trees, overhead, processes):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            benchmark()
