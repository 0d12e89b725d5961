#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

#include <knn/runtime.hpp>

#include <array>
#include <numeric>

namespace {

template <class Scalar>
oracle::table batch_of(oracle::shape kind, Eigen::Index size, Eigen::Index dimension, starling::random_stream& random) {
    return oracle::make_points(kind, size, dimension, random).cast<Scalar>().template cast<double>();
}

/// One point at a time, which the plain loop checks on smaller cases, is the oracle for large batches.
template <class Scalar>
bool agrees_with_single_queries(const knn::typed_index<Scalar>& index, const oracle::table& queries, Eigen::Index k,
                                int threads) {
    const auto found = index.nearest(queries, k, {.threads = threads});
    const double radius = found.distances(0, k - 1);
    const auto lists = index.nearest_within(queries, 200, radius, {.threads = threads});
    std::vector<knn::neighbor<Scalar>> alone(static_cast<std::size_t>(k));
    std::vector<knn::neighbor<Scalar>> around(200);
    bool same = true;
    for (Eigen::Index i = 0; i < queries.rows(); ++i) {
        index.nearest_to(queries.row(i), alone);
        for (Eigen::Index j = 0; const auto [row, distance] : alone) {
            same = same && found.indices(i, j) == row && found.distances(i, j) == distance;
            ++j;
        }
        same = same && index.nearest_to(queries.row(i), around, radius) == lists.count(i);
        for (Eigen::Index j = 0; same && j < lists.count(i); ++j)
            same = lists.indices_of(i)[j] == around[static_cast<std::size_t>(j)].index;
    }
    return same;
}

template <class Scalar>
void check_dense_batch(std::uint64_t seed) {
    starling::random_stream random(seed);
    const auto kind = static_cast<oracle::shape>(seed % oracle::shapes);
    const auto dimension = static_cast<Eigen::Index>(1 + random() % 4 + seed % 7 / 6 * 4);
    const oracle::table all = batch_of<Scalar>(kind, 6000, dimension, random);
    const oracle::table points = all.topRows(3000);
    const auto metric = static_cast<knn::metric_kind>(random() % 4);
    const knn::any_index index(
        starling::row_matrix<Scalar>(points.cast<Scalar>()),
        {.kind = knn::index_kind::tree,
         .metric = {metric, metric == knn::metric_kind::periodic_box ? std::vector{1.0} : std::vector<double>{}},
         .bucket_size = std::array{0, 0, 7, 600}[random() % 4]});
    const Eigen::Index k = std::array{1, 3, 4, 12, 13, 33, 159, 160}[random() % 8];
    CAPTURE(seed, dimension, k);
    const oracle::table sparse = batch_of<Scalar>(oracle::shape::uniform, 100, dimension, random);
    for (const oracle::table& queries : {oracle::table(all.bottomRows(3000)), sparse})
        CHECK(agrees_with_single_queries(index.as<Scalar>(), queries, k, 1 + static_cast<int>(seed % 2)));
}

} // namespace

TEST_CASE("a batch as dense as the points gets the answers of its queries alone, for every shape and metric") {
    for (std::uint64_t seed = 0; seed < 27; ++seed) {
        check_dense_batch<float>(seed);
        check_dense_batch<double>(seed + 100);
    }
}

TEST_CASE("packets tell apart distances that differ only in their last bits") {
    starling::random_stream random(5);
    oracle::table points(400, 2);
    for (Eigen::Index i = 0; i < points.rows(); ++i) {
        const double angle = 7 * random.uniform();
        points.row(i) << std::cos(angle), std::sin(angle);
    }
    const oracle::table queries = 1e-13 * oracle::make_points(oracle::shape::uniform, 64, 2, random);
    for (const Eigen::Index k : {1, 7, 40})
        CHECK_NOTHROW(oracle::check_queries(knn::any_index(points).as<double>(), knn::euclidean{}, points, queries, k));
}

TEST_CASE("queries in spatial order and in none get the same answers") {
    starling::random_stream random(6);
    const oracle::table points = oracle::make_points(oracle::shape::line, 20'000, 2, random);
    std::vector<Eigen::Index> order(20'000);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Eigen::Index i) { return points(i, 0); });
    const oracle::table sorted = points(order, Eigen::seqN(0, 2));
    const knn::any_index index(points);
    CHECK(index.nearest(sorted, 5).indices == index.nearest(points, 5).indices(order, Eigen::seqN(0, 5)));
}
