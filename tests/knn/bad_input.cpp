#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

#include <limits>

TEST_CASE("many copies of one or two points give the lowest rows") {
    const int values = GENERATE(1, 2);
    const Eigen::MatrixXf points = Eigen::MatrixXf::NullaryExpr(
        100'000, 3, [&](Eigen::Index row, Eigen::Index) { return static_cast<float>(row % values); });
    const knn::kd_tree<float, 3> tree(points);
    const auto found = tree.nearest_others(2);
    CHECK(found.distances.isZero(0));
    CHECK(found.indices(0, 0) == values);
    CHECK(found.indices(99'998, 0) == 0);
    CHECK(found.indices(99'998, 1) == values);
    CHECK((tree.count_within(points, 0).array() == 100'000 / values).all());
}

TEST_CASE("a coordinate that has no distance is refused with its row") {
    Eigen::MatrixXd points = Eigen::MatrixXd::Ones(1000, 3);
    const knn::kd_tree<double> tree(points);
    points(617, 2) = std::nan("");
    CHECK(has(error_of([&] { knn::kd_tree<double>{points}; }), "row 617, column 2 of the points is nan"));
    CHECK(has(error_of([&] { knn::kd_tree<float, 3>{points}; }), "row 617, column 2 of the points is nan"));
    CHECK(has(error_of([&] { knn::brute_force<float>{points}; }), "row 617"));
    CHECK(has(error_of([&] { return tree.nearest(points, 1); }), "row 617, column 2 of the queries is nan"));
    points(617, 2) = -std::numeric_limits<double>::infinity();
    CHECK(has(error_of([&] { return tree.within(points, 1); }), "row 617, column 2 of the queries is -inf"));
    points(617, 2) = 1e200;
    CHECK(has(error_of([&] { knn::kd_tree<double>{points}; }), "the limit is 1e+150"));
}

TEST_CASE("coordinates near the largest float are searched exactly") {
    const Eigen::Vector4f points(3e38F, -3e38F, 2e38F, 0);
    const auto found = knn::kd_tree<float>(points).nearest(points.topRows(1), 4);
    CHECK(found.indices.row(0) == Eigen::RowVector4<Eigen::Index>(0, 2, 3, 1));
    CHECK(found.distances(0, 2) == 3e38F);
}

TEST_CASE("no points and no queries give empty answers") {
    const Eigen::MatrixXd none(0, 3);
    const Eigen::MatrixXd some = Eigen::MatrixXd::Ones(2, 3);
    const knn::auto_index<double> empty(none);
    CHECK(empty.size() == 0);
    CHECK(empty.within(some, 5).offsets == Eigen::Vector3<Eigen::Index>::Zero());
    CHECK(empty.count_within(some, 5) == Eigen::Vector2<Eigen::Index>::Zero());
    CHECK(knn::brute_force<double>(none).count_within(some, 5) == Eigen::Vector2<Eigen::Index>::Zero());
    CHECK(has(error_of([&] { return empty.nearest(some, 1); }), "k = 1, but there are only 0 points"));
    std::vector<knn::neighbor<double>> found(1);
    CHECK(knn::brute_force<double>(none).nearest_to(some.row(0), found, 5) == 0);
    CHECK(knn::kd_tree<double>(some).nearest(none, 2).indices.rows() == 0);
}

TEST_CASE("impossible settings are refused by name") {
    const Eigen::MatrixXd points = Eigen::MatrixXd::Identity(4, 3);
    const knn::kd_tree<double> tree(points);
    CHECK(has(error_of([&] { return tree.nearest(points, 5); }), "k = 5, but there are only 4 points"));
    CHECK(has(error_of([&] { return tree.nearest(points, -1); }), "k = -1"));
    CHECK(has(error_of([&] { return tree.nearest_others(4); }), "only 3 other points"));
    CHECK(has(error_of([&] { return tree.within(points, -1); }), "radius = -1"));
    CHECK(has(error_of([&] { return tree.count_within(points, std::nan("")); }), "radius = nan"));
    CHECK(has(error_of([&] { return tree.nearest(points.leftCols(2), 1); }), "have 2 columns, but the points have 3"));
    CHECK(has(error_of([&] { knn::kd_tree<float, 3>{points.transpose()}; }), "have 4 columns, but the type says 3"));
    CHECK(has(error_of([&] { knn::kd_tree<double>(points, {.bucket_size = -2}); }), "bucket_size = -2"));
    CHECK(has(error_of([&] { knn::kd_tree<double>(points, {.threads = -2}); }), "threads = -2"));
}

TEST_CASE("sizes past the limits are refused before anything is allocated") {
    CHECK(has(error_of([] { knn::kd_tree<float, 3>{Eigen::MatrixXf::Zero(5'000'000'000, 3)}; }),
              "the limit is 4000000000"));
    CHECK(has(error_of([] { knn::kd_tree<float>{Eigen::MatrixXf::Zero(1'000'000'000, 100'000)}; }), "GB"));
    const knn::kd_tree<float> tree(Eigen::MatrixXf::Zero(1'000'000, 1));
    CHECK(has(error_of([&] { return tree.nearest(Eigen::MatrixXf::Zero(5'000'000, 1), 1'000'000); }),
              "5e+12 neighbours"));
    CHECK(has(error_of([&] { return tree.within(Eigen::MatrixXf::Zero(5'000'000, 1), 1); }), "within: the first "));
}

TEST_CASE("a radius is a true distance, and its rim is inside") {
    const Eigen::Matrix<double, 3, 2> points{{0, 0}, {3, 4}, {6, 8}};
    const auto found = knn::kd_tree<double>(points).within(points.topRows(1), 5);
    CHECK(found.distances == Eigen::Vector2d(0, 5));
}

TEST_CASE("a periodic coordinate outside its box is refused") {
    const Eigen::Vector3d points(0.5, 9.5, 10.5);
    CHECK(has(error_of([&] { knn::kd_tree(points, knn::periodic_box(10)); }), "row 2, column 0 of the points is 10.5"));
    CHECK(has(error_of([] { knn::periodic_box(0); }), "size 0 is 0"));
}

TEST_CASE("survey coordinates are not narrowed to float in silence") {
    const Eigen::Matrix<double, 3, 2> points{{636'001.13, 4e6 + 0.1}, {636'002.57, 4e6 + 0.3}, {636'100.01, 4e6}};
    CHECK(has(error_of([&] { knn::kd_tree<float>{points}; }), "search in double"));
    CHECK(knn::kd_tree<float>(points.rowwise() - points.row(0)).size() == 3);
}
