#pragma once

#include <knn/detail/query/point_store.hpp>
#include <knn/neighbors.hpp>
#include <starling/support/memory.hpp>

#include <concepts>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

// Results with their distances as doubles, which hold every float exactly.
namespace starling::knn::detail {

template <real Scalar>
neighbors<double> widened(neighbors<Scalar> found) {
    if constexpr (std::same_as<Scalar, double>) {
        return found;
    } else {
        return {std::move(found.indices), found.distances.template cast<double>(), found.searched};
    }
}

template <real Scalar>
neighbor_lists<double> widened(neighbor_lists<Scalar> found) {
    if constexpr (std::same_as<Scalar, double>) {
        return found;
    } else {
        return {std::move(found.offsets), std::move(found.indices), found.distances.template cast<double>(),
                found.searched};
    }
}

template <real Scalar>
neighbor_pairs<double> widened(neighbor_pairs<Scalar> found) {
    if constexpr (std::same_as<Scalar, double>) {
        return found;
    } else {
        return {std::move(found.first), std::move(found.second), found.distances.template cast<double>()};
    }
}

template <real Scalar>
row_matrix<double> widened_points(const point_store<Scalar>& store) {
    constexpr std::string_view call = "knn::any_index::points";
    require(store.embedded == embedding::none, call,
            ": under great_circle and cosine an index keeps only unit vectors");
    require_memory(static_cast<double>(store.all_rows()) * static_cast<double>(store.dimension * sizeof(double)), call);
    row_matrix<double> points;
    points.setConstant(store.all_rows(), static_cast<Eigen::Index>(store.dimension),
                       std::numeric_limits<double>::quiet_NaN());
    const point_view<Scalar> slots = store.slots();
    for (std::size_t slot = 0; slot < slots.size; ++slot) {
        if (store.rows[slot] == no_row) continue;
        for (std::size_t axis = 0; axis < store.dimension; ++axis)
            points.data()[store.rows[slot] * store.dimension + axis] = slots(slot, axis);
    }
    return points;
}

template <real Scalar>
void widen(std::span<const neighbor<Scalar>> own, std::vector<neighbor<double>>& found) {
    found.resize(own.size());
    for (std::size_t j = 0; j < own.size(); ++j) found[j] = {own[j].index, own[j].distance};
}

/// Fills `found` with what `fill` writes into a span of as many neighbours of type Scalar.
template <real Scalar, std::invocable<std::span<neighbor<Scalar>>> Fill>
void fill_widened(std::span<neighbor<double>> found, const Fill& fill) {
    if constexpr (std::same_as<Scalar, double>) {
        fill(found);
    } else {
        support::scratch<neighbor<Scalar>, 256> own;
        own.reserve(found.size());
        fill(std::span(own.data(), found.size()));
        for (std::size_t j = 0; j < found.size(); ++j) found[j] = {own[j].index, own[j].distance};
    }
}

} // namespace starling::knn::detail
