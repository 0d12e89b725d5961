from collections.abc import Callable
from typing import Any

from ._asyncopt import JobContext, Stop

def work(
    evaluate: Callable[[Any, JobContext], object],
    parameters: list[dict[str, Any]],
    settings: dict[str, Any],
    stop: Stop,
    /,
) -> int: ...
