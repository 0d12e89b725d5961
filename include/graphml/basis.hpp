#pragma once

#include <graphml/detail/bases/basis_factors.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>
#include <string_view>
#include <utility>

namespace starling::graphml {

/// Some of the lowest eigenpairs of a graph's normalised Laplacian: a vector of eigenvalues, and a matrix of
/// orthonormal eigenvectors with a row for each point. A row of zeros is a point with no data.
template <class Basis>
concept basis = requires(const Basis b) {
    { b.eigenvalues() } -> std::convertible_to<Eigen::VectorXd>;
    b.eigenvectors().template cast<float>();
};

class extended_basis;

namespace detail {

template <lazy = void>
row_matrix<float> multiply_factors(const basis_factors& basis);

template <lazy = void>
shared_factors factors_from_pairs(std::string_view call, const Eigen::VectorXd& values, const feature_view& vectors);

} // namespace detail

/// What the built-in bases have in common. Copies share their data.
class factored_basis {
public:
    factored_basis(const factored_basis&) = default;
    factored_basis& operator=(const factored_basis&) = default;
    /// Moving copies, so that no basis is ever left empty.
    factored_basis(factored_basis&& other) noexcept : data_(other.data_) {} // NOLINT(performance-move-constructor-init)
    factored_basis& operator=(factored_basis&& other) noexcept { return *this = other; }
    ~factored_basis() = default;

    /// The number of points, with those that have no data.
    [[nodiscard]] Eigen::Index size() const { return data_->size; }

    /// Of the normalised Laplacian I - D^-1/2 W D^-1/2, from the lowest.
    [[nodiscard]] const Eigen::VectorXd& eigenvalues() const { return data_->eigenvalues; }

    /// One in each column, with zeros for the points that have no data. They are computed anew at each call.
    [[nodiscard]] row_matrix<float> eigenvectors() const { return detail::multiply_factors(*data_); }

    /// For the library's own use.
    friend const detail::shared_factors& factors_in(const factored_basis& b) { return b.data_; }

protected:
    explicit factored_basis(detail::shared_factors data) : data_(std::move(data)) {}

private:
    detail::shared_factors data_;
};

namespace detail {

template <basis Basis>
shared_factors factors_of(std::string_view call, const Basis& b) {
    static_assert(!std::same_as<Basis, extended_basis>,
                  "graphml: an extended basis is not orthonormal; pass it to predict");
    if constexpr (std::derived_from<Basis, factored_basis>) {
        return factors_in(b);
    } else {
        return factors_from_pairs(call, b.eigenvalues(), view_of(call, b.eigenvectors()));
    }
}

} // namespace detail

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/bases/explicit_eigenvectors.hpp>
#endif
