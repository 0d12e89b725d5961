"""A process for each worker, which is replaced when it dies or is told to stop.

They are spawned, since a fork would inherit the locks and thread pools of whatever the user has imported.
"""

import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from importlib.util import find_spec
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any

from numpy.typing import NDArray

from . import _asyncopt, _module_state
from ._fitness import Objective, context_of, describe
from ._outcomes import Outcome

POLL = 0.05  # seconds between looks at a stop token


class RemoteTraceback(Exception):
    """The cause of an exception from another process, which shows where that was raised."""


def _dumps(what: object) -> bytes:
    """Only cloudpickle can send a lambda, a closure, or a function from a notebook."""
    if find_spec("cloudpickle") is None:
        return pickle.dumps(what)
    import cloudpickle

    return bytes(cloudpickle.dumps(what))


def _unsendable(cause: BaseException) -> TypeError:
    remedy = "" if find_spec("cloudpickle") else "; define it at the top of a file, or run: pip install cloudpickle"
    return TypeError(f"the fitness cannot be sent to another process ({describe(cause)}){remedy}")


def _report(error: Exception) -> bytes:
    where = "\n" + "".join(traceback.format_exception(error)).rstrip()
    try:
        message = _dumps((error, where))
        pickle.loads(message)
    except Exception:
        return pickle.dumps((RuntimeError(describe(error)), where))
    return message


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.killpg(0, signal.SIGKILL)


class _Session:
    """What a worker can be asked to do."""

    evaluate: Objective

    def digests(self, modules: list[str]) -> _module_state.Digests:
        return _module_state.digests(modules)

    def prepare(self, changes: dict[_module_state.Place, bytes], objective: bytes) -> None:
        _module_state.assign(changes)
        self.evaluate = pickle.loads(objective)


def _serve(connection: Connection) -> None:
    """The worker's side. It answers each call with (result, None) or (error, traceback)."""
    os.setpgid(0, 0)  # Ctrl-C is the parent's to handle, and a kill is to reach whatever the fitness has started
    if signal.SIGINT in signal.sigpending():
        signal.sigwait({signal.SIGINT})
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    threading.Thread(target=_end_with_parent, daemon=True).start()
    session = _Session()
    with contextlib.suppress(EOFError, ConnectionError):
        while message := connection.recv_bytes():
            try:
                method, *arguments = pickle.loads(message)
                answer = pickle.dumps((getattr(session, method)(*arguments), None))
            except Exception as error:
                answer = _report(error)
            sys.stdout.flush()
            connection.send_bytes(answer)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), name="starling-worker")
        # It is in the parent's process group while it starts, and inherits the mask.
        resource_tracker.ensure_running()  # which would unblock the signal
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self.process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        theirs.close()

    def send(self, message: bytes) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` tells of it
            self.connection.send_bytes(message)

    def receive(self, give_up: Callable[[], bool] = lambda: False) -> Any:
        """The worker's answer. Raises ChildProcessError if it has died, or InterruptedError once `give_up()`."""
        while not wait([self.connection], POLL) and self.process.is_alive():
            if give_up():
                raise InterruptedError("the worker process was ended")
        with contextlib.suppress(EOFError, ConnectionError):
            if self.connection.poll():
                return pickle.loads(self.connection.recv_bytes())
        self.process.join(0.5)
        code = self.process.exitcode or 0
        raise ChildProcessError(
            f"the worker process died ({signal.strsignal(-code) if code < 0 else f'status {code}'})"
        )

    def end(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid or 0, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        self.connection.close()


class Processes:
    """Evaluates each worker's jobs in that worker's process. Only its own thread of the library calls for one."""

    def __init__(self, objective: Objective, count: int) -> None:
        try:
            pickled = _dumps(objective)
        except Exception as error:
            raise _unsendable(error) from error
        self._workers: dict[int, _Worker] = {}
        try:
            for number in range(count):
                self._workers[number] = _Worker()
            self._preparation = pickle.dumps(("prepare", self._changed_variables(), pickled))
            if count == 1 and 1 in self._workers:
                self._workers.pop(1).end()
            for worker in self._workers.values():
                worker.send(self._preparation)
            for worker in self._workers.values():
                answer, where = worker.receive()
                if where:
                    raise _unsendable(answer) from RemoteTraceback(where)
        except BaseException as error:
            self.close(0)
            if isinstance(error, ChildProcessError):
                raise ChildProcessError(
                    f"{error} as it started. It imports your script, so that must be a file, with the run under"
                    " `if __name__ == '__main__':`"
                ) from None
            raise

    def _changed_variables(self) -> dict[_module_state.Place, bytes]:
        """cloudpickle sends the script's own along with its functions."""
        modules = [name for name in _module_state.user_modules() if name != "__main__" or not find_spec("cloudpickle")]

        def digests(number: int) -> _module_state.Digests:
            if number not in self._workers:
                self._workers[number] = _Worker()
            self._workers[number].send(pickle.dumps(("digests", modules)))
            found: _module_state.Digests = self._workers[number].receive()[0]
            return found

        return _module_state.assignments(modules, digests(0), lambda: digests(1), _dumps)

    def __call__(self, x: NDArray[Any], job: _asyncopt.JobContext) -> Outcome | list[Outcome]:
        if job.worker not in self._workers or not self._workers[job.worker].process.is_alive():
            self._replace(job)
        worker = self._workers[job.worker]
        worker.send(pickle.dumps(("evaluate", x, context_of(job))))
        try:
            answer, where = worker.receive(job.stop_requested)
        except (ChildProcessError, InterruptedError):
            self._replace(job)  # now, so that the start does not count against the next job's timeout
            raise
        if where:
            raise answer from RemoteTraceback(where)
        outcome: Outcome | list[Outcome] = answer
        return outcome

    def _replace(self, job: _asyncopt.JobContext) -> None:
        if old := self._workers.pop(job.worker, None):
            old.end()
        if job.called_off():
            raise InterruptedError("the run is ending")
        new = self._workers[job.worker] = _Worker()
        try:
            new.send(self._preparation)
            error, where = new.receive(job.called_off)
            if where:
                raise error from RemoteTraceback(where)
        except BaseException:
            self._workers.pop(job.worker).end()
            raise

    def close(self, patience: float) -> None:
        """Lets the workers exit by themselves for some seconds."""
        try:
            for worker in self._workers.values():
                worker.connection.close()
            for worker in self._workers.values():
                worker.process.join(patience / len(self._workers))
        finally:
            for worker in self._workers.values():
                worker.end()
