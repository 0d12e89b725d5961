"""The default optimiser on the 24 noiseless BBOB functions, beside pycma and SciPy.

A run's score is the share of the 51 errors 1e2, 10^1.8, ... 1e-8 that it reaches.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import cma
import ioh
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import optimize

import starling as st

Floats = NDArray[np.float64]
TARGETS = np.logspace(2, -8, 51)
BUDGETS = (20, 100, 1000)  # per dimension
GROUPS = {
    "all functions": range(24),
    "separable": range(5),
    "moderate conditioning": range(5, 9),
    "ill-conditioned": range(9, 14),
    "multimodal, with a trend": range(14, 19),
    "multimodal, without one": range(19, 24),
}


class RunEndedError(Exception):
    """The budget is spent, or the last target reached."""


class Recorder:
    """A problem that counts for all solvers alike."""

    def __init__(self, function: int, instance: int, dimension: int, budget: int) -> None:
        self.problem = ioh.get_problem(function, instance, dimension)
        self.lowest = self.problem.optimum.y
        self.bounds = [(-5.0, 5.0)] * dimension
        self.budget = budget
        self.errors: list[float] = []

    def __call__(self, x: Floats) -> float:
        value = float(self.problem(x.tolist()))
        self.errors.append(value - self.lowest)
        if len(self.errors) == self.budget or self.errors[-1] <= TARGETS[-1]:
            raise RunEndedError
        return value

    def evaluations_to_targets(self) -> Floats:
        """Infinity for those that were not reached."""
        before = np.searchsorted(-np.fmin.accumulate(self.errors), -TARGETS)
        return np.where(before < len(self.errors), before + 1, np.inf)


def starling(f: Recorder, seed: int, in_flight: int = 1) -> None:
    """The jobs in flight are told in random order. Repeats of the best count as evaluations."""
    search = st.Search(f.bounds, max_evaluations=f.budget, seed=seed)
    random = np.random.default_rng(seed)
    jobs = [search.ask() for _ in range(in_flight)]
    for place in random.integers(in_flight, size=f.budget):
        search.tell(jobs[place].id, f(jobs[place].x))
        jobs[place] = search.ask()


def pycma(f: Recorder, seed: int) -> None:
    """IPOP-CMA-ES, from uniform points with a fifth of the range as its step."""
    random = np.random.default_rng(seed)
    options = {"bounds": [-5, 5], "seed": seed, "verbose": -9}
    cma.fmin2(f, lambda: random.uniform(-4, 4, len(f.bounds)), 2, options, restarts=100)


def slsqp(f: Recorder, seed: int) -> None:
    """Restarted from uniform points."""
    random = np.random.default_rng(seed)
    while True:
        start = random.uniform(-4, 4, len(f.bounds))
        optimize.minimize(f, start, method="SLSQP", bounds=f.bounds, options={"ftol": 1e-11, "maxiter": 10_000})


Solver = Callable[[Recorder, int], None]
PEERS: dict[str, Solver] = {"pycma": pycma, "SciPy's SLSQP": slsqp}


def run(solver: Solver, dimension: int, budget: int, case: tuple[int, int]) -> Floats:
    function, instance = case
    f = Recorder(function, instance, dimension, budget * dimension)
    with suppress(RunEndedError):
        solver(f, 100 * instance + function)
    return f.evaluations_to_targets() / dimension


def costs(solver: Solver, dimension: int, budget: int, instances: range) -> Floats:
    """Evaluations per dimension, by function, instance and target."""
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(partial(run, solver, dimension, budget), product(range(1, 25), instances)))
    return np.array(rows).reshape(24, len(instances), len(TARGETS))


def score(spent: Floats, budget: float) -> str:
    """The percentage, and its standard error over the instances."""
    shares = 100 * (spent <= budget).mean(axis=2)
    return f"{shares.mean():5.1f} ± {np.sqrt(shares.var(axis=1).sum() / shares.shape[1]) / len(shares):.1f}"


def plot(results: dict[str, Floats], dimension: int, path: Path) -> None:
    figure = Figure(figsize=(11, 6), layout="constrained")
    budgets = np.geomspace(1, BUDGETS[-1], 200)
    for axes, (title, functions) in zip(
        figure.subplots(2, 3, sharex=True, sharey=True).flat, GROUPS.items(), strict=True
    ):
        for name, spent in results.items():
            axes.semilogx(budgets, [100 * (spent[functions] <= budget).mean() for budget in budgets], label=name)
        axes.set(title=title, ylim=(0, 101))
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.supxlabel(f"evaluations per dimension, d = {dimension}")
    figure.supylabel("targets reached, %")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder for the plots")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[5, 10, 20])
    parser.add_argument("--instances", type=int, nargs=2, default=[1, 15], metavar=("FIRST", "LAST"))
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    given = parser.parse_args()
    instances = range(given.instances[0], given.instances[1] + 1)
    given.results.mkdir(parents=True, exist_ok=True)
    for d in given.dimensions:
        print(f"{f'd = {d}':24}", *(f"{f'{budget} d':>11}" for budget in BUDGETS))
        # Starling plans for its budget, so each has runs of its own. The peers do not.
        own = {budget: costs(starling, d, budget, instances) for budget in BUDGETS}
        print(f"{'Starling':24}", *(score(own[budget], budget) for budget in BUDGETS), flush=True)
        results = {"Starling": own[BUDGETS[-1]]}
        results |= {name: costs(peer, d, BUDGETS[-1], instances) for name, peer in PEERS.items() if not given.alone}
        for name, spent in results.items():
            print(f"{f'{name}, one run':24}", *(score(spent, budget) for budget in BUDGETS), flush=True)
        for in_flight in (16, 64) if d == 10 else ():
            spent = costs(partial(starling, in_flight=in_flight), d, 100, instances)
            print(f"{f'Starling, {in_flight} in flight':36}", score(spent, 100), flush=True)
        plot(results, d, given.results / f"bbob_{d}.png")


if __name__ == "__main__":
    main()
