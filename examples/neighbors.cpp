// The usual queries, on a grid of 100 x 100 points.

#include <knn/knn.hpp>

#include <array>
#include <iostream>

namespace knn = starling::knn;

int main() {
    Eigen::MatrixX2f points(10'000, 2);
    for (int i = 0; i < points.rows(); ++i) points.row(i) = Eigen::RowVector2i(i / 100, i % 100).cast<float>();
    const Eigen::Matrix2f queries{{0.25F, 0}, {50, 50}};

    const knn::kd_tree<float, 2> tree(points);
    const auto found = tree.nearest(queries, 3);
    std::cout << "indices\n" << found.indices << "\ndistances\n" << found.distances << '\n';

    std::array<knn::neighbor<float>, 1> nearest;
    tree.nearest_to(Eigen::Vector2f(2.2F, 3.9F), nearest);

    const auto around = tree.within(queries, 1.0);
    std::cout << "within 1 of (50, 50): " << around.indices_of(1).transpose() << '\n';

    const Eigen::VectorXi side = (points.col(0).array() >= 50).cast<int>();
    const Eigen::VectorXi predicted = knn::classify(found, side, knn::weighting::distance);

    const bool right = found.distances(0, 1) == 0.75F && nearest[0].index == 204 && around.count(1) == 5 &&
                       predicted == Eigen::Vector2i(0, 1) && tree.nearest_others(1).distances.isOnes();
    return right ? 0 : 1;
}
