#pragma once

#include <graphml/detail/bases/any_kernel.hpp>
#include <graphml/detail/run_context.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <memory>

namespace starling::graphml::detail {

class tall_matrix;
struct landmark_map;
struct neighbor_graph;

/// Eigenvectors as the product `factor * mixing`, which is never formed: it would cost as much as the rest of a basis.
struct basis_factors {
    Index size = 0;  ///< the number of points, with those that have no data
    row_list points; ///< the point of each row of the factor
    std::shared_ptr<const tall_matrix> factor;
    Eigen::MatrixXd mixing;
    Eigen::VectorXd eigenvalues;
    std::uint64_t id = 0; ///< a hash of the contents, which a basis passes on to its extensions
    any_kernel kernel;    ///< with the width that was chosen, for a Nystrom basis

    std::shared_ptr<const landmark_map> landmarks; ///< of a Nystrom basis

    std::shared_ptr<const neighbor_graph> graph; ///< of a knn_graph
    Eigen::VectorXi components;                  ///< of each row of a graph, from 0 and rising; otherwise empty
    bool converged = true;

    [[nodiscard]] Index component_count() const {
        return components.size() > 0 ? components[components.size() - 1] + 1 : 1;
    }
};

using shared_factors = std::shared_ptr<const basis_factors>;

} // namespace starling::graphml::detail
