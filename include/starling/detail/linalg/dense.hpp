#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

// Products and factors of small matrices, made of matrix-vector products and 4 x 4 tiles. Eigen's own would start
// OpenMP threads that nobody asked for, would round differently with their number and the cache size, and would triple
// the time that it takes to compile the library.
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

/// For the four columns of `out` from `j`, on and below row `j`: out += a diag(weights) a^T, over as many columns of
/// `a` as there are weights. Each 4 x 4 tile stays in registers, so `a` is read once for all four.
inline void add_outer_panel(matrix& out, Eigen::Index j, const matrix& a, const Eigen::Ref<const vector>& weights) {
    constexpr Eigen::Index depth = 64; // columns of `a` at a time, whose cache lines the next tile needs again
    Eigen::Matrix<double, 4, depth> right;
    for (Eigen::Index first = 0; first < weights.size(); first += depth) {
        const Eigen::Index count = std::min(depth, weights.size() - first);
        for (Eigen::Index k = 0; k < count; ++k) right.col(k) = weights[first + k] * a.block<4, 1>(j, first + k);
        Eigen::Index i = j;
        for (; i + 4 <= a.rows(); i += 4) {
            Eigen::Vector4d c0 = Eigen::Vector4d::Zero();
            Eigen::Vector4d c1 = c0;
            Eigen::Vector4d c2 = c0;
            Eigen::Vector4d c3 = c0;
            for (Eigen::Index k = 0; k < count; ++k) {
                const Eigen::Vector4d left = a.block<4, 1>(i, first + k);
                c0 += right(0, k) * left;
                c1 += right(1, k) * left;
                c2 += right(2, k) * left;
                c3 += right(3, k) * left;
            }
            out.block<4, 1>(i, j) += c0;
            out.block<4, 1>(i, j + 1) += c1;
            out.block<4, 1>(i, j + 2) += c2;
            out.block<4, 1>(i, j + 3) += c3;
        }
        for (; i < a.rows(); ++i) {
            Eigen::Vector4d row = Eigen::Vector4d::Zero();
            for (Eigen::Index k = 0; k < count; ++k) row += a(i, first + k) * right.col(k);
            out.block<1, 4>(i, j) += row.transpose();
        }
    }
}

/// a diag(weights) a^T, exactly symmetric.
inline matrix weighted_outer(const matrix& a, const vector& weights) {
    const Eigen::Index n = a.rows();
    matrix out = matrix::Zero(n, n);
    vector row(a.cols());
    for (Eigen::Index j = 0; j < n; ++j) {
        if (j >= n - n % 4) {
            for (Eigen::Index k = 0; k < a.cols(); ++k) row[k] = weights[k] * a(j, k);
            add_product(out.col(j).tail(n - j), 1, a.bottomRows(n - j), row);
        } else if (j % 4 == 0) {
            add_outer_panel(out, j, a, weights);
        }
        for (Eigen::Index i = 0; i < j; ++i) out(i, j) = out(j, i);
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
    const vector minus = vector::Constant(a.rows(), -1);
    for (Eigen::Index j = 0, rest = a.rows(), done = 0; j < a.rows(); ++j, --rest) {
        if (j % 4 == 0) done = rest >= 4 ? j : 0; // the columns that a panel takes off
        if (done == j) add_outer_panel(a, j, a, minus.head(j));
        add_product(a.col(j).tail(rest), -1, a.block(j, done, rest, j - done),
                    a.row(j).segment(done, j - done).transpose());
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
