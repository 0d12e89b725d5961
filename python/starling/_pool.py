from collections.abc import Callable
from os import PathLike
from typing import Any, Unpack

from . import _asyncopt
from ._evaluation import evaluator, worker_count
from ._options import WorkerOptions, require_known
from ._spaces import Bounds, Box


def work(
    fitness: Callable[..., Any],
    space: Bounds,
    *,
    credentials: str | PathLike[str],
    name: str = "",
    **options: Unpack[WorkerOptions],
) -> int:
    """Evaluates the jobs of a pool, as `starling work` does, and returns their number once its run has finished.

    `credentials` is a file from `starling enroll`. `space` and `name` must be those that the pool serves. The options
    are `minimize`'s `args`, `context`, `workers`, `executor`, `timeout` and `hang_after`. The text of an exception
    stays on this machine.
    """
    require_known(options, WorkerOptions)
    try:
        from . import _nats
    except ImportError as error:
        raise OSError(
            "the pool needs libnats; install it and OpenSSL (libnats-dev, libssl-dev), then build starling-hpc again"
        ) from error
    box, stop = Box(space), _asyncopt.Stop()
    settings = {**options, "credentials": credentials, "name": name, "workers": worker_count(options)}
    with evaluator(fitness, box, options, stop) as evaluate:
        results = _nats.work(evaluate, box.fields, settings, stop)
    if cause := stop.cause():
        raise cause
    return results
