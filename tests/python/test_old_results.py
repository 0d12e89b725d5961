import numpy as np
import pandas as pd
import pytest

import starling as st

SPACE = {"kind": st.Choice(["=a", 'b, "c"', None]), "x": (0, 1), "n": st.Integer(1, 9, when={"kind": [None]})}
PLAIN = {"x": (0, 1), "y": (0, 1)}
TABLE = "x,y,value\n0.5,0.25,0.75\n0.125,0.25,0.375\n3,0,3\n0.75,0.75,\n"


def loss(p):
    return (p["x"] - 1.5) ** 2 + p.get("n", 5) + p.get("y", 0) ** 2


def total(p):
    return p["x"] + p["y"]


@pytest.mark.parametrize("saved", ["journal", "pandas", "table", "frame", "raw frame", "semicolons"])
def test_a_journal_is_taken_up_into_a_changed_space(tmp_path, saved):
    source = tmp_path / "old.csv"
    old = st.minimize(loss, SPACE, max_evaluations=50, journal=source)
    if "frame" in saved:
        source = st.read_journal(source) if saved == "frame" else pd.read_csv(source)
    elif saved != "journal":
        frame = st.read_journal(source) if saved == "table" else pd.read_csv(source)
        frame.to_csv(source, **({"sep": ";", "decimal": ","} if saved == "semicolons" else {}))
    space = {"y": (-1, 1), "n": SPACE["n"], "x": (0, 2), "kind": st.Choice([None, 'b, "c"', "=a"])}
    seen = []
    r = st.minimize(lambda p: seen.append(p) or loss(p), space, from_=source, given={"y": 0}, max_evaluations=40)
    assert (r.taken_up, r.left_out, r.evaluations, len(seen)) == (50, 0, 40, 40)
    assert seen[0] == pytest.approx(old.parameters | {"y": 0})
    assert r.value < 1.01


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t").replace("\n", "\r\n"),
        TABLE.replace(",", " , ").replace("\n", "\r"),
        "# " + TABLE,
        TABLE.replace("value", "value,violation"),
        "\ufeff" + TABLE.upper(),
        "My runs, of May\n\n" + TABLE.replace("\n", "\n,,\n\n"),
        TABLE.replace("x,y,", '"params_x","params_y",').replace("0.75,\n", "0.75,NA"),
    ],
)
def test_a_table_is_read_as_people_save_it(tmp_path, caplog, text):
    (tmp_path / "old.csv").write_bytes(text.encode())
    r = st.minimize(total, PLAIN, from_=tmp_path / "old.csv", max_evaluations=1)
    assert (r.parameters, r.taken_up, r.left_out) == ({"x": 0.125, "y": 0.25}, 2, 1)
    assert "1 of 3 old results lie outside" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,value\n1,2\n", "no column for the parameter y"),
        ("x,y,loss\n1,1,2\n", "no header with a column 'value'"),
        ("x,y,x,value\n1,1,0,2\n", "two columns are named 'x'"),
        ("x,y,value\n1,1,2\n1,one,2\n", "line 3: 'one' in the column 'y'"),
        ("x,y,value\n0,5,1,2\n", "line 2: it has 4 cells"),
        ("x_x,x_y,x_z,value\n1,1,1,2\n1,1,2,2\n", "'x_z' varies"),
        ("x,y,value\n", "no result"),
        ('x,y,value,note\n1,1,2,"5 pipe\n1,0,1,\n', "line 2: a quote is never closed"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, cause):
    (tmp_path / "old.csv").write_text(text)
    with pytest.raises(OSError, match=cause):
        st.minimize(pytest.fail, PLAIN, from_=tmp_path / "old.csv")


@pytest.mark.parametrize("false", [1, 30])
def test_old_values_that_do_not_hold_neither_win_nor_mislead(caplog, false):
    points = np.random.default_rng(0).uniform(0.3, 1, (30, 2))
    rows = [{"x": x, "y": y, "value": x + y - 10 * (i < false)} for i, (x, y) in enumerate(points)]
    r = st.minimize(total, PLAIN, from_=rows, max_evaluations=40)
    assert r.value == total(r.parameters) == 0
    assert "does not hold" in caplog.text


def test_an_old_front_is_evaluated_again():
    rows = [{"x": x, "y": 0, "objective_1": x, "objective_2": 1 - x - (x == 0.5)} for x in np.linspace(0, 1, 5)]
    front = st.pareto(lambda p: [p["x"], 1 - p["x"] + p["y"]], PLAIN, from_=rows, max_evaluations=12)
    assert {(x, 1 - x) for x in np.linspace(0, 1, 5)} <= set(map(tuple, front.values))


def test_old_results_are_taken_up_once_in_a_journal(tmp_path):
    (tmp_path / "old.csv").write_text(TABLE)
    options = {"from_": tmp_path / "old.csv", "journal": tmp_path / "run.csv"}
    st.minimize(total, PLAIN, max_evaluations=10, **options)
    assert st.minimize(total, PLAIN, max_evaluations=20, **options).resumed == 10
    assert (pd.read_csv(options["journal"]).event == "old").sum() == 2


def test_old_results_exhaust_no_space():
    space = {"a": st.Integer(0, 40)}
    rows = [{"a": a, "objective_1": a, "objective_2": 40 - a} for a in range(41)]
    assert len(st.pareto(lambda p: [p["a"], 40 - p["a"]], space, from_=rows, max_evaluations=60)) == 41
    rows = [{"a": a, "value": a} for a in range(41)]
    assert st.minimize(lambda p: -10 if p["a"] == 30 else p["a"], space, from_=rows, max_evaluations=60).value == -10


def test_optunas_frame_gives_its_complete_trials():
    frame = pd.DataFrame(
        {"value": [2, 1, 0], "params_w": ["a", None, "a"], "state": ["COMPLETE", "COMPLETE", "PRUNED"]}
    )
    r = st.minimize(lambda p: 2 if p["w"] else 1, {"w": st.Choice(["a", None])}, from_=frame, max_evaluations=1)
    assert (r.taken_up, r.left_out, r.parameters) == (2, 0, {"w": None})


@pytest.mark.parametrize("seed", range(3))
def test_options_that_old_results_lack_are_tried(seed):
    old = [{"model": "a", "u": u, "value": u} for u in np.linspace(0, 1, 25)] + [
        {"model": "b", "k": k, "value": 5} for k in "pq"
    ]
    space = {"model": st.Choice(["a", "b"]), "u": st.Real(0, 1, when={"model": "a"})}
    space["k"] = st.Choice(["p", "q", "new"], when={"model": "b"})
    r = st.minimize(
        lambda p: p.get("u", -1 if p.get("k") == "new" else 5), space, from_=old, max_evaluations=12, seed=seed
    )
    assert r.value == -1
