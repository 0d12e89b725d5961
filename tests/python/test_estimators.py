import os
import pickle
import subprocess
import warnings

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

import starling as st

# The manual lists these too.
CANNOT_APPLY = {"GraphClassifier": {"check_classifiers_classes": "it uses -1 as a class, which here means no label"}}


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [st.GraphClassifier(), st.GraphClusterer(), st.KNeighborsTransformer()],
    expected_failed_checks=lambda estimator: CANNOT_APPLY.get(type(estimator).__name__, {}),
)
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def blobs(*shape, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 3, shape)
    return np.eye(3, 5)[truth] * 100 + random.normal(60, 8, (*shape, 5)), truth


def few(truth, count=20):
    return np.where(np.arange(truth.size).reshape(truth.shape) < count, truth, -1)


@pytest.mark.parametrize("options", [{}, {"basis": "graph"}, {"method": "poisson"}, {"scaling": "standardize"}])
def test_labels_a_table_from_a_few_and_pickles(options):
    (x, truth), (later, later_truth) = blobs(600), blobs(200, seed=1)
    model = st.GraphClassifier(**options).fit(x, few(truth))
    assert_array_equal(model.transduction_, truth)
    assert options.items() <= model.choices_.items()
    assert model.score(later, few(later_truth, 150)) == 1
    assert_array_equal(pickle.loads(pickle.dumps(model)).decision_function(later), model.decision_function(later))


@pytest.mark.parametrize(
    "names",
    [
        np.array(["oak", "ash", "elm"]),
        np.array(["oak", "ash", "elm"], object),
        np.array([7, -5, 2**40]),
        np.array([1.0, 2, 3]),
    ],
)
def test_takes_any_labels_and_gives_none_to_a_point_without_data(names):
    x, truth = blobs(300)
    x[-1, 2] = np.nan
    y = names[truth]
    y[20:] = -1
    model = st.GraphClassifier().fit(x, y)
    assert_array_equal(model.classes_, np.sort(names))
    assert model.transduction_.tolist() == model.predict(x).tolist() == [*names[truth[:-1]], -1]


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "u4", "f2", "f4", "f8"])
def test_takes_cubes_of_any_type_and_order(dtype):
    cube, truth = blobs(20, 30)
    for given in (cube.astype(dtype), np.asfortranarray(cube.astype(dtype))):
        model = st.GraphClassifier().fit(given, few(truth))
        assert_array_equal(model.transduction_, truth)
        assert_array_equal(model.predict(given[::-1, :7]), truth[::-1, :7])
        assert model.decision_function(given).shape == (20, 30, 3)


@pytest.mark.parametrize("basis", ["nystrom", "graph"])
def test_a_points_scores_do_not_depend_on_its_place_among_the_others(basis):
    x, truth = blobs(301)
    model = st.GraphClassifier(basis=basis).fit(x, few(truth))
    scores = model.decision_function(x)
    for size in (1, 7, 20, 301):
        rows = np.random.default_rng(size).permutation(301)[:size]
        assert_array_equal(model.decision_function(x[rows]), scores[rows])


def test_patches_see_the_shape_of_a_cube():
    truth = np.repeat([[0], [1]], 20, 0) * np.ones(31, int)
    cube = truth[..., None] + np.random.default_rng(0).normal(0, 2, (40, 31, 4))
    labels = np.where(np.arange(31) % 10 == 5, truth, -1)
    plain, patched = (
        st.GraphClassifier(patch=patch, spatial=0).fit(cube, labels).score(cube, truth) for patch in (1, 7)
    )
    assert plain < 0.8 < 0.95 < patched


def test_clusters_a_cube_and_leaves_out_what_is_masked():
    cube, truth = blobs(20, 30)
    masked = np.ma.array(cube.astype("i2"))
    masked[0, 0] = np.ma.masked
    model = pickle.loads(pickle.dumps(st.GraphClusterer(3).fit(masked)))
    assert model.labels_[0, 0] == -1
    assert adjusted_rand_score(model.labels_[1:].ravel(), truth[1:].ravel()) == 1
    assert_array_equal(model.predict(masked), model.labels_)


def test_clusters_standardised_digits_as_well_as_k_means():
    x, truth = load_digits(return_X_y=True)
    ours, theirs = (
        model.fit_predict(scale(x)) for model in (st.GraphClusterer(10), KMeans(10, n_init=3, random_state=0))
    )
    assert adjusted_rand_score(truth, ours) > adjusted_rand_score(truth, theirs) - 0.05


def test_clusters_a_table_in_mixed_units():
    x, truth = load_wine(return_X_y=True)
    assert adjusted_rand_score(truth, st.GraphClusterer(3).fit_predict(x)) > 0.8


def test_a_map_whose_zeros_may_mean_unknown_must_say_so(tmp_path):
    cube, truth = blobs(20, 30)
    published = (few(truth) + 1).astype(np.uint8)
    with pytest.raises(ValueError, match="no_label=0"):
        st.GraphClassifier().fit(cube, published)
    cube[0, 0] = np.nan
    model = st.GraphClassifier(no_label=0).fit(cube, published)
    assert np.array_equal(model.transduction_, st.GraphClassifier().fit(cube, few(truth)).transduction_ + 1)
    assert list(st.GraphClassifier(no_label=0).fit(cube, np.where(published == 3, -1, few(truth) + 1)).classes_) == [
        1,
        2,
    ]
    model.save(tmp_path / "m")
    assert st.GraphClassifier.load(tmp_path / "m").score(cube, published) == 1
    with pytest.raises(ValueError, match="no_label=0"):
        model.set_params(no_label=None).score(cube, published)


def test_a_fill_value_is_no_data_and_is_not_scored():
    cube, truth = blobs(20, 30)
    model = st.GraphClassifier().fit(cube, few(truth))
    cube[:10, :, 1] = -9999
    assert (model.predict(cube)[:10] == -1).all()
    assert model.score(cube, truth) == (model.predict(cube) == truth)[10:].mean() > 0.9


@pytest.mark.filterwarnings("error")
def test_refuses_bands_out_of_order():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, (20, 30))
    cube = (np.arange(1, 7) + random.random((3, 6)))[truth] + random.normal(0, 0.05, (20, 30, 6))
    model = st.GraphClassifier().fit(cube, few(truth))
    assert model.score(1.02 * cube, truth) == 1
    swapped = cube[..., [1, 2, 0, 3, 5, 4]]
    with pytest.raises(ValueError, match=r"X\[\.\.\., \[2, 0, 1, 3, 5, 4\]\]"):
        model.predict(swapped)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "most points lie far")
        snow = cube + [5, 4, 2, 0, -2, -5]  # which another order would bring nearer
        assert model.predict(snow).shape == truth.shape
        assert model.set_params(check_band_order=False).predict(swapped).shape == truth.shape


def test_names_what_is_wrong():
    x, truth = blobs(60)
    for model, y, error, message in [
        (st.GraphClassifier(), few(truth, 0), ValueError, "no point has a label"),
        (st.GraphClassifier(), truth.astype("u1") - 1, ValueError, "y has 255, which may be a -1"),
        (st.GraphClassifier(), truth[1:], ValueError, r"shape \(59,\)"),
        (st.GraphClassifier(), pandas.Series(["a", None, "b"] * 20), ValueError, "mark an unknown label with -1"),
        (st.GraphClassifier(), pandas.Series(["a", None, "b"] * 20, dtype="string"), ValueError, "mark an unknown"),
        (st.GraphClassifier(), ["a", "", "b"] * 20, ValueError, "mark an unknown"),
        (st.GraphClassifier(kernel="rbf"), truth, ValueError, "kernel = rbf is unknown; use one of cosine"),
        (st.GraphClassifier(landmarks="many"), truth, TypeError, "landmarks = 'many' is not a whole number"),
        (st.GraphClassifier(patch=3), truth, ValueError, "patch = 3 needs a cube"),
        (st.GraphClusterer(61), None, ValueError, "n_clusters = 61"),
    ]:
        with pytest.raises(error, match=message):
            model.fit(x, y)


@pytest.mark.parametrize(
    "options", [{}, {"mode": "connectivity"}, {"p": 3}, {"metric": "manhattan"}, {"metric": "cosine"}]
)
def test_the_transformer_gives_scikit_learns_graph(options):
    x, later = blobs(200)[0], blobs(50, seed=1)[0]
    ours, theirs = (
        kind(**options).fit(x).transform(later) for kind in (st.KNeighborsTransformer, neighbors.KNeighborsTransformer)
    )
    assert type(ours) is type(theirs)
    assert_array_equal(ours.indices, theirs.indices)
    assert_allclose(ours.toarray(), theirs.toarray())


@pytest.mark.filterwarnings("error")
def test_the_transformer_feeds_a_pipeline():
    x, truth = blobs(300)
    steps = make_pipeline(st.KNeighborsTransformer(), neighbors.KNeighborsClassifier(metric="precomputed"))
    assert steps.fit(x, truth).score(*blobs(100, seed=1)) == 1


def fields_cube(seed):
    rows, columns = np.mgrid[:40, :48]
    truth = (rows // 20 + columns // 16) % 3
    return np.eye(3)[truth] + np.random.default_rng(seed).normal(0, 0.5, (40, 48, 3)), truth


def test_place_counts_in_a_cube_and_suggestions_are_its_pixels():
    cube, truth = fields_cube(1)
    given = np.where(np.random.default_rng(1).random(truth.shape) < 0.02, truth, -1)
    fitted = st.GraphClassifier(landmarks=30, suggest=7).fit(cube, given)
    assert (fitted.transduction_ == truth).mean() > 0.95
    assert (st.GraphClassifier(landmarks=30, spatial=0).fit(cube, given).transduction_ == truth).mean() < 0.9
    assert fitted.suggestions_.shape == (7, 2)
    assert (given[tuple(fitted.suggestions_.T)] == -1).all()


@pytest.mark.parametrize("names", [[3, 10, 700], ["1", "fir", "oak"], [-5.0, 0.0, 2.0]])
def test_a_saved_model_predicts_the_same(tmp_path, names):
    cube, truth = fields_cube(1)
    fitted = st.GraphClassifier(landmarks=10).fit(cube, np.array(names)[truth])
    fitted.save(tmp_path / "m.model")
    loaded = st.GraphClassifier.load(tmp_path / "m.model")
    later = fields_cube(2)[0]
    assert loaded.classes_.tolist() == names
    assert (loaded.predict(later) == fitted.predict(later)).all()
    with pytest.warns(UserWarning, match="units"):
        loaded.predict(later * 1000)
    with pytest.raises(OSError, match="missing.model"):
        st.GraphClassifier.load(tmp_path / "missing.model")


@pytest.mark.filterwarnings("ignore:most points lie far")
@pytest.mark.parametrize(("flags", "gap"), [(["--scale", "0.1"], 0), (["--ignore-value", "77"], 1)])
def test_a_model_of_the_program_finds_the_same_gaps(tmp_path, flags, gap):
    cube, _ = blobs(20, 30)
    np.save(tmp_path / "cube.npy", cube)
    command = [os.environ["STARLING_PROGRAM"], "segment", "cube.npy", "--classes", "3", "--save-model", "m", *flags]
    subprocess.run([*command, "--out", "o.npy"], cwd=tmp_path, check=True, capture_output=True)
    cube[0, :2, 1] = -9999, 77
    model = st.GraphClassifier.load(tmp_path / "m").set_params(check_band_order=False, no_label=-1)
    assert np.flatnonzero(model.predict(cube) == -1).tolist() == [gap]


def test_the_program_and_python_open_each_others_models(tmp_path):
    def segment(*flags):
        command = [os.environ["STARLING_PROGRAM"], "segment", "t.csv", "--quiet", *flags]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.split()

    (tmp_path / "t.csv").write_text("a,b,kind\n1,5,7\n1.2,5,\n9,1,30\n9.1,1.2,\n")
    table = pandas.read_csv(tmp_path / "t.csv")[["a", "b"]]
    segment("--classify", "kind", "--scale", "0.1", "--save-model", "program.model")
    assert st.GraphClassifier.load(tmp_path / "program.model").predict(table).tolist() == [7, 7, 30, 30]
    st.GraphClassifier().fit(table[["b", "a"]], ["oak", "-1", "fir", "-1"]).save(tmp_path / "python.model")
    assert segment("--model", "python.model") == ["class", "oak", "oak", "fir", "fir"]
