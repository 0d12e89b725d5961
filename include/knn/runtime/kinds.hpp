#pragma once

#include <knn/weighting.hpp>
#include <starling/kinds.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace starling::knn {

/// How an any_index searches.
enum class index_kind : std::uint8_t {
    automatic, ///< as an auto_index
    tree,      ///< as a kd_tree
    scan,      ///< as a brute_force
};

/// The metrics of the same names.
enum class metric_kind : std::uint8_t {
    euclidean,
    manhattan,
    chebyshev,
    periodic_box,
    great_circle,
    cosine,
    minkowski
};

/// The split_axis policies of the same names.
enum class split_axis_kind : std::uint8_t { largest_range, largest_variance };

/// The split_value policies of the same names.
enum class split_value_kind : std::uint8_t { sampled_median, cell_midpoint, cell_mean };

/// The number type that an index stores its points in.
enum class scalar_kind : std::uint8_t {
    automatic, ///< float32 for a matrix of floats, except under great_circle, and otherwise float64
    float32,   ///< `float`
    float64,   ///< `double`
};

using starling::find_kind;
using starling::kind_named;
using starling::kind_names;
using starling::name_of;
using starling::named_kind;

} // namespace starling::knn

namespace starling {

template <>
struct kind_names<knn::index_kind> {
    static constexpr std::string_view setting = "kind";
    static constexpr std::array<std::string_view, 3> names{"automatic", "tree", "scan"};
};

template <>
struct kind_names<knn::metric_kind> {
    static constexpr std::string_view setting = "metric";
    static constexpr std::array<std::string_view, 7> names{"euclidean",    "manhattan", "chebyshev", "periodic_box",
                                                           "great_circle", "cosine",    "minkowski"};
};

template <>
struct kind_names<knn::split_axis_kind> {
    static constexpr std::string_view setting = "split_axis";
    static constexpr std::array<std::string_view, 2> names{"largest_range", "largest_variance"};
};

template <>
struct kind_names<knn::split_value_kind> {
    static constexpr std::string_view setting = "split_value";
    static constexpr std::array<std::string_view, 3> names{"sampled_median", "cell_midpoint", "cell_mean"};
};

template <>
struct kind_names<knn::scalar_kind> {
    static constexpr std::string_view setting = "scalar";
    static constexpr std::array<std::string_view, 3> names{"automatic", "float32", "float64"};
};

template <>
struct kind_names<knn::weighting> {
    static constexpr std::string_view setting = "weights";
    static constexpr std::array<std::string_view, 2> names{"uniform", "distance"};
};

} // namespace starling
