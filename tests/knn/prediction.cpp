#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

TEST_CASE("votes and means go by the weights") {
    const knn::kd_tree<double> tree(Eigen::Vector4d(0, 4, 5, 100));
    const Eigen::Vector3d queries(1, 4, 2);
    const Eigen::Vector4i labels(7, -2, -2, 9);
    const auto three = tree.nearest(queries, 3);
    CHECK(knn::classify(three, labels) == Eigen::Vector3i(-2, -2, -2));
    CHECK(knn::classify(three, labels, knn::weighting::distance) == Eigen::Vector3i(7, -2, -2));
    CHECK(knn::classify(tree.nearest(queries, 2), labels)[0] == -2); // a tie goes to the lowest label
    CHECK(knn::classify(three, Eigen::Vector4i(-7, 2, 2, 9)) == Eigen::Vector3i(2, 2, 2)); // and nothing else does

    const Eigen::Vector4d values(12, 24, 48, 0);
    CHECK(knn::regress(three, values) == Eigen::Vector3d::Constant(28));
    const Eigen::VectorXd weighted = knn::regress(three, values, knn::weighting::distance);
    CHECK(std::abs(weighted[0] - (12 + 24.0 / 3 + 48.0 / 4) / (1 + 1.0 / 3 + 1.0 / 4)) < 1e-13);
    CHECK(weighted[1] == 24); // an exact match alone counts
    CHECK(knn::regress(tree.within(queries, 2), values) == Eigen::Vector3d(12, 36, 18));
}

TEST_CASE("a prediction needs a neighbour and a label for it") {
    const knn::kd_tree<double> tree(Eigen::Vector3d(0, 4, 5));
    const Eigen::Vector2d queries(0, 9);
    CHECK(has(error_of([&] { return knn::classify(tree.within(queries, 1), Eigen::Vector3i(1, 2, 3)); }),
              "query 1 has no"));
    CHECK(has(error_of([&] { return knn::classify(tree.nearest(queries, 1), Eigen::Vector2i(1, 2)); }),
              "2 rows were given"));
    CHECK(has(error_of([&] { return knn::regress(tree.within(queries, 9), Eigen::Vector4d::Ones()); }),
              "index has 3 points"));
    const Eigen::Vector3d values(1, 2, std::nan(""));
    CHECK(has(error_of([&] { return knn::regress(tree.nearest(queries, 1), values); }), "row 2 is nan"));
}
