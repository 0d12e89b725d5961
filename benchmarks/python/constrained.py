"""How often problems with equalities or steps are solved within 2,000 evaluations."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import pi, sin
from numpy.typing import NDArray

import starling as st


def hs71(x: NDArray[Any]) -> st.Constrained:
    return st.Constrained(x[0] * x[3] * x[:3].sum() + x[2], [25 - x.prod()], [x @ x - 40])


def g05(x: NDArray[Any]) -> st.Constrained:
    a, b, u, v = x
    return st.Constrained(
        3 * a + 1e-6 * a**3 + 2 * b + 2e-6 / 3 * b**3,
        [u - v - 0.55, v - u - 0.55],
        [
            1000 * (sin(-u - 0.25) + sin(-v - 0.25)) + 894.8 - a,
            1000 * (sin(u - 0.25) + sin(u - v - 0.25)) + 894.8 - b,
            1000 * (sin(v - 0.25) + sin(v - u - 0.25)) + 1294.8,
        ],
    )


def g13(x: NDArray[Any]) -> st.Constrained:
    return st.Constrained(np.exp(x.prod()), [], [x @ x - 10, x[1] * x[2] - 5 * x[3] * x[4], x[0] ** 3 + x[1] ** 3 + 1])


def vessel(x: NDArray[Any]) -> st.Constrained:
    shell, head, r, length = x
    return st.Constrained(
        0.6224 * shell * r * length + 1.7781 * head * r**2 + 3.1661 * shell**2 * length + 19.84 * shell**2 * r,
        [0.0193 * r - shell, 0.00954 * r - head, 1_296_000 - pi * r**2 * length - 4 / 3 * pi * r**3, length - 240],
    )


PLATE = st.Real(0.0625, 6.1875, step=0.0625)
PROBLEMS: dict[str, tuple[Callable[[Any], st.Constrained], list[Any], float]] = {
    "Hock and Schittkowski's 71": (hs71, [(1, 5)] * 4, 17.0140173),
    "CEC 2006's g05": (g05, [(0, 1200)] * 2 + [(-0.55, 0.55)] * 2, 5126.49811),
    "CEC 2006's g13": (g13, [(-2.3, 2.3)] * 2 + [(-3.2, 3.2)] * 3, 0.05394985),
    "the pressure vessel": (vessel, [PLATE, PLATE, (10, 200), (10, 200)], 6059.714335),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    seeds = range(1, parser.parse_args().seeds + 1)
    for name, (fitness, space, least) in PROBLEMS.items():
        runs = [st.minimize(fitness, space, max_evaluations=2000, target=least * (1 + 1e-6), seed=s) for s in seeds]
        solved = [run for run in runs if run.reason == "target"]
        print(
            f"{name}: {len(solved)} of {len(runs)}, and {sum(run in solved for run in runs[:10])} of the first 10;"
            f" a median of {np.median([run.evaluations for run in solved]):.0f} evaluations;"
            f" equalities within {max(abs(run.equalities).max(initial=0) for run in solved):.2e}"
        )


if __name__ == "__main__":
    main()
