#pragma once

#include <knn/detail/query/checked_metric.hpp>
#include <knn/metrics.hpp>
#include <starling/support/mapped_file.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <concepts>
#include <string>
#include <type_traits>
#include <vector>

namespace starling::knn::detail {

/// What a tree file says of its metric. In a file of version 1, the name is empty.
struct metric_record {
    std::string name;
    std::vector<double> parameters = {};
};

template <metric Metric>
metric_record record_of(const Metric& metric) {
    if constexpr (std::same_as<Metric, periodic_box>) return {"periodic_box", metric.sizes()};
    if (std::same_as<Metric, euclidean>) return {"euclidean"};
    if (std::same_as<Metric, manhattan>) return {"manhattan"};
    return {std::same_as<Metric, chebyshev> ? "chebyshev" : "custom"};
}

/// The metric for a saved tree that is opened with none. A type with no state says all there is to say, except that
/// `euclidean` may have been chosen by default.
template <class Metric>
Metric restored_metric(const mapped_file& file, const metric_record& saved) {
    if constexpr (std::same_as<Metric, periodic_box>) {
        file.require(saved.name == "periodic_box", "the tree was saved without a periodic box; pass one to open");
        file.require(!saved.parameters.empty() &&
                         std::ranges::all_of(saved.parameters, [](double size) { return size > 0; }),
                     "the file is corrupt: its periodic box has no possible size");
        return periodic_box(saved.parameters);
    } else {
        if (std::same_as<Metric, euclidean> && !saved.name.empty() && saved.name != "euclidean") {
            note(file.name(), ": the tree was saved with the ", saved.name, " metric, but is searched with euclidean; ",
                 "name its metric in the tree's type, or pass knn::euclidean{} to open if that is meant");
        } else if (!std::is_empty_v<Metric> && !saved.name.empty()) {
            note(file.name(), ": a tree does not keep the values in a metric of your own, so its defaults are used; ",
                 "pass the metric to open");
        }
        return default_metric<Metric>();
    }
}

} // namespace starling::knn::detail
