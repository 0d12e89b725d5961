#pragma once

#include <asyncopt/spaces/box.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstdint>

namespace starling::asyncopt {

namespace detail {

/// A formula gives one value per row of an array. Its minimum, 0, lies where every coordinate is `lowest_at`.
template <class Formula>
concept test_formula = requires(const Eigen::ArrayXXd& z) {
    { Formula::rows(z) } -> std::convertible_to<Eigen::ArrayXd>;
    { Formula::bound } -> std::convertible_to<double>;
    { Formula::lowest_at } -> std::convertible_to<double>;
};

/// One number per row of `Rows`.
template <class Rows>
using per_row = Eigen::Array<double, Rows::RowsAtCompileTime, 1>;

} // namespace detail

namespace functions {

/// A benchmark function with a minimum of 0, which can be shifted and rotated: f(rotation (x - optimum)).
template <detail::test_formula Formula>
struct test_function {
    Eigen::VectorXd optimum{};  ///< where the minimum lies; empty: where the textbook has it
    Eigen::MatrixXd rotation{}; ///< about the optimum; empty: none

    /// The box that the function is usually searched in.
    static box space(Eigen::Index dimension) { return {dimension, -Formula::bound, Formula::bound}; }

    /// The function with its optimum at a random place in the inner 80% of `space`.
    static test_function shifted(Eigen::Index dimension, std::uint64_t seed) {
        random_stream random(starling::detail::derive_seed(seed, 0)); // unrelated to a search with the same seed
        return {.optimum = 0.8 * space(dimension).sample(random)};
    }

    /// `shifted`, and rotated by a uniformly random orthogonal matrix.
    static test_function rotated(Eigen::Index dimension, std::uint64_t seed) {
        support::require_between("asyncopt::functions", "the dimension of a rotation", dimension, 1, 2000);
        test_function f = shifted(dimension, seed);
        random_stream random(starling::detail::derive_seed(seed, 1));
        f.rotation.resize(dimension, dimension);
        for (Eigen::Index j = 0; j < dimension; ++j) {
            auto axis = f.rotation.col(j);
            const auto earlier = f.rotation.leftCols(j);
            for (double& entry : axis) entry = random.normal();
            for (int pass = 0; pass < 2; ++pass) axis -= earlier * (earlier.transpose() * axis).eval(); // Gram-Schmidt
            axis.normalize();
        }
        return f;
    }

    /// The value at a column vector, or a vector of values for a matrix with one point per row.
    template <class Derived>
    auto operator()(const Eigen::MatrixBase<Derived>& x) const {
        if constexpr (Derived::ColsAtCompileTime == 1) {
            return static_cast<double>(rows(x.transpose())[0]);
        } else {
            return Eigen::VectorXd(rows(x));
        }
    }

private:
    template <class Derived>
    [[nodiscard]] detail::per_row<Derived> rows(const Eigen::MatrixBase<Derived>& x) const {
        if (optimum.size() == 0 && rotation.size() == 0) return Formula::rows(x.array());
        const Eigen::Index d = x.cols();
        support::require(optimum.size() == 0 || optimum.size() == d, "asyncopt::functions: the point has ", d,
                         " entries but the optimum has ", optimum.size());
        support::require(rotation.size() == 0 || (rotation.rows() == d && rotation.cols() == d),
                         "asyncopt::functions: the point has ", d, " entries but the rotation is ", rotation.rows(),
                         " x ", rotation.cols());
        Eigen::Matrix<double, Derived::RowsAtCompileTime, Eigen::Dynamic> z = x;
        if (optimum.size() == 0) {
            z.array() -= Formula::lowest_at;
        } else {
            z.rowwise() -= optimum.transpose();
        }
        if (rotation.size() != 0) z = z * rotation.transpose();
        z.array() += Formula::lowest_at;
        return Formula::rows(z.array());
    }
};

} // namespace functions

} // namespace starling::asyncopt
