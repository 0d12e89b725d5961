#pragma once

#include <graphml/detail/subspace.hpp>
#include <starling/matrix.hpp>
#include <starling/support/progress_line.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace starling::graphml {

struct eigenpair_options {
    int count = 50;
    double tolerance = 1e-3;   ///< for each |A x - value x|, as a share of the highest value found
    int max_products = 20'000; ///< of the matrix with the whole block of vectors
    double upper_bound = 0;    ///< of all the eigenvalues; 0 takes Gershgorin's, and a closer one saves time
    std::uint64_t seed = 0;
    int threads = 0; ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;
};

template <real Scalar>
struct eigenpairs {
    Eigen::VectorXd values;     ///< from the lowest
    row_matrix<Scalar> vectors; ///< one in each column
    double residual = 0;        ///< the largest |A x - value x|
    bool converged = false;     ///< whether that met the tolerance, or is as low as rounding allows
};

/// The lowest eigenpairs of a symmetric, positive semi-definite matrix, by Rayleigh-Chebyshev subspace iteration: a
/// polynomial that is small above the wanted eigenvalues is applied to a block of vectors, and the Rayleigh-Ritz method
/// takes the best pairs from the result. Unlike Lanczos's method it finds every copy of a repeated eigenvalue.
template <real Scalar>
[[nodiscard]] eigenpairs<Scalar> lowest_eigenpairs(const Eigen::SparseMatrix<Scalar, Eigen::RowMajor>& matrix,
                                                   const eigenpair_options& options = {}) {
    using namespace detail;
    constexpr std::string_view call = "graphml::lowest_eigenpairs";
    require(matrix.rows() == matrix.cols(), call, ": the matrix is ", matrix.rows(), " by ", matrix.cols(),
            ", not square");
    require_between<Index>(call, "count", options.count, 1, std::min<Index>(matrix.rows(), 2000));
    require_at_least(call, "tolerance", options.tolerance, 0);
    require_at_least(call, "max_products", options.max_products, 1);
    require_between(call, "upper_bound", options.upper_bound, 0, 1e300);
    const double widest = checked_bound(call, matrix);
    const double bound = options.upper_bound > 0 ? options.upper_bound : widest;

    subspace<Scalar> block(call, matrix, options.count, options.seed, thread_count(call, options.threads));
    std::atomic<double> residual = block.residual();
    const auto goal = [&] {
        const double rounding = 30 * double{std::numeric_limits<Scalar>::epsilon()} * bound;
        return std::max(options.tolerance * block.values()[options.count - 1], rounding);
    };
    std::optional<progress_line> line;
    const auto describe = [&] {
        return progress_state{concat(call, ": residual ", to_text(residual.load(), std::chars_format::scientific, 1))};
    };
    if (options.progress) line.emplace(describe, std::chrono::seconds(1));
    for (int left = options.max_products; left > 0 && residual > goal();) {
        left -= block.improve(bound, left);
        residual = block.residual();
        require(block.values()[0] >= -1e-3 * bound && block.values().maxCoeff() <= 1.001 * bound, call,
                ": the eigenvalues do not all lie between 0 and ", bound);
    }
    return {block.values().head(options.count), block.vectors(), residual, residual <= goal()};
}

} // namespace starling::graphml
