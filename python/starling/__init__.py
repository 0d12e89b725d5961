"""Black-box optimisation, exact nearest neighbours, and classification from few labels.

`minimize`, `maximize`, `least_squares`, `pareto` and `Search` optimise.
`KDTree` stands in for SciPy's, and `DynamicIndex` gains and loses points.
`GraphClassifier`, `GraphClusterer` and `KNeighborsTransformer` are estimators, and need scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING

from ._asyncopt import version as __version__
from ._dynamic_index import DynamicIndex
from ._fitness import Context, FitnessError
from ._frames import importance, plot_convergence, plot_front, read_journal, write_report
from ._kd_tree import KDTree
from ._minimize import least_squares, maximize, minimize, pareto
from ._options import Updater, Validator
from ._outcomes import Constrained, Extras, Failure, Objectives, Residuals
from ._pool import work
from ._results import Evaluation, Fit, Front, Result, Solution
from ._search import Job, Search
from ._simd import instruction_set
from ._spaces import Bits, Choice, Integer, Real

# The estimators are left out, so that `import *` does not need scikit-learn.
__all__ = [
    "Bits",
    "Choice",
    "Constrained",
    "Context",
    "DynamicIndex",
    "Evaluation",
    "Extras",
    "Failure",
    "Fit",
    "FitnessError",
    "Front",
    "Integer",
    "Job",
    "KDTree",
    "Objectives",
    "Real",
    "Residuals",
    "Result",
    "Search",
    "Solution",
    "Updater",
    "Validator",
    "__version__",
    "importance",
    "instruction_set",
    "least_squares",
    "maximize",
    "minimize",
    "pareto",
    "plot_convergence",
    "plot_front",
    "read_journal",
    "work",
    "write_report",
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
