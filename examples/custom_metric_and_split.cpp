// A metric that weighs each axis, and split policies that suit it.

#include <knn/knn.hpp>

#include <concepts>
#include <iostream>

namespace knn = starling::knn;

// T stands for several numbers at once, so one formula serves every processor.
struct weighted {
    Eigen::Array3d weights;

    template <std::copyable T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        return total + abs(a - b) * T(weights[axis]);
    }

    template <std::copyable T>
    [[nodiscard]] T distance(const T& total) const {
        return total;
    }

    [[nodiscard]] static double total(double distance) { return distance; }
};

int main() {
    const weighted metric{{1, 1, 16}};
    const auto longest = [&](const knn::cell<double>& cell) {
        Eigen::Index axis = 0;
        ((cell.upper - cell.lower).reshaped().array() * metric.weights).maxCoeff(&axis);
        return axis;
    };
    const auto first_point = [](const knn::cell<double>& cell, Eigen::Index axis) { return cell.points(0, axis); };

    const Eigen::MatrixX3d points = Eigen::MatrixX3d::Random(5000, 3);
    const knn::kd_tree tree(points, metric, longest, first_point, {.bucket_size = 32});
    const auto found = tree.nearest(Eigen::RowVector3d::Zero(), 1);

    Eigen::Index expected = 0;
    (points.cwiseAbs() * metric.weights.matrix()).minCoeff(&expected);
    std::cout << "nearest to the origin: " << points.row(found.indices(0, 0)) << '\n';
    return found.indices(0, 0) == expected ? 0 : 1;
}
