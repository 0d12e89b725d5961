#pragma once

#include "commands/knn.hpp"

#include <knn/neighbors.hpp>
#include <starling/matrix.hpp>
#include <starling/support/mapped_file.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace starling::cli {

using neighbor_counts = Eigen::VectorX<Eigen::Index>;

struct pair_counts {
    std::vector<double> radii;
    Eigen::VectorX<Eigen::Index> counts;
};

/// Lists that are searched for as they are written, since they may not fit in memory.
template <real Scalar>
struct list_stream {
    using visitor = std::function<void(Eigen::Index, std::span<const knn::neighbor<Scalar>>)>;

    std::size_t queries = 0;
    std::function<std::size_t()> count; ///< of all their neighbours
    std::function<void(const visitor&)> for_each;
};

template <real Scalar>
using answer = std::variant<knn::neighbors<Scalar>, knn::neighbor_lists<Scalar>, list_stream<Scalar>, neighbor_counts,
                            pair_counts, knn::point_groups>;

template <real Scalar>
struct search_input {
    std::optional<row_matrix<Scalar>> points = {}; ///< none if they come as a saved tree
    std::optional<support::mapped_file> tree = {};
    std::vector<Eigen::Index> left_out = {}; ///< points that look for neighbours, but are nobody's

    std::vector<double> radii = {}; ///< one for each query, from --radius-column

    /// With none, each point looks for the others. Only a saved tree meets queries of another type than its own.
    std::variant<std::monostate, row_matrix<float>, row_matrix<double>> queries = {};
};

/// Builds or opens the index, searches it, and saves it if that is asked for. With nothing to look for, there are no
/// neighbours. Both arguments must outlive the answer.
template <real Scalar>
answer<Scalar> search(const knn_request& request, const search_input<Scalar>& input);

} // namespace starling::cli
