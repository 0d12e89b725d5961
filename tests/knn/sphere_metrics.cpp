#include <tests/support/test.hpp>

#include <knn/knn.hpp>
#include <knn/runtime.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

// Most checks go through any_index, whose searchers are compiled already.
namespace {
namespace unit_vector_tests {

namespace knn = starling::knn;
using Eigen::Index;
using starling::random_stream;
using table = starling::row_matrix<double>;
using wide = long double;

constexpr double no_data = std::numeric_limits<double>::quiet_NaN();
constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr wide degree = std::numbers::pi_v<wide> / 180;
const knn::metric_settings by_arc{knn::metric_kind::great_circle};
const knn::metric_settings by_cosine{knn::metric_kind::cosine};

/// In degrees, by Vincenty's formula, which is well conditioned at every angle.
double vincenty(const table& a, Index i, const table& b, Index j) {
    const wide gap = std::fmod(wide{a(i, 0)} - b(j, 0), 360) * degree;
    const wide from = a(i, 1) * degree;
    const wide to = b(j, 1) * degree;
    const wide across = std::hypot(std::cos(to) * std::sin(gap),
                                   std::cos(from) * std::sin(to) - std::sin(from) * std::cos(to) * std::cos(gap));
    const wide along = std::sin(from) * std::sin(to) + std::cos(from) * std::cos(to) * std::cos(gap);
    return static_cast<double>(std::atan2(across, along) / degree);
}

/// What unit vectors of doubles allow for an angle in degrees: the chord says ever less towards the antipode.
double arc_tolerance(double angle) {
    return std::min(4e-6, 1e-13 / std::cos(angle * std::numbers::pi / 360));
}

double one_minus_cosine(const table& a, Index i, const table& b, Index j) {
    wide ab = 0;
    wide aa = 0;
    wide bb = 0;
    for (Index axis = 0; axis < a.cols(); ++axis) {
        ab += wide{a(i, axis)} * b(j, axis);
        aa += wide{a(i, axis)} * a(i, axis);
        bb += wide{b(j, axis)} * b(j, axis);
    }
    return static_cast<double>(1 - ab / std::sqrt(aa * bb));
}

/// All over, along the date line, at the poles, on a coarse grid with many ties, or about two opposite places.
table places(std::uint64_t shape, Index size, random_stream& random) {
    table all(size, 2);
    for (Index i = 0; i < size; ++i) {
        const double side = random.chance(0.5) ? 1 : -1;
        const double tiny = std::pow(10.0, random.uniform(-13, -5));
        const std::array<std::array<double, 2>, 5> shapes{{
            {random.uniform(-720, 720), random.uniform(-90, 90)},
            {side * random.uniform(179, 180), random.uniform(-1, 1)},
            {random.uniform(0, 360), side * std::min(90.0, random.uniform(89.9, 90.1))},
            {45.0 * static_cast<double>(random.below(24) - 12), 30.0 * static_cast<double>(random.below(7) - 3)},
            {37 + 90 * side + tiny * random.normal(), 21 * side + tiny * random.normal()},
        }};
        all(i, 0) = shapes.at(shape)[0];
        all(i, 1) = shapes.at(shape)[1];
    }
    return all;
}

/// Floats of many lengths. If they are `coarse`, many are parallel or opposite.
table vectors(bool coarse, Index size, Index dimension, random_stream& random) {
    table all(size, dimension);
    for (Index i = 0; i < size; ++i) {
        const int exponent = static_cast<int>(random.below(200)) - 100;
        for (Index axis = 0; axis < dimension; ++axis) {
            const double x = coarse ? 2 * static_cast<double>(random.below(4)) - 3 : random.normal();
            all(i, axis) = std::ldexp(double{static_cast<float>(x)}, exponent);
        }
    }
    return all;
}

/// Asks for all points, which prunes nothing, and holds that ranking to the oracle. Every other query must then give
/// its beginning bit for bit, with radii that are distances from it or the next numbers below.
template <class Scalar, class Oracle, class Tolerance>
void check(const knn::any_index& any, const table& points, const table& queries, Oracle oracle, Tolerance tolerance) {
    const knn::typed_index<Scalar> index = any.as<Scalar>();
    const Index size = points.rows();
    REQUIRE(index.dimension() == points.cols());
    const auto all = index.nearest(queries, size);
    const auto begins = [&](Index i, const Index* indices, const Scalar* distances, Index count) {
        return std::equal(indices, indices + count, &all.indices(i, 0)) &&
               std::equal(distances, distances + count, &all.distances(i, 0));
    };
    for (Index i = 0; i < queries.rows(); ++i) {
        CAPTURE(i);
        Index wrong = 0;
        for (Index j = 0; j < size; ++j) {
            const double expected = oracle(points, all.indices(i, j), queries, i);
            wrong += std::abs(all.distances(i, j) - expected) <= tolerance(expected) ? 0 : 1;
            // Floats may show a tie where the doubles behind them have none.
            const bool tie = j > 0 && sizeof(Scalar) == 8 && all.distances(i, j - 1) == all.distances(i, j);
            wrong += tie && all.indices(i, j - 1) >= all.indices(i, j) ? 1 : 0;
        }
        const Scalar* const sorted = &all.distances(i, 0);
        REQUIRE((wrong == 0 && std::is_sorted(sorted, sorted + size)));
        const table query = queries.row(i);
        for (const Index k : {Index{1}, Index{7}, size / 2 + 20, size - 30, size}) {
            CAPTURE(k);
            const auto few = index.nearest(query, k);
            REQUIRE(begins(i, few.indices.data(), few.distances.data(), k));
            std::vector<knn::neighbor<Scalar>> alone(static_cast<std::size_t>(k));
            index.nearest_to(query, alone);
            REQUIRE(alone.back() == knn::neighbor<Scalar>{all.indices(i, k - 1), sorted[k - 1]});
            for (const Scalar radius : {sorted[k - 1], std::nextafter(sorted[k - 1], Scalar{0})}) {
                const Index inside = std::upper_bound(sorted, sorted + size, radius) - sorted;
                const auto lists = index.within(query, radius);
                REQUIRE((lists.count(0) == inside && begins(i, lists.indices.data(), lists.distances.data(), inside)));
            }
        }
    }
    const auto others = index.nearest_others(1);
    REQUIRE(others.distances.col(0) == index.nearest(points, 2).distances.col(1));
}

double arc_between(const table& two) {
    return knn::any_index(two, {.metric = by_arc}).nearest_others(1).distances(0, 0);
}

std::string refusal(const table& points, const knn::index_settings& settings) {
    return error_of([&] { return knn::any_index(points, settings); });
}

TEST_CASE("great_circle agrees with Vincenty's formula, in a tree, a scan and a saved tree") {
    const support::scratch_folder folder;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        random_stream random(seed);
        const table points = places(seed % 5, 600, random);
        const table queries = places(seed % 5, 12, random);
        knn::index_settings settings{
            .kind = seed % 2 == 0 ? knn::index_kind::tree : knn::index_kind::scan, .metric = by_arc, .bucket_size = 4};
        if (seed >= 10) settings.metric.parameters = {6371.0088};
        const double unit = seed >= 10 ? 6371.0088 * std::numbers::pi / 180 : 1;
        const auto oracle = [&](const table& a, Index i, const table& b, Index j) {
            return unit * vincenty(a, i, b, j);
        };
        const auto tolerance = [&](double length) { return unit * arc_tolerance(std::min(length / unit, 180.0)); };
        const knn::any_index index(points, settings);
        check<double>(index, points, queries, oracle, tolerance);
        index.save(folder.path / "t");
        check<double>(knn::any_index::open(folder.path / "t"), points, queries.topRows(3), oracle, tolerance);
    }
}

TEST_CASE("cosine agrees with dot products, in either number type") {
    const support::scratch_folder folder;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        random_stream random(seed);
        const Index dimension = std::array<Index, 5>{1, 2, 3, 17, 300}.at(seed % 5);
        const table points = vectors(seed >= 10, 200, dimension, random);
        const table queries = vectors(seed >= 10, 6, dimension, random);
        knn::index_settings settings{.kind = seed % 2 == 0 ? knn::index_kind::tree : knn::index_kind::scan,
                                     .metric = by_cosine};
        check<double>(knn::any_index(points, settings), points, queries, one_minus_cosine,
                      [](double) { return 1e-14; });
        settings.scalar = knn::scalar_kind::float32;
        knn::any_index index(points, settings);
        if (seed % 3 == 0) {
            index.save(folder.path / "t");
            index = knn::any_index::open(folder.path / "t");
        }
        check<float>(index, points, queries, one_minus_cosine, [](double) { return 4e-7; });
        CHECK(index.count_within(queries, 2).minCoeff() == 200);
    }
}

TEST_CASE("an arc never falls as its chord grows, and is as accurate as the search's margins need") {
    using pack = starling::detail::simd::pack<double, 16, true>;
    const knn::great_circle earth{.radius = 6371.0088};
    random_stream random(1);
    double worst = 0;
    double worst_return = 0;
    bool monotone = true;
    for (std::size_t trial = 0; trial < 30'000; ++trial) {
        const double small = std::pow(10.0, random.uniform(-17, 0));
        std::array<double, 16> totals{std::array{random.uniform(0, 4), std::pow(small, 17), 4 - small}.at(trial % 3)};
        for (std::size_t i = 1; i < 16; ++i) totals.at(i) = std::nextafter(totals.at(i - 1), 5);
        std::array<double, 16> arcs{};
        earth.distance(pack::load(totals.data())).store(arcs.data());
        monotone = monotone && std::ranges::is_sorted(arcs) && arcs.back() <= earth.half_turn();
        const wide exact = 6371.0088 * 2 * std::atan2(std::sqrt(wide{totals[0]}), std::sqrt(4 - wide{totals[0]}));
        worst = std::max(worst, static_cast<double>(std::abs(arcs[0] / exact - 1)));
        worst_return = std::max(worst_return, std::abs(earth.total(arcs[0]) / totals[0] - 1));
    }
    CHECK(monotone);
    CHECK(worst < 5 * epsilon);
    CHECK(worst_return < 14 * epsilon);
}

TEST_CASE("longitudes wrap exactly, a pole is one place, and half a turn takes every point") {
    CHECK(arc_between(table{{0, 12}, {360, 12}}) == 0);
    CHECK(arc_between(table{{-315, 12}, {45 + 360e9, 12}}) == 0);
    CHECK(arc_between(table{{-180, -7}, {180, -7}}) == 0);
    CHECK(arc_between(table{{13, 90}, {-101.5, 90}}) == 0);
    CHECK(arc_between(table{{13, -90}, {-101.5, 90}}) == 180);
    CHECK(std::abs(arc_between(table{{0, 0}, {1e-100, 0}}) / 1e-100 - 1) < 4 * epsilon);

    random_stream random(2);
    const table points = places(4, 500, random);
    const knn::any_index index(points, {.metric = {knn::metric_kind::great_circle, {3}}});
    for (const double radius : {3 * std::numbers::pi, 10.0, 18.8, 1e300, std::numeric_limits<double>::infinity()})
        CHECK(index.count_within(points, radius).minCoeff() == 500);
}

TEST_CASE("the cosine is of directions, however long the vectors are") {
    const table points{{3e300, 4e300}, {3 * 0x1p-1074, 4 * 0x1p-1074}, {-1e-200, 0}, {21, 28}};
    const auto found = knn::any_index(points, {.metric = by_cosine}).nearest(table{{3, 4}}, 4);
    CHECK((found.distances(0, 1) == 0 && found.distances(0, 2) < 1e-30));
    CHECK((found.indices(0, 3) == 2 && std::abs(found.distances(0, 3) - 1.6) < 1e-15));
}

TEST_CASE("a row without a unit vector is refused by its number, or skipped") {
    const table good{{10, 20}, {30, 40}};
    const table swapped{{10, 20}, {48, 120}, {48, 130}};
    const table gaps{{0, 0}, {1, 0}, {no_data, 100}, {0, 2}};
    CHECK(has(refusal(swapped, {.metric = by_arc, .skip_missing = true}),
              "row 1, column 1 of the points is 120, but a latitude lies from -90 to 90; the columns may be swapped"));
    CHECK(has(refusal(gaps, {.metric = by_arc}), "row 2, column 0 of the points is nan"));
    CHECK(has(refusal(gaps, {.metric = by_cosine}), "row 0 of the points is all zeros"));

    const knn::any_index arcs(good, {.metric = by_arc});
    const knn::any_index directions(good, {.metric = by_cosine});
    std::array<knn::neighbor<double>, 1> one;
    CHECK(has(error_of([&] { return arcs.nearest(swapped, 1); }), "row 1, column 1 of the queries is 120"));
    CHECK(has(error_of([&] { arcs.nearest_to(table{{0, -90.5}}, one); }), "column 1 of the query is -90.5"));
    CHECK(has(error_of([&] { return arcs.nearest(table{{1, 0, 0}}, 1); }), "3 columns, but the points have 2"));
    CHECK(has(error_of([&] { arcs.nearest_to(table{{1, 0, 0}}, one); }), "give one point with 2 coordinates"));
    CHECK(has(error_of([&] { directions.nearest_to(table{{0, 0}}, one); }), "of the query is all zeros"));
    using indices = Eigen::Vector4<Index>;
    CHECK(directions.nearest(gaps, 1, {.skip_missing = true}).indices == indices(-1, 1, -1, 0));

    const knn::any_index skipping(gaps, {.metric = by_cosine, .skip_missing = true});
    CHECK((skipping.missing() == 2 && skipping.nearest_others(1).indices == indices(-1, 3, -1, 1)));
    skipping.nearest_to(table{{0, 0}}, one);
    CHECK(one[0].index == knn::no_neighbor);
    CHECK(knn::any_index(gaps, {.metric = by_arc, .skip_missing = true}).count_within(gaps, 1.5) ==
          indices(2, 2, 0, 1));
}

TEST_CASE("settings that do not suit a metric of unit vectors are refused") {
    using enum knn::metric_kind;
    const table good{{10, 20}, {30, 40}};
    CHECK(has(refusal(table{{1, 2, 3}}, {.metric = by_arc}), "3 columns, but great_circle takes 2"));
    CHECK(has(refusal(good, {.metric = by_arc, .scalar = knn::scalar_kind::float32}), "use float64"));
    CHECK(has(refusal(good, {.metric = {great_circle, {0}}}), "radius = 0 is out of range"));
    CHECK(has(refusal(good, {.metric = {great_circle, {no_data}}}), "radius = nan is out of range"));
    CHECK(has(refusal(good, {.metric = {great_circle, {1, 2}}}), "has 2 parameters"));
    CHECK(has(refusal(good, {.metric = {cosine, {1}}}), "has no parameters"));
    CHECK(knn::any_index(good.cast<float>(), {.metric = by_arc}).settings().scalar == knn::scalar_kind::float64);

    // Float cannot tell these directions apart, though it holds the vectors well enough for their spread.
    const table narrow{{3, 4}, {300, 400.0001}};
    CHECK(
        has(refusal(narrow, {.metric = by_cosine, .scalar = knn::scalar_kind::float32}), "of the unit vectors is 0.6"));
    const knn::any_index accepted(narrow.cast<float>(), {.metric = by_cosine});
    std::array<knn::neighbor<double>, 1> one;
    CHECK(has(error_of([&] { return accepted.nearest(narrow, 1); }), "search in double"));
    CHECK(has(error_of([&] { accepted.nearest_to(table{{3, 4}}, one); }), "search in double"));
}

TEST_CASE("the typed indexes deduce their types for these metrics, and a tree is opened only with its own") {
    using sphere_tree = knn::kd_tree<double, 2, knn::great_circle>;
    using cosine_tree = knn::kd_tree<double, Eigen::Dynamic, knn::cosine>;
    const Eigen::Matrix<float, 3, 2> points{{179, 0}, {-179, 0}, {170, 0}};
    static_assert(std::same_as<decltype(knn::kd_tree(points, knn::great_circle{})), sphere_tree>);
    static_assert(std::same_as<decltype(knn::brute_force(points, knn::great_circle{}))::scalar, double>);
    static_assert(std::same_as<decltype(knn::auto_index(points, knn::great_circle{}))::scalar, double>);
    static_assert(std::same_as<decltype(knn::auto_index(points, knn::cosine{}))::scalar, float>);

    const support::scratch_folder folder;
    const auto arcs = folder.path / "arcs";
    const auto directions = folder.path / "directions";
    const auto plain = folder.path / "plain";
    sphere_tree(points, knn::great_circle{.radius = 90 / std::numbers::pi}).save(arcs);
    const table three{{1, 2, 3}, {-2, -4, -6}};
    cosine_tree(three).save(directions);
    knn::any_index(three).save(plain);
    CHECK(std::abs(sphere_tree::open(arcs).nearest_others(1).distances(0, 0) - 1) < 1e-13);
    CHECK(std::abs(sphere_tree::open(arcs, {}).nearest_others(1).distances(0, 0) - 2) < 1e-13);
    CHECK(std::abs(knn::any_index::open(directions).nearest_others(1).distances(0, 0) - 2) < 1e-15);
    const knn::saved_tree_info info = knn::describe_saved_tree(arcs);
    CHECK((info.dimension == 2 && present(info.metric).parameters == std::vector{90 / std::numbers::pi}));

    const auto says = [](const std::string& part, const auto& open) {
        return has(error_of<starling::file_error>(open), part);
    };
    CHECK(says("unit vectors of the great_circle metric", [&] { return knn::kd_tree<double>::open(arcs); }));
    CHECK(says("unit vectors of the great_circle metric", [&] { return cosine_tree::open(arcs, {}); }));
    CHECK(says("unit vectors of the cosine metric", [&] { return sphere_tree::open(directions); }));
    CHECK(says("unit vectors of the cosine metric", [&] { return knn::any_index::open(directions, {}); }));
    CHECK(says("holds plain coordinates", [&] { return sphere_tree::open(plain, {}); }));
    CHECK(says("holds plain coordinates", [&] { return knn::any_index::open(plain, by_cosine); }));
}

TEST_CASE("great_circle finds the nearest stars of a catalogue", "[data]") {
    std::ifstream in(support::data_folder() / "milkyway/stars-11.txt");
    Index size = 0;
    in >> size;
    table stars(size, 2);
    double depth = 0;
    for (Index i = 0; i < size; ++i) in >> stars(i, 0) >> stars(i, 1) >> depth;
    REQUIRE((in && size == 97'434));
    const auto found = knn::any_index(stars, {.metric = by_arc}).nearest_others(1);
    const auto flat = knn::any_index(stars).nearest_others(1);
    CHECK((found.indices.array() != flat.indices.array()).count() > size / 10);
    for (Index i = 0; i < size; i += 499) {
        double least = 180;
        for (Index j = 0; j < size; ++j) {
            // No arc is shorter than its difference in latitude.
            if (j != i && std::abs(stars(i, 1) - stars(j, 1)) < least)
                least = std::min(least, vincenty(stars, i, stars, j));
        }
        REQUIRE(std::abs(found.distances(i, 0) - least) < 1e-13);
        REQUIRE(std::abs(vincenty(stars, i, stars, found.indices(i, 0)) - least) < 1e-13);
    }
}

} // namespace unit_vector_tests
} // namespace
