"""Tunes scikit-learn models over spaces with choices, beside Optuna's TPE and random search."""

import argparse
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import optuna
from numpy.typing import NDArray
from sklearn import datasets, decomposition, ensemble, kernel_ridge, linear_model, neighbors, neural_network, svm, tree
from sklearn.base import is_classifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

import starling as st

BUDGETS = (50, 100)
SCALER = st.Choice({"none": None, "standard": StandardScaler, "range": MinMaxScaler, "unit": Normalizer})
SPACES: dict[str, dict[str, Any]] = {
    "svm, digits": {
        "scaler": SCALER,
        "kernel": st.Choice(["linear", "rbf", "sigmoid", "poly"]),
        "C": st.Real(1e-3, 1e3, log=True),
        "gamma": st.Real(1e-5, 10, log=True, when={"kernel": ["rbf", "sigmoid", "poly"]}),
        "degree": st.Integer(2, 5, when={"kernel": "poly"}),
    },
    "network, digits": {
        "scaler": SCALER,
        "activation": st.Choice(["relu", "identity", "logistic", "tanh"]),
        "solver": st.Choice(["adam", "sgd", "lbfgs"]),
        "hidden_layer_sizes": st.Integer(4, 64, log=True),
        "alpha": st.Real(1e-6, 10, log=True),
        "learning_rate_init": st.Real(1e-5, 1, log=True, when={"solver": ["adam", "sgd"]}),
    },
    "neighbours, digits": {
        "scaler": SCALER,
        "components": st.Integer(2, 60),
        "whiten": st.Choice([False, True]),
        "n_neighbors": st.Integer(1, 50, log=True),
        "weights": st.Choice(["uniform", "distance"]),
        "metric": st.Choice(["chebyshev", "euclidean", "manhattan", "cosine"]),
    },
    "tree, digits": {
        "criterion": st.Choice(["gini", "entropy"]),
        "splitter": st.Choice(["best", "random"]),
        "max_depth": st.Integer(1, 20),
        "min_samples_leaf": st.Integer(1, 30, log=True),
        "max_features": st.Real(0.05, 1),
        "ccp_alpha": st.Real(1e-5, 0.3, log=True),
    },
    "linear, cancer": {
        "scaler": SCALER,
        "loss": st.Choice(["hinge", "log_loss", "modified_huber", "perceptron"]),
        "penalty": st.Choice(["l2", "l1", "elasticnet"]),
        "l1_ratio": st.Real(0, 1, when={"penalty": "elasticnet"}),
        "alpha": st.Real(1e-7, 1, log=True),
        "learning_rate": st.Choice(["optimal", "constant", "invscaling"]),
        "eta0": st.Real(1e-5, 1, log=True, when={"learning_rate": ["constant", "invscaling"]}),
    },
    "boosting, diabetes": {
        "loss": st.Choice(["squared_error", "absolute_error"]),
        "learning_rate": st.Real(1e-3, 1, log=True),
        "max_depth": st.Integer(1, 5),
        "min_samples_leaf": st.Integer(1, 60, log=True),
        "max_features": st.Choice([None, "sqrt"]),
        "subsample": st.Real(0.3, 1),
    },
    "ridge, diabetes": {
        "scaler": SCALER,
        "kernel": st.Choice(["laplacian", "linear", "poly", "rbf", "sigmoid"]),
        "alpha": st.Real(1e-6, 1e3, log=True),
        "gamma": st.Real(1e-4, 100, log=True, when={"kernel": ["laplacian", "poly", "rbf", "sigmoid"]}),
        "degree": st.Integer(2, 5, when={"kernel": "poly"}),
    },
}
MODELS: dict[str, Callable[..., Any]] = {
    "svm": lambda **p: svm.SVC(max_iter=1000, **p),
    "network": lambda **p: neural_network.MLPClassifier(max_iter=10, random_state=0, **p),
    "neighbours": lambda components, whiten, **p: make_pipeline(
        decomposition.PCA(components, whiten=whiten, random_state=0), neighbors.KNeighborsClassifier(**p)
    ),
    "tree": lambda **p: tree.DecisionTreeClassifier(random_state=0, **p),
    "linear": lambda **p: linear_model.SGDClassifier(max_iter=30, random_state=0, **p),
    "boosting": lambda **p: ensemble.GradientBoostingRegressor(n_estimators=10, random_state=0, **p),
    "ridge": kernel_ridge.KernelRidge,
}


@cache
def split(data: str) -> list[NDArray[Any]]:
    load = {"digits": datasets.load_digits, "cancer": datasets.load_breast_cancer, "diabetes": datasets.load_diabetes}
    x, y = load[data](return_X_y=True)
    train, test = (250, 500) if data == "digits" else (0.5, 0.5)
    return list(train_test_split(x, y, train_size=train, test_size=test, random_state=0))


def loss(job: str, parameters: dict[str, Any]) -> float:
    """The share of wrong classes, or of unexplained variance, on held-out data. A model that breaks has 1."""
    kind, data = job.split(", ")
    x, x_test, y, y_test = split(data)
    settings = dict(parameters)
    scaler = settings.pop("scaler", None)
    model = make_pipeline(*([scaler()] if scaler else []), MODELS[kind](**settings))
    with warnings.catch_warnings(action="ignore"):
        try:
            error = 1 - model.fit(x, y).score(x_test, y_test)
        except ValueError:
            return 1.0
    return float(error if is_classifier(model) else min(error, 1))


def suggested(trial: optuna.Trial, space: dict[str, Any]) -> dict[str, Any]:
    point: dict[str, Any] = {}
    for name, p in space.items():
        if p.when and not all(
            point[c] in (among if isinstance(among, list) else [among]) for c, among in p.when.items()
        ):
            continue
        if isinstance(p, st.Choice):
            option = trial.suggest_categorical(name, list(p.options))
            point[name] = p.options[option] if isinstance(p.options, dict) else option
        else:
            suggest = trial.suggest_int if isinstance(p, st.Integer) else trial.suggest_float
            point[name] = suggest(name, p.lower, p.upper, log=p.log)
    return point


def losses(
    job: str, budget: int, flight: int, seed: int, ask: Callable[[], Any], tell: Callable[..., Any]
) -> list[float]:
    """`ask` gives a job and its parameters. The jobs in flight finish in random order."""
    random = np.random.default_rng(seed)
    out = [ask() for _ in range(flight)]
    seen = []
    while out:
        ticket, parameters = out.pop(random.integers(len(out)))
        seen.append(loss(job, parameters))
        tell(ticket, seen[-1])
        if len(seen) + len(out) < budget:
            out.append(ask())
    return seen


def run(job: str, method: str, flight: int, seed: int) -> list[float]:
    """The least loss within each budget. Only Starling plans for a budget, so the others have one run for all."""
    if method == "Starling":
        best = []
        for budget in BUDGETS:
            search = st.Search(SPACES[job], max_evaluations=budget, seed=seed)
            ask = lambda s=search: ((one := s.ask()), one.parameters)  # noqa: E731
            best.append(min(losses(job, budget, flight, seed, ask, search.tell)))
        return best
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        tpe = optuna.samplers.TPESampler(seed=seed, constant_liar=flight > 1)
    study = optuna.create_study(sampler=tpe if method == "TPE" else optuna.samplers.RandomSampler(seed))
    seen = losses(job, max(BUDGETS), flight, seed, lambda: ((t := study.ask()), suggested(t, SPACES[job])), study.tell)
    return [min(seen[:budget]) for budget in BUDGETS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1, 15), metavar=("FIRST", "LAST"))
    parser.add_argument("--methods", nargs="+", default=("Starling", "TPE", "random"))
    parser.add_argument("--flights", type=int, nargs="+", default=(1, 8))
    given = parser.parse_args()
    seeds = range(given.seeds[0], given.seeds[1] + 1)
    columns = [(m, f) for m, f in product(given.methods, given.flights) if m != "random" or f == given.flights[0]]
    print(f"{'mean loss, %, at ' + str(BUDGETS):28}", *(f"{f'{m}, {f} out':>17}" for m, f in columns))
    with ProcessPoolExecutor() as pool:
        runs = {(job, c): [pool.submit(run, job, *c, seed) for seed in seeds] for job in SPACES for c in columns}
        table = []
        for job in SPACES:
            table.append([100 * np.mean([one.result() for one in runs[job, c]], axis=0) for c in columns])
            print(f"{job:28}", *(f"{a:9.2f} {b:7.2f}" for a, b in table[-1]), flush=True)
    print(f"{'geometric mean':28}", *(f"{a:9.2f} {b:7.2f}" for a, b in np.exp(np.log(table).mean(axis=0))))


if __name__ == "__main__":
    main()
