"""Gives a spawned process the variables of the user's modules, as a forked one would have them.

Importing a module afresh loses what has been assigned to it since. So the worker lists a digest of each variable, and
is sent those whose digests differ from the parent's. One that does not pickle keeps the value that the import gave it.
"""

import contextlib
import hashlib
import importlib
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

Place: TypeAlias = tuple[str, ...]
"""A module's name, perhaps that of a class in it, and a variable's."""

Dumps: TypeAlias = Callable[[object], bytes]


def _is_the_users(module: object) -> bool:
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    if (
        not isinstance(file, str)
        or not file.endswith(".py")
        or getattr(vars(module).get("__spec__"), "_initializing", False)
    ):
        return False
    installed = (sysconfig.get_path("stdlib"), str(Path(__file__).parent))
    return not file.startswith(tuple(f"{folder}/" for folder in installed)) and "-packages/" not in file


def user_modules() -> list[str]:
    """Those that have been imported, and are neither Python's own nor installed."""
    return [name for name, module in list(sys.modules.items()) if name != "__mp_main__" and _is_the_users(module)]


def _variables(name: str) -> Iterator[tuple[Place, object]]:
    for key, value in list(vars(sys.modules[name]).items()):
        if key.startswith("__") or isinstance(value, ModuleType):
            continue
        own = getattr(value, "__module__", None) == sys.modules[name].__name__ if callable(value) else False
        if own and isinstance(value, type) and value.__name__ == key:
            for inner, held in list(vars(value).items()):
                if not inner.startswith("_") and not hasattr(held, "__get__") and not isinstance(held, value):
                    yield (name, key, inner), held
        elif not (own and getattr(value, "__qualname__", None) == key):  # which the import defines
            yield (name, key), value


def _pickles(modules: list[str], dumps: Dumps) -> Iterator[tuple[Place, bytes]]:
    for name in modules:
        for place, value in _variables(name):
            with contextlib.suppress(Exception):
                yield place, dumps(value)


def digests(modules: list[str], dumps: Dumps) -> dict[Place, bytes]:
    """In a worker. It imports the modules first, since a fitness may do so only when it is called."""
    for name in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    found = [name for name in modules if name in sys.modules]
    return {place: hashlib.sha256(data).digest() for place, data in _pickles(found, dumps)}


def differences(modules: list[str], theirs: dict[Place, bytes], dumps: Dumps) -> dict[Place, bytes]:
    """In the parent: the pickles of the variables that a worker lacks, or has otherwise."""
    return {
        place: data for place, data in _pickles(modules, dumps) if hashlib.sha256(data).digest() != theirs.get(place)
    }


def assign(changes: dict[Place, bytes], loads: Callable[[bytes], object]) -> None:
    """In a worker. A dictionary, list or set is changed in place, since other names may refer to it."""
    for (module, *classes, name), data in changes.items():
        with contextlib.suppress(Exception):
            owner = importlib.import_module(module)
            owner = getattr(owner, classes[0]) if classes else owner
            old, new = getattr(owner, name, None), loads(data)
            if isinstance(old, dict | set | list) and type(old) is type(new):
                old.clear()
                getattr(old, "extend" if isinstance(old, list) else "update")(new)
            else:
                setattr(owner, name, new)
                for function in list(vars(owner).values()) if module == "__main__" and not classes else ():
                    if getattr(function, "__module__", "") == "__mp_main__":  # whose globals multiprocessing has copied
                        getattr(function, "__globals__", {})[name] = new
