#pragma once

#include <knn/runtime/kinds.hpp>

#include <stop_token>
#include <vector>

namespace starling::knn {

/// A metric as a value.
struct metric_settings {
    metric_kind kind = metric_kind::euclidean; ///< which one

    /// A periodic box's sizes; a great_circle's radius, if any; or minkowski's p, and then the sizes of any box.
    std::vector<double> parameters = {};

    /// Equal in kind and parameters.
    bool operator==(const metric_settings&) const = default;
};

/// Everything about an any_index but its points. The splits and the bucket size are those of a tree.
struct index_settings {
    index_kind kind = index_kind::automatic;                         ///< a tree, a scan, or the quicker
    metric_settings metric = {};                                     ///< how distances are measured
    scalar_kind scalar = scalar_kind::automatic;                     ///< the number type of the stored points
    split_axis_kind split_axis = split_axis_kind::largest_range;     ///< which axis of a cell is split
    split_value_kind split_value = split_value_kind::sampled_median; ///< and where

    int bucket_size = 0;       ///< the most points in a leaf; 0 chooses by the dimension
    int threads = 0;           ///< for building; 0 is OpenMP's count
    bool skip_missing = false; ///< accept rows without data, among the points and in all queries
    std::stop_token stop = {}; ///< ends the building with a stopped_error
};

} // namespace starling::knn
