#pragma once

#include <knn/detail/query/checked_metric.hpp>
#include <knn/metrics.hpp>
#include <starling/support/mapped_file.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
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
    if constexpr (std::same_as<Metric, minkowski>) {
        metric_record record{"minkowski", metric.sizes()};
        record.parameters.insert(record.parameters.begin(), metric.p());
        return record;
    }
    if constexpr (std::same_as<Metric, chord_metric>) {
        const std::optional<great_circle>& arc = metric.arc();
        if (!arc) return {"cosine"};
        return arc->radius ? metric_record{"great_circle", {*arc->radius}} : metric_record{"great_circle"};
    }
    if (std::same_as<Metric, euclidean>) return {"euclidean"};
    if (std::same_as<Metric, manhattan>) return {"manhattan"};
    return {std::same_as<Metric, chebyshev> ? "chebyshev" : "custom"};
}

/// What was done to the points of a saved tree.
inline embedding saved_embedding(const metric_record& saved) {
    if (saved.name == "great_circle") return embedding_for<great_circle>;
    return saved.name == "cosine" ? embedding_for<cosine> : embedding::none;
}

/// Refuses a metric that would take a saved tree's points for something that they are not.
inline void require_same_embedding(const mapped_file& file, embedding saved, embedding wanted) {
    const auto name = [](embedding kind) -> std::string_view {
        return kind == embedding_for<cosine> ? "cosine" : "great_circle";
    };
    if (saved == wanted) return;
    file.require(saved == embedding::none, "the tree holds the unit vectors of the ", name(saved),
                 " metric, and no other can search it; open it with that metric, or build a new tree from the points");
    file.require(false, "the tree holds plain coordinates, but the ", name(wanted),
                 " metric needs unit vectors; build a new tree from the points with that metric");
}

/// The metric for a saved tree that is opened with none. A type with no state says all there is to say, except that
/// `euclidean` may have been chosen by default.
template <class Metric>
Metric restored_metric(const mapped_file& file, const metric_record& saved) {
    require_same_embedding(file, saved_embedding(saved), embedding_for<Metric>);
    if constexpr (std::same_as<Metric, great_circle>) {
        if (saved.parameters.empty()) return {};
        file.require(saved.parameters.size() == 1 && is_sphere_radius(saved.parameters[0]),
                     "the file is corrupt: its sphere has no possible radius");
        return {saved.parameters[0]};
    } else if constexpr (std::same_as<Metric, periodic_box>) {
        file.require(saved.name == "periodic_box", "the tree was saved without a periodic box; pass one to open");
        file.require(!saved.parameters.empty() &&
                         std::ranges::all_of(saved.parameters, [](double size) { return size > 0; }),
                     "the file is corrupt: its periodic box has no possible size");
        return periodic_box(saved.parameters);
    } else if constexpr (std::same_as<Metric, minkowski>) {
        file.require(saved.name == "minkowski", "the tree was saved without a p-norm; pass one to open");
        file.require(saved.parameters.size() > 1 && saved.parameters[0] >= 1 &&
                         std::ranges::all_of(saved.parameters, [](double number) { return number > 0; }),
                     "the file is corrupt: its p-norm has no possible exponent or box");
        return minkowski(saved.parameters[0],
                         periodic_box(std::vector(saved.parameters.begin() + 1, saved.parameters.end())));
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
