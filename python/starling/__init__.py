"""Black-box optimisation, exact nearest neighbours, and classification from few labels.

`minimize`, `maximize` and `Search` optimise. `KDTree` stands in for SciPy's, and `DynamicIndex` gains and loses points.
`GraphClassifier`, `GraphClusterer` and `KNeighborsTransformer` are estimators, and need scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING

from ._asyncopt import version as __version__
from ._dynamic_index import DynamicIndex
from ._fitness import Constrained, Context, Failure, FitnessError
from ._frames import plot_convergence, read_journal
from ._kd_tree import KDTree
from ._minimize import maximize, minimize
from ._options import Updater, Validator
from ._pool import work
from ._results import Evaluation, Result, Solution
from ._search import Job, Search
from ._simd import instruction_set
from ._spaces import Bits, Integer, Real

# The estimators are left out, so that `import *` does not need scikit-learn.
__all__ = [
    "Bits",
    "Constrained",
    "Context",
    "DynamicIndex",
    "Evaluation",
    "Failure",
    "FitnessError",
    "Integer",
    "Job",
    "KDTree",
    "Real",
    "Result",
    "Search",
    "Solution",
    "Updater",
    "Validator",
    "__version__",
    "instruction_set",
    "maximize",
    "minimize",
    "plot_convergence",
    "read_journal",
    "work",
]

# A pickle then names `starling.KDTree`, and outlives the layout of the package.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__

if TYPE_CHECKING:
    from ._graph_estimators import GraphClassifier as GraphClassifier
    from ._graph_estimators import GraphClusterer as GraphClusterer
    from ._transformer import KNeighborsTransformer as KNeighborsTransformer
else:
    _ESTIMATORS = {
        "GraphClassifier": "._graph_estimators",
        "GraphClusterer": "._graph_estimators",
        "KNeighborsTransformer": "._transformer",
    }

    def __getattr__(name: str) -> type:
        if name not in _ESTIMATORS:
            raise AttributeError(f"module 'starling' has no attribute {name!r}")
        from ._extras import require

        require("sklearn", name)
        return getattr(importlib.import_module(_ESTIMATORS[name], __name__), name)
