"""The packages that only some calls need."""

from importlib.util import find_spec

_DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def require(module: str, user: str) -> None:
    if find_spec(module) is None:
        name = _DISTRIBUTIONS.get(module, module)
        raise ModuleNotFoundError(f"starling.{user} needs {name}; run: pip install {name}", name=module)
