from html.parser import HTMLParser

import numpy as np
import pytest

import starling as st

NASTY = "</title></td></text><script>alert('&\")</script>"


def test_importance_is_that_of_the_function(tmp_path):
    space = {"big": (0, 1), "small": st.Real(1, 1e4, log=True), "none": (0, 1), "kind": st.Choice(["a", "b", "c"])}
    st.minimize(
        lambda p: 3 * p["big"] + np.log10(p["small"]) / 4 + (p["kind"] == "b"),
        space,
        max_evaluations=200,
        journal=tmp_path / "run.csv",
    )
    shares = st.importance(tmp_path / "run.csv")
    assert sorted(shares, key=shares.get) == ["none", "small", "kind", "big"]
    assert shares["none"] < 0.01
    assert sum(shares.values()) == pytest.approx(1)


def test_a_table_has_a_column_for_each_number(tmp_path):
    def fitness(x):
        return st.Extras(
            st.Constrained(x[0], [0.5 - x[1]], [x[0] - x[2]]), double=2 * x[0], **({"rare": 1} if x[0] > 0.5 else {})
        )

    r = st.minimize(fitness, [(0, 1)] * 3, max_evaluations=80, journal=tmp_path / "run.csv")
    frame = st.read_journal(tmp_path / "run.csv")
    assert frame.extra_double.equals(2 * frame.x_0)
    assert frame.constraint_1.equals(0.5 - frame.x_1)
    assert frame.equality_1.equals(frame.x_0 - frame.x_2)
    assert frame.extra_rare.notna().equals(frame.x_0 > 0.5)
    assert (r.extras, list(r.constraints)) == ({"double": 2 * r.x[0]}, [0.5 - r.x[1]])
    assert "x0" in r.at_bounds


def test_names_and_notes_stay_text_in_the_page(tmp_path):
    def fitness(p):
        return st.Failure(NASTY) if p["x"] > 0.7 else st.Extras(p["x"], **{NASTY: 1})

    st.minimize(
        fitness,
        {NASTY: st.Choice([NASTY, "<b>"]), "x": (0, 1)},
        max_evaluations=40,
        journal=tmp_path / "run.csv",
        name=NASTY,
    )
    st.write_report(tmp_path / "run.csv", tmp_path / "run.html")
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed((tmp_path / "run.html").read_text())
    assert tags <= set("html meta style title h1 h2 p table tr td meter svg rect text g path circle".split())
    assert texts.count(NASTY) >= 4
    assert {"Convergence", "Importance", "Parameters", "Failures", "Workers"} <= set(texts)


def test_a_choice_keeps_its_importance_beside_the_parameters_that_depend_on_it(tmp_path):
    space = {"model": st.Choice(["a", "b"]), "u": st.Real(0, 1, when={"model": "a"})}
    space["k"] = st.Choice(["p", "q"], when={"model": "b"})
    st.minimize(
        lambda p: p["u"] if p["model"] == "a" else 2 + (p["k"] == "q"),
        space,
        max_evaluations=20,
        journal=tmp_path / "j",
    )
    # The total effects are 1 + 1/12, 1/24 and 1/8.
    assert st.importance(tmp_path / "j")["model"] > 0.7


def test_a_journals_integers_stay_integers(tmp_path):
    st.minimize(lambda p: p["n"], {"n": st.Integer(1, 9, log=True)}, journal=tmp_path / "j")
    assert st.read_journal(tmp_path / "j")["x_n"].dtype == np.int64


def test_a_run_without_a_seed_resumes(tmp_path):
    runs = [st.minimize(np.sum, [(0, 1)], seed=None, max_evaluations=n, journal=tmp_path / "j") for n in (10, 20)]
    assert runs[1].resumed == runs[0].evaluations
