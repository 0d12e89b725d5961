#pragma once

#include <graphml/graphml.hpp>
#include <starling/random.hpp>
#include <tests/support/test.hpp>

#include <Eigen/Eigenvalues>

namespace graphml = starling::graphml;

namespace support {

using floats = starling::row_matrix<float>;

/// Point i is of class i % classes, and lies near that class's corner of a cube.
struct blobs {
    floats points;
    Eigen::VectorXi truth;

    blobs(int size, int classes, double noise, std::uint64_t seed = 1, int dimension = 5)
        : points(size, dimension), truth(size) {
        starling::random_stream random(seed);
        for (int i = 0; i < size; ++i) {
            truth[i] = i % classes;
            for (int j = 0; j < dimension; ++j)
                points(i, j) = static_cast<float>((j == truth[i] ? 3 : 2) + noise * random.normal());
        }
    }

    [[nodiscard]] Eigen::VectorXi first_labels(int count) const {
        Eigen::VectorXi labels = Eigen::VectorXi::Constant(truth.size(), graphml::unlabeled);
        labels.head(count) = truth.head(count);
        return labels;
    }

    [[nodiscard]] double accuracy(const Eigen::VectorXi& labels) const {
        return (labels.array() == truth.array()).cast<double>().mean();
    }
};

inline Eigen::MatrixXd squared_distances(const Eigen::MatrixXd& x) {
    return Eigen::MatrixXd::NullaryExpr(
        x.rows(), x.rows(), [&](Eigen::Index i, Eigen::Index j) { return (x.row(i) - x.row(j)).squaredNorm(); });
}

inline Eigen::MatrixXd laplacian_of(const Eigen::MatrixXd& weights) {
    const Eigen::VectorXd scales = weights.rowwise().sum().cwiseSqrt().cwiseInverse();
    return Eigen::MatrixXd::Identity(weights.rows(), weights.rows()) -
           scales.asDiagonal() * weights * scales.asDiagonal();
}

/// The weights of a neighbour graph, by sorting.
inline Eigen::MatrixXd neighbor_weights(const Eigen::MatrixXd& x, int k, double width) {
    const Eigen::MatrixXd squares = squared_distances(x);
    Eigen::MatrixXd sorted = squares;
    for (auto column : sorted.colwise()) std::sort(column.begin(), column.end());
    const Eigen::MatrixXd one_way =
        Eigen::MatrixXd::NullaryExpr(x.rows(), x.rows(), [&](Eigen::Index i, Eigen::Index j) {
            const double own = width > 0 ? width : std::sqrt(sorted(k, i) * sorted(k, j)) / 4;
            return i != j && squares(j, i) <= sorted(k, i) ? std::exp(-squares(i, j) / own) : 0;
        });
    return (one_way + one_way.transpose()) / 2;
}

/// How far the first `count` pairs are from being the lowest orthonormal eigenpairs of a dense matrix.
inline double eigen_error(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& values, const Eigen::MatrixXd& vectors,
                          Eigen::Index count) {
    const Eigen::VectorXd exact = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(matrix).eigenvalues();
    const Eigen::MatrixXd x = vectors.leftCols(count);
    if (!values.allFinite() || !x.allFinite()) return std::numeric_limits<double>::infinity(); // max passes over NaN
    return std::max({(values.head(count) - exact.head(count)).cwiseAbs().maxCoeff(),
                     (matrix.lazyProduct(x) - x * values.head(count).asDiagonal()).colwise().norm().maxCoeff(),
                     (x.transpose().lazyProduct(x) - Eigen::MatrixXd::Identity(count, count)).cwiseAbs().maxCoeff()});
}

template <class Basis>
double eigen_error(const Eigen::MatrixXd& weights, const Basis& basis, Eigen::Index count) {
    return eigen_error(laplacian_of(weights), basis.eigenvalues(), basis.eigenvectors().template cast<double>(), count);
}

} // namespace support
