from collections.abc import Callable
from typing import Any

from ._asyncopt import Job, Stop

def work(
    evaluate: Callable[[Any, Job], object], parameters: list[dict[str, Any]], settings: dict[str, Any], stop: Stop, /
) -> int: ...
