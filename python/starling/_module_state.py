"""Gives spawned processes what has been assigned to the user's modules since they were imported.

A variable has been assigned if two fresh imports agree on its digest, and the parent's differs. One on which they
disagree, such as a scratch folder or an unseeded generator, is meant to be each process's own.
"""

import contextlib
import hashlib
import importlib
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NoReturn, TypeAlias

import numpy as np

Place: TypeAlias = tuple[str, ...]
"""A module's name, a variable's, and then any keys or attributes within that."""

Digests: TypeAlias = dict[Place, bytes]


def _is_the_users(module: object) -> bool:
    own = vars(module) if isinstance(module, ModuleType) else {}
    file = own.get("__file__")
    if not isinstance(file, str) or not file.endswith(".py") or getattr(own.get("__spec__"), "_initializing", False):
        return False
    installed = (f"{sysconfig.get_path('stdlib')}/", f"{Path(__file__).parent}/")
    return not file.startswith(installed) and "-packages/" not in file


def user_modules() -> list[str]:
    """Those that have been imported, and are neither Python's own nor installed."""
    return [name for name, module in list(sys.modules.items()) if name != "__mp_main__" and _is_the_users(module)]


class _Digester(pickle.Pickler):
    """Hashes a pickle as it is written, so that no array is copied."""

    def __init__(self, value: object) -> None:
        self.hash = hashlib.sha256()
        super().__init__(self, pickle.HIGHEST_PROTOCOL)
        self.fast = True  # equal texts then give the same bytes, whether or not they are one object
        self.dump(value)

    def write(self, data: Any) -> None:
        self.hash.update(data.raw() if isinstance(data, pickle.PickleBuffer) else data)

    def persistent_id(self, value: object) -> object:
        if isinstance(value, set | frozenset):
            return str(sorted(map(repr, value)))
        if isinstance(value, np.memmap):
            return str((value.filename, value.offset, value.shape, value.dtype))
        if isinstance(value, FunctionType):
            return str((value.__qualname__, value.__code__.co_firstlineno))
        return value.__qualname__ if isinstance(value, type) else None


def _digest(value: object) -> bytes:
    """What does not pickle is known only by its type."""
    try:
        return _Digester(value).hash.digest()
    except Exception:
        return type(value).__qualname__.encode()


def _members(value: object) -> Mapping[str, Any] | None:
    """What a small dictionary holds by name, or a class or an object of the user's."""
    kind = value if isinstance(value, type) else type(value)
    is_own = _is_the_users(sys.modules.get(kind.__module__)) or kind.__name__.endswith("Namespace")
    held = value if type(value) is dict else getattr(value, "__dict__", None) if is_own else None
    if held is None or len(held) > 1000 or not all(isinstance(key, str) for key in held):
        return None
    return {key: one for key, one in held.items() if not key.startswith("__")}


def _walk(place: Place, members: Mapping[str, Any], seen: set[int]) -> Iterator[tuple[Place, object, bytes]]:
    """Each value with its digest, which for one with members covers only their names. They follow it."""
    for key, value in list(members.items()):
        if key.startswith("__") or isinstance(value, ModuleType):
            continue
        inner = _members(value) if len(place) < 6 else None
        outline = value if inner is None or isinstance(value, type) else (type(value), sorted(inner))
        yield (*place, key), value, _digest(outline)
        if inner is not None and id(value) not in seen:
            yield from _walk((*place, key), inner, seen | {id(value)})


def _at(place: Place) -> Any:
    found: Any = importlib.import_module(place[0])
    for key in place[1:]:
        found = found[key] if type(found) is dict else getattr(found, key)
    return found


class _Sentinel:
    """Stands for a bare `object()`, which is known only by the place where it first stands."""

    def __init__(self, place: Place) -> None:
        self.place = place

    def __reduce__(self) -> tuple[Any, ...]:
        return _at, (self.place,)


class _Unsent:
    """Stands for a value that did not reach the worker. A fitness that uses it fails, and one that does not runs."""

    def __init__(self, place: Place, cause: str) -> None:
        self._place, self._cause = place, cause

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unsent, (self._place, self._cause)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            f"{'.'.join(self._place)} was assigned a value that a worker process cannot get ({self._cause});"
            " make it in the fitness or on import, or use executor='threads'"
        )

    __getattr__ = __call__ = __bool__ = __str__ = __getitem__ = __iter__ = __len__ = __enter__ = __exit__ = _refuse
    __eq__ = __hash__ = _refuse


def _variables(modules: list[str]) -> Iterator[tuple[Place, object, bytes]]:
    sentinels: dict[int, Place] = {}
    for name in modules:
        for place, value, digest in _walk((name,), vars(sys.modules[name]) if name in sys.modules else {}, set()):
            first = sentinels.setdefault(id(value), place) if type(value) is object else place
            yield (place, value, digest) if first == place else (place, _Sentinel(first), str(first).encode())


def digests(modules: list[str]) -> Digests:
    """In a worker. It imports the modules first, since a fitness may do so only when it is called."""
    for name in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    return {place: digest for place, _, digest in _variables(modules)}


def assignments(
    modules: list[str], first: Digests, second: Callable[[], Digests], dumps: Callable[[object], bytes]
) -> dict[Place, bytes]:
    """In the parent, from the digests of two workers."""
    differing = [(place, value) for place, value, digest in _variables(modules) if digest != first.get(place)]
    other = second() if differing else {}
    found: dict[Place, bytes] = {}
    for place, value in differing:
        if first.get(place) == other.get(place) and not any(place[:size] in found for size in range(len(place))):
            try:
                found[place] = dumps(value)
            except Exception as error:
                found[place] = pickle.dumps(_Unsent(place, str(error)))
    return found


def _update(old: Any, new: Any) -> bool:
    """In place, since other names may refer to it. False if that cannot be done."""
    if type(old) is not type(new):
        return False
    if isinstance(old, dict | set | list):
        old.clear()
        getattr(old, "extend" if isinstance(old, list) else "update")(new)
    elif type(old) is np.ndarray and old.flags.writeable and (old.shape, old.dtype) == (new.shape, new.dtype):
        old[...] = new
    elif _members(old) is not None and not isinstance(old, type):
        vars(old).update(vars(new))
    else:
        return False
    return True


def assign(changes: dict[Place, bytes]) -> None:
    """In a worker. An object that also stands in a place that has not changed was replaced there, not modified."""
    modules = list({place[0] for place in changes})
    unchanged = {id(value) for place, value, _ in _variables(modules) if place not in changes}
    for (module, *path, name), data in changes.items():
        try:
            new = pickle.loads(data)
        except Exception as error:
            new = _Unsent((module, *path, name), str(error))
        with contextlib.suppress(ImportError):  # the fitness cannot use that module either
            owner = _at((module, *path))
            old = owner.get(name) if type(owner) is dict else getattr(owner, name, None)
            if id(old) not in unchanged and _update(old, new):
                continue
            if isinstance(owner, type):
                setattr(owner, name, new)
                continue
            held = owner if type(owner) is dict else vars(owner)
            held[name] = new
            for function in list(held.values()) if module == "__main__" and not path else ():
                if isinstance(function, FunctionType) and function.__module__ == "__mp_main__":
                    function.__globals__[name] = new  # of which multiprocessing's __main__ is only a copy
