"""Loads the one build of knn and graphml that suits this processor."""

import importlib
from pathlib import Path

from . import _asyncopt

_LEVELS = ["x86-64-v4", "x86-64-v3", "x86-64"]


def _folder(level: str) -> str:
    return "_" + level.replace("-", "_")


_usable = _LEVELS[_LEVELS.index(_asyncopt.instruction_set()) :]
instruction_set = next((level for level in _usable if (Path(__file__).parent / _folder(level)).is_dir()), "baseline")

_module = importlib.import_module(f".{_folder(instruction_set)}._module", __package__)
DynamicIndex, Index, Model, fit = _module.DynamicIndex, _module.Index, _module.Model, _module.fit
