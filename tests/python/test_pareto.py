import numpy as np
import pytest

import starling as st


def two_centres(x):
    """The front is the segment between them, where the roots of the objectives add up to 2."""
    return [x @ x, (x - 1) @ (x - 1)]


def undominated(values):
    return {tuple(v) for v in values if not ((values <= v).all(axis=1) & (values < v).any(axis=1)).any()}


@pytest.mark.parametrize("options", [{}, {"workers": 8, "executor": "threads"}])
def test_the_front_is_what_nothing_dominates(options):
    seen = []
    front = st.pareto(
        lambda x: seen.append(two_centres(x)) or two_centres(x), [(-3, 3)] * 4, max_evaluations=400, **options
    )
    assert {tuple(v) for v in front.values} == undominated(np.array(seen))
    assert front.values.tolist() == [two_centres(x) for x in front.x]
    assert np.median(np.sqrt(front.values).sum(axis=1)) < 2.02
    assert np.diff(np.sqrt([0, *front.values[:, 0], 4])).max() < 0.2
    assert st.plot_front(front).collections[0].get_offsets().shape == (len(front), 2)


def test_a_front_follows_an_equality():
    def off_circle(x):
        return x[0] * x[0] + x[1] * x[1] - 1

    gaps = []
    for seed in range(7):
        front = st.pareto(
            lambda x: st.Constrained(-x, equalities=[off_circle(x)]), [(0, 2)] * 2, max_evaluations=500, seed=seed
        )
        assert np.abs(off_circle(front.x.T)).max() <= 1e-6
        gaps.append(np.diff([0, *np.arctan2(front.x[:, 1], front.x[:, 0]), np.pi / 2]).max())
    assert gaps[0] < 0.25
    assert np.median(gaps) < 0.15


def test_a_front_takes_choices_and_constraints():
    def costs(p):
        return st.Constrained([p["x"], {"a": 1 - p["x"], "b": 2, "c": 2 - 3 * p["x"]}[p["k"]]], [p["x"] - 0.9])

    front = st.pareto(costs, {"k": st.Choice(["a", "b", "c"]), "x": (0, 1)}, max_evaluations=200)
    assert {p["k"] for p in front.parameters if p["x"] < 0.45} == {"a"}
    assert {p["k"] for p in front.parameters if p["x"] > 0.55} == {"c"}
    assert 0.89 < front.values[-1, 0] <= 0.9


def test_a_maximised_front_has_the_values_as_given():
    search = st.Search([(0, 1)] * 2, maximize=True, max_evaluations=150)
    while job := search.try_ask():
        search.tell(job, st.Objectives([job.x[0], job.x[1] - job.x[0]]))
    assert np.median([point.objectives.sum() for point in search.front]) == pytest.approx(1, abs=1e-3)


def test_a_changing_number_of_objectives_is_a_failure():
    front = st.pareto(lambda x: [x[0], -x[0]] + [0] * int(x[0] > 0.9), [(0, 1)], starts=[[0.5]], max_evaluations=60)
    assert "3 objectives, and earlier 2" in front.run.first_failure
    assert front.values.shape[1] == 2


def test_a_front_is_empty_if_nothing_is_feasible(caplog):
    front = st.pareto(lambda x: st.Constrained([x[0], -x[0]], [1]), [(0, 1)], max_evaluations=40)
    assert (front.x.shape, front.values.shape) == ((0, 1), (0, 2))
    assert "no point has met the constraints" in caplog.text
