"""Each kind of problem is killed and resumed, and is given a worker that lies."""

import numpy as np
import pytest

import starling as st

KINDS = """
T = np.arange(6.0)
KINDS = {
    "choices": ({"k": st.Choice(["a", "b", "c"]), "x": st.Real(0, 2, step=0.01), "y": st.Real(0, 2, when={"k": "b"})},
                lambda p: abs(p["x"] - 1) + (p.get("y", 9) - 1) ** 2 / 64),
    "residuals": ([(-3, 3)] * 2, lambda x: st.Residuals(x[0] + x[1] * T - T % 2)),
    "equality": ([(-3, 3)] * 2, lambda x: st.Extras(st.Constrained(x.sum(), equalities=[x @ x - 2]), first=x[0])),
    "front": ([(0, 1)] * 2, lambda x: st.Objectives([x[0], 1 - x[0] + x[1]])),
    "old": ({"x": (0, 2), "y": (0, 2)}, lambda p: (p["x"] - 1) ** 2 + (p["y"] - 1) ** 2),
}
def options_of(kind):
    rows = [{"x": 0, "y": 0, "value": 2}, {"x": 1, "y": 0, "value": -1}]
    return {"from_": rows, "subject_to": lambda p: p["x"] + p["y"] - 1} if kind == "old" else {}
"""
problems = {"np": np, "st": st}
exec(KINDS, problems)
LEAST = {"choices": 0, "residuals": 48 / 35, "equality": -2, "front": 0, "old": 0.5}


@pytest.mark.parametrize("kind", LEAST)
def test_a_killed_run_ends_as_the_unbroken_one(script, tmp_path, kind):
    code = f"""{KINDS}
space, fitness = KINDS[{kind!r}]
calls = iter(range(99))
def dying(x):
    if next(calls) == 39:
        os.kill(os.getpid(), signal.SIGKILL)
    return fitness(x)
st.minimize(dying, space, max_evaluations=90, journal="run.csv", **options_of({kind!r}))
"""
    assert script(code).returncode == -9
    space, fitness = problems["KINDS"][kind]
    options = {"max_evaluations": 90, **problems["options_of"](kind)}
    resumed = st.minimize(fitness, space, journal=tmp_path / "run.csv", **options)
    unbroken = st.minimize(fitness, space, **options)
    assert resumed.resumed == 39
    assert (resumed.parameters, resumed.value, resumed.extras) == (unbroken.parameters, unbroken.value, unbroken.extras)
    assert [point.x.tolist() for point in resumed.front] == [point.x.tolist() for point in unbroken.front]
    np.testing.assert_array_equal(resumed.standard_errors, unbroken.standard_errors)


def falsified(truth, random):
    if isinstance(truth, st.Residuals):  # the sum stays, so that only the residuals give it away
        return st.Residuals(truth.values[::-1] if random.random() < 0.5 else truth.values / 2)
    if isinstance(truth, st.Objectives):
        return st.Objectives([truth.values[0], truth.values[1] - random.random()])
    if isinstance(truth, st.Extras):
        return st.Constrained(truth.result.value - random.random(), equalities=[0])
    return truth - random.random()


@pytest.mark.parametrize("validator", ["optimistic", "pessimistic"])
@pytest.mark.parametrize("rate", [0.2, 1])
@pytest.mark.parametrize("kind", LEAST)
def test_a_liar_changes_no_answer(kind, rate, validator):
    space, fitness = problems["KINDS"][kind]
    search = st.Search(space, max_evaluations=500, validator=validator, **problems["options_of"](kind))
    random, out = np.random.default_rng(0), {}
    while not search.done:
        out |= {worker: job for worker in range(4) if worker not in out and (job := search.try_ask(worker))}
        worker = random.choice(list(out))
        job = out.pop(worker)
        truth = fitness(job.parameters or job.x)
        search.tell(job, falsified(truth, random) if worker == 0 and random.random() < rate else truth, worker)
    assert search.best.value == pytest.approx(LEAST[kind], abs=1e-3)
    if kind == "front":
        assert len(search.front) > 30
        assert all(list(point.objectives) == fitness(point.x).values for point in search.front)
    if kind == "residuals":
        assert search.fit.standard_errors[1] == pytest.approx(np.sqrt(48 / 35 / 4 / 17.5))
