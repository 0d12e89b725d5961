import math
from collections import Counter

import numpy as np
import pytest

import starling as st

SPACE = {
    "kernel": st.Choice(["linear", "rbf", "poly", "sigmoid"]),
    "C": st.Real(1e-3, 1e3, log=True),
    "gamma": st.Real(1e-4, 10, log=True, when={"kernel": ["rbf", "poly"]}),
    "degree": st.Integer(2, 6, when={"kernel": "poly"}),
    "weights": st.Choice([None, (1, 2), np.tanh]),
}


def loss(p):
    assert ("gamma" in p) == (p["kernel"] in ("rbf", "poly"))
    assert ("degree" in p) == (p["kernel"] == "poly")
    own = {"linear": 1, "sigmoid": 2, "rbf": 0.5, "poly": abs(p.get("degree", 0) - 4) / 4}[p["kernel"]]
    return (
        own
        + math.log10(p["C"] / 10) ** 2 / 9
        + math.log10(p.get("gamma", 0.1) / 0.1) ** 2 / 9
        + (p["weights"] is not np.tanh)
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_mixed_space_is_solved_in_a_hundred(seed):
    r = st.minimize(loss, SPACE, max_evaluations=120, seed=seed)
    assert r.failures == 0
    assert r.parameters == {
        "kernel": "poly",
        "C": pytest.approx(10, 0.2),
        "gamma": pytest.approx(0.1, 0.2),
        "degree": 4,
        "weights": np.tanh,
    }


def test_no_option_is_favoured_by_its_place():
    first = Counter()
    for seed in range(200):
        search = st.Search({"a": st.Choice(list("abcde")), "x": (0, 1)}, max_evaluations=30, seed=seed)
        points = [search.ask().parameters["a"] for _ in range(10)]
        assert sorted(points) == sorted("abcde" * 2)
        first[points[0]] += 1
    assert min(first.values()) > 20


def test_steps_are_the_numbers_that_a_person_would_write():
    seen = set()
    space = {"t": st.Real(-0.3, 0.35, step=0.1), "n": st.Integer(2, 11, step=4)}
    r = st.minimize(lambda p: seen.add((p["t"], p["n"])) or p["t"], space, max_evaluations=100)
    assert r.reason == "exhausted"
    assert seen == {(t, n) for t in (-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3) for n in (2, 6, 10)}


def test_starts_processes_and_batches_take_choices():
    space = {"a": st.Choice({"one": [1], "two": [1, 1]}), "x": st.Real(0, 1, when={"a": "two"})}
    first = st.Search(space, starts=[{"a": "one"}]).ask()
    assert first.parameters == {"a": [1]}
    r = st.minimize(lambda p: p.get("x", 2), space, max_evaluations=30, workers=2)
    assert r.parameters["a"] == [1, 1]
    r = st.minimize(lambda p: np.array([len(a) for a in p["a"]]) - p["x"], space, max_evaluations=30, vectorized=4)
    assert r.value == 1
    with pytest.raises(ValueError, match="'three' is no option of 'a'"):
        st.Search(space, starts=[{"a": "three"}])


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        ({"a": st.Choice([])}, r"\[a\] has no options"),
        ({"a": st.Choice([1, 2, 1.0])}, r"\[a\] has '1.0' twice"),
        ({"a": st.Real(0, 1, when={"b": 1})}, r"\[a\] is on 'b'"),
        ({"a": st.Choice([1, 2], when={"a": 1})}, r"\[a\] leads in a circle"),
        ({"a": st.Real(0, 1, step=0)}, r"step\[a\] = 0"),
    ],
)
def test_a_faulty_space_is_refused_by_name(space, cause):
    with pytest.raises(ValueError, match=cause):
        st.minimize(pytest.fail, space)


@pytest.mark.parametrize("updater", ["portfolio", "cma-es", "differential-evolution"])
def test_no_job_breaks_a_cheap_constraint(updater):
    seen = []
    tests = {"disc": lambda x: x @ x - 1, "order": lambda x: bool(x[0] < x[2] + 0.5)}
    r = st.minimize(
        lambda x: seen.append(x) or -x.sum(), [(-9, 9)] * 3, subject_to=tests, max_evaluations=400, updater=updater
    )
    assert all(x @ x <= 1 and x[0] < x[2] + 0.5 for x in seen)
    assert r.value == pytest.approx(-math.sqrt(3), abs=1e-7 if updater == "portfolio" else 0.1)


def test_cheap_constraints_narrow_a_finite_space():
    seen = set()
    space = {"a": st.Integer(1, 6), "b": st.Integer(1, 6)}
    r = st.maximize(lambda p: seen.add((p["a"], p["b"])) or p["a"], space, subject_to=lambda p: p["b"] % p["a"] == 1)
    assert r.reason == "exhausted"
    assert seen == {(a, b) for a in range(1, 7) for b in range(1, 7) if b % a == 1}


def test_a_cheap_constraint_that_cannot_work_is_named():
    with pytest.raises(ValueError, match="meets the cheap constraint 'far'"):
        st.minimize(pytest.fail, [(0, 1)], subject_to={"near": lambda x: x[0] - 0.5, "far": lambda x: 2 - x[0]})
    with pytest.raises(ValueError, match="'low', 'high' at once"):
        st.minimize(pytest.fail, [(0, 1)], subject_to={"low": lambda x: x[0] < 0.4, "high": lambda x: x[0] > 0.6})
    with pytest.raises(ValueError, match="does not meet the cheap constraint 'low'"):
        st.minimize(pytest.fail, [(0, 1)], subject_to={"low": lambda x: x[0] < 0.4}, starts=[[0.5]])
    with pytest.raises(ZeroDivisionError):
        st.minimize(pytest.fail, [(0, 1)], subject_to=lambda x: 1 / 0, workers=2, executor="threads")


def test_a_resumed_run_keeps_to_a_new_cheap_constraint(tmp_path):
    options = {"journal": tmp_path / "run.csv"}
    st.minimize(lambda x: x[0], [(0, 1)], max_evaluations=30, **options)
    r = st.minimize(lambda x: x[0], [(0, 1)], max_evaluations=80, subject_to=lambda x: 0.25 - x[0], **options)
    assert r.value == pytest.approx(0.25)


@pytest.mark.parametrize("dimension", [4, 110])
def test_an_equality_is_met(dimension):
    r = st.minimize(
        lambda x: st.Constrained(((x - 1) ** 2).sum(), equalities=[x.sum() - 1]),
        [(-5, 5)] * dimension,
        max_evaluations=50 * dimension,
    )
    assert r.value == pytest.approx((dimension - 1) ** 2 / dimension, abs=1e-4)
    assert abs(r.x.sum() - 1) <= 1e-6
    assert r.equalities == pytest.approx([r.x.sum() - 1])


@pytest.mark.parametrize("seed", range(3))
def test_a_boundary_that_only_says_yes_or_no_is_followed(seed):
    def on_sphere(x):
        assert x[0] > -0.3
        return st.Constrained(x.sum(), equalities=[x @ x - 1])

    r = st.minimize(on_sphere, [(-2, 2)] * 3, subject_to=lambda x: x[0] > -0.3, max_evaluations=500, seed=seed)
    assert (r.value, r.violation, r.failures) == (pytest.approx(-0.3 - math.sqrt(1.82), abs=1e-5), 0, 0)


def test_text_and_flags_are_fixed_as_they_are():
    fixed = {"kernel": "rbf", "shrinking": True, "weights": None}
    r = st.minimize(lambda p: p["c"], fixed | {"c": (0, 1)}, starts=[{"c": 0.5}], max_evaluations=20)
    assert [(r.parameters[name], type(r.parameters[name])) for name in fixed] == [(v, type(v)) for v in fixed.values()]
