#pragma once

#include <knn/weighting.hpp>
#include <starling/support/require.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace starling::knn {

/// How an any_index searches.
enum class index_kind : std::uint8_t {
    automatic, ///< as an auto_index
    tree,      ///< as a kd_tree
    scan,      ///< as a brute_force
};

/// The metrics of the same names.
enum class metric_kind : std::uint8_t { euclidean, manhattan, chebyshev, periodic_box };

/// The split_axis policies of the same names.
enum class split_axis_kind : std::uint8_t { largest_range, largest_variance };

/// The split_value policies of the same names.
enum class split_value_kind : std::uint8_t { sampled_median, cell_midpoint, cell_mean };

/// The number type that an index stores its points in.
enum class scalar_kind : std::uint8_t {
    automatic, ///< float32 for a matrix of floats, and otherwise float64
    float32,   ///< `float`
    float64,   ///< `double`
};

/// For each enumeration, the `setting` that it is a value of, and the `names` of its values in their order.
template <class Kind>
struct kind_names;

template <>
struct kind_names<index_kind> {
    static constexpr std::string_view setting = "kind";
    static constexpr std::array<std::string_view, 3> names{"automatic", "tree", "scan"};
};

template <>
struct kind_names<metric_kind> {
    static constexpr std::string_view setting = "metric";
    static constexpr std::array<std::string_view, 4> names{"euclidean", "manhattan", "chebyshev", "periodic_box"};
};

template <>
struct kind_names<split_axis_kind> {
    static constexpr std::string_view setting = "split_axis";
    static constexpr std::array<std::string_view, 2> names{"largest_range", "largest_variance"};
};

template <>
struct kind_names<split_value_kind> {
    static constexpr std::string_view setting = "split_value";
    static constexpr std::array<std::string_view, 3> names{"sampled_median", "cell_midpoint", "cell_mean"};
};

template <>
struct kind_names<scalar_kind> {
    static constexpr std::string_view setting = "scalar";
    static constexpr std::array<std::string_view, 3> names{"automatic", "float32", "float64"};
};

template <>
struct kind_names<weighting> {
    static constexpr std::string_view setting = "weights";
    static constexpr std::array<std::string_view, 2> names{"uniform", "distance"};
};

/// One of the enumerations above, or `weighting`.
template <class Kind>
concept named_kind = requires { kind_names<Kind>::names; };

/// A value's name, which is spelled as its enumerator.
template <named_kind Kind>
[[nodiscard]] constexpr std::string_view name_of(Kind kind) {
    return kind_names<Kind>::names.at(static_cast<std::size_t>(kind));
}

/// The value of this name, if there is one.
template <named_kind Kind>
[[nodiscard]] constexpr std::optional<Kind> find_kind(std::string_view name) {
    for (std::size_t i = 0; i < kind_names<Kind>::names.size(); ++i) {
        if (kind_names<Kind>::names[i] == name) return static_cast<Kind>(i);
    }
    return std::nullopt;
}

/// The value of this name. Throws an argument_error that lists the names if there is none.
template <named_kind Kind>
[[nodiscard]] Kind kind_named(std::string_view name) {
    if (const std::optional<Kind> kind = find_kind<Kind>(name)) return *kind;
    std::string known;
    for (const std::string_view one : kind_names<Kind>::names) known.append(known.empty() ? "" : ", ").append(one);
    support::refuse_setting("knn::kind_named", kind_names<Kind>::setting, name, " is unknown; use one of ", known);
}

} // namespace starling::knn
