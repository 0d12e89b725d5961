#include <tests/knn/neighborhoods.hpp>
#include <tests/support/test.hpp>

#include <knn/runtime.hpp>

#include <list>

namespace {

template <class Scalar>
void check_by_radius(std::uint64_t seed) {
    oracle::trial<Scalar> t(seed, 0, 900);
    starling::random_stream random(seed);
    const bool gaps = seed % 5 == 0;
    for (oracle::table* const rows : {&t.points, &t.queries}) {
        for (Eigen::Index i = 1; gaps && i < rows->rows(); i += 4) (*rows)(i, 0) = std::nan("");
    }
    const auto check = [&](const auto& metric, const knn::metric_settings& described) {
        const knn::any_index index(t.input(),
                                   {.kind = random() % 4 == 0 ? knn::index_kind::scan : knn::index_kind::tree,
                                    .metric = described,
                                    .bucket_size = t.options.bucket_size,
                                    .skip_missing = gaps});
        CHECK_NOTHROW(oracle::check_radius_queries(index.as<Scalar>(), metric, t.points,
                                                   oracle::counted(t.points.rows()), t.queries, random));
    };
    if (seed % 4 == 0) check(knn::euclidean{}, {});
    if (seed % 4 == 1) check(knn::manhattan{}, {knn::metric_kind::manhattan});
    if (seed % 4 == 2) check(knn::chebyshev{}, {knn::metric_kind::chebyshev});
    if (seed % 4 == 3) check(knn::periodic_box(t.scale), {knn::metric_kind::periodic_box, {t.scale}});
}

/// Counts the packs of differences that it is asked for.
struct counting_metric : knn::euclidean {
    std::size_t* calls;

    template <class T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        ++*calls;
        return knn::euclidean::add(total, a, b, axis);
    }
};

} // namespace

TEST_CASE("lists, counts, pairs and groups by radius agree with the plain loop") {
    for (std::uint64_t seed = 0; seed < 72; ++seed) {
        CAPTURE(seed);
        check_by_radius<float>(seed);
        check_by_radius<double>(seed + 1000);
    }
}

TEST_CASE("counts and groups take whole subtrees, so a radius that holds everything is not quadratic") {
    starling::random_stream random(1);
    constexpr Eigen::Index size = 50'000;
    std::size_t calls = 0;
    const knn::kd_tree tree(oracle::make_points(oracle::shape::uniform, size, 3, random), counting_metric{{}, &calls});
    CHECK((tree.count_within(knn::others, 2, {.threads = 1}).array() == size - 1).all());
    CHECK(tree.count_pairs(knn::others, 2, {.threads = 1})[0] == size * (size - 1) / 2);
    CHECK(tree.friends_of_friends(2, {.threads = 1}).sizes == Eigen::Vector<Eigen::Index, 1>(size));
    CHECK(calls < 30 * size);
    calls = 0;
    CHECK(tree.friends_of_friends(0.4, {.threads = 1}).sizes.size() == 1);
    CHECK(calls < 1000 * size); // every pair would take 9,375 a point
}

TEST_CASE("a callback gets millions of neighbours in order, and may end the search by throwing") {
    const Eigen::VectorXf points = Eigen::VectorXf::LinSpaced(20'001, 0, 20'000);
    const auto index = knn::any_index(points).as<float>();
    Eigen::Index next = 0;
    bool right = true;
    index.for_each_within(knn::others, 120, [&](Eigen::Index i, std::span<const knn::neighbor<float>> found) {
        const Eigen::Index expected = std::min<Eigen::Index>(i, 120) + std::min<Eigen::Index>(20'000 - i, 120);
        right = right && i == next++ && std::ssize(found) == expected && found[0].index == std::abs(i - 1) &&
                found.back().distance == 120;
    });
    CHECK((right && next == 20'001));
    CHECK_THROWS_AS(index.for_each_within(points, 1, [](auto, auto) { throw std::range_error(""); }), std::range_error);
}

TEST_CASE("radii come as a number, a vector, a range or a list, and wrong ones are refused by name") {
    const Eigen::Vector3d points(0, 1, 3);
    const knn::any_index index(points);
    const Eigen::Vector3<Eigen::Index> expected(1, 2, 3);
    CHECK(index.count_within(points, {0, 1, 3}) == expected);
    CHECK(index.count_within(points, points) == expected);
    CHECK(index.count_within(points, points.transpose().array().cast<float>()) == expected);
    CHECK(index.count_within(points, std::list{0, 1, 3}) == expected);
    CHECK(index.count_within(points, {1}) == index.count_within(points, 1.0F));
    CHECK(index.count_pairs(knn::others, {3, 1, 2, 1}) == Eigen::Vector4<Eigen::Index>(3, 1, 2, 1));
    CHECK(index.count_pairs(points, std::vector<double>{}).size() == 0);
    CHECK(has(error_of([&] { return index.within(points, {1, 2}); }), "there are 2 radii for 3 queries"));
    CHECK(has(error_of([&] { return index.within(knn::others, {1, -2, 1}); }), "within: radius 1 is -2"));
    CHECK(has(error_of([&] { return index.count_pairs(points, {1.0, std::nan("")}); }), "radius 1 is nan"));
    CHECK(has(error_of([&] { return index.within(points, Eigen::Matrix3d::Ones()); }), "the radii are 3 by 3"));
    CHECK(has(error_of([&] { return index.friends_of_friends(-1); }), "friends_of_friends: radius = -1"));
    CHECK(has(error_of([&] { return index.pairs_within(std::nan("")); }), "pairs_within: radius = nan"));
}

TEST_CASE("an any_index of floats gives lists, pairs and single answers in double") {
    const Eigen::Vector4f points(0, 0.5, 3, 7);
    const knn::any_index index(points);
    std::vector<knn::neighbor<double>> found(3);
    CHECK(index.nearest_to(points.head(1), found, 1) == 2);
    CHECK((found[1] == knn::neighbor<double>{1, 0.5} && found[2].index == knn::no_neighbor));
    index.within(points.tail(1), 4, found);
    CHECK(found == std::vector<knn::neighbor<double>>{{3, 0}, {2, 4}});
    CHECK(index.pairs_within(2.5).distances == Eigen::Vector2d(0.5, 2.5));
    CHECK(index.friends_of_friends(2.5).labels == Eigen::Vector4<Eigen::Index>(0, 0, 0, 1));
    double sum = 0;
    index.for_each_within(knn::others, 2.5, [&](Eigen::Index, std::span<const knn::neighbor<double>> some) {
        for (const auto& one : some) sum += one.distance;
    });
    CHECK(sum == 6);
}

TEST_CASE("pairs that cannot fit in memory are refused at once, and can still be counted and grouped") {
    const knn::any_index index(Eigen::MatrixXf::Zero(1'000'000, 1));
    CHECK(has(error_of([&] { return index.pairs_within(1); }), "pairs_within: the first "));
    CHECK(index.count_pairs(knn::others, 0)[0] == 499'999'500'000);
    CHECK(index.friends_of_friends(0).sizes.size() == 1);
}
