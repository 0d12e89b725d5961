"""The settings of a run, and their form for the bindings."""

import contextlib
import secrets
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import KW_ONLY, dataclass
from difflib import get_close_matches
from numbers import Real
from os import PathLike
from typing import Any, Literal, TypedDict

import numpy as np

from . import _asyncopt
from ._results import Evaluation


class Updater:
    """A method with its settings, such as `Updater("cma-es", step=0.1)`.

    The kinds are "portfolio", "cma-es", "shade", "l-shade", "differential-evolution", "particle-swarm",
    "genetic-search", "cellular", "panmictic" and "islands". The last three also search bits, and "islands" takes
    another as its `updater`. An unknown setting is refused with a list of the known ones.
    """

    def __init__(self, kind: str, **settings: "float | str | Updater") -> None:
        self.kind = kind
        self.settings = settings

    def _flat_settings(self) -> dict[str, float | str]:
        flat: dict[str, float | str] = {}
        for name, value in self.settings.items():
            if isinstance(value, Updater):
                flat[name] = value.kind
                flat |= {f"{name}.{inner}": one for inner, one in value._flat_settings().items()}
            elif isinstance(value, str | Real | np.bool_):
                flat[name] = value if isinstance(value, str) else float(value)
            else:
                raise TypeError(f"the updater's {name} = {value!r} is neither a number nor a name")
        return flat

    def __repr__(self) -> str:
        return f"Updater({', '.join([repr(self.kind), *(f'{name}={one!r}' for name, one in self.settings.items())])})"


@dataclass(frozen=True)
class Validator:
    """Checks results with other workers, for those that may be wrong. A quorum needs as many workers.

    The kinds are "optimistic", "pessimistic" and "full-quorum". Settings that are None have the library's defaults.
    """

    kind: str
    _: KW_ONLY
    quorum: int | None = None
    tolerance: float | None = None
    absolute_tolerance: float | None = None
    pardons: int | None = None
    verification_rate: float | None = None


class SearchOptions(TypedDict, total=False):
    max_evaluations: int
    target: float | None
    seed: int | None
    updater: str | Updater | None
    validator: str | Validator | None
    noisy: bool
    starts: Iterable[Any]
    subject_to: Callable[[Any], Any] | Iterable[Callable[[Any], Any]] | Mapping[str, Callable[[Any], Any]] | None
    from_: Any
    given: Mapping[str, Any] | None
    journal: str | PathLike[str] | None
    name: str
    stall_evaluations: int
    max_initial_failures: int
    max_outage: float | None


class WorkerOptions(TypedDict, total=False):
    args: tuple[Any, ...]
    context: bool
    workers: int
    executor: Literal["processes", "threads"] | Executor | None
    timeout: float | None
    hang_after: float


class Options(SearchOptions, WorkerOptions, total=False):
    max_time: float | None
    vectorized: bool | int
    callback: Callable[[Evaluation], bool | None] | None
    progress: bool


# What SciPy and Optuna call some of the options.
_ELSEWHERE = dict.fromkeys(["maxiter", "maxfun", "maxfev", "n_trials"], "max_evaluations") | {
    "x0": "starts",
    "constraints": "subject_to",
    "n_jobs": "workers",
    "threads": "workers",
    "rng": "seed",
    "random_state": "seed",
}


def require_known(options: Mapping[str, Any], kind: type) -> None:
    known = list(kind.__annotations__)
    for name in options:
        if name not in known:
            near = get_close_matches(_ELSEWHERE.get(name, name), known, 1)
            remedy = f"did you mean {near[0]!r}?" if near else f"the options are {', '.join(known)}"
            raise TypeError(f"there is no option {name!r}; {remedy}")


def _any_seed(journal: str | PathLike[str] | None) -> int:
    """That of the journal, if a run has begun it."""
    with contextlib.suppress(OSError, KeyError, ValueError):
        if journal:
            return int(_asyncopt.journal_problem(journal)["seed"])
    return secrets.randbits(63)


def policies_of(options: Mapping[str, Any]) -> dict[str, Any]:
    updater, validator = options.get("updater"), options.get("validator")
    seed = options.get("seed", 0)
    return {
        "seed": _any_seed(options.get("journal")) if seed is None else seed,
        "updater": updater.kind if isinstance(updater, Updater) else updater,
        "updater_settings": updater._flat_settings() if isinstance(updater, Updater) else {},
        "validator": vars(validator) if isinstance(validator, Validator) else {"kind": validator},
    }
