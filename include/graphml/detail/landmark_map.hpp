#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/feature_rows.hpp>
#include <graphml/detail/kmeans.hpp>
#include <graphml/kernels/kernel.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

namespace starling::graphml::detail {

/// Takes a point x to the row f = k(x, Z) L^-T, where Z are the landmarks and L L^T = k(Z, Z). The product of two such
/// rows is Nystrom's estimate of their points' weight.
struct landmark_map {
    frame coordinates;
    double width = 0; ///< of a built-in kernel, in the features' units
    panel<float> inverse;

    /// Writes the weights of `size` points to the landmarks, a row for each.
    std::function<void(const panel<float>& points, Index size, const panel<float>& weights)> weigh;
};

/// Cholesky's method, taking the landmark that the others explain least until all are explained. Copies of a point
/// would make the weights singular, and near copies would magnify a float's rounding. Reorders and shortens the
/// landmarks, and returns L^-T.
template <lazy = void>
Eigen::MatrixXd thin_out(row_matrix<float>& landmarks, const Eigen::MatrixXd& weights) {
    const Index size = weights.rows();
    Eigen::VectorXd unexplained = weights.diagonal();
    Eigen::MatrixXd columns(size, size);
    std::vector<Index> chosen;
    for (Index next = 0; unexplained.maxCoeff(&next) > 1e-5;) {
        const auto j = static_cast<Index>(chosen.size());
        columns.col(j) = weights.col(next);
        dense::add_product(columns.col(j), -1, columns.leftCols(j), columns.row(next).head(j).transpose());
        columns.col(j) /= std::sqrt(unexplained[next]);
        unexplained -= columns.col(j).cwiseAbs2();
        unexplained[next] = 0;
        chosen.push_back(next);
    }
    require(!chosen.empty() && unexplained.minCoeff() > -1e-2,
            "graphml::nystrom: the kernel is not positive semi-definite on the landmarks");

    const auto rank = static_cast<Index>(chosen.size());
    landmarks = landmarks(chosen, Eigen::seqN(0, landmarks.cols())).eval();
    return dense::inverse_transposed(columns(chosen, Eigen::seqN(0, rank)));
}

/// The lesser of 12 times the mean squared distance from a landmark to its nearest, and half of the median between any
/// two. Copies of a landmark do not count.
inline double natural_width(const Eigen::MatrixXd& squares) {
    constexpr double none = std::numeric_limits<double>::infinity();
    const Eigen::MatrixXd apart = (squares.array() > 1e-10).select(squares, none);
    std::vector<double> all;
    std::copy_if(apart.data(), apart.data() + apart.size(), std::back_inserter(all), [](double q) { return q < none; });
    if (all.empty()) return 1;
    return std::min(12 * apart.colwise().minCoeff().mean(),
                    median_of(Eigen::VectorXd::Map(all.data(), std::ssize(all))) / 2);
}

/// For exp(-|x - z|^2 / width). The map's frame is shrunk until that width is 1.
template <radial Kernel>
landmark_map map_for(const Kernel& kernel, row_matrix<float> landmarks, const frame& f) {
    Eigen::MatrixXd squares(landmarks.rows(), landmarks.rows());
    for (Index i = 0; i < squares.rows(); ++i) {
        for (Index j = 0; j <= i; ++j)
            squares(i, j) = squares(j, i) = (landmarks.row(i) - landmarks.row(j)).squaredNorm();
    }
    const double natural = natural_width(squares);
    const double width = kernel.width > 0 ? kernel.width * f.scale * f.scale : natural;
    support::require_setting(width >= 1e-4 * natural || squares.isZero(1e-10), "graphml::nystrom", "width",
                             kernel.width, " is too narrow for the landmarks to reach any point; use about ",
                             natural / f.scale / f.scale, ", or 0");
    const Eigen::MatrixXd inverse = thin_out(landmarks, (-squares / width).array().exp());
    const centre_set set((landmarks / std::sqrt(width)).cwiseMin(1e15F).cwiseMax(-1e15F));
    const auto weigh = [set](const panel<float>& points, Index size, const panel<float>& weights) {
        set.measure(points.top(size), weights, [&](Index i, const auto& distances) {
            // Smaller weights would lead to subnormal products, which are slow.
            weights.row(i) = (-points.row(i).square().sum() - distances).min(0.F).max(-30.F).exp();
        });
    };
    return {{f.centre, f.scale / std::sqrt(width)}, width / f.scale / f.scale, panel<float>(inverse), weigh};
}

/// For a user's kernel, which is scaled so that a landmark's weight to itself is at most 1.
template <kernel Kernel>
    requires(!radial<Kernel>)
landmark_map map_for(const Kernel& kernel, row_matrix<float> landmarks, const frame& f) {
    const auto weight = [kernel, size = landmarks.cols()](const float* x, const float* z) {
        const double w = kernel(point(x, size), point(z, size));
        require(w >= 0 && w < 1e30, "graphml::nystrom: the kernel gave ", w, "; a weight must be from 0 to 1e30");
        return w;
    };
    const Eigen::MatrixXd own = Eigen::MatrixXd::NullaryExpr(landmarks.rows(), landmarks.rows(), [&](Index i, Index j) {
        return weight(&landmarks(i, 0), &landmarks(j, 0));
    });
    const double unit = own.diagonal().maxCoeff();
    require(unit > 0 && own.isApprox(own.transpose(), 1e-4),
            "graphml::nystrom: the kernel must be symmetric, and give ", "a point a weight above 0 to itself");
    const Eigen::MatrixXd inverse = thin_out(landmarks, own / unit);
    const auto weigh = [weight, landmarks, unit](const panel<float>& points, Index size, const panel<float>& weights) {
        weights.top(size) = row_matrix<float>::NullaryExpr(size, landmarks.rows(), [&](Index i, Index j) {
            return static_cast<float>(std::clamp(weight(points.data(i), &landmarks(j, 0)) / unit, 1e-13, 1e6));
        });
    };
    return {f, 0, panel<float>(inverse), weigh};
}

} // namespace starling::graphml::detail
