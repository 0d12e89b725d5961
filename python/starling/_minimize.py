from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _asyncopt
from ._arrays import whole_number
from ._evaluation import Evaluate, evaluator, worker_count
from ._fitness import FitnessError, describe
from ._messages import show_note
from ._options import Options, policies_of, require_known
from ._outcomes import ArrayKind, BatchShapeError, Objectives, Residuals
from ._problem import problem_of
from ._results import Evaluation, Front, Result, front_of, result_of, solution_of
from ._spaces import Bits, Bounds, Box


def minimize(fitness: Callable[..., Any], space: Bounds | Bits, **options: Unpack[Options]) -> Result:
    """Searches for the lowest value of a costly function, on workers that never wait for one another.

    Parameters
    ----------
    fitness : callable
        Takes an array, or a dictionary if the parameters have names. Returns a number, a Constrained, an Extras or
        a Failure. An exception or NaN fails that point, and the run goes on; if all fail, the first one comes out.
    space : list, dict or Bits
        For each parameter a tuple (lower, upper), a Real, an Integer or a Choice. Under a name, a number, text,
        True, False or None is fixed.
    max_evaluations : int, default 10000
        The budget. The method plans for it, so give an honest one.
    target : float
        Stop at a value that is this good.
    max_time : float
        Stop after this many seconds.
    stall_evaluations : int
        Stop after this many in a row without an improvement.
    seed : int, default 0
        With one worker, it fixes the run. None draws a new one, or takes the journal's.
    starts : list of points
        To evaluate first, and to search on from.
    subject_to : callable, or a list or dict of them
        Cheap constraints. Each takes what the fitness does; a point is evaluated only where all return True, or a
        number of at most 0.
    from_ : path, data frame or list of dicts
        Old results to search on from, at no cost in budget: a journal, or a table with `value` and the parameters.
    given : dict
        The values that parameters had which those lack.
    noisy : bool
        Values vary by chance, so judge points by their mean.
    updater : str or Updater
        The method. The default needs no tuning.
    validator : str or Validator
        For workers that may be wrong.
    journal : path
        Record the run there, and go on from what the file holds.
    name : str
        Of the fitness and its data. A journal with another name is refused.
    workers : int, default 1
        Evaluations at once; 0 or -1 is one for each core.
    executor : "processes", "threads" or a concurrent.futures.Executor
        Where they run. By default one worker is your own thread, and several are processes.
    timeout : float
        An evaluation that takes more seconds fails. Its process is killed; a thread has to look at its context.
    hang_after : float, default 60
        Without a timeout, no evaluation is taken to hang sooner.
    vectorized : bool or int
        The fitness takes up to this many points as rows, or a dictionary of columns, and returns a value for each.
    args : tuple
        Further arguments of the fitness.
    context : bool
        Give the fitness a Context as its second argument.
    callback : callable
        Is shown each Evaluation, one at a time. To end the run it returns True, or raises StopIteration.
    progress : bool
        Show a progress line.
    max_initial_failures : int
        Give up if this many fail before one succeeds. By default a fifth of the budget, but from 50 to 1000.
    max_outage : float
        The seconds to wait for a fitness that fails where it has worked.

    Returns
    -------
    Result
        Under constraints, check that its `violation` is 0. A KeyboardInterrupt, or a callback's exception, has the
        result so far as its `result`.
    """
    return _optimize(fitness, space, options, maximize=False)


def maximize(fitness: Callable[..., Any], space: Bounds | Bits, **options: Unpack[Options]) -> Result:
    """As `minimize`, for the highest value."""
    return _optimize(fitness, space, options, maximize=True)


def least_squares(residuals: Callable[..., Any], space: Bounds, **options: Unpack[Options]) -> Result:
    """As `minimize`, for the sum of the squares of an array of residuals. That takes far fewer evaluations than the sum
    alone would, and the result has `standard_errors` and a `fit`.
    """
    result = _optimize(residuals, space, options, maximize=False, kind=Residuals)
    if result.fit is None:
        show_note("there are no standard errors, since the run ended before they could be measured")
    elif not result.fit.converged:
        show_note("the fit has not converged; raise max_evaluations")
    elif result.fit.degrees_of_freedom == 0:
        show_note("there are no standard errors, since the parameters are as many as the residuals")
    elif result.fit.undetermined:
        show_note(f"the data do not determine {', '.join(result.fit.undetermined)}")
    return result


def pareto(objectives: Callable[..., Any], space: Bounds, **options: Unpack[Options]) -> Front:
    """Searches for the best trade-offs among several values, each of which is to be low.

    `objectives` returns them as a list or an array, or a Constrained of that. The options are those of `minimize`, but
    for `target` and `updater`.
    """
    if options.get("target") is not None:
        raise ValueError("a front has no target; use max_evaluations, max_time or stall_evaluations")
    return front_of(_optimize(objectives, space, options, maximize=False, kind=Objectives))


class _FirstError:
    """Keeps the first exception of a fitness, with its traceback."""

    def __init__(self, evaluate: Evaluate, stop: _asyncopt.Stop) -> None:
        self._evaluate = evaluate
        self._stop = stop
        self.error: Exception | None = None
        self.ever_returned = False

    def evaluate(self, x: NDArray[Any], job: _asyncopt.JobContext) -> object:
        try:
            outcome = self._evaluate(x, job)
        except BatchShapeError as error:
            self._stop.request(error)
            raise
        except Exception as error:
            if self.error is None and not job.stop_requested():
                self.error = error
                show_note(f"an evaluation has failed, and the run goes on: {describe(error)}")
            raise
        self.ever_returned = True
        return outcome


def _observer(callback: Callable[[Evaluation], Any], box: Box, stop: _asyncopt.Stop) -> Callable[[Any], None]:
    if not callable(callback):
        raise TypeError(f"callback = {callback!r} cannot be called")

    def observe(fields: dict[str, Any]) -> None:
        best = fields.pop("best")
        solution = solution_of(best, box) if best else None
        try:
            answer = callback(Evaluation(parameters=box.parameters(fields["x"]), best=solution, **fields))
        except StopIteration:
            answer = True
        if isinstance(answer, bool | np.bool_) and answer:
            stop.request(None)

    return observe


def _run(
    first: _FirstError, space: Bounds | Bits, box: Box, settings: dict[str, Any], stop: _asyncopt.Stop
) -> dict[str, Any]:
    try:
        if isinstance(space, Bits):
            return _asyncopt.optimize_bits(first.evaluate, whole_number(space.size, "size"), settings, stop)
        return _asyncopt.optimize_box(first.evaluate, box.fields, settings, stop)
    except FitnessError as error:
        if first.error is None or first.ever_returned:
            raise stop.cause() or error from first.error
    first.error.add_note("starling: every evaluation failed, and this was the first exception")
    raise stop.cause() or first.error


def _optimize(
    fitness: Callable[..., Any], space: Bounds | Bits, options: Options, *, maximize: bool, kind: ArrayKind = None
) -> Result:
    require_known(options, Options)
    box = Box([] if isinstance(space, Bits) else space)
    stop = _asyncopt.Stop()
    vectorized, callback = options.get("vectorized"), options.get("callback")
    if isinstance(space, Bits) and any(options.get(name) for name in ("vectorized", "starts", "subject_to", "from_")):
        raise ValueError("`vectorized`, `starts`, `subject_to` and `from_` are for bounds, not for bits")
    settings = {**options, **policies_of(options), **problem_of(options, box)} | {
        "maximize": maximize,
        "workers": worker_count(options),
        "batch": 0 if vectorized is True else vectorized or None,
        "observer": None if callback is None else _observer(callback, box, stop),
    }
    result = None
    try:
        with evaluator(fitness, box, {**options, "kind": kind}, stop) as evaluate:
            result = result_of(_run(_FirstError(evaluate, stop), space, box, settings, stop), box)
        if cause := stop.cause():
            raise cause
    except BaseException as error:
        if result:
            vars(error)["result"] = result
            error.add_note(f"starling: so far, {result}")
        raise
    if result.violation > 0:
        show_note(f"no point has met the constraints; the best misses them by {result.violation:g}")
    return result
