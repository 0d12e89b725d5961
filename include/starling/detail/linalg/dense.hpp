#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

// Products and factors of small matrices, all made of matrix-vector products. Eigen's own would start OpenMP threads
// that nobody asked for, would round differently with their number and the cache size, and would triple the time that
// it takes to compile the library.
namespace starling::detail::dense {

using matrix = Eigen::MatrixXd;
using vector = Eigen::VectorXd;

/// out += scale * a * x.
inline void add_product(Eigen::Ref<vector> out, double scale, const Eigen::Ref<const matrix>& a,
                        const Eigen::Ref<const vector, 0, Eigen::InnerStride<>>& x) {
    out.noalias() += scale * a * x;
}

inline vector product(const matrix& a, const vector& x) {
    vector out = vector::Zero(a.rows());
    add_product(out, 1, a, x);
    return out;
}

inline matrix product(const matrix& a, const matrix& b) {
    matrix out = matrix::Zero(a.rows(), b.cols());
    for (Eigen::Index j = 0; j < b.cols(); ++j) add_product(out.col(j), 1, a, b.col(j));
    return out;
}

inline matrix transposed(const matrix& a) {
    return a.transpose();
}

/// a diag(weights) a^T, exactly symmetric.
inline matrix weighted_outer(const matrix& a, const vector& weights) {
    const Eigen::Index n = a.rows();
    matrix out = matrix::Zero(n, n);
    vector row(a.cols());
    for (Eigen::Index j = 0; j < n; ++j) {
        for (Eigen::Index k = 0; k < a.cols(); ++k) row[k] = weights[k] * a(j, k);
        add_product(out.col(j).tail(n - j), 1, a.bottomRows(n - j), row);
        for (Eigen::Index i = j + 1; i < n; ++i) out(j, i) = out(i, j);
    }
    return out;
}

/// a a^T.
inline matrix outer(const matrix& a) {
    return weighted_outer(a, vector::Ones(a.cols()));
}

inline matrix plus_identity(matrix a, double shift) {
    for (Eigen::Index i = 0; i < a.rows(); ++i) a(i, i) += shift;
    return a;
}

/// x <- L^-1 x for a lower triangular L.
inline void solve_lower(const matrix& lower, vector& x) {
    for (Eigen::Index j = 0, below = x.size() - 1; j < x.size(); ++j, --below) {
        x[j] /= lower(j, j);
        x.tail(below) -= x[j] * lower.col(j).tail(below);
    }
}

/// Each row r of `rows` <- L^-1 r.
inline void solve_lower_rows(const matrix& lower, matrix& rows) {
    for (Eigen::Index j = 0; j < rows.cols(); ++j) {
        add_product(rows.col(j), -1, rows.leftCols(j), lower.row(j).head(j).transpose());
        rows.col(j) /= lower(j, j);
    }
}

/// x <- L^-T x.
inline void solve_upper(const matrix& lower, vector& x) {
    for (Eigen::Index j = x.size() - 1, below = 0; j >= 0; --j, ++below) {
        x[j] = (x[j] - x.tail(below).dot(lower.col(j).tail(below))) / lower(j, j);
    }
}

/// (L L^T)^-1 x.
inline vector solve(const matrix& lower, vector x) {
    solve_lower(lower, x);
    solve_upper(lower, x);
    return x;
}

/// Replaces a symmetric `a` by the lower triangular L with L L^T = a. False, leaving rubble, unless `a` is positive
/// definite.
[[nodiscard]] inline bool cholesky(matrix& a) {
    for (Eigen::Index j = 0, rest = a.rows(); j < a.rows(); ++j, --rest) {
        add_product(a.col(j).tail(rest), -1, a.block(j, 0, rest, j), a.row(j).head(j).transpose());
        if (!(a(j, j) > 0) || std::isinf(a(j, j))) return false;
        a.col(j) *= 1 / std::sqrt(a(j, j));
        for (Eigen::Index i = 0; i < j; ++i) a(i, j) = 0;
    }
    return true;
}

/// L^-T, which is upper triangular.
inline matrix inverse_transposed(const matrix& lower) {
    matrix inverse = matrix::Identity(lower.rows(), lower.rows());
    for (Eigen::Index j = 0; j < lower.rows(); ++j) {
        add_product(inverse.col(j).head(j), -1, inverse.topLeftCorner(j, j), lower.row(j).head(j).transpose());
        inverse.col(j) /= lower(j, j);
    }
    return inverse;
}

/// The order of a dictionary.
inline bool before(const vector& a, const vector& b) {
    return std::ranges::lexicographical_compare(a, b);
}

/// The length of each row.
inline vector row_norms(const matrix& a) {
    return a.rowwise().norm();
}

} // namespace starling::detail::dense
