"""The options that need the space, in their form for the bindings: starts, cheap constraints and old results."""

import csv
import io
from collections.abc import Callable, Mapping
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._spaces import Box


def _starts(given: Any) -> list[Any]:
    """A list of points, also if just one was given."""
    if isinstance(given, Mapping):
        return [given]
    points = [] if given is None else list(given)
    return [points] if points and isinstance(points[0], Real) else points


def _on_array(test: Callable[[Any], Any], name: str, box: Box) -> Callable[[NDArray[Any]], float]:
    if not callable(test):
        raise TypeError(f"the cheap constraint {name!r} is {test!r:.80}, which cannot be called")

    def excess(x: NDArray[Any]) -> float:
        answer = test(box.parameters(x) if box.names else x)
        if isinstance(answer, bool | np.bool_):
            return -np.inf if answer else np.inf
        if not isinstance(answer, Real):
            raise TypeError(f"the cheap constraint {name!r} returned {answer!r:.80}; return True, False or a number")
        return float(answer)

    return excess


def _cheap_constraints(given: Any, box: Box) -> list[tuple[str, Callable[[NDArray[Any]], float]]]:
    if not isinstance(given, Mapping):
        tests = given if isinstance(given, list | tuple) else [] if given is None else [given]
        given = {f"{getattr(test, '__name__', 'function')}, number {i}": test for i, test in enumerate(tests, 1)}
    return [(str(name), _on_array(test, name, box)) for name, test in given.items()]


def _tables(given: Any, box: Box) -> list[tuple[str, bytes]]:
    if given is None:
        return []
    if isinstance(given, str | PathLike):
        return [(fspath(given), Path(given).read_bytes())]
    if hasattr(given, "to_dict"):
        given = (given.reset_index() if any(given.index.names) else given).to_dict("records")
    if not isinstance(given, list | tuple):
        raise TypeError(
            f"from_ is {given!r:.80}; give a path, a data frame, a list of dictionaries, or a list of those"
        )
    if not given or not all(isinstance(row, Mapping) for row in given):
        return [table for one in given for table in _tables(one, box)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in given for name in row)))
    writer.writeheader()
    writer.writerows({name: box.text_of(str(name), value) for name, value in row.items()} for row in given)
    return [("from_", text.getvalue().encode(errors="backslashreplace"))]


def problem_of(options: Mapping[str, Any], box: Box) -> dict[str, Any]:
    return {
        "starts": [box.coordinates(start) for start in _starts(options.get("starts"))],
        "subject_to": _cheap_constraints(options.get("subject_to"), box),
        "from_": _tables(options.get("from_"), box),
        "given": {name: box.text_of(name, value) for name, value in (options.get("given") or {}).items()},
    }
