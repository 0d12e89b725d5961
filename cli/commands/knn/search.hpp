#pragma once

#include "commands/knn.hpp"

#include <knn/neighbors.hpp>
#include <starling/matrix.hpp>
#include <starling/support/mapped_file.hpp>

#include <Eigen/Core>

#include <optional>
#include <variant>
#include <vector>

namespace starling::cli {

using neighbor_counts = Eigen::VectorX<Eigen::Index>;

template <real Scalar>
using answer = std::variant<knn::neighbors<Scalar>, knn::neighbor_lists<Scalar>, neighbor_counts>;

template <real Scalar>
struct search_input {
    std::optional<row_matrix<Scalar>> points = {}; ///< none if they come as a saved tree
    std::optional<support::mapped_file> tree = {};
    std::vector<Eigen::Index> left_out = {}; ///< points that look for neighbours, but are nobody's

    /// With none, each point looks for the others. Only a saved tree meets queries of another type than its own.
    std::variant<std::monostate, row_matrix<float>, row_matrix<double>> queries = {};
};

/// Builds or opens the index, searches it, and saves it if that is asked for. With nothing to look for, there are no
/// neighbours.
template <real Scalar>
answer<Scalar> search(const knn_request& request, const search_input<Scalar>& input);

} // namespace starling::cli
