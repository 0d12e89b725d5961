#pragma once

#include <graphml/detail/factored_basis.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>
#include <memory>
#include <string_view>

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

template <basis Basis>
std::shared_ptr<const factors> factors_of(std::string_view call, const Basis& b) {
    static_assert(!std::same_as<Basis, extended_basis>,
                  "graphml: an extended basis is not orthonormal; pass it to predict");
    if constexpr (std::derived_from<Basis, factored_basis>) {
        return shared_factors(b);
    } else {
        const auto& vectors = b.eigenvectors();
        const feature_rows rows(call, vectors, /*unit_length=*/true, 1);
        rows.require_some(call);
        const auto made = std::make_shared<factors>();
        made->total = rows.total();
        made->kept = rows.kept();
        made->eigenvalues = b.eigenvalues();
        require(made->eigenvalues.size() == vectors.cols() && made->eigenvalues.allFinite(), call, ": the basis has ",
                vectors.cols(), " eigenvectors, and needs as many finite eigenvalues");
        made->eigenvalues = made->eigenvalues.cwiseMax(0);
        made->mixing.setIdentity(vectors.cols(), vectors.cols());
        made->factor = tall_matrix(call, made->kept.size(), vectors.cols());
        for (Index i = 0; i < made->kept.size(); ++i)
            made->factor.view().row(i) = vectors.row(made->kept[i]).template cast<float>();
        return made;
    }
}

} // namespace detail
} // namespace starling::graphml
