"""KDTree is held to SciPy's."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import spatial

import starling as st


class Trial:
    """Seeded points, in one tree of each kind. On a lattice they have ties and copies, and lie on the rims."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.on_lattice = seed % 3 == 0
        self.m = int(self.random.choice([1, 2, 3, 3, 5, 20]))
        self.p = [2, 1, np.inf, 2, 3, 1.5][self.random.integers(4 if self.on_lattice else 6)]
        self.box = [None, None, 8, np.arange(self.m) % 2 * 8.0 + (self.m == 1) * 8][self.random.integers(4)]
        self.points = self.draw(self.random.choice([1, 2, 17, 300, 900])).astype(self.random.choice(["f4", "f8"]))
        self.ours, self.theirs = self.trees(self.points)
        self.r = (
            2.0 if self.on_lattice else self.random.uniform(0.2, 0.9) * self.m ** (1 + 0.2 / self.p) / (1 + self.m / 5)
        )

    def draw(self, *shape):
        x = self.random.random((*shape, self.m)) * 7.99
        return np.floor(x) if self.on_lattice else x

    def trees(self, points):
        return st.KDTree(points, boxsize=self.box), spatial.KDTree(points, boxsize=self.box)

    def queries(self):
        return self.draw(*[(), (1,), (200,), (4, 5), (0,)][self.random.integers(5)]) * 2 - 4


@pytest.mark.parametrize("seed", range(150))
def test_query_agrees(seed):
    t = Trial(seed)
    for k in (1, 2, 11, [1], [3, 1]):
        x, bound = t.queries(), t.random.choice([np.inf, t.r])
        (d, i), (expected_d, expected_i) = (tree.query(x, k, 0, t.p, bound) for tree in (t.ours, t.theirs))
        assert np.shape(d) == np.shape(expected_d) == np.shape(i)
        assert (np.asarray(d).dtype, np.asarray(i).dtype) == (np.float64, np.intp)
        assert_allclose(d, expected_d, rtol=1e-13, atol=1e-14)
        assert_array_equal(i == t.ours.n, expected_i == t.theirs.n)
        if not t.on_lattice:
            assert_array_equal(i, expected_i)


@pytest.mark.parametrize("seed", range(90))
def test_radius_queries_agree(seed):
    t = Trial(seed)
    x = t.queries()
    for r in (t.r, t.r * t.random.integers(0, 3, x.shape[:-1])):
        ours, theirs = (tree.query_ball_point(x, r, t.p, return_sorted=True) for tree in (t.ours, t.theirs))
        assert type(ours) is type(theirs)
        assert ours == theirs if x.ndim == 1 else (ours.shape, ours.tolist()) == (theirs.shape, theirs.tolist())
        assert_array_equal(*(tree.query_ball_point(x, r, t.p, return_length=True) for tree in (t.ours, t.theirs)))
    pairs = t.theirs.query_pairs(t.r, t.p)
    assert t.ours.query_pairs(t.r, t.p) == pairs
    assert t.ours.query_pairs(t.r, t.p, output_type="ndarray").shape == (len(pairs), 2)


@pytest.mark.parametrize("seed", range(60))
def test_queries_between_trees_agree(seed):
    t = Trial(seed)
    both = list(zip((t.ours, t.theirs), t.trees(t.draw(50)), strict=True))
    weights = (t.random.random(t.ours.n), t.random.random(50))
    for r, options in [
        (t.r, {}),
        ([t.r, 0, 2 * t.r, t.r], {}),
        ([0, t.r / 2, t.r], {"cumulative": False}),
        ([t.r, t.r / 2], {"weights": weights}),
        (t.r, {"weights": (None, weights[1])}),
    ]:
        ours, theirs = (a.count_neighbors(b, r, t.p, **options) for a, b in both)
        assert (np.shape(ours), np.asarray(ours).dtype) == (np.shape(theirs), np.asarray(theirs).dtype)
        assert_allclose(ours, theirs, atol=1e-9)
    assert t.ours.count_neighbors(t.ours, t.r, t.p) == t.theirs.count_neighbors(t.theirs, t.r, t.p)
    ours, theirs = (a.query_ball_tree(b, t.r, t.p) for a, b in both)
    assert ours == [sorted(one) for one in theirs]
    ours, theirs = (a.sparse_distance_matrix(b, t.r, t.p, "dict") for a, b in both)
    assert ours == pytest.approx(theirs)


def test_has_scipys_attributes_and_kinds_of_matrix():
    points = np.random.default_rng(0).random((40, 2))
    ours, theirs = st.KDTree(points, 5, boxsize=[2, 0]), spatial.KDTree(points, 5, boxsize=[2, 0])
    for name in ("data", "n", "m", "leafsize", "mins", "maxes", "boxsize"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name))
    for kind in ("dok_matrix", "coo_matrix"):
        a, b = (tree.sparse_distance_matrix(tree, 0.3, output_type=kind) for tree in (ours, theirs))
        assert type(a) is type(b)
        assert_allclose(a.toarray(), b.toarray())
    a, b = (np.sort(tree.sparse_distance_matrix(tree, 0.3, output_type="ndarray")) for tree in (ours, theirs))
    assert_array_equal(a[["i", "j"]], b[["i", "j"]])


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "sliced": lambda x: np.repeat(np.repeat(x, 2, 0), 3, 1)[::2, ::3],
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned": lambda x: np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
    "list": lambda x: x.tolist(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_takes_any_real_type_and_layout(layout):
    points = np.random.default_rng(1).integers(0, 100, (400, 3))
    expected = spatial.KDTree(points).query(points, 4)[0]
    for code in np.typecodes["AllInteger"] + np.typecodes["Float"]:
        given = LAYOUTS[layout](points.astype(code))
        assert_allclose(st.KDTree(given).query(given, 4)[0], expected)
    assert_array_equal(st.KDTree(points).query(np.broadcast_to(points[3], (70, 3)))[1], 3)


def test_keeps_its_own_points():
    points = np.array([[0.0, 0], [3, 4]])
    tree = st.KDTree(points)
    points[:] = 9
    assert [tree.query([0, 0], [2], p=p)[0][0] for p in (1, 2)] == [7, 5]
    with pytest.raises(ValueError, match="read-only"):
        tree.data[0] = 1


def test_rows_without_data_have_no_neighbours():
    points = np.ma.masked_equal([[0], [-999], [5]], -999)
    with pytest.raises(ValueError, match="row 1, column 0 of the points is nan.*skip_missing"):
        st.KDTree(points)
    tree = st.KDTree(points, skip_missing=True)
    assert_array_equal(tree.query([[1], [np.nan]], 3), [[[1, 4, np.inf], [np.inf] * 3], [[0, 2, 3], [3, 3, 3]]])
    assert_array_equal(tree.query_others()[1], [[2], [3], [0]])
    assert_array_equal(tree.friends_of_friends(5), [0, -1, 0])
    assert_array_equal(st.KDTree(np.empty((0, 2))).query([[1, 2]], 2), [[[np.inf] * 2], [[0, 0]]])
    assert_array_equal(st.KDTree([[1]]).query_others(2), [[[np.inf] * 2], [[1, 1]]])


def test_measures_on_a_sphere_and_by_direction():
    earth = st.KDTree([[179, 0], [-179, 0], [170, 0]], metric="great_circle", sphere_radius=180 / np.pi * 2)
    assert_allclose(earth.query_others()[0].ravel(), [4, 4, 18])
    x = np.random.default_rng(2).normal(size=(60, 7))
    assert_allclose(
        st.KDTree(x, metric="cosine").query(x[:9] + 1)[0], spatial.distance.cdist(x[:9] + 1, x, "cosine").min(1)
    )


@pytest.mark.parametrize("options", [{}, {"boxsize": [1, 0]}, {"metric": "cosine"}, {"dtype": "f4"}])
def test_pickles_copies_and_saves(options, tmp_path):
    x = np.random.default_rng(3).random((300, 2))
    tree = st.KDTree(x, **options)
    tree.save(tmp_path / "t.tree")
    for other in (pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree), st.KDTree.open(tmp_path / "t.tree")):
        assert_array_equal(other.query(x / 2, 5), tree.query(x / 2, 5))
        assert_array_equal(other.boxsize, tree.boxsize)


TREE = st.KDTree([[0, 0], [1, 1]])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: st.KDTree([1, 2]), ValueError, r"shape \(2,\)"),
        (lambda: st.KDTree([[1j]]), TypeError, "complex128"),
        (lambda: st.KDTree([["1"]]), TypeError, "real numbers"),
        (lambda: st.KDTree(np.empty((3, 0))), ValueError, "0 columns"),
        (lambda: st.KDTree([[3]], boxsize=2), ValueError, "outside the periodic box"),
        (lambda: st.KDTree([[2**62], [2**62 + 1000]]), ValueError, "double rounds"),
        (lambda: st.KDTree([[0]], dtype=int), ValueError, "int64 is unknown"),
        (lambda: st.KDTree.open("absent.tree"), OSError, "absent.tree"),
        (lambda: st.KDTree.open(__file__), OSError, "not a tree"),
        (lambda: TREE.query([1, 2, 3]), ValueError, "length 2"),
        (lambda: TREE.query([np.inf, 0]), ValueError, "is inf"),
        (lambda: TREE.query([0, 0], 0), ValueError, "k = 0"),
        (lambda: TREE.query([0, 0], 1.5), TypeError, "k = 1.5"),
        (lambda: TREE.query([0, 0], p=0.5), ValueError, "p = 0.5"),
        (lambda: TREE.query([0, 0], workers=5000), ValueError, "workers = 5000"),
        (lambda: TREE.query(np.zeros((10**5, 2)), 10**9), ValueError, "GB"),
        (lambda: TREE.query_ball_point([0, 0], -1), ValueError, "radius = -1"),
        (lambda: TREE.query_ball_point(np.zeros((3, 2)), [1, 2]), ValueError, "r has the shape"),
        (lambda: TREE.count_neighbors(spatial.KDTree([[0, 0]]), 1), TypeError, "give a starling.KDTree"),
        (lambda: TREE.count_neighbors(st.KDTree([[0, 0]], boxsize=1), 1), ValueError, "boxsize"),
    ],
)
def test_names_what_is_wrong(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_dynamic_index_agrees_with_a_new_tree_and_pickles_with_its_ids():
    random = np.random.default_rng(4)
    index, live = st.DynamicIndex(), {}
    assert index.query([0, 0, 0]) == (np.inf, -1)
    for step in range(30):
        points = random.random((random.integers(5, 200), 3))
        live |= zip(index.insert(points).tolist(), points, strict=True)
        gone = random.permutation(list(live))[: len(live) // 4]
        index.erase(gone)
        for id in [*gone, *index.erase_inside([0, 0, 0], [0.3, 0.3, 0.3])]:
            del live[id]
        if step % 7 == 0:
            index = pickle.loads(pickle.dumps(index))
        ids, tree, x = np.array([*live, -1]), spatial.KDTree(list(live.values())), random.random((20, 3))
        assert_array_equal(
            index.query(x, 4, distance_upper_bound=0.2)[1], ids[tree.query(x, 4, distance_upper_bound=0.2)[1]]
        )
        assert index.query_pairs(0.05) == {(ids[i], ids[j]) for i, j in tree.query_pairs(0.05)}
        assert_array_equal(index.data, tree.data)
    assert (len(index), ids[0] in index, gone[0] in index) == (len(live), True, False)
    with pytest.raises(ValueError, match="erased already"):
        index.erase([ids[0], gone[0]])
    with pytest.raises(TypeError, match="whole numbers"):
        index.erase(index.ids > 5)
    assert_array_equal(index.ids, ids[:-1])
    assert len(pickle.loads(pickle.dumps(st.DynamicIndex()))) == 0


def test_threads_may_change_a_dynamic_index_while_others_query_it():
    index = st.DynamicIndex([[0.0, 0]])

    def churn(seed):
        points = np.random.default_rng(seed).random((500, 2)) + 1
        for _ in range(40):
            ids = index.insert(points)
            assert_array_equal(index.query(points)[1], ids)
            index.erase(ids)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(churn, range(4)))
    assert index.ids.tolist() == [0]
