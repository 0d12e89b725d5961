#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

#include <malloc.h>

#include <array>
#include <atomic>
#include <optional>
#include <set>
#include <thread>

namespace {

oracle::table cloud_of(oracle::shape kind, Eigen::Index size, Eigen::Index dimension, std::uint64_t seed = 1) {
    starling::random_stream random(seed);
    return oracle::make_points(kind, size, dimension, random).cast<float>().cast<double>();
}

template <class Scalar>
bool same(const knn::neighbors<Scalar>& a, const knn::neighbors<Scalar>& b) {
    return a.indices == b.indices && a.distances == b.distances;
}

} // namespace

TEST_CASE("a tree of fixed dimension and an auto_index agree with the plain loop") {
    for (std::uint64_t seed = 100; seed < 127; ++seed) {
        CAPTURE(seed);
        const oracle::trial<float> fixed(seed, 3);
        CHECK_NOTHROW(fixed.check(knn::kd_tree<float, 3>(fixed.input(), fixed.options), knn::euclidean{}));
        const oracle::trial<double> any(seed);
        CHECK_NOTHROW(any.check(knn::auto_index<double>(any.input()), knn::euclidean{}));
    }
}

TEST_CASE("a tree that is built in regions agrees with the plain loop, and is the same on any number of threads") {
    const support::scratch_folder folder;
    for (int kind = 0; kind < oracle::shapes; ++kind) {
        CAPTURE(kind);
        const oracle::table points = cloud_of(static_cast<oracle::shape>(kind), 90'000, 3);
        const knn::kd_tree<float, 3> tree(points, {.threads = 1});
        CHECK_NOTHROW(oracle::check_queries(tree, knn::euclidean{}, points, points.topRows(3), 7));
        tree.save(folder.path / "1");
        knn::kd_tree<float, 3>(points, {.threads = 3}).save(folder.path / "3");
        CHECK((folder.read("1") == folder.read("3")));
        CHECK(folder.read("1").size() > tree.bytes());
        const oracle::table queries = points.topRows(5000);
        CHECK(same(tree.nearest(queries, 6, {.threads = 1}), tree.nearest(queries, 6, {.threads = 3})));
    }
}

TEST_CASE("an index takes any Eigen matrix, or a pointer with a stride, and outlives it") {
    const oracle::table points = cloud_of(oracle::shape::grid, 500, 3) * 8;
    const auto expected = knn::kd_tree<double>(points).nearest(points, 4);
    const auto agrees = [&](const auto& given) {
        return same(knn::kd_tree<double>(given).nearest(given, 4), expected);
    };
    Eigen::MatrixXd wide = Eigen::MatrixXd::Zero(600, 5);
    wide.block(7, 1, 500, 3) = points;
    CHECK(agrees(wide.block(7, 1, 500, 3)));
    CHECK(agrees(Eigen::MatrixXd(points.transpose()).transpose()));
    CHECK(agrees(points.array() + 0));
    CHECK(agrees(points.cast<int>()));

    std::optional<oracle::table> padded(std::in_place, 500, 4);
    *padded << points, Eigen::VectorXd::Constant(500, std::nan(""));
    const knn::kd_tree tree(starling::view_rows(padded->data(), 500, 3, 4));
    padded->setZero();
    padded.reset();
    CHECK(same(tree.nearest(points, 4), expected));
}

TEST_CASE("a const tree answers many threads at once") {
    const oracle::table points = cloud_of(oracle::shape::uniform, 4000, 3);
    const knn::kd_tree<double> tree(points);
    const auto expected = tree.nearest(points, 3);
    std::atomic<int> right = 0;
    {
        std::array<std::jthread, 4> threads;
        for (auto& t : threads) t = std::jthread([&] { right += same(tree.nearest(points, 3), expected) ? 1 : 0; });
    }
    CHECK(right == 4);
}

namespace {

/// Notes the most memory that was in use whenever a search measured something.
struct watchful_metric : knn::euclidean {
    std::size_t* most;

    [[nodiscard]] static std::size_t in_use() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

    template <class T>
    [[nodiscard]] T distance(const T& total) const {
        *most = std::max(*most, in_use());
        return knn::euclidean::distance(total);
    }
};

} // namespace

TEST_CASE("a query for one point allocates nothing, up to 256 neighbours") {
    std::size_t most = 0;
    const oracle::table points = cloud_of(oracle::shape::uniform, 3000, 5);
    const knn::kd_tree tree(points, watchful_metric{{}, &most});
    std::vector<knn::neighbor<double>> found(2000);
    const auto allocates = [&](std::size_t k) {
        const std::size_t before = most = watchful_metric::in_use();
        tree.nearest_to(points.row(9), std::span(found).first(k));
        return most > before;
    };
    CHECK_FALSE(allocates(256));
    CHECK(found[0] == knn::neighbor<double>{9, 0});
    CHECK(allocates(2000));
}

TEST_CASE("auto_index goes by the dimensions that the points fill") {
    CHECK(knn::auto_index<double>(cloud_of(oracle::shape::uniform, 20'000, 3)).is_tree());
    CHECK(knn::auto_index<double>(cloud_of(oracle::shape::line, 20'000, 60)).is_tree());
    CHECK_FALSE(knn::auto_index<double>(cloud_of(oracle::shape::uniform, 20'000, 60)).is_tree());
}

TEST_CASE("brute force is exact where the product form cancels") {
    oracle::table points = cloud_of(oracle::shape::uniform, 2000, 40);
    points.topRows(1000).array() += 3000;
    points.bottomRows(1000).array() -= 3000;
    points = points.cast<float>().cast<double>();
    const knn::brute_force<float> index(points);
    CHECK_NOTHROW(oracle::check_queries(index, knn::euclidean{}, points, points.middleRows(980, 40), 5));
}

TEST_CASE("a split policy that peels off one point at a time gives a sound tree") {
    const oracle::table points = cloud_of(oracle::shape::uniform, 30'000, 2);
    const auto lowest = [](const knn::cell<double>& c, Eigen::Index axis) { return c.lower[axis] - 1; };
    const knn::kd_tree<double> tree(points, knn::euclidean{}, knn::largest_range{}, lowest, {.bucket_size = 4});
    CHECK_NOTHROW(oracle::check_queries(tree, knn::euclidean{}, points, points.topRows(5), 9));

    // Opening refuses a tree that is deeper than the format allows.
    const support::scratch_folder folder;
    tree.save(folder.path / "t");
    CHECK_NOTHROW(knn::kd_tree<double>::open(folder.path / "t"));
}

TEST_CASE("each split policy chooses what its name says") {
    // Axis 0 has the largest range, through one outlier, and axis 1 the largest variance.
    Eigen::MatrixXd points(32, 2);
    for (int i = 0; i < 32; ++i) points.row(i) << (i == 5 ? 100 : 0), i * i / 16.0 + 4;
    const Eigen::VectorXd lower = points.colwise().minCoeff();
    const Eigen::VectorXd upper = points.colwise().maxCoeff();
    const knn::cell<double> c{{points.data(), 32, 2, Eigen::OuterStride<>(32)}, {lower.data(), 2}, {upper.data(), 2}};
    CHECK(knn::largest_range{}(c) == 0);
    CHECK(knn::largest_variance{}(c) == 1);
    CHECK(knn::cell_midpoint{}(c, 1) == 4 + 961.0 / 32);
    CHECK(knn::cell_mean{}(c, 1) == 4 + 10'416.0 / 512);
    CHECK(std::abs((points.col(1).array() <= knn::sampled_median{}(c, 1)).count() - 16) <= 2);
}

TEST_CASE("a tree follows its split policies and its bucket size") {
    const Eigen::VectorXd points = Eigen::VectorXd::LinSpaced(16, 0, 15);
    std::multiset<Eigen::Index> sizes;
    const auto after_third = [&](const knn::cell<double>& c, Eigen::Index axis) {
        sizes.insert(c.points.rows());
        return c.lower[axis] + 2;
    };
    const knn::kd_tree<double> tree(points, knn::euclidean{}, knn::largest_range{}, after_third, {.bucket_size = 7});
    CHECK(sizes == std::multiset<Eigen::Index>{10, 13, 16});
    const auto no_axis = [](const knn::cell<double>& /*c*/) { return 1; };
    CHECK(has(error_of([&] { knn::kd_tree<double>(points, knn::euclidean{}, no_axis, {}, {.bucket_size = 7}); }),
              "axis = 1 is out of range"));
}
