#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/eigenpairs.hpp>
#include <graphml/detail/sparse_product.hpp>
#include <starling/detail/linalg/dense.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

namespace starling::graphml::detail {

/// Gershgorin's bound on the eigenvalues, of a matrix that is finite and symmetric.
template <real T>
double checked_bound(std::string_view call, const sparse_matrix<T>& a) {
    double bound = 0;
    for (Index i = 0; i < a.rows(); ++i) {
        double sum = 0;
        for (typename sparse_matrix<T>::InnerIterator entry(a, i); entry; ++entry)
            sum += std::abs(double{entry.value()});
        require(sum < 1e15, call, ": row ", i, " is not finite, or sums to over the limit of 1e15");
        bound = std::max(bound, sum);
    }
    for (Index i = 0; i < a.rows(); ++i) {
        for (typename sparse_matrix<T>::InnerIterator entry(a, i); entry; ++entry) {
            require(std::abs(double{entry.value() - a.coeff(entry.index(), i)}) <= 1e-6 * bound, call,
                    ": the matrix is not symmetric at row ", i, ", column ", entry.index(), "; give both triangles");
        }
    }
    return bound;
}

/// A block of Ritz vectors: those that are wanted, and some more, which keep the rest of the spectrum at a distance.
template <real T>
class subspace {
public:
    subspace(std::string_view call, const sparse_matrix<T>& matrix, Index wanted, std::uint64_t seed, int threads)
        : matrix_(&matrix), size_(matrix.rows()), wanted_(wanted), threads_(threads) {
        const auto width =
            static_cast<Index>(round_up(static_cast<std::size_t>(wanted + std::max<Index>(8, wanted / 4)), 16));
        if (size_ <= 2 * width) {
            const dense_eigenpairs all = eigenpairs_of(Eigen::MatrixX<T>(matrix).template cast<double>());
            values_ = all.values;
            x_ = panel<T>(all.vectors);
            y_ = panel<T>(size_, size_);
            return;
        }
        require_memory(3.0 * static_cast<double>(size_) * static_cast<double>(width) * sizeof(T), call,
                       ": the vectors");
        x_ = panel<T>(size_, width);
        y_ = panel<T>(size_, width);
        each_chunk([&](chunk c) {
            random_stream random(derive_seed(seed, static_cast<std::uint64_t>(c.first)));
            for (Index i = c.first; i < c.first + c.size; ++i) {
                for (T& value : x_.row(i)) value = static_cast<T>(random.uniform(-1, 1));
            }
        });
        take_ritz_pairs();
    }

    [[nodiscard]] const Eigen::VectorXd& values() const { return values_; }
    [[nodiscard]] row_matrix<T> vectors() const { return x_.view().leftCols(wanted_); }

    /// The largest among the wanted pairs.
    [[nodiscard]] double residual() const {
        const panel<T> values(values_.transpose());
        const row_matrix<double> squares = sum_chunks<T>(size_, threads_, 1, x_.columns(), [&] {
            return [&](chunk c, const panel<T>& part) {
                sparse_product(*matrix_, x_, y_, c);
                for (Index i = c.first; i < c.first + c.size; ++i)
                    part.row(0) += (y_.row(i) - values.row(0) * x_.row(i)).square();
            };
        });
        return std::sqrt(squares.leftCols(wanted_).maxCoeff());
    }

    /// Applies the Chebyshev polynomial that stays within 1 from the block's highest value up to `bound`. Its degree,
    /// which is returned, is as high as it can be before rounding turns every vector into the lowest.
    int improve(double bound, int highest_degree) {
        const double cut = std::min(std::max(values_.maxCoeff(), values_[wanted_ - 1] + 2e-6 * bound), 0.99 * bound);
        const double middle = (bound + cut) / 2;
        const double half = (bound - cut) / 2;
        const double growth = std::sqrt(10 / double{std::numeric_limits<T>::epsilon()});
        const int degree = static_cast<int>(
            std::clamp<double>(std::acosh(growth) / std::acosh(middle / half), 1, std::min(1000, highest_degree)));
        for (int n = 0; n < degree; ++n, std::swap(x_, y_)) {
            const double twice = n == 0 ? 1 : 2;
            const blend<T> by{static_cast<T>(twice / half), static_cast<T>(-twice * middle / half),
                              static_cast<T>(1 - twice)};
            each_chunk([&](chunk c) { sparse_product(*matrix_, x_, y_, c, by); });
        }
        take_ritz_pairs();
        return degree;
    }

private:
    template <std::invocable<chunk> Work>
    void each_chunk(const Work& work) const {
        for_chunks(size_, threads_, [&] { return work; });
    }

    /// The symmetric X^T Y, where `fill(chunk, rows)` writes rows of Y.
    template <std::invocable<chunk, const panel<T>&> Fill>
    [[nodiscard]] Eigen::MatrixXd inner_products(const Fill& fill) const {
        const row_matrix<double> upper = sum_chunks<T>(size_, threads_, x_.columns(), x_.columns(), [&] {
            return [&, rows = panel<T>(chunk_rows, x_.columns())](chunk c, const panel<T>& part) {
                fill(c, rows);
                multiply<T>(x_.view().middleRows(c.first, c.size).transpose(), rows, part,
                            product_kind::add_upper_triangle);
            };
        });
        return upper.selfadjointView<Eigen::Upper>();
    }

    void rotate(const Eigen::MatrixXd& by) {
        const panel<T> factor(by);
        for_chunks(size_, threads_, [&] {
            return [&, rows = panel<T>(chunk_rows, x_.columns())](chunk c) {
                multiply<T>(x_.view().middleRows(c.first, c.size), factor, rows);
                x_.view().middleRows(c.first, c.size) = rows.top(c.size);
            };
        });
    }

    /// The matrix that makes the block orthonormal. While that is far from the identity, it is applied and found again.
    Eigen::MatrixXd whitening() {
        for (int tries = 1;; ++tries) {
            const Eigen::MatrixXd gram = inner_products(
                [&](chunk c, const panel<T>& rows) { rows.top(c.size) = x_.view().middleRows(c.first, c.size); });
            const Eigen::VectorXd scales = gram.diagonal().cwiseMax(1e-30).cwiseSqrt().cwiseInverse();
            const dense_eigenpairs pairs = eigenpairs_of(scales.asDiagonal() * gram * scales.asDiagonal());
            const Eigen::VectorXd lengths = pairs.values.cwiseMax(std::numeric_limits<T>::epsilon()).cwiseSqrt();
            Eigen::MatrixXd white = scales.asDiagonal() * pairs.vectors * lengths.cwiseInverse().asDiagonal();
            if (lengths[0] > 0.3 || tries == 4) return white;
            rotate(white);
        }
    }

    void take_ritz_pairs() {
        const Eigen::MatrixXd white = whitening();
        const Eigen::MatrixXd projected = inner_products([&](chunk c, const panel<T>& rows) {
            sparse_product(*matrix_, x_, y_, c);
            rows.top(c.size) = y_.view().middleRows(c.first, c.size);
        });
        const dense_eigenpairs pairs =
            eigenpairs_of(dense::product(dense::transposed(white), dense::product(projected, white)));
        values_ = pairs.values;
        rotate(dense::product(white, pairs.vectors));
    }

    const sparse_matrix<T>* matrix_;
    Index size_;
    Index wanted_;
    int threads_;
    panel<T> x_;
    panel<T> y_; ///< room for a product
    Eigen::VectorXd values_;
};

} // namespace starling::graphml::detail
