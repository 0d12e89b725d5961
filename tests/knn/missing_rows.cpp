#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

#include <array>
#include <limits>

namespace {

using Eigen::Index;

constexpr double no_distance = std::numeric_limits<double>::infinity();

/// Spoils one coordinate in about this share of the rows.
oracle::table with_holes(oracle::table rows, double share, starling::random_stream& random) {
    constexpr std::array spoilers{std::numeric_limits<double>::quiet_NaN(), no_distance, -no_distance};
    for (Index i = 0; i < rows.rows(); ++i) {
        if (random.uniform() < share) rows(i, i % rows.cols()) = spoilers.at(random() % 3);
    }
    return rows;
}

/// All points with data in their order from a query, by the plain loop; none if the query has no data.
template <class Metric>
oracle::ranking rank_present(const Metric& metric, const oracle::table& points, const oracle::table& queries, Index i) {
    oracle::ranking all;
    for (Index row = 0; row < points.rows() && queries.row(i).allFinite(); ++row) {
        if (points.row(row).allFinite())
            all.emplace_back(oracle::distance(metric, &points(row, 0), &queries(i, 0), points.cols()), row);
    }
    std::ranges::sort(all);
    return all;
}

oracle::ranking padded(oracle::ranking all, Index k) {
    all.resize(static_cast<std::size_t>(k), {no_distance, -1});
    return all;
}

template <class Searched, class Metric>
void check_with_holes(const Searched& index, const Metric& metric, const oracle::table& points,
                      const oracle::table& queries) {
    using scalar = typename Searched::scalar;
    const Index present = points.array().isFinite().rowwise().all().count();
    REQUIRE(index.size() == points.rows());
    REQUIRE(index.missing() == points.rows() - present);
    const Index k = std::min<Index>(present, 4);
    const auto nearest = index.nearest(queries, k);
    const auto within = index.within(queries, 0.25);
    const auto few = index.nearest_within(queries, 2, 0.25);
    const auto counts = index.count_within(queries, 0.25);
    std::vector<knn::neighbor<scalar>> alone(static_cast<std::size_t>(k));
    for (Index i = 0; i < queries.rows(); ++i) {
        const oracle::ranking all = rank_present(metric, points, queries, i);
        const auto inside = std::ranges::count_if(all, [](auto n) { return static_cast<scalar>(n.first) <= 0.25F; });
        oracle::expect("nearest", padded(all, k), k, nearest.indices.data() + i * k, nearest.distances.data() + i * k,
                       k);
        oracle::expect("within", all, inside, within.indices_of(i).data(), within.distances_of(i).data(),
                       within.count(i));
        oracle::expect("nearest_within", all, std::min<Index>(inside, 2), few.indices_of(i).data(),
                       few.distances_of(i).data(), few.count(i));
        REQUIRE(counts[i] == inside);
        index.nearest_to(queries.row(i), alone);
        for (Index j = 0; const auto& one : alone) {
            REQUIRE(one == knn::neighbor<scalar>{nearest.indices(i, j), nearest.distances(i, j)});
            ++j;
        }
    }
    if (k < 2) return;
    const auto others = index.nearest_others(k - 1);
    for (Index i = 0; i < points.rows(); i += 1 + points.rows() / 40) {
        oracle::ranking all = rank_present(metric, points, points, i);
        std::erase_if(all, [&](auto n) { return n.second == i; });
        oracle::expect("nearest_others", padded(all, k), k - 1, &others.indices(i, 0), &others.distances(i, 0), k - 1);
    }
}

} // namespace

TEST_CASE("rows without data have no neighbours and are nobody's, in every index and query") {
    const support::scratch_folder folder;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        starling::random_stream random(seed);
        const auto make = [&](Index size, double share) {
            const auto kind = static_cast<oracle::shape>(seed % 7);
            const oracle::table made = oracle::make_points(kind, size, 1 + static_cast<Index>(seed % 3), random);
            return with_holes(made.cast<float>().cast<double>(), share, random);
        };
        const oracle::table points =
            make(std::array{1, 5, 40, 700}.at(seed % 4), std::array{0.0, 0.05, 0.5, 0.95, 1.0}.at(seed % 5));
        const oracle::table queries = make(30, seed % 11 == 0 ? 1 : 0.3);
        const knn::periodic_box box(1);
        const knn::kd_tree tree(points, box, {.bucket_size = 4, .skip_missing = true});
        tree.save(folder.path / "t");
        check_with_holes(tree, box, points, queries);
        check_with_holes(decltype(tree)::open(folder.path / "t"), box, points, queries);
        check_with_holes(knn::brute_force<double>(points, {.skip_missing = true}), knn::euclidean{}, points, queries);
        check_with_holes(knn::auto_index<float>(points, {.skip_missing = true}), knn::euclidean{}, points, queries);
    }
}

TEST_CASE("skipping rows without data is asked for, and hides no other mistake") {
    Eigen::Vector4d points(0, std::nan(""), 3, 7);
    CHECK(has(error_of([&] { knn::kd_tree<double>{points}; }), "skip_missing"));
    const knn::kd_tree<double> strict(Eigen::Vector2d(1, 6));
    CHECK(has(error_of([&] { return strict.nearest(points, 1); }), "skip_missing"));
    CHECK(strict.nearest(points, 1, {.skip_missing = true}).indices == Eigen::Vector4<Index>(0, -1, 0, 1));

    const knn::kd_tree<double> tree(points, {.skip_missing = true});
    CHECK(has(error_of([&] { return tree.nearest(points, 4); }), "only 3 points with data"));
    CHECK(has(error_of([&] { return tree.nearest_others(3); }), "only 2 other points with data"));
    points << 0, no_distance, 1e200, 7;
    CHECK(has(error_of([&] { knn::kd_tree<double>(points, {.skip_missing = true}); }), "row 2, column 0"));
    points << 636'001.13, no_distance, 636'002.57, 636'100.01;
    CHECK(has(error_of([&] { knn::kd_tree<float>(points, {.skip_missing = true}); }), "search in double"));
}

TEST_CASE("a query without neighbours is predicted as the fallback") {
    const Eigen::Vector4d points(0, std::nan(""), 1, 7);
    const knn::kd_tree<double> tree(points, {.skip_missing = true});
    const Eigen::Vector4i labels(5, 6, 7, 8);
    constexpr auto uniform = knn::weighting::uniform;
    CHECK(knn::classify(tree.nearest_others(1), labels, uniform, -1) == Eigen::Vector4i(7, -1, 5, 7));
    CHECK(knn::classify(tree.within(Eigen::Vector2d(4, 7), 1), labels, uniform, 99) == Eigen::Vector2i(99, 8));
    CHECK(knn::regress(tree.nearest_others(2), labels, uniform, -3) == Eigen::Vector4d(7.5, -3, 6.5, 6));
    CHECK(has(error_of([&] { return knn::classify(tree.nearest_others(1), labels); }), "query 1 has no neighbours"));
    CHECK(has(error_of([&] { return knn::regress(tree.nearest_others(1), labels); }), "fallback"));
}
