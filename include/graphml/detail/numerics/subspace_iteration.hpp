#pragma once

#include <graphml/chebyshev.hpp>
#include <graphml/detail/chunks.hpp>
#include <graphml/detail/numerics/dense_eigenpairs.hpp>
#include <graphml/detail/numerics/sparse_product.hpp>
#include <starling/detail/linalg/dense.hpp>
#include <starling/random.hpp>
#include <starling/support/progress_line.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

namespace starling::graphml::detail {

/// Gershgorin's bound on the eigenvalues. Refuses a matrix that is not finite and symmetric.
template <real T>
double gershgorin_bound(const sparse_matrix<T>& a, const run_context& run) {
    double bound = 0;
    for (Index i = 0; i < a.rows(); ++i) {
        double sum = 0;
        for (typename sparse_matrix<T>::InnerIterator entry(a, i); entry; ++entry)
            sum += std::abs(double{entry.value()});
        require(sum < 1e15, run.call, ": row ", i, " is not finite, or sums to over the limit of 1e15");
        bound = std::max(bound, sum);
    }
    for (Index i = 0; i < a.rows(); ++i) {
        throw_if_stopped(run.call, run.stop);
        for (typename sparse_matrix<T>::InnerIterator entry(a, i); entry; ++entry) {
            require(std::abs(double{entry.value() - a.coeff(entry.index(), i)}) <= 1e-6 * bound, run.call,
                    ": the matrix is not symmetric at row ", i, ", column ", entry.index(), "; give both triangles");
        }
    }
    return bound;
}

/// The wanted vectors and some more, which widen the gap to the rest of the spectrum.
inline Index block_width(Index wanted) {
    return static_cast<Index>(round_up(static_cast<std::size_t>(wanted + std::max<Index>(8, wanted / 4)), 16));
}

template <real T>
void require_room_for_eigenvectors(std::string_view call, Index size, Index wanted) {
    require_memory(3.0 * static_cast<double>(size * std::min(size, block_width(wanted))) * sizeof(T), call, ": ",
                   wanted, " eigenvectors of ", size, " points");
}

/// A block of Ritz vectors X.
template <real T>
class ritz_block {
public:
    ritz_block(const sparse_matrix<T>& matrix, Index wanted, std::uint64_t seed, const run_context& run)
        : matrix_(&matrix), run_(&run), size_(matrix.rows()), wanted_(wanted) {
        const Index width = block_width(wanted);
        if (size_ <= 2 * width) {
            solve_densely();
            return;
        }
        require_room_for_eigenvectors<T>(run.call, size_, wanted);
        x_ = panel<T>(size_, width);
        y_ = panel<T>(size_, width);
        for_chunks(size_, run, [&](chunk_queue& chunks) {
            for (chunk c; chunks.take(c);) {
                random_stream random(derive_seed(seed, static_cast<std::uint64_t>(c.first)));
                for (Index i = c.first; i < c.end(); ++i)
                    std::generate_n(x_.data(i), width, [&] { return static_cast<T>(random.uniform(-1, 1)); });
            }
        });
        rayleigh_ritz();
    }

    /// The Ritz values, from the lowest.
    [[nodiscard]] const Eigen::VectorXd& values() const { return values_; }
    [[nodiscard]] double highest_value() const { return values_[values_.size() - 1]; }

    /// The wanted pairs.
    [[nodiscard]] eigenpairs<T> pairs() const {
        eigenpairs<T> found{Eigen::VectorXd(wanted_), row_matrix<T>(size_, wanted_)};
        std::copy_n(values_.data(), wanted_, found.values.data());
        for (Index i = 0; i < size_; ++i) std::copy_n(x_.data(i), wanted_, &found.vectors(i, 0));
        return found;
    }

    /// The largest |A x - value x| among the wanted pairs.
    [[nodiscard]] double residual() const {
        const panel<T> values(1, values_.size());
        for (Index j = 0; j < values_.size(); ++j) values.data()[j] = static_cast<T>(values_[j]);
        const panel<double> squares =
            sum_chunks<T>(size_, *run_, 1, x_.columns(), [&](chunk_queue& chunks, const panel<T>& sum) {
                for (chunk c; chunks.take(c);) {
                    sparse_product(*matrix_, x_, y_, c);
                    for (Index i = c.first; i < c.end(); ++i)
                        sum.row(0) += (y_.row(i) - values.row(0) * x_.row(i)).square();
                }
            });
        return std::sqrt(*std::max_element(squares.data(), squares.data() + wanted_));
    }

    /// Applies the Chebyshev polynomial that stays within 1 from the block's highest value up to `bound`. Its degree,
    /// which is returned, is as high as it can be before rounding turns every vector into the lowest.
    int filter(double bound, int highest_degree) {
        const double cut = std::min(std::max(highest_value(), values_[wanted_ - 1] + 2e-6 * bound), 0.99 * bound);
        const double middle = (bound + cut) / 2;
        const double half = (bound - cut) / 2;
        const double growth = std::sqrt(10 / double{std::numeric_limits<T>::epsilon()});
        const int degree = static_cast<int>(
            std::clamp<double>(std::acosh(growth) / std::acosh(middle / half), 1, std::min(1000, highest_degree)));
        for (int n = 0; n < degree; ++n, std::swap(x_, y_)) {
            const double twice = n == 0 ? 1 : 2;
            const recurrence<T> by{static_cast<T>(twice / half), static_cast<T>(-twice * middle / half),
                                   static_cast<T>(1 - twice)};
            for_chunks(size_, *run_, [&](chunk_queue& chunks) {
                for (chunk c; chunks.take(c);) sparse_product(*matrix_, x_, y_, c, by);
            });
        }
        rayleigh_ritz();
        return degree;
    }

private:
    void solve_densely() {
        Eigen::MatrixXd full = Eigen::MatrixXd::Zero(size_, size_);
        for (Index i = 0; i < size_; ++i) {
            for (typename sparse_matrix<T>::InnerIterator entry(*matrix_, i); entry; ++entry)
                full(i, entry.index()) = entry.value();
        }
        dense_eigenpairs all = eigenpairs_of(std::move(full), *run_);
        values_ = std::move(all.values);
        x_ = panel<T>(all.vectors);
        y_ = panel<T>(size_, size_);
    }

    /// X^T A X, or else X^T X.
    [[nodiscard]] Eigen::MatrixXd inner_products(bool with_matrix) const {
        return symmetric_sum<T>(size_, *run_, x_.columns(), [&](chunk_queue& chunks, const panel<T>& sum) {
            const panel<T> right(chunk_rows, x_.columns());
            for (chunk c; chunks.take(c);) {
                if (with_matrix) sparse_product(*matrix_, x_, y_, c);
                std::copy_n((with_matrix ? y_ : x_).data(c.first), c.size * x_.step(), right.data());
                multiply<T>(x_.middle_rows(c.first, c.size).transposed(), right, sum, product_kind::add_upper_triangle);
            }
        });
    }

    /// X <- X by.
    void rotate(const Eigen::MatrixXd& by) {
        const panel<T> factor(by);
        for_chunks(size_, *run_, [&](chunk_queue& chunks) {
            const panel<T> rows(chunk_rows, x_.columns());
            for (chunk c; chunks.take(c);) {
                multiply<T>(x_.middle_rows(c.first, c.size), factor, rows);
                std::copy_n(rows.data(), c.size * x_.step(), x_.data(c.first));
            }
        });
    }

    /// The matrix that makes the block orthonormal (SVQB, by Stathopoulos and Wu). While that is far from the identity,
    /// it is applied and found again.
    Eigen::MatrixXd whitening() {
        for (int tries = 1;; ++tries) {
            const Eigen::MatrixXd gram = inner_products(false);
            Eigen::VectorXd scales(gram.rows());
            for (Index i = 0; i < scales.size(); ++i) scales[i] = 1 / std::sqrt(std::max(gram(i, i), 1e-30));
            dense_eigenpairs pairs = eigenpairs_of(scaled(scales, gram, scales), *run_);
            for (double& value : pairs.values) value = std::max<double>(value, std::numeric_limits<T>::epsilon());
            Eigen::VectorXd lengths = pairs.values.cwiseSqrt();
            const bool near_identity = lengths[0] > 0.3;
            for (double& length : lengths) length = 1 / length;
            Eigen::MatrixXd white = scaled(scales, pairs.vectors, lengths);
            if (near_identity || tries == 4) return white;
            rotate(white);
        }
    }

    void rayleigh_ritz() {
        const Eigen::MatrixXd white = whitening();
        dense_eigenpairs pairs =
            eigenpairs_of(dense::product(dense::transposed(white), dense::product(inner_products(true), white)), *run_);
        values_ = std::move(pairs.values);
        rotate(dense::product(white, pairs.vectors));
    }

    const sparse_matrix<T>* matrix_;
    const run_context* run_;
    Index size_;
    Index wanted_;
    panel<T> x_;
    panel<T> y_; ///< room for a product
    Eigen::VectorXd values_;
};

template <real T>
eigenpairs<T> subspace_iteration(const Eigen::SparseMatrix<T, Eigen::RowMajor>& matrix,
                                 const eigenpair_options& options) {
    constexpr std::string_view call = "graphml::lowest_eigenpairs";
    require(matrix.rows() == matrix.cols(), call, ": the matrix is ", matrix.rows(), " by ", matrix.cols(),
            ", not square");
    require_between<Index>(call, "count", options.count, 1, std::min<Index>(matrix.rows(), 2000));
    require_at_least(call, "tolerance", options.tolerance, 0);
    require_at_least(call, "max_products", options.max_products, 1);
    require_between(call, "upper_bound", options.upper_bound, 0, 1e300);
    const run_context run = context_of(call, options);
    const double widest = gershgorin_bound(matrix, run);
    const double bound = options.upper_bound > 0 ? options.upper_bound : widest;

    ritz_block<T> block(matrix, options.count, options.seed, run);
    std::atomic<double> residual = block.residual();
    const auto goal = [&] {
        const double rounding = 30 * double{std::numeric_limits<T>::epsilon()} * bound;
        return std::max(options.tolerance * block.values()[options.count - 1], rounding);
    };
    std::optional<progress_line> line;
    const auto describe = [&] {
        return progress_state{concat(call, ": residual ", to_text(residual.load(), std::chars_format::scientific, 1))};
    };
    if (options.progress) line.emplace(describe, std::chrono::seconds(1));
    for (int left = options.max_products; left > 0 && residual > goal();) {
        left -= block.filter(bound, left);
        residual = block.residual();
        require(block.values()[0] >= -1e-3 * bound && block.highest_value() <= 1.001 * bound, call,
                ": the eigenvalues do not all lie between 0 and ", bound);
    }
    eigenpairs<T> found = block.pairs();
    found.residual = residual;
    found.converged = residual <= goal();
    return found;
}

} // namespace starling::graphml::detail
