#pragma once

#include <starling/matrix.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>
#include <Eigen/QR>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace bench {

using Eigen::Index;
using starling::real;
using starling::row_matrix;

/// Points, and a tenth as many queries from the same distribution. Both are in random order.
template <real Scalar>
struct cloud {
    std::string name;
    row_matrix<Scalar> points;
    row_matrix<Scalar> queries;
};

template <real Scalar, std::invocable<starling::random_stream&, Eigen::RowVectorXd&> Draw>
cloud<Scalar> draw_cloud(const std::string& name, Index size, Index dimension, const Draw& draw) {
    starling::random_stream random(1);
    cloud<Scalar> c{name, row_matrix<Scalar>(size, dimension), row_matrix<Scalar>(size / 10, dimension)};
    Eigen::RowVectorXd x(dimension);
    for (row_matrix<Scalar>* const rows : {&c.points, &c.queries}) {
        for (Index i = 0; i < rows->rows(); ++i) {
            draw(random, x);
            rows->row(i) = x.cast<Scalar>();
        }
    }
    return c;
}

template <real Scalar>
cloud<Scalar> uniform_cloud(Index size = 2'000'000, Index dimension = 3) {
    return draw_cloud<Scalar>("uniform", size, dimension, [](starling::random_stream& random, Eigen::RowVectorXd& x) {
        for (double& coordinate : x) coordinate = random.uniform();
    });
}

/// 80% of the points lie in 20,000 Gaussian haloes, whose masses follow a power law and whose densities are equal.
template <real Scalar>
cloud<Scalar> clustered_cloud() {
    starling::random_stream setup(2);
    const row_matrix<double> centres = row_matrix<double>::NullaryExpr(20'000, 3, [&] { return setup.uniform(); });
    const Eigen::VectorXd masses = Eigen::VectorXd::NullaryExpr(20'000, [&] { return 1 / setup.uniform(1e-4, 1); });
    Eigen::VectorXd below(masses.size());
    std::partial_sum(masses.begin(), masses.end(), below.begin());
    return draw_cloud<Scalar>("clustered", 2'000'000, 3, [&](starling::random_stream& random, Eigen::RowVectorXd& x) {
        const bool in_halo = random.uniform() < 0.8;
        const Index halo =
            std::lower_bound(below.begin(), below.end(), random.uniform() * below[19'999]) - below.begin();
        for (Index axis = 0; axis < 3; ++axis) {
            x[axis] =
                in_halo ? centres(halo, axis) + 5e-4 * std::cbrt(masses[halo]) * random.normal() : random.uniform();
        }
    });
}

/// A rotated Gaussian with deviations 0.6^i.
template <real Scalar>
cloud<Scalar> correlated_cloud() {
    starling::random_stream setup(3);
    const Eigen::MatrixXd any = Eigen::MatrixXd::NullaryExpr(10, 10, [&] { return setup.normal(); });
    const Eigen::MatrixXd rotation = any.householderQr().householderQ();
    return draw_cloud<Scalar>("correlated", 500'000, 10, [&](starling::random_stream& random, Eigen::RowVectorXd& x) {
        for (Index axis = 0; axis < 10; ++axis) x[axis] = std::pow(0.6, axis) * random.normal();
        x *= rotation;
    });
}

/// The rows as the leaves of a balanced kd-tree hold them.
template <real Scalar>
row_matrix<Scalar> in_spatial_order(const row_matrix<Scalar>& points) {
    std::vector<Index> order(static_cast<std::size_t>(points.rows()));
    std::iota(order.begin(), order.end(), 0);
    Index axis = 0;
    for (auto size = static_cast<Index>(std::bit_ceil(order.size())); size > 1; size /= 2) {
        for (Index first = 0; first + size / 2 < points.rows(); first += size) {
            const auto begin = order.begin() + first;
            std::nth_element(begin, begin + size / 2, begin + std::min(size, points.rows() - first),
                             [&](Index a, Index b) { return points(a, axis) < points(b, axis); });
        }
        axis = (axis + 1) % points.cols();
    }
    return points(order, Eigen::seqN(0, points.cols()));
}

} // namespace bench
