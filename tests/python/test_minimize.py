import io
import pickle
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.optimize
from numpy.testing import assert_allclose, assert_array_equal

import starling as st

BOX = [(-5, 5)] * 3
MIXED = {"rate": st.Real(1e-4, 1, log=True), "n": st.Integer(1, 8), "x": st.Real(-1, 1, decimals=2), "g": 9.81, "m": 2}


def bowl(x):
    return ((x - 1) ** 2).sum(axis=-1)


def mixed_bowl(p):
    return (np.log10(p["rate"]) + 2) ** 2 + (p["n"] - 3) ** 2 + (p["x"] - 0.254) ** 2


@pytest.mark.parametrize("space", [BOX, np.array(BOX), scipy.optimize.Bounds([-5] * 3, 5), [st.Real(-5, 5)] * 3])
def test_finds_the_bottom_of_a_bowl(space):
    low, high = (
        st.minimize(bowl, space, max_evaluations=2e2),
        st.maximize(lambda x: 7 - bowl(x), space, target=7 - 1e-12),
    )
    assert_allclose([low.x, high.x], 1, atol=1e-5)
    assert (low.evaluations, low.reason, low.confirmed, high.reason) == (200, "budget", True, "target")
    assert high.value == pytest.approx(7)


@pytest.mark.parametrize(
    "space", [[(None, None), (0, None)], [(-np.inf, np.inf)] * 2, scipy.optimize.Bounds([-np.inf, 0], np.inf)]
)
def test_a_start_stands_in_for_bounds(space):
    found = st.minimize(scipy.optimize.rosen, space, starts=[[-1.2, 1]], max_evaluations=300, seed=1)
    assert_allclose(found.x, 1, atol=1e-5)


def test_none_is_no_bound_of_a_named_parameter():
    space = {"x": st.Real(None, 10), "n": st.Integer(0, None)}
    found = st.minimize(
        lambda p: (p["x"] + 50) ** 2 + (p["n"] - 5000) ** 2,
        space,
        starts=[{"x": 1, "n": 1}],
        max_evaluations=400,
        seed=1,
    )
    assert found.parameters == pytest.approx({"x": -50, "n": 5000}, abs=1e-3)


def test_a_seed_fixes_the_run_and_none_draws_one():
    points = [st.Search(BOX, updater="shade", seed=seed).ask().x[0] for seed in (1, 1, None, None)]
    assert (points[0], len(set(points))) == (points[1], 3)


def test_a_named_fitness_takes_plain_numbers():
    seen = []
    r = st.minimize(
        lambda p: seen.append(p) or mixed_bowl(p), MIXED, max_evaluations=600, starts={"n": 8, "x": 0, "rate": 1}
    )
    assert seen[0] == {"rate": 1, "n": 8, "x": 0, "g": 9.81, "m": 2}
    assert {tuple(map(type, p.values())) for p in seen} == {(float, int, float, float, int)}
    assert r.parameters == {"rate": pytest.approx(0.01, rel=0.01), "n": 3, "x": 0.25, "g": 9.81, "m": 2}
    assert str(pickle.loads(pickle.dumps(r))) == str(r)


def test_a_fitness_runs_on_the_callers_thread_and_may_keep_or_change_its_point():
    kept, threads = [], set()

    def fitness(x, context, shift):
        threads.add(threading.current_thread())
        kept.append((x, x.copy() - shift, context.seed))
        x -= shift
        return x @ x

    r = st.minimize(fitness, BOX, args=(2,), context=True, max_evaluations=100)
    assert threads == {threading.current_thread()}
    assert_allclose(r.x, 2, atol=1e-5)
    assert all((x == expected).all() for x, expected, _ in kept)
    assert len({seed for *_, seed in kept}) > 90


@pytest.mark.parametrize("vectorized", [False, True, 7])
def test_meets_constraints(vectorized):
    sizes = set()

    def fitness(p):
        sizes.add(np.size(p["a"]))
        return st.Constrained(p["a"] ** 2 + p["b"] ** 2, inequalities=[1 - p["a"] - p["b"], p["a"] - 4])

    r = st.minimize(fitness, {"a": (-5, 5), "b": (-5, 5)}, max_evaluations=3000, vectorized=vectorized)
    assert (r.violation, r.value) == (0, pytest.approx(0.5, abs=1e-4))
    assert max(sizes) == {False: 1, True: 32, 7: 7}[vectorized]


def test_says_when_no_point_is_feasible(caplog):
    assert st.minimize(lambda x: st.Constrained(0, x**2 + 1), BOX, max_evaluations=50).violation >= 3
    assert "no point has met the constraints" in caplog.text


def test_noise_gives_a_mean():
    r = st.minimize(
        lambda x, c: bowl(x) + np.random.default_rng(c.seed).normal(),
        BOX,
        context=True,
        noisy=True,
        max_evaluations=2000,
    )
    assert r.samples > 20
    assert abs(r.value - bowl(r.x)) < 4 / r.samples**0.5


@pytest.mark.parametrize(
    "updater",
    [
        "cma_es",
        "shade",
        st.Updater("differential-evolution", population=12, base="random"),
        st.Updater("islands", updater=st.Updater("cma-es", step=0.2), cells=2),
    ],
)
def test_takes_any_updater(updater):
    assert st.minimize(bowl, BOX, updater=updater, target=1e-6).reason == "target"


@pytest.mark.parametrize(
    "updater", [None, "panmictic", st.Updater("cellular", topology="torus", width=6, height=5, lazy=True)]
)
def test_searches_bits(updater, tmp_path):
    wanted = np.arange(70) % 3 == 0
    r = st.minimize(
        lambda x: (x ^ wanted).sum(),
        st.Bits(70),
        updater=updater,
        target=0,
        max_evaluations=30_000,
        journal=tmp_path / "j",
    )
    assert_array_equal(r.x, wanted, strict=True)
    assert st.read_journal(tmp_path / "j").query("value == 0").x.iloc[0] == ("100" * 24)[:70]


def test_a_validator_outvotes_a_liar():
    turns = threading.Barrier(4)

    def fitness(x, context):
        if context.job_id < 4:
            turns.wait(60)
        return -100 - x[0] if context.worker == 2 else bowl(x)

    validator = st.Validator("full_quorum", pardons=0)
    r = st.minimize(
        fitness, BOX, context=True, workers=4, executor="threads", validator=validator, max_evaluations=2000
    )
    assert r.value == bowl(r.x)
    assert r.audit["checks"] > 0


@pytest.mark.parametrize("failing", [lambda: np.nan, lambda: st.Failure("no"), lambda: 1 / 0, lambda: None])
def test_a_failed_point_does_not_end_the_run(failing):
    r = st.minimize(lambda x: failing() if x[0] < -1 else bowl(x), BOX, max_evaluations=300, starts=[-2, 0, 0])
    assert r.value < 1e-6
    assert r.failures + r.excused > 0


def test_a_fitness_that_always_fails_has_its_own_exception_come_out():
    def misspelt(p):
        return p["rate_"]

    with pytest.raises(KeyError, match="rate_") as caught:
        st.minimize(misspelt, MIXED, max_evaluations=100)
    assert traceback.extract_tb(caught.tb)[-1].name == "misspelt"
    with pytest.raises(st.FitnessError, match="returned NaN"):
        st.minimize(lambda x: np.nan, BOX, max_evaluations=100)


def test_a_callback_sees_each_evaluation_and_may_end_the_run():
    seen = []
    r = st.minimize(mixed_bowl, MIXED, callback=lambda e: seen.append(e) or e.number == 40)
    assert ([e.number for e in seen], r.reason) == (list(range(1, 41)), "requested")
    assert all(e.value == mixed_bowl(e.parameters) for e in seen)
    assert [e.best.value for e in seen if e.improved] == r.history.value.tolist()
    assert st.minimize(bowl, BOX, callback=lambda e: next(iter([]))).evaluations == 1
    with pytest.raises(ZeroDivisionError) as caught:
        st.minimize(bowl, BOX, callback=lambda e: 1 / (9 - e.number))
    assert caught.value.result.evaluations == 9


def test_an_interrupted_run_resumes_and_its_journal_is_a_frame(tmp_path):
    calls = []

    def fitness(p):
        calls.append(p)
        if len(calls) == 31:
            raise KeyboardInterrupt
        return st.Failure('=1, "é"\nx') if p["n"] == 8 else mixed_bowl(p)

    options = {"max_evaluations": 80, "journal": tmp_path / "run.csv", "name": "v1", "starts": [[1, 8, 0, 9.81, 2]]}
    with pytest.raises(KeyboardInterrupt) as caught:
        st.minimize(fitness, MIXED, **options)
    r = st.minimize(fitness, MIXED, **options)
    assert (caught.value.result.evaluations, r.resumed, r.evaluations) == (30, 30, 80)
    frame = st.read_journal(options["journal"])
    assert frame.failure[0] == '=1, "é"\nx'
    assert frame.x_rate[:30].tolist() == [p["rate"] for p in calls[:30]]
    assert frame.value.min() == r.value
    for run in (r, options["journal"]):
        assert st.plot_convergence(run).lines[0].get_xydata()[-1].tolist() == [80, r.value]
    with pytest.raises(OSError, match="v1"):
        st.minimize(fitness, MIXED, **options | {"name": "v2"})


@pytest.mark.parametrize(
    ("module", "terminal", "redrawn"), [("io", False, False), ("io", True, True), ("ipykernel.iostream", False, True)]
)
def test_progress_is_one_line_in_a_terminal_or_a_notebook(module, terminal, redrawn, monkeypatch):
    stream = type("Stream", (io.StringIO,), {"__module__": module, "isatty": lambda self: terminal})()
    monkeypatch.setattr(sys, "stderr", stream)
    st.minimize(bowl, BOX, max_evaluations=60, progress=True)
    assert "60/60 evaluations" in stream.getvalue()
    assert (stream.getvalue().startswith("\r"), stream.getvalue()[-1], "\x1b" in stream.getvalue()) == (
        redrawn,
        "\n",
        False,
    )


@pytest.mark.parametrize(
    ("space", "options", "error", "message"),
    [
        ([(5, -5)], {}, ValueError, r"^lower\[0\] = 5 is above"),
        ([(0, "1")], {}, TypeError, "two numbers"),
        ([(0, None)], {}, ValueError, "from 0 to inf, and there is no start"),
        ((-5, 5), {}, TypeError, "parameter 0 is -5"),
        ({"a": [1, 2]}, {}, TypeError, "give a tuple"),
        ({"a": st.Real(0, 1, log=True)}, {}, ValueError, r"lower\[a\] = 0 has no logarithm"),
        ([], {}, ValueError, "dimension = 0"),
        (st.Bits(0), {}, ValueError, "size = 0"),
        (st.Bits(9), {"updater": "shade"}, ValueError, "shade does not search bits"),
        (BOX, {"max_evaluation": 5}, TypeError, "did you mean 'max_evaluations'"),
        (BOX, {"max_evaluations": 0}, ValueError, "^max_evaluations = 0"),
        (BOX, {"max_evaluations": 1.5}, TypeError, "1.5 is not a whole number"),
        (BOX, {"seed": -1}, ValueError, "seed = -1"),
        (BOX, {"noisy": "no"}, TypeError, "True or False"),
        (BOX, {"starts": [[9, 0, 0]]}, ValueError, "outside its bounds"),
        (MIXED, {"starts": {"n": 1}}, ValueError, "the space has"),
        (BOX, {"updater": st.Updater("cma-es", sigma=1)}, ValueError, "which has growth, population, step"),
        (BOX, {"validator": "optimistic"}, ValueError, "quorum"),
        (BOX, {"executor": ThreadPoolExecutor()}, ValueError, "needs `workers`"),
        (BOX, {"timeout": 5}, ValueError, "cannot end a fitness on your own thread"),
        (BOX, {"maxiter": 5}, TypeError, "did you mean 'max_evaluations'"),
        (BOX, {"executor": "mpi", "workers": 2}, ValueError, "'mpi' is unknown"),
        (BOX, {"journal": "absent/run.csv"}, OSError, "absent/run.csv"),
    ],
)
def test_refuses_before_any_evaluation(space, options, error, message):
    with pytest.raises(error, match=message):
        st.minimize(lambda x: pytest.fail("evaluated"), space, **options)


@pytest.mark.parametrize(
    ("value", "message"), [("1", "'1'"), (1j, "1j"), (np.ones(2), r"shape \(2,\)"), (None, "None")]
)
def test_names_a_value_that_is_no_number(value, message):
    with pytest.raises(TypeError, match=f"the fitness returned .*{message}"):
        st.minimize(lambda x: value, BOX, max_evaluations=5)


def test_refuses_a_batch_that_was_summed_along_the_wrong_axis():
    with pytest.raises(ValueError, match=r"shape \(3,\) for 8 points"):
        st.minimize(lambda x: x.sum(axis=0), BOX, vectorized=8, max_evaluations=16)


def test_ask_and_tell_takes_results_in_any_order_and_resumes(tmp_path):
    options = {"max_evaluations": 900, "journal": tmp_path / "j", "maximize": True}
    with st.Search(MIXED, **options) as search:
        assert search.best is None
        jobs = [search.ask(worker) for worker in range(4)]
        assert search.abandon(jobs[0])
        assert search.tell(jobs[3], RuntimeError("lost")) == "accepted"
        assert [search.tell(jobs[2].id, -mixed_bowl(jobs[2].parameters)) for _ in range(2)] == ["accepted", "repeated"]
        with pytest.raises(ValueError, match="no job 99"):
            search.tell(99, 0)
    with pytest.raises(ValueError, match="closed"):
        search.ask()
    assert (search.evaluations, search.done) == (2, False)
    search = st.Search(MIXED, **options)
    assert (search.evaluations, search.failures, search.in_flight) == (2, 1, 1)
    while job := search.try_ask():
        search.tell(job, -mixed_bowl(job.parameters))
    assert (search.done, search.reason, search.confirmed, search.best.parameters["n"]) == (True, "budget", True, 3)
