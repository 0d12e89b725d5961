#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

#include <knn/runtime.hpp>

#include <limits>
#include <stop_token>

namespace {

/// Calls `use(metric)` with metric number `kind`, and with its settings.
template <class Use>
void with_metric_number(std::uint64_t kind, double size, const Use& use) {
    using enum knn::metric_kind;
    if (kind == 0) use(knn::euclidean{}, knn::metric_settings{});
    if (kind == 1) use(knn::manhattan{}, knn::metric_settings{manhattan});
    if (kind == 2) use(knn::chebyshev{}, knn::metric_settings{chebyshev});
    if (kind == 3) use(knn::periodic_box(size), knn::metric_settings{periodic_box, {size}});
}

template <class Scalar>
void check_any_index(std::uint64_t seed) {
    const oracle::trial<Scalar> t(seed, 0, 20'000);
    const support::scratch_folder folder;
    with_metric_number(seed % 4, t.scale, [&](const auto& metric, const knn::metric_settings& described) {
        const knn::any_index index(t.input(), {.kind = static_cast<knn::index_kind>(seed % 3), .metric = described});
        CHECK_NOTHROW(t.check(index.as<Scalar>(), metric));
        index.save(folder.path / "t");
        CHECK_NOTHROW(t.check(knn::any_index::open(folder.path / "t").template as<Scalar>(), metric));
    });
}

oracle::table points_for_any_index(Eigen::Index size, Eigen::Index dimension) {
    starling::random_stream random(1);
    return oracle::make_points(oracle::shape::uniform, size, dimension, random);
}

} // namespace

TEST_CASE("an any_index of every kind, metric and number type agrees with the plain loop, also once it is saved") {
    for (std::uint64_t seed = 300; seed < 324; ++seed) {
        CAPTURE(seed);
        check_any_index<float>(seed);
        check_any_index<double>(seed);
    }
}

TEST_CASE("an any_index answers in double, whichever number type it stores") {
    const Eigen::Vector4d points(0, 0.1, 3, 7);
    const Eigen::Vector2d queries(0, 6);
    for (const auto scalar : {knn::scalar_kind::float32, knn::scalar_kind::float64}) {
        const double tenth = scalar == knn::scalar_kind::float32 ? double{0.1F} : 0.1;
        const knn::any_index index(points, {.scalar = scalar});
        CHECK((index.size() == 4 && index.dimension() == 1 && index.settings().scalar == scalar));
        CHECK(index.nearest(queries, 2).distances == Eigen::Matrix2d{{0, tenth}, {1, 3}});
        CHECK(index.nearest_others(1).indices == Eigen::Vector4<Eigen::Index>(1, 0, 1, 2));
        CHECK(index.within(queries, 1).distances == Eigen::Vector3d(0, tenth, 1));
        CHECK(index.nearest_within(queries, 1, 0.5).offsets == Eigen::Vector3<Eigen::Index>(0, 1, 1));
        CHECK(index.count_within(queries, 1) == Eigen::Vector2<Eigen::Index>(2, 1));
        std::array<knn::neighbor<double>, 2> found;
        index.nearest_to(queries.row(0), found);
        CHECK(found[1] == knn::neighbor<double>{1, tenth});
        CHECK((index.nearest(queries, 1).searched == 4 && index.within(queries, 1).searched == 4));
    }
    CHECK(knn::any_index(points.cast<float>()).settings().scalar == knn::scalar_kind::float32);
    CHECK(knn::any_index(points.cast<int>()).settings().scalar == knn::scalar_kind::float64);
}

TEST_CASE("an any_index is of the kind that it is told, or else of the one that suits its points") {
    using enum knn::index_kind;
    const auto kind_for = [](Eigen::Index dimension, knn::index_kind kind) {
        return knn::any_index(points_for_any_index(10'000, dimension), {.kind = kind}).settings().kind;
    };
    CHECK(kind_for(2, automatic) == tree);
    CHECK(kind_for(40, automatic) == scan);
    CHECK(kind_for(2, scan) == scan);
    CHECK(kind_for(40, tree) == tree);
}

TEST_CASE("an any_index saves the file of the kd_tree that its settings describe") {
    oracle::table points = points_for_any_index(900, 3);
    points(7, 1) = std::nan("");
    const support::scratch_folder folder;
    const auto same_file = [&](auto axis, auto value, knn::split_axis_kind axis_kind,
                               knn::split_value_kind value_kind) {
        knn::kd_tree<double>(points, knn::euclidean{}, axis, value, {.bucket_size = 9, .skip_missing = true})
            .save(folder.path / "typed");
        for (const auto kind : {knn::index_kind::tree, knn::index_kind::scan}) {
            knn::any_index(points, {.kind = kind,
                                    .split_axis = axis_kind,
                                    .split_value = value_kind,
                                    .bucket_size = 9,
                                    .skip_missing = true})
                .save(folder.path / "any");
            CHECK((folder.read("any") == folder.read("typed")));
        }
    };
    using axis = knn::split_axis_kind;
    using value = knn::split_value_kind;
    same_file(knn::largest_range{}, knn::sampled_median{}, axis::largest_range, value::sampled_median);
    same_file(knn::largest_variance{}, knn::cell_midpoint{}, axis::largest_variance, value::cell_midpoint);
    same_file(knn::largest_range{}, knn::cell_mean{}, axis::largest_range, value::cell_mean);
}

TEST_CASE("a saved tree is told from other files, and described") {
    const support::scratch_folder folder;
    CHECK(knn::is_saved_tree(STARLING_FIXTURES "/version-1.tree"));
    CHECK_FALSE(knn::is_saved_tree(folder.file("table", "STAR,TREE\n")));
    CHECK_FALSE(knn::is_saved_tree(folder.file("empty", "")));
    CHECK_THROWS_AS(knn::is_saved_tree(folder.path / "absent"), starling::file_error);
    CHECK_THROWS_AS(knn::describe_saved_tree(folder.file("short", "STARTREE")), starling::file_error);

    const knn::saved_tree_info first = knn::describe_saved_tree(STARLING_FIXTURES "/version-1.tree");
    CHECK((first.version == 1 && first.scalar == knn::scalar_kind::float32 && first.size == 50 && first.missing == 0));
    CHECK((first.bucket_size == 2 && !first.skip_missing && first.metric == knn::metric_settings{}));

    const std::string path = STARLING_FIXTURES "/version-2.tree"; // (1, 1), none, (9, 1), (5, 2)
    const knn::metric_settings box{knn::metric_kind::periodic_box, {10, std::numeric_limits<double>::infinity()}};
    const knn::saved_tree_info second = knn::describe_saved_tree(path);
    CHECK((second.version == 2 && second.scalar == knn::scalar_kind::float64 && second.dimension == 2));
    CHECK((second.size == 4 && second.missing == 1 && second.skip_missing && second.metric == box));
    CHECK((knn::any_index::open(path).settings().metric == box && knn::any_index::open(path).missing() == 1));
    CHECK(knn::any_index::open(path).nearest_others(1).distances(0, 0) == 2);
    CHECK(knn::any_index::open(path, {knn::metric_kind::manhattan}).nearest_others(1).distances(0, 0) == 5);
}

TEST_CASE("an any_index refuses what it cannot be") {
    using enum knn::metric_kind;
    const Eigen::Vector2d points(1, 3);
    const auto refusal = [&](const knn::index_settings& s) { return error_of([&] { knn::any_index(points, s); }); };
    CHECK(has(refusal({.metric = {manhattan, {2}}}), "metric = manhattan has no parameters"));
    CHECK(has(refusal({.metric = {periodic_box}}), "there are no sizes"));
    CHECK(has(refusal({.metric = {periodic_box, {2}}}), "outside the periodic box"));
    CHECK(has(refusal({.kind = knn::index_kind::scan, .bucket_size = -1}), "bucket_size = -1"));
    CHECK(has(refusal({.threads = -1}), "threads = -1"));
    CHECK(has(error_of([&] { return knn::any_index(points).as<float>(); }), "holds float64"));

    std::stop_source source;
    source.request_stop();
    CHECK_THROWS_AS(knn::any_index(points, {.stop = source.get_token()}), starling::stopped_error);
    CHECK_THROWS_AS(knn::any_index(points).nearest(points, 1, {.stop = source.get_token()}), starling::stopped_error);

    struct own_metric : knn::manhattan {};
    const support::scratch_folder folder;
    knn::kd_tree(points, own_metric{}).save(folder.path / "t");
    CHECK(has(error_of([&] { return knn::any_index::open(folder.path / "t"); }), "the metric 'custom'"));
}

TEST_CASE("the kinds of an index have the names of their enumerators") {
    const auto is_named = []<class Kind>(Kind kind, std::string_view name) {
        return knn::name_of(kind) == name && knn::kind_named<Kind>(name) == kind;
    };
    CHECK(is_named(knn::index_kind::scan, "scan"));
    CHECK(is_named(knn::metric_kind::chebyshev, "chebyshev"));
    CHECK(is_named(knn::metric_kind::periodic_box, "periodic_box"));
    CHECK(is_named(knn::split_axis_kind::largest_variance, "largest_variance"));
    CHECK(is_named(knn::split_value_kind::cell_mean, "cell_mean"));
    CHECK(is_named(knn::scalar_kind::float32, "float32"));
    CHECK(is_named(knn::weighting::distance, "distance"));
    CHECK(has(error_of([] { return knn::kind_named<knn::index_kind>("ball"); }),
              "kind = ball is unknown; use one of automatic, tree, scan"));
}

TEST_CASE("minkowski agrees with a sum of powers in long double, also in a box and once it is saved") {
    const support::scratch_folder folder;
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        CAPTURE(seed);
        const double p = std::array{1.0, 1.5, 3.0, 400.0}[seed % 4];
        const double size = seed % 3 == 0 ? 1 : std::numeric_limits<double>::infinity();
        starling::random_stream random(seed);
        const oracle::table points =
            oracle::table::NullaryExpr(700, 3, [&] { return std::floor(random.uniform() * 1024) / 1024; });
        const knn::any_index built(
            points, {.kind = seed < 16 ? knn::index_kind::tree : knn::index_kind::scan,
                     .metric = {knn::metric_kind::minkowski, {p, size}},
                     .scalar = seed / 4 % 2 == 0 ? knn::scalar_kind::float32 : knn::scalar_kind::float64});
        built.save(folder.path / "t");
        const auto index = knn::any_index::open(folder.path / "t");
        const auto found = index.nearest(points.topRows(40), 6);
        const auto counts = index.count_within(points.topRows(40), 0.4001);
        for (Eigen::Index i = 0; i < 40; ++i) {
            std::vector<double> all;
            for (Eigen::Index j = 0; j < points.rows(); ++j) {
                long double sum = 0;
                for (Eigen::Index axis = 0; axis < 3; ++axis) {
                    const double gap = std::abs(points(i, axis) - points(j, axis));
                    sum += std::pow<long double>(std::min(gap, size - gap), p);
                }
                all.push_back(static_cast<double>(std::pow(sum, 1.0L / p)));
            }
            std::ranges::sort(all);
            REQUIRE((found.distances.row(i) - Eigen::RowVectorXd::Map(all.data(), 6)).cwiseAbs().maxCoeff() < 1e-7);
            REQUIRE(counts[i] == std::ranges::upper_bound(all, 0.4001) - all.begin());
        }
    }
    CHECK(has(error_of([] { return knn::minkowski(0.5); }), "p = 0.5 gives no norm"));
}

TEST_CASE("an any_index gives its points back") {
    oracle::table points = points_for_any_index(500, 3);
    points(7, 1) = std::nan("");
    for (const auto kind : {knn::index_kind::tree, knn::index_kind::scan}) {
        const oracle::table back = knn::any_index(points, {.kind = kind, .skip_missing = true}).points();
        CHECK(back.row(7).array().isNaN().all());
        CHECK((back.array() == points.array()).count() == Eigen::Index{499} * 3);
    }
    const knn::any_index directions(points.topRows(5), {.metric = {knn::metric_kind::cosine}});
    CHECK(has(error_of([&] { return directions.points(); }), "keeps only unit vectors"));
}

TEST_CASE("a product of one row and one column is one radius") {
    const knn::any_index index(Eigen::Vector3d(0, 1, 5));
    const Eigen::Vector2d half(1, 0.5);
    CHECK(index.count_within(knn::others, half.transpose() * half) == Eigen::Vector3<Eigen::Index>(1, 1, 0));
}

TEST_CASE("a float index of one point refuses a query that rounding would move far for its distance") {
    const knn::any_index index(Eigen::RowVector2d(4'000'000, 0.1), {.scalar = knn::scalar_kind::float32});
    CHECK(index.nearest(Eigen::RowVector2d(4'000'000, 0.1), 1).distances(0, 0) == 0);
    CHECK(has(error_of([&] { return index.nearest(Eigen::RowVector2d(4'000'001.1, 0.1), 1); }), "search in double"));
}

TEST_CASE("queries that are the tree's own points, or all but one of them, agree with the plain loop") {
    for (std::uint64_t seed = 0; seed < oracle::shapes; ++seed) {
        CAPTURE(seed);
        starling::random_stream random(seed);
        const oracle::table points = oracle::make_points(static_cast<oracle::shape>(seed), 400, 3, random);
        const auto tree = knn::any_index(points, {.kind = knn::index_kind::tree}).as<double>();
        oracle::table queries = points;
        CHECK_NOTHROW(oracle::check_queries(tree, knn::euclidean{}, points, queries, 7));
        queries.row(399) = (points.row(3) + points.row(200)) / 2;
        CHECK_NOTHROW(oracle::check_queries(tree, knn::euclidean{}, points, queries, 7));
    }
}
