import numpy as np
import pytest
from scipy.optimize import curve_fit

import starling as st

T = np.linspace(0, 4, 40)
Y = 3 * np.exp(-1.3 * T) + 0.5 + np.random.default_rng(0).normal(0, 0.05, len(T))
BOUNDS = [(0, 10), (0, 10), (-5, 5)]


def decay(t, a, k, c):
    return a * np.exp(-k * t) + c


def misfits(x):
    return decay(T, *x) - Y


BEST, COVARIANCE = curve_fit(decay, T, Y, (3, 1, 0))
ERRORS = np.sqrt(np.diag(COVARIANCE))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"workers": 8, "executor": "threads"},
        {"updater": "cma-es", "max_evaluations": 2000},
        {"target": (misfits(BEST) ** 2).sum() * (1 + 1e-8)},
        {"stall_evaluations": 20},
    ],
)
def test_a_fit_agrees_with_scipy(options):
    r = st.least_squares(misfits, BOUNDS, **{"max_evaluations": 400} | options)
    assert r.x == pytest.approx(BEST, rel=1e-4)
    assert r.value == pytest.approx((misfits(r.x) ** 2).sum())
    assert r.standard_errors == pytest.approx(ERRORS, rel=1e-3)
    assert r.fit.correlations == pytest.approx(COVARIANCE / np.outer(ERRORS, ERRORS), abs=1e-3)
    assert (r.fit.converged, r.fit.undetermined, r.fit.degrees_of_freedom, r.confirmed) == (True, [], 37, True)


def test_errors_are_in_the_parameters_own_units():
    space = {"a": st.Real(0.1, 100, log=True), "k": st.Real(0, None), "c": (-5, 5), "n": 3}
    r = st.least_squares(
        lambda p: misfits([p["a"], p["k"], p["c"]]), space, starts=[{"a": 1, "k": 1, "c": 0}], max_evaluations=200
    )
    assert r.standard_errors == pytest.approx([*ERRORS, np.nan], rel=1e-3, nan_ok=True)


def test_rounded_predictions_still_give_the_errors():
    r = st.least_squares(lambda x: decay(T, *x).round(4) - Y, BOUNDS, max_evaluations=500)
    assert r.x == pytest.approx(BEST, abs=0.1 * ERRORS.min())
    assert r.standard_errors == pytest.approx(ERRORS, rel=0.03)


def test_what_the_data_do_not_determine_is_named(caplog):
    space = {"a": (1, 4), "b": (1, 4), "k": (0, 10), "c": (-5, 5), "unused": (0, 1)}
    r = st.least_squares(lambda p: misfits([p["a"] * p["b"], p["k"], p["c"]]), space, max_evaluations=400)
    assert r.fit.undetermined == ["a", "b", "unused"]
    assert r.standard_errors[2:4] == pytest.approx(ERRORS[1:], rel=0.01)
    assert "do not determine a, b, unused" in caplog.text


def test_an_unconverged_fit_says_so(caplog):
    r = st.least_squares(misfits, BOUNDS, max_evaluations=40, updater="differential-evolution")
    assert not r.fit.converged
    assert "not converged" in str(r)
    assert "not converged" in caplog.text


def test_a_fit_at_a_bound_has_converged():
    r = st.least_squares(misfits, [(0, 10), (0, 1), (-5, 5)], max_evaluations=200)
    assert (r.at_bounds, r.fit.converged) == (["x1"], True)


def test_an_equality_takes_a_degree_of_freedom():
    r = st.least_squares(
        lambda x: st.Constrained(misfits(x), equalities=[x[0] + x[2] - 3.5]), BOUNDS, max_evaluations=500
    )
    (a, k), covariance = curve_fit(lambda t, a, k: decay(t, a, k, 3.5 - a), T, Y, (3, 1))
    assert r.x == pytest.approx([a, k, 3.5 - a], rel=1e-3)
    assert r.standard_errors == pytest.approx(np.sqrt(np.diag(covariance))[[0, 1, 0]], rel=0.01)
    assert (r.fit.converged, r.fit.degrees_of_freedom) == (True, 38)


def test_a_batch_gives_rows_of_residuals():
    r = st.least_squares(lambda rows: decay(T, *rows.T[:, :, None]) - Y, BOUNDS, max_evaluations=400, vectorized=4)
    assert r.standard_errors == pytest.approx(ERRORS, rel=1e-3)


def test_a_changing_number_of_residuals_is_a_failure(tmp_path):
    options = {"starts": [[3, 1, 0]], "max_evaluations": 300, "journal": tmp_path / "run.csv"}
    r = st.least_squares(lambda x: misfits(x)[: 5 if x[1] > 5 else None], BOUNDS, **options)
    assert r.x == pytest.approx(BEST, rel=1e-4)
    assert "5 residuals, and earlier 40" in r.first_failure
    assert (st.read_journal(options["journal"]).failure != "").sum() >= r.failures > 0


def test_lost_jobs_hold_nothing_up():
    search, random = st.Search(BOUNDS, target=(misfits(BEST) ** 2).sum() * (1 + 1e-8)), np.random.default_rng(1)
    for _ in range(3000):
        job = search.ask()
        if random.random() > 0.3:
            search.tell(job, st.Residuals(misfits(job.x)))
        if search.done:
            break
    assert search.fit.standard_errors == pytest.approx(ERRORS, rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_noise_does_not_pass_for_information(seed):
    random = np.random.default_rng(seed)
    r = st.least_squares(lambda x: misfits(x) + random.normal(0, 0.2, len(T)), BOUNDS, max_evaluations=300, noisy=True)
    jacobian = np.column_stack([np.exp(-r.x[1] * T), -r.x[0] * T * np.exp(-r.x[1] * T), np.ones(len(T))])
    assert all(r.standard_errors > 0.6 * np.sqrt(np.diag(np.linalg.inv(jacobian.T @ jacobian)) * r.value / 37))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cheap", [False, True])
def test_a_fit_follows_an_active_constraint(cheap, seed):
    fitness = misfits if cheap else lambda x: st.Constrained(misfits(x), [x[1] - 1.1])
    limit = (lambda x: x[1] - 1.1) if cheap else None
    r = st.least_squares(fitness, BOUNDS, subject_to=limit, max_evaluations=300, seed=seed)
    (a, c), covariance = curve_fit(lambda t, a, c: decay(t, a, 1.1, c), T, Y)
    assert r.x == pytest.approx([a, 1.1, c], rel=1e-3)
    assert r.standard_errors[[0, 2]] == pytest.approx(np.sqrt(np.diag(covariance)), rel=0.01)
    assert r.fit.converged


def test_a_fit_to_chaotic_residuals_converges():
    def rough(x):
        return misfits(x) + np.random.default_rng(list(x.tobytes())).normal(0, 0.05, len(T))

    runs = [st.least_squares(rough, BOUNDS, max_evaluations=600, seed=seed) for seed in range(20)]
    # The roughness is as large as the data's noise, so the lowest sum lies an error or two from the smooth fit.
    assert np.median([abs((r.x - BEST) / ERRORS).max() for r in runs]) < 2.5
    assert sum(r.fit.converged for r in runs) >= 13
