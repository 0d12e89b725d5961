#pragma once

#include <starling/detail/compiled.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <cstdint>
#include <stop_token>

namespace starling::graphml {

/// The settings of `lowest_eigenpairs`.
struct eigenpair_options {
    int count = 50;            ///< how many pairs are wanted
    double tolerance = 1e-3;   ///< for each |A x - value x|, as a share of the highest value found
    int max_products = 20'000; ///< of the matrix with the whole block of vectors
    double upper_bound = 0;    ///< of all the eigenvalues; 0 takes Gershgorin's, and a closer one saves time
    std::uint64_t seed = 0;    ///< for the starting vectors
    int threads = 0;           ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;     ///< to the sink, once the work has taken a second
    std::stop_token stop = {}; ///< ends the call with a stopped_error
};

/// What `lowest_eigenpairs` finds.
template <real Scalar>
struct eigenpairs {
    Eigen::VectorXd values;     ///< from the lowest
    row_matrix<Scalar> vectors; ///< one in each column
    double residual = 0;        ///< the largest |A x - value x|
    bool converged = false;     ///< whether that met the tolerance, or is as low as rounding allows
};

namespace detail {

template <real T>
eigenpairs<T> subspace_iteration(const Eigen::SparseMatrix<T, Eigen::RowMajor>& matrix,
                                 const eigenpair_options& options);

} // namespace detail

/// The lowest eigenpairs of a symmetric, positive semi-definite matrix, by Rayleigh-Chebyshev subspace iteration: a
/// polynomial that is small above the wanted eigenvalues is applied to a block of vectors, and the Rayleigh-Ritz method
/// takes the best pairs from the result. Unlike Lanczos's method it finds every copy of a repeated eigenvalue.
template <real Scalar>
[[nodiscard]] eigenpairs<Scalar> lowest_eigenpairs(const Eigen::SparseMatrix<Scalar, Eigen::RowMajor>& matrix,
                                                   const eigenpair_options& options = {}) {
    return detail::subspace_iteration(matrix, options);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/numerics/subspace_iteration.hpp>
#endif
