"""Where evaluations run. Each worker is a thread of the library, which calls the fitness or waits for it."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray

from . import _asyncopt
from ._arrays import thread_count
from ._fitness import Objective, context_of, describe
from ._messages import show_note
from ._processes import POLL, Processes
from ._spaces import Box

Evaluate = Callable[[NDArray[Any], _asyncopt.JobContext], object]


def worker_count(options: Mapping[str, Any]) -> int:
    if options.get("workers") is not None:
        return thread_count(options["workers"]) or _asyncopt.default_threads()
    if options.get("executor") not in (None, "processes", "threads"):
        raise ValueError("an executor needs `workers`, the number of evaluations to have under way at once")
    return 1


def _submitting(objective: Objective, executor: Executor, stop: _asyncopt.Stop) -> Evaluate:
    def evaluate(x: NDArray[Any], job: _asyncopt.JobContext) -> object:
        try:
            future = executor.submit(objective, x, context_of(job))
        except RuntimeError as error:  # it is broken, or has been shut down
            if not job.called_off():
                show_note(f"the run stops, since its executor takes no more jobs: {describe(error)}")
            stop.request(None)
            raise
        finished = threading.Event()
        future.add_done_callback(lambda _: finished.set())
        while not finished.wait(POLL):
            if job.stop_requested():
                future.cancel()
                raise InterruptedError("the job was given up")
        if future.cancelled():
            raise CancelledError("the executor cancelled the job")
        return future.result()

    return evaluate


@contextmanager
def evaluator(
    fitness: Callable[..., Any], box: Box, options: Mapping[str, Any], stop: _asyncopt.Stop
) -> Iterator[Evaluate]:
    if not callable(fitness):
        raise TypeError(f"the fitness is {fitness!r:.80}, which cannot be called")
    args = options.get("args", ())
    objective = Objective(
        fitness,
        box if box.names else None,
        args if isinstance(args, tuple) else (args,),
        bool(options.get("context")),
        options.get("kind"),
    )
    workers = worker_count(options)
    executor: Any = options.get("executor")
    if executor is None:
        executor = "processes" if workers > 1 else "threads"
        if workers == 1 and options.get("timeout") is not None and not objective.takes_context:
            raise ValueError(
                "a timeout cannot end a fitness on your own thread; add executor='processes', or look at a context."
                " For a limit on the whole run, use max_time"
            )
    if executor == "threads":
        yield objective.__call__
    elif executor == "processes":
        processes = Processes(objective, workers)
        patience = 0.0
        try:
            yield processes
            patience = 0 if stop.cause() else 1
        finally:
            processes.close(patience)
    elif hasattr(executor, "submit"):
        yield _submitting(objective, executor, stop)
    else:
        raise ValueError(
            f"executor = {executor!r} is unknown; use 'processes', 'threads' or a concurrent.futures.Executor"
        )
