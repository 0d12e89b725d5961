"""The hypervolume of `pareto`'s fronts, beside pymoo's NSGA-II with the same budget and with twice as much."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

import starling as st

# The best and the worst of each objective on the true front.
CORNERS = {
    "zdt1": ([0, 0], [1, 1]),
    "zdt3": ([0, -0.773], [0.852, 1]),
    "zdt4": ([0, 0], [1, 1]),
    "dtlz2": ([0, 0, 0], [1, 1, 1]),
    "tnk": ([0.042, 0.042], [1.038, 1.038]),
    "osy": ([-274, 4], [-42, 76]),
    "kursawe": ([-20, -11.63], [-14.44, 0]),
    "welded_beam": ([2.38, 0.00044], [36.4, 0.0158]),
}


def hypervolume(name: str, values: NDArray[Any], reference: float) -> float:
    """As a share of the box from the best corner to `reference` times the true front's extent."""
    best, worst = np.array(CORNERS[name])
    scaled = (values.reshape(-1, len(best)) - best) / (worst - best) / reference
    return float(HV(ref_point=np.ones(len(best)))(scaled)) if len(scaled) else 0.0


def front_of(name: str, method: str, budget: int, seed: int, flight: int) -> NDArray[Any]:
    """NSGA-II keeps its defaults, and is credited with all the points that it has evaluated."""
    problem = get_problem(name)
    if method == "Starling":
        search = st.Search(list(zip(problem.xl, problem.xu, strict=True)), max_evaluations=budget, seed=seed)
        random = np.random.default_rng(seed)
        out: list[st.Job] = []
        while not search.done:
            while len(out) < flight and (job := search.try_ask()):
                out.append(job)
            job = out.pop(random.integers(len(out)))
            f, g = problem.evaluate(job.x, return_values_of=["F", "G"])
            search.tell(job, st.Constrained(st.Objectives(f), g))
        return np.array([point.objectives for point in search.front])
    seen = []
    minimize(problem, NSGA2(), ("n_eval", budget), seed=seed, callback=lambda run: seen.extend(run.off))
    values = np.array([one.F for one in seen if one.feas])
    return values[NonDominatedSorting().do(values, only_non_dominated_front=True)] if len(values) else values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--flight", type=int, default=1)
    parser.add_argument("--budgets", type=int, nargs="+", default=(500, 2000))
    parser.add_argument("--alone", action="store_true", help="leave NSGA-II out")
    given = parser.parse_args()
    methods = [("Starling", 1)] if given.alone else [("Starling", 1), ("NSGA-II", 1), ("NSGA-II", 2)]
    columns = [(method, times * budget) for budget in given.budgets for method, times in methods]
    print(f"{'reference 1.1 / 11':18}", *(f"{method:>8} {budget:4}" for method, budget in columns))
    with ProcessPoolExecutor() as pool:
        for name in CORNERS:
            runs = [
                [pool.submit(front_of, name, *c, seed, given.flight) for seed in range(1, given.seeds + 1)]
                for c in columns
            ]
            means = [[np.mean([hypervolume(name, one.result(), r) for one in own]) for r in (1.1, 11)] for own in runs]
            print(f"{name:18}", *(f"{near:7.3f}/{far:.3f}" for near, far in means), flush=True)


if __name__ == "__main__":
    main()
